// The controls that a snapshot would show, each with all that an agent might call it.

import { Columns, ROW_CELLS } from './columns.js';
import { collapseSpaces } from './dom.js';
import { keptForNow } from './kept-for-now.js';
import { withoutMarks } from './marks.js';
import { labelsOf, textOf } from './names.js';
import { CONTROL_ROLES, isEditingHost, ROWS, TEXT_FIELDS, TOGGLE_ROLES } from './roles.js';
import { linesForNow } from './snapshot.js';

/** @import { Control, Piece, Usage } from '../shared/core-types.js' */

/**
 * @typedef {object} Listed
 * @property {Element} element
 * @property {string} role
 * @property {string} name as a snapshot has it
 * @property {string[]} names its accessible name, label, placeholder, tooltip and hint
 * @property {string[]} captions the texts beside a field that has no label, those of a checkbox's row, and its `column`
 * @property {string[]} column the header over it, if it has no name
 */

const LONGEST_CAPTION = 80;

/** @param {Listed} control */
function takesText({ element, role }) {
  return element.matches(TEXT_FIELDS) || isEditingHost(element) || /^(textbox|searchbox|spinbutton)$/.test(role);
}

/** @param {Listed} control */
function isForClicks(control) {
  return (
    (/^(clickable|gridcell|columnheader)$/.test(control.role) || CONTROL_ROLES.has(control.role)) && !takesText(control)
  );
}

/** For each use: what is made for it, and what will do as well. @type {Record<Usage, ((control: Listed) => boolean)[]>} */
const SUITS = {
  point: [isForClicks, () => true],
  keys: [takesText, () => true],
  area: [({ role }) => role !== 'clickable' && !CONTROL_ROLES.has(role), () => true],
  type: [takesText, ({ element, role }) => /^(slider|combobox|document)$/.test(role) && element.localName !== 'select'],
  select: [
    ({ role }) => /^(combobox|listbox)$/.test(role),
    ({ element }) => element.matches('[aria-haspopup=listbox]'),
  ],
  check: [({ role }) => TOGGLE_ROLES.has(role), ({ element }) => element.matches('[aria-pressed], [aria-checked]')],
  upload: [({ element }) => element.matches('input[type=file]'), ({ role }) => /^(button|link|clickable)$/.test(role)],
};

/** @param {Usage} usage */
export function isForField(usage) {
  return !['point', 'keys', 'area'].includes(usage);
}

/** 0 if the control is made for the use, 1 if it will do, and -1 if not. @param {Listed} control @param {Usage} usage */
export function suitability(control, usage) {
  return SUITS[usage].findIndex((suits) => suits(control));
}

/** @param {Element} element @param {Control} control */
function namesOf(element, [, role, name, { hint }]) {
  // A link's tooltip is a sentence about where it leads.
  if (role === 'link') return [name || `${hint ?? ''}`];
  const attributes = ['placeholder', 'aria-placeholder', 'title'].map((attribute) => element.getAttribute(attribute));
  const labels = element.hasAttribute('aria-label') ? labelsOf(element).map((label) => textOf(label)) : [];
  return [name, ...labels, ...attributes, hint, typeof hint === 'string' && hint.replace(/[-_]/g, ' ')]
    .filter((text) => typeof text === 'string')
    .filter(Boolean);
}

/** The words of a piece, cell by cell. @param {Piece | undefined} piece */
function cellsOf(piece) {
  const text =
    typeof piece === 'string' ? piece : piece && /^(clickable|link|gridcell)$/.test(piece[1]) ? piece[2] : '';
  return text
    .split(' | ')
    .map((cell) => collapseSpaces(withoutMarks(cell)))
    .filter(Boolean);
}

/**
 * @param {Piece[]} line without blank pieces
 * @param {number} index of a field in it
 * @param {Piece[]} lineBefore
 */
function captionsOf(line, index, lineBefore) {
  const [, role, , { value }] = /** @type {Control} */ (line[index]);
  // The text at the end of another field's line is that field's.
  const above = lineBefore.some((piece) => typeof piece !== 'string' && !/^(link|clickable)$/.test(piece[1]))
    ? undefined
    : lineBefore.at(-1);
  const before = cellsOf(index > 0 ? line[index - 1] : above).slice(-1);
  const after = cellsOf(line[index + 1]).slice(0, 1);
  // A list shows its choice, or its prompt.
  if (role === 'combobox') return [...before, ...after, `${value ?? ''}`];
  const captionsFollow = typeof line[0] !== 'string' && line[0]?.[1] === role && typeof line.at(-1) === 'string';
  if (!TOGGLE_ROLES.has(role)) return captionsFollow ? [...(index === 0 ? before : []), ...after] : before;
  const toggles = line.filter((piece) => typeof piece !== 'string' && TOGGLE_ROLES.has(piece[1]));
  // The only box in a row goes by any of its cells.
  if (toggles.length === 1) return line.flatMap(cellsOf);
  return typeof line.at(-1) === 'string' ? after : before;
}

/**
 * A checkbox in a row goes by the row's cells, but for those that are the caption of another in the same cell.
 * @param {Piece[]} line
 * @param {Map<Control, Element>} elements
 * @returns {Map<Piece, string[]>}
 */
function captionsOfBoxes(line, elements) {
  const boxes = line.flatMap((piece, index) => {
    if (typeof piece === 'string' || !TOGGLE_ROLES.has(piece[1]) || piece[1] === 'radio') return [];
    const element = elements.get(piece);
    const row = element?.closest(ROWS);
    if (!element || !row) return [];
    const text = piece[2] ? '' : textOf(element.closest(ROW_CELLS) ?? row);
    return { piece, own: text ? captionsOf(line, index, []).filter((caption) => text.includes(caption)) : [] };
  });
  if (boxes.length === 0) return new Map();
  const shared = line.flatMap(cellsOf).filter((cell) => !boxes.some(({ own }) => own.includes(cell)));
  return new Map(boxes.map(({ piece, own }) => [piece, [...own, ...shared]]));
}

/** One search asks many times. */
const controlsForNow = keptForNow(readControls);

export function listControls() {
  return controlsForNow(document);
}

/** @returns {Listed[]} */
function readControls() {
  const { lines, controls } = linesForNow(document);
  const elements = new Map(controls.map(([element, control]) => [control, element]));
  const filled = lines.map(([, , pieces]) =>
    pieces.filter((piece) => typeof piece !== 'string' || /[^\s|]/.test(piece)),
  );
  const columns = new Columns();
  return filled.flatMap((line, number) => {
    const ofBoxes = captionsOfBoxes(line, elements);
    return line.flatMap((piece, index) => {
      const element = typeof piece !== 'string' && elements.get(piece);
      if (!element) return [];
      // A row's name is all of its cells, each of which is a better match.
      if (piece[1] === 'row') return [];
      const role = piece[1];
      const isField =
        !/^(link|button|clickable|row|gridcell|(row|column)header)$/.test(role) || element.matches('input[type=file]');
      const isUnlabelled = isField && !labelsOf(element).some((label) => textOf(label));
      const beside = ofBoxes.get(piece) ?? (isUnlabelled ? captionsOf(line, index, filled[number - 1] ?? []) : []);
      const column = piece[2] ? [] : columns.headerOf(element);
      const isCaption = (/** @type {string} */ text) => text !== '' && text.length <= LONGEST_CAPTION;
      const captions = [...beside, ...column].filter(isCaption);
      return { element, role, name: piece[2], names: namesOf(element, piece), captions, column };
    });
  });
}
