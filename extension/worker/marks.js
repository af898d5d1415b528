// Shows the owner which tabs are agents': a group in the tab strip, and a strip in the page.

import { GROUP_MARK } from '../shared/group-mark.js';
import { tellReader, withReader } from './reader.js';

/** @import { Group, Strip, StripButton } from '../shared/core-types.js' */
/** @import { StripContent } from '../shared/types.js' */

const say = chrome.i18n.getMessage;

/** What each tab's strip should say, so that the newest wins however calls overtake each other. @type {Map<number, StripContent>} */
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

/** @param {number} tabId @param {Group | null} mark */
async function regroup(tabId, mark) {
  const { groupId, windowId, pinned } = await chrome.tabs.get(tabId);
  const groups = await chrome.tabGroups.query({ windowId });
  const current = groups.find(({ id }) => id === groupId);
  // The owner's own arrangement is left alone.
  if (pinned || (current && !current.title?.startsWith(GROUP_MARK))) return;
  if (!mark) return current && chrome.tabs.ungroup(tabId);
  /** @type {{ title: string, color: 'yellow' | 'green' | 'blue' }} */
  const look = { title: GROUP_MARK + (mark.agent ?? say('sharedGroup')), color: mark.agent ? 'green' : 'blue' };
  if (mark.held) look.color = 'yellow';
  const fitting = groups.find(({ title, color }) => title === look.title && color === look.color);
  if (fitting) return fitting === current || chrome.tabs.group({ tabIds: tabId, groupId: fitting.id });
  const alone = current && (await chrome.tabs.query({ groupId })).length === 1;
  return chrome.tabGroups.update(
    alone ? groupId : await chrome.tabs.group({ tabIds: tabId, createProperties: { windowId } }),
    look,
  );
}

/** @param {number} tabId @param {Group | null} mark */
export function groupTab(tabId, mark) {
  const done = () => {};
  grouped = grouped.then(() => regroup(tabId, mark)).then(done, done);
  return grouped;
}

/** @param {StripButton} button @param {string} key */
const offer = (button, key) => ({ button, label: say(key) });

/** @param {Strip} strip @returns {StripContent} */
function contentOf(strip) {
  const giveBack = [offer('return_to_agents', 'returnToAgents')];
  switch (strip.kind) {
    case 'driven': {
      const buttons = [offer('take_control', 'takeControl'), offer('stop_agent', 'stopAgent')];
      return { held: false, text: say('usingThisTab', [strip.agent]), buttons };
    }
    case 'shared': {
      const text = strip.used_by ? say('sharedAndUsedBy', [strip.used_by]) : say('sharedWithAgents');
      return { held: false, text, buttons: [offer('stop_sharing', 'stopSharing')] };
    }
    case 'handed_off':
      return { held: true, text: `${say('needsYou', [strip.agent])}: ${strip.reason}`, buttons: giveBack };
    case 'held':
      return { held: true, text: say('youHaveControl'), buttons: giveBack };
    case 'stopped':
      return { held: true, text: say('stoppedOnStrip', [strip.agent]), buttons: [] };
    case 'teaching':
      return {
        held: true,
        isMovable: true,
        text: say('recordingOnStrip'),
        buttons: [offer('finish_teaching', 'finish')],
      };
    case 'picking': {
      const { agent, reason, pointed } = strip.request;
      if (strip.remote) return { held: false, text: '', buttons: [], picking: { pointed } };
      const buttons = [{ ...offer('send_pick', 'send'), disabled: !pointed }, offer('decline_pick', 'cancel')];
      return { held: false, text: `${say('asksToPoint', [agent])}: ${reason}`, buttons, picking: { pointed } };
    }
  }
}

/** @param {number} tabId @param {Strip | null} strip */
export function showStrip(tabId, strip) {
  if (strip) strips.set(tabId, contentOf(strip));
  else strips.delete(tabId);
  return withReader(tabId, () => tellReader({ tabId }, 'showStrip', { content: strips.get(tabId) ?? null }));
}
