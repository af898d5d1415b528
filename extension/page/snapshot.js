// One walk of the rendered tree gives the page as lines of text and controls. The core words and compares them.

import { truncate } from './cuts.js';
import {
  childrenOf,
  collapseSpaces,
  focusedElement,
  hasBox,
  isHiddenByStyle,
  isSeen,
  liveRoots,
  ownElements,
  shadowOf,
  shadowRoots,
  showsText,
  UNRENDERED,
} from './dom.js';
import { GridRows, numberedRowsOf } from './grids.js';
import { LONGEST_NAME, labelsOf, nameOf, textOf } from './names.js';
import { isBoxOf, looksBlank, mergeInto } from './noise.js';
import { refsFor } from './refs.js';
import { isBlock, zoneOf } from './regions.js';
import { CONTROL_ROLES, hasPointerCursor, isClickable, isEditingHost, NAMED_BY_CONTENT, roleOf } from './roles.js';
import { scrollState, statesOf } from './states.js';
import { hasAddedListener, INLINE_LISTENERS, updateListeners } from './tracker-client.js';

/** @import { Control, Gap, Piece, ReadLine, Zone } from '../shared/core-types.js' */

export const DEEPEST_NESTING = 1000;
const { ELEMENT_NODE, TEXT_NODE } = Node;
const CUT_NAME = 30;
const MOST_ELEMENTS = 250_000;
const LONGEST_WALK_MS = 6000;
const LEAVES = new Set([
  'input',
  'select',
  'textarea',
  'img',
  'iframe',
  'frame',
  'video',
  'audio',
  'canvas',
  'progress',
  'meter',
  'object',
]);
/** Most of a large page is made of these, which have no role unless an attribute gives them one. */
const PLAIN_TAGS = new Set('div span p code pre section b i em strong small sup sub dl dt dd'.split(' '));
/** Attributes with which one of those tags may matter after all. */
const NOT_PLAIN = `[role], [inert], [contenteditable], [draggable], ${INLINE_LISTENERS}`;
const CELL_ROLES = new Set(['cell', 'gridcell', 'columnheader', 'rowheader']);

/**
 * What an element inherits from those around it.
 * @typedef {object} Context
 * @property {Zone} zone
 * @property {number} heading
 * @property {string | null} coveringName a control's name that already says the text here
 * @property {boolean} inRow blocks don't break the line
 * @property {boolean} pointer
 * @property {boolean} inert behind a modal: text only
 * @property {boolean} inControl
 * @property {[Element, Control] | null} wrapper the control around it
 */

/**
 * What has been read of an element, since each read of a style costs about a microsecond.
 * @typedef {{ tag: string, plain: boolean, style: CSSStyleDeclaration, display: string, visible: boolean }} StyleFacts
 */

/** The dialog that has the page to itself, if one is open. */
export function openModal() {
  const find = (/** @type {string} */ selector) => liveRoots().flatMap((root) => [...root.querySelectorAll(selector)]);
  const native = find('dialog:modal');
  const focused = native.find((dialog) => dialog.matches(':focus-within'));
  return focused ?? native.at(-1) ?? find('[aria-modal=true]').findLast(isSeen) ?? null;
}

/** @param {Element} control a form control that the page may have hidden behind its label */
function isShownByLabel(control) {
  return control.matches('input[type=checkbox], input[type=radio], input[type=file]') && labelsOf(control).some(hasBox);
}

/** From 1 to 6, or 0 if the page gives a number that is no level. @param {Element} heading */
function headingLevel(heading) {
  const level = Number(heading.getAttribute('aria-level') ?? heading.localName[1]) || 2;
  return Number.isInteger(level) && level > 0 ? Math.min(level, 6) : 0;
}

