// The worker's end of a script's sandbox. The core takes one message at a time.

/** @type {Map<string, { port: chrome.runtime.Port, take?: (message: unknown) => void }>} */
const sandboxes = new Map();

/**
 * Starts the script, or answers its last message, and gives its next one; null if the sandbox has died.
 * @param {string} id
 * @param {{ script: string } | { answer: unknown }} message
 */
export function exchange(id, message) {
  const sandbox = sandboxes.get(id) ?? { port: chrome.runtime.connect({ name: 'sandbox' }) };
  if (!sandboxes.has(id)) {
    sandboxes.set(id, sandbox);
    sandbox.port.onMessage.addListener((next) => sandbox.take?.(next));
    sandbox.port.onDisconnect.addListener(() => {
      void chrome.runtime.lastError;
      sandbox.take?.(null);
    });
  }
  return new Promise((take) => {
    sandbox.take = take;
    sandbox.port.postMessage(message);
  });
}

/** @param {string} id */
export function end(id) {
  sandboxes.get(id)?.port.disconnect();
  sandboxes.delete(id);
}
