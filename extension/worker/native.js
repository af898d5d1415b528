// The native messaging port, which is opened again whenever it closes.

const HOST_NAME = 'com.tabwarden.host';
const FIRST_RETRY_MS = 50;
const LAST_RETRY_MS = 2000;

/** @type {chrome.runtime.Port | null} */
let port = null;
let retryMs = FIRST_RETRY_MS;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let retry;

/** @param {(event: Record<string, unknown>) => void} tell */
export function connectHost(tell) {
  dropHost();
  /** @type {string[]} */
  const chunks = [];
  port = chrome.runtime.connectNative(HOST_NAME);
  port.onMessage.addListener((message) => {
    retryMs = FIRST_RETRY_MS;
    if (message.type !== 'chunk') return tell({ type: 'hub', message });
    chunks.push(message.text);
    if (message.last) tell({ type: 'hub', message: JSON.parse(chunks.splice(0).join('')) });
  });
  port.onDisconnect.addListener(() => {
    port = null;
    tell({ type: 'unlinked', error: chrome.runtime.lastError?.message });
    retry = setTimeout(() => connectHost(tell), retryMs);
    retryMs = Math.min(2 * retryMs, LAST_RETRY_MS);
  });
  tell({ type: 'linked' });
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
    // The port has closed, and its own event is about to say so.
  }
}
