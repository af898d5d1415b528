// Runs the named benchmarks, or all, and prints one Markdown table.

import { cpus } from 'node:os';
import { measureOwner } from './owner.js';
import { measureRest } from './rest.js';

const BENCHMARKS = { owner: measureOwner, rest: measureRest };

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHMARKS);
const unknown = names.find((name) => !(name in BENCHMARKS));
if (unknown) throw new Error(`There is no benchmark ${unknown}. They are: ${Object.keys(BENCHMARKS).join(', ')}.`);

console.log(`${cpus().length} cores of ${cpus()[0].model}\n\n| what | result |\n| --- | --- |`);
for (const name of names) {
  for (const where of name === 'rest' ? ['owner', 'managed'] : ['owner']) {
    // The tests' helpers clean up through `after`.
    const cleanups = [];
    try {
      const scope = { after: (cleanup) => cleanups.push(cleanup) };
      for await (const [what, result] of BENCHMARKS[name](scope, where)) console.log(`| ${what} | ${result} |`);
    } finally {
      for (const cleanup of cleanups) await cleanup();
    }
  }
}
