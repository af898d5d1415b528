// Finds a document's tables, grids and lists of cards.

import { truncate } from './cuts.js';
import { allElements, collapseSpaces, encloses, isMatch, isSeen, parentOf, selfAndAncestors } from './dom.js';
import { PAGE_MENUS } from './furniture.js';
import { nameOf } from './names.js';
import { describe } from './refs.js';
import { HEADINGS } from './roles.js';
import { ownShownText } from './shown-text.js';
import { readCards, shapeOfList } from './table-cards.js';
import { GRID, ROW, readGrid } from './table-grids.js';

/** @import { FoundTable } from '../shared/core-types.js' */

/**
 * @typedef {object} Row
 * @property {Element} element
 * @property {(string | undefined)[]} cells by column, with holes for those that are not drawn
 * @property {number | null} index its place in the whole table, if it says so
 */
/**
 * @typedef {object} Table
 * @property {Element} root
 * @property {boolean} isCards
 * @property {string} shape
 * @property {() => (string | undefined)[]} columns
 * @property {() => Element[]} list the rows that are drawn now, without header and footer
 * @property {(rows: Element[]) => Iterable<Row>} read
 * @property {() => Row['cells'][]} footer
 * @property {() => boolean} isUneven whether values may be under the wrong columns, for want of names
 * @property {() => number} statedRows NaN unless it says, as with the columns
 * @property {() => number} statedColumns
 */

const TABLE_TITLES = `${HEADINGS}, legend, figcaption`;
const MOST_TABLES = 100;
const UNASKED = { cards: 3, fields: 2 };
const POINTED_AT = { cards: 1, fields: 1 };
/** A list within a card is one of its fields, unless there are so few cards that they are sections. */
const MOST_SECTIONS = 4;

/** Those that were last described, since a root alone doesn't say how it is read. @type {WeakMap<Element, Table>} */
const described = new WeakMap();

/** @param {Element[]} elements */
function gridsAmong(elements) {
  /** @type {Table[]} */
  const grids = [];
  for (const element of elements) {
    if (grids.length >= MOST_TABLES || !isMatch(element, GRID) || element.closest(PAGE_MENUS) || !isSeen(element))
      continue;
    // A table within another is a part of it, unless it is in one of its rows.
    const around = selfAndAncestors(parentOf(element)).find(
      (at) => isMatch(at, ROW) || grids.some(({ root }) => root === at),
    );
    if (around && !isMatch(around, ROW)) continue;
    const grid = readGrid(element);
    if (grid.list().length > 0 || grid.columns().length > 0) grids.push(grid);
  }
  // One that holds another and has no header only lays the page out.
  return grids.filter(
    (grid) => grid.columns().length > 0 || !grids.some((other) => other !== grid && encloses(grid.root, other.root)),
  );
}

/** @param {Element[]} elements @param {Table[]} grids */
function listsAmong(elements, grids) {
  /** @type {Table[]} */
  const lists = [];
  /** @type {Set<Element | null>} */
  const closed = new Set(grids.map(({ root }) => root));
  for (const element of elements) {
    if (closed.has(element) || closed.has(parentOf(element)) || isMatch(element, PAGE_MENUS)) {
      closed.add(element);
      continue;
    }
    const list = element.childElementCount > 1 && lists.length < MOST_TABLES ? readCards(element, UNASKED) : null;
    const count = list?.list().length ?? 0;
    if (!list || count < UNASKED.cards || !isSeen(element) || grids.some(({ root }) => encloses(element, root)))
      continue;
    lists.push(list);
    if (count > MOST_SECTIONS) closed.add(element);
  }
  return lists;
}

/** @param {string | null} like a shape */
export function findTables(like) {
  const elements = allElements();
  if (like?.startsWith('cards')) {
    const boxes = elements.filter((box) => like.startsWith(`cards ${box.localName}.`) && shapeOfList(box) === like);
    return boxes.filter(isSeen).flatMap((box) => readCards(box, POINTED_AT) ?? []);
  }
  const grids = gridsAmong(elements);
  return like ? grids.filter(({ shape }) => shape === like) : [...grids, ...listsAmong(elements, grids)];
}

/** @param {Element} element @returns {Table | null} */
export function tableAt(element) {
  const all = findTables(null);
  const around = selfAndAncestors(element)
    .flatMap((at) => all.filter(({ root }) => root === at))
    .next().value;
  const inside = all.filter(({ root }) => encloses(element, root));
  const heading = element.closest(TABLE_TITLES);
  const titled = all.find(({ root }) => heading && headingOf(root) === heading);
  const own = () => (element.childElementCount > 1 ? readCards(element, POINTED_AT) : null);
  const list = element.closest('ul, ol');
  return inside[0] ?? around ?? titled ?? own() ?? (list && readCards(list, POINTED_AT));
}

/** The last heading before it, unless another table comes between. @param {Element} root */
export function headingOf(root) {
  for (const around of selfAndAncestors(root).take(8)) {
    for (let before = around.previousElementSibling; before; before = before.previousElementSibling) {
      const last = isMatch(before, `${TABLE_TITLES}, ${GRID}`)
        ? before
        : [...before.querySelectorAll(`${TABLE_TITLES}, ${GRID}`)].at(-1);
      if (last) return isMatch(last, TABLE_TITLES) ? last : null;
    }
  }
  return null;
}

/** @param {Table} table @returns {FoundTable} */
export function describeTable(table) {
  const { root, isCards, shape } = table;
  described.set(root, table);
  const label = root.querySelector(':scope > caption') ?? headingOf(root);
  const hasOwnName = root.matches('[aria-label], [aria-labelledby]');
  const title = hasOwnName || !label ? nameOf(root, 'table') : ownShownText(label, () => false);
  const columns = Array.from(table.columns().slice(0, 30), (name) => truncate(collapseSpaces(name ?? ''), 60));
  return {
    control: describe(root),
    title: truncate(title, 100),
    columns,
    rowCount: table.list().length,
    isCards,
    shape,
  };
}

/** @param {Element} root */
export function describedAt(root) {
  return described.get(root);
}
