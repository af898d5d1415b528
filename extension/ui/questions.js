// What waits for the owner's yes.

import { button, make, say, setText } from './dom.js';
import { send } from './worker-port.js';

/** @import { Answer, Question } from '../shared/core-types.js' */
/** @import { Profile } from '../shared/types.js' */

/** @typedef {{ profile: Profile, question: Question }} ProfileQuestion */

/** @param {ProfileQuestion} asked */
export function questionCard({ profile, question: { id, site, control } }) {
  const answer = (/** @type {Answer} */ answer) => () => send(profile, { do: 'answer', question: id, answer });
  const title = make('h3');
  const mayAllow = profile.here || profile.managed;
  const detail = [control?.name && `“${control.name}”`, control?.tab, !profile.here && profile.name]
    .filter(Boolean)
    .join(' · ');
  const element = make(
    'article',
    { className: 'card', ariaLabel: site },
    title,
    detail && make('p', { className: 'quiet' }, detail),
    make(
      'div',
      { className: 'row' },
      mayAllow && button('allowOnce', answer('once'), 'primary'),
      mayAllow && !control && button('alwaysAllow', answer('always')),
      button('deny', answer('deny'), 'danger'),
    ),
  );
  element.dataset.tone = 'wanted';
  let key = 'wantsToVisit';
  if (control) key = control.upload ? 'wantsToUpload' : 'wantsToSubmit';
  return {
    element,
    update: (/** @type {ProfileQuestion} */ { question }) =>
      setText(title, say(key, Object.keys(question.askers).join(', '), site)),
  };
}
