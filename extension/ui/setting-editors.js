// The controls for a setting that is a switch, a choice or a number. Each shows what is in force.

import { failureLine, make, say, setText } from './dom.js';
import { save } from './worker-port.js';

/** @import { Setting } from '../shared/core-types.js' */
/** @import { Profile } from '../shared/types.js' */

/**
 * @typedef {object} Shown
 * @property {Profile} profile
 * @property {(setting: Setting) => string} own the profile's value
 * @property {(setting: Setting) => string[]} binding the values of the owner's browsers, if they bind this profile
 */

/** @typedef {{ element: HTMLElement, show: (shown: Shown) => void }} Editor */

/** A saved value comes with the next report, which may trail the answer. */
const REPORT_MS = 500;

/** @param {string} key */
export function headOf(key) {
  const label = make('label', { htmlFor: `setting-${key}` }, say(`setting_${key}`));
  return [label, make('p', { id: `help-${key}`, className: 'quiet' }, say(`help_${key}`))];
}

/** Where a refusal is said, under its control. @param {string} key @param {HTMLElement} control */
export function refusalFor(key, control) {
  control.id = `setting-${key}`;
  control.setAttribute('aria-describedby', `help-${key} refusal-${key}`);
  return Object.assign(failureLine(), { id: `refusal-${key}` });
}

/** @typedef {{ control: HTMLInputElement | HTMLSelectElement, read: () => string, write: (value: string) => void }} Control */

/** @param {string} on @param {string} off @param {(value: string) => boolean} isOn @returns {Control} */
function checkboxFor(on, off, isOn = (value) => value === on) {
  const control = make('input', { type: 'checkbox' });
  return {
    control,
    read: () => (control.checked ? on : off),
    write: (value) => Object.assign(control, { checked: isOn(value) }),
  };
}

/** @param {Setting} setting @returns {Control} */
function controlFor(setting) {
  if (setting.kind === 'flag') return checkboxFor('true', 'false');
  if (setting.kind === 'choice' && setting.key === 'surface') return checkboxFor(setting.loose, setting.strict);
  const choices = setting.kind === 'choice' ? [setting.strict, setting.loose] : [];
  const control =
    setting.kind === 'number'
      ? make('input', {
          type: 'number',
          min: `${setting.min}`,
          max: `${setting.max}`,
          step: setting.whole ? '1' : 'any',
        })
      : make('select', {}, ...choices.map((value) => make('option', { value }, say(`choice_${value}`))));
  return { control, read: () => control.value, write: (value) => Object.assign(control, { value }) };
}

/** A checkbox for the flag, and one for its strictest value. @param {Setting & { kind: 'raised_flag' }} setting @returns {Editor} */
export function raisedFlagEditor(setting) {
  const editors = [
    valueEditor(
      setting,
      checkboxFor('true', 'false', (value) => value !== 'false'),
    ),
    valueEditor(setting, checkboxFor(setting.strictest, 'true'), `${setting.key}-${setting.strictest}`),
  ];
  const show = (/** @type {Shown} */ shown) => {
    for (const editor of editors) editor.show(shown);
  };
  return { element: make('div', { className: 'stack' }, ...editors.map(({ element }) => element)), show };
}

/** @param {Setting} setting @param {Control} [given] @param {string} [name] of its texts @returns {Editor} */
export function valueEditor(setting, given = controlFor(setting), name = setting.key) {
  const { control, read, write } = given;
  const refusal = refusalFor(name, control);
  const note = make('p', { className: 'note', hidden: true });
  /** @type {Shown | undefined} */
  let last;
  /** The owner is typing, or a value is on its way. */
  let isBusy = false;

  /** @param {Shown} shown */
  const show = (shown) => {
    if (shown.profile.name !== last?.profile.name) {
      isBusy = false;
      setText(refusal, '');
    }
    last = shown;
    const isSwitchedOff = setting.key === 'enabled' && shown.binding(setting).includes('false');
    setText(note, isSwitchedOff ? say('offInYourBrowser') : '');
    control.disabled = isSwitchedOff;
    if (!isBusy) write(isSwitchedOff ? 'false' : shown.own(setting));
  };
  const showAgain = () => {
    isBusy = false;
    if (last) show(last);
  };
  control.oninput = () => {
    isBusy = true;
  };
  control.onchange = async () => {
    if (!last) return;
    isBusy = true;
    const value = read();
    const why = await save(last.profile, { do: 'set', key: setting.key, value });
    setText(refusal, why);
    setTimeout(() => read() === value && showAgain(), why ? 0 : REPORT_MS);
  };
  return { element: make('div', { className: 'setting' }, ...headOf(name), control, note, refusal), show };
}
