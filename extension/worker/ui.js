// Carries state from the core to the panel and the options page, and their commands back.

import { tellCore } from './core.js';
import { showNotices } from './notices.js';

/** @typedef {import('../shared/types.js').Fleet} Fleet */
/** @typedef {import('../shared/types.js').Profile} Profile */
/** @typedef {import('../shared/types.js').Result} Result */

/** Each open page, and the tabs that it shows. @type {Map<chrome.runtime.Port, string[]>} */
const panels = new Map();
/** @type {Map<number, (result: Result) => void>} */
const commands = new Map();
let lastCommandId = 0;

/** @type {Profile | null} */
let own = null;
/** @type {Fleet['hub']} */
let hub = { version: null, error: null };
/** @type {{ you: string, profiles: Profile[] }} */
let others = { you: '', profiles: [] };
let publishing = false;

/** This profile by the core's word, which needs no hub, and the others by the hub's. @returns {Fleet} */
export function fleet() {
  const { you, profiles } = others;
  const listed = profiles.find(({ name }) => name === you);
  const here = own ? [{ ...own, name: you, is_default: listed?.is_default ?? false, here: true }] : [];
  return { hub, profiles: [...here, ...(hub.version ? profiles.filter((profile) => profile !== listed) : [])] };
}

function publish() {
  if (publishing) return;
  publishing = true;
  setTimeout(() => {
    publishing = false;
    for (const panel of panels.keys()) panel.postMessage({ fleet: fleet() });
    showNotices(fleet());
  }, 20);
}

/**
 * @param {string | null} profile null for this one
 * @param {Record<string, unknown>} command
 * @returns {Promise<Result>}
 */
export function command(profile, command) {
  const id = ++lastCommandId;
  tellCore({ type: 'command', id, profile, command });
  return new Promise((resolve) => commands.set(id, resolve));
}

/** @param {chrome.runtime.Port} port */
export function servePanel(port) {
  const tellWatched = (/** @type {string[]} */ fresh) =>
    tellCore({ type: 'watch', tabs: [...panels.values()].flat(), fresh });
  panels.set(port, []);
  port.onMessage.addListener(async (message) => {
    if (message.watch) {
      const before = panels.get(port) ?? [];
      panels.set(port, message.watch);
      tellWatched(message.watch.filter((/** @type {string} */ tab) => !before.includes(tab)));
    } else {
      const result = await command(message.profile, message.command);
      if (panels.has(port)) port.postMessage({ id: message.id, result });
    }
  });
  port.onDisconnect.addListener(() => {
    panels.delete(port);
    tellWatched([]);
  });
  if (own) port.postMessage({ fleet: fleet() });
}

export async function openPanel() {
  const url = chrome.runtime.getURL('ui/panel.html');
  const tabs = await chrome.tabs.query({});
  const spare = tabs.find((tab) => tab.url === url) ?? (own?.managed && tabs.length === 1 ? tabs[0] : undefined);
  const tab = await (spare
    ? chrome.tabs.update(spare.id, { active: true, ...(spare.url !== url && { url }) })
    : chrome.tabs.create({ url }));
  if (tab) await chrome.windows.update(tab.windowId, { focused: true });
}

/** What the core calls. */
export const pushes = {
  /** @param {Profile} profile @param {[string | null, string | null]} link */
  own(profile, [version, error]) {
    own = profile;
    hub = { version, error };
    publish();
  },
  /** @param {string} you @param {Profile[]} profiles */
  fleet(you, profiles) {
    others = { you, profiles };
    publish();
  },
  /** @param {string} tab @param {unknown} sight */
  sight(tab, sight) {
    for (const [panel, tabs] of panels) if (tabs.includes(tab)) panel.postMessage({ tab, sight });
  },
  /** @param {number} id @param {Result} result */
  done(id, result) {
    commands.get(id)?.(result);
    commands.delete(id);
  },
  openPanel,
};
