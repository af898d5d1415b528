// What lies over an element.

import { fillsViewport } from './backdrop.js';
import { truncate } from './cuts.js';
import { allElements, boxesOf, elementAt, encloses, isSeen, selfAndAncestors } from './dom.js';
import { textOf } from './names.js';
import { describe, describeAll } from './refs.js';
import { Refusal } from './refusal.js';
import { roleOf } from './roles.js';
import { openModal } from './snapshot.js';

const COVER_CHARS = 160;
const MOST_BUTTONS = 6;

/** @param {Element} element */
function floats(element) {
  return /fixed|sticky|absolute/.test(getComputedStyle(element).position);
}

/** What is on top at the element's middle, or as near to that as the viewport goes. @param {Element} element */
function topAt(element) {
  const { left, top, width, height } =
    (element.localName === 'area' && boxesOf(element)[0]) || element.getBoundingClientRect();
  const inside = (/** @type {number} */ at, /** @type {number} */ size) => Math.min(Math.max(at, 1), size - 20);
  return elementAt(inside(left + width / 2, innerWidth), inside(top + height / 2, innerHeight));
}

/** Whether a dialog or its backdrop lies over the element. A sticky header, which a scroll gets past, is neither. @param {Element} element */
export function isBehindBackdrop(element) {
  const modal = openModal();
  const isBackdrop = (/** @type {Element} */ layer) =>
    fillsViewport(layer) && getComputedStyle(layer).position === 'fixed';
  return selfAndAncestors(topAt(element)).some(
    (layer) => (layer === modal || isBackdrop(layer)) && !encloses(layer, element) && !encloses(element, layer),
  );
}

/** A backdrop says nothing itself: what is shown above it does. @param {Element} cover @param {Element} covered */
function speakerFor(cover, covered) {
  if (textOf(cover)) return cover;
  const isAbove = (/** @type {Element} */ layer) =>
    floats(layer) && !encloses(layer, covered) && encloses(layer, topAt(layer)) && textOf(layer) !== '';
  const modal = openModal();
  if (modal && !encloses(modal, covered)) return modal;
  return (
    allElements().findLast((layer) => layer.checkVisibility() && isAbove(layer) && !isInsideLayer(layer, covered)) ??
    cover
  );
}

/** Whether the layer is only part of a larger one. @param {Element} layer @param {Element} covered */
function isInsideLayer(layer, covered) {
  return selfAndAncestors(layer)
    .drop(1)
    .some((around) => floats(around) && !encloses(around, covered));
}

/** @param {Element} element @param {Element} hit what is on top of it */
export function coveredBy(element, hit) {
  const apart = [...selfAndAncestors(hit)].filter((around) => !encloses(around, element));
  const cover = speakerFor(apart.findLast(floats) ?? apart[0] ?? hit, element);
  const controls = allElements().filter(
    (inner) => /^(button|link)$/.test(roleOf(inner)) && inner !== cover && encloses(cover, inner),
  );
  const buttonsFirst = controls.filter(isSeen).sort((one, other) => roleOf(one).localeCompare(roleOf(other)));
  const [ref, role, name, states] = describe(cover);
  const text = truncate(textOf(cover), COVER_CHARS);
  return new Refusal({
    kind: 'covered',
    by: [ref, role, name || text, states],
    text: name && name !== text ? text : '',
    buttons: describeAll(buttonsFirst.slice(0, MOST_BUTTONS)),
  });
}