class Walk {
  /** @type {ReadLine[]} */
  lines = [];
  /** What is in the line that is being filled. @type {Piece[] | null} */
  line = null;
  /** The first line and the end of each row, card and section. @type {[number, number][]} */
  blocks = [];
  /** @type {[Element, Control][]} */
  controls = [];
  /** @type {Set<Element>} */
  listed = new Set();
  /** The line of each row. @type {GridRows<Piece[]>} */
  gridRows = new GridRows();
  /** @type {Gap | null} */
  cut = null;
  elements = 0;
  focused = focusedElement();
  deadline = performance.now() + LONGEST_WALK_MS;
  /** One query finds these faster than each element can be asked. @type {Set<Element>} */
  notPlain = new Set();
  /** The modal, once it has been walked. @type {Element | null} */
  skipped = null;

  /** @param {string | Control} piece @param {Context} context */
  add(piece, context) {
    if (!this.line) {
      if (typeof piece === 'string' && !/\S/.test(piece)) return;
      this.line = [];
      this.lines.push([context.zone, context.heading, this.line]);
    }
    const last = this.line.length - 1;
    if (typeof piece === 'string' && typeof this.line[last] === 'string') this.line[last] += piece;
    else this.line.push(piece);
  }

  /** @param {Context} context */
  breakLine(context) {
    if (context.inRow || context.coveringName !== null) this.add(' ', context);
    else this.line = null;
  }

  /** @param {string} text @param {boolean} keepsBreaks @param {Context} context */
  addText(text, keepsBreaks, context) {
    if (!keepsBreaks) return this.add(text, context);
    text.split('\n').forEach((part, index) => {
      if (index > 0) this.breakLine(context);
      this.add(part, context);
    });
  }

  /** @param {Element} element @param {string} role @param {Context} context */
  addControl(element, role, context) {
    const name = nameOf(element, role);
    if (this.listed.has(element)) return name;
    this.listed.add(element);
    if (context.inert) {
      this.add(` ${name} `, context);
      return name;
    }
    /** @type {Control} */
    const control = [0, role, name, statesOf(element, role, name, this.focused)];
    if (context.wrapper && mergeInto(context.wrapper, element, control)) return name;
    this.controls.push([element, control]);
    this.add(control, context);
    return name;
  }

  /** @param {Element} element @returns {[Element, Control] | null} the control that was listed last, if it is this element's */
  lastControl(element) {
    const last = this.controls.at(-1);
    return last?.[0] === element ? last : null;
  }

  /**
   * Lists the element if it has a ref, and says what its children inherit.
   * @param {Element} element
   * @param {string} role
   * @param {StyleFacts} facts
   * @param {Context} context
   * @returns {Context | null} null if its children have nothing to add
   */
  enter(element, role, { tag, plain, style, display }, context) {
    if (CONTROL_ROLES.has(role) || role === 'document') {
      const name = this.addControl(element, role, context);
      if (role === 'textbox' && isEditingHost(element)) return null;
      if (!NAMED_BY_CONTENT.has(role)) this.add(' ', context);
      const coveringName = NAMED_BY_CONTENT.has(role) && name.length <= LONGEST_NAME ? name : null;
      const wrapper = NAMED_BY_CONTENT.has(role) || role === 'combobox' ? this.lastControl(element) : null;
      return { ...context, coveringName, pointer: true, inControl: NAMED_BY_CONTENT.has(role), wrapper };
    }
    if (tag === 'label' && element instanceof HTMLLabelElement && element.control) {
      const { control } = element;
      if (!hasBox(control) && isShownByLabel(control)) this.addControl(control, roleOf(control), context);
      if (hasBox(control) || isShownByLabel(control)) {
        return { ...context, coveringName: nameOf(control, roleOf(control)), pointer: true };
      }
    }
    const pointer = context.inControl || hasPointerCursor(style);
    const scrolled = display === 'inline' ? '' : scrollState(element, style);
    const startsPointer = pointer && !context.pointer;
    const mayBeClickable = !context.inControl && (startsPointer || !plain);
    if (mayBeClickable && isClickable(element, startsPointer) && hasBox(element)) {
      if (isBoxOf(element, this.controls.at(-1)) || (!pointer && looksBlank(element))) return { ...context, pointer };
      const name = this.addControl(element, 'clickable', context);
      const whole = name.length <= LONGEST_NAME && role !== 'row';
      return { ...context, coveringName: whole ? name : null, pointer, wrapper: this.lastControl(element) };
    }
    if ((role === 'img' || tag === 'svg' || tag === 'canvas') && !context.inControl) {
      if (nameOf(element, role) || tag === 'canvas') this.addControl(element, role || 'generic', context);
    } else if (scrolled || role === 'dialog' || role === 'alertdialog') {
      this.addControl(element, role || 'generic', context);
      const control = this.lastControl(element)?.[1];
      if (scrolled && control) control[3].scrollable = scrolled;
      this.breakLine(context);
    }
    return pointer === context.pointer ? context : { ...context, pointer };
  }

