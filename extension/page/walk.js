// One walk of the rendered tree gives the page as lines of text and controls.

import { currentCutMargin } from './cuts.js';
import {
  childrenOf,
  collapseSpaces,
  ELEMENT_NODE,
  focusedElement,
  hasBox,
  isHiddenByStyle,
  ownElements,
  shadowOf,
  showsText,
  TEXT_NODE,
  UNRENDERED,
} from './dom.js';
import { drawnEditorParts, editContextOf } from './drawn-editors.js';
import { generatedText, itemLabel, itemNumbersOf, mayGenerateText } from './generated.js';
import { followsCell, GridRows, numberedChildrenOf } from './grids.js';
import { areasOf } from './image-maps.js';
import { selectorTest } from './kept-for-now.js';
import { forgetChangedLines, recallOrRead } from './kept-lines.js';
import { LineWriter } from './lines.js';
import { marksIn, NO_MARKS, STRUCK, withBrokenBars } from './marks.js';
import { LONGEST_NAME, labelsOf, markedTextOf, nameOf } from './names.js';
import { isBoxOf, looksBlank, mergeInto } from './noise.js';
import { isBlock, zoneOf } from './regions.js';
import { awaitsScroll } from './reveal.js';
import {
  CONTROL_ROLES,
  hasPointerCursor,
  isClickable,
  isEditingHost,
  isOperablePart,
  NAMED_BY_CONTENT,
  roleOf,
  shownRoleOf,
  TOGGLE_ROLES,
} from './roles.js';
import { scrollState, statesOf } from './states.js';
import { segmentsOf } from './steppers.js';
import { hasAddedListener, INLINE_LISTENERS } from './tracker-client.js';
import { noteUnwatchedReading } from './unwatched.js';

/** @import { Control, Gap, Piece, Zone } from '../shared/core-types.js' */
/** @import { Mark } from './marks.js' */

export const DEEPEST_NESTING = 1000;
/** Keeping a block takes room on the stack, which the deepest nesting needs. */
const DEEPEST_KEPT = 50;
const MOST_ELEMENTS = 500_000;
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
const NOT_PLAIN = `[role], [inert], [contenteditable], [draggable], [tabindex], [aria-expanded], [aria-haspopup], ${INLINE_LISTENERS}`;
const hasTellingAttribute = selectorTest(() => NOT_PLAIN);
const CELL_ROLES = new Set(['cell', 'gridcell', 'columnheader', 'rowheader']);

/**
 * What an element inherits from those around it.
 * @typedef {object} Context
 * @property {Zone} zone
 * @property {number} heading
 * @property {string | null} coveringName a control's name that already says the text here
 * @property {[control: Element, source: Element] | null} named whose name that is, and where its text is
 * @property {readonly Mark[]} marks
 * @property {boolean} inRow blocks don't break the line
 * @property {boolean} pointer
 * @property {boolean} inert behind a modal: text only
 * @property {boolean} inControl
 * @property {boolean} inShadow under a shadow root, whose changes and style sheets nothing watches
 * @property {[Element, Control] | null} wrapper the control around it
 */

/**
 * What has been read of an element, since each read of a style costs about a microsecond.
 * @typedef {{ tag: string, plain: boolean, style: CSSStyleDeclaration, display: string, visible: boolean }} StyleFacts
 */

/** @param {Element} control a form control that the page may have hidden behind its label */
function isShownByLabel(control) {
  return control.matches('input[type=checkbox], input[type=radio], input[type=file]') && labelsOf(control).some(hasBox);
}

/** From 1 to 6, or 0 if the page gives a number that is no level. @param {Element} heading */
function headingLevel(heading) {
  const level = Number(heading.getAttribute('aria-level') ?? heading.localName[1]) || 2;
  return Number.isInteger(level) && level > 0 ? Math.min(level, 6) : 0;
}

export class Walk {
  writer = new LineWriter();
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
  /** The modal, once it has been walked. @type {Element | null} */
  skipped = null;
  editorParts = drawnEditorParts();
  /** Controls whose names hide raised, lowered or struck text. @type {Map<Element, { source: Element, struck: boolean }>} */
  markedNames = new Map();
  /** @type {Map<Element, number>} */
  itemNumbers = new Map();
  keepsLines = false;

  /** @param {number} limitMs */
  constructor(limitMs) {
    this.deadline = performance.now() + limitMs;
  }

