// Reaches the in-page reader without the debugger.

/** @import { WorkersReaderMethods } from '../shared/types.js' */

const MAIN_FRAME = 0;

/** The newest injection into each tab's main frame, while it is under way. @type {Map<number, Promise<boolean>>} */
const injecting = new Map();

/**
 * @param {number} tabId
 * @param {number | null} frameId null for every frame
 * @returns {Promise<boolean>} whether it worked, as it doesn't in an error page or a frame that has gone
 */
export async function injectReader(tabId, frameId) {
  const target = frameId === null ? { tabId, allFrames: true } : { tabId, frameIds: [frameId] };
  const injected = chrome.scripting
    .executeScript({ target, files: ['generated/page.js'], injectImmediately: true })
    .then(
      () => true,
      () => false,
    );
  if (frameId === null || frameId === MAIN_FRAME) injecting.set(tabId, injected);
  await injected;
  if (injecting.get(tabId) === injected) injecting.delete(tabId);
  return injected;
}

/**
 * @template {keyof WorkersReaderMethods} Name
 * @param {chrome.scripting.InjectionTarget} target
 * @param {Name} name
 * @param {WorkersReaderMethods[Name]['params']} params
 * @returns {Promise<(string | undefined)[]>} each frame's answer as JSON, if it has a reader
 */
async function askReaders(target, name, params) {
  const func = (/** @type {string} */ name, /** @type {string} */ json) =>
    globalThis.tabwarden?.answer?.(name, JSON.parse(json), 0, 0);
  const args = /** @type {[string, string]} */ ([name, JSON.stringify(params)]);
  const frames = await chrome.scripting.executeScript({ target, func, args, injectImmediately: true }).catch(() => []);
  return frames.map(({ result }) => result);
}

/**
 * @template {keyof WorkersReaderMethods} Name
 * @param {chrome.scripting.InjectionTarget} target
 * @param {Name} name
 * @param {WorkersReaderMethods[Name]['params']} params
 * @returns {Promise<boolean>} whether a reader was there
 */
export async function tellReader(target, name, params) {
  return Boolean((await askReaders(target, name, params))[0]);
}

/**
 * Injects the main frame's reader only if it is missing, since that takes a while.
 * @param {number} tabId
 */
export async function ensureReader(tabId) {
  let injected = false;
  // A newer document may come while one is being injected.
  while (injecting.has(tabId)) injected = (await injecting.get(tabId)) ?? false;
  if (injected) return true;
  return (await tellReader({ tabId }, 'ping', null)) || injectReader(tabId, MAIN_FRAME);
}

/**
 * @param {number} tabId
 * @param {() => Promise<boolean>} tell tells the main frame's reader something, and says whether it was there
 */
export async function withReader(tabId, tell) {
  await injecting.get(tabId);
  if (!(await tell()) && (await injectReader(tabId, MAIN_FRAME))) await tell();
}

/** Says whether there were any. @param {number} tabId */
export async function removeForeignFrames(tabId) {
  await injectReader(tabId, null);
  const answers = await askReaders({ tabId, allFrames: true }, 'removeForeignFrames', null);
  return answers.some((answer) => answer && JSON.parse(answer).result.Ok);
}
