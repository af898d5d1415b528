// Draws labels on a picture, and not on its page, which neither the owner nor the page's scripts should see change.

/** Dark enough for white text, and unlike their neighbours, so that a label is seen to belong to its box. */
const COLOURS = ['#c2185b', '#1565c0', '#2e7d32', '#6a1b9a', '#bf360c', '#00695c'];
const LABEL_HEIGHT = 15;

/** @param {DOMRect} one @param {DOMRect} other */
function overlap(one, other) {
  return one.left < other.right && other.left < one.right && one.top < other.bottom && other.top < one.bottom;
}

/** The places around a box that its label may have, the best first. @param {DOMRect} box @param {number} width */
function placesAround({ left, top, right, bottom }, width) {
  const above = top - LABEL_HEIGHT;
  return [
    [left, above],
    [left, bottom],
    [right, top],
    [left - width, top],
    [right - width, above],
    [left, top],
  ];
}

/** @param {OffscreenCanvasRenderingContext2D} context @param {{ text: string, box: DOMRect }[]} labels */
export function drawLabels(context, labels) {
  const { width: canvasWidth, height: canvasHeight } = context.canvas;
  Object.assign(context, { font: 'bold 12px sans-serif', textBaseline: 'middle', lineWidth: 1.5 });
  const colourOf = (/** @type {number} */ index) => COLOURS[index % COLOURS.length] ?? '';
  for (const [index, { box }] of labels.entries()) {
    context.strokeStyle = colourOf(index);
    context.strokeRect(box.x, box.y, box.width, box.height);
  }
  /** @type {DOMRect[]} */
  const taken = [];
  // A label may lie on a large control, but would hide a small one.
  const small = labels.map(({ box }) => box).filter(({ width, height }) => width < 200 && height < 60);
  for (const [index, { text, box }] of labels.entries()) {
    const width = context.measureText(text).width + 4;
    const places = placesAround(box, width).map(([x = 0, y = 0]) => {
      const within = (/** @type {number} */ at, /** @type {number} */ most) => Math.max(0, Math.min(at, most));
      return new DOMRect(within(x, canvasWidth - width), within(y, canvasHeight - LABEL_HEIGHT), width, LABEL_HEIGHT);
    });
    const free = places.filter((place) => !taken.some((other) => overlap(place, other)));
    const place = free.find((place) => !small.some((other) => overlap(place, other))) ?? free.at(-1) ?? places.at(-1);
    if (!place) continue;
    taken.push(place);
    context.fillStyle = colourOf(index);
    context.fillRect(place.x, place.y, place.width, place.height);
    context.fillStyle = 'white';
    context.fillText(text, place.x + 2, place.y + LABEL_HEIGHT / 2 + 1);
  }
}
