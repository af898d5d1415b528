// One thing that waits for the owner: who asks, on which site, what for, and the buttons that answer it.

import { openFullView, siteOf } from './card.js';
import { button, make, say, setText } from './dom.js';
import { ownTabs } from './own-tabs.js';
import { passControls } from './passes.js';
import { describeIntent } from './steps.js';
import { mayLoosen, send } from './worker-port.js';
import { writeControls } from './writes.js';

/** @import { Answer, BorrowRequest, Question, TabEntry } from '../shared/core-types.js' */
/** @import { Need } from '../shared/needs.js' */
/** @import { Profile } from '../shared/types.js' */

/** @typedef {{ field?: HTMLElement, buttons: (HTMLElement | false | undefined)[], update?: (need: Need) => void, showOwnTabs?: () => void }} Controls */

/** @param {Question} question */
function purposeOf({ site, control, cause }) {
  if (control?.writes.length) return [control.name && say('afterUsing', control.name), control.tab];
  if (control)
    return [control.name && `“${control.name}”`, control.input, cause?.path && site + cause.path, control.tab];
  if (!cause) return [];
  return [say('inOrderTo', describeIntent(cause.verb, cause.element)), cause.path && site + cause.path, cause.tab];
}

/** @param {Need} need */
function detailOf(need) {
  const { profile } = need;
  /** @type {unknown[]} */
  let parts = [];
  if (need.kind === 'question') parts = purposeOf(need.question);
  if ('tab' in need) parts = [siteOf(need.tab), need.tab.title || need.tab.name];
  return [...parts, !profile.here && profile.name].filter(Boolean).join(' · ');
}

/** @param {Profile} profile @param {Question} question @returns {Controls} */
function questionControls(profile, { id, control }) {
  if (control?.writes.length) return writeControls(profile, id, control.writes);
  const answer = (/** @type {Answer} */ answer) => () => send(profile, { do: 'answer', question: id, answer });
  return {
    buttons: [
      mayLoosen(profile) && button('allowOnce', answer('once'), 'primary'),
      mayLoosen(profile) && !control && button('alwaysAllow', answer('always')),
      button('deny', answer('deny'), 'danger'),
    ],
  };
}

/** The list follows the tab in front until the owner chooses in it. @param {BorrowRequest} request @returns {Controls} */
function borrowControls({ id: request }) {
  const list = make('select', { ariaLabel: say('tabToShare') });
  const lend = (/** @type {number | null} */ tab_id) => send(undefined, { do: 'lend', request, tab_id });
  const share = button('shareThisTab', () => lend(Number(list.value)), 'primary');
  let chosen = '';
  list.onchange = () => {
    chosen = list.value;
    share.disabled = false;
  };
  const showOwnTabs = async () => {
    const tabs = await ownTabs();
    // Nothing else may take the place of what the owner is about to share.
    const kept = chosen || (share.matches(':hover') ? list.value : '');
    const wordsOf = (/** @type {chrome.tabs.Tab} */ { title, url = '' }) => `${title} · ${URL.parse(url)?.host}`;
    list.replaceChildren(...tabs.map((tab) => make('option', { value: `${tab.id}` }, wordsOf(tab))));
    if (tabs.length === 0) list.append(make('option', { value: '' }, say('nothingToShare')));
    if (kept) list.value = kept;
    share.disabled = list.value === '';
  };
  share.disabled = true;
  showOwnTabs();
  return { field: list, buttons: [share, button('deny', () => lend(null), 'danger')], showOwnTabs };
}

/** The button that leads to the page. @param {Profile} profile @param {TabEntry} tab */
function wayTo(profile, { name }) {
  if (profile.managed) return location.search === '' && button('fullView', () => openFullView(name));
  return profile.here && button('showTab', () => send(profile, { do: 'show', tab: name }));
}

/** @param {Profile} profile @param {TabEntry} tab @returns {Controls} */
function pickControls(profile, tab) {
  const note = make('input', {
    type: 'text',
    maxLength: 1000,
    ariaLabel: say('pickNote'),
    placeholder: say('pickNote'),
  });
  const help = make('p', { className: 'quiet' }, say(profile.managed ? 'pointInPicture' : 'pointInPage'));
  const sendPick = button('send', () => send(profile, { do: 'send_pick', tab: tab.name, note: note.value }), 'primary');
  note.onkeydown = ({ key }) => key !== 'Enter' || sendPick.click();
  const decline = button('cancel', () => send(profile, { do: 'decline_pick', tab: tab.name }));
  if (!mayLoosen(profile)) return { buttons: [decline] };
  return {
    field: make('div', { className: 'fields' }, help, note),
    buttons: [sendPick, wayTo(profile, tab), decline],
    update(need) {
      sendPick.disabled = !('tab' in need && need.tab.pick?.pointed);
    },
  };
}

/** @param {Need} need @returns {Controls} */
function controlsOf(need) {
  const { profile } = need;
  if (need.kind === 'question') return questionControls(profile, need.question);
  if (need.kind === 'borrow') return borrowControls(need.request);
  if (need.kind === 'pass') return passControls(profile, need.request);
  if (need.kind === 'pick') return pickControls(profile, need.tab);
  const giveBack = () => send(profile, { do: 'return_to_agents', tab: need.tab.name });
  return { buttons: [wayTo(profile, need.tab), mayLoosen(profile) && button('returnToAgents', giveBack, 'primary')] };
}

/** @param {Need} need */
export function needCard(need) {
  const [title, reason, detail] = [make('h3'), make('p', { className: 'reason' }), make('p', { className: 'quiet' })];
  const { field, buttons, update, showOwnTabs } = controlsOf(need);
  const element = make(
    'article',
    { className: 'card need', ariaLabel: need.kind === 'question' ? need.question.site : need.title },
    title,
    reason,
    detail,
    field,
    make('div', { className: 'row' }, ...buttons),
  );
  element.dataset.tone = 'wanted';
  if ('tab' in need) element.dataset.tab = need.tab.name;
  return {
    element,
    showOwnTabs,
    /** @param {Need} now */
    update(now) {
      setText(title, now.title);
      setText(reason, now.reason);
      setText(detail, detailOf(now));
      update?.(now);
    },
  };
}
