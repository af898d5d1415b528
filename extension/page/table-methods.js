// What the core can ask about tables, grids and lists of cards. wasm-core/src/chrome/tables.rs describes it.

import { elementOf } from './refs.js';
import { Refusal } from './refusal.js';
import { Collection } from './table-collection.js';
import { describedAt, describeTable, findTables, tableAt } from './table-finding.js';
import { isAnotherTables, isSpent, markOf } from './table-pagers.js';

/** @import { TableMethods } from '../shared/core-types.js' */
/** @import { Implementation } from '../shared/types.js' */

/** @type {Collection | null} */
let underWay = null;
/** The one whose rows were taken last. The page that follows it may be read several times. @type {Collection | null} */
let lastTaken = null;

function collectionUnderWay() {
  if (!underWay?.table.root.isConnected) throw new Refusal({ kind: 'removed' });
  return underWay;
}

/** @type {Implementation<TableMethods>} */
export const tableMethods = {
  findTables: ({ like }) => findTables(like).map(describeTable),
  tableAt({ number }) {
    const table = tableAt(elementOf(number));
    return table ? describeTable(table) : null;
  },
  tableUnderWay: ({ agent }) =>
    underWay?.agent === agent && underWay === lastTaken && underWay.isStillShown()
      ? describeTable(underWay.table)
      : null,
  beginTable({ number, agent, afterNext }) {
    const table = describedAt(elementOf(number));
    if (!table) throw new Refusal({ kind: 'removed' });
    underWay = new Collection(table, agent, afterNext && lastTaken?.isContinuedBy(table) ? lastTaken.taken : 0);
  },
  readRows: ({ most }) => collectionUnderWay().advance(false, most),
  sweepRows: ({ most }) => collectionUnderWay().advance(true, most),
  takeRows({ most, maxBytes }) {
    lastTaken = collectionUnderWay();
    return lastTaken.take(most, maxBytes);
  },
  inspectNext({ number }) {
    const control = elementOf(number);
    const isAnothers = underWay !== null && isAnotherTables(control, underWay.table);
    return { disabled: isSpent(control), mark: markOf(control), isAnothers };
  },
};
