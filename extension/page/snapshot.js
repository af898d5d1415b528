// The page as lines of text and controls, with an open dialog first. The core words and compares them.

import { isAboveBackdrop } from './backdrop.js';
import { truncate } from './cuts.js';
import { collapseSpaces, isSeen, liveRoots, shadowRoots } from './dom.js';
import { LONGEST_NAME, textOf } from './names.js';
import { refsFor } from './refs.js';
import { roleOf } from './roles.js';
import { updateListeners } from './tracker-client.js';
import { Walk } from './walk.js';

/** @import { Control, ReadLine } from '../shared/core-types.js' */

const CUT_NAME = 30;
/** With the rest of a snapshot's work, this is within the time that the core gives a page to answer. */
const USUAL_LIMIT_MS = 5000;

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
  const modal = within ? null : openModal();
  const walk = new Walk(limitMs);
  if (modal) walk.visitRoot(modal, 'modal', false);
  walk.skipped = modal;
  const root = within ?? document.documentElement;
  if (root) walk.visitRoot(root, 'text', modal?.matches(':modal') ?? false);
  walk.addMarkedNames();
  return { lines: walk.writer.lines, blocks: walk.blocks, controls: walk.controls, cut: walk.cut };
}

/**
 * The page's lines, without refs.
 * @param {Element | null} within
 */
export function readLines(within, limitMs = USUAL_LIMIT_MS) {
  updateListeners();
  const rootsKnown = shadowRoots.size;
  const walk = walkPage(within, limitMs);
  // Listeners and dialogs inside a shadow root can be found only once the root has been.
  return shadowRoots.size > rootsKnown && (updateListeners() || openModal()) ? walkPage(within, limitMs) : walk;
}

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
  for (const [index, [element, control]] of controls.entries()) {
    const name = control[2];
    control[0] = refs[index] ?? 0;
    // A row's cells follow it, as does the whole text of a name that was cut. Hidden text stays hidden.
    const isRow = control[1] === 'row' || (control[1] === 'clickable' && roleOf(element) === 'row');
    if (control[3].hidden || (isRow && !element.matches('[aria-label], [aria-labelledby]'))) control[2] = '';
    else if (name.length > LONGEST_NAME && textOf(element).startsWith(name.slice(0, CUT_NAME)))
      control[2] = truncate(name, CUT_NAME);
  }
  return { lines, blocks, cut };
}

/** A line as plain words, with each control by its name. @param {ReadLine} line */
export function wordsOf([, , pieces]) {
  const wordsOfControl = (/** @type {Control} */ [, role, name, { value, options, hidden }]) => {
    if (role === 'row' || hidden) return '';
    return role === 'combobox' && value && !options ? ` ${name} ${value} ` : name;
  };
  return collapseSpaces(pieces.map((piece) => (typeof piece === 'string' ? piece : wordsOfControl(piece))).join(''));
}
