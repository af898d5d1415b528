// A virtual grid places its rows and cells by script, and may cut each in pieces to pin some columns. Their numbers tell which is which.

import { elementsIn } from './dom.js';
import { noteUnwatchedReading } from './unwatched.js';

/** @param {Node} node */
function rowNumberOf(node) {
  return node instanceof Element ? Number(node.getAttribute('aria-rowindex')) : 0;
}

/** The children in the order of their numbers, if they are numbered rows or cells. @param {Element} element */
export function numberedChildrenOf(element) {
  const index = element.getAttribute('role') === 'row' ? 'aria-colindex' : 'aria-rowindex';
  if (!element.firstElementChild?.hasAttribute(index)) return null;
  const numberOf = (/** @type {Element} */ child) => Number(child.getAttribute(index));
  const children = elementsIn(element);
  return children.every(numberOf) ? children.sort((one, other) => numberOf(one) - numberOf(other)) : null;
}

/** Whether another cell of its row is shown before it. @param {Element} cell */
export function followsCell(cell) {
  const cells =
    cell.hasAttribute('aria-colindex') && cell.parentElement ? numberedChildrenOf(cell.parentElement) : null;
  return cells ? cells[0] !== cell : cell.previousElementSibling !== null;
}

/** Remembers a value for each numbered row of each grid. @template T */
export class GridRows {
  /** @type {Map<Element | null, Map<number, T>>} */
  #grids = new Map();

  /** @param {Element} row */
  #rowsBeside(row) {
    noteUnwatchedReading();
    const grid = row.closest('table, [role=grid], [role=treegrid], [role=table]');
    const rows = this.#grids.get(grid) ?? new Map();
    if (grid) this.#grids.set(grid, rows);
    return rows;
  }

  /** @param {Element} row @returns {T | undefined} that of another piece of the same row */
  get(row) {
    return rowNumberOf(row) ? this.#rowsBeside(row).get(rowNumberOf(row)) : undefined;
  }

  /** @param {Element} row @param {T} value */
  set(row, value) {
    if (rowNumberOf(row)) this.#rowsBeside(row).set(rowNumberOf(row), value);
  }
}
