// The audit log, newest first, a page at a time.

import { byId, make, say, setText } from './dom.js';
import { exportLog, verifyLog } from './log-tools.js';
import { request } from './worker-port.js';

/** @import { Entry, Filter } from '../shared/core-types.js' */

const PAGE = 100;
const HOUR_MS = 3_600_000;
const COLUMNS = ['time', 'author', 'tab', 'action', 'site', 'outcome'];

const form = /** @type {HTMLFormElement} */ (byId('auditFilter'));
let oldestSeq = 0;
let lastLoad = 0;

/** @param {Entry} entry */
function row({ at_ms, kind, author, agent, profile, tab, verb, role, name, site, path, outcome, duration_ms }) {
  const words = (/** @type {unknown[]} */ ...parts) => parts.filter(Boolean).join(' ');
  const cells = [
    new Date(at_ms).toLocaleString(say('language'), { dateStyle: 'short', timeStyle: 'medium' }),
    author === 'human' ? say('you') : (author ?? ''),
    words(tab, profile && `(${profile})`),
    words(verb, role, name && `“${name}”`, agent !== author && agent && `(${agent})`),
    (site ?? '') + (path ?? ''),
    words(outcome ?? (kind === 'intent' && say('begun')), duration_ms !== null && `${duration_ms}\u00a0ms`),
  ];
  return make(
    'tr',
    { className: kind === 'outcome' && outcome !== 'ok' ? 'refused' : '' },
    ...cells.map((cell) => make('td', {}, cell)),
  );
}

/** @returns {Filter} */
function chosenFilter() {
  const fields = new FormData(form);
  const text = (/** @type {string} */ name) => `${fields.get(name) ?? ''}`.trim() || null;
  const starts = [
    text('since') ? new Date(`${text('since')}T00:00`).getTime() : 0,
    text('hours') ? Date.now() - Number(text('hours')) * HOUR_MS : 0,
  ];
  const since_ms = Math.max(0, ...starts) || null;
  const isYou = text('agent')?.toLowerCase() === say('you').toLowerCase();
  return {
    agent: isYou ? 'human' : text('agent'),
    tab: text('tab'),
    site: text('site'),
    since_ms,
    refusals_only: fields.has('refusals'),
  };
}

/** @param {boolean} older */
export async function loadAudit(older = false) {
  const filter = { ...chosenFilter(), before_seq: older ? oldestSeq : null };
  const load = ++lastLoad;
  const result = await request(undefined, { do: 'audit', filter });
  const entries = Array.isArray(result.Ok) ? result.Ok : [];
  if (load !== lastLoad) return entries;
  byId('auditRows')[older ? 'append' : 'replaceChildren'](...entries.map(row));
  oldestSeq = entries.at(-1)?.seq ?? oldestSeq;
  byId('auditOlder').hidden = entries.length < PAGE;
  const note = byId('auditRows').hasChildNodes() ? '' : say('noRecords');
  setText(byId('auditEmpty'), result.Err ? say('notDone', result.Err.message) : note);
  return entries;
}

byId('auditColumns').append(...COLUMNS.map((column) => make('th', { scope: 'col' }, say(`column_${column}`))));
byId('auditOlder').onclick = () => loadAudit(true);
byId('verifyLog').onclick = verifyLog;
byId('exportLog').onclick = ({ detail }) => detail < 2 && exportLog(chosenFilter());
form.onchange = () => loadAudit();
form.onsubmit = (event) => {
  event.preventDefault();
  loadAudit();
};
