// The rows of one page of a table, put together from the windows onto it that scrolling gives.

/** @import { Row } from './table-finding.js' */
/** A row as it was seen, with its place in what scrolls. @typedef {Row & { top: number, left: number, height: number }} PlacedRow */

const PLACEHOLDER = '[aria-busy=true], [class*=skeleton i]';

/** @param {Row} row */
export function keyOf({ cells }) {
  return cells.join('\u001f');
}

/** It says that its content is on its way. @param {Row} row */
export function isLoading({ element, cells }) {
  const texts = cells.filter(Boolean);
  if (texts.length > 0) return texts.every((text) => /^loading\W*$/i.test(text ?? ''));
  return element.matches(PLACEHOLDER) || element.querySelector(PLACEHOLDER) !== null;
}

/** It may be on its way, or be empty for good. @param {Row} row */
export function mayBeLoading(row) {
  return !row.cells.some(Boolean) || isLoading(row);
}

/**
 * Where in `before` the first row of `after` belongs, which may be before its start or just after its end. Equal rows
 * fit in several ways, and then their positions decide.
 * @param {PlacedRow[]} before
 * @param {PlacedRow[]} after
 * @returns {number | undefined} undefined if rows between the two were never seen
 */
function align(before, after) {
  const keysOf = (/** @type {Row[]} */ rows) => rows.map((row) => (mayBeLoading(row) ? null : keyOf(row)));
  const [keysBefore, keysAfter] = [keysOf(before), keysOf(after)];
  const [last, first] = [before.at(-1), after[0]];
  if (!last || !first) return undefined;
  const ways = [{ shift: before.length, distance: Math.abs(last.top + last.height - first.top), overlap: 0 }];
  for (let shift = 1 - after.length; shift < before.length; shift++) {
    const [one = last, other = first] = [before[Math.max(shift, 0)], after[Math.max(-shift, 0)]];
    const overlap = Math.min(before.length, after.length + shift) - Math.max(shift, 0);
    ways.push({ shift, distance: Math.abs(one.top - other.top) + Math.abs(one.left - other.left), overlap });
  }
  ways.sort((one, other) => one.distance - other.distance);
  const fits = (/** @type {number} */ shift) =>
    keysAfter.every((key, index) => key === null || (keysBefore[index + shift] ?? key) === key);
  const inPlace = ways.find(({ distance }) => distance < last.height / 2);
  // Where no way fits, live values have changed in rows that stayed where they were.
  return (ways.find((way) => (way === inPlace || way.overlap > 1) && fits(way.shift)) ?? inPlace)?.shift;
}

/** Rows that are placed one by one may be recycled, and then their order in the document says nothing. @param {Element[]} rows */
export function inSeenOrder(rows) {
  if (!rows[0] || getComputedStyle(rows[0]).position !== 'absolute') return rows;
  const placed = rows.map((row) => ({ row, box: row.getBoundingClientRect() }));
  return placed
    .sort((one, other) => one.box.top - other.box.top || one.box.left - other.box.left)
    .map(({ row }) => row);
}

export class RowStore {
  /** By their own index, or else by their order. @type {Map<number, Row['cells']>} */
  #rows = new Map();
  /** @type {Set<number>} */
  #loading = new Set();
  /** @type {boolean | undefined} */
  #isIndexed;
  /** The last window, and the key of its first row. @type {{ rows: PlacedRow[], start: number }} */
  #window = { rows: [], start: 0 };
  /** By column. Those that are drawn only while they are in view add up. @type {(string | undefined)[]} */
  columns = [];
  /** The first and the last row that were last looked at. @type {Row[]} */
  ends = [];

  get size() {
    return this.#rows.size;
  }

  get hasLoading() {
    return this.#loading.size > 0;
  }

  get hasHoles() {
    const count = this.columnCount;
    return this.#rows.values().some((cells) => Object.keys(cells).length < count);
  }

  get columnCount() {
    return this.columns.filter((name) => name !== undefined).length;
  }

  /** @param {(string | undefined)[]} names */
  addColumns(names) {
    Object.assign(this.columns, names);
  }

  /** Pinned columns are a row of their own with the same index, so cells are added to those known. @param {number} key @param {Row} row */
  put(key, row) {
    const cells = this.#rows.get(key) ?? [];
    if (this.#rows.has(key) && mayBeLoading(row) && cells.some(Boolean)) return;
    if (this.#loading.delete(key)) cells.length = 0;
    this.#rows.set(key, Object.assign(cells, row.cells));
    if (isLoading(row)) this.#loading.add(key);
  }

  /** @param {PlacedRow[]} rows those at the end of what has been put so far */
  setWindow(rows) {
    this.#window = { rows, start: this.size - rows.length };
  }

  /** @param {PlacedRow[]} rows in the order in which they are seen @returns {boolean} whether they could be placed */
  addWindow(rows) {
    if (rows.length === 0) return true;
    this.#isIndexed ??= rows[0]?.index !== null;
    if (this.#isIndexed) {
      // Those before the first with an index were in the last window.
      for (const row of rows) if (row.index !== null) this.put(row.index, row);
      return true;
    }
    const shift = this.#window.rows.length === 0 ? 0 : align(this.#window.rows, rows);
    if (shift === undefined) return false;
    const start = this.#window.start + shift;
    for (const [offset, row] of rows.entries()) this.put(start + offset, row);
    this.#window = { rows, start };
    return true;
  }

  inOrder() {
    return [...this.#rows].sort(([one], [other]) => one - other).map(([, cells]) => cells);
  }
}

/** Without the cells that may tick, such as `12:05:33` or `5 s ago`. @param {Row['cells'] | undefined} cells */
export function withoutClocks(cells = []) {
  return cells.filter((text) => text && !/\d:\d\d|\bago\b|\bjust now\b|^\d+(\.\d+)? ?(ms|s|secs?|mins?)$/i.test(text));
}
