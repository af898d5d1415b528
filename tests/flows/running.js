// What a run waits for, how it goes on in a later call, and `--each`.

import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { has, until } from '../support/util.js';
import { param, stall, startShop, writeFlow, writeOrderFlow } from './shop.js';

export const runningChecks = {
  async 'a table step stops where a second table has come, and does not just list them'({ agent, site, warden }) {
    const table = '<table><tr><th>Name<tr><td>Ann</table>';
    writeFlow(warden, 'rows', `open ${site.page(table + table)}`, 'table');
    has(await agent.fails('ambiguous', 'flow', 'run', 'rows'), 'step 2 of 2');
  },

  async 'a step waits for its target and its expectation, and a refused form is no success'({ agent, site, warden }) {
    const later = site.page(
      `<button onclick="fetch('/late').then(() => out.innerHTML = '<button>Next</button>')">Start</button><p id="out">`,
    );
    site.route('/late', () => new Promise((resolve) => setTimeout(resolve, 6000, '')));
    writeFlow(warden, 'slow', `open ${later}`, 'click Start', 'click name==Next');
    await agent.ok('flow', 'run', 'slow');

    const shop = startShop(site);
    writeOrderFlow(warden, 'refused', shop);
    const reply = await agent.fails('not_found', 'flow', 'run', 'refused', 'item=Mug', 'note=bad');
    has(reply, 'step 4 of 5', '"was placed" has not appeared', 'not allowed', "don't repeat it");
  },

  async 'a value that its field has cut is not sent, and a write that fails is no success'({ agent, site, warden }) {
    site.route('/codes', ({ body }, response) => response.writeHead(body === 'bad' ? 500 : 200).end());
    const page = site.page(`<input id="code" aria-label="Code" maxlength="5">
      <button onclick="fetch('/codes', { method: 'POST', body: code.value })">Save</button>`);
    writeFlow(warden, 'codes', `open ${page}`, `type Code ${param('code')}`, 'click Save');
    has(await agent.fails('not_actionable', 'flow', 'run', 'codes', 'code=123456789'), 'step 2 of 3', '12345');
    assert.deepEqual(site.hits('/codes'), []);

    writeFileSync(join(warden.scratch, 'codes.csv'), 'code\ngood\nbad\n');
    const each = (...flags) => agent.fails('not_found', 'flow', 'run', 'codes', '--each', 'codes.csv', ...flags);
    const { done, unknown, results } = await each();
    has(results[1], 'its request has failed (POST /codes)');
    assert.deepEqual([done, unknown], [[1], [2]]);
    await each('--again', 'unknown');
    await each('--again', 'all');
    assert.deepEqual(
      site.hits('/codes').map(({ body }) => body),
      ['good', 'bad', 'bad', 'good', 'bad'],
    );
  },

  async 'a broken flow, a missing parameter and a missing column are refused before anything runs'(world) {
    const { agent, site, warden } = world;
    const shop = startShop(site);
    writeOrderFlow(warden, 'checked', shop);
    writeFlow(warden, 'broken', `open ${shop.url}`, '', 'click e5');
    writeFileSync(join(warden.scratch, 'few.csv'), 'item\nMug\n');
    writeFileSync(join(warden.scratch, 'blank.csv'), 'item,note\nMug,a\n,b\n');
    const refusal = (...args) => agent.fails('bad_request', 'flow', 'run', ...args);
    has(await refusal('broken'), 'line 3: the ref e5');
    has(await refusal('checked', 'item=Mug'), 'line 3: the parameter note is missing');
    has(await refusal('checked', '--each', 'few.csv'), 'no column note');
    has(await refusal('checked', '--each', 'blank.csv'), 'blank.csv: line 3', 'item is empty');
    has(await agent.ok('flow', 'ls'), 'broken is broken: line 3', 'checked item=… note=… (5 steps, shop.test)');
    has(await (await warden.mcp()).call('flow', { command: 'run', name: 'checked', each: '/etc/hostname' }), 'denied');
    assert.equal(site.hits(new URL(shop.url).pathname).length, 0);
  },

  async 'a run that is too much for one call goes on in the next, and repeats no step'({ site, warden }) {
    const page = site.page(
      `<button onclick="fetch('/count')">Count</button><p>${'Words and more words. '.repeat(900)}</p>`,
    );
    writeFlow(warden, 'long', `open ${page}`, ...Array(4).fill('click Count\nread'));
    const client = await warden.mcp();
    const run = () => client.call('flow', { command: 'run', name: 'long' });
    let reply = await run();
    has(reply, 'pending: long has paused before step', 'Repeat the same call');
    while (reply.code === 'pending') reply = await run();
    has(reply, 'ran long, 9 steps');
    assert.equal(site.hits('/count').length, 4);

    await run();
    await client.ok('open', { url: page });
    const before = site.hits('/count').length;
    has(await run(), 'stale_ref: long stopped', 'other steps have been taken in the tab');
    assert.equal(site.hits('/count').length, before);
    await client.ok('close');
  },

  async '--each takes a spreadsheet’s file, and after a kill repeats no row and names the unknown one'(world) {
    const { agent, site, warden } = world;
    const shop = startShop(site);
    writeOrderFlow(warden, 'bulk', shop);
    const rows = ['Item;Price;Note', 'Mug;1,5;Zoë', 'Mug;1,5;Zoë', 'Teapot;2;stall', ';;', 'Steel kettle;3;"a;""b"""'];
    writeFileSync(join(warden.scratch, 'rows.csv'), Buffer.from(`\ufeff${rows.join('\r\n')}\r\n`, 'utf16le'));
    const resume = stall(shop, ({ note }) => note === 'stall');
    const run = ['flow', 'run', 'bulk', '--each', 'rows.csv'];
    const first = agent.start(run);
    await until('the third order', () => shop.orders.length === 3, 60);
    has(await agent.fails('busy', ...run), 'another call');
    first.kill('SIGKILL');
    has((await first.done).stdout, 'row 2 (Mug): done', 'Total: 3 €');
    resume();

    const second = await agent.fails('outcome_unknown', ...run);
    has(second, '3 of 4 rows done, 1 unknown', 'Outcome unknown: rows 3 (Teapot)');
    assert.deepEqual([second.results.map(({ row, line }) => [row, line]), second.unknown], [[[4, 6]], [3]]);
    await agent.fails('outcome_unknown', ...run.with(-1, `../${basename(warden.scratch)}/rows.csv`));
    assert.deepEqual(shop.log(), ['Mug/Zoë', 'Mug/Zoë', 'Teapot/stall', 'Steel kettle/a;"b"']);
  },

  async 'a row that fails stops no other, and runs again only on request'({ agent, site, warden }) {
    const page = site.page(
      `<button onclick="fetch('/row?a')">A</button><button id="twin">B</button><button>B</button>`,
    );
    writeFlow(warden, 'some', `open ${page}`, `click 'name==${param('which')}'`);
    writeFileSync(join(warden.scratch, 'some.csv'), 'which\nB\nA\n');
    const run = ['flow', 'run', 'some', '--each', 'some.csv'];
    assert.deepEqual(
      (await agent.fails('ambiguous', ...run)).results.map(({ outcome }) => outcome),
      ['failed', 'done'],
    );
    site.route(new URL(page).pathname, `<button onclick="fetch('/row?b')">B</button>`);
    assert.deepEqual((await agent.run(...run)).results, []);
    has(await agent.ok(...run, '--again', 'failed'), '2 of 2 rows done');
    has(await agent.fails('bad_request', ...run, '--again', 'failed'), 'nothing to run again');
    assert.deepEqual(
      site.hits('/row').map(({ query }) => `${query}`),
      ['a=', 'b='],
    );
  },
};
