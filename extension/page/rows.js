// What tells a control from its look-alikes: its place in the tree, and the row that it is in.

import { childrenOf, collapseSpaces, elementsIn, isMatch, parentNodeOf, UNRENDERED } from './dom.js';
import { DIALOGS, ROWS, TITLES } from './roles.js';
import { isSecret } from './secrets.js';

const CLOCK_TEXT = /\d+:\d\d:\d\d|\b((about|almost|over|less than) )?(\d+ ?|an? (few )?)?[a-z]+ ago\b|\bjust now\b/gi;
const ROW_LEVELS = 12;
const PANE_LEVELS = 6;
const MOST_TEXTS = 24;
const DEEPEST_TEXT = 30;

/** @typedef {{ element: Element, role: string, name: string }} Subject */

/**
 * @typedef {object} Marks
 * @property {number} place
 * @property {string} kind look-alikes share it: their role, name and place
 * @property {Element | null} row
 * @property {boolean} inRow its texts say which record it acts on, so a change of them may make it another control
 * @property {string[]} texts of its row, or else the title of what it is in; for a link, its address
 * @property {string} clocks the running times in its row, which `texts` leaves out
 * @property {boolean} needsClocks another row has the same texts, so only the clocks tell which this is
 */

/** @typedef {{ texts: string[], clocks: string[] }} Gathered */

/** A number for each path of tag names. @type {Map<string, number>} */
const placeNumbers = new Map();
/** For each kind that has had look-alikes, how many levels up they were in sibling rows. A filter may leave just one. @type {Map<string, Set<number>>} */
const rowLevels = new Map();

/** @param {Element} element */
function containerOf(element) {
  const parent = parentNodeOf(element);
  if (parent instanceof Element) return parent;
  return parent instanceof ShadowRoot ? parent.host : null;
}

/** @param {Element} element @param {number} levels */
function containersOf(element, levels) {
  const containers = [];
  for (let at = containerOf(element); at && at !== document.body && containers.length < levels; at = containerOf(at)) {
    containers.push(at);
  }
  return containers;
}

