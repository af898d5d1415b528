// For scripts/check-upgrade: the first version is at work in two browsers when this one arrives.

import assert from 'node:assert/strict';
import { copyFileSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { startOwner } from './support/owner.js';
import { startSite } from './support/site.js';
import { has, ROOT, scratchDir, until } from './support/util.js';
import { BINARY, startWarden } from './support/warden.js';

const { version } = JSON.parse(readFileSync(join(ROOT, 'manifest.json')));
const FORM =
  '<input aria-label="Note"><button onclick="this.after(`Kept: ` + this.previousSibling.value)">Show</button>';

function copyOf(t, binary) {
  const copy = join(scratchDir(t), 'tabwarden');
  copyFileSync(binary, copy);
  return copy;
}

/** Ann and Bob have a tab each in the owner's Chrome, and Cy has one in a managed profile. */
async function startAtWork(t, binary) {
  const site = await startSite(t);
  const warden = startWarden(t, { binary, env: { HOME: scratchDir(t) } });
  const owner = await startOwner(t, warden, site);
  await warden.ok('profile', 'new', 'work');
  await warden.ok('config', 'set', 'deny', 'denied.test', '--profile', 'work');
  for (const [agent, profile] of Object.entries({ ann: owner.profile, bob: owner.profile, cy: 'work' })) {
    await warden.as(agent).ok('open', site.page(FORM), '--profile', profile);
    await warden.as(agent).ok('type', 'e1', `${agent}'s note`);
  }
  return { site, warden, owner };
}

/** With a PATH of its own, `install` finds none of this machine's agents. */
const install = ({ warden, owner }) =>
  warden.as('', { PATH: warden.scratch }).ok('install', '--user-data-dir', owner.dir);

async function showsNote(warden, agent) {
  await warden.as(agent).ok('snapshot');
  has(await warden.as(agent).ok('click', 'Show'), `Kept: ${agent}'s note`);
}

const profileOf = async (warden, name) => (await warden.ok('profile', 'ls')).profiles.find((it) => it.name === name);
const tabsOf = async (warden) =>
  (await warden.ok('tabs')).tabs.map(({ name, profile, url }) => [name, profile, url]).sort();

for (const [how, arrive] of Object.entries({
  'the new install': install,
  "a new client's call alone": ({ warden }) => warden.ok('tabs'),
})) {
  test(`${how} upgrades the first version in place`, async (t) => {
    const [old, fresh] = [copyOf(t, process.env.TABWARDEN_OLD_BINARY), copyOf(t, BINARY)];
    const { site, warden, owner } = await startAtWork(t, old);
    const [tabs, records, [oldHub]] = [await tabsOf(warden), await warden.audit(), warden.pids('hub')];
    const oldRelays = warden.pids('host');
    const isOptionsPage = ({ url }) => url === owner.url('ui/options.html');
    const isRunning = (pid) => existsSync(`/proc/${pid}/exe`);

    warden.binary = fresh;
    await arrive({ warden, owner });
    await until('the old hub and relays to end', () => ![oldHub, ...oldRelays].some(isRunning));
    await until('the extension to be reloaded', async () => !(await owner.cdp.targets()).some(isOptionsPage));
    await until('Chrome to reconnect', async () => (await profileOf(warden, owner.profile)).state === 'running');
    const worker = await owner.cdp.attach(({ url }) => url === owner.url('worker/main.js'), 'the worker');
    assert.equal(await worker.eval('chrome.runtime.getManifest().version'), version);
    await worker.detach();

    for (const binary of [old, fresh]) rmSync(binary);
    warden.binary = join(warden.home, 'bin/tabwarden');
    assert.deepEqual(await tabsOf(warden), tabs);
    for (const agent of ['ann', 'bob']) await showsNote(warden, agent);
    assert.equal((await warden.ok('config', 'get', 'mode', '--profile', owner.profile)).value, 'auto');
    await warden.fails('denied', 'open', site.page('No', 'denied.test'), '--profile', 'work');
    const kept = (await warden.audit()).slice(0, records.length);
    assert.deepEqual(
      kept,
      records.map((record, index) => ({ ...kept[index], ...record })),
    );
    await warden.ok('audit', 'verify');

    await t.test('the managed profile starts again, with its tab', async () => {
      has(await warden.as('cy').ok('snapshot'), 'Show');
    });
    await t.test('after a restart of Chrome and the hub, doctor passes', async () => {
      await owner.quit();
      await warden.ok('quit');
      // After `quit`, only a client starts a hub.
      await warden.ok('tabs');
      await owner.launch();
      has(await warden.ok('doctor'), `opened and read in ${owner.profile}`);
    });
  });
}

test('a hub whose binary has been deleted starts a managed profile', async (t) => {
  const [site, binary] = [await startSite(t), copyOf(t, BINARY)];
  const warden = startWarden(t, { binary, env: { HOME: scratchDir(t) } });
  const { program } = await install({ warden, owner: { dir: scratchDir(t) } });
  await warden.ok('profile', 'new', 'work');
  rmSync(binary);
  warden.binary = program;
  has(await warden.ok('open', site.page('<h1>Still here</h1>'), '--profile', 'work'), 'Still here');
});
