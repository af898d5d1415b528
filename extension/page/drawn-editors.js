// Code editors that draw their own lines, and take keys through an input that nobody sees.

import { encloses, hasBox, liveRoots, selfAndAncestors } from './dom.js';

/**
 * @typedef {object} DrawnEditor
 * @property {Element} surface the box that a person takes for the editor
 * @property {Element} sheet the part of it that has the lines
 */

/** How far outside its editor an input may be parked. */
const PARKING_PIXELS = 200;

/** @param {Element} element @returns {{ text: string, updateSelection(start: number, end: number): void } | null} */
export function editContextOf(element) {
  return /** @type {any} */ (element).editContext ?? null;
}

/** @param {Element} input */
function isUnseenInput(input) {
  if (!(input instanceof HTMLTextAreaElement || editContextOf(input)) || !input.parentElement) return false;
  if (input.matches('[aria-hidden=true]') || !input.checkVisibility({ visibilityProperty: true })) return false;
  const { position, opacity, zIndex } = getComputedStyle(input);
  if (position !== 'absolute' && position !== 'fixed') return false;
  const isTiny = (/** @type {Element} */ box) => box.clientWidth <= 4 || box.clientHeight <= 4;
  return opacity === '0' || Number(zIndex) < 0 || isTiny(input) || isTiny(input.parentElement);
}

/** @param {Element} surface @param {Element} input */
function sheetIn(surface, input) {
  const isDrawing = (/** @type {Element} */ box) => !encloses(box, input) && box.clientWidth > 40 && hasBox(box);
  const withCaret = surface
    .querySelectorAll('div, pre')
    .values()
    .take(2000)
    .find((box) => getComputedStyle(box).cursor === 'text' && isDrawing(box));
  if (withCaret) return withCaret;
  const fills = (/** @type {Element} */ box) => box.clientWidth > 0.6 * surface.clientWidth && isDrawing(box);
  const isOwn = input.parentElement === surface && getComputedStyle(surface).position !== 'static';
  return isOwn ? [...surface.children].findLast(fills) : undefined;
}

/** The editor that this is the input of, if it is one. @param {Element} input @returns {DrawnEditor | null} */
export function drawnEditorOf(input) {
  if (!isUnseenInput(input)) return null;
  const surface = selfAndAncestors(input)
    .drop(1)
    .take(3)
    .find((box) => box.clientWidth > 40 && box.clientHeight > 10);
  // A form field that only mirrors a rich editor is not what takes the keys.
  if (!surface || surface.matches('body, html, form') || surface.querySelector('[contenteditable=true]')) return null;
  const [at, box] = [input.getBoundingClientRect(), surface.getBoundingClientRect()];
  if (at.right < box.left - PARKING_PIXELS) return null;
  const sheet = sheetIn(surface, input);
  return sheet ? { surface, sheet } : null;
}

/** @returns {[Element, DrawnEditor][]} each input, with its editor */
function allDrawnEditors() {
  return liveRoots()
    .flatMap((root) => [...root.querySelectorAll('textarea, [role=textbox]')])
    .flatMap((input) => {
      const editor = drawnEditorOf(input);
      return editor ? [/** @type {[Element, DrawnEditor]} */ ([input, editor])] : [];
    });
}

/** The input of the editor that the element is part of, or is the only one in it. @param {Element} element */
export function drawnInputFor(element) {
  const found = allDrawnEditors().filter(
    ([input, { surface, sheet }]) => input === element || encloses(sheet, element) || encloses(element, surface),
  );
  return found.length === 1 ? (found[0]?.[0] ?? null) : null;
}

/** What a snapshot leaves out of each editor. The sheet gives the input, which is listed in its place. */
export function drawnEditorParts() {
  /** @type {Map<Element, Element | null>} */
  const parts = new Map();
  for (const [input, { surface, sheet }] of allDrawnEditors()) {
    for (const part of surface.children) {
      if (part.matches('[aria-hidden=true]') && !encloses(part, sheet)) parts.set(part, null);
    }
    for (const picture of surface.querySelectorAll('canvas')) parts.set(picture, null);
    parts.set(input, null).set(sheet, input);
  }
  return parts;
}

/** @param {Element} box @param {string} cursor the sheet's: line numbers have another @returns {Element[]} */
function drawnRowsIn(box, cursor) {
  const style = getComputedStyle(box);
  if (style.display === 'none' || style.visibility !== 'visible' || style.cursor !== cursor) return [];
  const blocks = [...box.querySelectorAll(':scope > div, :scope > pre')];
  if (blocks.length > 0) return blocks.flatMap((block) => drawnRowsIn(block, cursor));
  return box.clientHeight > 0 && (box.firstChild || box.clientWidth > 40) ? [box] : [];
}

/** The lines that are drawn, which of a long text are those in view. @param {DrawnEditor} editor */
export function drawnText({ sheet }) {
  /** Editors reuse their rows, so only its place says which line a row is. @type {Map<number, string>} */
  const lines = new Map();
  for (const row of drawnRowsIn(sheet, getComputedStyle(sheet).cursor)) {
    const top = Math.round(row.getBoundingClientRect().top);
    lines.set(top, (lines.get(top) ?? '') + row.textContent);
  }
  return [...lines]
    .sort(([one], [other]) => one - other)
    .map(([, text]) => text)
    .join('\n')
    .replace(/\u00a0/g, ' ')
    .replace(/[\u200b\u200c\ufeff]/g, '');
}
