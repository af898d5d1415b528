// Keeps the lines of a large page's blocks from one walk to the next, and forgets those that may have changed.
// Whatever is in doubt is forgotten.

import { currentCutMargin } from './cuts.js';
import { countShadowRootChecks, isMatch, parentNodeOf } from './dom.js';
import { hiddenTextPattern } from './hidden-text.js';
import { labelledControls } from './names.js';
import { differenceOf, readStyling, restyledBetween } from './restyling.js';
import { tellOfNewListeners } from './tracker-client.js';
import { countUnwatchedReadings } from './unwatched.js';

/** @import { Control, ReadLine } from '../shared/core-types.js' */
/** @import { Styling } from './restyling.js' */
/** @import { Context, Walk } from './walk.js' */

/** A smaller page is read whole in less time than it takes to learn what has changed. */
const FEWEST_ELEMENTS = 4000;
/** A block with fewer is read as fast as it is recalled. */
const FEWEST_IN_BLOCK = 6;
const MOST_CHANGES = 5000;
/** Learning what has changed may take about half as long as a whole reading, and fail to this often in a row. */
const CHECK_MS_PER_ELEMENT = 0.008;
const MOST_OVERRUNS = 2;

/**
 * What is in one block.
 * @typedef {object} Kept
 * @property {string} setting what it inherited from the walk, and its size
 * @property {ReadLine[]} lines
 * @property {[Element, Control][]} controls
 * @property {[number, number][]} blocks counted from its first line
 * @property {number} elements
 */

/** @type {WeakMap<Element, Kept>} */
let keptByElement = new WeakMap();
/** As of the last walk. @type {{ styling: Styling, readerState: string, groups: Element[][] } | null} */
let lastLook = null;
let overruns = 0;
/** Elements that may be shown otherwise, with all that is in them. @type {Set<Element>} */
const changedThroughout = new Set();
/** Elements that have other children or another text. @type {Set<Element>} */
const changedInPart = new Set();

const keptObserver = new MutationObserver(noteMutations);

/** @param {MutationRecord[]} records */
function noteMutations(records) {
  for (const { type, target, addedNodes } of records) {
    const element = target instanceof Element ? target : target.parentElement;
    if (element) (type === 'attributes' ? changedThroughout : changedInPart).add(element);
    // A column's style reaches cells that are not in it.
    const table = element && isMatch(element, 'col, colgroup') ? element.closest('table') : null;
    if (table) changedThroughout.add(table);
    for (const node of addedNodes) if (node instanceof Element) changedThroughout.add(node);
    if (changedThroughout.size + changedInPart.size > MOST_CHANGES) return forgetKeptLines();
  }
}

export function hasKeptLines() {
  return lastLook !== null;
}

export function forgetKeptLines() {
  keptObserver.disconnect();
  tellOfNewListeners(null);
  [keptByElement, lastLook] = [new WeakMap(), null];
  changedThroughout.clear();
  changedInPart.clear();
}

function forgetWhatChanged() {
  /** @type {Set<Element>} */
  const around = new Set();
  for (const element of [...changedInPart, ...changedThroughout]) {
    for (let at = /** @type {Node | null} */ (element); at instanceof Element && !around.has(at); at = parentNodeOf(at))
      around.add(at);
  }
  for (const element of around) keptByElement.delete(element);
  /** @type {Set<Element>} */
  const inside = new Set();
  for (const element of changedThroughout) {
    if (inside.has(element)) continue;
    // A form's own method may be a field of that name.
    for (const descendant of Element.prototype.querySelectorAll.call(element, '*')) inside.add(descendant);
  }
  for (const element of inside) keptByElement.delete(element);
  changedThroughout.clear();
  changedInPart.clear();
}

/** @returns {Styling | null} null if no lines are to be kept */
function stylingIfWorthIt() {
  const elements = overruns < MOST_OVERRUNS ? document.getElementsByTagName('*').length : 0;
  if (elements < FEWEST_ELEMENTS) return null;
  const styling = readStyling(lastLook?.styling ?? null, performance.now() + elements * CHECK_MS_PER_ELEMENT);
  overruns = styling ? 0 : overruns + 1;
  return styling;
}

/**
 * For a walk of the whole page that is about to begin.
 * @param {(Element | null)[][]} walksGroups elements that the walk treats apart, such as the one with the focus
 * @returns {boolean} whether lines can be kept of this page
 */
export function forgetChangedLines(walksGroups) {
  noteMutations(keptObserver.takeRecords());
  const styling = stylingIfWorthIt();
  if (!styling) {
    forgetKeptLines();
    return false;
  }
  const readerState = [countShadowRootChecks(), currentCutMargin(), hiddenTextPattern(), document.designMode].join();
  const loading = [...document.images].filter(({ complete }) => !complete);
  const groups = [...walksGroups, labelledControls(), loading].map((group) => group.filter((one) => one !== null));

  const restyled = lastLook?.readerState === readerState ? restyledBetween(lastLook.styling, styling) : null;
  if (restyled) {
    for (const element of restyled) changedThroughout.add(element);
    for (const element of groups.flatMap((group, index) => differenceOf(lastLook?.groups[index] ?? [], group)))
      changedInPart.add(element);
    forgetWhatChanged();
  } else {
    forgetKeptLines();
    keptObserver.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
    tellOfNewListeners((element) => changedThroughout.add(element));
  }
  lastLook = { styling, readerState, groups };
  return true;
}

/**
 * Adds what is in a block to the walk: as it was kept, or else by reading it.
 * @param {Walk} walk
 * @param {Element} block
 * @param {Context} context
 * @param {() => void} read
 */
export function recallOrRead(walk, block, { zone, heading, inRow, pointer, inert }, read) {
  const { writer, controls, blocks } = walk;
  const [firstLine, firstControl, firstBlock] = [writer.lines.length, controls.length, blocks.length];
  const settingNow = () => {
    // Another size gives away a change from outside the page, such as an ad blocker's.
    const { width, height } = Element.prototype.getBoundingClientRect.call(block);
    return [Math.round(width), Math.round(height), zone, heading, inRow, pointer, inert].join();
  };
  const kept = keptByElement.get(block);
  if (kept && kept.setting === settingNow()) {
    for (const line of kept.lines) writer.lines.push(line);
    for (const control of kept.controls) controls.push(control);
    for (const [start, end] of kept.blocks) blocks.push([firstLine + start, firstLine + end]);
    walk.elements += kept.elements;
    return;
  }
  keptByElement.delete(block);
  const [elementsBefore, unwatchedBefore] = [walk.elements, countUnwatchedReadings()];
  read();
  const elements = walk.elements - elementsBefore;
  if (elements < FEWEST_IN_BLOCK || walk.cut || countUnwatchedReadings() > unwatchedBefore) return;
  keptByElement.set(block, {
    setting: settingNow(),
    lines: writer.lines.slice(firstLine),
    controls: controls.slice(firstControl),
    blocks: blocks.slice(firstBlock).map(([start, end]) => [start - firstLine, end - firstLine]),
    elements,
  });
}
