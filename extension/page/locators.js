// Finds the elements that a locator or a plain name stands for, among those that a person could see.

import { allElements, collapseSpaces, encloses, liveRoots, selfAndAncestors } from './dom.js';
import { keptForNow } from './kept-for-now.js';
import { hasKeptLines } from './kept-lines.js';
import { listControls } from './listing.js';
import { withoutMarks } from './marks.js';
import { labelsOf, nameOf } from './names.js';
import { breakTie, rankByName, withoutDoubles } from './plain-targets.js';
import { Refusal } from './refusal.js';
import { CONTROL_ROLES, roleOf, shownRoleOf } from './roles.js';
import { narrowToScope } from './scopes.js';
import { isSealed } from './seal.js';
import { innermostWithText, isReachable } from './shown-text.js';
import { linesForNow, openModal } from './snapshot.js';
import { updateListeners } from './tracker-client.js';
import { exactTest, fold } from './words.js';

/** @import { Query, Usage } from '../shared/core-types.js' */

/** Lists of matches, from the best kind of match to the worst. @typedef {Iterable<Element[]>} Ranks */

/** An agent can't tell these from a snapshot, in which both are plain cells. */
const NARROWER_ROLES = new Map([
  ['cell', 'gridcell'],
  ['columnheader', 'rowheader'],
]);

/** More names are had sooner from the lines that are kept of a large page. */
const MOST_NAMED_ANEW = 200;
const controlsByElement = keptForNow(() => new Map(linesForNow(document).controls));

/** @param {string} wanted @param {boolean} exact @returns {(text: string) => boolean} */
function textTest(wanted, exact) {
  const needle = exact ? collapseSpaces(wanted) : fold(wanted);
  return (text) => (exact ? text === needle : fold(text).includes(needle));
}

/** @param {string} selector @param {Element[]} elements */
function bySelector(selector, elements) {
  // Some frameworks copy a field's value into its attribute, where this would spell it out letter by letter.
  if (/[~|^$*]=/.test(selector) && isSealed()) throw new Refusal({ kind: 'probing_selector' });
  try {
    const found = new Set(liveRoots().flatMap((root) => [...root.querySelectorAll(selector)]));
    return elements.filter((element) => found.has(element));
  } catch {
    throw new Refusal({ kind: 'bad_selector' });
  }
}

/** @param {Query & { by: 'role' }} query @param {Element[]} elements @returns {Ranks} */
function* byRole({ role, name, exact }, elements) {
  const roles = [role, NARROWER_ROLES.get(role)];
  const withRole = elements.filter((element) => roles.includes((role === 'clickable' ? shownRoleOf : roleOf)(element)));
  if (name === null) return yield withRole;
  const hasName = exact ? exactTest(name) : textTest(name, false);
  const listed = hasKeptLines() && withRole.length > MOST_NAMED_ANEW ? controlsByElement(document) : null;
  const named = withRole.map((element) => {
    const control = listed?.get(element);
    return { element, name: control?.[1] === role ? control[2] : nameOf(element, role) };
  });
  const near = named.filter((one) => hasName(one.name));
  const [spelled, folded] = [collapseSpaces(name), fold(name)];
  yield near.filter((one) => one.name === spelled).map(({ element }) => element);
  yield near.filter((one) => fold(one.name) === folded).map(({ element }) => element);
  yield near.map(({ element }) => element);
}

/** @param {string} text @param {boolean} exact @param {Element[]} elements @returns {Ranks} */
function* byLabel(text, exact, elements) {
  const fits = textTest(text, exact);
  const isLabelled = (/** @type {Element} */ element) =>
    labelsOf(element).length > 0 || element.matches('[aria-label], [aria-labelledby]');
  yield elements.filter((element) => isLabelled(element) && fits(nameOf(element, '')));
  yield elements.filter(
    (element) => element.hasAttribute('placeholder') && fits(element.getAttribute('placeholder') ?? ''),
  );
}

