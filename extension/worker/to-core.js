// Hands events to the core in order, and keeps them while it starts.

/** @import { CoreEvent } from '../shared/core-types.js' */

const MOST_WAITING = 20_000;

/** @type {CoreEvent[]} */
const waiting = [];
let lostCount = 0;
/** @type {((event: CoreEvent) => void) | null} */
let handle = null;

/** @param {CoreEvent} event */
export function tellCore(event) {
  if (handle) handle(event);
  else if (waiting.length < MOST_WAITING) waiting.push(event);
  else lostCount++;
}

/**
 * Writes to the worker's console, and to the hub's log.
 * @param {string} message must hold no page text and no typed text
 * @param {unknown} [detail] may hold either, so only the console gets it
 */
export function warn(message, detail) {
  console.warn(message, detail ?? '');
  tellCore({ type: 'warning', message });
}

/** @param {typeof handle} handler null while no core runs */
export function sendEventsTo(handler) {
  handle = handler;
  if (!handler) return;
  // A core that panics on one of these leaves the rest waiting again.
  for (const event of waiting.splice(0)) tellCore(event);
  if (lostCount > 0) warn(`${lostCount} events were lost while the core started`);
  lostCount = 0;
}
