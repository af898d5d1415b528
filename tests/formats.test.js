// What each released version stored opens whole. fixtures/write.js says what is in a fixture.

import assert from 'node:assert/strict';
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setUp, startOwner } from './support/owner.js';
import { has, ROOT } from './support/util.js';

const FIXTURES = join(ROOT, 'tests/fixtures');

for (const format of readdirSync(FIXTURES).filter((name) => name.startsWith('format-'))) {
  test(`${format} opens with its profiles, settings, grants, tabs, holds and records`, async (t) => {
    const { site, warden } = await setUp(t);
    cpSync(join(FIXTURES, format), warden.home, { recursive: true });
    const setting = async (key, profile) => (await warden.ok('config', 'get', key, '--profile', profile)).value;
    const check = async () => {
      const tabs = (await warden.ok('tabs')).tabs.map((tab) =>
        [tab.name, tab.profile, tab.driver, ...tab.queue].join(),
      );
      assert.deepEqual(tabs.sort(), ['cart,chromium,human,ann', 'desk,work,human,bob,cy']);
      assert.deepEqual([await setting('deny', 'work'), await setting('confirm', 'chromium')], ['bank.test', 'true']);
    };
    await check();
    assert.ok((await warden.audit('--agent', 'bob')).some(({ name, outcome }) => name === 'Pay' && outcome === 'ok'));
    has(await warden.as('bob').fails('human_control', 'snapshot'), 'desk');
    if (Number(format.split('-')[1]) >= 3) {
      has(await warden.ok('secrets', '--profile', 'work'), 'toner', 'https://shop.test');
      has(await warden.ok('flow', 'show', 'pay'), 'click \'role=button[name=="Pay"]\'');
    }

    // In the owner's Chrome the extension's storage is the authority, so it must say the same.
    const owner = await startOwner(t, warden, site, { ask: true });
    const storage = JSON.parse(readFileSync(join(FIXTURES, format, 'extension-storage.json'), 'utf8'));
    await owner.chrome((storage) => chrome.storage.local.set(storage), storage);
    await owner.quit();
    await owner.launch();
    await check();
    has(await warden.as('ann').ok('open', site.page('Granted'), '--new', '--profile', 'chromium'), 'Granted');
    await warden.ok('audit', 'verify');
  });
}
