// A page's connection to the service worker, made again whenever the worker restarts.

import { byId, say, setText } from './dom.js';

/** @import { Command, ViewerUpdate } from '../shared/core-types.js' */
/** @import { CommandResult, Fleet, Profile } from '../shared/types.js' */

const RECONNECT_MS = 300;
const PROBLEM_MS = 10_000;
/** Commands that only the hub can carry out. */
const FOR_HUB = /^(audit|\w+_profile|make_default|change_secrets|list_flows|run_flow)$/;

/** @type {chrome.runtime.Port | null} */
let port = null;
/** Set while the next connection is due. A press doesn't wait for it. @type {(() => void) | null} */
let connectNow = null;
/** @type {Map<number, (result: CommandResult) => void>} */
const waiting = new Map();
let lastId = 0;
/** @type {string[]} */
let watched = [];
/** @type {ReturnType<typeof setTimeout> | undefined} */
let problemTimer;

/** @param {{ fleet: (fleet: Fleet) => void, update?: (tab: string, update: ViewerUpdate) => void }} listeners */
export function connect(listeners) {
  port = chrome.runtime.connect({ name: 'panel' });
  port.onMessage.addListener((message) => {
    if (message.fleet) listeners.fleet(message.fleet);
    else if (message.update) listeners.update?.(message.tab, message.update);
    else waiting.get(message.id)?.(message.result);
    waiting.delete(message.id);
  });
  port.onDisconnect.addListener(() => {
    void chrome.runtime.lastError;
    port = null;
    for (const resolve of waiting.values()) resolve({ Err: { code: 'unavailable', message: say('tryAgain') } });
    waiting.clear();
    const retry = setTimeout(() => connectNow?.(), RECONNECT_MS);
    connectNow = () => {
      clearTimeout(retry);
      connectNow = null;
      connect(listeners);
    };
  });
  port.postMessage({ watch: watched });
}

/** Another of the owner's browsers can be tightened from here, but not loosened. @param {Profile} profile */
export function mayLoosen({ here, managed }) {
  return here || managed;
}

/** @param {string[]} tabs those whose pictures are wanted */
export function watch(tabs) {
  if (tabs.join() === watched.join()) return;
  watched = tabs;
  port?.postMessage({ watch: tabs });
}

/**
 * @param {Profile | undefined} profile
 * @param {Command} command
 * @returns {Promise<CommandResult>}
 */
export function request(profile, command) {
  connectNow?.();
  if (!port) return Promise.resolve({ Err: { code: 'unavailable', message: say('tryAgain') } });
  const isSetting = command.do === 'set' || command.do === 'edit_list';
  const viaHub = FOR_HUB.test(command.do) || (profile && (!profile.here || (profile.managed && isSetting)));
  const id = ++lastId;
  port.postMessage({ id, profile: viaHub ? (profile?.name ?? '') : null, command });
  return new Promise((resolve) => waiting.set(id, resolve));
}

/** As `request`, and shows a failure. @type {typeof request} */
export async function send(profile, command) {
  const result = await request(profile, command);
  clearTimeout(problemTimer);
  setText(byId('problem'), result.Err ? say('notDone', result.Err.message) : '');
  problemTimer = setTimeout(() => setText(byId('problem'), ''), PROBLEM_MS);
  return result;
}

/** @param {Profile} profile @param {Command} command @returns {Promise<string>} why it was not saved; '' if it was */
export async function save(profile, command) {
  const { Err } = await request(profile, command);
  return Err ? say('notSaved', Err.message) : '';
}

/** What is wrong with the connection to the hub, and its fix; '' if nothing is. @param {Fleet['hub']} hub */
export function hubProblem({ version, error, undelivered }) {
  if (version) return version === chrome.runtime.getManifest().version ? '' : say('hubOtherVersion', version);
  if (/not found|forbidden/i.test(error ?? '')) return say('hostMissing');
  return undelivered ? `${say('hubAway')} ${say('notInForceYet')}` : say('hubAway');
}
