// One page of a table while it is collected: its rows, how far the work has got, and what has been handed over.

import { describe } from './refs.js';
import { pagerOf } from './table-pagers.js';
import { inSeenOrder, RowStore, withoutClocks } from './table-rows.js';
import { keepsRoomForMore, wayToMoreColumns } from './table-scrolling.js';
import { ROWS_BETWEEN_PAUSES, sweep } from './table-sweep.js';

/** @import { RowsMissing, Progress, Stage, TakenRows } from '../shared/core-types.js' */
/** @import { Row, Table } from './table-finding.js' */
/** @import { Work } from './table-sweep.js' */

/** The core gets an answer this often, so that it can stop. */
const SLICE_MS = 700;

/** @param {Table} table @param {RowStore} store @returns {Work} */
async function* readAsItStands(table, store) {
  const elements = inSeenOrder(table.list());
  let count = 0;
  for (const row of table.read(elements)) {
    store.put(store.ends[0]?.index === null ? count : (row.index ?? count), row);
    store.ends = [store.ends[0] ?? row, row];
    if (++count % ROWS_BETWEEN_PAUSES === 0) yield 'reading';
  }
  store.addColumns(table.columns());
  const lacksColumns = elements[0] && wayToMoreColumns(table, elements[0], store.columnCount);
  const lacksRows = keepsRoomForMore(table.root, elements) || table.statedRows() === Number.POSITIVE_INFINITY;
  return lacksRows || lacksColumns ? 'undrawn' : null;
}

/** FNV-1a. @param {Row['cells'][]} rows */
function digestOf(rows) {
  let hash = 0x811c9dc5;
  for (const text of rows.map((cells) => `${cells.join('\u001f')}\n`))
    for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return `${rows.length} ${hash}`;
}

export class Collection {
  #store = new RowStore();
  /** @type {{ scrolls: boolean, steps: Work, end?: { lack: RowsMissing | null } } | null} */
  #work = null;
  /** How many rows are wanted, with those that have been taken. */
  #wanted = 0;
  /** @type {Row['cells'][]} */
  #rows = [];

  /** @param {Table} table @param {string} agent @param {number} taken how many of its rows have been handed over already */
  constructor(table, agent, taken) {
    this.table = table;
    this.agent = agent;
    this.taken = taken;
  }

  /** Whether the rows that were looked at last are still there, and say the same. */
  isStillShown() {
    const isSame = (/** @type {Row} */ { element, cells }) =>
      element.isConnected && [...this.table.read([element])][0]?.cells.every((text) => cells.includes(text));
    return this.table.root.isConnected && this.#store.ends.every(isSame);
  }

  /** Whether `table` is this one with more rows below, as after "Load more". @param {Table} table */
  isContinuedBy(table) {
    const elements = table.list();
    const written = (/** @type {Row['cells'] | undefined} */ cells) => `${withoutClocks(cells).sort()}`;
    const isSameAt = (/** @type {number} */ index) =>
      written([...table.read(elements.slice(index, index + 1))][0]?.cells) === written(this.#rows[index]);
    // One that is virtual has none of its first rows drawn, but has stayed where it was.
    if (keepsRoomForMore(table.root, elements)) return this.table.root === table.root && this.isStillShown();
    return elements.length > this.taken && isSameAt(0) && isSameAt(this.taken - 1);
  }

  /** @param {boolean} scrolls @param {number} most @returns {Promise<Progress>} */
  async advance(scrolls, most) {
    this.#wanted = this.taken + most;
    if (this.#work?.scrolls !== scrolls) {
      this.#store = new RowStore();
      const steps = scrolls
        ? sweep(this.table, this.#store, () => this.#wanted)
        : readAsItStands(this.table, this.#store);
      this.#work = { scrolls, steps };
    }
    const [work, until] = [this.#work, performance.now() + SLICE_MS];
    while (!work.end) {
      const step = await work.steps.next();
      if (step.done) work.end = { lack: step.value };
      else if (step.value !== 'reading' || performance.now() > until) return this.#progress(step.value, null);
    }
    return this.#progress('ended', work.end.lack);
  }

  /** @param {Stage} stage @param {RowsMissing | null} lack @returns {Progress} */
  #progress(stage, lack) {
    this.#rows = this.#store.inOrder();
    const { next, previous, total, isAtEnd } =
      stage === 'ended' || stage === 'has_enough' ? pagerOf(this.table, this.#rows.length) : {};
    const stated = this.table.statedRows() || total || 0;
    return {
      stage,
      waiting: Math.max(0, this.#rows.length - this.taken),
      digest: stage === 'reading' ? '' : digestOf(this.#rows),
      looseDigest: stage === 'reading' ? '' : digestOf(this.#rows.map(withoutClocks)),
      isUneven: this.table.isUneven(),
      saysMoreFollow: isAtEnd === false,
      lack: lack ?? (this.#store.hasLoading ? 'unloaded' : null),
      statedCount: Number.isFinite(stated) && stated > 0 ? stated : null,
      next: next ? describe(next) : null,
      hasEarlierPage: previous !== undefined,
    };
  }

  /** @param {number} most @param {number} maxBytes @returns {TakenRows} */
  take(most, maxBytes) {
    const [all, names] = [this.#rows, this.#store.columns];
    const width = all.reduce((widest, cells) => Math.max(widest, cells.length), names.length);
    const isDrawn = (/** @type {number} */ column) => column in names || all.some((cells) => column in cells);
    const drawn = [...Array(width).keys()].filter(isDrawn);
    const dense = (/** @type {Row['cells']} */ cells) => drawn.map((column) => cells[column] ?? '');
    const rows = [];
    for (let bytes = 0; rows.length < most && bytes < maxBytes && this.taken < all.length; this.taken++) {
      const row = dense(all[this.taken] ?? []);
      bytes += row.reduce((sum, text) => sum + text.length + 3, 0);
      rows.push(row);
    }
    const columns = drawn.map((column, index) => names[column] ?? `column ${index + 1}`);
    return { columns, rows, footer: this.table.footer().map(dense), left: Math.max(0, all.length - this.taken) };
  }
}
