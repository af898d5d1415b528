// Shows the owner which tabs are agents': a group in the tab strip, and a strip in the page.

import { GROUP_MARK } from '../shared/group-mark.js';
import { callMain } from './reader.js';

const say = chrome.i18n.getMessage;

/** What each tab's strip should say, so that the newest wins however calls overtake each other. @type {Map<number, object>} */
const strips = new Map();

async function dissolveLeftoverGroups() {
  if ((await chrome.storage.session.get('groupsSwept')).groupsSwept) return;
  for (const { id, title } of await chrome.tabGroups.query({})) {
    if (!title?.startsWith(GROUP_MARK)) continue;
    for (const tab of await chrome.tabs.query({ groupId: id })) await chrome.tabs.ungroup(tab.id ?? 0);
  }
  await chrome.storage.session.set({ groupsSwept: true });
}

/** Changes are made in turn, or two tabs of one agent would each start a group. */
let grouped = dissolveLeftoverGroups().catch(console.error);

/** @param {number} tabId @param {{ agent: string, held: boolean } | null} mark */
async function regroup(tabId, mark) {
  const { groupId, windowId, pinned } = await chrome.tabs.get(tabId);
  const groups = await chrome.tabGroups.query({ windowId });
  const current = groups.find(({ id }) => id === groupId);
  // The owner's own arrangement is left alone.
  if (pinned || (current && !current.title?.startsWith(GROUP_MARK))) return;
  if (!mark) return current && chrome.tabs.ungroup(tabId);
  /** @type {{ title: string, color: 'yellow' | 'green' }} */
  const look = { title: GROUP_MARK + mark.agent, color: mark.held ? 'yellow' : 'green' };
  const fitting = groups.find(({ title, color }) => title === look.title && color === look.color);
  if (fitting) return fitting === current || chrome.tabs.group({ tabIds: tabId, groupId: fitting.id });
  const alone = current && (await chrome.tabs.query({ groupId })).length === 1;
  return chrome.tabGroups.update(
    alone ? groupId : await chrome.tabs.group({ tabIds: tabId, createProperties: { windowId } }),
    look,
  );
}

/** @param {number} tabId @param {{ agent: string, held: boolean } | null} mark */
export function group(tabId, mark) {
  const done = () => {};
  grouped = grouped.then(() => regroup(tabId, mark)).then(done, done);
  return grouped;
}

/** @param {number} tabId @param {{ agent?: string, held?: boolean, reason?: string } | null} state */
export function strip(tabId, state) {
  const button = (/** @type {string} */ button, /** @type {string} */ key) => ({ button, label: say(key) });
  const { agent = '', held = false, reason } = state ?? {};
  const content = held
    ? {
        text: reason ? `${say('needsYou', [agent])}: ${reason}` : say('youHaveControl'),
        buttons: [button('return_to_agents', 'returnToAgents')],
      }
    : {
        text: say('usingThisTab', [agent]),
        buttons: [button('take_control', 'takeControl'), button('stop_agent', 'stopAgent')],
      };
  if (state) strips.set(tabId, { held, ...content });
  else strips.delete(tabId);
  return callMain(tabId, 'strip', () => strips.get(tabId) ?? null);
}
