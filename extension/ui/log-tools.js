// Checks the audit log's chain, and saves its records as a file.

import { byId, make, say, setText } from './dom.js';
import { request } from './worker-port.js';

/** @import { CsvPiece, Filter, Verification } from '../shared/core-types.js' */

/** @param {string} text @param {boolean} [isBad] */
function report(text, isBad = false) {
  setText(byId('logResult'), text);
  byId('logResult').className = isBad ? 'failure' : '';
}

export async function verifyLog() {
  report(say('working'));
  const { Ok, Err } = await request(undefined, { do: 'verify_log' });
  if (Err) return report(say('notDone', Err.message), true);
  const { intact, faults, more_faults } = /** @type {Verification} */ (Ok);
  if (faults.length === 0) return report(say('logIntact', intact));
  const lines = faults.map(({ kind, first, last }) =>
    say(`fault_${kind}`, first === last ? first : `${first}–${last}`),
  );
  if (more_faults > 0) lines.push(say('moreFaults', more_faults));
  report([...lines, say('restIntact', intact)].join('\n'), true);
}

/** @param {Filter} filter */
export async function exportLog(filter) {
  report(say('working'));
  // Without the mark, Excel misreads what is not ASCII.
  const pieces = ['\ufeff'];
  /** @type {number | null} */
  let after_seq = null;
  do {
    const { Ok, Err } = await request(undefined, { do: 'export_log', filter: { ...filter, after_seq } });
    if (Err) return report(say('notDone', Err.message), true);
    const piece = /** @type {CsvPiece} */ (Ok);
    pieces.push(piece.csv);
    after_seq = piece.after_seq;
  } while (after_seq !== null);
  const href = URL.createObjectURL(new Blob(pieces, { type: 'text/csv' }));
  make('a', { href, download: 'tabwarden-audit.csv' }).click();
  URL.revokeObjectURL(href);
  report('');
}
