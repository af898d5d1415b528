// What is on record, what never is, and that the record survives crashes.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { setUp } from './support/owner.js';
import { has, lacks, seededRandom, until } from './support/util.js';

const sql = (warden, statement) =>
  execFileSync('python3', [
    '-c',
    'import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])',
    join(warden.home, 'tabwarden.db'),
    statement,
  ]);

function filesIn(dir) {
  return readdirSync(dir, { recursive: true, withFileTypes: true }).flatMap((entry) =>
    entry.isFile() ? join(entry.parentPath, entry.name) : [],
  );
}

test('a record has who, where and what, in text, JSON lines and CSV', async (t) => {
  const { site, warden } = await setUp(t);
  const ann = warden.as('ann');
  const url = site.page('<button>=HYPERLINK("x"), now</button><p>Page words</p>');
  const { tab } = await ann.ok('open', `${url}?query=words#part`);
  await ann.ok('click', 'e1');
  await warden.as('bob').fails('busy', 'snapshot', '--tab', tab);
  const { seq, id, at_ms, time, duration_ms, ...click } = (
    await warden.audit('--agent', 'ann', '--tab', tab, '--since', '5m')
  ).at(-1);
  const name = '=HYPERLINK("x"), now';
  assert.deepEqual(click, {
    kind: 'outcome',
    agent: 'ann',
    author: 'ann',
    profile: 'default',
    tab,
    verb: 'click',
    site: 'site.test',
    path: new URL(url).pathname,
    role: 'button',
    name,
    outcome: 'ok',
  });
  assert.ok(seq && id && at_ms === Date.parse(time) && duration_ms > 0);
  assert.deepEqual(
    (await warden.audit('--refusals')).map(({ agent, outcome }) => [agent, outcome]),
    [['bob', 'busy']],
  );
  const print = async (format) => ({ text: (await warden.start(['audit', '--format', format]).done).stdout });
  has(await print('csv'), 'time,seq,', `,"'=HYPERLINK(""x""), now",ok,`);
  for (const format of ['text', 'jsonl']) lacks(has(await print(format), 'click'), 'words');

  const follower = warden.start(['audit', '--follow', '--agent', 'late']);
  let printed = '';
  follower.stdout.on('data', (data) => (printed += data));
  await warden.as('late').ok('tabs');
  await until('the new record', () => printed.includes('late tabs -> ok'));
  follower.kill();

  await warden.ok('audit', 'verify');
  sql(warden, "UPDATE audit SET agent = 'eve' WHERE seq = 3");
  assert.equal(has(await warden.fails('chain_broken', 'audit', 'verify'), 'record 3 has been edited').status, 1);
});

test('a refusal has its site, a setting its author, and filters take what people type', async (t) => {
  const { site, warden } = await setUp(t);
  const [carol, url] = [warden.as('Carol'), site.page('<button>Buy</button>', 'pay.store.test')];
  await carol.ok('open', url);
  await warden.as('ops').ok('config', 'set', 'read-only', true);
  await carol.fails('denied', 'click', 'e1');
  await carol.ok('release');
  const told = async (...filters) => (await warden.audit(...filters)).map(({ author, verb }) => `${author} ${verb}`);
  for (const wanted of ['STORE.test', url])
    assert.deepEqual(await told('--site', wanted, '--agent', 'carol', '--refusals', '--since', '1h'), ['Carol click']);
  assert.deepEqual(await told('--agent', 'ops'), ['ops set']);
  assert.deepEqual(
    (await warden.audit()).filter(({ tab, site }) => tab && site !== 'pay.store.test'),
    [],
  );
});

test('a marker typed into a password field is in no reply and in no file, and state files are private', async (t) => {
  const { site, warden } = await setUp(t);
  const marker = 'Zq7marker9Xk';
  site.route('/login', '<h1>In</h1>');
  const form =
    '<form action="/login"><input type="password" name="p" aria-label="Password" oninput="console.log(value)"><button type="button" onclick="form.p.type = `text`">Show</button></form>';
  await warden.ok('open', site.page(form));
  const calls = [
    ['type', 'e1', marker],
    ['click', 'e2'],
    ['snapshot'],
    ['read'],
    ['console', '--find', 'Xk'],
    ['press', 'Enter', '--target', 'e1'],
    ['network'],
    ['tabs'],
    ['audit'],
  ];
  for (const call of calls) assert.ok(!JSON.stringify(await warden.ok(...call)).includes(marker), `${call} shows it`);
  assert.equal(site.hits('/login')[0].query.get('p'), marker);
  // Chrome's own history has the address, since this form puts the password in it.
  const ours = filesIn(warden.home).filter((path) => !path.includes('/profiles/') || path.endsWith('browser.log'));
  assert.deepEqual(
    ours.filter((path) => readFileSync(path).includes(marker)),
    [],
  );
  assert.deepEqual(
    [warden.home, ...ours].filter((path) => statSync(path).mode & 0o077),
    [],
  );
});