/** Where a link leads, if anywhere. @param {Element} element */
export function addressOf(element) {
  const href = element.getAttribute('href');
  return href && !/^(#!?$|javascript:)/.test(href) ? href : null;
}

/** Elements at the end of the same path of tag names have the same place. It is good for one moment of the page. */
export class Places {
  /** @type {Map<Element, number>} */
  #known = new Map();

  /** @param {Element} element */
  of(element) {
    const path = [];
    /** @type {Element | null} */
    let at = element;
    for (; at && !this.#known.has(at); at = containerOf(at)) path.push(at);
    let place = (at && this.#known.get(at)) ?? 0;
    for (const step of path.reverse()) {
      const key = `${place} ${step.localName}`;
      place = placeNumbers.get(key) ?? placeNumbers.size + 1;
      placeNumbers.set(key, place);
      this.#known.set(step, place);
    }
    return place;
  }
}

/** @param {string} kind @param {Element[]} lookAlikes */
function learnRows(kind, lookAlikes) {
  const levels = rowLevels.get(kind) ?? new Set();
  rowLevels.set(kind, levels);
  let rows = new Set(lookAlikes.filter((element) => !addressOf(element)).map(containerOf));
  for (let level = 0; level < ROW_LEVELS && rows.size > 1; level++) {
    const parents = new Set([...rows].map((row) => row && containerOf(row)));
    const [first] = rows;
    if (parents.size < rows.size && first?.localName !== 'td') levels.add(level);
    rows = parents;
  }
}

/** The marks of some controls at one moment. */
export class Survey {
  #places = new Places();
  /** @type {Map<Element, Gathered>} */
  #gathered = new Map();
  /** Each list's rows, by their texts. @type {Map<Element, Map<string, Element[]>>} */
  #lists = new Map();
  /** @type {Map<Element, string>} */
  #headings = new Map();

  /** @param {Subject[]} subjects @returns {(Subject & Marks)[]} */
  mark(subjects) {
    const placed = subjects.map(({ element, role, name }) => {
      const place = this.#places.of(element);
      return { element, role, name, place, kind: `${place} ${role} ${name}` };
    });
    for (const [kind, group] of Map.groupBy(placed, ({ kind }) => kind)) {
      if (group.length > 1)
        learnRows(
          kind,
          group.map(({ element }) => element),
        );
    }
    const marked = placed.map((subject) => {
      const found = this.#rowOf(subject);
      const clocks = found.row ? this.#gather(found.row).clocks.join('\n') : '';
      return Object.assign(subject, found, { clocks, needsClocks: false });
    });
    const timed = marked.filter(({ clocks }) => clocks);
    for (const alike of Map.groupBy(timed, ({ kind, texts }) => [kind, ...texts].join('\n')).values()) {
      const isShared = alike.some(({ row }) => row !== alike[0]?.row);
      for (const marks of alike) marks.needsClocks = isShared || this.#hasDouble(marks.row);
    }
    return marked;
  }

  /** Whether a row beside it has the same texts. A look at one control has no look-alikes to show that. @param {Element | null} row */
  #hasDouble(row) {
    const list = row?.parentElement;
    if (!list) return false;
    const keyOf = (/** @type {Element} */ sibling) => [sibling.localName, ...this.#textsOf(sibling)].join('\n');
    const rows = this.#lists.get(list) ?? Map.groupBy(elementsIn(list), keyOf);
    this.#lists.set(list, rows);
    return (rows.get(keyOf(row))?.length ?? 0) > 1;
  }

  /** @param {Subject & { kind: string }} subject */
  #rowOf({ element, name, kind }) {
    if (!name && isMatch(element, 'tr, [role=row]'))
      return { row: element, inRow: true, texts: this.#textsOf(element) };
    const levels = rowLevels.get(kind);
    const address = addressOf(element);
    if (address)
      return { row: null, inRow: levels !== undefined || element.closest('tr, [role=row]') !== null, texts: [address] };
    const othersIn = (/** @type {Element} */ container) => this.#othersIn(container, name);
    const rows = containersOf(element, ROW_LEVELS).filter(
      (around, level) => levels?.has(level) || isMatch(around, ROWS),
    );
    const row = rows.find((around) => othersIn(around).length > 0);
    if (row) return { row, inRow: true, texts: othersIn(row) };
    // A row of nothing but controls is told by their values and names.
    const outermost = rows.at(-1);
    if (outermost) return { row: outermost, inRow: true, texts: valuesIn(outermost, element) };
    return { row: null, inRow: false, texts: this.titleAround(element, name) };
  }

  /** @param {Element} container @param {string} name */
  #othersIn(container, name) {
    return this.#textsOf(container).filter((text) => text !== name);
  }

  /** @param {Element} element @param {string} name */
  titleAround(element, name) {
    const othersIn = (/** @type {Element} */ container) => this.#othersIn(container, name);
    const dialog = element.closest(DIALOGS);
    if (dialog) return othersIn(dialog);
    const panes = containersOf(element, PANE_LEVELS);
    for (const pane of panes) {
      if (!this.#headings.has(pane)) this.#headings.set(pane, pane.querySelector(TITLES)?.textContent ?? '');
      const heading = this.#headings.get(pane);
      if (heading) return [heading];
    }
    const pane = panes.find((around) => !isMatch(around, 'main, form') && othersIn(around).length > 0);
    return pane ? othersIn(pane).slice(0, 1) : [];
  }

  /** @param {Element} container */
  #textsOf(container) {
    return this.#gather(container).texts;
  }

  /** @param {Element} container */
  #gather(container) {
    const gathered = this.#gathered.get(container) ?? gatherTexts(container, { texts: [], clocks: [] }, 0);
    this.#gathered.set(container, gathered);
    return gathered;
  }
}

/** @param {Element} element @param {Gathered} gathered @param {number} depth */
function gatherTexts(element, gathered, depth) {
  const { texts, clocks } = gathered;
  for (const child of depth < DEEPEST_TEXT ? childrenOf(element) : []) {
    if (texts.length === MOST_TEXTS) break;
    if (child instanceof Text) {
      const text = collapseSpaces(child.data.replace(CLOCK_TEXT, ''));
      if (text) texts.push(text);
      clocks.push(...(child.data.match(CLOCK_TEXT) ?? []));
    } else if (
      child instanceof Element &&
      !UNRENDERED.has(child.localName) &&
      !/^(button|textarea|select)$/.test(child.localName)
    ) {
      gatherTexts(child, gathered, depth + 1);
    }
  }
  return gathered;
}

/** @param {Element} row @param {Element} own its value says nothing of which field it is */
function valuesIn(row, own) {
  const valueIn = (/** @type {Element} */ control) => {
    if (!(control instanceof HTMLInputElement)) return control.textContent ?? '';
    return control.type === 'text' && !isSecret(control) ? control.value : '';
  };
  const others = [...row.querySelectorAll('input, button')].filter((control) => control !== own).slice(0, MOST_TEXTS);
  return others.map((control) => collapseSpaces(valueIn(control))).filter(Boolean);
}

/** The texts by which it would be known if it were in no row. @param {Subject} subject */
export function titleAround({ element, name }) {
  return new Survey().titleAround(element, name);
}

/** Whether controls of this kind have ever been seen side by side. @param {string} kind */
export function hasLookAlikes(kind) {
  return rowLevels.has(kind);
}
