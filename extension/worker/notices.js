// Gets the owner's attention: the toolbar badge, notifications, the context menu, and the first-run page.

import { needsOf } from '../shared/needs.js';
import { currentFleet } from './fleet.js';
import { openPanel, runCommand } from './panels.js';

/** @import { Need } from '../shared/needs.js' */
/** @import { Fleet } from '../shared/types.js' */

const say = chrome.i18n.getMessage;

const NEED_ID = /^(tab|question|borrow|pass):/;

/** The title of each notification that is up. @type {Map<string, string | null>} */
const notified = new Map();
/** They stay until they are cleared, so those of an earlier worker must be known. */
const recalled = chrome.notifications.getAll().then((shown) => {
  for (const id of Object.keys(shown)) if (NEED_ID.test(id)) notified.set(id, null);
});
let badge = '';
let welcomed = false;

/** @param {Need[]} needs */
function notify(needs) {
  for (const id of notified.keys())
    if (!needs.some((need) => need.id === id) && notified.delete(id)) chrome.notifications.clear(id);
  for (const { id, title, reason } of needs) {
    const words = { title, message: reason || say('answerInPanel') };
    if (!notified.has(id))
      chrome.notifications.create(id, { type: 'basic', iconUrl: '/icons/128.png', requireInteraction: true, ...words });
    else if (notified.get(id) !== title) chrome.notifications.update(id, words);
    notified.set(id, title);
  }
}

/** @param {Fleet} fleet */
async function welcomeOnce({ hub, profiles: [here] }) {
  // Only the hub can tell a managed browser from the owner's, and no hub at all means the owner's.
  if (welcomed || !(hub.version || hub.error)) return;
  welcomed = true;
  const { justInstalled } = await chrome.storage.session.get('justInstalled');
  await chrome.storage.session.remove('justInstalled');
  if (justInstalled && !here?.managed) await chrome.tabs.create({ url: '/ui/options.html' });
}

/** @param {Fleet} fleet @param {number} waitingCount */
function badgeFor({ profiles }, waitingCount) {
  if (waitingCount > 0) return { text: `${waitingCount}`, color: '#ffc24d' };
  const [here] = profiles;
  const driven = profiles.flatMap(({ tabs }) => tabs).filter(({ driver }) => driver.kind === 'agent').length;
  if ((here?.stops.all && driven === 0) || here?.settings.enabled === 'false') return { text: '■', color: '#b3261e' };
  return { text: driven > 0 ? `${driven}` : '', color: '#0f6b57' };
}

/** @param {Fleet} fleet */
export function showNotices(fleet) {
  welcomeOnce(fleet);
  const [here] = fleet.profiles;
  if (!here || here.managed) return;
  const needs = needsOf(fleet);
  recalled.finally(() => notify(needs));

  const { text, color } = badgeFor(fleet, needs.length);
  if (badge === text + color) return;
  badge = text + color;
  chrome.action.setBadgeText({ text });
  chrome.action.setBadgeBackgroundColor({ color });
}

/** @param {string} id */
export function onNotificationClick(id) {
  const tab = id.replace(/^tab:/, '');
  const isHere = currentFleet()?.profiles[0]?.tabs.some(({ name }) => name === tab);
  return isHere ? runCommand(null, { do: 'show', tab }) : openPanel();
}

export async function addMenu() {
  await chrome.contextMenus.removeAll();
  chrome.contextMenus.create({
    id: 'share',
    title: say('shareThisTab'),
    documentUrlPatterns: ['http://*/*', 'https://*/*'],
  });
  // Arc has the side panel's API and shows no panel, which nothing here can detect.
  chrome.contextMenus.create({ id: 'panel', title: say('openPanel'), contexts: ['action'] });
}

/** @param {chrome.contextMenus.OnClickData} click @param {chrome.tabs.Tab} [tab] */
export async function onMenuClick({ menuItemId }, tab) {
  if (menuItemId === 'panel') return openPanel();
  if (tab?.id === undefined) return;
  const { Err } = await runCommand(null, { do: 'share', tab_id: tab.id });
  if (Err)
    chrome.notifications.create({
      type: 'basic',
      iconUrl: '/icons/128.png',
      title: say('notShared'),
      message: Err.message,
    });
}
