// A virtual grid places its rows by script, and may cut each in pieces to pin some columns. Their numbers tell which is which.

/** @param {Node} node */
function rowNumberOf(node) {
  return node instanceof Element ? Number(node.getAttribute('aria-rowindex')) : 0;
}

/** The children in the order of their numbers, if they are numbered rows. @param {Element} element */
export function numberedRowsOf(element) {
  if (!element.firstElementChild?.hasAttribute('aria-rowindex')) return null;
  const children = [...element.children];
  return children.every(rowNumberOf) ? children.sort((one, other) => rowNumberOf(one) - rowNumberOf(other)) : null;
}

/** Remembers a value for each numbered row of each grid. @template T */
export class GridRows {
  /** @type {Map<Element | null, Map<number, T>>} */
  #grids = new Map();

  /** @param {Element} row */
  #rowsBeside(row) {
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
