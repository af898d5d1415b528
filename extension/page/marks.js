// Raised, lowered and struck text, which means something else than the same characters on the line.

import { shadowRoots } from './dom.js';
import { selectorTest } from './kept-for-now.js';
import { RuleFinder } from './style-rules.js';

/** @typedef {'^{' | '_{' | '~~'} Mark what opens it */

export const STRUCK = '~~';
/** @type {readonly Mark[]} */
export const NO_MARKS = [];

const FIGURE_TAGS = new Set(['span', 'small', 'div', 'b', 'i', 'em', 'strong']);

const MARKED_BY_MARKUP =
  's, del, strike, sup, sub, [text-decoration], [style*=decoration i], [style*=vertical-align i]';

const markingRules = new RuleFinder(
  (style) =>
    /line-through|var\(/.test(style.textDecorationLine || style.textDecoration) ||
    /su[bp]|var\(/.test(style.verticalAlign),
);

/** Whether an element's style may mark its text. */
const isMarkable = selectorTest((root) => {
  const { selectors, isComplete } = markingRules.find(root);
  return isComplete ? `:is(${[MARKED_BY_MARKUP, ...selectors].join()})` : '*';
});

/** A rule may reach across the edge of a shadow root, so where there is one each element is asked. @param {Element} element */
function mayBeMarked(element) {
  return shadowRoots.size > 0 || isMarkable(element);
}

/** @param {Mark} mark */
export function closerOf(mark) {
  return mark === STRUCK ? STRUCK : '}';
}

/** Cents are often raised by a flex box or an offset, which only their place gives away. @param {Element} element */
function isRaisedFigure(element) {
  if (element.firstElementChild || !/^\s*\d{1,3}\s*$/.test(element.textContent ?? '')) return false;
  let before = element.previousSibling;
  if (before instanceof Text && !before.data.trim()) before = before.previousSibling;
  if (!before || !/\d[.,]?\s*$/.test(before.textContent ?? '')) return false;
  const [own, other] = [element, before].map((node) => {
    const range = new Range();
    range.selectNodeContents(node);
    return [...range.getClientRects()].at(-1);
  });
  if (!own || !other || own.height > 0.85 * other.height || Math.abs(own.left - other.right) > own.height) return false;
  // At the top of a tall line, it may be clear of the other figures.
  return own.bottom > other.top - other.height && own.bottom < other.bottom - 0.25 * other.height;
}

/**
 * The marks of the text in an element.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {string} display
 * @param {readonly Mark[]} outer those of the text around it
 * @returns {readonly Mark[]} `outer` itself, if the element adds none
 */
export function marksIn(element, style, display, outer) {
  const isAsked = mayBeMarked(element);
  const isStruck = isAsked && style.textDecorationLine.includes('line-through') && !outer.includes(STRUCK);
  const marks = isStruck ? /** @type {Mark[]} */ ([...outer, STRUCK]) : outer;
  const tag = element.localName;
  // Style resets take the alignment from these two tags, and move them by an offset instead.
  const align =
    tag === 'sup' || tag === 'sub' ? tag : isAsked && display.startsWith('inline') ? style.verticalAlign : '';
  if (align === 'sub') return [...marks, '_{'];
  if (align === 'sup' || align === 'super') return [...marks, '^{'];
  return FIGURE_TAGS.has(tag) && isRaisedFigure(element) ? [...marks, '^{'] : marks;
}

/** @param {string} text @param {readonly string[]} marks the outermost first @param {(mark: any) => string} [closer] */
export function withMarks(text, marks, closer = closerOf) {
  const core = text.trim();
  if (!core || marks.length === 0) return text;
  const start = text.length - text.trimStart().length;
  const marked = marks.reduceRight((inner, mark) => mark + inner + closer(mark), core);
  return text.slice(0, start) + marked + text.slice(start + core.length);
}

/** A bar that stands alone would pass for the one between two cells. @param {string} text */
export function withBrokenBars(text) {
  return text.replace(/(?<!\S)\|(?!\S)/g, '¦');
}

/** Text from a snapshot, as the page has it. @param {string} text @returns {string} */
export function withoutMarks(text) {
  const plain = text.replace(/[\^_]\{([^{}]*)\}|~~/g, '$1').replaceAll('¦', '|');
  return plain === text ? text : withoutMarks(plain);
}
