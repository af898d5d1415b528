// A cell's value: what it shows, exactly as it is written, and nothing that is hidden.

import { childrenOf, isLeftOut, showsText } from './dom.js';
import { generatedText, mayGenerateText } from './generated.js';
import { marksIn, NO_MARKS, withMarks } from './marks.js';
import { nameOf } from './names.js';
import { isSecret } from './secrets.js';

// Noncharacters, which stand for white space that collapses.
const SOFT_SPACE = '\ufdd0';
const SOFT_BREAK = '\ufdd1';
const INNER_TEXT = /[^\ufdd0\ufdd1](.*[^\ufdd0\ufdd1])?/s;
const DEEPEST_IN_CELL = 60;
const PICTURES = 'img[alt], [role=img], svg[aria-label]';
/** Of generated text: a tick, a unit, or a sign that touches the value. One that stands apart is an icon. */
const PART_OF_VALUE = /[\p{L}\p{N}\p{Sc}%−✓✔✗✘★☆]|^\S+$/u;

/** @param {Element} field @returns {string | undefined} undefined unless it is a field */
function fieldText(field) {
  if (field instanceof HTMLSelectElement) return [...field.selectedOptions].map(({ label }) => label).join(', ');
  if (field instanceof HTMLInputElement && field.type === 'radio') return field.checked ? 'checked' : 'unchecked';
  if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)) return undefined;
  return field.value && isSecret(field) ? '***' : field.value;
}

/** @param {string} data @param {CSSStyleDeclaration} style */
function asLaidOut(data, style) {
  if (!/[ \t\n\r\f]/.test(data)) return data;
  const collapse = style.getPropertyValue('white-space-collapse');
  if (collapse === 'preserve' || collapse === 'break-spaces') return data;
  return data.replace(collapse === 'preserve-breaks' ? /[ \t]+/g : /[ \t\n\r\f]+/g, SOFT_SPACE);
}

/** @param {Element} element @param {import('./generated.js').Pseudo} which */
function generatedPart(element, which) {
  const text = generatedText(element, which);
  // Words before a value are its column's name, as in a narrow window, or an avatar's initials.
  const isLabel = which === '::before' && /\p{L}/u.test(text);
  return PART_OF_VALUE.test(text) && !isLabel ? text.replaceAll(' ', SOFT_SPACE) : '';
}

/** @param {Element} element @param {CSSStyleDeclaration} style @param {boolean} withFields @param {number} depth @returns {string} */
function laidOutText(element, style, withFields, depth) {
  const display = style.display;
  // A drawn checkbox lies over its own, which is transparent.
  const isCheckbox = element instanceof HTMLInputElement && element.type === 'checkbox' && display !== 'none';
  if (isCheckbox || element.matches('[role=checkbox]:empty, [role=switch]:empty')) {
    const isOn = element.matches(':checked, [aria-checked=true]');
    return withFields && style.visibility === 'visible'
      ? `${SOFT_SPACE}${isOn ? 'checked' : 'unchecked'}${SOFT_SPACE}`
      : '';
  }
  if (depth > DEEPEST_IN_CELL || isLeftOut(element, style, display)) return '';
  if (element.localName === 'br') return '\n';
  const value = fieldText(element);
  if (value !== undefined) return withFields && style.visibility === 'visible' ? SOFT_SPACE + value + SOFT_SPACE : '';
  const isRow = /flex|grid|table-row/.test(display) && !style.flexDirection.startsWith('column');
  let text = '';
  for (const child of childrenOf(element)) {
    if (child instanceof Text) {
      if (style.visibility === 'visible' && showsText(style)) text += asLaidOut(child.data, style);
    } else if (child instanceof Element) {
      const childStyle = getComputedStyle(child);
      const inner = laidOutText(child, childStyle, withFields, depth + 1);
      const edge = /^(inline|contents|none)/.test(childStyle.display) || !inner ? '' : isRow ? SOFT_SPACE : SOFT_BREAK;
      text += edge + inner + edge;
    }
  }
  if (mayGenerateText(element)) text = generatedPart(element, '::before') + text + generatedPart(element, '::after');
  const marks = marksIn(element, style, display, NO_MARKS);
  return marks.length > 0 ? text.replace(INNER_TEXT, (inner) => withMarks(inner, marks)) : text;
}

/**
 * A cell without text has the names of its pictures, such as a tick's.
 * @param {Element} cell
 * @param {boolean} [withFields] a header's filters and its select-all box are no part of its name
 * @param {CSSStyleDeclaration} [style]
 */
export function cellText(cell, withFields = true, style = getComputedStyle(cell)) {
  const text = laidOutText(cell, style, withFields, 0)
    .replace(/^[\ufdd0\ufdd1]+|[\ufdd0\ufdd1]+$/g, '')
    .replace(/[\ufdd0\ufdd1]+(\n[\ufdd0\ufdd1]*)?|\n[\ufdd0\ufdd1]+/g, (run) => (/[\n\ufdd1]/.test(run) ? '\n' : ' '));
  if (text.trim()) return text;
  if (!withFields || cell.childElementCount === 0) return '';
  const pictures = [...cell.querySelectorAll(PICTURES)].filter((picture) =>
    picture.checkVisibility({ opacityProperty: true, visibilityProperty: true }),
  );
  return pictures
    .map((picture) => nameOf(picture, 'img'))
    .join(' ')
    .trim();
}
