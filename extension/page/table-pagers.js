// The controls that turn a table's pages.

import { collapseSpaces, encloses, isSeen, selfAndAncestors } from './dom.js';
import { iconHint, nameOf } from './names.js';
import { isDisabled } from './states.js';
import { headingOf } from './table-finding.js';
import { GRID, isPagerRow, ROW } from './table-grids.js';

/** @import { Table } from './table-finding.js' */

const CONTROL = 'a[href], a[onclick], button, input[type=submit], [role=button], [role=link], li[title]';
const CURRENT =
  '[aria-current]:not([aria-current=false]), [class*=active], [class*=current], [class*=selected], .this-page';
const NEXT =
  /^\W*((go to )?(the )?next( page| \d+( \p{L}+)?(?<! pages))?|older|(load|show) more( \p{L}+)?|more results|siguiente|próxim[ao]|suivante?|weiter|nächste( seite)?)\W*$|^[›»>→]$/iu;
const PREVIOUS =
  /^\W*((go to )?(the )?prev(ious)?( page)?|newer|anterior|précédente?|vorherige( seite)?)\W*$|^[‹<←]$/iu;
const WORD_FOR_ROWS = '(?:rows|results|records|entries|items)';
const SOME_OF_ALL = new RegExp(
  String.raw`(?:\bshowing\s+|\b(?=[\d, ]+(?:out )?of [\d,]+ ${WORD_FOR_ROWS}\b(?! selected)))(\d[\d,]*)\s+(?:out )?of\s+(\d[\d,]*)`,
  'i',
);
const SHOW_ALL = new RegExp(String.raw`^\W*(?:show|view|see|load) all \(?(\d[\d,]*)(?: ${WORD_FOR_ROWS})?\W*$`, 'i');
const FURTHEST = 7;

/** Kits often say so only by a class, and on the item around the control. @param {Element} control */
export function isSpent(control) {
  const hasClass = (/** @type {Element | null} */ at) =>
    [...(at?.classList ?? [])].some((name) => /(^|[-_])disabled$/i.test(name));
  const inner = control.querySelector('button');
  return (
    isDisabled(control) || hasClass(control) || hasClass(control.closest('li')) || (inner !== null && isDisabled(inner))
  );
}

/** @param {Node} one @param {Node} other */
function isBefore(one, other) {
  return Boolean(one.compareDocumentPosition(other) & Node.DOCUMENT_POSITION_FOLLOWING);
}

/** @param {Element} root a table's */
function neighbourhoodOf(root) {
  return [...selfAndAncestors(root).take(FURTHEST)].at(-1) ?? root;
}

/** The elements around a table that may be its pager: none of its rows, and none beyond another table. @param {Table} table */
function surroundings({ root, isCards }) {
  const box = neighbourhoodOf(root);
  const isOther = (/** @type {Element} */ grid) =>
    !encloses(root, grid) && !encloses(grid, root) && grid.querySelectorAll(ROW).length > 1 && isSeen(grid);
  const others = [...box.querySelectorAll(GRID)].filter(isOther);
  const [isFirst, following] = [
    others.every((grid) => isBefore(root, grid)),
    others.find((grid) => isBefore(root, grid)),
  ];
  const isData = (/** @type {Element} */ element) =>
    element.parentElement === root && isCards
      ? true
      : element.matches(ROW) && root.contains(element) && !element.closest('tfoot') && !isPagerRow(element);
  const walker = document.createTreeWalker(box, NodeFilter.SHOW_ELEMENT, (node) =>
    isData(/** @type {Element} */ (node)) ? NodeFilter.FILTER_REJECT : NodeFilter.FILTER_ACCEPT,
  );
  // What lies between two tables belongs to the first.
  walker.currentNode = isFirst || !box.contains(root) ? box : root;
  const found = [];
  while (walker.nextNode() && walker.currentNode !== following) found.push(/** @type {Element} */ (walker.currentNode));
  return found;
}

/** Whether another table stands between the two. @param {Element} control @param {Table} table */
export function isAnotherTables(control, table) {
  const isNear = neighbourhoodOf(table.root).contains(control) && !table.root.contains(control);
  return isNear && !surroundings(table).includes(control);
}

