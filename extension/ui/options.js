// The options page: first steps, settings, grants, secrets and the audit log.

import { loadAudit } from './audit-table.js';
import { byId, KeyedList, localize, make, removeButton, say, setText } from './dom.js';
import { showSecrets } from './secrets.js';
import { settingsForm } from './settings-form.js';
import { connect, hubProblem, mayLoosen, send } from './worker-port.js';
import { describeKind } from './writes.js';

/** @import { Fleet, Profile } from '../shared/types.js' */

const picker = /** @type {HTMLSelectElement} */ (byId('profile'));
/** This browser first, then the managed profiles. @type {Profile[]} */
let editable = [];
/** @type {Profile[]} */
let known = [];
/** The chosen profile, if it is no longer there. @type {Profile | undefined} */
let lastChosen;
let connected = false;

const keyOf = (/** @type {Profile} */ { here, name }) => (here ? '' : name);
const chosen = () => editable.find((profile) => keyOf(profile) === picker.value);
const showSettings = settingsForm(byId('settings'));

/** @type {KeyedList<Profile>} */
const choices = new KeyedList(picker, keyOf, (profile) => ({
  element: make('option', { value: keyOf(profile) }, profile.here ? say('thisBrowser') : profile.name),
}));

/** @type {KeyedList<Profile['grants'][number]>} */
const grants = new KeyedList(
  byId('grants'),
  ({ client, site }) => `${client} ${site}`,
  (grant) => {
    const words = say('mayUse', grant.client, grant.site);
    const revoke = removeButton('revoke', words, () => send(chosen(), { do: 'revoke', grant }));
    return { element: make('li', { className: 'row spread' }, words, revoke) };
  },
);

/** @type {KeyedList<Profile['approvals']['writes'][number]>} */
const writeKinds = new KeyedList(byId('writeKinds'), describeKind, (kind) => {
  const revoke = removeButton('revoke', describeKind(kind), () => send(chosen(), { do: 'revoke_write', kind }));
  return { element: make('li', { className: 'row spread' }, describeKind(kind), revoke) };
});

function showProfile() {
  const profile = chosen();
  /** @type {HTMLFieldSetElement} */ (byId('settings')).disabled = !profile;
  setText(byId('profileGone'), profile ? '' : say('profileGone', picker.value));
  if (profile) showSettings(profile, known);
  grants.show(profile?.grants ?? []);
  byId('noGrants').hidden = grants.views.size > 0;
  writeKinds.show(profile?.approvals.writes ?? []);
  byId('allowedWrites').hidden = writeKinds.views.size === 0;
  showSecrets(profile);
}

/** @param {(string | null)[]} agents those known to have made a call */
function tickOffCalls(agents) {
  if (agents.some(Boolean)) byId('stepCall').classList.add('done');
  if (agents.some((agent) => agent && agent !== 'cli' && agent !== 'doctor')) byId('stepAgent').classList.add('done');
}

/** @param {Fleet} fleet */
async function show({ hub, profiles }) {
  known = profiles;
  const edited = chosen() ?? lastChosen;
  editable = profiles.filter(mayLoosen);
  // One that has gone stays chosen, or what was meant for it would go to another.
  lastChosen = edited && !chosen() ? edited : undefined;
  choices.show(lastChosen ? [...editable, lastChosen] : editable);
  showProfile();
  setText(byId('notInForce'), hub.undelivered ? say('notInForceYet') : '');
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
const showPinned = async () =>
  byId('stepPin').classList.toggle('done', (await chrome.action.getUserSettings()).isOnToolbar);
chrome.action.onUserSettingsChanged.addListener(showPinned);
showPinned();
const { id: windowId = chrome.windows.WINDOW_ID_CURRENT } = await chrome.windows.getCurrent();
byId('openPanel').onclick = () => chrome.sidePanel?.open({ windowId }) ?? chrome.tabs.create({ url: '/ui/panel.html' });
connect({ fleet: show });
