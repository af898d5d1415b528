// While an agent has the page, its scripts copy to and paste from that agent's clipboard, not the system's.

import { copySelection } from '../shared/copying.js';
import { COPIED_EVENT, PASTABLE_EVENT } from '../shared/tracker-events.js';
import { intercept } from './intercept.js';

/** @import { Texts } from '../shared/copying.js' */

/** An agent's click lets a script use the clipboard for this long. */
const ACTIVATION_MS = 5000;

let clipboardGuardedUntil = 0;
/** Since the last report. @type {Texts | null} */
let copiedTexts = null;
/** @type {Texts | null} */
let pastableTexts = null;

/** @param {boolean} guarded */
export function guardClipboard(guarded) {
  clipboardGuardedUntil = guarded ? Number.POSITIVE_INFINITY : 0;
}

export function endClipboardGuardSoon() {
  clipboardGuardedUntil = Math.min(clipboardGuardedUntil, performance.now() + ACTIVATION_MS);
}

/** The next action may be another agent's. */
export function forgetClips() {
  [copiedTexts, pastableTexts] = [null, null];
}

export function reportCopied() {
  if (copiedTexts) dispatchEvent(new CustomEvent(COPIED_EVENT, { detail: JSON.stringify(copiedTexts) }));
  copiedTexts = null;
}

/** @param {Texts | null} texts */
function keepCopied(texts) {
  if (texts) [copiedTexts, pastableTexts] = [texts, texts];
}

function readPastable() {
  if (!pastableTexts) throw new DOMException('Read permission denied.', 'NotAllowedError');
  return pastableTexts;
}

/** @param {ClipboardItem} item */
async function textsOfItem(item) {
  const kinds = item.types.filter((kind) => kind.startsWith('text/'));
  return Object.fromEntries(
    await Promise.all(kinds.map(async (kind) => [kind, await (await item.getType(kind)).text()])),
  );
}

/** @type {Record<string, (argument: any) => Promise<unknown>>} */
const STAND_INS = {
  writeText: async (text) => keepCopied({ 'text/plain': `${text}` }),
  write: async ([item]) => keepCopied(item ? await textsOfItem(item) : {}),
  readText: async () => readPastable()['text/plain'] ?? '',
  async read() {
    const blobs = Object.entries(readPastable()).map(([type, text]) => [type, new Blob([text], { type })]);
    return [new ClipboardItem(Object.fromEntries(blobs))];
  },
};

export function trackClipboard() {
  const isGuarded = () => performance.now() < clipboardGuardedUntil;
  for (const [name, standIn] of window.Clipboard ? Object.entries(STAND_INS) : []) {
    intercept(Clipboard.prototype, name, (original, self, args) =>
      isGuarded() ? standIn(args[0]) : Reflect.apply(original, self, args),
    );
  }
  intercept(Document.prototype, 'execCommand', (original, self, args) => {
    const command = `${args[0]}`.toLowerCase();
    if (!isGuarded() || (command !== 'copy' && command !== 'cut')) return Reflect.apply(original, self, args);
    keepCopied(copySelection(command));
    return true;
  });
  addEventListener(PASTABLE_EVENT, (event) => {
    pastableTexts = JSON.parse(/** @type {CustomEvent} */ (event).detail);
  });
  // Once the agent has gone, a real click is the owner's.
  const endGuard = (/** @type {Event} */ event) => {
    if (event.isTrusted && Number.isFinite(clipboardGuardedUntil)) guardClipboard(false);
  };
  addEventListener('pointerup', endGuard, { capture: true, passive: true });
}
