// How much text each part of a page shows, and how much of that is running text.

import { childrenOf, isLeftOut, isMatch, showsText } from './dom.js';

/** A block with less text than this is a label, a caption or a title. */
const SHORTEST_PROSE = 70;
const DEEPEST_MEASURE = 500;
/** One of these says about as much as three letters. */
const DENSE_SCRIPT = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/gu;
export const NOT_PROSE = 'input, select, textarea, svg, iframe, canvas, video, audio, object';

/**
 * An element that is shown, with counts of the characters in it.
 * @typedef {object} Part
 * @property {Element} element
 * @property {Part | null} parent
 * @property {Part[]} children
 * @property {number} order in the page
 * @property {boolean} isBlock
 * @property {number} text
 * @property {number} linked of the text, that in links and buttons
 * @property {number} prose of the text, that in paragraphs and code
 * @property {number} links
 */

/** @param {string} text */
function weightOf(text) {
  return text.replace(/\s+/g, ' ').trim().length + 2 * (text.match(DENSE_SCRIPT)?.length ?? 0);
}

/** The root and all that is shown in it, in the page's order. @param {Element} root */
export function measureParts(root) {
  /** @type {Part[]} */
  const parts = [];
  /**
   * @param {Element} element
   * @param {Part | null} parent
   * @param {{ text: number, linked: number }} outerRun the text of the block around it
   * @param {boolean} inLink
   * @param {number} depth
   */
  const measure = (element, parent, outerRun, inLink, depth) => {
    const style = getComputedStyle(element);
    const display = style.display;
    if (depth > DEEPEST_MEASURE || isLeftOut(element, style, display) || isMatch(element, NOT_PROSE)) return;
    const isBlock = !display.startsWith('inline') && display !== 'contents';
    const isLink = isMatch(element, 'a[href], button');
    /** @type {Part} */
    const part = {
      element,
      parent,
      children: [],
      order: parts.length,
      isBlock,
      text: 0,
      linked: 0,
      prose: 0,
      links: 0,
    };
    parts.push(part);
    const run = isBlock ? { text: 0, linked: 0 } : outerRun;
    for (const child of childrenOf(element)) {
      if (child instanceof Element) measure(child, part, run, inLink || isLink, depth + 1);
      else if (child instanceof Text && /\S/.test(child.data) && style.visibility === 'visible' && showsText(style)) {
        const weight = weightOf(child.data);
        for (const count of [part, run]) {
          count.text += weight;
          if (inLink || isLink) count.linked += weight;
        }
      }
    }
    if (isLink) part.links++;
    const isRunning = run.text >= SHORTEST_PROSE && run.linked < run.text / 2 && !/^h\d$/.test(element.localName);
    if (element.localName === 'pre') part.prose = part.text;
    else if (isBlock && isRunning) part.prose += run.text - run.linked;
    if (!parent) return;
    parent.children.push(part);
    for (const count of /** @type {const} */ (['text', 'linked', 'prose', 'links'])) parent[count] += part[count];
  };
  measure(root, null, { text: 0, linked: 0 }, false, 0);
  return parts;
}

/** The part and those around it, from the inside out. @param {Part | null} part */
export function pathUp(part) {
  const path = [];
  for (let at = part; at; at = at.parent) path.push(at);
  return path;
}

/** @param {Part} part */
export function linkShare({ linked, text }) {
  return text > 0 ? linked / text : 0;
}
