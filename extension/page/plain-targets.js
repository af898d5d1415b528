// What a name alone stands for. Whole names come before parts of names, and nothing that is only near counts.

import { isBehindBackdrop } from './cover.js';
import { collapseSpaces, encloses, focusedElement, isMatch, selfAndAncestors } from './dom.js';
import { isForField, listControls, suitability } from './listing.js';
import { nameOf, textOf } from './names.js';
import { NAMED_BY_CONTENT, TITLES } from './roles.js';
import { addressOf } from './rows.js';
import { innermostWithText } from './shown-text.js';
import { widgetsNamed } from './widget-targets.js';
import { bare, exactTest, fold, hasWords } from './words.js';

/** @import { Usage } from '../shared/core-types.js' */
/** @import { Listed } from './listing.js' */

/** More matches than this are ambiguous without a closer look. */
const MOST_COMPARED = 200;
/** Added to the rank of matches that lie behind a dialog, so that any match in another frame comes first. */
const BEHIND = 100;
/** How many of the lists that `rankByName` gives are of whole matches: three for each group, and two by text. */
const WHOLE_RANKS = 8;

/**
 * @param {{ text: string, exact: boolean }} query
 * @param {Usage} usage
 * @param {Element[]} elements
 * @returns {Iterable<Element[]>} lists of matches, the best first
 */
export function* rankByName({ text: wanted, exact }, usage, elements) {
  const listed = listControls();
  const groups = [0, 1].map((level) => listed.filter((control) => suitability(control, usage) === level));
  const [spelled, folded] = [collapseSpaces(wanted), fold(wanted)];
  // Marks may be left out, as the colon of "Name:". Those that the agent gives must be there: "C++" is not "C".
  const isAlike = (/** @type {string} */ text) => bare(text) === bare(wanted) && fold(text).includes(folded);
  const isWhole = exact ? exactTest(wanted) : isAlike;
  const isPart = exact ? isWhole : (/** @type {string} */ text) => hasWords(text, wanted);
  /** @param {Listed[]} group @param {'names' | 'captions' | 'column'} words @param {(text: string) => boolean} fits */
  const having = (group, words, fits) =>
    group.filter((control) => control[words].some(fits)).map(({ element }) => element);

  for (const group of groups) {
    yield having(group, 'names', (name) => name === spelled);
    yield having(group, 'names', (name) => fold(name) === folded);
    yield having(group, 'names', isWhole);
  }
  if (isForField(usage)) {
    for (const group of groups) yield having(group, 'captions', isWhole);
    for (const group of groups) yield having(group, 'names', isPart);
    yield having(groups.flat(), 'captions', isPart);
    yield widgetsNamed(usage, elements, wanted.length, isWhole);
    return yield widgetsNamed(usage, elements, wanted.length, isPart);
  }

  const labelled = elements.filter((element) => isMatch(element, '[aria-label], [aria-labelledby], [title]'));
  yield labelled.filter((element) => isWhole(nameOf(element, '')));
  const owners = new Set(listed.filter(({ role }) => NAMED_BY_CONTENT.has(role)).map(({ element }) => element));
  const texts = innermostWithText(elements, wanted.length, isPart).map(({ element, text }) => {
    const owner = selfAndAncestors(element).find((around) => owners.has(around));
    const isTitle = !owner && element.closest(TITLES) !== null;
    // A heading stands for its section, and is the last thing that a click could mean.
    if (isTitle && usage === 'area') return { element: sectionOf(element), whole: isWhole(text) };
    return { element: owner ?? element, whole: isWhole(text) && !isTitle };
  });
  yield texts.filter(({ whole }) => whole).map(({ element }) => element);
  for (const group of groups) yield having(group, 'names', isPart);
  yield texts.map(({ element }) => element);
  for (const group of groups) yield having(group, 'column', isWhole);
}

/** @param {Element} title */
function sectionOf(title) {
  const own = textOf(title.closest(TITLES) ?? title).length;
  const holdsMore = (/** @type {Element} */ around) =>
    textOf(around).length > own || around.querySelector('input, select, textarea') !== null;
  return selfAndAncestors(title).find(holdsMore) ?? title;
}

/** Leaves one of those matches that a person would take for the same thing. @param {Element[]} all */
export function withoutDoubles(all) {
  // A tree's item may give its name to its checkbox, which is what `check` is for.
  const items = new Set(all.filter((match) => isMatch(match, '[role=treeitem]')));
  const isBoxOfItem = (/** @type {Element} */ match) =>
    isMatch(match, '[role=checkbox], [type=checkbox]') && items.has(match.closest('[role=treeitem]') ?? match);
  const matches = all.filter((match) => !isBoxOfItem(match));
  const around = new Set(matches.flatMap((match) => [...selfAndAncestors(match).drop(1)]));
  const innermost = matches.filter((match) => !around.has(match));
  const [first] = innermost;
  if (first && addressOf(first) && innermost.every((match) => addressOf(match) === addressOf(first))) return [first];

  // Beside links of the same name, as "Log in" often has, the button of the form that is being filled in is meant.
  const form = focusedElement()?.closest('form') ?? null;
  const [button, ...others] = innermost.filter((match) => !match.matches('a[href], [role=tab]'));
  return button?.matches('button, input') && others.length === 0 && form && encloses(form, button)
    ? [button]
    : innermost;
}

/** The best matches, of those in front if there are any. @param {Iterable<Element[]>} ranks */
export function breakTie(ranks) {
  /** @type {{ found: Element[], rank: number } | undefined} */
  let behind;
  let rank = 0;
  for (const matches of ranks) {
    if (matches.length > MOST_COMPARED && !behind) return { found: matches, rank };
    const inFront = matches.slice(0, MOST_COMPARED).filter((match) => !isBehindBackdrop(match));
    if (inFront.length > 0) return { found: withoutDoubles(inFront), rank };
    if (matches.length > 0) behind ??= { found: withoutDoubles(matches), rank: rank + BEHIND };
    // A whole name that is covered is reported so, rather than a part of the dialog's being taken in its place.
    if (++rank === WHOLE_RANKS && behind) break;
  }
  return behind ?? { found: [], rank };
}