  /** The modal comes first, and is left out of the rest. @param {Element | null} modal */
  visitPage(modal) {
    this.keepsLines = forgetChangedLines([[this.focused], [modal], [...this.editorParts.keys()]]);
    if (modal) this.visitRoot(modal, 'modal', false);
    this.skipped = modal;
    if (document.documentElement) this.visitRoot(document.documentElement, 'text', modal?.matches(':modal') ?? false);
  }

  /** @param {Context} context */
  breakLine(context) {
    if (context.inRow || context.coveringName !== null) this.writer.add(' ', context);
    else this.writer.endLine();
  }

  /** @param {string} text @param {CSSStyleDeclaration} style @param {Context} context */
  addText(text, style, context) {
    const { writer } = this;
    const own = context.inRow ? withBrokenBars(text) : text;
    const spacesMatter = own.includes('\n') || (!writer.line && /^\s/.test(own));
    const collapse = spacesMatter ? style.whiteSpaceCollapse : 'collapse';
    if (collapse === 'collapse') return writer.add(own, context);
    // A row is one line, unless that would run the lines of a program together.
    const isCode = context.inRow && own.trim().includes('\n') && /monospace/.test(style.fontFamily);
    own.split('\n').forEach((part, index) => {
      if (index > 0 && isCode) writer.endLine();
      else if (index > 0) this.breakLine(context);
      if (index > 0 && !writer.prefix.trim()) writer.prefix = '';
      if (collapse === 'preserve-breaks') writer.add(part, context);
      else writer.addIndented(part, context);
    });
  }

