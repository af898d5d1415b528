// Carries state from the core to the panel and the options page, and their commands back.

import { currentFleet } from './fleet.js';
import { tellCore } from './to-core.js';

/** @import { Command, FinishCommand, ShowToViewers } from '../shared/core-types.js' */
/** @import { CommandResult, Fleet } from '../shared/types.js' */

/** Each open page, and the tabs that it shows. @type {Map<chrome.runtime.Port, string[]>} */
const panels = new Map();
/** @type {Map<number, (result: CommandResult) => void>} */
const runningCommands = new Map();
let lastCommandId = 0;

/**
 * @param {string | null} profile null for this one
 * @param {Command} command
 * @returns {Promise<CommandResult>}
 */
export function runCommand(profile, command) {
  const id = ++lastCommandId;
  tellCore({ type: 'command', id, profile, command });
  return new Promise((resolve) => runningCommands.set(id, resolve));
}

/** @param {FinishCommand} params */
export function finishCommand({ id, result }) {
  runningCommands.get(id)?.(result);
  runningCommands.delete(id);
}

/** For a core that has panicked, and so will answer none of them. */
export function failRunningCommands() {
  /** @type {CommandResult} */
  const result = { Err: { code: 'unavailable', message: chrome.i18n.getMessage('tryAgain') } };
  for (const resolve of runningCommands.values()) resolve(result);
  runningCommands.clear();
}

/** @param {Fleet} fleet */
export function showInPanels(fleet) {
  for (const panel of panels.keys()) panel.postMessage({ fleet });
}

/** @param {ShowToViewers} params */
export function showToViewers({ tab, update }) {
  for (const [panel, tabs] of panels) if (tabs.includes(tab)) panel.postMessage({ tab, update });
}

/** @param {string[]} fresh the tabs that have a new viewer */
function tellWatched(fresh) {
  tellCore({ type: 'watch', tabs: [...panels.values()].flat(), fresh });
}

/** @param {chrome.runtime.Port} port */
export function servePanel(port) {
  panels.set(port, []);
  port.onMessage.addListener(async (message) => {
    if (message.watch) {
      const before = panels.get(port) ?? [];
      panels.set(port, message.watch);
      tellWatched(message.watch.filter((/** @type {string} */ tab) => !before.includes(tab)));
    } else {
      const result = await runCommand(message.profile, message.command);
      if (panels.has(port)) port.postMessage({ id: message.id, result });
    }
  });
  port.onDisconnect.addListener(() => {
    panels.delete(port);
    tellWatched([]);
  });
  const fleet = currentFleet();
  if (fleet) port.postMessage({ fleet });
}

export async function openPanel() {
  const url = chrome.runtime.getURL('ui/panel.html');
  const tabs = await chrome.tabs.query({});
  // A managed browser starts with one blank tab, which is nobody's.
  const isManaged = currentFleet()?.profiles[0]?.managed;
  const spare = tabs.find((tab) => tab.url === url) ?? (isManaged && tabs.length === 1 ? tabs[0] : undefined);
  const tab = await (spare
    ? chrome.tabs.update(spare.id, { active: true, ...(spare.url !== url && { url }) })
    : chrome.tabs.create({ url }));
  if (tab) await chrome.windows.update(tab.windowId, { focused: true });
}
