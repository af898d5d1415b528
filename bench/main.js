// @ts-check
// Runs the named benchmarks, or all but the soak, and prints Markdown tables.

import { cpus } from 'node:os';
import { measureAudit } from './audit.js';
import { measureFloods, measureLargeClick, measureLongTables, measureOldTab, measureUpload } from './growth.js';
import { markdownTable, scoped, tableRow } from './harness.js';
import { measureLoad } from './load.js';
import { measureOwner } from './owner.js';
import { measurePeers } from './peers/main.js';
import { measureReading } from './reading.js';
import { measureRest } from './rest.js';
import { measureSoak } from './soak.js';
import { measureTables } from './tables.js';

/** @type {Record<string, ((scope: import('./harness.js').Scope) => AsyncGenerator<string[]>)[]>} */
const BENCHMARKS = {
  peers: [measurePeers],
  load: [measureLoad],
  owner: [measureOwner],
  rest: [(scope) => measureRest(scope, 'owner'), (scope) => measureRest(scope, 'managed')],
  audit: [measureAudit],
  reading: [measureReading],
  tables: [measureTables],
  large: [measureLargeClick, measureLongTables, measureUpload],
  floods: [measureFloods],
  age: [measureOldTab],
  soak: [measureSoak],
};

const known = Object.keys(BENCHMARKS);
const wanted = process.argv.length > 2 ? process.argv.slice(2) : known.filter((name) => name !== 'soak');
const unknown = wanted.find((name) => !known.includes(name));
if (unknown) {
  console.error(`There is no benchmark ${unknown}. They are: ${known.join(', ')}.`);
  process.exit(64);
}

console.log(`${cpus().length} cores of ${cpus()[0]?.model}`);
let columns = 0;
for (const measure of Object.entries(BENCHMARKS).flatMap(([name, parts]) => (wanted.includes(name) ? parts : []))) {
  await scoped(async (scope) => {
    for await (const cells of measure(scope)) {
      // The peers' table brings its own header, and the others share one.
      if (cells.length === columns) console.log(tableRow(cells));
      else console.log(`\n${cells.length > 2 ? markdownTable(cells, []) : markdownTable(['what', 'result'], [cells])}`);
      columns = cells.length;
    }
  });
}