  /** @param {Element} element @param {string} role @param {Context} context */
  addControl(element, role, context) {
    const name = nameOf(element, role);
    if (this.listed.has(element)) return name;
    this.listed.add(element);
    if (context.inert) {
      this.writer.add(` ${name} `, context);
      return name;
    }
    /** @type {Control} */
    const control = [0, role, name, statesOf(element, role, name, this.focused)];
    if (context.marks.includes(STRUCK)) control[3].struck = true;
    if (context.wrapper && mergeInto(context.wrapper, element, control)) return name;
    this.controls.push([element, control]);
    this.writer.add(control, context);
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
      // The part of a list that shows its choice has been merged into the list.
      if (role === 'textbox' && context.wrapper?.[1][1] === 'combobox' && !this.lastControl(element)) return context;
      if (!NAMED_BY_CONTENT.has(role)) this.writer.add(' ', context);
      const choice = role === 'combobox' ? this.lastControl(element)?.[1][3].value : null;
      const said = NAMED_BY_CONTENT.has(role) && name.length <= LONGEST_NAME ? name : choice;
      const coveringName = typeof said === 'string' ? said : null;
      const wrapper = NAMED_BY_CONTENT.has(role) || role === 'combobox' ? this.lastControl(element) : null;
      const inControl = NAMED_BY_CONTENT.has(role);
      return { ...context, coveringName, named: [element, element], pointer: true, inControl, wrapper };
    }
    if (tag === 'label') noteUnwatchedReading();
    if (tag === 'label' && element instanceof HTMLLabelElement && element.control) {
      const { control } = element;
      if (!hasBox(control) && isShownByLabel(control)) this.addControl(control, roleOf(control), context);
      if (hasBox(control) || isShownByLabel(control)) {
        return { ...context, coveringName: nameOf(control, roleOf(control)), named: [control, element], pointer: true };
      }
    }
    const pointer = context.inControl || hasPointerCursor(style);
    const scrolled = display === 'inline' ? '' : scrollState(element, style);
    if (scrolled) noteUnwatchedReading();
    const startsPointer = pointer && !context.pointer;
    const mayBeClickable = !context.inControl && (startsPointer || !plain);
    const isPart = !plain && isOperablePart(element, role);
    // A row that takes clicks is a `clickable`, whatever else it can do.
    const clickable = mayBeClickable && (!isPart || role === 'row') && isClickable(element, startsPointer);
    if ((clickable || isPart) && hasBox(element)) {
      const isNoise = !isPart && (isBoxOf(element, this.controls.at(-1)) || (!startsPointer && looksBlank(element)));
      if (isNoise) return { ...context, pointer };
      const name = this.addControl(element, clickable ? 'clickable' : role, context);
      const hasLines = role === 'row' || role === 'application' || tag === 'pre' || element.querySelector('pre');
      const coveringName = name.length <= LONGEST_NAME && !hasLines ? name : null;
      const wrapper = clickable ? this.lastControl(element) : null;
      return { ...context, coveringName, named: [element, element], pointer, wrapper };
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
    const editorInput = this.editorParts.get(element);
    if (editorInput) this.addControl(editorInput, 'textbox', outer);
    if (editorInput !== undefined) return;
    const style = getComputedStyle(element);
    const display = style.display;
    const plain =
      PLAIN_TAGS.has(tag) && !editContextOf(element) && !hasTellingAttribute(element) && !hasAddedListener(element);
    // A host's own style sheet may hide it, so the asking must count as an unwatched reading.
    if (this.keepsLines) shadowOf(element);
    if (display === 'none' || (!plain && element.hasAttribute('inert'))) return;
    if (tag === 'br') return this.breakLine(outer);
    // A transparent input over a drawn one is how pages style checkboxes and uploads.
    const styledOver =
      (tag === 'input' || tag === 'select') &&
      (isShownByLabel(element) ||
        segmentsOf(element).length > 0 ||
        element.matches('select, [type=checkbox], [type=radio], [type=file], [type=range]'));
    if (!styledOver && isHiddenByStyle(element, style, display)) return this.noteHidden(element, style, outer);
    // Its picture lists it.
    if (tag === 'area') return;

    const role = plain ? '' : roleOf(element);
    const cell = display === 'table-cell' || CELL_ROLES.has(role);
    const block = !display.startsWith('inline') && display !== 'contents' && !display.startsWith('ruby');
    const breaks = block && !cell && (!inFlexRow || role === 'heading' || role === 'row');
    if (cell && outer.inRow && followsCell(element)) this.writer.addCellBar(outer);
    else if (breaks || (cell && !outer.inRow)) this.breakLine(outer);
    else if (display !== 'inline' && display !== 'contents') this.writer.add(' ', outer);

    const zone = block || !plain ? zoneOf(element, role, outer.zone) : outer.zone;
    let context = zone === outer.zone ? outer : { ...outer, zone };
    if (role === 'heading') context = { ...context, heading: headingLevel(element) };
    // A table inside a row means that the outer one is only there for layout.
    else if (role === 'row' || display === 'table-row')
      context = { ...context, inRow: !element.querySelector('table, h1, h2, h3, pre') };

    const marks = marksIn(element, style, display, context.marks);
    if (marks !== context.marks) context = { ...context, marks };

    const { writer } = this;
    const facts = { tag, plain, style, display, visible: style.visibility === 'visible' };
    const startOfRow = role === 'row' && context.inRow ? this.gridRows.get(element) : undefined;
    if (startOfRow) {
      writer.endLine(startOfRow);
      writer.addCellBar(context);
    }
    if (tag === 'ol' && element instanceof HTMLOListElement)
      for (const [item, number] of itemNumbersOf(element)) this.itemNumbers.set(item, number);
    const number = display === 'list-item' && facts.visible ? this.itemNumbers.get(element) : undefined;
    if (number !== undefined && !writer.line) writer.prefix += itemLabel(number, style.listStyleType);
    const firstLine = writer.lines.length - (writer.line ? 1 : 0);
    const inner = facts.visible ? this.enter(element, role, facts, context) : context;
    if (inner && !LEAVES.has(tag)) {
      const endsItsLine = breaks && !outer.inRow && outer.coveringName === null;
      if (endsItsLine && depth < DEEPEST_KEPT && this.mayKeep(element, inner))
        recallOrRead(this, element, inner, this.visitChildren.bind(this, element, facts, inner, depth));
      else this.visitChildren(element, facts, inner, depth);
    }
    if (tag === 'img' && facts.visible && element instanceof HTMLImageElement) this.addAreas(element, context);
    if (number !== undefined || (breaks && writer.prefix && !writer.prefix.trim())) writer.prefix = '';
    if (role === 'row' && writer.line) this.gridRows.set(element, writer.line);
    if (block && !startOfRow && isBlock(element, role, writer.lines.length - firstLine))
      this.blocks.push([firstLine, writer.lines.length]);
    if (breaks) this.breakLine(outer);
    else if (display !== 'inline' && display !== 'contents') this.writer.add(' ', outer);
  }

  /** Its text stays out, as nothing shows that it will appear. @param {Element} element @param {CSSStyleDeclaration} style @param {Context} context */
  noteHidden(element, style, context) {
    if (style.opacity !== '0' || context.inert || !element.textContent?.trim() || !awaitsScroll(element, style)) return;
    this.breakLine(context);
    const role = shownRoleOf(element);
    /** @type {Control} */
    const control = [0, role, nameOf(element, role), { hidden: 'may appear when scrolled to' }];
    this.controls.push([element, control]);
    this.writer.add(control, context);
    this.breakLine(context);
  }

