// The owner's own tabs, which only the panel sees until one is shared.

import { GROUP_MARK } from '../shared/group-mark.js';
import { say } from './dom.js';

/** The web pages that are no agent's, the one in front or last in front first. */
export async function ownTabs() {
  const [pages, groups, { id: here }] = await Promise.all([
    chrome.tabs.query({ url: ['http://*/*', 'https://*/*'] }),
    chrome.tabGroups.query({}),
    chrome.windows.getCurrent(),
  ]);
  const isAgents = (title = '') => title.startsWith(GROUP_MARK) && title !== GROUP_MARK + say('sharedGroup');
  const agents = new Set(groups.filter(({ title }) => isAgents(title)).map(({ id }) => id));
  const rank = (/** @type {chrome.tabs.Tab} */ { active, windowId }) => Number(active) * (windowId === here ? 2 : 1);
  return pages
    .filter(({ groupId }) => !agents.has(groupId))
    .sort((one, other) => rank(other) - rank(one) || other.lastAccessed - one.lastAccessed);
}

/** The tab beside the side panel; or, if the panel is a tab itself, the web page that the owner last had in front. */
export async function tabToShare() {
  if (await chrome.tabs.getCurrent()) return (await ownTabs())[0];
  const [active] = await chrome.tabs.query({ active: true, currentWindow: true });
  return /^https?:/.test(active?.url ?? '') ? active : undefined;
}

/** Whether its group says that it is an agent's, or shared already. @param {chrome.tabs.Tab} tab */
export async function isMarked({ groupId }) {
  const groups = await chrome.tabGroups.query({});
  return groups.some(({ id, title }) => id === groupId && title?.startsWith(GROUP_MARK));
}

/** @param {() => void} listener */
export function onOwnTabsChange(listener) {
  chrome.tabs.onActivated.addListener(listener);
  chrome.tabGroups.onUpdated.addListener(listener);
  chrome.tabs.onRemoved.addListener(listener);
  chrome.tabs.onUpdated.addListener((_, { title, url, groupId }) => (title || url || groupId) && listener());
}
