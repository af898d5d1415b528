// @ts-check
// How costs grow: with the page, with the tab's age, with the size of a file, and beside a page that never rests.

import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { serveRustDocs } from '../tests/support/apps.js';
import { has, refOf, residentMegabytes, scratchDir } from '../tests/support/util.js';
import { quantile, timed } from './figures.js';
import { scoped, setUp } from './harness.js';
import { tabwarden } from './peers/contenders.js';
import { serveSmallPages } from './peers/races.js';

/** @typedef {import('./harness.js').Scope} Scope */

const NAVIGATIONS = Number(process.env.NAVIGATIONS ?? 2000);
const UPLOAD_BYTES = 23 << 20;
const FLOODS = {
  'console messages': "for (let n = 0; n < 100_000; n++) console.log('line', n); await pause()",
  requests: "await Promise.all(Array.from({ length: 6 }, () => fetch('/ping').then((it) => it.text())))",
  mutations: 'for (let n = 0; n < 2000; n++) out.textContent = n; await pause()',
};

/** @param {number} rounds @param {() => Promise<unknown>} work */
async function medianOf(rounds, work) {
  return quantile(await Array.fromAsync({ length: rounds }, () => timed(work)), 0.5);
}

/** @param {number} ratio @param {number} most */
function against(ratio, most) {
  return `${ratio.toFixed(2)}× (target: at most ${most}×${ratio > most ? ', **missed**' : ''})`;
}

/** @param {Scope} scope */
export async function* measureLargeClick(scope) {
  const { site, warden } = await setUp(scope, 'owner');
  const agent = await warden.mcp();
  const url = serveRustDocs(site)('std/vec/struct.Vec.html');
  await agent.ok('open', { url });
  const reading = await medianOf(10, tabwarden(agent).snapshot);
  // Each click opens or closes a menu.
  const target = refOf(await agent.ok('snapshot', { find: 'Settings' }), 'link "Settings"');
  const click = await medianOf(10, async () => has(await agent.ok('click', { target }), 'Auto-hide item contents'));
  yield [
    'a click on the very large page, over reading it',
    `${Math.round(click)} and ${Math.round(reading)} ms: ${against(click / reading, 0.2)}`,
  ];
}

/** The time and the page's memory that it takes to find the last row. @param {number} rows @param {Scope} scope */
async function costOfTable(rows, scope) {
  const { site, warden, owner } = await setUp(scope, 'owner');
  const agent = await warden.mcp();
  const url = site.page('<table style="table-layout: fixed; width: 100%"><tbody></tbody></table>');
  await agent.ok('open', { url });
  const page = await owner.page(url);
  await page.eval((/** @type {number} */ rows) => {
    const row = (/** @type {unknown} */ _, /** @type {number} */ n) =>
      `<tr><td>Order ${n + 1}.<td><input aria-label="Count"><td><button>Ship</button>`;
    document.querySelector('tbody')?.insertAdjacentHTML('beforeend', Array.from({ length: rows }, row).join(''));
    return new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve, 1000)));
  }, rows);
  const heap = async () => {
    await page.send('HeapProfiler.collectGarbage');
    return (await page.send('Runtime.getHeapUsage')).usedSize / 1e6;
  };
  const before = await heap();
  const last = `Order ${rows}.`;
  const ms = await timed(async () => has(await agent.ok('snapshot', { find: last }), `${last} | [e`));
  return { ms, megabytes: (await heap()) - before };
}

export async function* measureLongTables() {
  const short = await scoped((scope) => costOfTable(5000, scope));
  const long = await scoped((scope) => costOfTable(50_000, scope));
  const what = '`find` for the last of 50,000 rows, over 5,000';
  yield [`${what}: time`, `${Math.round(long.ms)} and ${Math.round(short.ms)} ms: ${against(long.ms / short.ms, 12)}`];
  yield [
    `${what}: memory kept in the page`,
    `${long.megabytes.toFixed(0)} and ${short.megabytes.toFixed(1)} MB: ${against(long.megabytes / short.megabytes, 12)}`,
  ];
}

/** @param {Scope} scope */
export async function* measureFloods(scope) {
  const { site, warden, owner } = await setUp(scope, 'owner');
  const [calm, noisy] = [await warden.mcp('calm'), await warden.mcp('noisy')];
  const target = refOf(await calm.ok('open', { url: serveSmallPages(site) }), 'button "Add"');
  const click = () => medianOf(40, () => calm.ok('click', { target }));
  site.route('/ping', 'ok');
  for (const [what, round] of Object.entries(FLOODS)) {
    const url = site.page(
      `<p id="out"></p><script>const pause = () => new Promise((resolve) => setTimeout(resolve));
        async function flood() { for (;;) { ${round} } }</script>`,
      'noisy.test',
    );
    const start = () => owner.inPage(url, 'void setTimeout(flood, 100)');
    await noisy.ok('open', { url });
    const alone = await click();
    await start();
    const beside = await click();
    await noisy.ok('close');
    // The same page with no agent in it shows what is only the machine's load.
    const { id } = await owner.chrome(`chrome.tabs.create({ url: '${url}' })`);
    await owner.tabAt(url);
    await start();
    const unwatched = await click();
    await owner.chrome(`chrome.tabs.remove(${id})`);
    yield [
      `another agent's click, beside a flood of ${what}`,
      `${Math.round(beside)} and ${Math.round(alone)} ms: ${against(beside / alone, 2)}; ${Math.round(unwatched)} ms if the flood is in a tab of the owner's`,
    ];
  }
}

/** @param {Scope} scope */
export async function* measureOldTab(scope) {
  const { site, warden } = await setUp(scope, 'owner');
  const agent = await warden.mcp();
  await agent.ok('open', { url: serveSmallPages(site) });
  const times = await Array.fromAsync({ length: NAVIGATIONS + 50 }, () =>
    timed(() => agent.ok('click', { target: 'Next' })),
  );
  const [early, late] = [100, NAVIGATIONS].map((nth) => quantile(times.slice(nth - 50, nth + 50), 0.5));
  yield [
    `the ${NAVIGATIONS.toLocaleString('en')}th navigation in a tab, over the 100th`,
    `${Math.round(late)} and ${Math.round(early)} ms: ${against(late / early, 1.1)}`,
  ];
}

/** @param {Scope} scope */
export async function* measureUpload(scope) {
  const { site, warden, owner } = await setUp(scope, 'owner');
  const [agent, folder] = [await warden.mcp(), scratchDir(scope)];
  const file = join(folder, 'large.bin');
  writeFileSync(file, randomBytes(UPLOAD_BYTES));
  await owner.set('folders', folder);
  await agent.ok('open', { url: site.page('<input type="file" oninput="this.after(files[0].size + ` bytes`)">') });
  const pids = owner.browserPids(/--extension-process/);
  assert.equal(pids.length, 1);
  // This sets the process's peak back to what it holds now.
  writeFileSync(`/proc/${pids[0]}/clear_refs`, '5');
  const before = residentMegabytes(pids);
  const ms = await timed(async () =>
    has(await agent.ok('upload', { target: 'css=input', files: [file] }), `${UPLOAD_BYTES} bytes`),
  );
  const peak = (Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pids[0]}/status`, 'utf8'))?.[1]) * 1024) / 1e6;
  yield [
    "a 23 MiB upload: the rise of the extension's process, over the file",
    `${Math.round(peak - before)} MB, in ${(ms / 1000).toFixed(1)} s: ${against((1e6 * (peak - before)) / UPLOAD_BYTES, 3)}`,
  ];
}
