// The DOM events by which the reader and the tracker talk. They cross between a page's worlds synchronously, and
// cancelling one means yes.

/** Sent to the window by the reader, with a `TrackerMessage` as its detail. */
export const TRACKER_EVENT = 'tabwarden-tracker';
/** Sent by the tracker to an element that has a pointer listener. */
export const LISTENER_EVENT = 'tabwarden-tracker-listens';

/** Sent by the tracker to the window, with a prompt that the page asked for as its detail. */
export const PROMPT_EVENT = 'tabwarden-tracker-prompt';
/** Sent to the window with a clip's texts as JSON: by the tracker for what a script has copied, and by the reader for what one may paste. */
export const COPIED_EVENT = 'tabwarden-tracker-copied';
export const PASTABLE_EVENT = 'tabwarden-tracker-pastable';
/** Sent by the tracker to the window as a script goes back or forward. */
export const TRAVERSAL_EVENT = 'tabwarden-tracker-traversal';
/** Sent to the window by a later run of the tracker's script, with the location to emulate. */
export const LOCATION_EVENT = 'tabwarden-tracker-location';

/**
 * @typedef {'present' | 'arm' | 'disarm' | 'standDown' | 'timers' | 'anyTimers' | 'listeners' | 'ignoresKeys' | 'hasNoNewRoots'
 *   | 'prompts' | 'sentToSocket' | 'awaitsSocket' | 'socketAnswered' | 'copied' | 'guardClipboard' | 'freeClipboard'
 *   | 'guardForms' | 'freeForms' | 'formConfirmed' | 'hasLocation'} TrackerMessage
 */

/** @param {TrackerMessage} message @returns {boolean} the tracker's answer; false if there is no tracker */
export function sendToTracker(message) {
  return !dispatchEvent(new CustomEvent(TRACKER_EVENT, { detail: message, cancelable: true }));
}

/** From a field whose `showPicker` has been called. Cancelling it keeps Chrome's picker shut. */
export const SHOW_PICKER_EVENT = 'tabwarden-show-picker';
/** Sent to the window while a task is taught, with the answer to a `confirm` or `prompt` and its question, as JSON. */
export const ANSWERED_EVENT = 'tabwarden-answered';
