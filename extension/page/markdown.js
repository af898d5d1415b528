// The main content of a page as Markdown.

import { findContent } from './article.js';
import { childrenOf, collapseSpaces, isLeftOut, isMatch, showsText } from './dom.js';
import { generatedText, itemNumbersOf, mayGenerateText } from './generated.js';
import { areasOf } from './image-maps.js';
import { marksIn, NO_MARKS, withMarks } from './marks.js';
import { nameOf } from './names.js';
import { NOT_PROSE } from './prose.js';
import { awaitsScroll } from './reveal.js';
import { HEADINGS } from './roles.js';
import { DEEPEST_NESTING } from './walk.js';

/** @import { Mark } from './marks.js' */

/**
 * What an element inherits from those around it.
 * @typedef {object} Reading
 * @property {(element: Element) => boolean} leavesOut
 * @property {number} depth
 * @property {readonly Mark[]} marks
 * @property {boolean} inCode
 * @property {Map<Element, number>} [itemNumbers] of the list around it
 */

const BREAK = '\n\n';

/** Stands for a line break in code, so that tidying leaves its blank lines and its indentation alone. */
const CODE_BREAK = '\0';
/** Where a block inside code begins or ends. */
const CODE_EDGE = '\u0001';
const EMPHASES = new Map(Object.entries({ code: '`', strong: '**', b: '**', em: '*' }));

/** @param {string} text */
function tidy(text) {
  return text
    .replace(/(?<![ \t])[ \t]+\n/g, '\n')
    .replace(/\n{3,}/g, BREAK)
    .replace(/\n\n +/g, BREAK)
    .trim();
}

/** @param {string} text @param {string} prefix of each line but the first */
function indented(text, prefix) {
  return text.replaceAll('\n', `\n${prefix}`).replaceAll(CODE_BREAK, CODE_BREAK + prefix);
}

/** @param {string} text */
function oneLine(text) {
  return collapseSpaces(text.replaceAll(CODE_BREAK, ' '));
}

/** @param {string} text */
function codeMarkdown(text) {
  const lines = text.replace(new RegExp(`\n?${CODE_EDGE}+`, 'g'), '\n');
  const code = lines.replace(/^\n+/, '').trimEnd();
  const fence = code.includes('```') ? '````' : '```';
  return code ? BREAK + `${fence}\n${code}\n${fence}`.replaceAll('\n', CODE_BREAK) + BREAK : '';
}

/** @param {HTMLTableElement} table @param {Reading} reading */
function tableMarkdown(table, reading) {
  const isShown = (/** @type {Element | null} */ element) => {
    if (!element || reading.leavesOut(element)) return false;
    const style = getComputedStyle(element);
    return !isLeftOut(element, style, style.display) && style.visibility === 'visible';
  };
  /** For each column, how many more rows a cell from above reaches into. @type {number[]} */
  const spanned = [];
  const cellsOf = (/** @type {HTMLTableRowElement} */ row) => {
    const marks = marksIn(row, getComputedStyle(row), 'table-row', NO_MARKS);
    /** @type {string[]} */
    const texts = [];
    for (const cell of [...row.cells].filter((cell) => cell.checkVisibility())) {
      while (spanned[texts.length]) texts.push('');
      const text = withMarks(oneLine(markdownOf(cell, reading)).replaceAll('|', '\\|'), marks);
      const width = cell.nextElementSibling || cell.rowSpan > 1 ? cell.colSpan : 1;
      for (let column = 0; column < width; column++) spanned[texts.push(column ? '' : text) - 1] = cell.rowSpan;
    }
    for (const [column, rows = 0] of spanned.entries()) spanned[column] = Math.max(rows - 1, 0);
    return texts;
  };
  const cells = [...table.rows].filter((row) => isShown(row) && isShown(row.parentElement)).map(cellsOf);
  if (cells[0]) cells.splice(1, 0, Array(cells[0].length).fill('---'));
  const caption = table.caption ? markdownOf(table.caption, reading) : '';
  return `${caption}${BREAK}${cells.map((row) => `| ${row.join(' | ')} |`).join('\n')}${BREAK}`;
}

/** @param {string} text @param {number | undefined} number */
function itemMarkdown(text, number) {
  const bullet = number === undefined ? '- ' : `${number}. `;
  return text.trim() ? `\n${bullet}${indented(tidy(text).replace(/\n+/g, '\n'), ' '.repeat(bullet.length))}` : '';
}

/** @param {Element} link @param {string} text */
function linkMarkdown(link, text) {
  const { href } = /** @type {HTMLAnchorElement} */ (link);
  if (!/^(https?|mailto|file):/.test(href) || !text.trim()) return text;
  return withMarks(text.replace(/\s+/g, ' '), ['['], () => `](${href.replaceAll(')', '%29')})`);
}

/** @param {HTMLImageElement} image */
function imageMarkdown(image) {
  const links = areasOf(image).map((area) => linkMarkdown(area, nameOf(area, 'link')));
  return [image.alt && `![${collapseSpaces(image.alt)}]`, ...links].filter(Boolean).join(' ');
}

