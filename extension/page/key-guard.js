// Keeps typed text in its field. Keys that would land elsewhere are swallowed, unless the field has passed the focus on.

import { encloses, focusedElement, hasBox, selfAndAncestors } from './dom.js';
import { TEXT_FIELDS } from './roles.js';
import { nextFrame } from './settle.js';
import { hasPendingTimers } from './tracker-client.js';

const GUARDED_KEY_EVENTS = ['keydown', 'keypress', 'beforeinput'];
const FOCUS_EVENTS = ['blur', 'focusout', 'focus', 'focusin'];
/** The guard lapses this long after the last key, should the step's end never be told. */
const KEY_GUARD_MS = 5000;
const HAND_OVER_MS = 1100;

/**
 * @typedef {object} Typing
 * @property {Element[]} boxes the field, and those that the text has run on into
 * @property {Element[]} row if the field is a box of a code: it, and the boxes after it
 * @property {Element | null} thief what had the focus when a key was swallowed
 * @property {number} until
 * @property {HTMLInputElement | HTMLTextAreaElement} [selected] the field whose text the next key is to replace
 */

/** @type {Typing | null} */
let typing = null;

/** @param {Element | null | undefined} box */
function isFull(box) {
  return box instanceof HTMLInputElement && box.maxLength > 0 && box.value.length >= box.maxLength;
}

/** Whether it is made for one character. @param {HTMLInputElement} box */
function isNarrow(box) {
  const { width, height } = box.getBoundingClientRect();
  return box.maxLength === 1 || width <= 3 * height;
}

/** The visible inputs from this one on, in the smallest wrapper that has another. @param {Element} field */
function inputsFrom(field) {
  for (const around of selfAndAncestors(field).drop(1).take(4)) {
    const inputs = [...around.querySelectorAll(TEXT_FIELDS)].filter(hasBox);
    const rest = inputs.slice(inputs.indexOf(field));
    if (rest.length > 1) return rest;
  }
  return [field];
}

/** The boxes that take a character each, from this one on. @param {Element} field @param {number} length of the text */
export function codeBoxesFrom(field, length) {
  if (!(field instanceof HTMLInputElement) || length < 2 || !isNarrow(field)) return [];
  const { top, height } = field.getBoundingClientRect();
  const row = inputsFrom(field).filter((box) => Math.abs(box.getBoundingClientRect().top - top) < 2 * height);
  // Only groups that say so, or that look the part, since a row of quantities has narrow inputs too.
  const single = row.filter((box) => box === field || box.matches('[maxlength="1"], [size="1"]'));
  if (single.length > 2 && single[1] === row[1]) return single;
  const squares = row.filter((box) => box.getBoundingClientRect().width < 1.5 * height);
  return length >= 4 && squares.length === length && squares[0] === field ? squares : [];
}

/** If all that the element holds is the boxes of a code. @param {Element} wrapper */
export function firstCodeBoxIn(wrapper) {
  const boxes = [...wrapper.querySelectorAll(TEXT_FIELDS)].filter(hasBox);
  return boxes[0] && codeBoxesFrom(boxes[0], boxes.length).length === boxes.length ? boxes[0] : null;
}

/** Whether the text is meant to run on from one into the other. @param {Typing} state @param {Element} box @param {Element} next */
function runsOn({ row }, box, next) {
  if (!next.matches(`${TEXT_FIELDS}, [contenteditable]`)) return false;
  // A field that the page has drawn anew.
  if (!box.isConnected || row.includes(next)) return true;
  const holdsOne = box instanceof HTMLInputElement && box.value.length === 1 && isNarrow(box);
  return (isFull(box) || holdsOne) && inputsFrom(box)[1] === next;
}

/** Follows the focus if it was passed on. @param {Typing} state @returns {Element | null} what has it otherwise */
function strayFocus(state) {
  const [box, focused] = [state.boxes.at(-1), focusedElement()];
  if (!box || !focused || encloses(box, focused)) return null;
  if (!runsOn(state, box, focused)) return focused;
  if (!box.isConnected) state.boxes.pop();
  if (!state.boxes.includes(focused)) state.boxes.push(focused);
  return null;
}

/** The next key replaces all of its text. @param {HTMLInputElement | HTMLTextAreaElement} field */
export function selectForNextKey(field) {
  field.select();
  if (typing) typing.selected = field;
}

/** Many fields place their caret a moment after they get the focus. @param {Typing} state */
function restoreSelection(state) {
  const field = state.selected;
  delete state.selected;
  if (field?.value && field.selectionStart === field.selectionEnd) field.select();
}

