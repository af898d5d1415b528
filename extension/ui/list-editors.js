// The controls for a setting that is a list. Each entry is saved by itself, for the profile that it was typed for.

import { byId, failureLine, KeyedList, make, removeButton, say, setText } from './dom.js';
import { headOf, refusalFor } from './setting-editors.js';
import { save } from './worker-port.js';

/** @import { Setting } from '../shared/core-types.js' */
/** @import { Profile } from '../shared/types.js' */
/** @import { Editor, Shown } from './setting-editors.js' */

/** A folder's name may have a comma, but no absolute path after it. */
const BETWEEN_FOLDERS = /,(?=[/\\~]|.:)/;

/** @type {Partial<Record<Setting['kind'], string>>} */
const ADD_LABELS = { hosts: 'addSite', trusted_hosts: 'addHost' };

/** @param {Setting} setting @returns {Editor} */
export function listEditor(setting) {
  const { key } = setting;
  const isSites = setting.kind !== 'folders';
  const entriesOf = (/** @type {string} */ value) => value.split(isSites ? ',' : BETWEEN_FOLDERS).filter(Boolean);
  const field = make('textarea', { rows: 1, spellcheck: false });
  const refusal = refusalFor(key, field);
  /** What has been typed for each profile and not yet saved. @type {Map<string, string>} */
  const drafts = new Map();
  /** @type {Profile | undefined} */
  let profile;

  /** @type {KeyedList<{ entry: string, isOwn: boolean }>} */
  const list = new KeyedList(
    make('ul', { className: 'entries', ariaLabel: say(`setting_${key}`) }),
    ({ entry, isOwn }) => `${isOwn} ${entry}`,
    ({ entry, isOwn }) => {
      const remove = async () =>
        profile && setText(refusal, await save(profile, { do: 'edit_list', key, edit: { remove: entry } }));
      const end = isOwn
        ? removeButton('remove', entry, remove)
        : make('span', { className: 'quiet' }, say('fromYourBrowser'));
      return { element: make('li', { className: 'row spread' }, make('span', {}, entry), end) };
    },
  );

  /** @param {string} name @param {string} text */
  const setDraft = (name, text) => {
    drafts.set(name, text);
    if (name === profile?.name && field.value !== text) field.value = text;
  };
  /** Lines that are refused stay in the field. */
  const add = async () => {
    const target = profile;
    if (!target) return;
    const reasons = [];
    for (const line of field.value.split('\n').filter((line) => line.trim())) {
      const why = await save(target, { do: 'edit_list', key, edit: { add: line } });
      const left = (drafts.get(target.name) ?? '').split('\n').filter((other) => other !== line && other.trim());
      if (why) reasons.push(why);
      else setDraft(target.name, left.join('\n'));
    }
    if (target.name !== profile?.name) return;
    setText(refusal, reasons.slice(0, 5).join('\n'));
    field.ariaInvalid = `${reasons.length > 0}`;
  };
  field.oninput = () => profile && setDraft(profile.name, field.value);
  field.onkeydown = (event) => {
    if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    add();
  };
  addEventListener('beforeunload', (event) => drafts.values().some((text) => text.trim()) && event.preventDefault());

  /** @param {Shown} shown */
  const show = (shown) => {
    if (shown.profile.name !== profile?.name) {
      field.value = drafts.get(shown.profile.name) ?? '';
      field.ariaInvalid = null;
      setText(refusal, '');
    }
    profile = shown.profile;
    element.hidden = setting.kind === 'trusted_hosts' && !profile.managed;
    const bound = setting.kind === 'hosts' ? [...new Set(shown.binding(setting).flatMap(entriesOf))] : [];
    const own = entriesOf(shown.own(setting));
    list.show([...own.map((entry) => ({ entry, isOwn: true })), ...bound.map((entry) => ({ entry, isOwn: false }))]);
  };
  const addButton = make('button', { type: 'button', onclick: add }, say(ADD_LABELS[setting.kind] ?? 'addFolder'));
  const adder = make('div', { className: 'row spread adder' }, field, addButton);
  adder.addEventListener('focusout', ({ relatedTarget }) => {
    const hasLeft = !adder.contains(/** @type {Node | null} */ (relatedTarget));
    if (hasLeft && field.value.trim() && refusal.hidden)
      setText(refusal, say('notAddedYet', addButton.textContent ?? ''));
  });
  const element = make('div', { className: 'setting' }, ...headOf(key), adder, refusal, list.container);
  return { element, show };
}

/**
 * The built-in list, with a checkbox for each category and host. A tick means that it is blocked.
 * @param {Setting} setting
 * @param {[category: string, hosts: string[]][]} categories
 * @returns {Editor}
 */
export function builtInListEditor(setting, categories) {
  const refusal = failureLine();
  /** @type {{ input: HTMLInputElement, category: string }[]} */
  const boxes = [];
  /** @type {Shown | undefined} */
  let last;

  /** @param {Shown} shown */
  const show = (shown) => {
    last = shown;
    const [own, ...binding] = [shown.own(setting), ...shown.binding(setting)].map((value) => value.split(','));
    for (const { input, category } of boxes) {
      const blocks = (/** @type {string[]} */ except = []) =>
        !except.includes(category) && !except.includes(input.value);
      const isBound = binding.some(blocks);
      input.checked = isBound || blocks(own);
      input.disabled = isBound || (input.value !== category && own?.includes(category) === true);
      input.title = isBound ? say('fromYourBrowser') : '';
    }
    setText(byId('builtInBound'), binding.length > 0 ? say('builtInBound') : '');
  };
  /** @param {string} value @param {string} category @param {Node | string} label */
  const box = (value, category, label) => {
    const onchange = async () => {
      if (!last) return;
      const edit = input.checked ? { remove: value } : { add: value };
      setText(refusal, await save(last.profile, { do: 'edit_list', key: setting.key, edit }));
      if (!refusal.hidden) show(last);
    };
    const input = make('input', { type: 'checkbox', value, onchange });
    boxes.push({ input, category });
    return make('label', {}, input, label);
  };
  const sections = categories.map(([category, hosts]) => {
    const name = say(`category_${category}`);
    return make(
      'details',
      {},
      make('summary', {}, `${name} (${hosts.length})`),
      make('div', { className: 'row' }, box(category, category, make('strong', {}, say('denyCategory', name)))),
      make('div', { className: 'row' }, ...hosts.map((host) => box(host, category, host))),
    );
  });
  const help = make('p', { className: 'quiet' }, say('help_deny_except'));
  const bound = make('p', { id: 'builtInBound', className: 'quiet', hidden: true });
  return { element: make('div', {}, help, bound, refusal, ...sections), show };
}
