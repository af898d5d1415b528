// Finds the point at which input reaches an element.

import { coveredBy } from './cover.js';
import { boxesOf, elementAt, encloses, hasBox, ownElements, selfAndAncestors } from './dom.js';
import { drawnEditorOf } from './drawn-editors.js';
import { imageOf } from './image-maps.js';
import { labelsOf, textOf } from './names.js';
import { underVeil } from './pointing.js';
import { Refusal } from './refusal.js';
import { CONTROL_ROLES, roleOf } from './roles.js';
import { isPageQuiet, nextFrame } from './settle.js';
import { isDisabled } from './states.js';
import { moveStripAside } from './strip.js';
import { visibleBox } from './viewport.js';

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

/** Parts of a field's face that do something else, such as clearing it. */
const OWN_ACTIONS = 'a[href], button, input, [role=button], [role=img], [role=option], svg';

/** What a person takes for a field whose own input is unseen, or lies under the text that it shows. @param {Element} element */
function faceOf(element) {
  if (!element.matches('input[role=combobox]')) return drawnEditorOf(element)?.surface;
  const isFace = (/** @type {Element} */ box) => box.clientWidth > 30 && box.clientHeight > 10;
  const face = selfAndAncestors(element).drop(1).take(4).find(isFace);
  if (!face || face.matches('body, form') || face.clientHeight > element.clientHeight + 40) return undefined;
  // A toolbar around an input that can be seen is no part of it.
  return element.clientWidth <= 30 || face.clientWidth <= element.clientWidth + 80 ? face : undefined;
}

/** Whether input that hits `hit` works `element`. @param {Element} element @param {Element | null} hit */
export function reaches(element, hit) {
  if (!hit) return false;
  const path = [...selfAndAncestors(hit)];
  const index = path.findIndex((at) => at === element || (at instanceof HTMLLabelElement && at.control === element));
  // Text in a slot is reported as its host.
  if (index < 0) {
    const face = faceOf(element);
    if (face && path.includes(face)) return !path.slice(0, path.indexOf(face)).some((at) => at.matches(OWN_ACTIONS));
    const inShadow = element.getRootNode() instanceof ShadowRoot;
    return inShadow && encloses(hit, element) && element.querySelector('slot') !== null;
  }
  // A button inside a card, a link inside a label, or an option inside its dropdown would take the click for itself.
  const takesClickItself = (/** @type {Element} */ at) =>
    (at.matches('a[href], button, [role=button]') && !isWrapper(element, at)) ||
    (at.matches('[role=option]') && element.hasAttribute('aria-expanded'));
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

/** @param {Element} element @param {Element | null} hit @param {Purpose} purpose */
function serves(element, hit, purpose) {
  if (purpose === 'wheel') return encloses(element, hit) && !hit?.matches('iframe, frame');
  return reaches(element, hit) || (purpose === 'fill' && isDecorationOf(element, hit));
}

/** The box of a tree's item may hold its children, and blank space that takes no click. @param {Element} surface */
function titleBoxesOf(surface) {
  if (surface.getAttribute('role') !== 'treeitem') return [];
  const walker = document.createTreeWalker(surface, NodeFilter.SHOW_TEXT);
  const range = new Range();
  while (walker.nextNode()) {
    range.selectNode(walker.currentNode);
    const box = range.getBoundingClientRect();
    if (/[\p{L}\p{N}]/u.test(`${range}`) && box.width > 1) return [box];
  }
  return [];
}

/** A cell that shows only an icon may act on the icon alone. @param {Element} surface */
function iconBoxesOf(surface) {
  const icon = surface.childElementCount === 1 && surface.matches('td, th, li') ? surface.firstElementChild : null;
  return icon && !surface.textContent?.trim() ? boxesOf(icon) : [];
}

/** @param {Element} surface @returns {Point[]} */
function pointsOn(surface) {
  const view = visibleBox();
  return [...titleBoxesOf(surface), ...iconBoxesOf(surface), ...boxesOf(surface)].slice(0, 4).flatMap((box) => {
    const [left, top] = [Math.max(box.left, view.left), Math.max(box.top, view.top)];
    const [width, height] = [Math.min(box.right, view.right) - left, Math.min(box.bottom, view.bottom) - top];
    if (width < 1 || height < 1) return [];
    return SPOTS.map(([x = 0, y = 0]) => ({ x: left + width * x, y: top + height * y }));
  });
}

/** What is really hit at a point, the strip having moved out of the way. @param {Point} point */
export function hitAt({ x, y }) {
  const look = () => underVeil(() => elementAt(x, y));
  const hit = look();
  if (!hit || !ownElements.has(hit)) return hit;
  moveStripAside();
  return look();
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

/** @param {Element} surface @param {ScrollLogicalPosition} block */
function bringIntoView(surface, block) {
  const drawn = surface instanceof HTMLAreaElement ? imageOf(surface) : surface;
  drawn?.scrollIntoView({ block, inline: 'center', behavior: 'instant' });
}

/**
 * @param {Element} element
 * @param {Purpose} purpose
 * @returns {Promise<Point & { scrolled: boolean }>}
 */
export async function aimAt(element, purpose) {
  const surfaces = [element, faceOf(element) ?? [], labelsOf(element)].flat().filter(hasBox);
  const [first] = surfaces;
  if (!first) throw new Refusal({ kind: 'not_visible' });
  if ((purpose === 'click' || purpose === 'fill') && isDisabled(element)) throw new Refusal({ kind: 'disabled' });
  if (!(await holdsStill(first))) throw new Refusal({ kind: 'moving' });

  // A sticky header or footer covers one alignment, but seldom all three.
  /** @type {(ScrollLogicalPosition | null)[]} */
  const alignments = [null, 'center', 'end', 'start', 'center'];
  for (const block of alignments) {
    if (block) bringIntoView(surfaces.at(-1) ?? first, block);
    if (block && !pointsOn(first).length) bringIntoView(first, block);
    const point = surfaces.flatMap(pointsOn).find((point) => serves(element, hitAt(point), purpose));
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