/** @param {string} text @param {boolean} exact @param {Element[]} elements @returns {Ranks} */
function* byText(text, exact, elements) {
  const matches = innermostWithText(elements, text.length, textTest(text, exact));
  yield matches.filter((match) => fold(match.text) === fold(text)).map(({ element }) => element);
  yield matches.map(({ element }) => element);
  // A snapshot prints names too, so text that is nowhere on the page may be a label.
  yield* byLabel(text, exact, elements);
  const fits = textTest(text, exact);
  const named = listControls().filter(({ name }) => name && fits(name));
  yield named.filter(({ name }) => fold(name) === fold(text)).map(({ element }) => element);
  yield named.map(({ element }) => element);
}

/** @param {Ranks} ranks @returns {Ranks} */
function* onlyUsable(ranks) {
  const modal = openModal();
  const isUsable = (/** @type {Element} */ element) =>
    isReachable(element) && (!modal?.matches(':modal') || encloses(modal, element));
  for (const rank of ranks) yield [...new Set(rank.filter(isUsable).map(controlAround))];
}

/** @param {Ranks} ranks @param {Element[]} containers @returns {Ranks} */
function* onlyInside(ranks, containers) {
  const outer = new Set(containers);
  for (const rank of ranks)
    yield rank.filter((element) =>
      selfAndAncestors(element)
        .drop(1)
        .some((around) => outer.has(around)),
    );
}

/** @param {Ranks} ranks */
function bestOf(ranks) {
  return Iterator.from(ranks).find((rank) => rank.length > 0) ?? [];
}

/** @param {Query} query @param {Usage} usage @param {Element[]} elements @returns {Ranks} */
function ranksOf(query, usage, elements) {
  switch (query.by) {
    // A selector means what it says, hidden elements too: a hidden file input can still take files.
    case 'css':
      return [bySelector(query.selector, elements)];
    case 'role':
      return onlyUsable(byRole(query, elements));
    case 'label':
      return onlyUsable(byLabel(query.text, query.exact, elements));
    case 'text':
      return onlyUsable(byText(query.text, query.exact, elements));
    case 'plain':
      return onlyUsable(rankByName(query, usage, elements));
    case 'inside':
      return onlyInside(ranksOf(query.inner, usage, elements), bestOf(ranksOf(query.outer, 'area', elements)));
    case 'in':
      return narrowToScope([...ranksOf(query.inner, usage, elements)], query, elements, query.inner.by === 'in');
    // The core has chosen the frame.
    case 'frame':
      return ranksOf(query.inner, usage, elements);
  }
}

/** The query without its scopes. @param {Query} query @returns {Query} */
export function innermostOf(query) {
  return 'inner' in query ? innermostOf(query.inner) : query;
}

/** @param {Query} query @param {Usage} usage @param {Element[]} elements */
export function bestMatches(query, usage, elements) {
  const [ranks, own] = [ranksOf(query, usage, elements), innermostOf(query)];
  if (own.by === 'plain') return breakTie(ranks);
  const found = bestOf(ranks);
  const mayBeOneLink = own.by === 'role' && own.role === 'link' && own.exact;
  return { found: mayBeOneLink ? withoutDoubles(found) : found, rank: 0 };
}

/**
 * The best matches. `rank` lets the core compare a plain name's matches with those in other frames: lower is better.
 * @param {Query} query
 * @param {Usage} [usage]
 */
export function findRanked(query, usage = 'point') {
  updateListeners();
  const elements = allElements();
  const search = (/** @type {Query} */ query) => bestMatches(query, usage, elements);
  const asGiven = search(query);
  // The page may have those very characters, so the marks of a snapshot are dropped only now.
  const unmarked = JSON.stringify(query, (key, value) =>
    (key === 'text' || key === 'name') && value ? withoutMarks(value) : value,
  );
  return asGiven.found.length > 0 || unmarked === JSON.stringify(query) ? asGiven : search(JSON.parse(unmarked));
}

/** The control that a piece of text or an icon belongs to, or else the element itself. @param {Element} element */
export function controlAround(element) {
  if (CONTROL_ROLES.has(roleOf(element)) || !element.matches('span, b, i, em, strong, slot, svg, svg *, img'))
    return element;
  return (
    selfAndAncestors(element)
      .take(5)
      .find((around) => /^(button|link|tab|option|menuitem)$/.test(roleOf(around))) ?? element
  );
}
