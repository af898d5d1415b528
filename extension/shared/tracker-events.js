// The DOM events by which the reader and the tracker talk. They cross between a page's worlds synchronously, and
// cancelling one means yes.

/** Sent to the window by the reader, with a `TrackerMessage` as its detail. */
export const TRACKER_EVENT = 'tabwarden-tracker';
/** Sent by the tracker to an element that has a pointer listener. */
export const LISTENER_EVENT = 'tabwarden-tracker-listens';

/** @typedef {'present' | 'arm' | 'disarm' | 'timers' | 'listeners' | 'ignoresKeys' | 'hasNoNewRoots'} TrackerMessage */

/** @param {TrackerMessage} message @returns {boolean} the tracker's answer; false if there is no tracker */
export function sendToTracker(message) {
  return !dispatchEvent(new CustomEvent(TRACKER_EVENT, { detail: message, cancelable: true }));
}
