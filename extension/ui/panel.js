// The side panel. With `?tab=NAME` it is the Full view: that tab and its popups, as large as they can be.

import { needsOf, resumedAgents } from '../shared/needs.js';
import { noteAddress, onAddressChange, withAddresses } from './addresses.js';
import { Card, stoppedAgentOf } from './card.js';
import { button, byId, KeyedList, localize, make, say, setText } from './dom.js';
import { offerFlowsIn } from './flows.js';
import { showLesson } from './lesson.js';
import { needCard } from './need-card.js';
import { isMarked, onOwnTabsChange, tabToShare } from './own-tabs.js';
import { passRow } from './passes.js';
import { profileRow } from './profiles.js';
import { holdStill, removeSteadily, settle, startHoldingStill } from './steady.js';
import { connect, hubProblem, mayLoosen, request, send, watch } from './worker-port.js';

/** @import { Need } from '../shared/needs.js' */
/** @import { Fleet, Profile } from '../shared/types.js' */
/** @import { ProfileTab } from './card.js' */

const only = new URLSearchParams(location.search).get('tab');
/** @type {Fleet | undefined} */
let lastFleet;

/** @type {KeyedList<ProfileTab>} */
const cards = new KeyedList(
  byId('cards'),
  ({ tab }) => tab.name,
  (shown) => {
    const card = new Card(shown);
    onScreen.observe(card.element);
    return card;
  },
  (element) => {
    onScreen.unobserve(element);
    removeSteadily(element);
  },
);
const cardOf = (/** @type {string} */ tab) => /** @type {Card | undefined} */ (cards.views.get(tab));
const allCards = () => /** @type {Card[]} */ ([...cards.views.values()]);

const keyOfNeed = (/** @type {Need} */ { profile, kind, id }) => `${profile.here || profile.name} ${kind} ${id}`;
/** @type {KeyedList<Need>} */
const needs = new KeyedList(byId('questions'), keyOfNeed, needCard, (element) => {
  // Never to the next question's button, which a second Enter would press.
  if (element.contains(document.activeElement)) (cardOf(element.dataset.tab ?? '') ?? byId('needsTitle')).focus();
  removeSteadily(element);
});
/** @type {KeyedList<Profile>} */
const profiles = new KeyedList(byId('profiles'), ({ name }) => name, profileRow, removeSteadily);
/** @type {KeyedList<Parameters<typeof passRow>[0]>} */
const passes = new KeyedList(
  byId('passes'),
  ({ profile, pass }) => `${profile.name} ${pass.agent} ${pass.until_ms}`,
  passRow,
  removeSteadily,
);
/** @type {KeyedList<string>} */
const stopped = new KeyedList(
  byId('stopped'),
  (agent) => agent,
  (agent) => {
    const resume = button('resumeAgent', () => send(undefined, { do: 'resume_agent', agent }));
    return { element: make('p', { className: 'note row spread' }, say('isStopped', agent), resume) };
  },
  removeSteadily,
);

/** @type {WeakSet<Element>} */
const visible = new WeakSet();
const onScreen = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) visible[isIntersecting ? 'add' : 'delete'](target);
  watchVisible();
});

/** Pictures flow only for cards that someone can see. */
function watchVisible() {
  const inView = allCards().filter(({ element }) => visible.has(element) && !document.hidden);
  watch(inView.map(({ shown }) => shown.tab.name));
}

/** The tab of the Full view under its popups, the newest of which is in front. @param {ProfileTab[]} tabs the oldest first */
function withPopups(tabs) {
  const family = new Set([only]);
  for (const { tab } of tabs) if (tab.opener && family.has(tab.opener)) family.add(tab.name);
  const shown = tabs.filter(({ tab }) => family.has(tab.name)).reverse();
  return shown.map((one, index) => ({ ...one, inFront: index === 0 }));
}

/** @param {Fleet} fleet */
function showCards(fleet) {
  const tabs = fleet.profiles.flatMap((profile) => profile.tabs.map((tab) => ({ profile, tab })));
  tabs.sort((one, other) => one.tab.opened_ms - other.tab.opened_ms);
  const rank = (/** @type {ProfileTab} */ { tab }) => Number(tab.driver.kind === 'free' && tab.state === 'saved');
  cards.show(only === null ? tabs.toSorted((one, other) => rank(one) - rank(other)) : withPopups(tabs));
}

/** A new one goes last, so that it moves none of the others. @param {Fleet} fleet */
function showNeeds(fleet) {
  const known = [...needs.views.keys()];
  const placeOf = (/** @type {Need} */ need) => known.indexOf(keyOfNeed(need)) + 1 || known.length + 1;
  const all = needsOf(fleet).sort((one, other) => placeOf(one) - placeOf(other));
  needs.show(all);
  byId('needsTitle').textContent = all.length > 0 ? say('needsCount', all.length) : say('nothingNeedsYou');
  byId('needs').classList.toggle('waiting', all.length > 0);
  document.title = all.length > 0 ? `(${all.length}) Tabwarden` : 'Tabwarden';
}

