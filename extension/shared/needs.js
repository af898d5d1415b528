// What waits for the owner, in the words that the panel and the notifications share.

/** @import { BorrowRequest, PassRequest, Question, Stops, TabEntry } from './core-types.js' */
/** @import { Fleet, Profile } from './types.js' */

/**
 * `id` is its notification's. `title` says who and what, and `reason` is in the agent's own words.
 * @typedef {{ id: string, profile: Profile, title: string, reason: string } & (
 *   | { kind: 'question', question: Question }
 *   | { kind: 'borrow', request: BorrowRequest }
 *   | { kind: 'pass', request: PassRequest }
 *   | { kind: 'handoff' | 'reclaim' | 'pick', tab: TabEntry }
 * )} Need
 */

const say = chrome.i18n.getMessage;

/** @param {Stops} stops @param {string} agent */
export function isStopped({ agents, all, resumed }, agent) {
  return Object.hasOwn(agents, agent) || (all && !resumed.includes(agent));
}

/** Those that work on in spite of Stop all. @param {Stops} stops */
export function resumedAgents(stops) {
  return stops.resumed.filter((agent) => !isStopped(stops, agent));
}

/** An agent that has left or has been stopped needs nothing. @param {Profile} profile @param {TabEntry} tab @returns {Need | null} */
export function needInTab(profile, tab) {
  const { driver, pick } = tab;
  const isWaiting = (/** @type {string} */ agent) => tab.queue.includes(agent) && !isStopped(profile.stops, agent);
  const place = { id: `tab:${tab.name}`, profile, tab };
  if (pick) return { ...place, kind: 'pick', title: say('asksToPoint', [pick.agent]), reason: pick.reason };
  if (driver.kind !== 'owner') return null;
  if (driver.why === 'handoff' && isWaiting(driver.agent))
    return { ...place, kind: 'handoff', title: say('needsYou', [driver.agent]), reason: driver.reason };
  const askers = tab.reclaims.filter(isWaiting).join(', ');
  return askers ? { ...place, kind: 'reclaim', title: say('asksForTab', [askers]), reason: '' } : null;
}

/** It is put aside while all who ask are stopped. @param {Profile} profile @param {Question} asked @returns {Need | null} */
function needOfQuestion(profile, asked) {
  const waiting = Object.entries(asked.askers).filter(([agent]) => !isStopped(profile.stops, agent));
  if (waiting.length === 0) return null;
  const question = { ...asked, askers: Object.fromEntries(waiting) };
  const { id, site, askers, control } = question;
  let key = 'wantsToVisit';
  if (control) key = control.upload ? 'wantsToUpload' : 'wantsToSubmit';
  if (control?.input) key = 'wantsToCallTool';
  if (control?.secret) key = 'wantsToUseSecret';
  if (control?.writes.length) key = 'wantsToSend';
  const sites = new Set([site, ...(control?.writes ?? []).map(({ kind }) => kind.site)]);
  const values = [Object.keys(askers).join(', '), [...sites].join(', '), control?.secret ?? ''];
  const title = say(key, values);
  const reason = question.is_late ? say('sendIsLate') : '';
  return { id: `question:${id}`, profile, kind: 'question', question, title, reason };
}

/** @param {Profile} profile @param {BorrowRequest} request @returns {Need} */
function needOfBorrow(profile, request) {
  const title = say('asksToBorrow', [request.agent]);
  return { id: `borrow:${request.id}`, profile, kind: 'borrow', request, title, reason: request.reason };
}

/** @param {Profile} profile @param {PassRequest} request @returns {Need} */
function needOfPass(profile, request) {
  const title = say('asksForPass', [request.agent]);
  return { id: `pass:${request.id}`, profile, kind: 'pass', request, title, reason: request.reason };
}

/** @param {Fleet} fleet @returns {Need[]} */
export function needsOf({ profiles }) {
  return profiles.flatMap((profile) => [
    ...profile.questions.flatMap((question) => needOfQuestion(profile, question) ?? []),
    ...profile.borrows.filter(({ agent }) => !isStopped(profile.stops, agent)).map((it) => needOfBorrow(profile, it)),
    ...profile.pass_requests
      .filter(({ agent }) => !isStopped(profile.stops, agent))
      .map((it) => needOfPass(profile, it)),
    ...profile.tabs.flatMap((tab) => needInTab(profile, tab) ?? []),
  ]);
}
