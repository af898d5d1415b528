// Setting up, checking the chain, and the command line's own manners.

import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setUp, startOwner, stop } from './support/owner.js';
import { startSite } from './support/site.js';
import { defer, has, lacks, until } from './support/util.js';
import { BINARY, startWarden, withHomeFolder } from './support/warden.js';

const MANIFEST = 'NativeMessagingHosts/com.tabwarden.host.json';

test('install registers each browser that it finds, and uninstall keeps the data', async (t) => {
  const found = ['google-chrome', 'microsoft-edge', 'BraveSoftware/Brave-Browser', 'vivaldi'].map(
    (dir) => `.config/${dir}`,
  );
  const { HOME, warden } = withHomeFolder(t, ...found);
  // Where a folder can't be made, the other browsers are still set up.
  writeFileSync(join(HOME, '.config/chromium'), '');
  const installed = has(await warden.ok('install', '--extension-id', 'b'.repeat(32)), 'Ctrl+L', 'chromium is left out');
  await warden.ok('install');
  for (const dir of found) {
    const { allowed_origins } = JSON.parse(readFileSync(join(HOME, dir, MANIFEST)));
    assert.deepEqual(
      allowed_origins,
      [installed.extension_id, 'b'.repeat(32)].map((id) => `chrome-extension://${id}/`),
    );
  }
  await warden.ok('profile', 'new', 'kept');
  await warden.ok('uninstall');
  assert.ok(
    ![...found.map((dir) => join(HOME, dir, MANIFEST)), installed.extension_dir, installed.program].some(existsSync),
  );
  has(await warden.ok('profile', 'ls'), 'kept');
  has(await warden.fails('bad_request', 'install', '--extension-id', 'nope'), 'not an extension id');
});

test("install leaves another program's entry and the user's own skill, and doctor names a broken entry", async (t) => {
  const { HOME, warden } = withHomeFolder(t, '.config/chromium', '.claude/skills/tabwarden', '.cursor');
  const [skill, cursor] = [join(HOME, '.claude/skills/tabwarden/SKILL.md'), join(HOME, '.cursor/mcp.json')];
  const foreign = '{"mcpServers": {"tabwarden": {"command": "/gone/npx", "args": ["-y", "tabwarden", "mcp"]}}}';
  writeFileSync(skill, 'My own');
  writeFileSync(cursor, foreign);
  has(await warden.fails('unavailable', 'install', '--add-to', 'claude-code,cursor'), 'starts /gone/npx', 'was kept');
  has(await warden.run('doctor'), 'Claude Code', 'Cursor starts /gone/npx, which is missing');
  lacks(has(await warden.ok('uninstall'), 'Removed from Claude Code'), 'Cursor');
  assert.deepEqual([readFileSync(skill, 'utf8'), readFileSync(cursor, 'utf8')], ['My own', foreign]);
});

test('install adds Tabwarden to the agents that are named, and uninstall leaves their settings as they were', async (t) => {
  const { HOME, warden } = withHomeFolder(t, '.config/chromium', '.claude', '.codex', '.gemini', '.cursor', 'dotfiles');
  const before = {
    '.claude.json': '{\n  "numStartups": 3\n}\n',
    'dotfiles/codex.toml': '# Mine\nmodel = "x"\n',
    '.gemini/settings.json':
      '{\n  // Mine\n  "mcpServers": { "tabwarden": { "command": "/old/tabwarden", "args": ["mcp"] } }\n}',
    '.cursor/mcp.json': '{ "broken": ',
  };
  for (const [file, text] of Object.entries(before)) writeFileSync(join(HOME, file), text, { mode: 0o640 });
  symlinkSync(join(HOME, 'dotfiles/codex.toml'), join(HOME, '.codex/config.toml'));
  const texts = () =>
    Object.fromEntries(Object.keys(before).map((file) => [file, readFileSync(join(HOME, file), 'utf8')]));
  has(await warden.ok('install'), 'install --add-to claude-code,codex,gemini,cursor');
  assert.deepEqual(texts(), before, 'without a terminal it asks nothing, and adds nothing');

  const { program, agents } = has(await warden.ok('install', '--add-to', 'all,vscode'), 'not added to Cursor');
  assert.deepEqual(agents, ['claude-code', 'codex', 'gemini', 'vscode']);
  assert.deepEqual(JSON.parse(texts()['.claude.json']).mcpServers.tabwarden, {
    command: program,
    args: ['mcp', '--brief'],
  });
  assert.equal(statSync(join(HOME, '.claude.json')).mode & 0o777, 0o640);
  const added = [
    '.claude/skills/tabwarden/SKILL.md',
    '.agents/skills/tabwarden/SKILL.md',
    '.config/Code/User/mcp.json',
  ];
  for (const file of added) has(readFileSync(join(HOME, file), 'utf8'), program);
  // As Codex starts it, with no variable that names the home.
  await warden.ok('profile', 'new', 'here');
  has(execFileSync(program, ['profile', 'ls'], { env: { HOME }, encoding: 'utf8' }), 'here');

  await warden.ok('install', '--add-to', 'all');
  await warden.ok('uninstall');
  assert.deepEqual(texts(), before);
  assert.deepEqual(
    added.filter((file) => existsSync(join(HOME, file))),
    [],
  );
});

test('on a terminal, install asks about each agent, and says when the browser has connected', async (t) => {
  const { HOME, warden } = withHomeFolder(t, '.claude', '.codex');
  const line = `${BINARY} install --user-data-dir ${join(warden.scratch, 'chrome')}`;
  const terminal = spawn('/usr/bin/script', ['--quiet', '--return', '--command', line, '/dev/null'], {
    env: warden.env,
  });
  defer(t, () => stop(terminal));
  const [ended, screen] = [once(terminal, 'exit'), []];
  terminal.stdout.on('data', (text) => screen.push(text));
  const shows = (text) => until(text, () => screen.join('').includes(text));
  await shows('Add Tabwarden to Claude Code?');
  terminal.stdin.write('n\n');
  await shows('Add Tabwarden to Codex?');
  terminal.stdin.write('\n');
  await shows('Waiting for the browser');
  await startOwner(t, warden, await startSite(t));
  await shows('Connected: chromium');
  assert.deepEqual(await ended, [0, null]);
  assert.deepEqual(
    ['.claude.json', '.codex/config.toml'].map((file) => existsSync(join(HOME, file))),
    [false, true],
  );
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
  const { extension_dir } = lacks(
    has(await warden.ok('doctor'), 'chromium is connected', 'opened and read in chromium'),
    'broken',
  );
  assert.deepEqual((await warden.as('doctor').ok('tabs')).tabs, []);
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
