// An agent that waits for the owner says so at once, with where to answer.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setUp } from './support/owner.js';
import { until } from './support/util.js';

const WHERE = /side panel.*`tabwarden watch`/;

test('a question or a held tab is told on standard error, and as MCP progress', async (t) => {
  const { site, warden } = await setUp(t);
  const told = async (...args) => {
    const child = warden.start(args);
    let said = '';
    child.stderr.on('data', (data) => (said += data));
    await until('a notice', () => said.endsWith('\n'));
    assert.equal(child.exitCode, null);
    child.kill();
    assert.equal((await child.done).stdout, '');
    assert.match(said, WHERE);
    return said;
  };
  const { tab } = await warden.ok('open', site.page('<form action="/pay" method="post"><button>Pay</button></form>'));
  await warden.ok('config', 'set', 'confirm', true);
  assert.match(await told('--json', 'do', 'click Pay'), /allow a submission on site\.test/);
  await warden.fails('human_control', 'handoff', 'Please log in');
  assert.match(await told('acquire', '--wait'), new RegExp(`return the tab ${tab}`));

  await warden.ok('config', 'set', 'mode', 'ask');
  await warden.ok('config', 'set', 'surface', 'code');
  const url = site.page('Hi', 'new.test');
  assert.match(await told('open', url, '--new'), /allow a visit to new\.test/);
  const [agent, abort] = [await warden.mcp(), new AbortController()];
  const first = await new Promise((onprogress) => {
    const script = `await page.goto('${url}')`;
    agent.call('code', { script }, { onprogress, signal: abort.signal }).catch(() => {});
  });
  abort.abort();
  assert.match(first.message, /allow a visit to new\.test/);
  assert.match(first.message, WHERE);
});
