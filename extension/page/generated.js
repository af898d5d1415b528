// Text that a style sheet adds: `::before`, `::after`, and the numbers of a list.

import { shadowOf, showsText } from './dom.js';
import { keptForNow, selectorTest } from './kept-for-now.js';
import { RuleFinder } from './style-rules.js';

/** @typedef {'::before' | '::after'} Pseudo */

/** Arrows, bullets and slashes only decorate. */
const TELLING_TEXT = /[\p{L}\p{N}\p{Sc}%*+−✓✔✗✘★☆]/u;
/** These tell only where they touch a number. */
const SIGN = /^[-–<>≤≥~±().,:/°]$/;
const CSS_STRING = /"(?:[^"\\]|\\.)*"/g;
const PSEUDO_SELECTOR = /::(before|after)\b/g;
/** Where a sheet from another origin can't be read, each element is asked, if the page has no more than these. */
const MOST_ASKED = 8000;

const generatingRules = new RuleFinder((style, selector) => {
  if (!selector.includes('::')) return false;
  const text = stringsIn(style.content);
  return /\b(attr|var)\(/.test(style.content) || TELLING_TEXT.test(text) || SIGN.test(text);
});

/** A selector for what may have generated text, or ''. */
const generatorsOfRoot = keptForNow((root) => {
  const { selectors, isComplete } = generatingRules.find(root);
  if (!isComplete && document.getElementsByTagName('*').length <= MOST_ASKED) return '*';
  const owners = selectors.map((selector) =>
    selector.replace(/(^|[\s>+~])(?=::)/g, '$1*').replace(PSEUDO_SELECTOR, ''),
  );
  // `:is` forgives a selector that it doesn't know.
  return owners.length > 0 ? `:is(${owners.join()})` : '';
});

const isGenerator = selectorTest(generatorsOfRoot);

/** The style of a pseudo-element is slow to get, so the style sheets say where it is worth it. @param {Element} element */
export function mayGenerateText(element) {
  const own = shadowOf(element);
  if (own && generatorsOfRoot(own).includes(':host')) return true;
  return isGenerator(element);
}

/** @param {string} content a value of the property */
function stringsIn(content) {
  const strings = content.replace(/url\("(?:[^"\\]|\\.)*"\)/g, '').match(CSS_STRING) ?? [];
  const unescaped = strings.map((string) =>
    string.slice(1, -1).replace(/\\(?:[0-9a-f]{1,2} |(.))/g, (_, character) => character ?? ' '),
  );
  // Icon fonts draw with private-use characters, which say nothing.
  return unescaped.join('').replace(/\p{Co}/gu, '');
}

/** @param {CSSStyleDeclaration} style of a pseudo-element */
function isPseudoShown(style) {
  if (style.visibility !== 'visible' || style.opacity === '0' || !showsText(style)) return false;
  const isFlat = Number.parseFloat(style.width) <= 1 || Number.parseFloat(style.height) <= 1;
  return !(isFlat && style.overflow !== 'visible') && !/^matrix\(0, 0, 0, /.test(style.transform);
}

/** @param {string} text @param {CSSStyleDeclaration} style */
function spacedAs(text, style) {
  const isApart = style.display !== 'inline' || style.marginLeft !== '0px' || style.marginRight !== '0px';
  return text && isApart ? ` ${text} ` : text;
}

/**
 * What a pseudo-element adds to a name. One that is hidden or floats may be a tooltip, which comes and goes.
 * @param {Element} element
 * @param {Pseudo} which
 * @param {boolean} withTooltips
 */
export function generatedName(element, which, withTooltips) {
  const style = getComputedStyle(element, which);
  const content = style.content;
  if (!content.includes('"') || style.display === 'none') return '';
  if (!withTooltips && (/absolute|fixed/.test(style.position) || !isPseudoShown(style))) return '';
  return stringsIn(content.split(/(?<=[")]) \/ (?=")/).at(-1) ?? '');
}

/** With a gap, a dash is a bullet and `>` a breadcrumb's. @param {Element} element @param {Pseudo} which @param {CSSStyleDeclaration} style */
function touchesNumber(element, which, style) {
  const gaps = which === '::before' ? [style.marginRight, style.paddingRight] : [style.marginLeft, style.paddingLeft];
  if (style.display !== 'inline' || gaps.some((gap) => gap !== '0px')) return false;
  return (which === '::before' ? /^\p{Sc}?\d/u : /\d[%\p{Sc}]?$/u).test(element.textContent ?? '');
}

/** What a person reads in a pseudo-element. @param {Element} element @param {Pseudo} which */
export function generatedText(element, which) {
  const style = getComputedStyle(element, which);
  const content = style.content;
  // No script can learn a counter's value, and the words around it mislead without it.
  if (!content.includes('"') || /\bcounters?\(/.test(content) || style.display === 'none') return '';
  const text = stringsIn(content.split(/(?<=[")]) \/ (?=")/)[0] ?? '');
  const isIcon = /icon|symbols|glyph|awesome/i.test(style.fontFamily.split(',')[0] ?? '');
  const isTelling = TELLING_TEXT.test(text) || (SIGN.test(text) && touchesNumber(element, which, style));
  return isTelling && !isIcon && isPseudoShown(style) ? spacedAs(text, style) : '';
}

/** The number of each item of a list. @param {HTMLOListElement} list @returns {Map<Element, number>} */
export function itemNumbersOf(list) {
  const items = [...list.children].filter((item) => item instanceof HTMLLIElement && item.checkVisibility());
  const step = list.reversed ? -1 : 1;
  let next = list.reversed && !list.hasAttribute('start') ? items.length : list.start;
  return new Map(
    items.map((item) => {
      const number = item.hasAttribute('value') ? /** @type {HTMLLIElement} */ (item).value : next;
      next = number + step;
      return [item, number];
    }),
  );
}

/** @param {number} number @param {string} type a `list-style-type` */
export function itemLabel(number, type) {
  if (type.startsWith('decimal')) return `${number}. `;
  if (!/-(alpha|latin)$/.test(type) || number < 1 || number > 26) return '';
  return `${String.fromCharCode((type.startsWith('upper') ? 64 : 96) + number)}. `;
}
