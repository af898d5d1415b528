// What waits for the owner's yes.

import { button, make, say, setText } from './dom.js';
import { send } from './link.js';

/** @typedef {{ profile: import('../shared/types.js').Profile, question: import('../shared/types.js').Question }} Asked */

/** @param {Asked} asked */
export function questionCard({ profile, question: { id, site, control } }) {
  const answer = (/** @type {string} */ answer) => () => send(profile, { do: 'answer', question: id, answer });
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
  const key = control ? (control.upload ? 'wantsToUpload' : 'wantsToSubmit') : 'wantsToVisit';
  return {
    element,
    update: (/** @type {Asked} */ { question }) =>
      setText(title, say(key, Object.keys(question.askers).join(', '), site)),
  };
}
