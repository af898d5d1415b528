// Puts an agent's steps into words, as they really ended.

import { make, say } from './dom.js';

/** @import { LastAction, StepEnd, TabEntry } from '../shared/core-types.js' */
/** @typedef {{ agent: string, action: LastAction, end: StepEnd | 'running' }} Step */

/** @type {Record<Step['end'], string>} */
const SIGNS = { running: '…', done: '✓', altered: '≈', failed: '✕', refused: '⊘', unanswered: '?', cut_off: '!' };

/** What a step is meant to do, as an infinitive. @param {string} verb @param {string | null} target */
export function describeIntent(verb, target) {
  const words = say(`to_${verb}`) || verb;
  return target ? `${words} (“${target}”)` : words;
}

/** @param {Step} step */
export function describeStep({ action: { verb, target }, end }) {
  if (end !== 'done' && end !== 'altered') return `${SIGNS[end]} ${say(`step_${end}`, describeIntent(verb, target))}`;
  // A key's target is where it was pressed, not the key.
  const did = verb === 'press' && target ? say('pressedIn') : say(`did_${verb}`);
  const done = [did || verb, target && `“${target}”`].filter(Boolean).join(' ');
  return `${SIGNS[end]} ${end === 'done' ? done : say('step_altered', done)}`;
}

/** The newest first. @param {TabEntry} tab @returns {Step[]} */
export function stepsOf({ steps, last_action: action, driver }) {
  /** @type {Step[]} */
  const running = action && driver.kind === 'agent' ? [{ agent: driver.name, action, end: 'running' }] : [];
  return [...running, ...steps.toReversed()];
}

/** @param {Step} step */
export function stepRow(step) {
  const time = new Date(step.action.at_ms).toLocaleTimeString(chrome.i18n.getUILanguage());
  const words = make('span', { className: 'step' }, describeStep(step));
  words.dataset.end = step.end;
  return make(
    'li',
    { className: 'row spread' },
    words,
    make('span', { className: 'quiet' }, `${step.agent} · ${time}`),
  );
}
