// @ts-check
// The long soak. It fails if an action is misplaced or repeated, a call hangs, or a record is lost.

import { soak } from '../tests/support/soak.js';
import { quantile } from './figures.js';

const MINUTES = Number(process.env.SOAK_MINUTES ?? 30);

/** @param {import('./harness.js').Scope} scope */
export async function* measureSoak(scope) {
  const { actions, suffered, memory, longestMs } = await soak(scope, { seconds: MINUTES * 60, pauseMs: 3000 });
  const faults = Object.entries(suffered).map(([name, count]) => `${count} ${name}s`);
  yield [
    `soak of ${MINUTES} minutes`,
    `${actions.toLocaleString('en')} confirmed actions, through ${faults.join(', ')}`,
  ];
  yield ['soak: the longest call', `${(longestMs / 1000).toFixed(1)} s`];
  const parts = { hub: 'the hub', heap: "the worker's JavaScript heap", process: "the extension's process" };
  for (const [key, part] of Object.entries(parts)) {
    const fifths = [0, 1, 2, 3, 4].map((fifth) => {
      /** @type {Record<string, number>[]} */
      const samples = memory.slice((fifth * memory.length) / 5, ((fifth + 1) * memory.length) / 5);
      return quantile(
        samples.map((sample) => sample[key]),
        0.5,
      ).toFixed(1);
    });
    yield [`soak: memory of ${part}, in each fifth of the first half`, `${fifths.join(', ')} MB`];
  }
}
