// Stored secrets that this document may show. No target can match one, and no picture has one.

/** A shorter spelling counts only as a word of its own, as it does in the core. */
const SHORTEST_HIDDEN_PART = 6;

/** @type {RegExp | null} */
let hiddenPattern = null;

/** @param {string[]} spellings */
export function hideSpellings(spellings) {
  const patternOf = (/** @type {string} */ text) => {
    const literal = text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
    return text.length < SHORTEST_HIDDEN_PART ? `(?<![\\p{L}\\p{N}])${literal}(?![\\p{L}\\p{N}])` : literal;
  };
  const longestFirst = spellings.toSorted((one, other) => other.length - one.length);
  hiddenPattern = new RegExp(longestFirst.map(patternOf).join('|'), 'gu');
}

export function hiddenTextPattern() {
  return hiddenPattern;
}

export function hidesText() {
  return hiddenPattern !== null;
}

/** @param {string} text */
export function withoutHidden(text) {
  return hiddenPattern ? text.replace(hiddenPattern, '***') : text;
}
