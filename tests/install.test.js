// Setting up, checking the chain, and the command line's own manners.

import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setUp } from './support/owner.js';
import { has, lacks, scratchDir, until } from './support/util.js';
import { startWarden } from './support/warden.js';

const MANIFEST = 'NativeMessagingHosts/com.tabwarden.host.json';

function withHomeFolder(t, ...folders) {
  const HOME = scratchDir(t);
  for (const folder of folders) mkdirSync(join(HOME, folder), { recursive: true });
  return { HOME, warden: startWarden(t, { home: "it's a home", env: { HOME, XDG_CONFIG_HOME: '' } }) };
}

test('install registers each browser that it finds, and uninstall keeps the data', async (t) => {
  const found = ['google-chrome', 'microsoft-edge', 'BraveSoftware/Brave-Browser', 'vivaldi'].map(
    (dir) => `.config/${dir}`,
  );
  const { HOME, warden } = withHomeFolder(t, ...found);
  const installed = has(
    await warden.ok('install', '--extension-id', 'b'.repeat(32)),
    'Load unpacked',
    'claude mcp add',
    'codex mcp add',
    'Cursor',
    'code --add-mcp',
    'gemini mcp add',
  );
  for (const dir of found) {
    const { allowed_origins } = JSON.parse(readFileSync(join(HOME, dir, MANIFEST)));
    assert.deepEqual(
      allowed_origins,
      [installed.extension_id, 'b'.repeat(32)].map((id) => `chrome-extension://${id}/`),
    );
  }
  await warden.ok('profile', 'new', 'kept');
  await warden.ok('uninstall');
  assert.ok(![...found.map((dir) => join(HOME, dir, MANIFEST)), installed.extension_dir].some(existsSync));
  has(await warden.ok('profile', 'ls'), 'kept');
  has(await warden.fails('bad_request', 'install', '--extension-id', 'nope'), 'not an extension id');
});

test('doctor names snap and Flatpak confinement', async (t) => {
  const { warden } = withHomeFolder(t, 'snap/chromium', '.var/app/com.brave.Browser');
  has(
    await warden.fails('unavailable', 'doctor'),
    'chromium is installed as a snap',
    'brave is installed as a Flatpak',
    '.deb',
  );
});

test('doctor passes a whole chain, and names each link that breaks', async (t) => {
  const { site, warden, owner } = await setUp(t, 'owner', { home: "it's a home" });
  const { extension_dir } = lacks(has(await warden.ok('doctor'), 'chromium is connected'), 'broken');
  await owner.quit();
  await until('the browser to be missed', async () => (await warden.run('doctor')).text.includes('none is connected'));
  has(await warden.fails('unavailable', 'open', site.page('Hi')), 'Ask the user to open it');

  const manifest = join(extension_dir, 'manifest.json');
  writeFileSync(manifest, JSON.stringify({ ...JSON.parse(readFileSync(manifest)), version: '0.0.1' }));
  rmSync(join(owner.dir, MANIFEST));
  const report = await warden.as('', { TABWARDEN_BROWSER: 'no-such-browser' }).fails('unavailable', 'doctor');
  has(
    report,
    'files are of version 0.0.1',
    'com.tabwarden.host.json is missing',
    'no-such-browser, which is not a program',
    'tabwarden install',
  );
});

test('usage errors exit with 64 and name their cause', async (t) => {
  const warden = startWarden(t);
  for (const [args, cause] of [
    [['fly'], "'fly'"],
    [['click', 'e1', '--force'], "'--force'"],
    [['click'], '<TARGET>'],
    [['click', 'xpath=//a'], 'is not a target'],
    [['open', 'two words'], 'is not an address'],
    [['press', 'hello'], 'is not a key'],
    [['--agent', '../up', 'tabs'], 'not a valid agent name'],
    [['config', 'set', 'mode', 'maybe'], 'ask or auto'],
  ]) {
    assert.equal(has(await warden.fails('bad_request', ...args), cause).status, 64);
  }
  assert.deepEqual(warden.pids('hub'), [], 'none of them needed a hub');
});

test("another tool's verb, and a value without its flag, get the right word", async (t) => {
  const warden = startWarden(t);
  has(await warden.fails('bad_request', 'fill', 'e1', 'x'), 'Use `type`');
  has(await warden.fails('bad_request', 'wait', '2'), '--timeout');
  has(await warden.fails('bad_request', 'close', 'amber-fox'), '--tab');
});

test('skill prints and installs SKILL.md, and completions knows the verbs', async (t) => {
  const warden = startWarden(t);
  const { text } = has(await warden.ok('skill'), 'name: tabwarden', 'handoff', 'release', '--agent');
  assert.equal(readFileSync((await warden.ok('skill', '--install', 'skills')).path, 'utf8'), text);
  has(await warden.ok('completions', 'bash'), 'snapshot');
});
