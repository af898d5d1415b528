// The options page, with the real mouse and keys.

import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { checkAccessibility, Hand } from './support/hands.js';
import { setUp } from './support/owner.js';
import { until } from './support/util.js';

test('the options page', async (t) => {
  const { site, warden, owner } = await setUp(t, 'owner');
  const [page, url] = [owner.optionsPage, owner.url('ui/options.html')];
  const hand = new Hand(owner, page, [600, 500]);
  await owner.showTab(url);

  const stored = async (key, profile = owner.profile) =>
    (await warden.ok('config', 'get', key, '--profile', profile)).value;
  const becomes = (key, value, profile) =>
    until(`${key} to be ${value}`, async () => (await stored(key, profile)) === value);
  const property = (selector, name) =>
    page.eval((selector, name) => document.querySelector(selector)?.[name], selector, name);
  const holds = (selector, name, value) =>
    until(`${selector} to have ${name} ${value}`, async () => (await property(selector, name)) === value);
  const click = async (selector) => {
    const middleOf = (selector) => {
      const element = document.querySelector(selector);
      element?.scrollIntoView({ block: 'center' });
      const { x, y, width, height } = element?.getBoundingClientRect() ?? {};
      return width > 0 && [x + width / 2, y + height / 2];
    };
    await hand.moveTo(await until(selector, () => page.eval(middleOf, selector)));
    await owner.xdotool('click', 1);
  };
  /** The text goes in as a paste does. */
  const enter = async (selector, text, key = 'Return') => {
    await click(selector);
    await until('the focus', () => page.eval((selector) => document.activeElement.matches(selector), selector));
    await page.eval('document.activeElement.select()');
    await page.send('Input.insertText', { text });
    if (key) await owner.xdotool('key', key);
  };
  const choose = (name) =>
    until(`the profile ${name}`, () =>
      page.eval((value) => {
        const picker = Object.assign(document.getElementById('profile'), { value });
        return picker.value === value && picker.dispatchEvent(new Event('change'));
      }, name),
    );

  await t.test('Enter saves a site at once, and a line that is no site is refused in place', async () => {
    await enter('#setting-deny', 'bank.test');
    await becomes('deny', 'bank.test');
    await enter('#setting-deny', 'My Bank\nhttps://maps.test/@40.7,-74.0,15z');
    await becomes('deny', 'bank.test,maps.test');
    await page.shows('Not saved: "My Bank" is not a host');
    assert.equal(await property('#setting-deny', 'value'), 'My Bank');
    await checkAccessibility(page);
    await enter('#setting-deny', 'shop.test');
    await becomes('deny', 'bank.test,maps.test,shop.test');
  });

  await t.test('a double click removes one site', async () => {
    await click('[aria-label="Remove: bank.test"]');
    // The second click comes when the next row has slid under the pointer, however long that takes.
    await holds('[aria-label="Remove: bank.test"]', 'isConnected', undefined);
    const [x, y] = await page.eval('pointerAt.at');
    for (const type of ['mousePressed', 'mouseReleased'])
      await page.send('Input.dispatchMouseEvent', { type, x, y, button: 'left', clickCount: 2 });
    await enter('#setting-deny', 'zoo.test');
    await becomes('deny', 'maps.test,shop.test,zoo.test');
  });

  await t.test('two pages that save at once keep both entries', async () => {
    const { targetId } = await owner.cdp.send('Target.createTarget', { url, background: true });
    const other = await owner.cdp.attach((target) => target.targetId === targetId);
    await other.shows('zoo.test');
    const add = (value) => {
      const field = Object.assign(document.getElementById('setting-deny'), { value });
      field.dispatchEvent(new Event('input'));
      field.nextElementSibling.click();
    };
    await Promise.all([page.eval(add, 'a.test'), other.eval(add, 'b.test')]);
    const entries = async () => (await stored('deny')).split(',').sort().join();
    await until('both entries', async () => (await entries()) === 'a.test,b.test,maps.test,shop.test,zoo.test');
    await other.close();
  });

  await t.test('what was typed for a profile that is removed goes to no other', async () => {
    await warden.ok('profile', 'new', 'spare');
    await choose('spare');
    await enter('#setting-deny', 'spare.test');
    await becomes('deny', 'spare.test', 'spare');
    await enter('#setting-deny', 'late.test', null);
    await warden.ok('profile', 'rm', 'spare');
    await page.shows('“spare” is not available');
    await owner.xdotool('key', 'Return');
    await choose('');
    assert.equal(await property('#setting-deny', 'value'), '');
    assert.doesNotMatch(await stored('deny'), /late/);
  });

  await t.test('controls show what is in force', async () => {
    await click('summary');
    await click('[value=banks]');
    await holds('[value="chase.com"]', 'checked', false);
    await click('#setting-enabled');
    await becomes('enabled', 'false');
    await warden.ok('profile', 'new', 'work');
    await choose('work');
    await page.shows('Off, because it is off in your own browser');
    assert.equal(await property('#setting-enabled', 'checked'), false);
    assert.match(await page.text(), /maps.test\s+Blocked by your own browser's list/);
    await choose('');
    await click('#setting-enabled');
    await becomes('enabled', 'true');
  });

  await t.test('a count takes no fraction, and a folder may have a comma', async () => {
    await enter('#setting-max-tabs', '1.5');
    await page.shows('a whole number');
    await holds('#setting-max-tabs', 'value', '16');
    await enter('#setting-folders', '/srv/Smith, John');
    await becomes('folders', '/srv/Smith, John');
    await until('its row', () => property('[aria-label="Remove: /srv/Smith, John"]', 'isConnected'));
  });

  await t.test('the log is filtered as people ask, names authors, and fits the page', async () => {
    const carol = warden.as('Carol');
    await carol.ok(
      'open',
      site.route(`/${'long'.repeat(60)}`, `<button>${'Word'.repeat(40)}</button>`, 'eu.store.test'),
    );
    await carol.ok('click', 'e1');
    const rows = () => property('#auditRows', 'innerText');
    await page.eval('auditFilter.hours.value = "1"');
    await enter('[name=agent]', 'carol');
    await enter('[name=site]', 'https://www.Store.test/cart');
    await until(
      'her records alone',
      async () => /Carol.*click.*eu\.store\.test/.test(await rows()) && !/zoo/.test(await rows()),
    );
    assert.ok(await page.eval('document.documentElement.scrollWidth <= innerWidth'));
    await page.eval('auditFilter.reset()');
    await enter('[name=agent]', 'You');
    await until("the owner's alone", async () => /you.*set “deny”/.test(await rows()) && !/Carol/.test(await rows()));
    await page.eval('auditFilter.reset()');
  });

  await t.test('the log is verified, and exported as CSV', async () => {
    await click('#verifyLog');
    await page.shows('The log is whole');
    await click('#exportLog');
    const file = join(owner.dir, 'Downloads/tabwarden-audit.csv');
    assert.match(await until('the file', () => existsSync(file) && readFileSync(file, 'utf8')), /seq,.*eu.store.test/s);
  });

  await t.test('the page says so until a change is in force everywhere', async () => {
    const [hub] = warden.pids('hub');
    process.kill(hub, 'SIGSTOP');
    try {
      await enter('#setting-deny', 'new.test');
      await page.shows('not yet the other profiles');
    } finally {
      process.kill(hub, 'SIGCONT');
    }
    await holds('#notInForce', 'hidden', true);
  });
});
