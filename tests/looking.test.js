// Looking closer: tables, requests, the console, devices, pictures, PDFs and a page's own tools, with `eval` off.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { certificateChecks } from './looking/certificates.js';
import { consoleChecks } from './looking/console.js';
import { deviceChecks } from './looking/devices.js';
import { jobs } from './looking/jobs.js';
import { networkChecks } from './looking/network.js';
import { pdfChecks } from './looking/pdfs.js';
import { tableChecks } from './looking/tables.js';
import { SHOP, toolChecks } from './looking/tools.js';
import { setUp } from './support/owner.js';
import { checkPages } from './support/pages.js';
import { has, until } from './support/util.js';

test('looking closer', (t) =>
  checkPages(t, {
    ...tableChecks,
    ...networkChecks,
    ...consoleChecks,
    ...deviceChecks,
    ...pdfChecks,
    ...toolChecks,
    ...certificateChecks,
    ...jobs,
  }));

test("in the owner's Chrome, a tool waits for a yes, and an emulation ends when they take the tab", async (t) => {
  const { site, warden, owner } = await setUp(t, 'owner');
  const panel = await owner.openPanel();
  const url = site.page('<h1>Desk</h1>', 'shop.localhost');
  const width = () => owner.inPage(url, 'innerWidth');
  const windows = () => owner.chrome(async () => (await chrome.windows.getAll()).map(({ width }) => width));
  await warden.ok('open', url);
  has(await warden.fails('unavailable', 'tool'), 'this browser has no WebMCP');
  const [wide, before] = [await width(), await windows()];
  await warden.ok('emulate', '--size', '375x667');
  assert.deepEqual([await width(), await windows()], [375, before]);
  await panel.press('Take control');
  await until('the emulation to end', async () => (await width()) === wide);
  await panel.press('Return to agents');
  has(await warden.ok('acquire', '--wait'), 'The emulation ended');

  site.route('/added', '');
  await warden.ok('config', 'set', 'confirm', true, '--profile', 'default');
  await warden.ok('open', site.page(SHOP, 'shop.localhost'), '--new', '--profile', 'default');
  for (const [answer, item, code] of [
    ['Deny', 'Mug', 'denied'],
    ['Allow once', 'Kettle', undefined],
  ]) {
    const call = warden.run('tool', 'add', JSON.stringify({ item }));
    await panel.shows(`{"item":"${item}"}`);
    await panel.press(answer);
    assert.equal((await call).code, code);
  }
  assert.deepEqual(
    site.hits('/added').map(({ body }) => body),
    ['Kettle'],
  );
});
