// Reaches the in-page reader without the debugger.

/**
 * @param {number} tabId
 * @param {number | null} frameId null for every frame
 */
export async function inject(tabId, frameId) {
  const target = frameId === null ? { tabId, allFrames: true } : { tabId, frameIds: [frameId] };
  const injected = chrome.scripting.executeScript({ target, files: ['generated/page.js'], injectImmediately: true });
  return injected.then(
    () => true,
    () => false,
  );
}

/**
 * @param {chrome.scripting.InjectionTarget} target
 * @param {string} method
 * @param {() => unknown} argument asked for once the reader is there
 */
export async function callReader(target, method, argument) {
  const func = (/** @type {string} */ method, /** @type {string} */ json) =>
    tabwarden.call(method, JSON.parse(json), 0);
  await inject(target.tabId, target.allFrames ? null : 0);
  await chrome.scripting.executeScript({
    target,
    func,
    args: [method, JSON.stringify(argument())],
    injectImmediately: true,
  });
}

/** @param {number} tabId */
export function clearForeignFrames(tabId) {
  return callReader({ tabId, allFrames: true }, 'clearForeignFrames', () => null);
}
