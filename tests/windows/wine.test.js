// The .exe under Wine. scripts/check-windows runs this.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import {
  appendFileSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { startHeadlessOwner } from '../support/headless-owner.js';
import { CHROMIUM } from '../support/owner.js';
import { startSite } from '../support/site.js';
import { defer, has, lacks, until } from '../support/util.js';
import {
  EXE,
  isRunning,
  LOCAL,
  manifestOf,
  outside,
  read,
  reg,
  STAND_IN,
  script,
  startExe,
  startWindows,
  stopWindows,
  USER,
  write,
} from './wine.js';

const [CHROME, EDGE] = ['Google\\Chrome', 'Microsoft\\Edge'];
const JOB_ALLOWS_BREAKAWAY = 0x800;

before(() => {
  startWindows();
  for (const vendor of [CHROME, EDGE]) write(`${LOCAL}\\${vendor}\\User Data\\Local State`, '{}');
});
after(stopWindows);

/** Linux's Chromium with the real extension. Its host is the stand-in, which starts what the registry names. */
async function connectBrowser(t, { warden, dir }) {
  const { extension_dir } = await warden.ok('install');
  const manifest = manifestOf(CHROME);
  const LINE = `"${manifest.path}" ${manifest.allowed_origins[0]} --parent-window=0`;
  const path = script(dir, 'host', `'${STAND_IN}' host`, { LINE });
  mkdirSync(join(dir, 'chrome/NativeMessagingHosts'), { recursive: true });
  writeFileSync(join(dir, `chrome/NativeMessagingHosts/${manifest.name}.json`), JSON.stringify({ ...manifest, path }));
  const owner = await startHeadlessOwner(t, {
    program: CHROMIUM,
    dir: join(dir, 'chrome'),
    extension: outside(extension_dir),
  });
  has(await warden.ok('install', '--wait', 60), 'Connected');
  return owner;
}

test('install registers its own copy for each browser, doctor reads the keys, and uninstall removes them', async (t) => {
  const { warden, home } = startExe(t);
  const { program, extension_id } = lacks(has(await warden.ok('install'), 'Select Folder'), 'Warning');
  for (const vendor of [CHROME, EDGE]) {
    const { path, allowed_origins } = manifestOf(vendor);
    assert.ok(path.startsWith(`${home}\\versions\\`) && path.endsWith('\\tabwarden.exe'), path);
    assert.deepEqual(allowed_origins, [`chrome-extension://${extension_id}/`]);
  }
  reg('delete', `HKCU\\Software\\${CHROME}`, '/f');
  lacks(has(await warden.run('doctor'), "chrome's key in the registry"), "edge's key");
  await warden.ok('install');
  await warden.ok('quit');
  await warden.ok('uninstall');
  lacks(reg('query', 'HKCU\\Software', '/s'), 'com.tabwarden.host');
  assert.ok(![program, `${home}\\versions`].map(outside).some(existsSync));
});

test('with no variable, the home is in AppData, and every spelling of it leads to one hub', async (t) => {
  const usual = startExe(t).warden.as('', { TABWARDEN_HOME: '' });
  defer(t, () => usual.ok('quit'));
  await usual.ok('profile', 'new', 'here');
  const respelled = `${LOCAL.toUpperCase().replaceAll('\\', '/')}/Tabwarden/`;
  has(await usual.as('', { TABWARDEN_HOME: respelled }).ok('profile', 'ls'), 'here');
});

