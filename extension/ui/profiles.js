// One profile in the panel's list.

import { button, make, say, setText } from './dom.js';
import { holdStill } from './steady.js';
import { send } from './worker-port.js';

/** @import { Command } from '../shared/core-types.js' */
/** @import { Profile } from '../shared/types.js' */

/**
 * Asks in the row, since one of the browser's own dialogs would freeze the panel and its requests.
 * @param {HTMLElement} question
 * @param {HTMLButtonElement} yes
 * @param {() => Promise<{ Err?: unknown }>} carryOut
 * @param {() => void} close
 */
function questionForm(question, yes, carryOut, close) {
  const onsubmit = async (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    yes.disabled = true;
    const { Err } = await carryOut();
    yes.disabled = false;
    if (!Err) close();
    else if (document.activeElement === document.body) yes.focus();
  };
  const onkeydown = (/** @type {KeyboardEvent} */ { key }) => void (key === 'Escape' && close());
  const buttons = make('p', { className: 'row' }, yes, button('cancel', close));
  return make('form', { className: 'fields', onsubmit, onkeydown }, question, buttons);
}

/** @param {Profile} profile */
export function profileRow(profile) {
  const command = (/** @type {Command} */ command) => send(profile, command);
  const slot = make('div');
  const ask = (/** @type {HTMLElement} */ form) => holdStill(() => slot.replaceChildren(form));
  /** @param {HTMLElement} opener */
  const closeTo = (opener) => () => {
    holdStill(() => slot.replaceChildren());
    opener.focus();
  };
  const rename = button('rename', () => {
    const field = make('input', { type: 'text', value: profile.name, required: true });
    const question = make('label', {}, make('span', { className: 'quiet' }, say('newName')), field);
    const carryOut = async () => {
      const name = field.value.trim();
      return name === profile.name ? {} : command({ do: 'rename_profile', name });
    };
    ask(questionForm(question, make('button', { className: 'primary' }, say('ok')), carryOut, closeTo(rename)));
    field.focus();
    field.select();
  });
  const askToRemove = () => {
    const question = make(
      'p',
      { role: 'alert' },
      say(profile.managed ? 'confirmRemove' : 'confirmForget', profile.name),
    );
    const yes = make('button', { className: 'danger' }, say('yesRemove'));
    ask(questionForm(question, yes, () => command({ do: 'remove_profile' }), closeTo(remove)));
    /** @type {HTMLElement} */ (yes.nextElementSibling).focus();
  };
  const remove = button('remove', askToRemove, 'danger');
  const summary = make('span', { className: 'quiet' });
  const problem = make('p', { className: 'failure' });
  const makeDefault = button('makeDefault', () => command({ do: 'make_default' }));
  const stop = button('stopBrowser', () => command({ do: 'stop_profile' }));
  const element = make(
    'li',
    { ariaLabel: profile.name },
    make('p', { className: 'row spread' }, make('strong', {}, profile.name), summary),
    problem,
    make('div', { className: 'row' }, makeDefault, rename, stop, remove),
    slot,
  );
  /** @param {Profile} now */
  const update = ({ managed, state, is_default, problem: why }) => {
    const words = [say(managed ? 'managed' : 'yourBrowser'), say(`profile_${state}`), is_default && say('isDefault')];
    setText(summary, words.filter(Boolean).join(' · '));
    setText(problem, why ? say('lastFailure', why) : '');
    // They keep their places, or the next would slide under the pointer.
    makeDefault.disabled = is_default;
    stop.disabled = state === 'stopped';
    stop.hidden = !managed;
    remove.hidden = !managed && state !== 'stopped';
  };
  return { element, update };
}
