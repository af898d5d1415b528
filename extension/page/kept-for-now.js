// Answers that one walk or search needs many times, kept only while the page can't change.

import { isMatch, shadowRoots } from './dom.js';

/** One query of a root is faster than more matches than these. */
const MOST_MATCHED = 1000;

/**
 * Remembers each answer until the page's scripts can run again.
 * @template T
 * @template [Key=Node]
 * @param {(key: Key) => T} compute
 * @returns {(key: Key) => T}
 */
export function keptForNow(compute) {
  /** @type {Map<Key, T>} */
  const answers = new Map();
  return (key) => {
    const known = answers.get(key);
    if (known !== undefined) return known;
    if (answers.size === 0) queueMicrotask(() => answers.clear());
    const answer = compute(key);
    answers.set(key, answer);
    return answer;
  };
}

/**
 * Makes a test of whether an element matches a selector, which may be asked of a few elements or of all.
 * @param {(root: Node) => string} selectorFor the selector for one root: '' for no element
 * @returns {(element: Element) => boolean}
 */
export function selectorTest(selectorFor) {
  const testFor = keptForNow((root) => {
    const selector = selectorFor(root);
    let asked = 0;
    /** @type {Set<Element> | undefined} */
    let all;
    return (/** @type {Element} */ element) => {
      if (selector === '' || selector === '*') return selector === '*';
      if (++asked > MOST_MATCHED) all ??= new Set(/** @type {Document} */ (root).querySelectorAll(selector));
      return all ? all.has(element) : isMatch(element, selector);
    };
  });
  return (element) => testFor(shadowRoots.size > 0 ? element.getRootNode() : document)(element);
}
