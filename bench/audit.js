// @ts-check
// Start-up and queries with a million records in the audit log.

import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { startWarden } from '../tests/support/warden.js';
import { quantile, timed } from './figures.js';

const RECORDS = 1_000_000;
const ROUNDS = 5;

/** A record every second, up to now, by 1,000 agents on 1,000 sites, and a refusal in each thousand. @param {string} home */
function fill(home) {
  const db = new DatabaseSync(join(home, 'tabwarden.db'));
  const insert = db.prepare(`INSERT INTO audit VALUES (${Array(15).fill('?')})`);
  const last = db.prepare('SELECT seq, hash FROM audit ORDER BY seq DESC').get();
  let [seq, hash] = [Number(last?.seq), `${last?.hash}`];
  db.exec('BEGIN');
  for (const start = Date.now() - RECORDS * 1000; seq++ < RECORDS; ) {
    const who = [`agent-${seq % 1000}`, 'default', `tab-${Math.floor(seq / 100)}`];
    const what = ['click', `site-${(seq * 7) % 1000}.test`, '/cart', 'button', 'Pay', seq % 1000 ? 'ok' : 'denied', 30];
    const columns = [seq, `call-${seq}/outcome`, start + seq * 1000, 'outcome', ...who, ...what];
    hash = createHash('sha256')
      .update(hash + JSON.stringify(columns))
      .digest('hex');
    insert.run(...columns, hash);
  }
  db.exec('COMMIT');
  db.close();
}

/** @param {import('./harness.js').Scope} scope */
export async function* measureAudit(scope) {
  const warden = startWarden(scope);
  /** @param {() => Promise<number>} measure */
  const median = async (measure) => `${Math.round(quantile(await Array.fromAsync(Array(ROUNDS), measure), 0.5))} ms`;
  const startUp = () => median(() => timed(() => warden.ok('tabs')).finally(() => warden.ok('quit')));
  const empty = await startUp();
  fill(warden.env.TABWARDEN_HOME);
  yield ['a million audit records: starting the hub, to its first reply', `${await startUp()}; ${empty} with none`];
  for (const filter of ['--agent agent-7', '--tab tab-77', '--since 10m', '--refusals']) {
    const query = () => warden.ok('audit', ...filter.split(' '));
    const found = (await query()).records.length.toLocaleString('en');
    yield [`a million audit records: \`audit ${filter}\``, `${await median(() => timed(query))}, for ${found} records`];
  }
  const seconds = (await timed(() => warden.ok('audit', 'verify'))) / 1000;
  yield ['a million audit records: `audit verify`', `${seconds.toFixed(1)} s`];
}