/** @param {Element} control @param {RegExp} names @param {string} rel */
function isNamed(control, names, rel) {
  return control.matches(`[rel~=${rel}]`) || names.test(nameOf(control, 'button') || iconHint(control));
}

/** In a pager of numbers, the control for the page that is `step` from the present one. @param {Element[]} around @param {number} step */
function numbered(around, step) {
  const numbers = around.filter(
    (it) => it.childElementCount === 0 && /^\s*\d{1,6}\s*$/.test(it.textContent ?? '') && !it.matches('option'),
  );
  const isCurrent = (/** @type {Element} */ number) =>
    number.matches(CURRENT) || number.parentElement?.matches(CURRENT) || !number.closest(CONTROL);
  for (const [index, current] of numbers.entries()) {
    const wanted = numbers[index + step];
    const control = wanted?.closest(CONTROL);
    const areNeighbours = selfAndAncestors(current)
      .take(4)
      .some((box) => box.contains(wanted ?? null));
    if (
      control &&
      wanted &&
      isCurrent(current) &&
      !isCurrent(wanted) &&
      areNeighbours &&
      Number(wanted.textContent) === Number(current.textContent) + step &&
      isSeen(control)
    )
      return control;
  }
  return undefined;
}

/**
 * What words such as `1–10 of 95`, `Page 2 of 7` or a heading's `250 rows` say.
 * @param {Element[]} around
 * @param {Element} root
 * @param {number} rowCount `Showing 3 of 95` is about the table only if it has three rows
 */
function countsIn(around, root, rowCount) {
  const texts = around
    .filter((it) => it.childElementCount < 6)
    .map((it) => it.textContent ?? '')
    .filter((text) => text.length < 120 && /\d/.test(text));
  /** The innermost element says it without its neighbours' digits. @param {RegExp} pattern @param {string[]} among */
  const numbersOf = (pattern, among = texts) =>
    among
      .map((text) => pattern.exec(text))
      .findLast(Boolean)
      ?.slice(1)
      .map((digits) => Number(digits.replace(/\D/g, ''))) ?? [];
  const [last, total] = numbersOf(/\d\s*(?:to|-|–)\s*(\d[\d,]*)\s+of\s+(\d[\d,]*)/i);
  const [page, pages] = numbersOf(/\bpage\s+(\d+)\s*(?:of|\/)\s*(\d+)/i);
  const heading = [headingOf(root)?.textContent ?? ''];
  const [counted] = numbersOf(/^\s*(\d[\d,]*) (?:rows|results|records)\b/, heading);
  const [least] = numbersOf(/\bmore than (\d[\d,]*) (?:rows|results|records)\b/, heading);
  const isAtEnd = least === undefined && (last ?? page ?? 0) >= (total ?? pages ?? 0);
  const [shown, all] = numbersOf(SOME_OF_ALL);
  return { total: total ?? counted ?? (shown === rowCount ? all : numbersOf(SHOW_ALL)[0]), isAtEnd };
}

/** The controls that can be used, and what the words around them say. @param {Table} table @param {number} rowCount */
export function pagerOf(table, rowCount) {
  const around = surroundings(table);
  const controls = around.filter((element) => element.matches(CONTROL)).slice(-500);
  /** @param {RegExp} names @param {string} rel @param {number} step */
  const find = (names, rel, step) => {
    const named = controls.filter((control) => isNamed(control, names, rel) && isSeen(control));
    return named.length > 0 ? named.find((control) => !isSpent(control)) : numbered(around, step);
  };
  return {
    next: find(NEXT, 'next', 1),
    previous: find(PREVIOUS, 'prev', -1),
    ...countsIn(around, table.root, rowCount),
  };
}

/** What tells one page from another besides its rows. @param {Element} next */
export function markOf(next) {
  const boxes = selfAndAncestors(next)
    .take(4)
    .filter((box) => !box.querySelector(`${GRID}, ${ROW}`) && (box.textContent?.length ?? 0) < 300);
  const pager = boxes.find((box) => /\d/.test(box.textContent ?? ''));
  const marks = [...(pager?.querySelectorAll(`${CURRENT}, input`) ?? [])].map((it) =>
    it instanceof HTMLInputElement ? it.value : it.textContent,
  );
  return collapseSpaces([location.href.replace(/#$/, ''), pager?.textContent, ...marks].join(' '));
}
