// The areas of an image map are links without boxes of their own: their picture draws them.

const MOST_AREAS = 500;

/** @param {HTMLImageElement} image @returns {HTMLAreaElement[]} */
export function areasOf(image) {
  if (!image.useMap) return [];
  const name = CSS.escape(image.useMap.replace(/^.*#/, ''));
  const root = /** @type {Document | ShadowRoot} */ (image.getRootNode());
  const map = root.querySelector(`map[name="${name}"], map[id="${name}"]`);
  return [...(map?.querySelectorAll('area') ?? [])].slice(0, MOST_AREAS);
}

/** @param {HTMLAreaElement} area */
export function imageOf(area) {
  const root = /** @type {Document | ShadowRoot} */ (area.getRootNode());
  const images = /** @type {HTMLImageElement[]} */ ([...root.querySelectorAll('img[usemap]')]);
  return images.find((image) => image.checkVisibility() && areasOf(image).includes(area)) ?? null;
}

/** A strip inside a polygon, whose own middle may be outside it. @param {number[]} coords */
function stripInside(coords) {
  const corners = coords.flatMap((x, index) => (index % 2 === 0 ? { x, y: coords[index + 1] ?? 0 } : []));
  const heights = corners.map(({ y }) => y);
  const y = (Math.min(...heights) + Math.max(...heights)) / 2;
  const crossings = corners.flatMap((from, index) => {
    const to = corners[(index + 1) % corners.length] ?? from;
    return from.y > y === to.y > y ? [] : from.x + ((y - from.y) * (to.x - from.x)) / (to.y - from.y);
  });
  const [left = 0, right = 0] = crossings.sort((one, other) => one - other);
  return [left, y - 1, right, y + 1];
}

/** @param {HTMLAreaElement} area @param {DOMRect} image @returns {number[]} two opposite corners, in the image */
function cornersOf(area, image) {
  const coords = area.coords.match(/-?[\d.]+/g)?.map(Number) ?? [];
  const shape = area.shape.toLowerCase();
  if (shape === 'default') return [0, 0, image.width, image.height];
  if (shape.startsWith('poly')) return stripInside(coords);
  const [x = 0, y = 0, radius = 0] = coords;
  return shape.startsWith('circ') ? [x - radius, y - radius, x + radius, y + radius] : coords;
}

/** Where in the viewport to point at the area. @param {HTMLAreaElement} area @param {HTMLImageElement} image */
export function areaBox(area, image) {
  const box = image.getBoundingClientRect();
  const [x1 = 0, y1 = 0, x2 = 0, y2 = 0] = cornersOf(area, box);
  return new DOMRect(box.x + Math.min(x1, x2), box.y + Math.min(y1, y2), Math.abs(x2 - x1), Math.abs(y2 - y1));
}
