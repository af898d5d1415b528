// The options page: first steps, settings, grants and the audit log.

import { loadAudit } from './audit-table.js';
import { button, byId, KeyedList, localize, make, say, setText } from './dom.js';
import { settingsForm } from './settings-form.js';
import { connect, hubProblem, send } from './worker-port.js';

/** @import { Fleet, Profile } from '../shared/types.js' */

const picker = /** @type {HTMLSelectElement} */ (byId('profile'));
/** This browser first, then the managed profiles. @type {Profile[]} */
let editable = [];
let connected = false;

const keyOf = (/** @type {Profile} */ { here, name }) => (here ? '' : name);
const chosen = () => editable.find((profile) => keyOf(profile) === picker.value);
const showSettings = settingsForm(byId('settings'), chosen);

/** @type {KeyedList<Profile>} */
const choices = new KeyedList(picker, keyOf, (profile) => ({
  element: make('option', { value: keyOf(profile) }, profile.here ? say('thisBrowser') : profile.name),
}));

/** @type {KeyedList<Profile['grants'][number]>} */
const grants = new KeyedList(
  byId('grants'),
  ({ client, site }) => `${client} ${site}`,
  (grant) => {
    const revoke = button('revoke', () => send(chosen(), { do: 'revoke', grant }), 'danger');
    return { element: make('li', { className: 'row spread' }, say('mayUse', grant.client, grant.site), revoke) };
  },
);

function showProfile() {
  showSettings();
  grants.show(chosen()?.grants ?? []);
  byId('noGrants').hidden = grants.views.size > 0;
}

/** @param {(string | null)[]} agents those known to have made a call */
function tickOffCalls(agents) {
  if (agents.some(Boolean)) byId('stepCall').classList.add('done');
  if (agents.some((agent) => agent && agent !== 'cli')) byId('stepAgent').classList.add('done');
}

/** @param {Fleet} fleet */
async function show({ hub, profiles }) {
  editable = profiles.filter(({ here, managed }) => here || managed);
  choices.show(editable);
  showProfile();
  const asked = profiles.some(({ questions }) => questions.length > 0);
  setText(byId('health'), hubProblem(hub) || say('connectedAs', profiles[0]?.name ?? '', hub.version ?? ''));
  byId('stepConnect').classList.toggle('done', hubProblem(hub) === '');
  byId('openPanel').classList.toggle('primary', asked);
  tickOffCalls(profiles.flatMap(({ tabs }) => tabs.map(({ opened_by }) => opened_by)));
  const wasConnected = connected;
  connected = hub.version !== null;
  if (connected && !wasConnected)
    tickOffCalls((await loadAudit()).map(({ agent, outcome }) => (outcome === 'ok' ? agent : null)));
}

localize();
picker.onchange = showProfile;
const { id: windowId = chrome.windows.WINDOW_ID_CURRENT } = await chrome.windows.getCurrent();
byId('openPanel').onclick = () => chrome.sidePanel?.open({ windowId }) ?? chrome.tabs.create({ url: '/ui/panel.html' });
connect({ fleet: show });
