// The audit log, newest first, a page at a time.

import { byId, make, say, setText } from './dom.js';
import { request } from './worker-port.js';

/** @import { Entry } from '../shared/core-types.js' */

const PAGE = 100;
const COLUMNS = ['time', 'agent', 'tab', 'action', 'site', 'outcome'];

const form = /** @type {HTMLFormElement} */ (byId('auditFilter'));
let oldestSeq = 0;

/** @param {Entry} entry */
function row({ at_ms, kind, agent, profile, tab, verb, role, name, site, path, outcome, duration_ms }) {
  const words = (/** @type {unknown[]} */ ...parts) => parts.filter(Boolean).join(' ');
  const cells = [
    new Date(at_ms).toLocaleString(say('language'), { dateStyle: 'short', timeStyle: 'medium' }),
    agent ?? '',
    words(tab, profile && `(${profile})`),
    words(verb, role, name && `“${name}”`),
    (site ?? '') + (path ?? ''),
    words(outcome ?? (kind === 'intent' && say('begun')), duration_ms !== null && `${duration_ms}\u00a0ms`),
  ];
  return make(
    'tr',
    { className: kind === 'outcome' && outcome !== 'ok' ? 'refused' : '' },
    ...cells.map((cell) => make('td', {}, cell)),
  );
}

/** @param {boolean} older */
export async function loadAudit(older = false) {
  const fields = new FormData(form);
  const text = (/** @type {string} */ name) => `${fields.get(name) ?? ''}`.trim() || null;
  const filter = {
    agent: text('agent'),
    tab: text('tab'),
    site:
      text('site')
        ?.toLowerCase()
        .replace(/^(https?:\/\/)?(www\.)?|\/.*/g, '') ?? null,
    since_ms: text('since') ? Math.max(0, new Date(`${text('since')}T00:00`).getTime()) : null,
    refusals_only: fields.has('refusals'),
    before_seq: older ? oldestSeq : null,
  };
  const result = await request(undefined, { do: 'audit', filter });
  const entries = Array.isArray(result.Ok) ? result.Ok : [];
  byId('auditRows')[older ? 'append' : 'replaceChildren'](...entries.map(row));
  oldestSeq = entries.at(-1)?.seq ?? oldestSeq;
  byId('auditOlder').hidden = entries.length < PAGE;
  const note = byId('auditRows').hasChildNodes() ? '' : say('noRecords');
  setText(byId('auditEmpty'), result.Err ? say('hubAway') : note);
  return entries;
}

byId('auditColumns').append(...COLUMNS.map((column) => make('th', { scope: 'col' }, say(`column_${column}`))));
byId('auditOlder').onclick = () => loadAudit(true);
form.onsubmit = (event) => {
  event.preventDefault();
  loadAudit();
};
