// The controls that turn a table's pages.

import { collapseSpaces, encloses, isSeen, selfAndAncestors } from './dom.js';
import { iconHint, nameOf } from './names.js';
import { isDisabled } from './states.js';
import { GRID, ROW } from './table-grids.js';

/** @import { Table } from './table-finding.js' */

const CONTROL = 'a[href], a[onclick], button, input[type=submit], [role=button], [role=link], li[title]';
const PAGER = '[class*=pagin i], [class*=pager i], [aria-label*=pagin i]';
const CURRENT =
  '[aria-current]:not([aria-current=false]), [class*=active], [class*=current], [class*=selected], .this-page';
const NEXT =
  /^\W*((go to )?(the )?next( page)?|older|(load|show) more( \p{L}+)?|more results|siguiente|próxim[ao]|suivante?|weiter|nächste( seite)?)\W*$|^[›»>→]$/iu;
const PREVIOUS =
  /^\W*((go to )?(the )?prev(ious)?( page)?|newer|anterior|précédente?|vorherige( seite)?)\W*$|^[‹<←]$/iu;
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

/** The boxes around a table in which its pager may be, from the inside out. @param {Element} root */
function* surroundings(root) {
  for (const box of selfAndAncestors(root).take(FURTHEST)) {
    // A pager further out may be another table's.
    if ([...box.querySelectorAll(GRID)].some((grid) => !encloses(root, grid) && !encloses(grid, root) && isSeen(grid)))
      return;
    yield box;
  }
}

/** @param {Element} control @param {RegExp} names @param {string} rel */
function isNamed(control, names, rel) {
  return control.matches(`[rel~=${rel}]`) || names.test(nameOf(control, 'button') || iconHint(control));
}

/** In a pager of numbers alone, the link to the page that is `step` from the present one. @param {Element} box @param {number} step */
function numberedIn(box, step) {
  for (const pager of box.querySelectorAll(PAGER)) {
    const numbers = [...pager.querySelectorAll('*')].filter(
      (it) => it.childElementCount === 0 && /^\s*\d+\s*$/.test(it.textContent ?? ''),
    );
    const current = numbers.find((it) => pager.contains(it.closest(CURRENT)));
    const wanted = numbers.find((it) => Number(it.textContent) === Number(current?.textContent ?? Number.NaN) + step);
    if (wanted && isSeen(wanted)) return wanted.closest(CONTROL) ?? wanted;
  }
  return undefined;
}

/** Those that can be used. @param {Table} table */
export function pagerOf({ root, isCards }) {
  const isInRow = (/** @type {Element} */ control) =>
    encloses(root, control) && (isCards || control.closest(`:is(${ROW}):not(tfoot *)`) !== null);
  const box = [...surroundings(root)].at(-1) ?? root;
  const controls = [...box.querySelectorAll(`:is(${CONTROL}):not(tbody *)`)]
    .filter((control) => !isInRow(control))
    .slice(-300);
  /** @param {RegExp} names @param {string} rel @param {number} step */
  const find = (names, rel, step) => {
    const named = controls.filter((control) => isNamed(control, names, rel) && isSeen(control));
    return named.length > 0 ? named.find((control) => !isSpent(control)) : numberedIn(box, step);
  };
  return { next: find(NEXT, 'next', 1), previous: find(PREVIOUS, 'prev', -1) };
}

/** What tells one page from another besides its rows. @param {Element} next */
export function markOf(next) {
  const boxes = selfAndAncestors(next)
    .take(4)
    .filter((box) => !box.querySelector(`${GRID}, ${ROW}`) && (box.textContent?.length ?? 0) < 300);
  const pager = boxes.find((box) => /\d/.test(box.textContent ?? '')) ?? next;
  const marks = [...pager.querySelectorAll(`${CURRENT}, input`)].map((it) =>
    it instanceof HTMLInputElement ? it.value : it.textContent,
  );
  return collapseSpaces([location.href.replace(/#$/, ''), pager.textContent, ...marks, isSpent(next)].join(' '));
}
