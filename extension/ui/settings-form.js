// A profile's settings, each saved as it is changed.

import { make, say } from './dom.js';
import { builtInListEditor, listEditor } from './list-editors.js';
import { raisedFlagEditor, valueEditor } from './setting-editors.js';

/** @import { Setting } from '../shared/core-types.js' */
/** @import { Profile } from '../shared/types.js' */

/** @type {{ settings: Setting[], deny_list: [category: string, hosts: string[]][] }} */
const { settings, deny_list } = await (await fetch('../generated/settings.json')).json();

/** @param {Setting} setting */
function groupOf({ key, kind }) {
  if (kind === 'number') return 'limits';
  return key.startsWith('deny') ? 'denyList' : 'permissions';
}

/** @param {Setting} setting */
function editorFor(setting) {
  if (setting.kind === 'exemptions') return builtInListEditor(setting, deny_list);
  if (setting.kind === 'raised_flag') return raisedFlagEditor(setting);
  return ['hosts', 'trusted_hosts', 'folders'].includes(setting.kind) ? listEditor(setting) : valueEditor(setting);
}

/** @param {Profile} profile @param {Setting} setting */
function valueIn(profile, setting) {
  return profile.settings[setting.key] ?? (profile.managed ? setting.managed_default : setting.default);
}

/**
 * @param {HTMLElement} container
 * @returns {(profile: Profile, all: Profile[]) => void} shows a profile's values
 */
export function settingsForm(container) {
  const editors = settings.map((setting) => ({ group: groupOf(setting), ...editorFor(setting) }));
  for (const name of ['permissions', 'denyList', 'limits']) {
    const members = editors.filter(({ group }) => group === name).map(({ element }) => element);
    container.append(make('section', { className: 'card' }, make('h2', {}, say(name)), ...members));
  }
  return (profile, all) => {
    const owners = profile.managed ? all.filter(({ managed }) => !managed) : [];
    const own = (/** @type {Setting} */ setting) => valueIn(profile, setting);
    const binding = (/** @type {Setting} */ setting) => owners.map((owner) => valueIn(owner, setting));
    for (const editor of editors) editor.show({ profile, own, binding });
  };
}
