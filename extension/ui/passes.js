// A pass in the panel: the card that asks for one, and the row of one that lasts.

import { button, make, say, setText } from './dom.js';
import { describeFlowStep } from './flow-steps.js';
import { mayLoosen, send } from './worker-port.js';

/** @import { FlowOffer, Pass, PassRequest, Terms } from '../shared/core-types.js' */
/** @import { Profile } from '../shared/types.js' */

/** The one that allows most comes first. @type {(keyof Terms)[]} */
const PARTS = ['secrets', 'flows', 'act', 'read'];

/** @param {number} ms */
function inMinutes(ms) {
  const format = new Intl.NumberFormat(say('language'), { style: 'unit', unit: 'minute', unitDisplay: 'long' });
  return format.format(Math.max(Math.ceil(ms / 60_000), 1));
}

/** All that a yes to the flow allows. @param {FlowOffer | undefined} offer */
function offerDetails(offer) {
  if (!offer) return [];
  const { act, secrets } = offer.flow.terms;
  const uses = secrets.length > 0 ? ` ${say('pass_secrets')}: ${secrets.join(', ')}` : '';
  return [
    make('p', { className: 'quiet' }, say('flowOnSites', act.join(', '), offer.steps.length) + uses),
    make('ol', {}, ...offer.steps.map((step) => make('li', {}, describeFlowStep(step)))),
    make('details', {}, make('summary', {}, say('exactText')), make('pre', {}, offer.text)),
  ];
}

/** Each item has a checkbox, by which the owner strikes it out. @param {Profile} profile @param {PassRequest} request */
export function passControls(profile, { id: request, agent, terms, flows, duration_ms }) {
  const old = profile.approvals.passes.find((pass) => pass.agent === agent);
  const boxes = PARTS.flatMap((part) =>
    terms[part].map((value) => {
      const isEdited = part === 'flows' && old?.flows[value]?.digest !== flows[value]?.flow.digest;
      const isNew = isEdited || !old?.terms[part].includes(value);
      return Object.assign(make('input', { type: 'checkbox', checked: true, name: part, value }), { isNew });
    }),
  );
  /** @param {boolean} areNew */
  const groupsOf = (areNew) =>
    PARTS.map((part) => {
      const own = boxes.filter(({ name, isNew }) => name === part && isNew === areNew);
      const labels = own.flatMap((box) => [
        make('label', {}, box, make('span', {}, box.value)),
        ...(part === 'flows' ? offerDetails(flows[box.value]) : []),
      ]);
      const title = areNew ? say(`pass_${part}`) : say('asBefore', say(`pass_${part}`));
      return (
        labels.length > 0 && make('fieldset', { disabled: !mayLoosen(profile) }, make('legend', {}, title), ...labels)
      );
    });
  const keptOf = (/** @type {string} */ part) =>
    boxes.filter((box) => box.name === part && box.checked).map((box) => box.value);
  const answer = (/** @type {Terms | null} */ approved) => send(profile, { do: 'answer_pass', request, approved });
  const approve = button(
    'approve',
    () => answer({ read: keptOf('read'), act: keptOf('act'), secrets: keptOf('secrets'), flows: keptOf('flows') }),
    'primary',
  );
  const onchange = () => {
    approve.disabled = !boxes.some(({ checked }) => checked);
  };
  const replaces = old ? say('replacesPass', inMinutes(old.until_ms - Date.now())) : '';
  const help = make(
    'p',
    { className: 'quiet' },
    `${say(terms.read.length + terms.act.length > 0 ? 'passHelp' : 'passHelpForFlows', inMinutes(duration_ms))} ${replaces}`,
  );
  const list = make('div', { className: 'terms bounded', onchange }, ...groupsOf(true), ...groupsOf(false));
  return {
    field: make('div', { className: 'fields' }, list, help),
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
  if (end) end.title = say('endPassHelp');
  const title = say('hasPass', agent);
  const element = make(
    'article',
    { className: 'card pass', ariaLabel: title },
    make('h3', {}, title),
    make('p', {}, reason),
    make('div', { className: 'bounded', tabIndex: 0 }, ...lines),
    make('div', { className: 'row spread' }, left, end),
  );
  return { element, tick };
}
