// Lets the owner point at an element for a `pick`. A veil over the page takes the click, so that nothing is pressed.

import { elementAt, ownElements, selfAndAncestors } from './dom.js';
import { controlAround } from './locators.js';
import { pressOf, tellWorker } from './owner-input.js';

export const VEIL_CSS = `
  .veil { position: fixed; inset: 0; cursor: crosshair }
  .veil div { position: absolute; box-sizing: border-box; border: 2px dashed #b87400; border-radius: 4px; pointer-events: none }
  .veil .marked { border-style: solid; background: #ffc24d40; box-shadow: 0 0 0 2px #fff }`;
/** The side of the mark in a frame, whose elements can't be seen from here. */
const SPOT_SIDE = 24;

/** An element, and a point as an offset from its corner. @typedef {{ element: Element, dx: number, dy: number }} Spot */

/** @type {{ cover: HTMLElement, hoverBox: HTMLElement, markBox: HTMLElement } | null} */
let veil = null;
/** It outlasts the veil, until the agent has asked for it. @type {Spot | null} */
let ownersMark = null;

/** Runs a hit test that the veil is no part of. @template T @param {() => T} look */
export function underVeil(look) {
  if (!veil?.cover.isConnected) return look();
  veil.cover.style.pointerEvents = 'none';
  const seen = look();
  veil.cover.style.pointerEvents = '';
  return seen;
}

/** @param {number} x @param {number} y @returns {Spot | null} */
function spotAt(x, y) {
  const hit = underVeil(() => elementAt(x, y));
  if (!hit || ownElements.has(hit)) return null;
  const element = controlAround(hit);
  const { left, top } = element.getBoundingClientRect();
  return { element, dx: x - left, dy: y - top };
}

/** @param {HTMLElement} box @param {Spot | null} spot */
function outlineSpot(box, spot) {
  box.hidden = !spot?.element.isConnected;
  if (!spot) return;
  let { left, top, width, height } = spot.element.getBoundingClientRect();
  if (spot.element.matches('iframe, frame'))
    [left, top, width, height] = [left + spot.dx - SPOT_SIDE / 2, top + spot.dy - SPOT_SIDE / 2, SPOT_SIDE, SPOT_SIDE];
  Object.assign(box.style, { left: `${left}px`, top: `${top}px`, width: `${width}px`, height: `${height}px` });
}

function outlineMark() {
  if (!veil) return;
  outlineSpot(veil.hoverBox, null);
  outlineSpot(veil.markBox, ownersMark);
}

/** Scrolls the innermost box that moves. @param {Element} element @param {[number, number]} by */
function scrollAround(element, [left, top]) {
  for (const box of selfAndAncestors(element)) {
    const before = box.scrollLeft + box.scrollTop;
    if (/auto|scroll/.test(getComputedStyle(box).overflow)) box.scrollBy({ left, top, behavior: 'instant' });
    if (box.scrollLeft + box.scrollTop !== before) return;
  }
  scrollBy({ left, top, behavior: 'instant' });
}

/** Marks the element at the point or, with `scroll`, scrolls it. @param {{ x: number, y: number, scroll: [number, number] | null }} pointing */
export function pointForOwner({ x, y, scroll }) {
  const spot = spotAt(x, y);
  if (!scroll) ownersMark = spot;
  else if (spot) scrollAround(spot.element, scroll);
  outlineMark();
}

function buildVeil() {
  const cover = Object.assign(document.createElement('div'), { className: 'veil' });
  const hoverBox = cover.appendChild(document.createElement('div'));
  const markBox = cover.appendChild(Object.assign(document.createElement('div'), { className: 'marked' }));
  cover.addEventListener('pointermove', ({ x, y }) => outlineSpot(hoverBox, spotAt(x, y)));
  cover.addEventListener('pointerleave', () => outlineSpot(hoverBox, null));
  // The page's focus and selection stay as they are.
  cover.addEventListener('mousedown', (event) => event.preventDefault());
  cover.addEventListener('pointerdown', (event) => {
    if (!event.isTrusted || event.button !== 0) return;
    pointForOwner({ x: event.x, y: event.y, scroll: null });
    if (ownersMark) tellWorker({ type: 'press', ...pressOf(event), button: 'point' });
  });
  const onWheel = (/** @type {WheelEvent} */ event) => {
    event.preventDefault();
    pointForOwner({ x: event.x, y: event.y, scroll: [event.deltaX, event.deltaY] });
  };
  cover.addEventListener('wheel', onWheel, { passive: false });
  addEventListener('scroll', () => cover.isConnected && outlineMark(), { capture: true, passive: true });
  return { cover, hoverBox, markBox };
}

/** @param {HTMLElement} bar the strip's, which stays on top @param {{ pointed: boolean } | undefined} picking */
export function showVeil(bar, picking) {
  if (!picking) return veil?.cover.remove();
  veil ??= buildVeil();
  if (!picking.pointed) ownersMark = null;
  if (!veil.cover.isConnected) bar.before(veil.cover);
  outlineMark();
}

/** What the owner has marked, and where that point is now. */
export function markedByOwner() {
  if (!ownersMark?.element.isConnected) return null;
  const { element, dx, dy } = ownersMark;
  const { left, top } = element.getBoundingClientRect();
  return { element, x: left + dx, y: top + dy };
}
