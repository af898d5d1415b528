// The native messaging port, which is opened again whenever it closes.

import { tellCore, warn } from './to-core.js';

const HOST_NAME = 'com.tabwarden.host';
const FIRST_RETRY_MS = 50;
const LAST_RETRY_MS = 2000;

/** @type {chrome.runtime.Port | null} */
let port = null;
let retryMs = FIRST_RETRY_MS;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let retry;
let lostMessages = 0;

export function connectHost() {
  dropHost();
  /** @type {string[]} */
  const chunks = [];
  port = chrome.runtime.connectNative(HOST_NAME);
  port.onMessage.addListener((message) => {
    retryMs = FIRST_RETRY_MS;
    if (message.type !== 'chunk') return tellCore({ type: 'hub', message });
    chunks.push(message.text);
    if (message.last) tellCore({ type: 'hub', message: JSON.parse(chunks.splice(0).join('')) });
  });
  port.onDisconnect.addListener(() => {
    port = null;
    tellCore({ type: 'port_closed', error: chrome.runtime.lastError?.message ?? null });
    retry = setTimeout(connectHost, retryMs);
    retryMs = Math.min(2 * retryMs, LAST_RETRY_MS);
  });
  tellCore({ type: 'port_opened' });
  if (lostMessages > 0) warn(`lost ${lostMessages} messages for the hub when the port closed`);
  lostMessages = 0;
}

export function dropHost() {
  clearTimeout(retry);
  port?.disconnect();
  port = null;
}

/** @param {object} message */
export function postToHost(message) {
  try {
    port?.postMessage(message);
  } catch {
    // The port has closed, and its own event is about to tell the core so.
    lostMessages++;
  }
}
