// Scrolls through a table from its top, and puts the rows that it draws on the way into a store.

import { nextFrame } from './settle.js';
import { inSeenOrder, isLoading, keyOf, mayBeLoading } from './table-rows.js';
import { keepsRoomForMore, Scroller, wayToMoreColumns } from './table-scrolling.js';

/** @import { RowsMissing, Stage } from '../shared/core-types.js' */
/** @import { Row, Table } from './table-finding.js' */
/** @import { PlacedRow, RowStore } from './table-rows.js' */
/** It says what stage it is at wherever it can pause, and ends with what its rows lack. @typedef {AsyncGenerator<Stage, RowsMissing | null, void>} Work */

/** How long a list is given to draw what a scroll has brought into view. */
const DRAWING_MS = 600;
/** A list that draws more rows than this keeps them all, so only its new ones are read. */
const LONGEST_WINDOW = 400;
const MOST_WAITS = 4;
export const ROWS_BETWEEN_PAUSES = 200;

/** @param {() => boolean} isDrawn */
async function awaitDrawing(isDrawn) {
  const until = performance.now() + DRAWING_MS;
  do await nextFrame();
  while (!isDrawn() && performance.now() < until);
}

/** @param {Table} table @param {RowStore} store @param {() => number} wanted how many rows, in all @returns {Work} */
export async function* sweep(table, store, wanted) {
  if (table.list().length === 0) yield 'waits_for_page';
  const [first] = table.list();
  store.addColumns(table.columns());
  return first ? yield* new Sweep(table, store, first).run(wanted) : null;
}

class Sweep {
  /** @type {Row | undefined} */
  #firstRow;

  /** @param {Table} table @param {RowStore} store @param {Element} row */
  constructor(table, store, row) {
    this.table = table;
    this.store = store;
    this.down = new Scroller(row, false);
    this.across = wayToMoreColumns(table, row, store.columnCount);
  }

