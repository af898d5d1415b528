// Finds the elements that show a text.

import { childrenOf, collapseSpaces, hasBox, isMatch, isSeen, selfAndAncestors } from './dom.js';
import { labelsOf, nameOf } from './names.js';

/** A person reads a space between two of these. */
const SET_APART = /^(td|th|li|dt|dd|p|div|br|h[1-6])$/;

/**
 * The innermost elements whose text fits, each with that text.
 * @param {Element[]} elements in document order
 * @param {number} length of the text that is looked for
 * @param {(text: string) => boolean} fits
 */
export function innermostWithText(elements, length, fits) {
  const limit = length + 2000;
  /** @type {Map<Node, string>} */
  const texts = new Map();
  /** @param {Element} element @returns {string} */
  const shownText = (element) => {
    let shown = texts.get(element);
    if (shown !== undefined) return shown;
    const isInputButton = isMatch(element, 'input[type=submit], input[type=button], input[type=reset]');
    shown = isInputButton ? nameOf(element, 'button') : '';
    const rendered = element.checkVisibility() || getComputedStyle(element).display === 'contents';
    const showsChildren = rendered && !isMatch(element, 'textarea, select, script, style');
    for (const child of showsChildren ? childrenOf(element) : []) {
      if (child instanceof Text) shown += child.data;
      // A long child has matched already, if it matches at all.
      else if (child instanceof Element) shown += shownText(child).length > limit ? '\0' : shownText(child);
    }
    if (rendered && SET_APART.test(element.localName)) shown = ` ${shown} `;
    texts.set(element, shown);
    return shown;
  };
  // From the leaves up, so that deep nesting needs no deep stack.
  for (const element of elements.toReversed()) shownText(element);
  const matches = elements
    .map((element) => ({ element, text: collapseSpaces(shownText(element)) }))
    .filter(({ text }) => fits(text));
  const outer = new Set(matches.flatMap(({ element }) => [...selfAndAncestors(element).drop(1)]));
  return matches.filter(({ element }) => !outer.has(element));
}

/** Whether a person could see the element or its label. @param {Element} element */
export function isReachable(element) {
  return isSeen(element) || labelsOf(element).some(hasBox);
}
