// `TABWARDEN_LOG`, and the hub's log.

import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { setUp } from './support/owner.js';
import { defer, until } from './support/util.js';
import { startWarden } from './support/warden.js';

const DEBUG = { TABWARDEN_LOG: 'debug' };
const PAGE_TEXT = 'Quokka';
const TYPED = 'hunter2';

/** The lines of a log, without their times and levels. */
const linesOf = (log) =>
  log
    .trimEnd()
    .split('\n')
    .map((line) => line.replace(/^\S+Z +[A-Z]+ /, ''));
const hubLog = (warden) => readFileSync(join(warden.home, 'hub.log'), 'utf8');

/** Plays an extension with one tab, `desk`, that gives each call the reply that `answer` makes. */
async function fakeExtension(t, warden, answer) {
  await warden.ok('tabs');
  const socket = connect(join(warden.home, 'hub.sock')).on('error', () => {});
  defer(t, () => socket.destroy());
  const send = (message) => {
    const body = Buffer.from(JSON.stringify(message));
    const length = Buffer.alloc(4);
    length.writeUInt32LE(body.length);
    socket.write(Buffer.concat([length, body]));
  };
  let unread = Buffer.alloc(0);
  socket.on('data', (data) => {
    unread = Buffer.concat([unread, data]);
    while (unread.length >= 4 && unread.length >= 4 + unread.readUInt32LE()) {
      const end = 4 + unread.readUInt32LE();
      const message = JSON.parse(unread.subarray(4, end));
      unread = unread.subarray(end);
      if (message.type !== 'call') continue;
      send({ type: 'reply', id: message.id, reply: answer(message), record: { id: message.id } });
    }
  });
  send({ role: 'relay' });
  send({ type: 'hello', instance: 'one', version: '0.0.0', browser: 'chrome' });
  send({ type: 'changes', complete: true, tabs: [{ name: 'desk' }] });
  await until('the tab', () => warden.tab('desk'));
  return send;
}

test('the log, with a scripted extension', async (t) => {
  const warden = startWarden(t);
  const traffic = [
    { at_ms: 2, channel: 'reader', name: 'locate', took_ms: 3, failed: true },
    { at_ms: 1200, channel: 'cdp_event', name: 'Page.loadEventFired', took_ms: null, failed: false },
  ];
  const send = await fakeExtension(t, warden, (call) => ({
    tab: 'desk',
    headline: PAGE_TEXT,
    view: PAGE_TEXT,
    traffic: call.log_traffic ? traffic : [],
  }));
  const steps = JSON.stringify([
    { do: 'type', target: 'e1', text: TYPED },
    { do: 'click', target: 'e2' },
  ]);
  const batch = (env) => warden.as('ann', env).start(['--json', '--tab', 'desk', 'batch', steps]).done;

  await t.test('debug lists the traffic of each step in columns, and changes nothing else', async () => {
    const [plain, logged] = [await batch({}), await batch(DEBUG)];
    assert.deepEqual(plain, { ...logged, status: 0, stderr: '' });
    const exchanges = [
      '      2 ms  reader     locate                                       3 ms  failed',
      '   1200 ms  cdp_event  Page.loadEventFired',
    ];
    assert.deepEqual(
      linesOf(logged.stderr).map((line) => line.replace(/ in \d+ ms$/, '')),
      ['type: ok', ...exchanges, 'click: ok', ...exchanges],
    );
  });

  await t.test('the MCP server logs its calls, and nothing of their arguments', async () => {
    const clientInfo = { name: 'test', version: '1' };
    const messages = [
      { id: 1, method: 'initialize', params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo } },
      { method: 'notifications/initialized' },
      {
        id: 2,
        method: 'tools/call',
        params: { name: 'browser_type', arguments: { tab: 'desk', target: 'e1', text: TYPED } },
      },
    ];
    const server = spawn(warden.binary, ['mcp'], { env: { ...warden.env, TABWARDEN_LOG: 'trace' } });
    defer(t, () => server.kill());
    const logged = text(server.stderr);
    let printed = '';
    server.stdout.on('data', (data) => (printed += data));
    server.stdin.write(messages.map((message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`).join(''));
    await until('the reply', () => printed.includes(PAGE_TEXT));
    server.stdin.end();
    assert.match(await logged, /type: ok in \d+ ms\n.*locate/);
    assert.doesNotMatch(await logged, new RegExp(`${TYPED}|${PAGE_TEXT}`));
  });

  await t.test('a bad level is named, and the command still runs', async () => {
    const { status, stderr } = await batch({ TABWARDEN_LOG: 'loud' });
    assert.equal(status, 0);
    assert.deepEqual(linesOf(stderr), [
      'TABWARDEN_LOG takes off, error, warn, info or debug, not "loud". It is ignored.',
    ]);
  });

  await t.test('the hub logs what it drops without quoting it, and the warnings of an extension', async () => {
    send({ type: 'done', id: TYPED });
    send({ type: 'done', id: 7, result: { Ok: TYPED } });
    send({ type: 'reply', id: 'nobody', reply: { headline: PAGE_TEXT }, record: { id: 'nobody' } });
    send({ type: 'log', message: 'two\nlines' });
    await until('the warning', () => hubLog(warden).includes('the extension of chrome: two lines'));
    for (const line of [/dropped an unreadable message/, /dropped a command's result/, /dropped a reply from chrome/]) {
      assert.match(hubLog(warden), line);
    }
    assert.doesNotMatch(hubLog(warden), new RegExp(`${TYPED}|${PAGE_TEXT}`));
  });

  await t.test('a standard error that takes nothing changes no exit status', () => {
    const full = openSync('/dev/full', 'w');
    defer(t, () => closeSync(full));
    const options = { env: { ...warden.env, ...DEBUG }, stdio: ['ignore', 'ignore', full], timeout: 20_000 };
    assert.equal(spawnSync(warden.binary, ['tabs'], options).status, 0);
    assert.equal(spawnSync(warden.binary, ['clik'], options).status, 64);
  });
});

test('the log of a real page has its traffic, and none of its text', async (t) => {
  const { site, warden } = await setUp(t, 'managed', { env: DEBUG });
  const page = site.page(`<title>${PAGE_TEXT}</title><input aria-label="${PAGE_TEXT}">`);
  let log = '';
  for (const args of [
    ['open', page],
    ['type', `label=${PAGE_TEXT}`, TYPED],
  ]) {
    const { status, stderr } = await warden.start(args).done;
    assert.equal(status, 0);
    log += stderr;
  }
  assert.doesNotMatch(log + hubLog(warden), new RegExp(`${TYPED}|${PAGE_TEXT}`));
  assert.match(log, /type: ok in \d+ ms/);
  assert.match(log, /\d+ ms {2}cdp +Input\.\w+/);
  assert.match(log, /\d+ ms {2}reader +\w+ +\d+ ms/);
});
