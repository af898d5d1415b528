// The side panel. With `?tab=NAME` it shows that one tab, as large as it can.

import { GROUP_MARK } from '../shared/group-mark.js';
import { Card, stoppedAgentOf } from './card.js';
import { button, byId, KeyedList, localize, make, say, setText } from './dom.js';
import { profileRow } from './profiles.js';
import { questionCard } from './questions.js';
import { connect, hubProblem, send, watch } from './worker-port.js';

/** @import { Fleet, Profile } from '../shared/types.js' */

const only = new URLSearchParams(location.search).get('tab');

/** @type {KeyedList<import('./card.js').ProfileTab>} */
const cards = new KeyedList(
  byId('cards'),
  ({ tab }) => tab.name,
  (shown) => {
    const card = new Card(shown);
    onScreen.observe(card.element);
    return card;
  },
);
/** @type {KeyedList<import('./questions.js').ProfileQuestion>} */
const questions = new KeyedList(
  byId('questions'),
  ({ profile, question }) => `${profile.name} ${question.id}`,
  questionCard,
);
/** @type {KeyedList<Profile>} */
const profiles = new KeyedList(byId('profiles'), ({ name }) => name, profileRow);
/** @type {KeyedList<string>} */
const stopped = new KeyedList(
  byId('stopped'),
  (agent) => agent,
  (agent) => {
    const resume = button('resumeAgent', () => send(undefined, { do: 'resume_agent', agent }));
    return { element: make('p', { className: 'note row spread' }, say('isStopped', agent), resume) };
  },
);

/** @type {WeakSet<Element>} */
const visible = new WeakSet();
const onScreen = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) visible[isIntersecting ? 'add' : 'delete'](target);
  watchVisible();
});

const allCards = () => /** @type {Card[]} */ ([...cards.views.values()]);

/** Pictures flow only for cards that someone can see. */
function watchVisible() {
  const inView = allCards().filter(({ element }) => visible.has(element) && !document.hidden);
  watch(inView.map(({ shown }) => shown.tab.name));
}

/** @param {Fleet} fleet */
function show(fleet) {
  const [here] = fleet.profiles;
  const tabs = fleet.profiles.flatMap((profile) => profile.tabs.map((tab) => ({ profile, tab })));
  const rank = (/** @type {import('./card.js').ProfileTab} */ { tab }) =>
    tab.driver.kind === 'free' && tab.state === 'saved' ? 1 : 0;
  tabs.sort((one, other) => rank(one) - rank(other) || one.tab.opened_ms - other.tab.opened_ms);
  cards.show(tabs.filter(({ tab }) => only === null || tab.name === only));
  questions.show(fleet.profiles.flatMap((profile) => profile.questions.map((question) => ({ profile, question }))));
  profiles.show(fleet.profiles.filter(({ name }) => name));

  const onCards = tabs.map(({ tab }) => stoppedAgentOf(tab.driver));
  const stoppedAgents = new Set(fleet.profiles.flatMap(({ stops }) => Object.keys(stops.agents)));
  stopped.show([...stoppedAgents].filter((agent) => !onCards.includes(agent)));
  byId('allStopped').hidden = !fleet.profiles.some(({ stops, here, managed }) => stops.all && (here || managed));
  byId('switchedOff').hidden = here?.settings.enabled !== 'false';
  byId('empty').hidden = cards.views.size + questions.views.size > 0;
  byId('sharing').hidden = here?.managed ?? true;
  setText(byId('health'), hubProblem(fleet.hub));
  watchVisible();
}

/** The tab beside the side panel; or, if the panel is a tab itself, the web page that the owner last had in front. */
async function tabToShare() {
  const [[active], self, groups] = await Promise.all([
    chrome.tabs.query({ active: true, currentWindow: true }),
    chrome.tabs.getCurrent(),
    chrome.tabGroups.query({}),
  ]);
  if (!self) return /^https?:/.test(active?.url ?? '') ? active : undefined;
  const agents = new Set(groups.filter(({ title }) => title?.startsWith(GROUP_MARK)).map(({ id }) => id));
  const pages = (await chrome.tabs.query({ url: ['http://*/*', 'https://*/*'] })).filter(
    ({ groupId }) => !agents.has(groupId),
  );
  return pages.sort(
    (one, other) => Number(other.active) - Number(one.active) || other.lastAccessed - one.lastAccessed,
  )[0];
}

async function showTabToShare() {
  const tab = await tabToShare();
  setText(byId('shareable'), tab?.title ?? say('nothingToShare'));
  /** @type {HTMLButtonElement} */ (byId('share')).disabled = !tab;
}

localize();
document.body.classList.toggle('single', only !== null);
byId('stopAll').onclick = () => send(undefined, { do: 'stop_all' });
byId('resumeAll').onclick = () => send(undefined, { do: 'resume_all' });
byId('options').onclick = () => chrome.runtime.openOptionsPage();
byId('share').onclick = async () => send(undefined, { do: 'share', tab_id: (await tabToShare())?.id ?? -1 });
byId('newProfile').onsubmit = async (event) => {
  event.preventDefault();
  const field = /** @type {HTMLInputElement} */ (byId('profileName'));
  if (!(await send(undefined, { do: 'new_profile', name: field.value.trim() || null })).Err) field.value = '';
};
chrome.commands.getAll().then((commands) => {
  byId('stopAll').title = commands.find(({ name }) => name === 'stop-all')?.shortcut ?? '';
});
chrome.tabs.onActivated.addListener(showTabToShare);
chrome.tabs.onRemoved.addListener(showTabToShare);
chrome.tabs.onUpdated.addListener((_, { title, url }) => (title || url) && showTabToShare());
document.addEventListener('visibilitychange', watchVisible);
setInterval(() => {
  for (const card of document.hidden ? [] : allCards()) card.tick();
}, 1000);
showTabToShare();
connect({ fleet: show, update: (tab, update) => /** @type {Card | undefined} */ (cards.views.get(tab))?.show(update) });
