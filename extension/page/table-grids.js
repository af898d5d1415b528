// Tables with rows and columns: HTML's own, ARIA's, and those whose header stands apart from their body.

import { childrenOf, elementsIn, isMatch, selfAndAncestors } from './dom.js';
import { cellText } from './table-cells.js';

/** @import { Row, Table } from './table-finding.js' */

export const GRID = 'table:not([role=presentation], [role=none]), [role=table], [role=grid], [role=treegrid]';
export const ROW = 'tr, [role=row]';
const CELL = 'td, th, [role=cell], [role=gridcell], [role=columnheader], [role=rowheader]';
const COLUMN_HEADER = 'th:not([scope=row]), [role=columnheader]';
/** An error often begins with "No" too, and stays. */
const NO_ROWS =
  /^(no (\w+ )?(data|records|results|rows|entries|items)|nothing)( (available|found|yet|in table|to \w+))*\W*$/i;
const MOST_COLUMNS = 1000;
const MOST_HEADER_ROWS = 8;

/** The outermost elements in `root` that match. @param {Element} root @param {string} selector */
function outermost(root, selector) {
  const found = [];
  const stack = childrenOf(root).reverse();
  for (let node = stack.pop(); node; node = stack.pop()) {
    if (!(node instanceof Element)) continue;
    if (isMatch(node, selector)) found.push(node);
    else for (const child of childrenOf(node).reverse()) stack.push(child);
  }
  return found;
}

/** @param {Element} row */
function cellsOfRow(row) {
  if (row instanceof HTMLTableRowElement) return [...row.cells];
  const cells = outermost(row, CELL);
  return cells.length > 0 ? cells : elementsIn(row);
}

/** @param {Element} row */
function isShownRow(row) {
  if (row.getAttribute('aria-hidden') === 'true') return false;
  return (
    row.checkVisibility({ visibilityProperty: true }) ||
    (getComputedStyle(row).display === 'contents' && cellsOfRow(row).some((cell) => cell.checkVisibility()))
  );
}

/** It only holds the place of rows that are not drawn. @param {Element} row */
function isSpacer(row) {
  return row.childElementCount <= 1 && !row.textContent?.trim() && !row.firstElementChild?.firstElementChild;
}

/** @param {Element} row */
function isHeaderRow(row) {
  if (row.parentElement?.localName === 'thead') return true;
  const cells = cellsOfRow(row);
  const isHeader = (/** @type {Element} */ cell) => isMatch(cell, COLUMN_HEADER);
  const blanks = cells.filter((cell) => !isHeader(cell));
  return blanks.length < cells.length && blanks.every((cell) => cell === cells[0] && !cell.textContent?.trim());
}

/** @param {Element} element @param {string} attribute */
function numberAttribute(element, attribute) {
  return Number.parseInt(element.getAttribute(attribute) ?? '', 10);
}

/** @param {Element} cell */
function spansOf(cell) {
  const isNative = cell instanceof HTMLTableCellElement;
  const across = numberAttribute(cell, 'aria-colspan') || (isNative ? cell.colSpan : 1);
  const down = numberAttribute(cell, 'aria-rowspan') || (isNative ? cell.rowSpan || Number.POSITIVE_INFINITY : 1);
  return { across: Math.min(across, MOST_COLUMNS), down };
}

/**
 * A merged cell's value is put in each place that it covers.
 * @param {Element[]} rows
 * @param {boolean} withFields
 * @returns {Generator<Row>}
 */
function* readRows(rows, withFields) {
  /** What reaches down from the rows above, by column. @type {({ text: string, left: number } | undefined)[]} */
  let hanging = [];
  let section = null;
  /** @type {number | null} */
  let index = null;
  for (const element of rows) {
    if (element instanceof HTMLTableRowElement && element.parentElement !== section) hanging = [];
    section = element.parentElement;
    /** @type {Row['cells']} */
    const cells = [];
    for (const [column, above] of hanging.entries()) if (above && above.left-- > 0) cells[column] = above.text;
    let column = 0;
    for (const cell of cellsOfRow(element)) {
      const style = getComputedStyle(cell);
      if (style.display === 'none') continue;
      while (cells[column] !== undefined) column++;
      if (numberAttribute(cell, 'aria-colindex') > 0) column = numberAttribute(cell, 'aria-colindex') - 1;
      const [text, { across, down }] = [cellText(cell, withFields, style), spansOf(cell)];
      for (const end = Math.min(column + across, MOST_COLUMNS); column < end; column++) {
        cells[column] = text;
        if (down > 1) hanging[column] = { text, left: down - 1 };
      }
    }
    // A row of details has no index, and belongs after the row that it is about.
    index = numberAttribute(element, 'aria-rowindex') || (index === null ? null : index + 0.001);
    yield { element, cells, index };
  }
}

/** The names of stacked headers are joined, as in `2025 / Sales`. @param {Element[]} rows */
function namesIn(rows) {
  /** @type {string[][]} */
  const stacks = [];
  for (const { cells } of readRows(rows, false))
    cells.forEach((text, column) => {
      stacks[column] ??= [];
      if (text && stacks[column].at(-1) !== text) stacks[column].push(text);
    });
  return stacks.map((names) => names.join(' / ').replace(/\s*[▲▼↑↓]$/, ''));
}

