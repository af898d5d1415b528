// Chrome's own prompts can't be answered through the debugger, and some take all input from the tab until they are.
// While an agent has the page, those are prevented. All are reported.

import { PROMPT_EVENT } from '../shared/tracker-events.js';
import { intercept } from './intercept.js';
import { isArmed } from './timers.js';

/** @import { Prompt } from '../shared/core-types.js' */

const WEB_SCHEME = /^(https?|about|blob|data|file|javascript|chrome.*):/;

/** Asked for since the last report. @type {Set<Prompt>} */
const asked = new Set();
// A document that loads under the tracker was asked for by an agent.
let isAgents = document.readyState === 'loading';

export function belongsToAgents() {
  return isAgents;
}

/** @param {boolean} agents whether an agent has the page */
export function setAgents(agents) {
  isAgents = agents;
}

export function reportPrompts() {
  for (const prompt of asked) dispatchEvent(new CustomEvent(PROMPT_EVENT, { detail: prompt }));
  asked.clear();
}

/**
 * Makes a method fail as it does when a person cancels its prompt.
 * @param {any} owner undefined where the page has no such API
 * @param {string} name
 * @param {Prompt} prompt
 * @param {string} error
 * @param {(options: any) => boolean} [prompts] whether a call with these options would show one
 */
function cancel(owner, name, prompt, error, prompts = () => true) {
  if (!owner?.[name]) return;
  intercept(owner, name, (original, self, args) => {
    if (!isAgents || !prompts(args[0])) return Reflect.apply(original, self, args);
    asked.add(prompt);
    return Promise.reject(new DOMException('The prompt was cancelled.', error));
  });
}

/**
 * A permission's prompt leaves the tab usable, and the owner may have granted it already.
 * @param {any} owner
 * @param {string} name
 * @param {Prompt} prompt
 * @param {(options: any) => string} permissionFor
 */
function watch(owner, name, prompt, permissionFor) {
  if (!owner?.[name]) return;
  intercept(owner, name, (original, self, args) => {
    const descriptor = /** @type {PermissionDescriptor} */ ({ name: permissionFor(args[0]) });
    const note = (/** @type {PermissionStatus} */ { state }) => state !== 'granted' && asked.add(prompt);
    if (isAgents) navigator.permissions.query(descriptor).then(note, () => {});
    return Reflect.apply(original, self, args);
  });
}

export function trackPrompts() {
  const page = /** @type {any} */ (window);
  intercept(window, 'print', (original, self, args) =>
    isAgents ? void asked.add('print') : Reflect.apply(original, self, args),
  );
  page.navigation?.addEventListener('navigate', (/** @type {any} */ event) => {
    if (!isAgents || WEB_SCHEME.test(event.destination.url)) return;
    event.preventDefault();
    asked.add('other_app');
  });

  // A conditional request only adds to a field's suggestions.
  const wantsPasskey = (/** @type {any} */ options) =>
    Boolean(options?.publicKey) && options.mediation !== 'conditional';
  for (const name of ['get', 'create'])
    cancel(page.CredentialsContainer?.prototype, name, 'passkey', 'NotAllowedError', wantsPasskey);
  for (const name of ['showOpenFilePicker', 'showSaveFilePicker', 'showDirectoryPicker'])
    cancel(window, name, 'file_picker', 'AbortError');
  for (const api of ['USB', 'HID', 'Bluetooth'])
    cancel(page[api]?.prototype, 'requestDevice', 'device', 'NotFoundError');
  cancel(page.Serial?.prototype, 'requestPort', 'device', 'NotFoundError');
  cancel(page.MediaDevices?.prototype, 'getDisplayMedia', 'device', 'NotAllowedError');
  cancel(page.PaymentRequest?.prototype, 'show', 'payment', 'AbortError');
  cancel(Navigator.prototype, 'share', 'other_app', 'AbortError');

  for (const name of ['getCurrentPosition', 'watchPosition'])
    watch(page.Geolocation?.prototype, name, 'location', () => 'geolocation');
  watch(page.Notification, 'requestPermission', 'notifications', () => 'notifications');
  watch(page.MediaDevices?.prototype, 'getUserMedia', 'camera', (options) =>
    options?.video ? 'camera' : 'microphone',
  );

  // A click outside any action is the owner's, whose prompts must work at once.
  const notePress = (/** @type {Event} */ event) => event.isTrusted && !isArmed() && setAgents(false);
  addEventListener('pointerdown', notePress, { capture: true, passive: true });
}
