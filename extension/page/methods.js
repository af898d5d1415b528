// What the core and the worker can ask of one frame. wasm-core/src/chrome/reader.rs describes the core's methods.

import { aimAt, aimThrough, frameOrigin, hitAt } from './aim.js';
import { beginChoosing, blurWidget, endChoosing, inspectMenu, refuseOption, sweepMenu } from './choosing.js';
import { cancelClickGuard, confirmClickLanded, expectClickOn } from './click-guard.js';
import { beginUsingClipboard, endUsingClipboard, expectClipboardKey, takeCopiedByKey } from './clipboard.js';
import { listControlBoxes } from './control-boxes.js';
import { readDevice } from './device.js';
import { focusedElement, hasBox, isSeen, liveRoots } from './dom.js';
import { dropdownOf } from './dropdowns.js';
import { dropFiles, probeDropZone } from './drops.js';
import { durableOf, frameAddresses } from './durable.js';
import { copyFrom, pasteInto } from './editor-clipboard.js';
import { effectsSoFar, expectInput } from './effects.js';
import { fetchPdf, fetchText } from './fetching.js';
import {
  chooseOptions,
  chosenLabels,
  ensureSelection,
  fieldValue,
  fileInputOf,
  focusOn,
  giveFiles,
  inspectField,
  selectIfKeysAreIgnored,
  selectOf,
  setFormatted,
  submissionOf,
  textFieldOf,
  toggleOf,
  toggleState,
  valueAfterStep,
} from './fields.js';
import { keepForeignFramesOut, letForeignFramesIn } from './foreign-frames.js';
import { forgetKeptLines } from './kept-lines.js';
import { cancelKeyGuard, endTyping, guardKeys, prepareForKey } from './key-guard.js';
import { controlAround, findRanked } from './locators.js';
import { readMarkdown } from './markdown.js';
import { answerPicker, relayPickers } from './pickers.js';
import { markedByOwner, pointForOwner } from './pointing.js';
import { catchUp, describe, describeAll, elementIfThere, elementOf, freshElementOf, knowsRef } from './refs.js';
import { Refusal } from './refusal.js';
import { isFrame } from './roles.js';
import { maskForScreenshot, removeMasks } from './screenshot-mask.js';
import { scrollBox } from './scrolling.js';
import { secretMethods } from './secret-methods.js';
import { beginAction, endAction, markRead, nextFrame, stopObserving, untilQuiet } from './settle.js';
import { readLines, subjectsOf, takeSnapshot, wordsOf } from './snapshot.js';
import { planSegments, planSteps } from './steppers.js';
import { showStrip } from './strip.js';
import { nearestTo, rowsOf } from './suggestions.js';
import { tableMethods } from './table-methods.js';
import { recordDeeds } from './teaching.js';
import { allowPrompts, expectConfirmedForm, hasActionSetTimers, stopTrackingTimers } from './tracker-client.js';
import { forgetStagedFiles, stageFilePart } from './uploads.js';
import { fromVisible, measureViewport, toVisible, visibleEdges } from './viewport.js';
import { innerScroller, planScroll, stopWatchingWheel, watchWheel, wheelMoved } from './wheel.js';

/** @import { ElementMethods, FrameMethods, Identity } from '../shared/core-types.js' */
/** @import { Implementation, WorkersReaderMethods } from '../shared/types.js' */

const MOST_ROWS = 10;
const documentId = `${performance.timeOrigin}-${Math.random()}`;

/** The input whose chooser was last intercepted. It may be in no document. @type {Element | null} */
let chooserInput = null;

/** @param {Element} input */
export function noteChooserInput(input) {
  chooserInput = input;
}

/** The address that rules apply to. A frame without one of its own belongs to the origin that made it. */
export function effectiveUrl() {
  return location.protocol === 'about:' && origin !== 'null' && window !== top ? origin : location.href;
}

/** @returns {Identity} */
function identify() {
  const isPdf = document.contentType === 'application/pdf';
  const isLoading = document.readyState === 'loading';
  return { url: effectiveUrl(), title: document.title, document: documentId, isPdf, isLoading };
}

/** @param {Element | null | undefined} element */
function describeIfAny(element) {
  return element ? describe(element) : null;
}

/** @param {number} ref */
function followRedraw(ref, wasClicked = false) {
  catchUp(ref, () => subjectsOf(readLines(null).controls), wasClicked);
}

