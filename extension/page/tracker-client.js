// What the reader asks of the tracker, which runs in the page's own world.

import { LISTENER_EVENT, PROMPT_EVENT, sendToTracker } from '../shared/tracker-events.js';

/** @import { Prompt, SocketState } from '../shared/core-types.js' */

/** @type {Prompt[]} */
const PROMPTS = [
  'print',
  'other_app',
  'passkey',
  'file_picker',
  'device',
  'payment',
  'location',
  'notifications',
  'camera',
];
export const INLINE_LISTENERS = '[onclick], [onmousedown], [onpointerdown], [ondblclick], [ondrop]';

/** @type {WeakSet<EventTarget>} */
const withListener = new WeakSet();
let listenerReports = 0;
/** @type {((element: Element) => void) | null} */
let onNewListener = null;

/** From now on, timers count as caused by the action. */
export function startTrackingTimers() {
  sendToTracker('arm');
}

export function stopTrackingTimers() {
  sendToTracker('disarm');
}

export function hasPendingTimers() {
  return sendToTracker('timers');
}

/** Whether the action has set any timer, pending or not. */
export function hasActionSetTimers() {
  return sendToTracker('anyTimers');
}

/** From now on Chrome's prompts are the owner's to answer. */
export function allowPrompts() {
  sendToTracker('standDown');
}

export function expectConfirmedForm() {
  sendToTracker('formConfirmed');
}

/** Those that the page has asked for since this was last called. */
export function takePrompts() {
  const reported = new Set();
  const note = (/** @type {Event} */ event) => reported.add(/** @type {CustomEvent} */ (event).detail);
  addEventListener(PROMPT_EVENT, note);
  sendToTracker('prompts');
  removeEventListener(PROMPT_EVENT, note);
  // The page can send that event too.
  return PROMPTS.filter((prompt) => reported.has(prompt));
}

/** Of what the action has sent over a WebSocket, if anything. @returns {SocketState | null} */
export function socketState() {
  if (!sendToTracker('sentToSocket')) return null;
  if (sendToTracker('awaitsSocket')) return 'awaiting';
  return sendToTracker('socketAnswered') ? 'answered' : 'unanswered';
}

export function focusedFieldIgnoresKeys() {
  return sendToTracker('ignoresKeys');
}

/** Since this was last asked. Without a tracker, there is no telling. */
export function mayHaveNewShadowRoots() {
  return !sendToTracker('hasNoNewRoots');
}

/** @param {Event} event */
function onListenerReport(event) {
  event.preventDefault();
  if (event.target) withListener.add(event.target);
  if (event.target instanceof Element) onNewListener?.(event.target);
  listenerReports++;
}

/** @param {Document | ShadowRoot} root */
export function receiveListenerReportsIn(root) {
  root.addEventListener(LISTENER_EVENT, onListenerReport, true);
}

/** @param {typeof onNewListener} callback */
export function tellOfNewListeners(callback) {
  onNewListener = callback;
}

/** @returns {boolean} whether the tracker reported any new listener */
export function updateListeners() {
  const before = listenerReports;
  receiveListenerReportsIn(document);
  sendToTracker('listeners');
  return listenerReports > before;
}

/** @param {Element} element */
export function hasAddedListener(element) {
  return withListener.has(element);
}

/** @param {Element} element */
export function hasPointerListener(element) {
  // A form's own `matches` may be a field of that name.
  return hasAddedListener(element) || Element.prototype.matches.call(element, INLINE_LISTENERS);
}
