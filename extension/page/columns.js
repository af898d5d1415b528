// The header of the column that a control is in.

import { selfAndAncestors } from './dom.js';
import { textOf } from './names.js';

export const ROW_CELLS = 'td, th, [role=cell], [role=gridcell]';
const COLUMN_TABLES = 'table, [role=grid], [role=treegrid], [role=table]';
const COLUMN_HEADERS = 'thead th, th[scope=col], [role=columnheader], tr:first-child:not(:has(> td)) > th';

/** A header that stays in view is often a table of its own, with no rows, just before the rows' table. @param {Element} table */
function columnHeadersOf(table) {
  const own = [...table.querySelectorAll(COLUMN_HEADERS)].filter((header) => header.closest(COLUMN_TABLES) === table);
  if (own.length > 0) return own;
  const before = selfAndAncestors(table)
    .take(3)
    .find((around) => around.previousElementSibling)?.previousElementSibling;
  return before && !before.querySelector('tbody td') ? [...before.querySelectorAll(COLUMN_HEADERS)] : [];
}

/** Goes by where cells are drawn, since they may be spanned, pinned or left out. It is good for one moment of the page. */
export class Columns {
  /** @type {Map<Element, { box: DOMRect, text: string }[]>} */
  #headers = new Map();

  /** @param {Element} control @returns {string[]} the text of the lowest header over it, if there is one */
  headerOf(control) {
    const cell = control.closest(ROW_CELLS);
    const table = cell?.closest(COLUMN_TABLES);
    if (!cell || !table || cell.matches(COLUMN_HEADERS)) return [];
    const headers =
      this.#headers.get(table) ??
      columnHeadersOf(table).map((header) => ({ box: header.getBoundingClientRect(), text: textOf(header) }));
    this.#headers.set(table, headers);
    const { left, right } = cell.getBoundingClientRect();
    const text = headers.findLast(({ box }) => box.left <= (left + right) / 2 && (left + right) / 2 < box.right)?.text;
    return text ? [text] : [];
  }
}