/** @param {Fleet} fleet */
function showBanners({ profiles, hub }) {
  const [here] = profiles;
  const onCards = allCards().map(({ shown }) => stoppedAgentOf(shown));
  const stoppedAgents = new Set(profiles.flatMap(({ stops }) => Object.keys(stops.agents)));
  stopped.show([...stoppedAgents].filter((agent) => !onCards.includes(agent)));
  const stops = profiles.find((profile) => profile.stops.all && mayLoosen(profile))?.stops;
  const working = stops && resumedAgents(stops).join(', ');
  byId('allStopped').hidden = !stops;
  setText(byId('whoIsStopped'), working ? say('stoppedExcept', working) : say('allStopped'));
  byId('switchedOff').hidden = here?.settings.enabled !== 'false';
  setText(byId('health'), hubProblem(hub));
}

/** @param {Fleet} reported */
function show(reported) {
  lastFleet = reported;
  const fleet = withAddresses(reported);
  const inFront = () => allCards().find(({ shown }) => shown.inFront);
  const before = inFront();
  const hadFocus = before?.element.contains(document.activeElement);
  holdStill(() => {
    showCards(fleet);
    showNeeds(fleet);
    showBanners(fleet);
    showLesson(fleet.lesson);
    passes.show(fleet.profiles.flatMap((profile) => profile.approvals.passes.map((pass) => ({ profile, pass }))));
    profiles.show(fleet.profiles.filter(({ name }) => name));
    byId('empty').hidden = cards.views.size + needs.views.size + passes.views.size > 0 || fleet.lesson !== null;
    byId('sharing').hidden = fleet.profiles[0]?.managed ?? true;
    byId('teaching').hidden = byId('sharing').hidden || fleet.lesson !== null;
  });
  if (only === null) offerFlowsIn(fleet.hub.version ? fleet.profiles : []);
  // A popup has opened or closed, and takes the owner with it as it would in a window.
  if (before && inFront() !== before) {
    settle();
    byId('rest').scrollTop = 0;
    if (hadFocus) inFront()?.remoteInput.keyboard.focus({ preventScroll: true });
  }
  watchVisible();
}

async function showOwnTabs() {
  for (const view of needs.views.values()) /** @type {ReturnType<typeof needCard>} */ (view).showOwnTabs?.();
  const tab = await tabToShare();
  setText(byId('shareable'), tab?.title ?? say('nothingToShare'));
  const disabled = !tab || (await isMarked(tab));
  for (const id of ['share', 'teach']) Object.assign(byId(id), { disabled });
}

/** A refusal is shown under the form, where it covers nothing. @param {SubmitEvent} event */
async function addProfile(event) {
  event.preventDefault();
  const field = /** @type {HTMLInputElement} */ (byId('profileName'));
  const { Err } = await request(undefined, { do: 'new_profile', name: field.value.trim() || null });
  holdStill(() => setText(byId('profileProblem'), Err ? say('notDone', Err.message) : ''));
  if (Err) byId('profileProblem').scrollIntoView({ block: 'nearest' });
  else field.value = '';
}

localize();
document.body.classList.toggle('single', only !== null);
byId('stopAll').onclick = () => send(undefined, { do: 'stop_all' });
byId('resumeAll').onclick = () => send(undefined, { do: 'resume_all' });
byId('options').onclick = () => chrome.runtime.openOptionsPage();
byId('share').onclick = async () => send(undefined, { do: 'share', tab_id: (await tabToShare())?.id ?? -1 });
byId('teach').onclick = async () => {
  const { Err } = await send(undefined, { do: 'teach', tab_id: (await tabToShare())?.id ?? -1 });
  if (!Err) byId('rest').scrollTop = 0;
};
byId('newProfile').onsubmit = addProfile;
chrome.commands.getAll().then((commands) => {
  byId('stopAll').title = commands.find(({ name }) => name === 'stop-all')?.shortcut ?? '';
});
onOwnTabsChange(showOwnTabs);
onAddressChange(() => lastFleet && show(lastFleet));
document.addEventListener('visibilitychange', watchVisible);
setInterval(() => {
  if (document.hidden) return;
  for (const card of allCards()) card.tick();
  for (const row of passes.views.values()) /** @type {ReturnType<typeof passRow>} */ (row).tick();
}, 1000);
startHoldingStill();
showOwnTabs();
connect({
  fleet: show,
  update(tab, update) {
    if (update.kind === 'address') noteAddress(tab, update.url);
    cardOf(tab)?.show(update);
  },
});
