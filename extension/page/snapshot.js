// The page as lines of text and controls, with an open dialog first. The core words and compares them.

import { isAboveBackdrop } from './backdrop.js';
import { truncate } from './cuts.js';
import { collapseSpaces, isSeen, liveRoots, shadowRoots } from './dom.js';
import { keptForNow } from './kept-for-now.js';
import { LONGEST_NAME, textOf } from './names.js';
import { refsFor } from './refs.js';
import { roleOf } from './roles.js';
import { updateListeners } from './tracker-client.js';
import { Walk } from './walk.js';

/** @import { Control, Piece, ReadLine } from '../shared/core-types.js' */

const CUT_NAME = 30;
/** With the rest of a snapshot's work, this is within the time that the core gives a page to answer. */
const USUAL_LIMIT_MS = 5000;

/** Whether a control's text says its long name. It holds for as long as the control is kept. @type {WeakMap<Control, boolean>} */
const isFollowedByName = new WeakMap();

/** The dialog that has the page to itself, if one is open. */
export function openModal() {
  const find = (/** @type {string} */ selector) => liveRoots().flatMap((root) => [...root.querySelectorAll(selector)]);
  const native = find('dialog:modal');
  const focused = native.find((dialog) => dialog.matches(':focus-within'));
  const declared = focused ?? native.at(-1) ?? find('[aria-modal=true]').findLast(isSeen);
  return declared ?? find('dialog[open], [role=dialog], [role=alertdialog]').findLast(isAboveBackdrop) ?? null;
}

/** @param {Element | null} within @param {number} limitMs */
function walkPage(within, limitMs) {
  const walk = new Walk(limitMs);
  if (within) walk.visitRoot(within, 'text', false);
  else walk.visitPage(openModal());
  walk.addMarkedNames();
  return { lines: walk.writer.lines, blocks: walk.blocks, controls: walk.controls, cut: walk.cut };
}

/**
 * The page's lines, without refs. The next walk may use them again, so they must not be changed.
 * @param {Element | null} within
 */
export function readLines(within, limitMs = USUAL_LIMIT_MS) {
  updateListeners();
  const rootsKnown = shadowRoots.size;
  const walk = walkPage(within, limitMs);
  // Listeners and dialogs inside a shadow root can be found only once the root has been.
  return shadowRoots.size > rootsKnown && (updateListeners() || openModal()) ? walkPage(within, limitMs) : walk;
}

/** One search may need the whole page's lines for several ends. */
export const linesForNow = keptForNow(() => readLines(null));

/** @param {[Element, Control][]} controls */
export function subjectsOf(controls) {
  return controls.map(([element, [, role, name]]) => ({ element, role, name }));
}

/**
 * @param {Element | null} within
 * @param {boolean} shown whether the caller will see all of it
 * @param {number} [limitMs]
 */
export function takeSnapshot(within, shown, limitMs) {
  const { lines, blocks, controls, cut } = readLines(within, limitMs);
  const refs = refsFor(subjectsOf(controls), { whole: within === null, shown });
  /** @type {Map<Piece, Control>} */
  const withRefs = new Map(
    controls.map(([element, control], index) => [
      control,
      [refs[index] ?? 0, control[1], printedName(element, control), control[3]],
    ]),
  );
  /** @type {(line: ReadLine) => ReadLine} */
  const printed = ([zone, heading, pieces]) => [
    zone,
    heading,
    pieces.map((piece) => (typeof piece === 'string' ? piece : (withRefs.get(piece) ?? piece))),
  ];
  return { lines: lines.map(printed), blocks, cut };
}

/**
 * A row's cells follow it, as does the whole text of a name that was cut. Hidden text stays hidden.
 * @param {Element} element
 * @param {Control} control
 */
function printedName(element, control) {
  const [, role, name, { hidden }] = control;
  const isRow = role === 'row' || (role === 'clickable' && roleOf(element) === 'row');
  if (hidden || (isRow && !element.matches('[aria-label], [aria-labelledby]'))) return '';
  if (name.length <= LONGEST_NAME) return name;
  const isCut = isFollowedByName.get(control) ?? textOf(element).startsWith(name.slice(0, CUT_NAME));
  isFollowedByName.set(control, isCut);
  return isCut ? truncate(name, CUT_NAME) : name;
}

/** A line as plain words, with each control by its name. @param {ReadLine} line */
export function wordsOf([, , pieces]) {
  const wordsOfControl = (/** @type {Control} */ [, role, name, { value, options, hidden }]) => {
    if (role === 'row' || hidden) return '';
    return role === 'combobox' && value && !options ? ` ${name} ${value} ` : name;
  };
  return collapseSpaces(pieces.map((piece) => (typeof piece === 'string' ? piece : wordsOfControl(piece))).join(''));
}