  /**
   * @param {Element} element
   * @param {Context} outer
   * @param {number} depth
   * @param {boolean} inFlexRow its parent lays its children out in a row
   */
  visit(element, outer, depth, inFlexRow) {
    const tag = element.localName;
    if (UNRENDERED.has(tag) || element === this.skipped || ownElements.has(element) || this.hitsLimit(depth)) return;
    const style = getComputedStyle(element);
    const display = style.display;
    const plain = PLAIN_TAGS.has(tag) && !this.notPlain.has(element) && !hasAddedListener(element);
    if (display === 'none' || (!plain && element.hasAttribute('inert'))) return;
    if (tag === 'br') return this.breakLine(outer);
    // A transparent input over a drawn one is how pages style checkboxes and uploads.
    const styledOver =
      (tag === 'input' || tag === 'select') &&
      (isShownByLabel(element) || element.matches('select, [type=checkbox], [type=radio], [type=file], [type=range]'));
    if (!styledOver && isHiddenByStyle(element, style, display)) return;

    const role = plain ? '' : roleOf(element);
    const cell = display === 'table-cell' || CELL_ROLES.has(role);
    const block = !display.startsWith('inline') && display !== 'contents' && !display.startsWith('ruby');
    const breaks = block && !cell && (!inFlexRow || role === 'heading' || role === 'row');
    if (cell && outer.inRow && element.previousElementSibling) this.add(' | ', outer);
    else if (breaks || (cell && !outer.inRow)) this.breakLine(outer);
    else if (display !== 'inline' && display !== 'contents') this.add(' ', outer);

    const zone = block || !plain ? zoneOf(element, role, outer.zone) : outer.zone;
    let context = zone === outer.zone ? outer : { ...outer, zone };
    if (role === 'heading') context = { ...context, heading: headingLevel(element) };
    // A table inside a row means that the outer one is only there for layout.
    else if (role === 'row' || display === 'table-row')
      context = { ...context, inRow: !element.querySelector('table, h1, h2, h3, pre') };

    const facts = { tag, plain, style, display, visible: style.visibility === 'visible' };
    const startOfRow = role === 'row' && context.inRow ? this.gridRows.get(element) : undefined;
    if (startOfRow) {
      this.line = startOfRow;
      this.add(' | ', context);
    }
    const firstLine = this.lines.length - (this.line ? 1 : 0);
    const inner = facts.visible ? this.enter(element, role, facts, context) : context;
    if (inner && !LEAVES.has(tag)) this.visitChildren(element, facts, inner, depth);
    if (role === 'row' && this.line) this.gridRows.set(element, this.line);
    if (block && !startOfRow && isBlock(element, role, this.lines.length - firstLine))
      this.blocks.push([firstLine, this.lines.length]);
    if (breaks) this.breakLine(outer);
    else if (display !== 'inline' && display !== 'contents') this.add(' ', outer);
  }