test("--add-to writes the agents' settings, and uninstall restores them", async (t) => {
  const { warden } = startExe(t);
  const before = {
    [`${USER}\\.codex\\config.toml`]: "model = 'x'\r\n",
    [`${USER}\\AppData\\Roaming\\Code\\User\\mcp.json`]: '\ufeff{\r\n  "inputs": []\r\n}',
    [`${LOCAL}\\Packages\\Claude_pzs8sxrjxfjjc\\LocalCache\\Roaming\\Claude\\claude_desktop_config.json`]:
      '{\n  "a": 1\n}',
  };
  for (const [path, text] of Object.entries(before)) write(path, text);
  const { program, agents } = await warden.ok('install', '--add-to', 'all');
  assert.deepEqual(agents, ['codex', 'vscode', 'claude-desktop']);
  for (const path of Object.keys(before)) has(read(path).replaceAll('\\\\', '\\'), program);
  has(read(`${USER}\\.agents\\skills\\tabwarden\\SKILL.md`), program);
  await warden.ok('uninstall');
  assert.deepEqual(Object.keys(before).map(read), Object.values(before));
});

test('install names the policies in the registry', async (t) => {
  const { warden } = startExe(t);
  const set = (key, name, type, value) =>
    reg('add', `HKCU\\Software\\Policies\\${key}`, '/v', name, '/t', type, '/d', value, '/f');
  set(CHROME, 'DeveloperToolsAvailability', 'REG_DWORD', '2');
  set(CHROME, 'ExtensionSettings', 'REG_SZ', '{"*": {"installation_mode": "blocked"}}');
  set(`${EDGE}\\NativeMessagingBlocklist`, '1', 'REG_SZ', '*');
  set(`${EDGE}\\ExtensionSettings\\*\\runtime_blocked_hosts`, '1', 'REG_SZ', '*://bank.test');
  has(
    await warden.ok('install'),
    "chrome's policy DeveloperToolsAvailability",
    "chrome's policy ExtensionSettings (installation_mode)",
    "edge's policy NativeMessagingBlocklist",
    "edge's policy ExtensionSettings (runtime_blocked_hosts)",
  );
});

test("the hub leaves an agent's job if it may, and still starts if it may not", async (t) => {
  const { warden, through } = startExe(t);
  const inJob = (flags) => through(`'${STAND_IN}' job ${flags}`, { LINE: `${EXE} --json profile ls` }).ok();
  await inJob(JOB_ALLOWS_BREAKAWAY);
  has(await warden.ok('quit'), 'have ended');
  await inJob(0);
  has(await warden.ok('quit'), 'was not running');
});

test("a pipe that is not the user's own is refused", async (t) => {
  const { warden, home, through } = startExe(t);
  const name = `\\\\.\\pipe\\tabwarden-${createHash('sha256').update(home).digest('hex').slice(0, 32)}`;
  const keeper = spawn(through(`'${STAND_IN}' pipe '${name}'`).binary);
  defer(t, () => keeper.stdin.end() && once(keeper, 'exit', { signal: AbortSignal.timeout(20_000) }));
  await once(keeper.stdout, 'data', { signal: AbortSignal.timeout(20_000) });
  has(await warden.fails('unavailable', 'tabs'), "the pipe is another user's");
});

test('a database is set aside if it is damaged at the start, or while the hub has it open', async (t) => {
  const { warden, home } = startExe(t);
  const database = outside(`${home}\\tabwarden.db`);
  const setAside = () => readdirSync(outside(home)).filter((name) => /^tabwarden\.db\.damaged-\d+$/.test(name)).length;
  write(`${home}\\tabwarden.db`, 'not a database '.repeat(500));
  await warden.ok('profile', 'new', 'work');
  assert.equal(setAside(), 1);
  await warden.ok('quit');

  // The fourth page is an index of the profiles, which only a new one needs.
  writeFileSync(database, readFileSync(database).fill(0xff, 3 * 4096, 4 * 4096));
  await warden.ok('profile', 'ls');
  assert.equal(setAside(), 1);
  has(await warden.fails('unavailable', 'profile', 'new', 'more'), 'malformed');
  await until('a new database', async () => (await warden.run('profile', 'ls')).ok && setAside() === 2, 60);
  await warden.ok('audit', 'verify');
});

