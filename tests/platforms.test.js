// Chromium on Linux, made to behave as other browsers and systems do.

import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { CHROMIUM, setUp } from './support/owner.js';
import { has, until } from './support/util.js';
import { withHomeFolder } from './support/warden.js';

test("in the owner's browser", async (t) => {
  const { site, warden, owner } = await setUp(t, 'owner', { args: ['--enable-features=OverlayScrollbar'] });
  const url = site.page(
    '<p style="height: 5000px">Long</p><script>onpointerdown = () => document.title += "!"</script>',
  );
  const { tab } = await warden.ok('open', url);

  await t.test("Memory Saver may not discard an agent's tab", async () => {
    assert.equal((await owner.tabAt(url)).autoDiscardable, false);
    assert.equal((await owner.tabAt(owner.ownPage)).autoDiscardable, true);
  });

  await t.test('a minimized window gives a screenshot', async () => {
    const { windowId } = await owner.tabAt(url);
    const setState = async (state) => {
      await owner.chrome((id, state) => chrome.windows.update(id, { state }), windowId, state);
      await until(state, async () => (await owner.chrome((id) => chrome.windows.get(id), windowId)).state === state);
    };
    await setState('minimized');
    assert.ok(readFileSync((await warden.ok('screenshot')).path).length > 1000);
    await setState('normal');
  });

  await t.test("a scrollbar that lies over the page doesn't take control, and the page beside it does", async () => {
    await owner.showTab(url);
    const [width, room] = await owner.inPage(url, '[innerWidth, innerWidth - document.documentElement.clientWidth]');
    assert.equal(room, 0);
    await owner.clickAt(url, width - 8, 40);
    await until('the press', () => owner.inPage(url, 'document.title.endsWith("!")'));
    await warden.ok('press', 'Shift');
    await owner.clickAt(url, width - 40, 40);
    await until('the owner to have it', async () => (await warden.tab(tab)).driver === 'human');
  });

  await t.test("the toolbar button's menu opens the panel in a tab, for a browser with no side panel", async () => {
    await owner.chrome(() => chrome.contextMenus.update('panel', { enabled: true }));
    const worker = await owner.cdp.attach(({ url }) => url === owner.url('worker/main.js'));
    await worker.eval(() => void chrome.contextMenus.onClicked.dispatch({ menuItemId: 'panel' }));
    assert.ok((await owner.tabAt(owner.url('ui/panel.html'))).active);
  });
});

test("a managed Brave finds the host in Brave's own folder", async (t) => {
  const { HOME, warden } = withHomeFolder(t);
  const brave = join(HOME, 'brave-browser');
  // As Brave does, it looks there and not in its --user-data-dir, which is its first argument.
  const script = `#!/bin/sh
hosts="\${1#*=}/NativeMessagingHosts"
rm -r "$hosts" && ln -s "$HOME/.config/BraveSoftware/Brave-Browser/NativeMessagingHosts" "$hosts"
exec '${CHROMIUM}' "$@"`;
  writeFileSync(brave, script, { mode: 0o755 });
  has(await warden.as('', { TABWARDEN_BROWSER: brave, PATH: process.env.PATH }).ok('open', 'about:blank'), '<page');
});
