// The messages that a page shows during an action, also those that are gone again before the reply.

import { truncate } from './cuts.js';
import { collapseSpaces, isMatch, isSeen, liveRoots, parentOf, selfAndAncestors } from './dom.js';
import { zoneOf } from './regions.js';
import { DIALOGS, roleOf } from './roles.js';
import { readLines, wordsOf } from './snapshot.js';

/** @import { Message } from '../shared/core-types.js' */

/** A quick first test, after which `zoneOf` decides. */
const MAY_BE_MESSAGE = `output, [role=alert], [role=status], [aria-live], ${'alert error success warning notice toast snackbar flash notification'
  .split(' ')
  .map((word) => `[class*=${word} i]`)
  .join(', ')}`;
const MESSAGE_CHARS = 160;
/** A message is cut only as it is reported, since the core needs both sides of a cut to mask a secret. */
const KEPT_CHARS = 5000;
const MOST_MESSAGES = 12;
const MOST_LEVELS = 8;
const MOST_PLAIN_TEXTS = 4;
/** A plain text that goes sooner was not there to be read. */
const LEAST_READING_MS = 300;
/** Such as "Loading…", which is no news. */
const PROGRESS = /^(\S+ ){0,2}\S+(\.\.\.|…)$/;

/** What each element that may hold a message has shown during the action, the latest last. @type {Map<Element, { text: string, since: number }[]>} */
const watched = new Map();
/** Those among them that count only if they vanish: floating boxes that nothing marks as messages. @type {WeakSet<Element>} */
let unmarked = new WeakSet();
/** Those of the unmarked that are ordinary text in the page. @type {Set<Element>} */
const plain = new Set();
/** What earlier actions' messages still said as this one began. @type {Map<Element, string>} */
let standing = new Map();

/** @param {Element} element */
function isMessageBox(element) {
  return (
    isMatch(element, MAY_BE_MESSAGE) &&
    !isMatch(element, DIALOGS) &&
    zoneOf(element, roleOf(element), 'text') === 'message' &&
    // These have a class for their state, such as `success`.
    element.querySelector('[role=combobox], table') === null
  );
}

/** @param {Element} element */
function textShownBy(element) {
  const isWorthReading = element.isConnected && /\S/.test(element.textContent ?? '') && isSeen(element);
  return isWorthReading ? collapseSpaces(readLines(element).lines.map(wordsOf).join(' ')).slice(0, KEPT_CHARS) : '';
}

/** @param {Element} element */
function watchMessage(element) {
  if (watched.size < MOST_MESSAGES && !watched.has(element)) watched.set(element, []);
}

/** @param {Element} element one that has changed @returns {boolean} whether it is in a message */
export function noteChangeInMessage(element) {
  const around = selfAndAncestors(element).take(MOST_LEVELS).find(isMessageBox);
  if (around) watchMessage(around);
  return around !== undefined;
}

/** @param {Element} element one that has come, or whose content or look has changed */
export function noteChangeOf(element) {
  if (noteChangeInMessage(element)) return;
  if (element === document.body || element === document.documentElement || watched.size >= MOST_MESSAGES) return;
  const inside = [...element.querySelectorAll(MAY_BE_MESSAGE)].slice(0, MOST_MESSAGES).filter(isMessageBox);
  const isSmall =
    inside.length === 0 &&
    element.childElementCount < 10 &&
    (element.textContent ?? '').length < MESSAGE_CHARS &&
    !isMatch(element, DIALOGS) &&
    element.querySelector(DIALOGS) === null;
  if (isSmall && [element, parentOf(element)].some((box) => box && getComputedStyle(box).position === 'fixed')) {
    unmarked.add(element);
    watchMessage(element);
  }
  for (const box of inside) watchMessage(box);
}

/** @param {Element} element one that has been given a text, which the page may take back */
export function noteNewTextIn(element) {
  const isShort = element.childElementCount === 0 && (element.textContent ?? '').length < MESSAGE_CHARS;
  if (!isShort || plain.size === MOST_PLAIN_TEXTS || watched.has(element) || isMatch(element, ':read-write')) return;
  plain.add(element);
  unmarked.add(element);
  watchMessage(element);
}

/** For a new document, in which all is news. */
export function noteStandingMessages() {
  const boxes = liveRoots().flatMap((root) => [...root.querySelectorAll(MAY_BE_MESSAGE)].slice(0, 200));
  for (const box of boxes.filter((box) => isMessageBox(box) && isSeen(box))) watchMessage(box);
}

export function sampleMessages() {
  for (const [element, texts] of watched) {
    const text = textShownBy(element);
    if (text !== (texts.at(-1)?.text ?? '') && texts.length < MOST_MESSAGES)
      texts.push({ text, since: performance.now() });
  }
}

export function hasMessages() {
  return watched.entries().some(([element, texts]) => texts.length > 0 && !plain.has(element));
}

export function forgetMessages() {
  const known = [...standing.keys(), ...watched.keys()].filter((element) => !unmarked.has(element));
  const texts = known.slice(-MOST_MESSAGES).map((element) => /** @type {const} */ ([element, textShownBy(element)]));
  standing = new Map(texts.filter(([, text]) => text));
  watched.clear();
  plain.clear();
  unmarked = new WeakSet();
}

/** The one ordinary text that the action has added, if there is just one. */
export function onlyNewText() {
  const texts = [...plain].map((element) => watched.get(element)?.at(-1)?.text).filter(Boolean);
  return texts.length === 1 && plain.size < MOST_PLAIN_TEXTS ? (texts[0] ?? null) : null;
}

/** @returns {Message[]} */
export function messagesSoFar() {
  const shape = (/** @type {string} */ text) => text.replace(/\d+/g, '');
  const all = [...watched].flatMap(([element, texts]) =>
    texts.flatMap(({ text, since }, index) => {
      const { text: next, since: until = Number.POSITIVE_INFINITY } = texts[index + 1] ?? {};
      // A count that goes on, or a text that grows, is one message.
      const isSuperseded =
        next !== undefined && (next.startsWith(text) || (next !== '' && shape(next) === shape(text)));
      const gone = next !== undefined;
      const isNoise = PROGRESS.test(text) || (plain.has(element) && until - since < LEAST_READING_MS);
      const isOldNews = gone && index === 0 && standing.get(element) === text;
      return text && !isSuperseded && !isNoise && !isOldNews && (gone || !unmarked.has(element)) ? { text, gone } : [];
    }),
  );
  // A box inside another says the same.
  const isRepeat = (/** @type {Message} */ { text }, /** @type {number} */ index) =>
    all.some((other, at) => other.text.includes(text) && (other.text !== text || at < index));
  return all
    .filter((message, index) => !isRepeat(message, index))
    .map(({ text, gone }) => ({ text: truncate(text, MESSAGE_CHARS), gone }));
}
