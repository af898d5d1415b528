// Starts the WASM core, and starts it anew if it panics.

import { load } from '../generated/core.js';
import { toJson } from '../shared/json.js';
import { callMethod } from './methods.js';
import { connectHost, dropHost, postToHost } from './native.js';
import { failRunningCommands } from './panels.js';
import { gatherStartup } from './startup.js';
import { sendEventsTo, tellCore, warn } from './to-core.js';

/** @import { Core } from '../generated/core.js' */
/** @import { CoreEvent } from '../shared/core-types.js' */

const RESTART_MS = 500;
/** `setTimeout` fires at once for a delay that doesn't fit in 31 bits. */
const LONGEST_DELAY_MS = 2 ** 30;

/** @type {ReturnType<typeof setTimeout> | undefined} */
let alarm;

/** What wasm-core/src/web.rs imports. @param {() => boolean} isAlive a core that has panicked gets no more results */
function platformFor(isAlive) {
  return {
    /** @param {string} name @param {string} json */
    call: (name, json) =>
      new Promise((resolve, reject) => {
        callMethod(name, JSON.parse(json)).then(
          (value) => isAlive() && resolve(toJson(value)),
          (error) => isAlive() && reject(`${error?.message ?? error}`),
        );
      }),
    /** @param {string} json */
    post: (json) => postToHost(JSON.parse(json)),
    /** @param {number} atMs */
    wakeAt(atMs) {
      clearTimeout(alarm);
      alarm = setTimeout(() => tellCore({ type: 'tick' }), Math.min(atMs - Date.now(), LONGEST_DELAY_MS));
    },
  };
}

/** @param {Core} core @param {Set<string>} cdpEvents those that the core takes @param {CoreEvent} event */
function deliver(core, cdpEvents, event) {
  if (event.type === 'cdp' && !cdpEvents.has(event.event.method)) return;
  try {
    core.handle(toJson(event));
  } catch (error) {
    // A panic has been reported already, and a warning about a warning would never end.
    if (error instanceof WebAssembly.RuntimeError || event.type === 'warning') return;
    warn(`the core could not read an event: ${event.type === 'cdp' ? event.event.method : event.type}`, error);
  }
}

export async function startCore() {
  const bindings = load();
  const [startup] = await Promise.all([
    gatherStartup(),
    bindings({ module_or_path: chrome.runtime.getURL('generated/core.wasm') }),
  ]);
  let alive = true;
  globalThis.tabwardenPanicked = (place) => {
    console.error(`Tabwarden's core panicked at ${place}`);
    postToHost({ type: 'panic', message: place });
    alive = false;
    sendEventsTo(null);
    failRunningCommands();
    dropHost();
    setTimeout(startCore, RESTART_MS);
  };
  const core = new bindings.Core(
    platformFor(() => alive),
    toJson(startup),
  );
  const cdpEvents = new Set(bindings.Core.cdpEvents());
  connectHost();
  sendEventsTo((event) => deliver(core, cdpEvents, event));
  // It fails if the document is there already.
  chrome.offscreen
    .createDocument({
      url: 'offscreen/index.html',
      reasons: ['WORKERS'],
      justification: 'Runs sealed workers, and restarts the service worker.',
    })
    .catch(() => {});
}
