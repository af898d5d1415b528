// What the reader asks of the tracker, which runs in the page's own world.

import { LISTENER_EVENT, sendToTracker } from '../shared/tracker-events.js';

export const INLINE_LISTENERS = '[onclick], [onmousedown], [onpointerdown], [ondblclick], [ondrop]';

/** @type {WeakSet<EventTarget>} */
const withListener = new WeakSet();
let listenerReports = 0;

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
  listenerReports++;
}

/** @param {Document | ShadowRoot} root */
export function receiveListenerReportsIn(root) {
  root.addEventListener(LISTENER_EVENT, onListenerReport, true);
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
