// On a phone, what can be seen is a window onto the layout viewport, which may be shrunk or panned. Pictures and input
// go by that window, and the DOM by the layout viewport.

/** @typedef {{ x: number, y: number }} Point */

/** Only a real scroll bar is part of a picture without being part of the visual viewport. */
function phoneView() {
  const view = window === top ? visualViewport : null;
  return view && (view.scale !== 1 || Math.abs(view.width - screen.width) < 1) ? view : null;
}

export function measureViewport() {
  const { width, height, scale } = phoneView() ?? { width: innerWidth, height: innerHeight, scale: 1 };
  return { width, height, density: devicePixelRatio * scale };
}

/** What can be seen, without scroll bars, as the DOM measures it. */
export function visibleBox() {
  if (!visualViewport) return new DOMRect(0, 0, innerWidth, innerHeight);
  const { offsetLeft, offsetTop, width, height } = visualViewport;
  return new DOMRect(offsetLeft, offsetTop, width, height);
}

/** @template {Point} P @param {P} point as the DOM has it @returns {P} */
export function toVisible(point) {
  const { x, y } = visibleBox();
  return { ...point, x: point.x - x, y: point.y - y };
}

/** @param {Point} point */
export function fromVisible(point) {
  const { x, y } = visibleBox();
  return { x: point.x + x, y: point.y + y };
}

/** @param {DOMRect} box @returns {[left: number, top: number, right: number, bottom: number]} */
export function visibleEdges({ left, top, right, bottom }) {
  const { x, y } = visibleBox();
  return [left - x, top - y, right - x, bottom - y];
}
