// Any part may die at any moment.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';
import { setUp, stop } from './support/owner.js';
import { defer, has, until } from './support/util.js';

const COUNTER = '<button onclick="count.value++">Add</button> <output id="count">0</output>';

function frame(message) {
  const body = Buffer.from(typeof message === 'string' ? message : JSON.stringify(message));
  return Buffer.concat([Buffer.from(Uint32Array.of(body.length).buffer), body]);
}

/** A connection to this home's own hub, as another version's client would make it. */
async function rawClient(t, warden, version) {
  const socket = connect(join(warden.home, 'hub.sock'));
  defer(t, () => socket.destroy());
  const ask = async (message) => {
    socket.write(frame(message));
    return JSON.parse((await once(socket, 'data'))[0].subarray(4));
  };
  return { ask, hello: await ask({ role: 'client', version }) };
}

test("in the owner's Chrome, the next call works after the worker, the relay or the hub is killed", async (t) => {
  const { site, warden, owner } = await setUp(t, 'owner');
  const [agent, rival] = [await warden.mcp(), await warden.mcp()];
  const { tab } = await agent.ok('open', { url: site.page(COUNTER) });
  await rival.call('acquire', { tab });
  const kills = [() => owner.killWorker(), () => warden.kill('host'), () => warden.kill('hub')];
  for (const [index, kill] of [...kills, ...kills].entries()) {
    await kill();
    has(await agent.ok('click', { target: 'e1' }), `] ${index + 1}\n`);
    const { driver, queue } = await warden.tab(tab);
    assert.deepEqual([driver, queue], ['test-client', ['test-client-2']]);
  }
});

test('in a managed profile, the next call works after the relay, the extension or the hub is killed', async (t) => {
  const { site, warden } = await setUp(t);
  const agent = await warden.mcp();
  await agent.ok('open', { url: site.page(COUNTER) });
  await warden.kill('host');
  has(await agent.ok('click', { target: 'e1' }), '] 1\n');

  const browsers = warden.browserPids(/--headless/);
  await warden.kill('hub');
  has(await agent.ok('snapshot'), 'loaded anew', '] 0\n');
  assert.ok(!warden.browserPids(/./).some((pid) => browsers.includes(pid)));

  const relay = warden.pids('host')[0];
  for (const pid of warden.browserPids(/--extension-process/)) process.kill(pid, 'SIGKILL');
  await until('the link to break', () => !warden.pids('host').includes(relay));
  has(await agent.ok('click', { target: 'text=Add' }), '] 1\n');
});

test('a chain stops when its page is lost, and goes on when only the hub is', async (t) => {
  const { site, warden } = await setUp(t, 'owner');
  const url =
    site.page(`<input aria-label="Note" id="note"><button onclick="fetch('/sent?note=' + note.value)">Send</button>
    <script>setInterval(async () => (await fetch('/ready')).ok && document.body.append('Ready'), 100)</script>`);
  const interrupted = async (agent, ...where) => {
    site.route('/ready', (_, response) => response.writeHead(404).end());
    await warden.as(agent).ok('open', url, ...where);
    const chain = warden.as(agent).run('do', 'type Note hello', 'wait --text Ready --timeout 40', 'click Send');
    await until('the typing', async () =>
      (await warden.audit('--agent', agent)).some(({ verb, outcome }) => verb === 'type' && outcome === 'ok'),
    );
    await warden.kill('hub');
    site.route('/ready', 'yes');
    return chain;
  };
  const lost = has(
    await interrupted('ann', '--profile', 'default'),
    'step 2 of 3',
    'lost its page',
    'Not run',
    '<page',
  );
  assert.deepEqual([lost.code, site.hits('/sent')], ['crashed', []]);
  assert.ok((await interrupted('bob')).ok);
  assert.equal(site.hits('/sent')[0].query.get('note'), 'hello');
});

test('an action that was under way is reported as unknown, and never repeated', async (t) => {
  const { site, warden } = await setUp(t, 'owner');
  site.route('/slow', () => {});
  await warden.ok('open', site.page('<button onclick="fetch(`/slow`)">Pay</button>'));
  const paying = warden.run('click', 'e1');
  await until('the click', () => site.hits('/slow').length);
  await warden.kill('hub');
  assert.equal((await paying).code, 'outcome_unknown');
  await warden.ok('snapshot');
  assert.equal(site.hits('/slow').length, 1);
  assert.deepEqual(
    (await warden.audit()).filter(({ verb }) => verb === 'click').map(({ kind }) => kind),
    ['intent'],
  );
});

test('an action that was under way is unknown too when no new hub can start', async (t) => {
  const { site, warden } = await setUp(t);
  site.route('/slow', () => {});
  await warden.ok('open', site.page('<button onclick="fetch(`/slow`)">Pay</button>'));
  const paying = warden.run('click', 'e1');
  await until('the click', () => site.hits('/slow').length);
  rmSync(join(warden.home, 'hub.lock'));
  mkdirSync(join(warden.home, 'hub.lock'));
  await warden.kill('hub');
  assert.equal((await paying).code, 'outcome_unknown');
  await warden.fails('unavailable', 'snapshot');
  rmSync(join(warden.home, 'hub.lock'), { recursive: true });
});

