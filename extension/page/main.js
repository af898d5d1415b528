// What the core can ask of one frame. The build joins this module and those it imports into the script page.js.

import { toJson } from '../shared/json.js';
import { aimAt, aimThrough, frameOrigin, hitAt } from './aim.js';
import { cancelClickGuard, confirmClickLanded, expectClickOn, guardClicks } from './click-guard.js';
import { focusedElement, hasBox, isSeen, liveRoots, Refusal, recheckShadowRoots } from './dom.js';
import {
  chooseOptions,
  chosenLabels,
  fieldValue,
  fileInputOf,
  focusOn,
  giveFiles,
  inspectField,
  offersOptions,
  selectIfKeysAreIgnored,
  selectOf,
  setFormatted,
  submissionOf,
  textFieldOf,
  widgetOption,
} from './fields.js';
import { keepForeignFramesOut, letForeignFramesIn, watchRefocus } from './foreign-frames.js';
import { controlAround, findElements } from './locators.js';
import { readMarkdown } from './markdown.js';
import { watchPresses } from './owner-input.js';
import { describe, elementOf, freshElementOf, knowsRef, refCounter } from './refs.js';
import { maskForScreenshot, removeMasks } from './screenshot-mask.js';
import { scrollBox } from './scrolling.js';
import { watchSecrets } from './secrets.js';
import { beginAction, markRead, nextFrame, stopObserving, untilQuiet } from './settle.js';
import { readLines, takeSnapshot, wordsOf } from './snapshot.js';
import { showStrip } from './strip.js';
import { stopTrackingTimers } from './tracker-client.js';

/** @typedef {import('./aim.js').Point} Point */

const documentId = `${performance.timeOrigin}-${Math.random()}`;

/** The address that rules apply to. A frame without one of its own belongs to the origin that made it. */
function effectiveUrl() {
  return location.protocol === 'about:' && origin !== 'null' && window !== top ? origin : location.href;
}

function identify() {
  return { url: effectiveUrl(), title: document.title, document: documentId, type: document.contentType };
}

/** @param {Element | null | undefined} element */
const describeIfAny = (element) => (element ? describe(element) : null);

/** Each takes the one argument that the core sends. @type {Record<string, (argument: any) => unknown>} */
const methods = {
  identify,
  snapshot({ within, shown }) {
    markRead();
    const snapshot = takeSnapshot(within ? elementOf(within) : null, shown);
    markRead();
    return { ...identify(), ...snapshot };
  },
  markdown: () => ({ ...identify(), text: readMarkdown() }),
  frames: () => liveRoots().flatMap((root) => [...root.querySelectorAll('iframe, frame')].filter(hasBox).map(describe)),
  viewport: () => ({ width: innerWidth, height: innerHeight, density: devicePixelRatio }),

  resolve: (ref) => (knowsRef(ref) ? describe(freshElementOf(ref)) : null),
  find({ query, most }) {
    const found = findElements(query);
    return { count: found.length, controls: found.slice(0, most).map(describe) };
  },
  pick: ({ query, index }) => describeIfAny(findElements(query)[index]),
  at(/** @type {Point} */ point) {
    const hit = hitAt(point);
    return describeIfAny(hit && controlAround(hit));
  },
  focused: () => describeIfAny(focusedElement()),
  describe: (ref) => describe(elementOf(ref)),
  text: (ref) => readLines(elementOf(ref)).lines.map(wordsOf).join('\n'),
  isShown: (ref) => isSeen(elementOf(ref)),
  frameOrigin: (ref) => frameOrigin(elementOf(ref)),
  body: () => describe(document.body),
  box({ ref, align }) {
    const element = elementOf(ref);
    if (!hasBox(element)) throw new Refusal('not_actionable', 'is not visible');
    element.scrollIntoView({ block: align, inline: align, behavior: 'instant' });
    const { left, top, right, bottom } = element.getBoundingClientRect();
    return [left, top, right, bottom];
  },

  async aim({ ref, click, ...needs }) {
    const point = await aimAt(freshElementOf(ref), needs);
    // Checked again, since aiming takes frames and a scroll may have recycled the row.
    if (point.scrolled) await nextFrame();
    if (click) expectClickOn(freshElementOf(ref));
    return { ...point, view: [innerWidth, innerHeight] };
  },
  aimThrough: ({ ref, point }) => ({ ...aimThrough(elementOf(ref), point), view: [innerWidth, innerHeight] }),
  landed: confirmClickLanded,
  nextFrame,

  textField(ref) {
    const field = textFieldOf(elementOf(ref));
    return { ...inspectField(field), control: describe(field) };
  },
  focus: (ref) => focusOn(elementOf(ref)),
  selectIfDeaf: ({ ref, length }) => selectIfKeysAreIgnored(elementOf(ref), length),
  tookPlainly: ({ ref, text }) => fieldValue(elementOf(ref)) === text && focusedElement() === elementOf(ref),
  value: (ref) => fieldValue(elementOf(ref)),
  setFormatted: ({ ref, text }) => setFormatted(/** @type {HTMLInputElement} */ (elementOf(ref)), text),
  select: (ref) => describeIfAny(selectOf(elementOf(ref))),
  choose: ({ ref, values }) => chooseOptions(/** @type {HTMLSelectElement} */ (elementOf(ref)), values),
  chosen: (ref) => chosenLabels(/** @type {HTMLSelectElement} */ (elementOf(ref))),
  offersOptions: (ref) => offersOptions(elementOf(ref)),
  option: ({ ref, label }) => describe(widgetOption(elementOf(ref), label)),
  fileInput: (ref) => describeIfAny(fileInputOf(elementOf(ref))),
  giveFiles: ({ ref, files }) =>
    giveFiles(/** @type {HTMLInputElement} */ (ref ? elementOf(ref) : chooserInput), files),
  submission: ({ ref, how }) => submissionOf(elementOf(ref), how),
  scroll: ({ ref, direction }) => scrollBox(ref ? elementOf(ref) : null, direction),

  arm: beginAction,
  disarm() {
    stopTrackingTimers();
    removeMasks();
    cancelClickGuard();
  },
  untilQuiet,
  rest() {
    stopObserving();
    letForeignFramesIn();
  },
  curtain: (/** @type {number[]} */ frames) => maskForScreenshot(frames.map(elementOf)),
  clearForeignFrames: keepForeignFramesOut,
  strip(content) {
    if (content?.held) letForeignFramesIn();
    showStrip(content);
  },
};

/** The input whose chooser was last intercepted. It may be in no document. @type {Element | null} */
let chooserInput = null;

globalThis.tabwarden = {
  elementOf,
  chooseFor(input) {
    chooserInput = input;
  },
  async call(method, argument, nextRef) {
    refCounter.next = Math.max(refCounter.next, nextRef);
    recheckShadowRoots();
    try {
      const value = await methods[method]?.(argument);
      return toJson({ value, next: refCounter.next, url: effectiveUrl() });
    } catch (error) {
      const refusal = error instanceof Refusal ? error : new Refusal('script_error', `could not be read: ${error}`);
      return toJson({
        refusal: { code: refusal.code, why: refusal.message, ...refusal.details },
        next: refCounter.next,
        url: effectiveUrl(),
      });
    }
  },
};

watchPresses();
guardClicks();
watchSecrets();
watchRefocus();
