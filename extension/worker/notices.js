// Gets the owner's attention: the toolbar badge, notifications, the context menu, and the first-run page.

import { currentFleet } from './fleet.js';
import { openPanel, runCommand } from './panels.js';

/** @import { Fleet } from '../shared/types.js' */

const say = chrome.i18n.getMessage;

/** The notifications that are up. @type {Set<string>} */
const notified = new Set();
let badge = '';
let welcomed = false;

/** What waits for the owner, by the id of its notification. @param {Fleet} fleet */
function waiting({ profiles }) {
  /** @type {Map<string, { title: string, message: string }>} */
  const found = new Map();
  for (const { tabs, questions } of profiles) {
    for (const { name, driver, reclaims } of tabs) {
      if (driver.kind === 'owner' && driver.why === 'handoff')
        found.set(`tab:${name}`, { title: say('needsYou', [driver.agent]), message: driver.reason });
      else if (reclaims.length > 0)
        found.set(`tab:${name}`, { title: say('asksForTab', [reclaims.join(', ')]), message: name });
    }
    for (const { id, site, askers, control } of questions) {
      const agents = Object.keys(askers).join(', ');
      const title = control
        ? say(control.upload ? 'wantsToUpload' : 'wantsToSubmit', [agents, site])
        : say('wantsToVisit', [agents, site]);
      found.set(`question:${id}`, { title, message: say('answerInPanel') });
    }
  }
  return found;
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
  if (here?.stops.all || here?.settings.enabled === 'false') return { text: '■', color: '#b3261e' };
  const driven = profiles.flatMap(({ tabs }) => tabs).filter(({ driver }) => driver.kind === 'agent').length;
  return { text: driven > 0 ? `${driven}` : '', color: '#0f6b57' };
}

/** @param {Fleet} fleet */
export function showNotices(fleet) {
  welcomeOnce(fleet);
  const [here] = fleet.profiles;
  if (!here || here.managed) return;
  const wanted = waiting(fleet);
  for (const id of notified) if (!wanted.has(id) && notified.delete(id)) chrome.notifications.clear(id);
  for (const [id, words] of wanted) {
    if (!notified.has(id)) chrome.notifications.create(id, { type: 'basic', iconUrl: '/icons/128.png', ...words });
    notified.add(id);
  }

  const { text, color } = badgeFor(fleet, wanted.size);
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
}

/** @param {unknown} _ @param {chrome.tabs.Tab} [tab] */
export async function onMenuClick(_, tab) {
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
