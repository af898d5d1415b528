// @ts-check
// What a busy page costs while an agent uses it and once it rests, and what waking adds.

import { setTimeout as sleep } from 'node:timers/promises';
import { processes, until } from '../tests/support/util.js';
import { quantile, timed } from './figures.js';
import { setUp } from './harness.js';

const WINDOW_SECONDS = 10;
const TICKS_PER_SECOND = 100;
const BUSY_PAGE = `<p id="spinner" style="width: 9px">*</p><script>spinner.animate({ rotate: ['0turn', '1turn'] }, { duration: 500, iterations: Infinity });
  setInterval(() => { for (const end = performance.now() + 2; performance.now() < end; ); }, 20)</script>`;

/** The share of one core that each group of processes uses over the same window. @param {number[][]} groups */
async function cpuPercents(groups) {
  const ticks = () =>
    groups.map((pids) => processes().reduce((sum, { pid, cpuTicks }) => sum + (pids.includes(pid) ? cpuTicks : 0), 0));
  const before = ticks();
  await sleep(WINDOW_SECONDS * 1000);
  return ticks().map(
    (after, index) => `${((100 * (after - before[index])) / TICKS_PER_SECOND / WINDOW_SECONDS).toFixed(1)}%`,
  );
}

/** @param {import('./harness.js').Scope} scope @param {'owner' | 'managed'} where */
export async function* measureRest(scope, where) {
  const { site, warden, owner } = await setUp(scope, where);
  const agent = await warden.mcp();
  const { tab } = await agent.ok('open', { url: site.page(BUSY_PAGE) });
  const rest = async () => {
    await agent.ok('release');
    await until('the tab to rest', async () => (await warden.tab(tab)).state === 'resting');
  };
  const added = [];
  for (let round = 0; round < 10; round++) {
    await rest();
    added.push((await timed(() => agent.ok('snapshot'))) - (await timed(() => agent.ok('snapshot'))));
    await agent.ok('acquire');
  }
  yield [`${where}: what waking adds to a call`, `median ${Math.round(quantile(added, 0.5))} ms`];

  const browser = (/** @type {RegExp} */ pattern) => (owner ?? warden).browserPids(pattern);
  const groups = () => [
    browser(/--type=renderer(?!.*--extension-process)/),
    [...browser(/--extension-process/), ...['hub', 'host', 'mcp'].flatMap((role) => warden.pids(role))],
  ];
  const [awake] = await cpuPercents(groups());
  await rest();
  await sleep(3000);
  const [resting, own] = await cpuPercents(groups());
  yield [`${where}: CPU of a page with a busy timer and an animation`, `${resting} at rest, ${awake} awake`];
  yield [`${where}: CPU of the hub, relay, \`mcp\` and extension, with nothing to do`, own];
}