test('when records cannot be stored, actions are refused in words', async (t) => {
  const { site, warden } = await setUp(t);
  await warden.ok('open', site.page('<button onclick="fetch(`/clicked`)">Go</button>'));
  sql(warden, "CREATE TRIGGER full BEFORE INSERT ON audit BEGIN SELECT RAISE(ABORT, 'database or disk is full'); END");
  for (const call of [['click', 'e1'], ['snapshot']])
    lacks(has(await warden.fails('unavailable', ...call), 'disk is full'), '<page');
  assert.deepEqual(site.hits('/clicked'), []);
  sql(warden, 'DROP TRIGGER full');
  await warden.ok('click', 'e1');
  await warden.ok('audit', 'verify');
});

test('200 kills of the hub or the relay under load lose no record and repeat no click', async (t) => {
  const { site, warden } = await setUp(t, 'owner');
  const random = seededRandom(200);
  const page =
    '<p id="log">Log</p><script>for (let n = 0; n < 40; n++) document.body.append(Object.assign(document.createElement(`button`), { textContent: `b`, onclick: () => log.append(` `, n) }))</script>';
  let killing = true;
  const acknowledgements = { one: 0, two: 0 };
  const work = async (name) => {
    const agent = await warden.mcp(name);
    await agent.ok('open', { url: site.page(page) });
    return async () => {
      const calls = [];
      for (let n = 0; killing; n++) {
        calls.push({ button: n % 40, ...(await agent.call('click', { target: `e${(n % 40) + 1}` })) });
        if (calls.at(-1).ok) acknowledgements[name]++;
      }
      let look;
      const answered = async () => {
        look = await agent.call('snapshot', { find: 'Log' });
        return look.ok;
      };
      await until('the last look', answered).catch(() => assert.fail(look.text));
      return { name, calls, log: look.text.match(/\nLog([\d\s]*)/)?.[1] ?? assert.fail(look.text) };
    };
  };
  const workers = (await Promise.all(['one', 'two'].map(work))).map((start) => start());
  for (let kill = 0; kill < 200; kill++) {
    await until('a relay', () => warden.pids('host').length);
    // On a slow machine, the kills alone would leave no time for a click.
    await until('some clicks', () => Object.values(acknowledgements).every((count) => count > kill / 10));
    await sleep(random() * 350);
    await warden.kill(random() < 0.5 ? 'hub' : 'host');
  }
  killing = false;

  for (const { name, calls, log } of await Promise.all(workers)) {
    const clicked = log.trim().split(/\s+/).map(Number);
    // Each click on the page belongs to one call, in order: all that were acknowledged, and some of unknown outcome.
    for (const { button, ok, code, text } of calls) {
      if (clicked[0] === button && (ok || code === 'outcome_unknown')) clicked.shift();
      else assert.ok(!ok, `an acknowledged click never happened: ${text}`);
    }
    assert.deepEqual(clicked, [], 'clicks that no call accounts for');
    const records = (await warden.audit('--agent', name)).filter(({ verb }) => verb === 'click');
    const ids = new Set(records.map(({ id }) => id));
    const succeeded = records.filter(({ outcome }) => outcome === 'ok');
    const acknowledged = calls.filter(({ ok }) => ok).length;
    assert.ok(succeeded.length >= acknowledged, `${succeeded.length} records of ${acknowledged} clicks`);
    assert.equal(ids.size, records.length);
    assert.ok(succeeded.every(({ id }) => ids.has(id.replace('outcome', 'intent'))));
    t.diagnostic(`${name}: ${acknowledged} of ${calls.length} calls acknowledged`);
  }
  await warden.ok('audit', 'verify');
});
