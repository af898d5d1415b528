// Collects text and controls into the lines of a snapshot.

import { closerOf, NO_MARKS } from './marks.js';

/** @import { Control, Piece, ReadLine, Zone } from '../shared/core-types.js' */
/** @import { Mark } from './marks.js' */

/** @typedef {{ zone: Zone, heading: number, marks: readonly Mark[] }} Setting */

export class LineWriter {
  /** @type {ReadLine[]} */
  lines = [];
  /** What is in the line that is being filled. @type {Piece[] | null} */
  line = null;
  /** The marks that are open at its end. */
  #open = NO_MARKS;
  /** What the next line starts with, if one comes: the indentation of code, or an item's number. */
  prefix = '';

  /** @param {string | Control} piece @param {Setting} setting */
  add(piece, setting) {
    if (typeof piece !== 'string') {
      this.#closeMarks(0);
      this.#started(setting).push(piece);
    } else if (this.#open === setting.marks || !/\S/.test(piece)) this.#append(piece, setting);
    else {
      const differing = this.#open.findIndex((mark, index) => mark !== setting.marks[index]);
      const kept = differing < 0 ? this.#open.length : differing;
      this.#closeMarks(kept);
      this.#append(piece.replace(/(?=\S)/, setting.marks.slice(kept).join('')), setting);
      this.#open = setting.marks;
    }
  }

  /** Text that keeps the spaces at the start of its line. @param {string} text @param {Setting} setting */
  addIndented(text, setting) {
    if (!this.line) this.prefix += text.slice(0, text.length - text.trimStart().length);
    this.add(text, setting);
  }

  /** @param {Setting} setting */
  addCellBar(setting) {
    this.#closeMarks(0);
    this.#append(' | ', setting);
  }

  /** @param {Piece[] | null} [next] an earlier line to go on with */
  endLine(next = null) {
    this.#closeMarks(0);
    this.line = next;
  }

  /** @param {Setting} setting */
  #started({ zone, heading }) {
    if (this.line) return this.line;
    this.line = this.prefix ? [this.prefix] : [];
    this.prefix = '';
    this.lines.push([zone, heading, this.line]);
    return this.line;
  }

  /** @param {string} text @param {Setting} setting */
  #append(text, setting) {
    const added = this.line ? text : text.trimStart();
    if (!added) return;
    const line = this.#started(setting);
    const last = line.length - 1;
    if (typeof line[last] === 'string') line[last] += added;
    else line.push(added);
  }

  /** @param {number} kept how many stay open */
  #closeMarks(kept) {
    if (this.#open.length <= kept || !this.line) return;
    const text = `${this.line.pop()}`;
    const words = text.trimEnd();
    this.line.push(words + this.#open.slice(kept).map(closerOf).reverse().join('') + text.slice(words.length));
    this.#open = kept > 0 ? this.#open.slice(0, kept) : NO_MARKS;
  }
}
