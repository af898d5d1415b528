// @ts-check
// What Tabwarden itself costs: memory, the command line's overhead, and throughput as agents are added.

import { execFileSync } from 'node:child_process';
import { serveRustDocs } from '../tests/support/apps.js';
import { refOf, residentMegabytes } from '../tests/support/util.js';
import { quantile, timed } from './figures.js';
import { setUp } from './harness.js';
import { tabwarden } from './peers/contenders.js';
import { serveSmallPages } from './peers/races.js';

const MOST_MEGABYTES = 30;
const CLI_ROUNDS = 50;
const CROWDS = [1, 4, 16];
const CROWD_ROUNDS = 3;
const CROWD_SECONDS = 4;

/** As an agent's shell would start it: Node takes milliseconds to fork itself. @param {string[]} command @param {NodeJS.ProcessEnv} env */
function timedInShell(command, env) {
  const script = 'start=$EPOCHREALTIME; "$@" >/dev/null && echo $start $EPOCHREALTIME';
  const times = execFileSync('bash', ['-c', script, 'bash', ...command], {
    env: { ...env, LC_ALL: 'C' },
    encoding: 'utf8',
  });
  const [start, end] = times.split(' ').map(Number);
  return 1000 * (end - start);
}

/** @param {import('./harness.js').Scope} scope */
export async function* measureLoad(scope) {
  const { site, warden } = await setUp(scope, 'owner');
  const [url, first] = [serveSmallPages(site), await warden.mcp('first')];
  const pids = () => ['hub', 'host', 'mcp'].flatMap((role) => warden.pids(role));
  await first.ok('open', { url });
  const before = residentMegabytes(pids());
  await first.ok('open', { url: serveRustDocs(site)('std/vec/struct.Vec.html') });
  await tabwarden(first).snapshot();
  const [after, data] = [residentMegabytes(pids()), residentMegabytes(pids(), 'RssAnon')];
  yield [
    `memory of hub, relay and \`mcp\` together (target: under ${MOST_MEGABYTES} MB${after < MOST_MEGABYTES ? '' : ', **missed**'})`,
    `${before.toFixed(1)} MB; ${after.toFixed(1)} MB after the very large page, of which ${data.toFixed(1)} MB is data`,
  ];

  await first.ok('open', { url });
  const [byCli, byMcp] = [[], []].map((samples) => /** @type {number[]} */ (samples));
  for (let round = 0; round < CLI_ROUNDS; round++) {
    byCli.push(timedInShell([warden.binary, '--agent', 'first', 'snapshot'], warden.env));
    byMcp.push(await timed(() => first.ok('snapshot')));
  }
  const [cli, mcp] = [quantile(byCli, 0.5), quantile(byMcp, 0.5)];
  yield [
    'a snapshot by CLI, over one by MCP (target: at most 10 ms)',
    `${(cli - mcp).toFixed(1)} ms, over ${mcp.toFixed(1)} ms`,
  ];
  await first.ok('close');

  /** @type {(() => Promise<unknown>)[]} */
  const agents = [];
  while (agents.length < Math.max(...CROWDS)) {
    const agent = await warden.mcp();
    const target = refOf(await agent.ok('open', { url }), 'button "Add"');
    agents.push(() => agent.ok('click', { target }));
  }
  const crowds = CROWDS.map((size) => ({ size, clicks: Array(size).fill(0), ms: 0 }));
  for (let round = 0; round < CROWD_ROUNDS; round++) {
    for (const crowd of crowds) {
      const working = agents.slice(0, crowd.size);
      await Promise.all(working.map((click) => click()));
      const end = performance.now() + CROWD_SECONDS * 1000;
      const work = async (/** @type {() => Promise<unknown>} */ click, /** @type {number} */ index) => {
        for (; performance.now() < end; crowd.clicks[index]++) await click();
      };
      crowd.ms += await timed(() => Promise.all(working.map(work)));
    }
  }
  for (const { size, clicks, ms } of crowds) {
    const total = clicks.reduce((sum, count) => sum + count);
    const share = `; the slowest agent made ${Math.round((100 * size * Math.min(...clicks)) / total)}% of an even share`;
    yield [`clicks a second, with ${size} at once`, `${Math.round((1000 * total) / ms)}${size > 1 ? share : ''}`];
  }
}