  /**
   * @param {Element} element
   * @param {StyleFacts} facts
   * @param {Context} context
   * @param {number} depth
   */
  visitChildren(element, { tag, style, display, visible }, context, depth) {
    /** @type {boolean | undefined} */
    let shown;
    const addText = (/** @type {string} */ text) => {
      if (
        text === context.coveringName ||
        context.coveringName?.toUpperCase().includes(collapseSpaces(text).toUpperCase())
      )
        return;
      const isBlank = !/\S/.test(text);
      if (!isBlank) shown ??= visible && showsText(style);
      if (isBlank || shown) this.addText(text, text.includes('\n') && style.whiteSpaceCollapse !== 'collapse', context);
    };
    const root = shadowOf(element);
    if (root) this.findNotPlain(root);
    const isOrdinary = !root && tag !== 'slot' && tag !== 'details';
    // Handing a script a text node costs more than handing it the text.
    if (isOrdinary && !element.firstElementChild) return addText(element.textContent ?? '');
    const inFlexRow =
      display.endsWith('flex') && style.flexDirection.startsWith('row') && element.childElementCount < 12;
    const visitChild = (/** @type {Node} */ child) => {
      const type = child.nodeType;
      if (type === ELEMENT_NODE) this.visit(/** @type {Element} */ (child), context, depth + 1, inFlexRow);
      else if (type === TEXT_NODE) addText(child.nodeValue ?? '');
    };
    const children = isOrdinary ? numberedRowsOf(element) : childrenOf(element);
    if (children) return children.forEach(visitChild);
    for (let child = element.firstChild; child; child = child.nextSibling) visitChild(child);
  }

  /** @param {Node} root a document or a shadow root */
  findNotPlain(root) {
    for (const element of /** @type {Document} */ (root).querySelectorAll(NOT_PLAIN)) this.notPlain.add(element);
  }

  /** @param {number} depth */
  hitsLimit(depth) {
    if (depth > DEEPEST_NESTING) this.cut ??= { kind: 'too_deep', levels: DEEPEST_NESTING };
    if (++this.elements % 4096 === 0 && performance.now() > this.deadline) this.elements = MOST_ELEMENTS;
    if (this.elements >= MOST_ELEMENTS) this.cut = { kind: 'too_large' };
    return depth > DEEPEST_NESTING || this.elements >= MOST_ELEMENTS;
  }

  /** @param {Element} root @param {Zone} zone @param {boolean} inert */
  visitRoot(root, zone, inert) {
    this.line = null;
    for (const around of liveRoots()) this.findNotPlain(around);
    this.visit(
      root,
      { zone, heading: 0, coveringName: null, inRow: false, pointer: false, inert, inControl: false, wrapper: null },
      0,
      false,
    );
  }
}

/** @param {Element | null} within */
function walkPage(within) {
  const modal = within ? null : openModal();
  const walk = new Walk();
  if (modal) walk.visitRoot(modal, 'modal', false);
  walk.skipped = modal;
  const root = within ?? document.documentElement;
  if (root) walk.visitRoot(root, 'text', modal?.matches(':modal') ?? false);
  return walk;
}

/**
 * The page's lines, without refs.
 * @param {Element | null} within
 */
export function readLines(within) {
  updateListeners();
  const rootsKnown = shadowRoots.size;
  const walk = walkPage(within);
  // Listeners and dialogs inside a shadow root can be found only once the root has been.
  return shadowRoots.size > rootsKnown && (updateListeners() || openModal()) ? walkPage(within) : walk;
}

/** @param {[Element, Control][]} controls */
export function subjectsOf(controls) {
  return controls.map(([element, [, role, name]]) => ({ element, role, name }));
}

/**
 * @param {Element | null} within
 * @param {boolean} shown whether the caller will see all of it
 */
export function takeSnapshot(within, shown) {
  const { lines, blocks, controls, cut } = readLines(within);
  const refs = refsFor(subjectsOf(controls), { whole: within === null, shown });
  for (const [index, [element, control]] of controls.entries()) {
    const name = control[2];
    control[0] = refs[index] ?? 0;
    // A row's cells follow it, as does the whole text of a name that was cut.
    if (control[1] === 'clickable' && roleOf(element) === 'row' && name === textOf(element)) control[2] = '';
    else if (name.length > LONGEST_NAME && textOf(element).startsWith(name.slice(0, CUT_NAME)))
      control[2] = truncate(name, CUT_NAME);
  }
  return { lines, blocks, cut };
}

/** A line as plain words, with each control by its name. @param {ReadLine} line */
export function wordsOf([, , pieces]) {
  return collapseSpaces(pieces.map((piece) => (typeof piece === 'string' ? piece : piece[2])).join(''));
}