/** @type {Implementation<FrameMethods>} */
const frameMethods = {
  identify,
  snapshot({ within, shown, limitMs, anew }) {
    if (anew) forgetKeptLines();
    markRead();
    const snapshot = takeSnapshot(within === null ? null : elementOf(within), shown, limitMs ?? undefined);
    markRead();
    return { identity: identify(), ...snapshot };
  },
  markdown: () => ({ identity: identify(), text: readMarkdown() }),
  frames: () =>
    liveRoots().flatMap((root) =>
      [...root.querySelectorAll('iframe, frame, embed, object')]
        .filter((box) => isFrame(box) && hasBox(box))
        .map((frame) => describe(frame)),
    ),
  frameAddresses,
  viewport: measureViewport,
  device: readDevice,
  fetchPdf: ({ maxBytes }) => fetchPdf(maxBytes),
  fetchText: ({ url, maxBytes }) => fetchText(url, maxBytes),
  controlBoxes: ({ inView }) => listControlBoxes(inView),
  toolSupport: () => ('modelContext' in document ? 'present' : isSecureContext ? 'absent' : 'insecure'),

  resolve({ number }) {
    followRedraw(number);
    return knowsRef(number) ? describe(freshElementOf(number)) : null;
  },
  find({ query, usage, most }) {
    const { found, rank } = findRanked(query, usage);
    return { count: found.length, rank, first: describeAll(found.slice(0, most)), rows: rowsOf(found, MOST_ROWS) };
  },
  findNth: ({ query, usage, index }) => describeIfAny(findRanked(query, usage).found[index]),
  nearest: ({ query, usage }) => nearestTo(query, usage),
  elementAt(point) {
    const hit = hitAt(fromVisible(point));
    return describeIfAny(hit && controlAround(hit));
  },
  focused: () => describeIfAny(focusedElement()),
  picked() {
    const mark = markedByOwner();
    if (!mark) return null;
    const point = { x: mark.x, y: mark.y, scrolled: false, viewport: measureViewport() };
    return { control: describe(mark.element), point };
  },
  body: () => describe(document.body),

  async startWatching({ clip }) {
    expectInput();
    const hasChanged = beginAction();
    await beginUsingClipboard(clip);
    return hasChanged;
  },
  expectConfirmedForm,
  takeCopied: takeCopiedByKey,
  nextFrame,
  async untilQuiet({ limitMs, clicked, standingMessages }) {
    const busy = await untilQuiet(limitMs);
    if (clicked !== null) followRedraw(clicked, true);
    return { busy, ...effectsSoFar(clicked === null ? null : elementIfThere(clicked), standingMessages) };
  },
  hasSetTimers: hasActionSetTimers,
  clickLanded: confirmClickLanded,
  mask({ frames }) {
    maskForScreenshot(frames.map(elementOf));
    return identify().isPdf;
  },
  endStep() {
    endAction();
    stopTrackingTimers();
    removeMasks();
    cancelClickGuard();
    cancelKeyGuard();
    endChoosing();
    endUsingClipboard();
    stopWatchingWheel();
    forgetStagedFiles();
  },
  rest() {
    stopObserving();
    forgetKeptLines();
    allowPrompts();
    letForeignFramesIn();
  },

  planScroll: ({ around, direction }) => planScroll(around === null ? null : elementOf(around), direction),
  innerScroller: () => describeIfAny(innerScroller()),
  wheelMoved,
  menu: ({ label }) => inspectMenu(label),
  refuseOption: ({ label, complete }) => refuseOption(label, complete),

  sweepMenu: ({ label, fromTop }) => sweepMenu(label, fromTop),
  blur: blurWidget,
  expectClipboardKey: ({ usage, clip }) => expectClipboardKey(usage, clip),
  prepareForKey: async () => describeIfAny(await prepareForKey()),
  endTyping({ next }) {
    const { thief, held } = endTyping(next);
    return { thief: describeIfAny(thief), held };
  },
  scroll: ({ around, direction }) => scrollBox(around === null ? null : elementOf(around), direction),
  stageFilePart,
  giveFiles: ({ input, files }) =>
    giveFiles(/** @type {HTMLInputElement} */ (input === null ? chooserInput : elementOf(input)), files),
};

