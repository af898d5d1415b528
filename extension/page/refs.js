// A ref names one element for as long as its role, its name and, among look-alikes, its row stay the same.

import { collapseSpaces, selfAndAncestors } from './dom.js';
import { nameOf } from './names.js';
import { Refusal } from './refusal.js';
import { shownRoleOf } from './roles.js';
import { statesOf } from './states.js';

/** @import { Control } from '../shared/core-types.js' */

const ROWS = 'tr, li, article, [role=row], [role=listitem], [role=article]';
const CLOCK_TEXT = /\d+:\d\d:\d\d|\bago\b|^just now$/i;

/**
 * @typedef {object} Entry
 * @property {number} ref
 * @property {WeakRef<Element>} element
 * @property {string} role
 * @property {string} name
 * @property {string[] | null} row what tells it from its look-alikes, if it has any
 */

/** @type {Map<number, Entry>} */
const entriesByRef = new Map();
/** @type {WeakMap<Element, Entry>} */
const entriesByElement = new WeakMap();
const collected = new FinalizationRegistry((/** @type {number} */ ref) => entriesByRef.delete(ref));

/** The core owns the count, which runs on through frames and navigations. */
export const refCounter = { next: 1 };

/** @param {Element} element */
function rowAround(element) {
  const own = (element.textContent ?? '').trim().length;
  for (const around of selfAndAncestors(element).drop(1).take(8)) {
    const sibling = around.nextElementSibling ?? around.previousElementSibling;
    const repeats =
      around.matches(ROWS) ||
      (sibling?.localName === around.localName &&
        around.localName !== 'td' &&
        sibling.classList[0] === around.classList[0]);
    if (repeats && (around.textContent ?? '').trim().length > own) return around;
  }
  return null;
}

/** @param {Element} element @returns {string[]} */
function rowIdentity(element) {
  const href = element.getAttribute('href');
  if (href && href !== '#' && !href.startsWith('javascript:')) return [href];
  const row = rowAround(element);
  if (!row) return [];
  const texts = [];
  const walker = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node && texts.length < 12; node = walker.nextNode()) {
    const text = collapseSpaces(node.nodeValue ?? '');
    if (text && !CLOCK_TEXT.test(text) && !node.parentElement?.closest('button, textarea, select')) texts.push(text);
  }
  return texts;
}

/** @param {string[]} one @param {string[]} other */
function sameRow(one, other) {
  return one.length === other.length && one.every((text, index) => text === other[index]);
}

/**
 * @param {Element} element
 * @param {string} role
 * @param {string} name
 * @param {{ lookAlike?: boolean, shown?: boolean }} [context] `shown`: the caller will see the element's row
 */
export function refFor(element, role, name, { lookAlike = false, shown = false } = {}) {
  let entry = entriesByElement.get(element);
  const row = lookAlike || entry?.row ? rowIdentity(element) : null;
  // A row that still starts the same has changed, but has not become another.
  const isSameRow = !row || !entry?.row || sameRow(row, entry.row) || (shown && row[0] === entry.row[0]);
  if (entry?.role !== role || entry.name !== name || !isSameRow) {
    if (entry) entriesByRef.delete(entry.ref);
    entry = { ref: refCounter.next++, element: new WeakRef(element), role, name, row };
    entriesByRef.set(entry.ref, entry);
    entriesByElement.set(element, entry);
    collected.register(element, entry.ref);
  }
  entry.row = row;
  return entry.ref;
}

/** Any element, as a reply would show it. @param {Element} element @returns {Control} */
export function describe(element) {
  const role = shownRoleOf(element);
  const name = nameOf(element, role);
  return [refFor(element, role, name), role, name, statesOf(element, role, name)];
}

/** @param {number} ref */
export function knowsRef(ref) {
  return entriesByRef.has(ref);
}

/** The element behind a ref, whatever has become of it since. @param {number} ref */
export function elementOf(ref) {
  const element = entriesByRef.get(ref)?.element.deref();
  if (!element?.isConnected) throw new Refusal({ kind: 'removed' });
  return element;
}

/** The element behind a ref, if it is still what the caller saw. @param {number} ref */
export function freshElementOf(ref) {
  const element = elementOf(ref);
  const { role, name, row } = /** @type {Entry} */ (entriesByRef.get(ref));
  const current = shownRoleOf(element);
  // A pointer cursor comes and goes with hover and state, and doesn't make an element another.
  const sameRole = current === role || current === 'clickable' || role === 'clickable';
  if (!sameRole || nameOf(element, role) !== name) throw new Refusal({ kind: 'renamed' });
  if (row && !sameRow(row, rowIdentity(element))) throw new Refusal({ kind: 'row_changed' });
  return element;
}
