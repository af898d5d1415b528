// What an agent needs after a wrong guess: the nearest names, and the rows that tell look-alikes apart.

import { truncate } from './cuts.js';
import { allElements, collapseSpaces, encloses, isMatch, selfAndAncestors } from './dom.js';
import { isForField, listControls, suitability } from './listing.js';
import { textOf } from './names.js';
import { describeAll } from './refs.js';
import { ROWS, shownRoleOf } from './roles.js';
import { narrowToScope } from './scopes.js';
import { bare, likeness } from './words.js';

/** @import { Candidate, Query, Usage } from '../shared/core-types.js' */

const ROW_CHARS = 70;
const LEAST_LIKENESS = 0.35;
const MOST_SUGGESTIONS = 6;

/** @param {Element} element which has no row with more text around it */
function isWholeRow(element) {
  const isAlike = (/** @type {Element | null} */ other) =>
    other?.localName === element.localName && other.classList[0] === element.classList[0];
  const isCard = shownRoleOf(element) === 'clickable' && element.childElementCount > 1;
  return (
    element.closest(ROWS) !== null ||
    (isCard && [element.previousElementSibling, element.nextElementSibling].some(isAlike))
  );
}

/**
 * The text of the row, card or section that has this element and none of the others.
 * @param {Element} element
 * @param {Element[]} others may include it
 */
function rowTextOf(element, others) {
  const own = textOf(element);
  const isShared = (/** @type {Element} */ around) =>
    others.some((other) => other !== element && encloses(around, other));
  const around = [...selfAndAncestors(element).drop(1)];
  const shared = around.findIndex(isShared);
  const alone = shared < 0 ? around.slice(0, -2) : around.slice(0, shared);
  const restOf = (/** @type {Element} */ container) => collapseSpaces(textOf(container).replace(own, ''));
  // The widest is a whole card, where a narrower one may have only the other buttons of its footer.
  const row = around.find((container) => isMatch(container, ROWS) && restOf(container));
  // It is all of its row, so the text around it is that of other rows.
  if (!row && shared < 0 && isWholeRow(element)) return '';
  const container = row ?? (shared < 0 ? alone.find(restOf) : alone.at(-1));
  return container ? truncate(restOf(container), ROW_CHARS) : '';
}

/** @param {Element[]} matches @param {number} most @returns {string[]} the row of each of the first ones */
export function rowsOf(matches, most) {
  const compared = matches.slice(0, most + 1);
  return matches.length > 1 ? compared.slice(0, most).map((match) => rowTextOf(match, compared)) : [];
}

/** @param {Query} query @returns {string} */
function wordsIn(query) {
  if ('inner' in query) return wordsIn(query.inner);
  if (query.by === 'role') return query.name ?? '';
  return query.by === 'css' ? '' : query.text;
}

/** @param {string} name @param {string} wanted */
function nearness(name, wanted) {
  const [have, want] = [bare(name), bare(wanted)];
  const overlaps = Math.min(have.length, want.length) > 2 && (have.includes(want) || want.includes(have));
  return Math.max(likeness(name, wanted), overlaps ? 0.6 : 0);
}

/**
 * The controls that come nearest to a query that has no match. Failing those, the fields that suit the use.
 * @param {Query} query
 * @param {Usage} usage
 * @returns {Candidate[]}
 */
export function nearestTo(query, usage) {
  const wanted = wordsIn(query);
  if (!wanted) return [];
  const listed = listControls();
  const scope = query.by === 'in' ? query.text : '';
  const elements = listed.map(({ element }) => element);
  const inScope = new Set(query.by === 'in' ? narrowToScope([elements], query, allElements())[0] : []);
  /** @type {Map<Element | null, number>} */
  const rowScores = new Map();
  const rowScoreOf = (/** @type {Element} */ element) => {
    const row = element.closest(ROWS) ?? element.parentElement;
    if (!rowScores.has(row)) rowScores.set(row, nearness((row?.textContent ?? '').slice(0, 2 * ROW_CHARS), scope));
    return rowScores.get(row) ?? 0;
  };
  const scored = listed.flatMap((control) => {
    const { element, names, captions } = control;
    const suits = suitability(control, usage) === 0;
    const name = Math.max(0, ...[...names, ...captions].map((text) => nearness(text, wanted)));
    if (name < LEAST_LIKENESS && !inScope.has(element) && !(suits && isForField(usage))) return [];
    const row = scope && name >= LEAST_LIKENESS ? rowScoreOf(element) : 0;
    return {
      ...control,
      score: (name < LEAST_LIKENESS ? 0 : name) + (suits ? 0.3 : 0) + (inScope.has(element) ? 2 : row),
    };
  });
  const best = scored.sort((one, other) => other.score - one.score).slice(0, MOST_SUGGESTIONS);
  const controls = describeAll(best.map(({ element }) => element));
  return best.flatMap(({ element, names, captions }, index) => {
    const control = controls[index];
    const namesakes = best.filter((other) => other.names[0] === names[0]).map((other) => other.element);
    const row = scope || namesakes.length > 1 ? rowTextOf(element, namesakes) : '';
    return control ? { control, row: (!control[2] && captions[0]) || row } : [];
  });
}
