// Agents taking turns in one tab.

import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { setUp } from './support/owner.js';
import { has, lacks, refOf, until } from './support/util.js';

async function sharedTab(t, html = '<button onclick="count.value++">Add</button> <output id="count">0</output>') {
  const world = await setUp(t);
  const [ann, bob, cy] = ['ann', 'bob', 'cy'].map((name) => world.warden.as(name));
  await ann.ok('open', world.site.page(html), '--name', 'desk');
  const standing = async () => {
    const { driver, queue } = await world.warden.tab('desk');
    return `${driver} [${queue}]`;
  };
  const becomes = (expected) => until(`the tab to be ${expected}`, async () => (await standing()) === expected);
  return { ...world, ann, bob, cy, standing, becomes };
}

test('the queue is first come, and each refusal says who has the tab, the place, and what to do', async (t) => {
  const { ann, bob, cy, standing, becomes } = await sharedTab(t);
  const waiting = bob.ok('acquire', '--tab', 'desk', '--wait');
  await becomes('ann [bob]');
  has(
    await cy.fails('busy', 'acquire', '--tab', 'desk'),
    'ann has desk',
    'number 2 in its queue',
    '`acquire` with `wait`',
  );
  assert.equal(has(await cy.fails('pending', 'acquire', '--tab', 'desk', '--timeout', 0.1), 'place is kept').status, 4);
  assert.equal(await standing(), 'ann [bob,cy]');
  await ann.ok('release');
  has(await waiting, 'it is yours', 'button "Add"');
  await bob.ok('click', 'e1');
  await bob.ok('release');
  has(await cy.ok('tabs'), 'The tab desk was passed to you');
  has(await cy.fails('read_first', 'click', 'e1'), '] 1\n');
  has(await cy.ok('click', 'e1'), '] 2\n');
  await ann.fails('bad_request', 'open', 'about:blank', '--name', 'desk');
});

test('release --to jumps the queue, and a waiter that is killed leaves it', async (t) => {
  const { ann, bob, standing, becomes } = await sharedTab(t);
  const waiter = bob.start(['acquire', '--tab', 'desk', '--wait']);
  await becomes('ann [bob]');
  has(await ann.ok('release', '--to', 'cy'), 'cy has it now');
  assert.equal(await standing(), 'cy [bob]');
  waiter.kill('SIGKILL');
  await becomes('cy []');
});

test('an idle lease lapses, an unclaimed turn passes on, and hold keeps the lease', async (t) => {
  const { warden, ann, bob, cy, standing, becomes } = await sharedTab(t);
  for (const waiter of [bob, cy]) await waiter.fails('busy', 'acquire', '--tab', 'desk');
  await warden.ok('config', 'set', 'claim-seconds', 1);
  await warden.ok('config', 'set', 'lease-seconds', 1);
  const holder = ann.start([
    'hold',
    '--',
    'sh',
    '-c',
    'echo "$TABWARDEN_AGENT $TABWARDEN_TAB"; while [ ! -e done ]; do sleep 0.05; done; exit 7',
  ]);
  await sleep(2500);
  assert.equal(await standing(), 'ann [bob,cy]');
  await warden.as().start(['skill', '--install', 'done']).done;
  assert.deepEqual(await holder.done, { status: 7, stdout: 'ann desk\n', stderr: '' });
  await becomes('null []');
  const changes = async () =>
    (await warden.audit()).filter(({ kind }) => kind === 'ownership').map(({ agent, verb }) => `${agent} ${verb}`);
  await until('the last record', async () => (await changes()).at(-1) === 'cy lapsed');
  assert.deepEqual((await changes()).slice(-5), ['ann released', 'bob leased', 'bob lapsed', 'cy leased', 'cy lapsed']);
});

