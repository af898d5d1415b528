// Finds the elements that show a text.

import {
  childrenOf,
  collapseSpaces,
  hasBox,
  hidesAll,
  isLeftOut,
  isMatch,
  isSeenUnless,
  selfAndAncestors,
  showsText,
} from './dom.js';
import { drawnEditorOf } from './drawn-editors.js';
import { generatedText, mayGenerateText } from './generated.js';
import { keptForNow } from './kept-for-now.js';
import { labelsOf, nameOf } from './names.js';

/** What is written inside these is not what they show. */
const OPAQUE_TAGS = /^(textarea|select|iframe|canvas|video|audio|object|progress|meter)$/;
const DEEPEST_OWN_TEXT = 30;

/** The text that a snapshot has for the element. @param {Element} element @param {(child: Element) => string} textOfChild */
function composeText(element, textOfChild) {
  const style = getComputedStyle(element);
  const display = style.display;
  if (isLeftOut(element, style, display)) return '';
  const tag = element.localName;
  if (tag === 'br' || OPAQUE_TAGS.test(tag)) return ' ';
  if (tag === 'input')
    return isMatch(element, '[type=submit], [type=button], [type=reset]') ? ` ${nameOf(element, 'button')} ` : ' ';
  let text = '';
  /** @type {boolean | undefined} */
  let shown;
  for (const child of childrenOf(element)) {
    if (child instanceof Element) text += textOfChild(child);
    else if (child instanceof Text) {
      if (/\S/.test(child.data)) shown ??= style.visibility === 'visible' && showsText(style);
      text += shown ? child.data : ' ';
    }
  }
  if (mayGenerateText(element)) text = generatedText(element, '::before') + text + generatedText(element, '::after');
  return display === 'inline' || display === 'contents' ? text : ` ${text} `;
}

/** @param {Element} element @param {(part: Element) => boolean} isApart whether its text is not the element's own */
export function ownShownText(element, isApart) {
  /** @param {Element} at @param {number} depth @returns {string} */
  const textAt = (at, depth) =>
    composeText(at, (child) => (depth > DEEPEST_OWN_TEXT || isApart(child) ? ' ' : textAt(child, depth + 1)));
  return collapseSpaces(textAt(element, 0));
}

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
    const rendered = element.checkVisibility() || getComputedStyle(element).display === 'contents';
    // A long child has matched already, if it matches at all.
    shown = rendered
      ? composeText(element, (child) => (shownText(child).length > limit ? '\0' : shownText(child)))
      : '';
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

/** One search asks of the same elements many times, and of thousands that are in the same few. */
const hidesAllForNow = keptForNow(hidesAll);

/** Whether a person could see the element or its label. */
export const isReachable = keptForNow(
  (/** @type {Element} */ element) =>
    isSeenUnless(hidesAllForNow, drawnEditorOf(element)?.surface ?? element) || labelsOf(element).some(hasBox),
);
