// Switches the relay of a managed tab's lists and pickers on and off, in each of its frames.

import { SHOW_PICKER_EVENT } from '../shared/tracker-events.js';
import { injectReader, tellReader } from './reader.js';

/** @import { AnswerPicker, RelayPickers } from '../shared/core-types.js' */

/** The tabs that relay, so that the newest call wins however calls overtake each other. @type {Set<number>} */
const relaying = new Set();

/** Runs in the page's own world, where alone the call can be seen. @param {string} type */
function announceShowPicker(type) {
  if (!Reflect.defineProperty(window, Symbol.for(type), { value: Symbol() })) return;
  for (const { prototype } of [HTMLInputElement, HTMLSelectElement]) {
    prototype.showPicker = new Proxy(prototype.showPicker, {
      apply(original, field, args) {
        if (field.dispatchEvent(new Event(type, { cancelable: true, composed: true })))
          Reflect.apply(original, field, args);
      },
    });
  }
}

/** @param {RelayPickers} params */
export async function relayPickers({ tabId, frameId, on }) {
  relaying[on ? 'add' : 'delete'](tabId);
  const target = frameId === null ? { tabId, allFrames: true } : { tabId, frameIds: [frameId] };
  if (on) {
    const script = { target, func: announceShowPicker, args: /** @type {[string]} */ ([SHOW_PICKER_EVENT]) };
    chrome.scripting.executeScript({ ...script, world: 'MAIN', injectImmediately: true }).catch(() => {});
    await injectReader(tabId, frameId);
  }
  await tellReader(target, 'relayPickers', { on: relaying.has(tabId) });
}

/** @param {AnswerPicker} params */
export function answerPicker({ tabId, id, choice }) {
  return tellReader({ tabId, allFrames: true }, 'answerPicker', { id, choice });
}
