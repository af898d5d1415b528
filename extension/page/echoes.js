// Tells a row that has changed because of what was typed from one that has become another row.

import { collapseSpaces, encloses, focusedElement } from './dom.js';
import { TEXT_FIELDS } from './roles.js';
import { isSecret } from './secrets.js';
import { fold, hasLetter, hasWords } from './words.js';

const MOST_TYPINGS = 20;
const LONGEST_ECHO = 500;

/** Since the page was last shown. @type {{ field: WeakRef<Element>, value: string }[]} */
let typings = [];

/** @param {Element} field */
function textIn(field) {
  const text =
    field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement ? field.value : field.textContent;
  return collapseSpaces((text ?? '').slice(0, LONGEST_ECHO));
}

function noteTyping() {
  const field = focusedElement();
  if (!field?.matches(`${TEXT_FIELDS}, [contenteditable]`) || isSecret(field)) return;
  const others = typings.filter((typing) => typing.field.deref() !== field);
  typings = [...others, { field: new WeakRef(field), value: textIn(field) }].slice(-MOST_TYPINGS);
}

export function watchTyping() {
  addEventListener('input', noteTyping, true);
}

export function forgetTyping() {
  typings = [];
}

/** @param {string} text */
function isEcho(text) {
  return typings.some(({ value }) => hasWords(text, value));
}

/** Whether the row only has the typed text more than it had. @param {string[]} before @param {string[]} now */
export function gainedEcho(before, now) {
  const withoutEcho = (/** @type {string} */ text) =>
    typings.reduce((rest, { value }) => (hasWords(rest, value) ? rest.replaceAll(fold(value), '') : rest), fold(text));
  const squeezed = (/** @type {string[]} */ texts) => texts.join('').replace(/\s/g, '');
  return now.some(isEcho) && squeezed(now.map(withoutEcho)) === squeezed(before.map(fold));
}

/**
 * If the typed text has taken the place of a stretch of the row, the words that have stayed around it.
 * @param {string[]} before
 * @param {string[]} now
 */
export function wordsAroundEcho(before, now) {
  const [old, text] = [fold(before.join(' ')), fold(now.join(' '))];
  return typings.flatMap(({ value }) => {
    if (!hasWords(text, value)) return [];
    const at = text.indexOf(fold(value));
    const [start, end] = [text.slice(0, at), text.slice(at + fold(value).length)];
    return old.startsWith(start.trim()) && old.endsWith(end.trim()) ? (`${start} ${end}`.match(/\p{L}+/gu) ?? []) : [];
  });
}

/**
 * Whether the typing was in this very row, and has changed no more than its figures, its messages and its echo.
 * @param {Element} row
 * @param {string[]} before
 * @param {string[]} now
 */
export function wasTypedIn(row, before, now) {
  const own = typings.filter(({ field, value }) => {
    const typedIn = field.deref();
    // A redraw takes the field with it.
    const fields = typedIn?.isConnected ? [typedIn] : [...row.querySelectorAll(TEXT_FIELDS)];
    return fields.some((candidate) => encloses(row, candidate) && textIn(candidate) === value);
  });
  const title = before.find(hasLetter);
  const shape = (/** @type {string} */ text) => text.replace(/\d[\d.,]*/g, '0');
  const lost = before.filter((text) => !(text === title ? now.includes(text) : now.map(shape).includes(shape(text))));
  const echoes = now.filter((text) => !before.includes(text) && isEcho(text));
  return own.length > 0 && lost.length <= echoes.length + own.filter(({ value }) => value === '').length;
}
