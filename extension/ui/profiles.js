// One profile in the panel's list.

import { button, make, say, setText } from './dom.js';
import { send } from './worker-port.js';

/** @import { Command } from '../shared/core-types.js' */
/** @import { Profile } from '../shared/types.js' */

/** @param {Profile} profile */
export function profileRow(profile) {
  const command = (/** @type {Command} */ command) => send(profile, command);
  const rename = () => {
    const name = prompt(say('newName'), profile.name);
    if (name && name !== profile.name) command({ do: 'rename_profile', name: name.trim() });
  };
  const summary = make('span', { className: 'quiet' });
  const problem = make('p', { className: 'failure' });
  const makeDefault = button('makeDefault', () => command({ do: 'make_default' }));
  const stop = button('stopBrowser', () => command({ do: 'stop_profile' }));
  const remove = button(
    'remove',
    () =>
      confirm(say(profile.managed ? 'confirmRemove' : 'confirmForget', profile.name)) &&
      command({ do: 'remove_profile' }),
    'danger',
  );
  const element = make(
    'li',
    { ariaLabel: profile.name },
    make('p', { className: 'row spread' }, make('strong', {}, profile.name), summary),
    problem,
    make('div', { className: 'row' }, makeDefault, button('rename', rename), stop, remove),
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
