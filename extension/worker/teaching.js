// Switches the recording of the owner's deeds on and off in a tab's pages.

import { ANSWERED_EVENT } from '../shared/tracker-events.js';
import { injectReader, tellReader } from './reader.js';

/** @import { RecordDeeds } from '../shared/core-types.js' */

/**
 * Runs in the page's own world, the only place where the answer to its dialog can be seen.
 * @param {string} event
 * @param {boolean} on
 */
function watchDialogs(event, on) {
  dispatchEvent(new Event(`${event}-end`));
  for (const name of on ? /** @type {const} */ (['confirm', 'prompt']) : []) {
    const original = window[name];
    const watched = (/** @type {string[]} */ ...args) => {
      const answer = Reflect.apply(original, window, args);
      dispatchEvent(new CustomEvent(event, { detail: JSON.stringify([answer, `${args[0]}`]) }));
      return answer;
    };
    Object.assign(window, { [name]: watched });
    addEventListener(`${event}-end`, () => Object.assign(window, { [name]: original }), { once: true });
  }
}

/** @param {RecordDeeds} params */
export async function recordDeeds({ tabId, frameId, on }) {
  const target = frameId === null ? { tabId, allFrames: true } : { tabId, frameIds: [frameId] };
  if (on) await injectReader(tabId, frameId);
  await tellReader(target, 'recordDeeds', { on });
  const args = /** @type {[string, boolean]} */ ([ANSWERED_EVENT, on]);
  await chrome.scripting.executeScript({ target, world: 'MAIN', func: watchDialogs, args, injectImmediately: true });
}
