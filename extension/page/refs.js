// A ref names one control for as long as its role, its name and its row stay the same, even if the page redraws it.

import { forgetTyping } from './echoes.js';
import { iconHint, nameOf } from './names.js';
import { Refusal } from './refusal.js';
import { roleOf, shownRoleOf } from './roles.js';
import { Survey } from './rows.js';
import { statesOf } from './states.js';
import { hasRowChanged, recognize } from './twins.js';

/** @import { Control } from '../shared/core-types.js' */
/** @import { Marks, Subject } from './rows.js' */
/** @import { Look } from './twins.js' */

/**
 * A control as it is now. `icon` tells nameless ones apart, `route` is the app's screen, and `own` is its element's entry.
 * @typedef {Subject & Marks & { icon: string, route: string, own: Entry | undefined }} Sighting
 */

/**
 * @typedef {object} Standing
 * @property {number} ref
 * @property {WeakRef<Element>} element
 * @property {boolean} wasListed it has been in a look at the whole page
 * @property {'renamed' | 'row_changed'} [retired] why its element now has another ref
 * @property {number} [predecessor] the ref that its element had before, which is kept so that a refusal can explain it
 */

/** A control as it was last seen. @typedef {Standing & Omit<Sighting, 'element' | 'row' | 'own'>} Entry */

const FIELD_ROLE = /^(textbox|searchbox|spinbutton|combobox|listbox|slider|checkbox|radio|switch)$/;

/** @type {Map<number, Entry>} */
const entriesByRef = new Map();
/** @type {WeakMap<Element, Entry>} */
const entriesByElement = new WeakMap();
/** The controls of the last look at the whole page. Only these can be followed to a twin. @type {Set<Entry>} */
let listed = new Set();
const collected = new FinalizationRegistry((/** @type {Entry} */ entry) => forgetIfGone(entry));

/** The core owns the count, which runs on through frames and navigations. */
export const refCounter = { next: 1 };

/** @param {Entry} entry */
function forgetIfGone(entry) {
  if (!entry.element.deref() && !listed.has(entry)) entriesByRef.delete(entry.ref);
}

/** The name by which a control is recognized. @param {Subject} subject */
function lastingName({ element, role, name }) {
  // A row's name is all that it shows at the moment, down to the buttons that come with the pointer. Its texts say which it is.
  if (role === 'row' || (role === 'clickable' && roleOf(element) === 'row')) return '';
  // A tooltip comes and goes, and so moves between an icon's hint and its name.
  const own = entriesByElement.get(element);
  if (own && !own.name && name && own.icon.startsWith(`${name}\n`)) return '';
  return own?.name && !name && iconHint(element) === own.name ? own.name : name;
}

/** @param {Subject[]} subjects @returns {Sighting[]} */
function sight(subjects) {
  const route = location.pathname + location.hash.replace(/\?.*/, '');
  const named = subjects.map((subject) => ({ ...subject, name: lastingName(subject) }));
  return new Survey().mark(named).map((marked) => {
    const { element, name } = marked;
    const icon = name ? '' : `${iconHint(element)}\n${element.querySelector('path')?.getAttribute('d')?.slice(0, 200)}`;
    return Object.assign(marked, { icon, route, own: entriesByElement.get(element) });
  });
}

/** @param {Entry} entry @param {Element} element */
function pointAt(entry, element) {
  entry.element = new WeakRef(element);
  collected.register(element, entry);
}

/** @param {Entry} entry @param {Sighting} sighting */
function update(entry, { element, own, place, kind, icon, route, inRow, texts, clocks, needsClocks }) {
  Object.assign(entry, { place, kind, icon, route, texts, clocks, inRow: inRow || entry.inRow });
  // A filter may have hidden the row's double.
  entry.needsClocks ||= needsClocks;
  if (own === entry) return entry;
  // The element that it was on may come back, and is then a stranger.
  const former = entry.element.deref();
  if (former) entriesByElement.delete(former);
  entriesByElement.set(element, entry);
  pointAt(entry, element);
  return entry;
}

/** @param {Sighting} sighting */
function create({ element, own, role, name, place, kind, icon, route, inRow, texts, clocks, needsClocks }) {
  /** @type {Entry} */
  const entry = {
    ref: refCounter.next++,
    element: new WeakRef(element),
    wasListed: false,
    role,
    name,
    place,
    kind,
    icon,
    route,
    inRow,
    texts,
    clocks,
    needsClocks,
  };
  if (own) {
    own.retired = own.role === role && own.name === name ? 'row_changed' : 'renamed';
    entriesByRef.delete(own.predecessor ?? 0);
    entry.predecessor = own.ref;
  }
  entriesByRef.set(entry.ref, entry);
  entriesByElement.set(element, entry);
  collected.register(element, entry);
  return entry;
}

