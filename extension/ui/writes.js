// Requests that may change something: the card of those that are held, and the words for a kind of them.

import { button, make, say } from './dom.js';
import { mayLoosen, send } from './worker-port.js';

/** @import { Answer, Write, WriteKind } from '../shared/core-types.js' */
/** @import { Profile } from '../shared/types.js' */

/** More may need scrolling. */
const FIELDS_IN_SIGHT = 8;

/** @param {WriteKind} kind */
export function describeKind({ method, site, route, operation }) {
  return `${method} ${site}${route}${operation ? ` (${operation})` : ''}`;
}

/** @param {Write} write */
function writeSection({ kind, path, fields }) {
  const entries = fields.flatMap(([name, value]) => [make('dt', {}, name || say('wholeBody')), make('dd', {}, value)]);
  return make(
    'section',
    { className: 'write' },
    make('h4', {}, describeKind({ ...kind, route: path })),
    entries.length > 0 && make('dl', {}, ...entries),
  );
}

/** @param {Profile} profile @param {number} question @param {Write[]} writes */
export function writeControls(profile, question, writes) {
  const answer = (/** @type {Answer} */ answer) => () => send(profile, { do: 'answer', question, answer });
  const always = button('alwaysAllow', answer('always'));
  always.title = say('alwaysAllowKinds', [...new Set(writes.map(({ kind }) => describeKind(kind)))].join(', '));
  const list = make(
    'div',
    { className: 'writes bounded', tabIndex: 0, role: 'group', ariaLabel: say('heldRequests') },
    ...writes.map(writeSection),
  );
  const count = writes.flatMap(({ fields }) => fields).length;
  const remarks = [
    count > FIELDS_IN_SIGHT && say('fieldCount', count),
    writes.some(({ has_more }) => has_more) && say('hasMoreFields'),
  ];
  return {
    field: make('div', { className: 'fields' }, list, ...remarks.map((text) => text !== false && make('p', {}, text))),
    buttons: [
      mayLoosen(profile) && button('send', answer('once'), 'primary'),
      mayLoosen(profile) && always,
      button('deny', answer('deny'), 'danger'),
    ],
  };
}
