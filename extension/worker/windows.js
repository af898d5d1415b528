// Opens and closes tabs without moving the owner's focus.

import { groupTab } from './marks.js';

/** @import { ChromeTab, SizeViewport } from '../shared/core-types.js' */

const JUST_NOW_MS = 500;

/** Each window's last active tabs, the newest first. @type {Map<number, number[]>} */
const activeTabs = new Map();
/** The last windows with the focus, the newest first. @type {number[]} */
let focusedWindows = [];
let activatedAt = 0;
/** @type {Promise<unknown>} */
let sized = Promise.resolve();

/** @param {{ tabId: number, windowId: number }} activation */
export function noteActivation({ tabId, windowId }) {
  activatedAt = Date.now();
  activeTabs.set(windowId, [tabId, ...(activeTabs.get(windowId) ?? [])].slice(0, 4));
}

/** @param {number} windowId */
export function noteFocus(windowId) {
  if (windowId !== chrome.windows.WINDOW_ID_NONE) focusedWindows = [windowId, ...focusedWindows].slice(0, 4);
}

chrome.tabs.query({ active: true }).then((tabs) => {
  for (const { id = 0, windowId } of tabs) activeTabs.set(windowId, [...(activeTabs.get(windowId) ?? []), id]);
});
chrome.windows.getLastFocused().then(
  ({ id, focused }) => focused && id !== undefined && focusedWindows.push(id),
  () => {},
);

/** @param {number} tabId @returns {Promise<ChromeTab>} */
export async function getTab(tabId) {
  const { url = '', title = '', status, pendingUrl, discarded, active } = await chrome.tabs.get(tabId);
  return { url, title, loaded: status === 'complete', navigating: pendingUrl !== undefined, discarded, active };
}

/** A tab in a window of its own would take the focus, so it joins the owner's. */
export async function openBlankTab() {
  const url = 'about:blank';
  await sized;
  const last = await chrome.windows.getLastFocused({ windowTypes: ['normal'] }).catch(() => null);
  const usable = (/** @type {chrome.windows.Window | null} */ found) => found?.type === 'normal' && !found.incognito;
  const host = usable(last) ? last : (await chrome.windows.getAll()).find(usable);
  const tab = host
    ? await chrome.tabs.create({ url, active: false, windowId: host.id })
    : (await chrome.windows.create({ url, focused: false, state: 'minimized' }))?.tabs?.[0];
  if (tab?.id === undefined) throw new Error('the new tab has no id');
  return tab.id;
}

/** Memory Saver would discard a resting tab, with its forms. @param {number} tabId @param {boolean} keep */
export function keepLoaded(tabId, keep) {
  // It fails if the tab has closed.
  chrome.tabs.update(tabId, { autoDiscardable: !keep }).catch(() => {});
}

/** @param {number} tabId */
export async function closeTab(tabId) {
  // Chrome keeps a group whose last tab closes as a saved group.
  await groupTab(tabId, null);
  // A live page could ask the owner whether to leave, and take their focus to do it.
  const discarded = await chrome.tabs.discard(tabId).catch(() => null);
  await chrome.tabs.remove(discarded?.id ?? tabId).catch(() => {});
}

/** @param {number} tabId */
export async function askToCloseTab(tabId) {
  await groupTab(tabId, null);
  // Chrome doesn't answer if the owner stays on the page.
  chrome.tabs.remove(tabId).catch(() => {});
}

/** @param {number} tabId */
export async function showTab(tabId) {
  const tab = await chrome.tabs.update(tabId, { active: true });
  if (tab) await chrome.windows.update(tab.windowId, { focused: true });
}

/** Gives the owner back the tab and the window that a popup took. @param {number} popupId @param {number} openerId */
export async function keepInBackground(popupId, openerId) {
  const [popup, opener] = await Promise.all([chrome.tabs.get(popupId), chrome.tabs.get(openerId)]);
  const earlierTab = activeTabs.get(popup.windowId)?.find((id) => id !== popupId);
  if (popup.active && earlierTab !== undefined) await chrome.tabs.update(earlierTab, { active: true });
  const earlierWindow = focusedWindows.find((id) => id !== popup.windowId);
  if (popup.windowId !== opener.windowId && earlierWindow !== undefined)
    await chrome.windows.update(earlierWindow, { focused: true });
}

/** Chrome brings a tab to the front to ask whether to leave its page. @param {number} tabId */
export async function undoActivation(tabId) {
  // Chrome answers only once it has built the dialog, however long that takes.
  const askedAt = Date.now();
  await chrome.tabs.get(tabId);
  if (askedAt - activatedAt < JUST_NOW_MS) await keepInBackground(tabId, tabId);
}

/** Sizes the window so that its tabs' viewports are as asked. @param {SizeViewport} wanted */
export function sizeViewport(wanted) {
  const resize = async () => {
    const { id = 0, width = 0, height = 0, tabs } = await chrome.windows.getLastFocused({ populate: true });
    const tab = tabs?.find(({ active }) => active);
    if (!tab?.width || !tab.height) return;
    await chrome.windows.update(id, {
      width: width + wanted.width - tab.width,
      height: height + wanted.height - tab.height,
    });
  };
  sized = resize().catch(console.error);
}