  /** @param {() => number} wanted @returns {Work} */
  async *run(wanted) {
    const { store, down } = this;
    if (down.moveTo(0)) await awaitDrawing(() => this.#hasDrawnTop());
    for (let hasWaited = false; ; ) {
      const before = store.size;
      const rows = yield* this.#collectWindow();
      if (!rows) return 'lost_track';
      if (store.hasLoading && rows.slice(0, -1).some(isLoading)) return 'unloaded';
      while (store.size > wanted()) yield 'has_enough';
      if (down.moveTo(this.#nextPosition(rows))) {
        await awaitDrawing(() => this.#fillsView());
        hasWaited = false;
        yield 'reading';
      } else if (hasWaited && store.size === before) return this.#lackAtEnd(rows);
      else {
        yield 'waits_for_page';
        hasWaited = true;
      }
    }
  }

  /** @returns {AsyncGenerator<Stage, PlacedRow[] | null, void>} the last rows that are drawn, unless they could not be placed */
  async *#collectWindow() {
    const elements = inSeenOrder(this.table.list());
    const [first] = this.table.read(elements.slice(0, 1));
    this.#firstRow ??= first;
    const hasOnlyGrown = first && first.element === this.#firstRow?.element && keyOf(first) === keyOf(this.#firstRow);
    if (elements.length > LONGEST_WINDOW && hasOnlyGrown && first.index === null)
      return yield* this.#collectNew(elements);

    let rows = this.#look(elements);
    // A row that says that it is loading gets longer than one that is only blank.
    for (let waits = 0; waits < MOST_WAITS && rows.some(waits === 0 ? mayBeLoading : isLoading); waits++) {
      yield 'waits_for_page';
      await awaitDrawing(() => !this.#look(this.table.list()).some(mayBeLoading));
      rows = this.#look(inSeenOrder(this.table.list()));
    }
    if (!this.store.addWindow(rows)) return null;
    this.store.addColumns(this.table.columns());
    if (this.across && rows[0]?.index) yield* this.#goAcross(this.across);
    return rows;
  }

  /** @param {Element[]} elements @returns {AsyncGenerator<Stage, PlacedRow[], void>} */
  async *#collectNew(elements) {
    const { store, table } = this;
    for (const row of table.read(elements.slice(store.size))) {
      store.put(store.size, row);
      if (store.size % ROWS_BETWEEN_PAUSES === 0) yield 'reading';
    }
    store.addColumns(table.columns());
    const rows = this.#look(elements.slice(-3));
    store.setWindow(rows);
    return rows;
  }

  /** To the other side, whichever that is. @param {Scroller} across @returns {AsyncGenerator<Stage, void, void>} */
  async *#goAcross(across) {
    const { store, table } = this;
    const drawnColumns = () => `${Object.keys([...table.read(table.list().slice(-1))][0]?.cells ?? [])}`;
    const isRightToLeft = getComputedStyle(across.box).direction === 'rtl';
    const end = (isRightToLeft ? -1 : 1) * (across.box.scrollWidth - across.size);
    const stops = Math.ceil(Math.abs(end) / (0.7 * across.size));
    const isAtFarSide = across.isAtEnd;
    for (let stop = 0; stop <= stops; stop++) {
      const before = drawnColumns();
      if (!across.moveTo((end * (isAtFarSide ? stops - stop : stop)) / stops)) continue;
      await awaitDrawing(() => drawnColumns() !== before);
      store.addWindow(this.#look(table.list()));
      store.addColumns(table.columns());
      yield 'reading';
    }
    // Then its other columns are hidden, not undrawn.
    if (drawnColumns().split(',').length >= store.columnCount) this.across = null;
  }

  /** @param {Element[]} elements @returns {PlacedRow[]} */
  #look(elements) {
    const rows = [...this.table.read(elements)].map((row) => ({ ...row, ...this.down.place(row.element) }));
    if (rows.length > 0) this.store.ends = rows.filter((_, index) => index === 0 || index === rows.length - 1);
    return rows;
  }

  /** It keeps the last rows in view, so that the next window overlaps this one. @param {PlacedRow[]} rows */
  #nextPosition(rows) {
    const { position, size } = this.down;
    // While it moves across, a grid may draw only the rows in view, some of which its header covers.
    if (this.across) return position + 0.6 * size;
    // A grid may keep its focused row drawn, however far away that is.
    const inOrder = rows
      .toSorted((one, other) => one.top - other.top)
      .filter(({ top, height }) => top + height > position);
    const gapAt = inOrder.findIndex(
      ({ top }, index) => top - (inOrder[index - 1]?.top ?? top) > size + (inOrder[index - 1]?.height ?? 0),
    );
    const anchor = inOrder.slice(0, gapAt < 0 ? undefined : gapAt).at(-2);
    return Math.max(anchor?.top ?? 0, position + size / 2);
  }

  /** @param {PlacedRow[]} rows @returns {RowsMissing | null} */
  #lackAtEnd(rows) {
    const { down, table } = this;
    const reach = Math.max(...rows.map(({ top, height }) => top + height));
    const end = down.isPage ? down.place(table.root).top + table.root.scrollHeight : down.box.scrollHeight;
    if (end - reach > down.size && keepsRoomForMore(table.root, table.list())) return 'lost_track';
    return this.across && this.store.hasHoles ? 'unloaded' : null;
  }

  #hasDrawnTop() {
    const { down, table } = this;
    const start = down.isPage ? Math.max(0, down.place(table.root).top) : 0;
    return table
      .list()
      .slice(0, LONGEST_WINDOW)
      .some((row) => down.place(row).top < start + down.size / 2);
  }

  /** Whether a row is at the bottom of the view, or no more are to be drawn. */
  #fillsView() {
    const { down, table } = this;
    const elements = table.list();
    const bottom = down.position + down.size;
    const isAtBottom = (/** @type {Element} */ row) => {
      const { top, height } = down.place(row);
      return top <= bottom + height && top + height >= bottom - 2;
    };
    return elements.slice(-LONGEST_WINDOW).some(isAtBottom) || !keepsRoomForMore(table.root, elements);
  }
}
