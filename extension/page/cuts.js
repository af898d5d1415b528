// Cuts long names and values. A cut may go through a secret, which the core can mask only if it sees both sides.

import { noteUnwatchedReading } from './unwatched.js';

/** How much to keep on each side of a cut. It is 0 while the core knows no secret. */
let margin = 0;
/** @type {[before: string, after: string][]} */
const cuts = [];

/** @param {string} text @param {number} length */
export function truncate(text, length) {
  if (text.length <= length) return text;
  const kept = text.slice(0, length);
  if (margin > 0) {
    cuts.push([kept.slice(-margin), text.slice(length, length + margin)]);
    // Each answer that has the text must have its cut too.
    noteUnwatchedReading();
  }
  return `${kept}…`;
}

/** Calls overlap, so one that needs no margin must not take another's away. @param {number} length */
export function raiseCutMargin(length) {
  margin = Math.max(margin, length);
}

export function currentCutMargin() {
  return margin;
}

/** The text around each cut since this was last called. */
export function takeCuts() {
  return cuts.splice(0);
}