/** @type {Implementation<ElementMethods, { ref: number }>} */
const elementMethods = {
  describe: ({ ref }) => describe(elementOf(ref)),
  durable: ({ ref, ...how }) => durableOf(elementOf(ref), how),
  text: ({ ref }) => readLines(elementOf(ref)).lines.map(wordsOf).join('\n'),
  isShown: ({ ref }) => isSeen(elementOf(ref)),
  frameOrigin: ({ ref }) => toVisible(frameOrigin(elementOf(ref))),
  bringIntoView({ ref, align }) {
    const element = elementOf(ref);
    if (!hasBox(element)) throw new Refusal({ kind: 'not_visible' });
    element.scrollIntoView({ block: align, inline: align, behavior: 'instant' });
    return visibleEdges(element.getBoundingClientRect());
  },

  textField({ ref }) {
    const field = textFieldOf(elementOf(ref));
    return { ...inspectField(field), control: describe(field) };
  },
  value: ({ ref }) => fieldValue(elementOf(ref)),
  holdsOnly: ({ ref, text }) => fieldValue(elementOf(ref)) === text && focusedElement() === elementOf(ref),
  nativeSelect: ({ ref }) => describeIfAny(selectOf(elementOf(ref))),
  chosenLabels: ({ ref }) => chosenLabels(/** @type {HTMLSelectElement} */ (elementOf(ref))),
  dropdown: ({ ref }) => describeIfAny(dropdownOf(elementOf(ref))),
  beginChoosing({ ref }) {
    beginChoosing(elementOf(ref));
  },
  planSteps: ({ ref, text }) => planSteps(elementOf(ref), text),
  valueAfterStep: ({ ref, before }) => valueAfterStep(elementOf(ref), before),
  planSegments: ({ ref, text }) =>
    planSegments(elementOf(ref), text).map(({ segment, text }) => ({ control: describe(segment), text })),
  toggle: ({ ref }) => describe(toggleOf(elementOf(ref))),
  toggleState: ({ ref }) => toggleState(elementOf(ref)),
  fileInput: ({ ref }) => describeIfAny(fileInputOf(elementOf(ref))),
  submission: ({ ref, gesture }) => submissionOf(elementOf(ref), gesture),

  async aim({ ref, purpose }) {
    const point = await aimAt(freshElementOf(ref), purpose);
    if (point.scrolled) await nextFrame();
    // Checked again, since aiming takes frames and a scroll may have recycled the row.
    followRedraw(ref);
    if (purpose === 'click') expectClickOn(freshElementOf(ref));
    return { ...toVisible(point), viewport: measureViewport() };
  },
  aimThrough: ({ ref, x, y }) => ({ ...toVisible(aimThrough(elementOf(ref), { x, y })), viewport: measureViewport() }),
  focus: ({ ref }) => focusOn(elementOf(ref)),
  selectIfKeysAreIgnored: ({ ref, length }) => selectIfKeysAreIgnored(elementOf(ref), length),
  guardKeys: ({ ref, length }) => ({
    checkEachKey: guardKeys(elementOf(ref), length),
    value: fieldValue(elementOf(ref)),
  }),
  ensureSelection: ({ ref, toEnd }) => ensureSelection(elementOf(ref), toEnd),
  paste: ({ ref, text }) => pasteInto(elementOf(ref), text),
  copy: ({ ref }) => copyFrom(elementOf(ref)),
  probeDropZone: ({ ref }) => probeDropZone(elementOf(ref)),
  dropFiles: ({ ref, files }) => dropFiles(elementOf(ref), files),
  watchWheel: ({ ref }) => watchWheel(elementOf(ref)),
  setFormatted: ({ ref, text }) => setFormatted(/** @type {HTMLInputElement} */ (elementOf(ref)), text),
  chooseOptions: ({ ref, values }) => chooseOptions(/** @type {HTMLSelectElement} */ (elementOf(ref)), values),
};

/** @type {Implementation<WorkersReaderMethods>} */
const workersMethods = {
  ping() {},
  removeForeignFrames: keepForeignFramesOut,
  showStrip({ content }) {
    if (content?.held) {
      letForeignFramesIn();
      allowPrompts();
    }
    showStrip(content);
  },
  point: pointForOwner,
  relayPickers(relay) {
    if (relay.on) allowPrompts();
    relayPickers(relay);
  },
  answerPicker,
  recordDeeds,
};

/** Each caller's types hold it to the parameters. @type {Map<string, (params: any) => unknown>} */
export const methods = new Map(
  Object.entries({ ...frameMethods, ...tableMethods, ...secretMethods, ...workersMethods }),
);
for (const [name, method] of Object.entries(elementMethods)) {
  methods.set(name, (params) => {
    followRedraw(params.ref);
    return method(params);
  });
}