test('a browser that has outlived its hub is waited for, and its profile is not changed under it', async (t) => {
  const { warden } = await setUp(t);
  await warden.ok('profile', 'new', 'work');
  await warden.kill('hub');
  const folder = join(warden.home, 'profiles/work');
  // A real browser leaves when it likes, so a process that holds its lock stands for it.
  const holder = spawn('sleep', ['600']);
  defer(t, () => stop(holder));
  symlinkSync(`host-${holder.pid}`, join(folder, 'SingletonLock'));
  assert.equal((await warden.ok('quit')).ended, true, 'a lock without its socket is a stale one');

  symlinkSync(warden.scratch, join(folder, 'SingletonSocket'));
  assert.equal((await warden.ok('quit')).ended, false);
  const changes = [
    ['rm', 'work'],
    ['stop', 'work'],
    ['rename', 'work', 'play'],
  ];
  await Promise.all(changes.map((change) => warden.fails('busy', 'profile', ...change)));

  const removed = warden.ok('profile', 'rm', 'work');
  await stop(holder);
  await removed;
  assert.ok(!existsSync(folder));
});

test('messages over 1 MiB travel in both directions', async (t) => {
  const { site, warden } = await setUp(t);
  const content = 'é"'.repeat(1_000_000);
  writeFileSync(join(warden.scratch, 'big.txt'), content);
  await warden.ok('config', 'set', 'folders', warden.scratch);
  await warden.ok(
    'open',
    site.page('<input type="file" onchange="fetch(`/upload`, { method: `POST`, body: files[0] })">'),
  );
  await warden.ok('upload', 'e1', 'big.txt');
  assert.ok(site.hits('/upload')[0].body === content);
  await warden.ok('open', site.page(`<p>${'word '.repeat(100)}</p>`.repeat(3000)));
  assert.ok((await warden.ok('snapshot', '--all')).text.length > 1 << 20);
});

test("the hub's socket refuses a malformed or oversized message, and lives on", async (t) => {
  const { warden } = await setUp(t);
  await warden.ok('tabs');
  const { ask } = await rawClient(t, warden, '0.0.1');
  assert.match((await ask('{nonsense')).reply.headline, /malformed/);
  assert.match((await ask(' '.repeat(33 << 20))).reply.headline, /32 MiB/);
  assert.ok((await ask({ type: 'admin', id: '1', admin: { do: 'status' } })).result.Ok);
});

test('an older hub makes way for a newer binary, but not while a managed tab is held', async (t) => {
  const { site, warden } = await setUp(t);
  await warden.ok('open', site.page('Hi'));
  await warden.fails('human_control', 'handoff', 'Please look');
  assert.equal((await rawClient(t, warden, '999.0.0')).hello.retiring, false);
  const [hub] = warden.pids('hub');
  await warden.run('profile', 'stop', 'default');
  await until('the hub to retire', () => !warden.pids('hub').includes(hub));
});

test("after quit, the owner's Chrome waits for a hub and starts none", async (t) => {
  const { site, warden, owner } = await setUp(t, 'owner');
  await warden.ok('open', site.page(COUNTER));
  await warden.ok('quit');
  await owner.optionsPage.shows('The hub is not running');
  await until('a waiting relay', () => warden.pids('host').length === 1);
  assert.deepEqual(warden.pids('hub'), []);
  has(await warden.ok('click', 'e1'), '] 1\n');
});

test('a damaged database is set aside, and its profiles are adopted again', async (t) => {
  const { warden } = await setUp(t);
  await warden.ok('profile', 'new', 'work');
  await warden.ok('quit');
  const garbage = 'not a database '.repeat(500);
  writeFileSync(join(warden.home, 'tabwarden.db'), garbage);
  has(await warden.ok('profile', 'ls'), 'work');
  const aside = readdirSync(warden.home).find((name) => /^tabwarden\.db\.damaged-\d+$/.test(name));
  assert.equal(readFileSync(join(warden.home, aside), 'utf8'), garbage);
  await warden.ok('audit', 'verify');
});

test('a database from a newer version is refused, and left as it is', async (t) => {
  const { warden } = await setUp(t);
  await warden.ok('tabs');
  await warden.ok('quit');
  const path = join(warden.home, 'tabwarden.db');
  const newer = readFileSync(path);
  newer.writeUInt32BE(999, 60);
  writeFileSync(path, newer);
  has(await warden.fails('unavailable', 'tabs'), 'newer Tabwarden');
  assert.deepEqual(readFileSync(path), newer);
});

test("the owner's extension loads newer files by itself, and keeps its tabs and holds", async (t) => {
  const { site, warden, owner } = await setUp(t, 'owner');
  const url = site.page(COUNTER);
  await warden.ok('open', url, '--name', 'desk');
  await warden.fails('human_control', 'handoff', 'Please look');
  const path = join(owner.installed.extension_dir, 'manifest.json');
  writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path)), version: '999.0.0' }));
  const { targetId } = owner.optionsPage;
  const isOpen = async () =>
    (await owner.cdp.targets()).some((target) => target.targetId === targetId && target.url.includes('options'));
  await warden.kill('hub');
  await until('the extension to reload', async () => !(await isOpen()));
  await until('the tab to be reported', async () => /live|resting/.test((await warden.tab('desk')).state));
  assert.equal((await warden.tab('desk')).driver, 'human');
  const worker = await owner.cdp.attach((target) => target.url === owner.url('worker/main.js'));
  assert.equal(await worker.eval('chrome.runtime.getManifest().version'), '999.0.0');
});
