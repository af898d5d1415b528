// Reaches the in-page reader without the debugger.

/** The newest injection into each tab's main frame, while it is under way. @type {Map<number, Promise<boolean>>} */
const injecting = new Map();

/**
 * @param {number} tabId
 * @param {number | null} frameId null for every frame
 */
export async function inject(tabId, frameId) {
  const target = frameId === null ? { tabId, allFrames: true } : { tabId, frameIds: [frameId] };
  const injected = chrome.scripting
    .executeScript({ target, files: ['generated/page.js'], injectImmediately: true })
    .then(
      () => true,
      () => false,
    );
  if (!frameId) injecting.set(tabId, injected);
  await injected;
  if (injecting.get(tabId) === injected) injecting.delete(tabId);
  return injected;
}

/**
 * @param {chrome.scripting.InjectionTarget} target
 * @param {string} method
 * @param {unknown} argument
 * @returns {Promise<boolean>} whether a reader was there
 */
async function tellReader(target, method, argument) {
  const func = (/** @type {string} */ method, /** @type {string} */ json) =>
    globalThis.tabwarden?.call(method, JSON.parse(json), 0);
  const args = /** @type {[string, string]} */ ([method, JSON.stringify(argument)]);
  const [frame] = await chrome.scripting.executeScript({ target, func, args, injectImmediately: true });
  return Boolean(frame?.result);
}

/**
 * Calls the main frame's reader. It is injected only if it is missing, since that takes a while.
 * @param {number} tabId
 * @param {string} method
 * @param {() => unknown} argument asked for once the reader is there
 */
export async function callMain(tabId, method, argument = () => null) {
  await injecting.get(tabId);
  const tell = () => tellReader({ tabId }, method, argument()).catch(() => false);
  return (await tell()) || ((await inject(tabId, 0)) && tell());
}

/** @param {number} tabId */
export async function clearForeignFrames(tabId) {
  await inject(tabId, null);
  await tellReader({ tabId, allFrames: true }, 'clearForeignFrames', null);
}
