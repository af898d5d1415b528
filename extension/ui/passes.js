// A pass in the panel: the card that asks for one, and the row of one that lasts.

import { button, make, say, setText } from './dom.js';
import { mayLoosen, send } from './worker-port.js';

/** @import { Pass, PassRequest, Terms } from '../shared/core-types.js' */
/** @import { Profile } from '../shared/types.js' */

/** @type {(keyof Terms)[]} */
const PARTS = ['read', 'act', 'secrets'];

/** @param {number} ms */
function inMinutes(ms) {
  const format = new Intl.NumberFormat(say('language'), { style: 'unit', unit: 'minute', unitDisplay: 'long' });
  return format.format(Math.max(Math.ceil(ms / 60_000), 1));
}

/** Each item has a checkbox, by which the owner strikes it out. @param {Profile} profile @param {PassRequest} request */
export function passControls(profile, { id: request, terms, duration_ms }) {
  const boxes = PARTS.flatMap((part) =>
    terms[part].map((value) => make('input', { type: 'checkbox', checked: true, name: part, value })),
  );
  const groups = PARTS.filter((part) => terms[part].length > 0).map((part) => {
    const labels = boxes
      .filter(({ name }) => name === part)
      .map((box) => make('label', {}, box, make('span', {}, box.value)));
    return make('fieldset', { disabled: !mayLoosen(profile) }, make('legend', {}, say(`pass_${part}`)), ...labels);
  });
  const keptOf = (/** @type {string} */ part) =>
    boxes.filter((box) => box.name === part && box.checked).map((box) => box.value);
  const answer = (/** @type {Terms | null} */ approved) => send(profile, { do: 'answer_pass', request, approved });
  const approve = button(
    'approve',
    () => answer({ read: keptOf('read'), act: keptOf('act'), secrets: keptOf('secrets') }),
    'primary',
  );
  const onchange = () => {
    approve.disabled = !boxes.some(({ checked }) => checked);
  };
  const help = make('p', { className: 'quiet' }, say('passHelp', inMinutes(duration_ms)));
  return {
    field: make('div', { className: 'fields terms', onchange }, ...groups, help),
    buttons: [mayLoosen(profile) && approve, button('deny', () => answer(null), 'danger')],
  };
}

/** @param {{ profile: Profile, pass: Pass }} shown */
export function passRow({ profile, pass: { agent, reason, terms, until_ms } }) {
  const left = make('span', { className: 'quiet' });
  const tick = () =>
    setText(
      left,
      [say('timeLeft', inMinutes(until_ms - Date.now())), !profile.here && profile.name].filter(Boolean).join(' · '),
    );
  tick();
  const lines = PARTS.filter((part) => terms[part].length > 0).map((part) =>
    make('p', { className: 'quiet' }, `${say(`pass_${part}`)}: ${terms[part].join(', ')}`),
  );
  const end = mayLoosen(profile) && button('endPass', () => send(profile, { do: 'end_pass', agent }), 'danger');
  const title = say('hasPass', agent);
  const element = make(
    'article',
    { className: 'card pass', ariaLabel: title },
    make('h3', {}, title),
    make('p', {}, reason),
    ...lines,
    make('div', { className: 'row spread' }, left, end),
  );
  return { element, tick };
}