  /** @param {HTMLImageElement} image @param {Context} context */
  addAreas(image, context) {
    if (image.useMap) noteUnwatchedReading();
    for (const area of areasOf(image)) {
      if (/^(link|button|clickable)$/.test(shownRoleOf(area))) this.addControl(area, shownRoleOf(area), context);
    }
  }

  /** Whether what is in a block owes nothing to the lines and controls around it. @param {Element} element @param {Context} context */
  mayKeep(element, { inShadow, inControl, coveringName, wrapper, marks }) {
    if (!this.keepsLines || inShadow || inControl || coveringName !== null || wrapper || marks !== NO_MARKS)
      return false;
    if (this.writer.line || this.writer.prefix || !element.firstElementChild) return false;
    // A checkbox may claim what follows it as its drawn box, and a numbered row may go on elsewhere.
    return !TOGGLE_ROLES.has(this.controls.at(-1)?.[1][1] ?? '') && !element.hasAttribute('aria-rowindex');
  }

  /**
   * @param {Element} element
   * @param {StyleFacts} facts
   * @param {Context} context
   * @param {number} depth
   */
  visitChildren(element, facts, context, depth) {
    const generates = mayGenerateText(element);
    if (generates) this.addGenerated(generatedText(element, '::before'), context);
    this.visitNodes(element, facts, context, depth);
    if (generates) this.addGenerated(generatedText(element, '::after'), context);
  }

  /** @param {string} text @param {Context} context */
  addGenerated(text, context) {
    if (text && !this.isInName(text, context)) this.writer.add(text, context);
  }

  /** Whether a control's name has said the text already. @param {string} text @param {Context} context */
  isInName(text, { coveringName, named, marks }) {
    if (coveringName === null) return false;
    if (text !== coveringName && !coveringName.toUpperCase().includes(collapseSpaces(text).toUpperCase())) return false;
    if (named && marks.length > 0 && /\S/.test(text)) {
      const struck = marks.includes(STRUCK) && collapseSpaces(text).length === coveringName.length;
      this.markedNames.set(named[0], { source: named[1], struck });
      // The marked name is made after the walk, and may be cut.
      if (currentCutMargin() > 0) noteUnwatchedReading();
    }
    return true;
  }

  /**
   * @param {Element} element
   * @param {StyleFacts} facts
   * @param {Context} context
   * @param {number} depth
   */
  visitNodes(element, { tag, style, display, visible }, context, depth) {
    /** @type {boolean | undefined} */
    let shown;
    const addText = (/** @type {string} */ text) => {
      if (!text || this.isInName(text, context)) return;
      const isBlank = !/\S/.test(text);
      if (!isBlank) shown ??= visible && showsText(style);
      if (isBlank || shown) this.addText(text, style, context);
    };
    const root = shadowOf(element);
    const inner = root ? { ...context, inShadow: true } : context;
    const isOrdinary = !root && tag !== 'slot' && tag !== 'details';
    // Handing a script a text node costs more than handing it the text.
    if (isOrdinary && !element.firstElementChild) return addText(element.textContent ?? '');
    const inFlexRow =
      display.endsWith('flex') && style.flexDirection.startsWith('row') && element.childElementCount < 12;
    for (const child of (isOrdinary && numberedChildrenOf(element)) || childrenOf(element)) {
      const type = child.nodeType;
      if (type === ELEMENT_NODE) this.visit(/** @type {Element} */ (child), inner, depth + 1, inFlexRow);
      else if (type === TEXT_NODE) addText(child.nodeValue ?? '');
    }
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
    this.visit(
      root,
      {
        zone,
        heading: 0,
        coveringName: null,
        named: null,
        marks: NO_MARKS,
        inRow: false,
        pointer: false,
        inert,
        inControl: false,
        inShadow: false,
        wrapper: null,
      },
      0,
      false,
    );
    this.writer.endLine();
  }

  /** A name stays as Chrome has it, so that striking an item doesn't make it another control. A state has the marks. */
  addMarkedNames() {
    for (const [element, [, , name, states]] of this.markedNames.size > 0 ? this.controls : []) {
      const marked = this.markedNames.get(element);
      if (marked?.struck) states.struck = true;
      const reads = marked && !states.struck ? markedTextOf(marked.source) : '';
      // A footnote's number is set apart by being a link.
      if (/[\^_]\{|~~/.test(reads) && reads !== `^{${name}}`) states.reads = reads;
    }
  }
}
