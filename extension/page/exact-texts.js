// The whole texts by which `in==TEXT` knows a row: a cell's, a title's, a label's or a field's.

import { childrenOf, collapseSpaces, isMatch, selfAndAncestors, UNRENDERED } from './dom.js';
import { textOf } from './names.js';
import { ROWS } from './roles.js';
import { isSecret } from './secrets.js';
import { isReachable } from './shown-text.js';
import { AND_MORE, exactTest, fold } from './words.js';

/** A search's highlights cut a text into pieces, none of which is a whole. */
const HIGHLIGHT = 'mark, [class*=highlight i]:is(span, em, b, strong)';
const MOST_LEVELS_OF_TEXT = 4;
const DEEPEST_IN_ROW = 30;

/** @param {Element} element @returns {string[]} */
function ownTextsOf(element) {
  if (isMatch(element, HIGHLIGHT)) return [];
  const children = childrenOf(element);
  if (children.some((child) => child instanceof Element && isMatch(child, HIGHLIGHT))) return [textOf(element)];
  // Frameworks write one text as several nodes.
  const runs = children.map((child) => (child instanceof Element ? '\0' : child instanceof Text ? child.data : ''));
  const isValue = element instanceof HTMLInputElement && element.type === 'text' && element.closest(ROWS);
  const value = isValue && !isSecret(element) ? element.value : '';
  const label = element.getAttribute('aria-label') ?? element.getAttribute('alt') ?? '';
  return [...runs.join('').split('\0'), value, label].map(collapseSpaces).filter(Boolean);
}

/**
 * The elements that show just this text.
 * @param {string} wanted
 * @param {Element[]} elements
 */
export function showersOfWhole(wanted, elements) {
  const fits = exactTest(wanted);
  const start = fold(wanted.replace(AND_MORE, ''));
  const showerFrom = (/** @type {Element} */ element) => {
    const texts = ownTextsOf(element);
    if (texts.some(fits)) return element;
    // It may begin here, and go on in a neighbour.
    if (!texts.some((text) => start.startsWith(fold(text)))) return [];
    const wrappers = selfAndAncestors(element).take(MOST_LEVELS_OF_TEXT);
    return wrappers.find((wrapper) => fits(textOf(wrapper))) ?? [];
  };
  return [...new Set(elements.flatMap(showerFrom))].filter(isReachable);
}

/**
 * The texts in a row, in order, but for those of its buttons and lists.
 * @param {Element} element
 * @returns {Generator<{ element: Element, text: string }>}
 */
export function* wholeTextsIn(element, depth = 0) {
  const isLeftOut = UNRENDERED.has(element.localName) || isMatch(element, 'button, [role=button], select, textarea');
  if (isLeftOut || depth > DEEPEST_IN_ROW) return;
  const isLabelOfRow = depth === 0 && element.hasAttribute('aria-label');
  for (const text of ownTextsOf(element)) {
    const isControlsLabel = !isLabelOfRow && text === element.getAttribute('aria-label');
    if (!isControlsLabel && isReachable(element)) yield { element, text };
  }
  for (const child of childrenOf(element)) if (child instanceof Element) yield* wholeTextsIn(child, depth + 1);
}