/** @param {Element} element @param {CSSStyleDeclaration} style @param {Reading} reading */
function contentMarkdown(element, style, reading) {
  let text = '';
  for (const child of childrenOf(element)) {
    if (child instanceof Element) text += markdownOf(child, reading);
    else if (child instanceof Text && style.visibility === 'visible' && showsText(style)) {
      const data = child.data.replaceAll(CODE_BREAK, '');
      const keepsBreaks = data.includes('\n') && style.whiteSpaceCollapse !== 'collapse';
      // The spaces between the items of a grid or a flex box are not laid out.
      if (reading.inCode && !data.trim() && /grid|flex/.test(style.display)) continue;
      if (reading.inCode) text += keepsBreaks ? data : data.replace(/\s*\n\s*/g, ' ');
      else text += data.replace(keepsBreaks ? /[^\S\n]+/g : /\s+/g, ' ');
    }
  }
  if (reading.inCode || !mayGenerateText(element)) return text;
  return generatedText(element, '::before') + text + generatedText(element, '::after');
}

/** @param {Element} element @param {CSSStyleDeclaration} style */
function isCodeBlock(element, style) {
  if (element.localName === 'pre') return true;
  if (element.localName !== 'div' && element.localName !== 'code') return false;
  const keepsSpaces = /^(preserve|break-spaces)$/.test(style.whiteSpaceCollapse);
  return keepsSpaces && /monospace/.test(style.fontFamily) && !element.closest(HEADINGS);
}

/** A table that lays out a page has tables, code or headings in its cells. @param {Element} element @returns {element is HTMLTableElement} */
function isDataTable(element) {
  return element instanceof HTMLTableElement && !element.querySelector('table, pre, h1, h2, h3, p + p + p');
}

/** @param {Element} element @param {Reading} outer @returns {string} */
function markdownOf(element, outer) {
  const tag = element.localName;
  if (outer.leavesOut(element) || isMatch(element, NOT_PROSE)) return '';
  if (outer.depth > DEEPEST_NESTING) return ' (more, nested too deep to read) ';
  const style = getComputedStyle(element);
  const display = style.display;
  if (isLeftOut(element, style, display)) {
    const mayAppear = style.opacity === '0' && element.textContent?.trim() && awaitsScroll(element, style);
    return mayAppear ? `${BREAK}(more may appear here when scrolled to)${BREAK}` : '';
  }
  if (tag === 'br') return '\n';
  const isInline = display.startsWith('inline') || display === 'contents' || display.startsWith('ruby');
  const reading = { ...outer, depth: outer.depth + 1 };
  if (outer.inCode) {
    const code = contentMarkdown(element, style, reading);
    const isInLine = isInline || display === 'table-cell' || isInFlexRow(element);
    return isInLine ? code : CODE_EDGE + code + CODE_EDGE;
  }
  if (tag === 'hr') return `${BREAK}---${BREAK}`;
  if (element instanceof HTMLImageElement) return style.visibility === 'visible' ? imageMarkdown(element) : '';
  if (!isInline && isCodeBlock(element, style))
    return codeMarkdown(contentMarkdown(element, style, { ...reading, inCode: true }));
  if (isDataTable(element)) return tableMarkdown(element, reading);

  reading.marks = marksIn(element, style, display, outer.marks);
  if (element instanceof HTMLOListElement) reading.itemNumbers = itemNumbersOf(element);
  let text = contentMarkdown(element, style, reading);
  const added = reading.marks.slice(outer.marks.length);
  if (added.length > 0) text = text.replace(/[^\n]+/g, (line) => withMarks(line, added));
  if (element instanceof HTMLAnchorElement) text = linkMarkdown(element, text);
  if (/^h[1-6]$/.test(tag)) return text.trim() ? `${BREAK}${'#'.repeat(Number(tag[1]))} ${oneLine(text)}${BREAK}` : '';
  if (tag === 'li') return itemMarkdown(text, outer.itemNumbers?.get(element));
  if (tag === 'blockquote') return `${BREAK}> ${indented(tidy(text), '> ')}${BREAK}`;
  const emphasis = EMPHASES.get(tag);
  if (emphasis && !text.includes(CODE_BREAK)) text = withMarks(text, [emphasis], (mark) => mark);
  if (!isInline) return BREAK + text + BREAK;
  return display.startsWith('inline-') ? ` ${text} ` : text;
}

/** @param {Element} element */
function isInFlexRow({ parentElement }) {
  const style = parentElement && getComputedStyle(parentElement);
  return style?.display.endsWith('flex') === true && style.flexDirection.startsWith('row');
}

export function readMarkdown() {
  const { root, leavesOut } = findContent();
  const text = markdownOf(root, { leavesOut, depth: 0, marks: NO_MARKS, inCode: false });
  return tidy(text).replaceAll(CODE_BREAK, '\n');
}
