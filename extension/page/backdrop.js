// A dialog that a backdrop makes modal, though its markup doesn't say so.

import { elementAt, encloses, isSeen, ownElements, selfAndAncestors } from './dom.js';

/** Near the corners and the sides of the viewport, as fractions. */
const EDGE_SPOTS = [0.03, 0.5, 0.97].flatMap((y) => [0.03, 0.95].map((x) => ({ x, y })));

/** @param {Element} layer */
export function fillsViewport(layer) {
  const { width, height } = layer.getBoundingClientRect();
  return width > 0.95 * innerWidth && height > 0.95 * innerHeight;
}

/** An app's own frame may fill the viewport too, but has more in it than the dialog. @param {Element} layer @param {Element} dialog */
function isBackdropOf(layer, dialog) {
  if (!/fixed|absolute/.test(getComputedStyle(layer).position) || !fillsViewport(layer)) return false;
  const lengthOf = (/** @type {Element} */ element) => (element.textContent ?? '').trim().length;
  return lengthOf(layer) <= (encloses(layer, dialog) ? lengthOf(dialog) : 0) && !layer.matches('canvas, iframe, video');
}

/** @param {Element} dialog */
function isOnTop(dialog) {
  const { left, top, width, bottom } = dialog.getBoundingClientRect();
  const [from, to] = [Math.max(top, 0), Math.min(bottom, innerHeight)];
  // One of its own lists may be open over a part of it.
  return [0.5, 0.05, 0.95].some((part) => encloses(dialog, elementAt(left + width / 2, from + part * (to - from))));
}

/** @param {Element} dialog */
export function isAboveBackdrop(dialog) {
  if (!isSeen(dialog) || !isOnTop(dialog)) return false;
  const hits = EDGE_SPOTS.flatMap(({ x, y }) => elementAt(x * innerWidth, y * innerHeight) ?? []);
  const beside = hits.filter((hit) => !ownElements.has(hit) && !encloses(dialog, hit));
  if (beside.length === 0) return fillsViewport(dialog) && getComputedStyle(dialog).position !== 'static';
  const onBackdrop = beside.filter((hit) =>
    selfAndAncestors(hit)
      .take(4)
      .some((layer) => isBackdropOf(layer, dialog)),
  );
  // A toast may lie over a corner.
  return onBackdrop.length > beside.length / 2;
}
