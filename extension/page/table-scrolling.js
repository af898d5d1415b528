// Moves the box that a table's rows scroll in, and sees whether it holds more than is drawn.

import { encloses, selfAndAncestors } from './dom.js';
import { scrollRange } from './scrolling.js';

/** @import { Table } from './table-finding.js' */

/** A virtual list that draws its own scroll bar hides its overflow, and can be scrolled all the same. */
const LEAST_HIDDEN_RANGE = 40;

export class Scroller {
  /** @param {Element} row @param {boolean} across */
  constructor(row, across) {
    const scrolls = (/** @type {Element} */ box) => {
      const overflow = getComputedStyle(box)[across ? 'overflowX' : 'overflowY'];
      const least = overflow === 'hidden' ? LEAST_HIDDEN_RANGE : 1;
      return !box.matches('html, body') && /auto|scroll|hidden/.test(overflow) && scrollRange(box, across) > least;
    };
    const page = document.scrollingElement ?? document.documentElement;
    this.box = selfAndAncestors(row).drop(1).find(scrolls) ?? page;
    this.isPage = this.box === page;
    this.across = across;
  }

  get position() {
    return this.across ? this.box.scrollLeft : this.box.scrollTop;
  }

  get size() {
    return this.across ? this.box.clientWidth : this.box.clientHeight;
  }

  get isAtEnd() {
    return Math.abs(this.position) >= scrollRange(this.box, this.across) - 1;
  }

  /** Where an element is in all that scrolls. @param {Element} element */
  place(element) {
    const drawn = element.getClientRects().length > 0 ? element : (element.firstElementChild ?? element);
    const { top, left, height } = drawn.getBoundingClientRect();
    const edge = this.isPage ? 0 : this.box.getBoundingClientRect().top;
    return { top: top - edge + this.box.scrollTop, left, height };
  }

  /** @param {number} position @returns {boolean} whether it moved */
  moveTo(position) {
    const before = this.position;
    this.box.scrollTo({ [this.across ? 'left' : 'top']: position, behavior: 'instant' });
    return this.position !== before;
  }
}

/** Whether a box around the rows keeps room for many that are not there. @param {Element} root @param {Element[]} rows */
export function keepsRoomForMore(root, rows) {
  const [first, last] = [rows[0], rows.at(-1)];
  if (!first || !last) return false;
  const scroller = new Scroller(first, false);
  // Recycled rows are not in the order in which they are seen.
  const places = (rows.length > 500 ? [first, last] : rows).map((row) => scroller.place(row));
  const extent = Math.max(...places.map(({ top, height }) => top + height)) - Math.min(...places.map(({ top }) => top));
  const holdsOnlyTable = (/** @type {Element} */ box) => encloses(root, box) || box.textContent === root.textContent;
  const boxes = selfAndAncestors(first)
    .drop(1)
    .take(5)
    .filter((box) => !box.matches('html, body') && holdsOnlyTable(box));
  const slack = Math.max(300, (4 * extent) / rows.length);
  return boxes.some((box) => box.scrollHeight > extent + slack && box.scrollHeight > 1.2 * scroller.size);
}

/** The box to move across, if a grid says that it has more columns than are known. @param {Table} table @param {Element} row @param {number} known */
export function wayToMoreColumns(table, row, known) {
  const across = known > 0 && table.statedColumns() > known ? new Scroller(row, true) : null;
  return across?.isPage ? null : across;
}