/** Updates the entries of the controls that are recognized. @param {Sighting[]} sightings @param {Look} look */
function follow(sightings, look) {
  const { found, renamed } = recognize(
    sightings,
    [...listed].filter(({ retired }) => !retired),
    look,
  );
  for (const [sighting, entry] of found) update(entry, sighting);
  for (const [entry, { element }] of renamed) {
    entry.retired = 'renamed';
    pointAt(entry, element);
  }
  return found;
}

/**
 * @param {Subject[]} subjects
 * @param {Look} look
 */
export function refsFor(subjects, look) {
  const sightings = sight(subjects);
  const found = follow(sightings, look);
  const entries = sightings.map((sighting) => found.get(sighting) ?? create(sighting));
  if (look.whole) {
    const earlier = listed;
    listed = new Set(entries);
    for (const entry of earlier) if (!listed.has(entry)) forgetIfGone(entry);
    for (const entry of entries) entry.wasListed = true;
    if (look.shown) forgetTyping();
  }
  return entries.map(({ ref }) => ref);
}

/**
 * Moves a ref to its control's twin, or accepts an edit of its row, if that is what keeps it from working.
 * @param {number} ref
 * @param {() => Subject[]} listControls
 * @param {boolean} wasClicked just now
 */
export function catchUp(ref, listControls, wasClicked) {
  const entry = entriesByRef.get(ref);
  // A field that was found by its name may be redrawn before any snapshot has listed it, and must still be read back.
  if (
    entry &&
    !entry.wasListed &&
    !elementIfThere(ref) &&
    FIELD_ROLE.test(entry.role) &&
    ![...listed].some(({ kind }) => kind === entry.kind)
  )
    listed.add(entry);
  if (!entry || entry.retired || !listed.has(entry)) return;
  const element = entry.element.deref();
  if (!element?.isConnected || isInAnotherRow(entry, element))
    follow(sight(listControls()), { whole: true, shown: false, clicked: wasClicked ? entry : undefined });
}

/** @param {Entry} entry @param {Element} element */
function isInAnotherRow(entry, element) {
  return (
    entry.inRow && sight([{ element, role: entry.role, name: entry.name }]).some((now) => hasRowChanged(entry, now))
  );
}

/** Any elements, as a reply would show them. @param {Element[]} elements @returns {Control[]} */
export function describeAll(elements) {
  const subjects = elements.map((element) => {
    const role = shownRoleOf(element);
    return { element, role, name: nameOf(element, role) };
  });
  const refs = refsFor(subjects, { whole: false, shown: false });
  return subjects.map(({ element, role, name }, index) => [
    refs[index] ?? 0,
    role,
    name,
    statesOf(element, role, name),
  ]);
}

/** @param {Element} element */
export function describe(element) {
  return /** @type {Control} */ (describeAll([element])[0]);
}

/** @param {number} ref */
export function knowsRef(ref) {
  return entriesByRef.has(ref);
}

/** @param {number} ref */
export function elementIfThere(ref) {
  const element = entriesByRef.get(ref)?.element.deref();
  return element?.isConnected ? element : null;
}

/** The element behind a ref, whatever has become of it since. @param {number} ref */
export function elementOf(ref) {
  const element = elementIfThere(ref);
  if (!element) throw new Refusal({ kind: 'removed' });
  return element;
}

/** The element behind a ref, if it is still what the caller saw. @param {number} ref */
export function freshElementOf(ref) {
  const element = elementOf(ref);
  const entry = /** @type {Entry} */ (entriesByRef.get(ref));
  const { role, name, retired } = entry;
  // Its new name would be that of another row's control.
  if (retired === 'row_changed' || isInAnotherRow(entry, element)) throw new Refusal({ kind: 'row_changed' });
  const current = shownRoleOf(element);
  // A pointer cursor comes and goes with hover and state, and doesn't make an element another.
  const sameRole = current === role || current === 'clickable' || role === 'clickable';
  if (retired || !sameRole || lastingName({ element, role, name: nameOf(element, role) }) !== name)
    throw new Refusal({ kind: 'renamed', now: describe(element) });
  return element;
}
