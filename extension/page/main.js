// The reader's entry point. The build joins this module and those it imports into the script page.js.

import { toJson } from '../shared/json.js';
import { guardClicks } from './click-guard.js';
import { watchClipboardInput } from './clipboard.js';
import { raiseCutMargin, takeCuts } from './cuts.js';
import { recheckShadowRoots } from './dom.js';
import { watchDownloadRequests } from './download-requests.js';
import { watchTyping } from './echoes.js';
import { watchInput } from './effects.js';
import { watchRefocus } from './foreign-frames.js';
import { effectiveUrl, methods, noteChooserInput } from './methods.js';
import { watchPresses } from './owner-input.js';
import { elementOf, refCounter } from './refs.js';
import { Refusal } from './refusal.js';
import { watchSecrets } from './secrets.js';

/** @import { ReaderAnswer } from '../shared/core-types.js' */

/** @param {string} name @param {unknown} params @returns {Promise<ReaderAnswer<unknown>['result']>} */
async function runMethod(name, params) {
  try {
    const method = methods.get(name);
    if (!method) throw new Error(`the reader has no method ${name}`);
    return { Ok: (await method(params)) ?? null };
  } catch (error) {
    return { Err: error instanceof Refusal ? error.reason : { kind: 'threw', error: `${error}` } };
  }
}

/** @type {Element | null} */
let listenedRoot = null;

function listen() {
  listenedRoot = document.documentElement;
  watchPresses();
  guardClicks();
  watchSecrets();
  watchTyping();
  watchInput();
  watchDownloadRequests();
  watchClipboardInput();
  watchRefocus();
}

globalThis.tabwarden = {
  elementOf,
  noteChooserInput,
  async answer(name, params, nextRef, cutMargin) {
    refCounter.next = Math.max(refCounter.next, nextRef);
    raiseCutMargin(cutMargin);
    recheckShadowRoots();
    // `document.open()` removes every listener, and the root with them.
    if (listenedRoot && listenedRoot !== document.documentElement) listen();
    listenedRoot = document.documentElement;
    const result = await runMethod(name, params);
    /** @type {ReaderAnswer<unknown>} */
    const answer = { result, nextRef: refCounter.next, url: effectiveUrl(), cuts: takeCuts() };
    return toJson(answer);
  },
};

listen();