/** @param {Event} event */
function swallowIfAstray(event) {
  if (!typing || !event.isTrusted || performance.now() > typing.until) return;
  typing.until = performance.now() + KEY_GUARD_MS;
  typing.thief ??= strayFocus(typing);
  if (!typing.thief) return restoreSelection(typing);
  event.preventDefault();
  event.stopImmediatePropagation();
}

/**
 * @param {Element} field
 * @param {number} length of the text
 * @returns {boolean} whether the focus must be checked before each key
 */
export function guardKeys(field, length) {
  const row = codeBoxesFrom(field, length);
  typing = { boxes: [field], row, thief: null, until: performance.now() + KEY_GUARD_MS };
  for (const type of GUARDED_KEY_EVENTS) addEventListener(type, swallowIfAstray, true);
  const overflows = field instanceof HTMLInputElement && field.maxLength > 0 && field.maxLength < length;
  // Keys that go to another frame can't be swallowed here.
  return row.length > 0 || overflows || window !== top || window.length > 0;
}

export function isInCodeRow() {
  return typing !== null && typing.row.length > 0;
}

function stopSwallowingKeys() {
  for (const type of GUARDED_KEY_EVENTS) removeEventListener(type, swallowIfAstray, true);
}

export function cancelKeyGuard() {
  stopSwallowingKeys();
  typing = null;
}

/** Waits for the page to pass the focus on, for as long as it has something under way. @param {Element} box */
async function awaitHandOver(box) {
  const deadline = performance.now() + HAND_OVER_MS;
  for (let frames = 0; focusedElement() === box && performance.now() < deadline; frames++) {
    if (frames >= 2 && !hasPendingTimers()) return;
    await nextFrame();
  }
}

/** Readies the box for the next key. @returns {Promise<Element | null>} what has taken the focus away */
export async function prepareForKey() {
  const state = typing;
  const box = state?.boxes.at(-1);
  if (!state || !box || state.thief) return state?.thief ?? null;
  const isCodeBox = state.row.includes(box) && /** @type {HTMLInputElement} */ (box).value !== '';
  if (isCodeBox || (isFull(box) && inputsFrom(box).length > 1)) {
    await awaitHandOver(box);
    const next = isCodeBox ? state.row[state.row.indexOf(box) + 1] : undefined;
    if (next instanceof HTMLElement && focusedElement() === box) next.focus();
  }
  state.thief = strayFocus(state);
  const now = state.boxes.at(-1);
  if (now !== box && box.isConnected && now instanceof HTMLInputElement) now.select();
  if (!state.thief && window !== top && !document.hasFocus()) state.thief = document.body;
  return state.thief;
}

/** Chrome fires `change` only as a field loses the focus. The page isn't told of that, or it would close its suggestions. @param {HTMLElement} field */
export function commitValue(field) {
  const hide = (/** @type {Event} */ event) => {
    if (event.composedPath()[0] === field) event.stopImmediatePropagation();
  };
  // Focus events between elements of one shadow tree stay in it.
  const roots = [window, field.getRootNode()];
  for (const root of roots) for (const type of FOCUS_EVENTS) root.addEventListener(type, hide, true);
  field.blur();
  if (focusedElement() === document.body) field.focus({ preventScroll: true });
  for (const root of roots) for (const type of FOCUS_EVENTS) root.removeEventListener(type, hide, true);
}

/**
 * @param {import('../shared/core-types.js').AfterTyping} next
 * @returns {{ thief: Element | null, held: string | null }} `held`: the value before the page heard of the change
 */
export function endTyping(next) {
  stopSwallowingKeys();
  const box = /** @type {HTMLElement | undefined} */ (typing?.boxes.at(-1));
  if (!typing || !box || typing.thief) return { thief: typing?.thief ?? null, held: null };
  if (next === 'enter' && box.isConnected && strayFocus(typing)) {
    box.focus();
    return { thief: strayFocus(typing), held: null };
  }
  // The text of a combobox is a question, and not yet its value.
  if (next !== 'commit' || focusedElement() !== box || !box.matches(`:is(${TEXT_FIELDS}):not([role=combobox])`))
    return { thief: null, held: null };
  const held = /** @type {HTMLInputElement} */ (box).value;
  commitValue(box);
  return { thief: null, held };
}

/** The text of all the boxes that this field's text has run on into. @param {Element} field */
export function spreadValue(field) {
  if (typing?.boxes[0] !== field || typing.boxes.length < 2) return null;
  return typing.boxes.map((box) => /** @type {HTMLInputElement} */ (box).value ?? '').join('');
}
