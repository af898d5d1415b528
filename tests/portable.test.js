// The owner's path, on any system. On Windows it takes Chrome's key in the registry, so run `install` again afterwards.

import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { startHeadlessOwner } from './support/headless-owner.js';
import { startSite } from './support/site.js';
import { has } from './support/util.js';
import { withHomeFolder } from './support/warden.js';

/** Each starts at the end of "one two\nthree four". */
const SHORTCUTS = [
  ['Control+Home X', 'Xone two\nthree four'],
  ['Control+ArrowLeft X', 'one two\nthree Xfour'],
  ['Control+Backspace', 'one two\nthree '],
  ['Meta+ArrowLeft X', 'one two\nXthree four'],
  ['Meta+ArrowUp Meta+Shift+ArrowRight X', 'X\nthree four'],
  ['Meta+Backspace', 'one two\n'],
];
const EDITS_AS_A_MAC = process.platform === 'linux' ? ['--blink-settings=editingBehaviorType=0'] : [];

test("after install, an agent works in the owner's browser, and uninstall undoes it", async (t) => {
  const site = await startSite(t);
  const { warden } = withHomeFolder(t);
  const dir = join(warden.scratch, 'chrome');
  const installed = await warden.ok('install', '--user-data-dir', dir);
  const { checks } = await warden.as('', { PATH: process.env.PATH }).run('doctor');
  const program = checks.find(({ link, verdict }) => link === 'managed browser' && verdict === 'ok')?.detail;
  assert.ok(program, JSON.stringify(checks));
  const owner = await startHeadlessOwner(t, { program, dir, extension: installed.extension_dir, args: EDITS_AS_A_MAC });
  has(await warden.ok('install', '--user-data-dir', dir, '--wait', 60), 'Connected');

  const url = site.page('<textarea id="note" aria-label="Note"></textarea>');
  const [client, panel] = await Promise.all([warden.mcp(), owner.openPanel()]);
  const [opened] = await Promise.all([client.ok('open', { url }), panel.press('Always allow')]);
  has(opened, 'textbox "Note"');

  const page = await owner.cdp.attach((target) => target.url === url);
  for (const [keys, expected] of SHORTCUTS) {
    await page.eval('note.value = "one two\\nthree four"; note.setSelectionRange(99, 99); note.focus()');
    await client.ok('press', { keys });
    assert.equal(await page.eval('note.value'), expected, keys);
  }
  assert.ok((await client.ok('screenshot')).content.some(({ type }) => type === 'image'));
  has(await warden.ok('doctor'), 'one was opened and read');

  await owner.quit();
  await warden.ok('uninstall');
  assert.ok(![installed.extension_dir, join(dir, 'NativeMessagingHosts/com.tabwarden.host.json')].some(existsSync));
});