/** Old pages put their Next link in the table's last row. @param {Element | undefined} row */
export function isPagerRow(row) {
  const [cell, ...others] = row instanceof HTMLTableRowElement ? row.cells : [];
  return (
    cell !== undefined &&
    others.length === 0 &&
    cell.colSpan > 1 &&
    cell.querySelector('a[href], button') !== null &&
    (cell.textContent?.length ?? 0) < 80
  );
}

/** Such as "No matching records", across all columns. @param {Element[]} body */
function saysThereAreNone([row, ...others]) {
  const cell = row && others.length === 0 && row.childElementCount === 1 ? row.firstElementChild : null;
  return cell !== null && spansOf(cell).across > 1 && NO_ROWS.test(cellText(cell));
}

/** @param {Element[]} all */
function split(all) {
  const rows = all.filter((row) => isShownRow(row) && !isSpacer(row));
  const hasHead = rows[0]?.parentElement?.localName === 'thead';
  const firstBodyRow = rows
    .slice(0, MOST_HEADER_ROWS + 1)
    .findIndex((row) => !(hasHead ? row.parentElement?.localName === 'thead' : isHeaderRow(row)));
  const isAllHeader = firstBodyRow < 0 && rows.every((row) => row.parentElement?.localName === 'thead');
  const header = rows.slice(0, isAllHeader ? undefined : firstBodyRow < 0 ? 1 : firstBodyRow);
  const isFooter = (/** @type {Element} */ row) => row.parentElement?.localName === 'tfoot';
  // A long table may say its header again.
  const texts = new Set(header.map((row) => row.textContent));
  const rest = rows
    .slice(header.length)
    .filter((row) => !(isMatch(row.firstElementChild ?? row, COLUMN_HEADER) && texts.has(row.textContent)));
  if (isPagerRow(rest.at(-1))) rest.pop();
  return { header, body: rest.filter((row) => !isFooter(row)), footer: rest.filter(isFooter) };
}

/**
 * @param {Element} root
 * @param {() => Element[]} listRows
 * @returns {Table}
 */
function gridOf(root, listRows) {
  let parts = split(listRows());
  const stated = (/** @type {string} */ attribute) =>
    numberAttribute(root.matches(`[${attribute}]`) ? root : (root.querySelector(`[${attribute}]`) ?? root), attribute);
  const columns = () => namesIn(parts.header);
  return {
    root,
    isCards: false,
    // Sorting may add a mark to a name.
    shape: `grid ${columns()
      .slice(0, 3)
      .join(' ')
      .replace(/[^\p{L} ]/gu, '')}`,
    columns,
    list() {
      parts = split(listRows());
      return saysThereAreNone(parts.body) ? [] : parts.body;
    },
    read: (rows) => readRows(rows, true),
    footer: () => [...readRows(parts.footer, true)].map(({ cells }) => cells),
    statedRows() {
      const headerRows = new Set(parts.header.map((row) => row.getAttribute('aria-rowindex') ?? row)).size;
      return stated('aria-rowcount') < 0
        ? Number.POSITIVE_INFINITY
        : stated('aria-rowcount') - headerRows - parts.footer.length;
    },
    isUneven: () => false,
    statedColumns: () => stated('aria-colcount'),
  };
}

/** Rows that say nothing of what they are: the children of a box, each as wide as the header. @param {Element} box @param {number} width @returns {Element[]} */
function bareRowsIn(box, width, depth = 0) {
  const marked = depth === 0 ? outermost(box, ROW) : [];
  if (marked.length > 0) return marked.some((row) => cellsOfRow(row).length === width) ? marked : [];
  const rows = elementsIn(box).filter((row) => row.childElementCount === width);
  if (rows.length > box.childElementCount / 2 || depth > 6) return rows;
  for (const child of elementsIn(box)) {
    const inner = bareRowsIn(child, width, depth + 1);
    if (inner.length > 0) return inner;
  }
  return [];
}

/** To keep a header still while its rows scroll, many kits make it a table of its own. @param {Element} head @param {Element[]} header */
function withBodyApart(head, header) {
  const width = namesIn(header).length;
  for (const box of selfAndAncestors(head).take(3)) {
    const [root, body] = [box.parentElement, box.nextElementSibling];
    if (!root || !body || width < 2 || outermost(body, ROW).filter(isShownRow).slice(0, 1).some(isHeaderRow)) continue;
    // The header may have a column more, above the scroll bar.
    const bodyWidth = [width, width - 1].find((width) => width > 1 && bareRowsIn(body, width).length > 0);
    if (!bodyWidth) continue;
    const table = gridOf(root, () => [
      ...outermost(head, ROW),
      ...bareRowsIn(box.nextElementSibling ?? body, bodyWidth),
    ]);
    return { ...table, columns: () => table.columns().slice(0, bodyWidth) };
  }
  return null;
}

/** @param {Element} element one that matches `GRID` @returns {Table} */
export function readGrid(element) {
  const first = outermost(element, ROW).slice(0, MOST_HEADER_ROWS + 2);
  const { header, body } = split(first);
  return (
    (header.length > 0 && body.length === 0 && withBodyApart(element, header)) ||
    gridOf(element, () => outermost(element, ROW))
  );
}
