// An agent's own clipboard, for its keys and for the scripts that it sets off. The core keeps what is on it.

import { clipboardTarget, copySelection, sendClipboardEvent } from '../shared/copying.js';
import { COPIED_EVENT, PASTABLE_EVENT, sendToTracker } from '../shared/tracker-events.js';
import { isSealed } from './seal.js';
import { isSecret } from './secrets.js';

/** @import { Texts } from '../shared/copying.js' */
/** @import { Clip, ClipboardUse } from '../shared/core-types.js' */

/** @type {{ usage: ClipboardUse, clip: Clip | null, keydown?: KeyboardEvent } | null} */
let expectedKey = null;
/** @type {Texts | null} */
let copiedByKey = null;
let isAgentActing = false;

/** @param {Texts | null} texts @returns {Clip | null} */
function clipOf(texts) {
  return texts && { origin: location.origin, texts };
}

/** Markup from one site must run nothing in another. Null where Chrome has no sanitizer. @param {string} html */
function sanitized(html) {
  const holder = /** @type {any} */ (document.implementation.createHTMLDocument().createElement('div'));
  if (!holder.setHTML) return null;
  holder.setHTML(html);
  return /** @type {string} */ (holder.innerHTML);
}

/** @param {Partial<Texts>} texts */
function pasteTexts(texts) {
  const [target, dataTransfer] = [clipboardTarget(), new DataTransfer()];
  for (const [kind, text = ''] of Object.entries(texts)) dataTransfer.setData(kind, text);
  if (sendClipboardEvent(target, 'paste', dataTransfer) || !target.matches(':read-write')) return;
  const plain = (texts['text/plain'] ?? '').replaceAll('\r\n', '\n');
  const data = target instanceof HTMLInputElement ? plain.replace(/\n+$/, '').replaceAll('\n', ' ') : plain;
  const isRich = !target.matches('input, textarea, [contenteditable=plaintext-only]');
  const options = { inputType: 'insertFromPaste', bubbles: true, cancelable: true, composed: true };
  if (!target.dispatchEvent(new InputEvent('beforeinput', { ...options, ...(isRich ? { dataTransfer } : { data }) })))
    return;
  const html = isRich && texts['text/html'] && sanitized(texts['text/html']);
  if (html || data) document.execCommand(html ? 'insertHTML' : 'insertText', false, html || data);
}

/** @param {KeyboardEvent} event */
function noteClipboardKey(event) {
  if (expectedKey && event.isTrusted) expectedKey.keydown = event;
}

/** By now the page has had its say about the key. @param {KeyboardEvent} event */
function actOnClipboardKey(event) {
  if (!expectedKey?.keydown || !event.isTrusted) return;
  const { usage, clip, keydown } = expectedKey;
  expectedKey = null;
  if (keydown.defaultPrevented) return;
  if (usage !== 'paste') copiedByKey = isSecret(clipboardTarget()) ? null : copySelection(usage);
  else if (clip)
    pasteTexts(keydown.code === 'KeyV' && keydown.shiftKey ? { 'text/plain': clip.texts['text/plain'] } : clip.texts);
}

/** On Linux it would paste what the owner last selected. @param {MouseEvent} event */
function stopMiddlePaste(event) {
  if (isAgentActing && event.button === 1) event.preventDefault();
}

export function watchClipboardInput() {
  addEventListener('keydown', noteClipboardKey, true);
  addEventListener('keyup', actOnClipboardKey, true);
  addEventListener('mouseup', stopMiddlePaste, true);
}

/** @param {ClipboardUse} usage @param {Clip | null} clip */
export function expectClipboardKey(usage, clip) {
  [expectedKey, copiedByKey] = [{ usage, clip }, null];
}

export function takeCopiedByKey() {
  const clip = clipOf(copiedByKey);
  [expectedKey, copiedByKey] = [null, null];
  return clip;
}

export function takeCopiedByScript() {
  /** @type {Texts | null} */
  let texts = null;
  const note = (/** @type {Event} */ event) => {
    // The page can send that event too, with anything in it.
    try {
      const entries = Object.entries(JSON.parse(/** @type {CustomEvent} */ (event).detail));
      texts = Object.fromEntries(entries.map(([kind, text]) => [kind.toWellFormed(), `${text}`.toWellFormed()]));
    } catch {}
  };
  addEventListener(COPIED_EVENT, note);
  sendToTracker('copied');
  removeEventListener(COPIED_EVENT, note);
  return texts && (isSealed() || isSecret(clipboardTarget())) ? null : clipOf(texts);
}

/** A script may read what came from its own site, and the rest only if Chrome would let it. @param {Clip | null} clip */
export async function beginUsingClipboard(clip) {
  isAgentActing = true;
  if (!clip) return;
  if (clip.origin !== location.origin || clip.origin === 'null') {
    const descriptor = /** @type {any} */ ({ name: 'clipboard-read' });
    if ((await navigator.permissions.query(descriptor).catch(() => null))?.state !== 'granted') return;
  }
  dispatchEvent(new CustomEvent(PASTABLE_EVENT, { detail: JSON.stringify(clip.texts) }));
}

export function endUsingClipboard() {
  [isAgentActing, expectedKey] = [false, null];
}
