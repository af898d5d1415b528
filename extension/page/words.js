// Compares the words that an agent gives with those of a page.

import { collapseSpaces } from './dom.js';

/** A letter or digit of a script that puts spaces between its words. */
const WORD_CHARACTER = /^(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}])[\p{L}\p{N}]/u;
const NEGATION = /\b(don't|not|never) $/;
const MARKS_AT_THE_ENDS = /^(?:(?![-−]\p{N})[^\p{L}\p{N}])+|[^\p{L}\p{N}\p{M}]+$/gu;

/** Without what a person wouldn't count as a difference. @param {string} text */
export function fold(text) {
  return collapseSpaces(text).normalize().toLowerCase().replace(/[‘’]/g, "'").replace(/[“”]/g, '"');
}

/** Folded, and without marks such as those of `* Name:` or `+ Add`. @param {string} text */
export function bare(text) {
  return fold(text).replace(MARKS_AT_THE_ENDS, '') || fold(text);
}

/** Whether `wanted` is in the text as whole words: "Add" is in "Add row", and not in "Address". @param {string} text @param {string} wanted */
export function hasWords(text, wanted) {
  // A reply cuts a long name anywhere, and marks the cut.
  const isCut = wanted.endsWith('…');
  const [haystack, needle] = [fold(text), fold(isCut ? wanted.slice(0, -1) : wanted)];
  const isWord = (/** @type {number} */ at) => WORD_CHARACTER.test(haystack[at] ?? '');
  // Inside an address, a file's name or a signed number, no word begins or ends.
  const isJoint = (/** @type {number} */ at) =>
    (/[-._@]/.test(haystack[at] ?? '') && isWord(at - 1) && isWord(at + 1)) ||
    /^[-−]\d/.test(haystack.slice(at, at + 2));
  const joins = (/** @type {number} */ at) =>
    (isWord(at - 1) || (at > 0 && isJoint(at - 1))) && (isWord(at) || isJoint(at));
  for (let at = needle ? haystack.indexOf(needle) : -1; at >= 0; at = haystack.indexOf(needle, at + 1)) {
    const isNegated = NEGATION.test(haystack.slice(Math.max(at - 8, 0), at));
    if (!joins(at) && (isCut || !joins(at + needle.length)) && !isNegated) return true;
  }
  return false;
}

/** From 0 to 1: the share of letter pairs that two texts have in common. @param {string} one @param {string} other */
export function likeness(one, other) {
  const pairsOf = (/** @type {string} */ text) => {
    const padded = ` ${bare(text).slice(0, 200)} `;
    return new Set(Array.from({ length: padded.length - 1 }, (_, at) => padded.slice(at, at + 2)));
  };
  const [ones, others] = [pairsOf(one), pairsOf(other)];
  return (2 * ones.intersection(others).size) / (ones.size + others.size);
}

/** @param {string} text */
export function hasLetter(text) {
  return /\p{L}/u.test(text);
}

/** Ends a text of an exact query that need only be the start. */
export const AND_MORE = ' …';

/** Ends one that may be followed by a count, as `Cart (3)` is. */
export const ANY_COUNT = ' (…)';
export const COUNT = /(?<=\p{L}) \(\d+\)$/u;

/** Makes the test for a text that is given with `==`. @param {string} wanted @returns {(text: string) => boolean} */
export function exactTest(wanted) {
  if (wanted.endsWith(ANY_COUNT))
    return (text) => fold(text.replace(COUNT, '')) === fold(wanted.slice(0, -ANY_COUNT.length));
  const isStart = wanted.endsWith(AND_MORE);
  const needle = fold(isStart ? wanted.slice(0, -AND_MORE.length) : wanted);
  return (text) => (isStart ? `${fold(text)} `.startsWith(`${needle} `) : fold(text) === needle);
}