test('a hold is for its own tab only, ends with its process, and is on record as ok', async (t) => {
  const { site, warden, ann, becomes, standing } = await sharedTab(t);
  await ann.ok('open', site.page('Other'), '--name', 'other');
  const script = 'touch holding; while [ ! -e done ]; do sleep 0.05; done';
  const holder = ann.start(['hold', '--tab', 'desk', '--', 'sh', '-c', script]);
  await until('the hold', () => existsSync(join(warden.scratch, 'holding')));
  assert.equal((await ann.start(['hold', '--tab', 'other', '--', 'sleep', '0.2']).done).status, 0);
  assert.deepEqual([await standing(), (await warden.tab('other')).driver], ['ann []', null]);

  const namesake = await warden.mcp('any', ['--agent', 'ann']);
  await namesake.ok('acquire', { tab: 'other' });
  await namesake.close();
  await until('its tab to be free', async () => (await warden.tab('other')).driver === null);
  assert.equal(await standing(), 'ann []');

  holder.kill('SIGKILL');
  await becomes('null []');
  writeFileSync(join(warden.scratch, 'done'), '');
  await holder.done;
  const holds = async () => (await warden.audit()).filter(({ verb }) => verb === 'hold').map(({ outcome }) => outcome);
  await until('both records', async () => (await holds()).length >= 2);
  assert.deepEqual(await holds(), ['ok', 'ok']);
});

test('on-wake runs its command once the tab is there', async (t) => {
  const { warden, ann, bob, becomes } = await sharedTab(t);
  const woken = bob.start(['acquire', '--tab', 'desk', '--on-wake', `"${warden.binary}" click e1 > woke.txt`]);
  await becomes('ann [bob]');
  await ann.ok('release');
  assert.equal((await woken.done).status, 0);
  assert.match(readFileSync(join(warden.scratch, 'woke.txt'), 'utf8'), /^desk: clicked/);
});

test("a private tab doesn't exist for other agents, and reading a free tab takes no lease", async (t) => {
  const { site, ann, bob, standing } = await sharedTab(t);
  await ann.ok('release');
  has(await bob.ok('snapshot', '--tab', 'desk'), 'Add');
  assert.equal(await standing(), 'null []');
  const { tab } = await ann.ok(
    'open',
    site.page(`<a target="_blank" href="${site.page('Popup')}">Go</a>`),
    '--new',
    '--private',
  );
  const popup = (await ann.ok('click', 'e1')).tab;
  lacks(await bob.ok('tabs'), tab, popup);
  const refusal = async (name, verb) => (await bob.fails('no_tab', verb, '--tab', name)).text.replace(name, '');
  for (const verb of ['snapshot', 'acquire', 'close'])
    assert.equal(await refusal(tab, verb), await refusal('never-was', verb));
});

test('when a tab closes, every waiter is told', async (t) => {
  const { ann, bob, cy, warden } = await sharedTab(t);
  const waiters = [bob, cy].map((agent) => agent.fails('no_tab', 'acquire', '--tab', 'desk', '--wait'));
  await until('both to wait', async () => (await warden.tab('desk')).queue.length === 2);
  await ann.ok('close');
  for (const waiter of waiters) has(await waiter, 'desk has closed');
});

test('a wait of over 50 s by MCP sends progress, replies pending, and keeps its place', async (t) => {
  const { warden, standing } = await sharedTab(t);
  const agent = await warden.mcp('patient');
  const progress = [];
  const reply = await agent.call(
    'acquire',
    { tab: 'desk', wait: true, timeout: 600 },
    { onprogress: (update) => progress.push(update) },
  );
  assert.equal(reply.code, 'pending');
  assert.ok(progress.length >= 2);
  assert.equal(await standing(), 'ann [patient]');
});

test('sixteen agents that each add one, twenty times, leave the counter at 320', async (t) => {
  const { warden, ann } = await sharedTab(t, '<input aria-label="Count" value="0">');
  await ann.ok('release');
  const countIn = ({ text }) => Number(text.match(/"Count" value="(\d+)"/)[1]);
  const addTwenty = async () => {
    const agent = await warden.mcp('adder');
    for (let round = 0; round < 20; round++) {
      const page = await agent.ok('acquire', { tab: 'desk', wait: true });
      await agent.ok('type', { target: refOf(page, 'textbox'), text: countIn(page) + 1 });
      await agent.ok('release');
    }
  };
  await Promise.all(Array.from({ length: 16 }, addTwenty));
  assert.equal(countIn(await ann.ok('snapshot')), 320);
});
