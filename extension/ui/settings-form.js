// A profile's settings, each saved as it is changed.

import { make, say } from './dom.js';
import { send } from './worker-port.js';

/** @import { Setting } from '../shared/core-types.js' */
/** @import { Profile } from '../shared/types.js' */

/** @typedef {{ element: HTMLElement, show: (value: string) => void }} Editor */

/** @type {{ settings: Setting[], deny_list: [category: string, hosts: string[]][] }} */
const { settings, deny_list } = await (await fetch('../generated/settings.json')).json();

/** @param {Setting} setting */
function groupOf({ key, kind }) {
  if (kind === 'number') return 'limits';
  return key.startsWith('deny') ? 'denyList' : 'permissions';
}

/** @param {Setting} setting one that is no checkbox */
function fieldFor(setting) {
  if (setting.kind === 'number') {
    return make('input', { type: 'number', min: `${setting.min}`, max: `${setting.max}`, step: 'any' });
  }
  if (setting.kind !== 'choice') return make('textarea', { rows: 2, spellcheck: false });
  const options = [setting.strict, setting.loose].map((value) => make('option', { value }, say(`choice_${value}`)));
  return make('select', {}, ...options);
}

/** @param {Setting} setting @param {(value: string) => void} save @returns {Editor} */
function controlFor(setting, save) {
  if (setting.kind === 'flag' || (setting.kind === 'choice' && setting.key === 'surface')) {
    const [on, off] = setting.kind === 'flag' ? ['true', 'false'] : [setting.loose, setting.strict];
    const element = make('input', { type: 'checkbox', onchange: () => save(element.checked ? on : off) });
    return { element, show: (value) => Object.assign(element, { checked: value === on }) };
  }
  const element = fieldFor(setting);
  element.onchange = () => save(element.value);
  return {
    element,
    show: (value) =>
      document.activeElement === element || Object.assign(element, { value: value.replaceAll(',', '\n') }),
  };
}

/** The built-in list, with a checkbox for each category and host. @param {(value: string) => void} save @returns {Editor} */
function builtInList(save) {
  /** @type {HTMLInputElement[]} */
  const boxes = [];
  const onchange = () => save(boxes.flatMap(({ checked, value }) => (checked ? [] : value)).join(','));
  const box = (/** @type {string} */ value, /** @type {Node | string} */ label) => {
    const input = make('input', { type: 'checkbox', value, onchange });
    boxes.push(input);
    return make('label', {}, input, label);
  };
  const categories = deny_list.map(([category, hosts]) => {
    const name = say(`category_${category}`);
    const whole = make('div', { className: 'row' }, box(category, make('strong', {}, say('denyCategory', name))));
    return make(
      'details',
      {},
      make('summary', {}, `${name} (${hosts.length})`),
      whole,
      make('div', { className: 'row' }, ...hosts.map((host) => box(host, host))),
    );
  });
  const show = (/** @type {string} */ value) => {
    for (const input of boxes) input.checked = !value.split(',').includes(input.value);
  };
  return { element: make('div', {}, make('p', { className: 'quiet' }, say('help_deny_except')), ...categories), show };
}

/** @param {Setting} setting @param {(value: string) => void} save @returns {Editor} */
function editorFor(setting, save) {
  if (setting.kind === 'exemptions') return builtInList(save);
  const { element, show } = controlFor(setting, save);
  const { key } = setting;
  element.id = `setting-${key}`;
  element.setAttribute('aria-describedby', `help-${key}`);
  const label = make('label', { htmlFor: element.id }, say(`setting_${key}`));
  const help = make('p', { id: `help-${key}`, className: 'quiet' }, say(`help_${key}`));
  return { element: make('div', { className: 'setting' }, label, help, element), show };
}

/**
 * @param {HTMLElement} container
 * @param {() => Profile | undefined} chosen
 * @returns {() => void} shows the chosen profile's values
 */
export function settingsForm(container, chosen) {
  /** Values on their way to the profile, or refused by it: neither is overwritten. @type {Set<string>} */
  const unsaved = new Set();
  const editors = settings.map((setting) => {
    const save = async (/** @type {string} */ value) => {
      unsaved.add(setting.key);
      const { Err } = await send(chosen(), { do: 'set', key: setting.key, value });
      editor.element.querySelector('[id^=setting]')?.setAttribute('aria-invalid', `${Err?.code === 'bad_request'}`);
      if (Err?.code === 'bad_request') return;
      // The new value comes with the next report, which may trail the answer.
      setTimeout(() => unsaved.delete(setting.key) && refresh(), Err ? 0 : 500);
    };
    const editor = editorFor(setting, save);
    return { setting, editor };
  });
  for (const group of ['permissions', 'denyList', 'limits']) {
    const members = editors.filter(({ setting }) => groupOf(setting) === group).map(({ editor }) => editor.element);
    container.append(make('section', { className: 'card' }, make('h2', {}, say(group)), ...members));
  }
  let shownFor = '';
  const refresh = () => {
    const profile = chosen();
    if (profile?.name !== shownFor) unsaved.clear();
    shownFor = profile?.name ?? '';
    for (const { setting, editor } of editors) {
      const fallback = profile?.managed ? setting.managed_default : setting.default;
      if (profile && !unsaved.has(setting.key)) editor.show(profile.settings[setting.key] ?? fallback);
    }
  };
  return refresh;
}
