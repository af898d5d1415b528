// Finds the point at which input reaches an element.

import { coveredBy } from './cover.js';
import { boxesOf, elementAt, encloses, hasBox, ownElements, selfAndAncestors } from './dom.js';
import { labelsOf, textOf } from './names.js';
import { Refusal } from './refusal.js';
import { CONTROL_ROLES, roleOf } from './roles.js';
import { isPageQuiet, nextFrame } from './settle.js';
import { isDisabled } from './states.js';
import { moveStripAside } from './strip.js';

/** @import { Purpose } from '../shared/core-types.js' */

/** @typedef {{ x: number, y: number }} Point */

/** Where in a box to try, as fractions: the middle first. */
const SPOTS = [
  [0.5, 0.5],
  [0.15, 0.5],
  [0.85, 0.5],
  [0.5, 0.15],
  [0.5, 0.85],
];

/** Whether input that hits `hit` works `element`. @param {Element} element @param {Element | null} hit */
export function reaches(element, hit) {
  if (!hit) return false;
  const path = [...selfAndAncestors(hit)];
  const index = path.findIndex((at) => at === element || (at instanceof HTMLLabelElement && at.control === element));
  // Text in a slot is reported as its host.
  if (index < 0) {
    const inShadow = element.getRootNode() instanceof ShadowRoot;
    return inShadow && encloses(hit, element) && element.querySelector('slot') !== null;
  }
  // A button inside a card, or a link inside a label, would take the click for itself.
  const takesClickItself = (/** @type {Element} */ at) =>
    at.matches('a[href], button, [role=button]') && !isWrapper(element, at);
  return !path.slice(0, index).some(takesClickItself);
}

/** Whether `outer` is only a box around `inner`. @param {Element} outer @param {Element} inner */
function isWrapper(outer, inner) {
  if (textOf(outer) === textOf(inner)) return true;
  if (CONTROL_ROLES.has(roleOf(outer))) return false;
  return inner.getBoundingClientRect().width > 0.8 * outer.getBoundingClientRect().width;
}

/** Whether `hit` is a placeholder or a decoration of the field's own. @param {Element} field @param {Element | null} hit */
function isDecorationOf(field, hit) {
  const height = field.getBoundingClientRect().height;
  const wrappers = selfAndAncestors(field)
    .take(4)
    .filter((around) => around.getBoundingClientRect().height <= height + 40);
  return (
    hit !== null &&
    getComputedStyle(hit).position !== 'fixed' &&
    wrappers.some((around) => !around.matches('html, body') && encloses(around, hit))
  );
}

/** @param {Element} surface @returns {Point[]} */
function pointsOn(surface) {
  const view = visualViewport ?? { width: innerWidth, height: innerHeight };
  return boxesOf(surface)
    .slice(0, 4)
    .flatMap((box) => {
      const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
      const [width, height] = [Math.min(box.right, view.width) - left, Math.min(box.bottom, view.height) - top];
      if (width < 1 || height < 1) return [];
      return SPOTS.map(([x = 0, y = 0]) => ({ x: left + width * x, y: top + height * y }));
    });
}

/** What is really hit at a point, the strip having moved out of the way. @param {Point} point */
export function hitAt({ x, y }) {
  const hit = elementAt(x, y);
  if (!hit || !ownElements.has(hit)) return hit;
  moveStripAside();
  return elementAt(x, y);
}

/** @param {Element} element */
async function holdsStill(element) {
  const animated = selfAndAncestors(element).some((around) => around.getAnimations().length > 0);
  if (!animated && isPageQuiet()) return true;
  const place = async () => {
    await nextFrame();
    const { x, y, width, height } = element.getBoundingClientRect();
    return [x + width / 2, y + height / 2];
  };
  const [before, after] = [await place(), await place()];
  return before.every((value, index) => Math.abs(value - (after[index] ?? 0)) < 0.5);
}

/**
 * @param {Element} element
 * @param {Purpose} purpose
 * @returns {Promise<Point & { scrolled: boolean }>}
 */
export async function aimAt(element, purpose) {
  const surfaces = [element, ...labelsOf(element)].filter(hasBox);
  const [first] = surfaces;
  if (!first) throw new Refusal({ kind: 'not_visible' });
  if (purpose !== 'point' && isDisabled(element)) throw new Refusal({ kind: 'disabled' });
  if (!(await holdsStill(first))) throw new Refusal({ kind: 'moving' });

  // A sticky header or footer covers one alignment, but seldom all three.
  /** @type {(ScrollLogicalPosition | null)[]} */
  const alignments = [null, 'center', 'end', 'start', 'center'];
  for (const block of alignments) {
    if (block) surfaces.at(-1)?.scrollIntoView({ block, inline: 'center', behavior: 'instant' });
    if (block && !pointsOn(first).length) first.scrollIntoView({ block, inline: 'center', behavior: 'instant' });
    const point = surfaces
      .flatMap(pointsOn)
      .find((point) => reaches(element, hitAt(point)) || (purpose === 'fill' && isDecorationOf(element, hitAt(point))));
    if (point) return { ...point, scrolled: block !== null };
  }
  const [middle] = surfaces.flatMap(pointsOn);
  const hit = middle && hitAt(middle);
  if (!hit) throw new Refusal({ kind: 'outside_viewport' });
  if (getComputedStyle(first).pointerEvents === 'none' && encloses(hit, element)) {
    throw new Refusal({ kind: 'ignores_pointer' });
  }
  throw coveredBy(element, hit);
}

/** Where a frame's content starts in this document, and its scale. @param {Element} frame */
export function frameOrigin(frame) {
  const box = frame.getBoundingClientRect();
  const style = getComputedStyle(frame);
  const scale = frame instanceof HTMLElement && frame.offsetWidth > 0 ? box.width / frame.offsetWidth : 1;
  const x = box.left + (frame.clientLeft + Number.parseFloat(style.paddingLeft)) * scale;
  return { x, y: box.top + (frame.clientTop + Number.parseFloat(style.paddingTop)) * scale, scale };
}

/**
 * Turns a point inside a frame into one in this document, at which the frame is on top.
 * @param {Element} frame
 * @param {Point} inner
 */
export function aimThrough(frame, inner) {
  for (const scrolled of [false, true]) {
    const origin = frameOrigin(frame);
    const point = { x: origin.x + inner.x * origin.scale, y: origin.y + inner.y * origin.scale };
    const hit = hitAt(point);
    if (hit === frame) return { ...point, scrolled };
    if (hit && scrolled) throw coveredBy(frame, hit);
    frame.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
    if (!hit) scrollBy({ top: frameOrigin(frame).y + inner.y * origin.scale - innerHeight / 2, behavior: 'instant' });
  }
  throw new Refusal({ kind: 'frame_outside_viewport' });
}
