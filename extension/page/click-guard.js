// The page may move between the hit test and the click. A click that misses its element is swallowed whole.

import { reaches } from './aim.js';
import { coveredBy } from './cover.js';
import { elementAt } from './dom.js';

const GUARDED_EVENTS = [
  'pointerdown',
  'mousedown',
  'pointerup',
  'mouseup',
  'click',
  'auxclick',
  'dblclick',
  'contextmenu',
];
const GUARD_MS = 1000;

/** The click that is on its way. @type {{ element: Element, until: number, hit: Element | null, missed: boolean } | null} */
let guard = null;

/** @param {Event} event */
function swallowIfMissed(event) {
  if (!guard || !event.isTrusted || !(event instanceof MouseEvent) || performance.now() > guard.until) return;
  if (!guard.hit) {
    guard.hit = elementAt(event.clientX, event.clientY);
    guard.missed = !reaches(guard.element, guard.hit);
  }
  if (!guard.missed) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

export function guardClicks() {
  for (const type of GUARDED_EVENTS) addEventListener(type, swallowIfMissed, true);
}

/** @param {Element} element */
export function expectClickOn(element) {
  guard = { element, until: performance.now() + GUARD_MS, hit: null, missed: false };
}

export function cancelClickGuard() {
  guard = null;
}

/** @returns {boolean} whether the click arrived in this document */
export function confirmClickLanded() {
  const landed = guard;
  guard = null;
  if (landed?.missed && landed.hit) throw coveredBy(landed.element, landed.hit);
  return landed === null || landed.hit !== null;
}