test('a managed browser gets its debugging pipes, and the flags that keep it from starting itself anew', async (t) => {
  const { warden, home } = startExe(t);
  const client = warden.as('', { TABWARDEN_BROWSER: STAND_IN });
  has(await client.fails('unavailable', 'open', 'about:blank'), 'the stand-in got Extensions.loadUnpacked');
  has(read(`${home}\\profiles\\default\\browser.log`), '--do-not-de-elevate', '--edge-skip-compat-layer-relaunch');
  assert.equal(manifestOf(CHROME).path, EXE);
});

test('with a browser, whose host is started as Chrome starts it', async (t) => {
  const exe = startExe(t);
  const { warden, home, through } = exe;
  const site = await startSite(t);
  const owner = await connectBrowser(t, exe);
  const url = site.page(
    `<input aria-label="Note"><button onclick="history.pushState(0, '', '/thanks')">Place order</button>`,
  );
  const panel = await owner.openPanel();
  const allowed = async (opening) => has((await Promise.all([opening, panel.press('Always allow')]))[0], 'Place order');
  await allowed(warden.ok('open', url));

  await t.test('MCP drives the page, and the log has it', async () => {
    const client = await warden.mcp();
    await allowed(client.ok('open', { url }));
    has(await client.ok('type', { target: 'Note', text: 'día' }), 'value="día"');
    assert.ok((await client.ok('screenshot')).content.some(({ type }) => type === 'image'));
    await client.close();
    assert.ok((await warden.audit()).some(({ verb }) => verb === 'type'));
  });

  await t.test("PowerShell 5.1's quotes and Git Bash's paths are understood", async () => {
    const asIs = (words) => through(`'${STAND_IN}' run`, { LINE: `"${EXE}" --json ${words}` }).ok();
    has(await asIs('do "type Note "two words"" "click "Place order""'), 'value="two words"');
    has(await asIs('batch [{"do":"type","target":"Note","text":"a b"}]'), 'value="a b"');
    write('C:\\Git\\usr\\bin\\cygpath.exe', '');
    const bash = warden.as('', { MSYSTEM: 'MINGW64', WINEPATH: 'C:\\Git\\usr\\bin' });
    await bash.ok('wait', '--url', 'C:/Git/thanks', '--timeout', 2);
  });

  await t.test('hold starts a .cmd, and on-wake keeps its quotes', async () => {
    write('C:\\My tools\\job.cmd', '@echo %TABWARDEN_AGENT% %1\r\n@exit /b 7\r\n');
    const shell = warden.as('', { WINEPATH: 'C:\\My tools' });
    const held = await shell.start(['hold', '--', 'job', 'now']).done;
    assert.deepEqual([held.status, held.stdout], [7, 'cli now\r\n']);
    const woken = await shell.start(['acquire', '--on-wake', '"C:\\My tools\\job.cmd" "a b"']).done;
    has(woken.stdout, 'cli "a b"');
  });

  await t.test('another build installs while the host, the hub and an MCP server run', async () => {
    const [old, stable] = [manifestOf(CHROME).path, `${home}\\bin\\tabwarden.exe`];
    const client = await warden.mcp.call(Object.assign(through(`'${stable}' "$@"`), { t }), 'upgraded');
    const newer = 'C:\\Downloads\\newer.exe';
    copyFileSync(outside(EXE), outside(newer));
    appendFileSync(outside(newer), 'another build');
    lacks(has(await through(`'${newer}' "$@"`).ok('install'), 'Connected'), 'Warning');
    assert.notEqual(manifestOf(CHROME).path, old);
    for (const path of [stable, manifestOf(CHROME).path])
      assert.ok(readFileSync(outside(path)).equals(readFileSync(outside(newer))));
    rmSync(outside(newer));
    await allowed(client.ok('open', { url }));
    await client.close();
  });

  await t.test('the host ends with the browser, and the hub a minute later', async () => {
    await owner.quit();
    await until('the host to end', () => !isRunning(/chrome-extension:/));
    assert.ok(isRunning(/ hub$/));
    await until('the hub to end', () => !isRunning(/ hub$/), 90);
  });
});
