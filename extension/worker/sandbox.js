// The worker's end of the scripts' sandboxes. The core takes one message of a script at a time.

/** @import { ScriptAnswer, ScriptMessage } from '../shared/core-types.js' */

/** @type {Map<string, (message: ScriptMessage | null) => void>} */
const takers = new Map();
/** @type {PromiseWithResolvers<chrome.runtime.Port>} */
let offscreen = Promise.withResolvers();

/** @param {chrome.runtime.Port} port from the offscreen document */
export function adoptOffscreen(port) {
  offscreen.resolve(port);
  port.onMessage.addListener(({ id, message }) => takers.get(id)?.(message));
  port.onDisconnect.addListener(() => {
    offscreen = Promise.withResolvers();
    for (const take of takers.values()) take(null);
  });
}

/**
 * Starts the script, or answers its last message, and gives its next one; null if the sandbox has died.
 * @param {string} id
 * @param {{ script: string } | { answer: ScriptAnswer }} message
 * @returns {Promise<ScriptMessage | null>}
 */
export function exchangeWithScript(id, message) {
  offscreen.promise.then((port) => port.postMessage({ id, ...message }));
  return new Promise((take) => takers.set(id, take));
}

/** @param {string} id */
export async function endScript(id) {
  takers.delete(id);
  (await offscreen.promise).postMessage({ id });
}
