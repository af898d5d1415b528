// The whole texts by which `in==TEXT` knows a row: a cell's, a title's, a label's or a field's.

import { Columns } from './columns.js';
import { childrenOf, collapseSpaces, isMatch, selfAndAncestors, UNRENDERED } from './dom.js';
import { textOf } from './names.js';
import { ROWS } from './roles.js';
import { isSecret } from './secrets.js';
import { isReachable } from './shown-text.js';
import { AND_MORE, ANY_COUNT, exactTest, fold } from './words.js';

/** A search's highlights cut a text into pieces, none of which is a whole. */
const HIGHLIGHT = 'mark, [class*=highlight i]:is(span, em, b, strong)';
const FORMATTING = 'b, i, em, strong, small, span, sub, sup, u, code, mark';
const MOST_LEVELS_OF_TEXT = 4;
const DEEPEST_IN_ROW = 30;

/** Whether its words go on with the bare text beside it, as in `Kettle <b>XL</b>`. @param {Element} element */
function isPartOfText(element) {
  if (!isMatch(element, FORMATTING)) return false;
  const [before, after] = [element.previousSibling, element.nextSibling].map((node) =>
    node instanceof Text ? node.data : '',
  );
  const own = element.textContent ?? '';
  const goesOn = (first = '', second = '') => /[\p{L}\p{N}]\s*$/u.test(first) && /^\s*\p{L}/u.test(second);
  return (
    isMatch(element, HIGHLIGHT) ||
    ((goesOn(before, own) || goesOn(own, after)) && getComputedStyle(element).display === 'inline')
  );
}

/** The words of the header over it, without a sorting's arrow or rank. @param {Element} element */
export function columnOf(element) {
  return new Columns().headerOf(element)[0]?.match(/\p{L}+( \p{L}+)*/u)?.[0] ?? null;
}

/** @param {Element} element @returns {string[]} */
function ownTextsOf(element) {
  if (isPartOfText(element)) return [];
  const pieceOf = (/** @type {Node} */ child) => {
    if (child instanceof Element) return isPartOfText(child) ? child.textContent : '\0';
    return child instanceof Text ? child.data : '';
  };
  // Frameworks write one text as several nodes.
  const runs = childrenOf(element).map(pieceOf);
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
  const start = fold(wanted.replace(AND_MORE, '').replace(ANY_COUNT, ''));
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
