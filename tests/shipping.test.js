// What users get: each file of a release, and a binary from `cargo install --git`, all outside the checkout.

import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import {
  appendFileSync,
  chmodSync,
  copyFileSync,
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { QUIET_SETTINGS, runAgent } from './support/agents.js';
import { setUp, startOwner } from './support/owner.js';
import { startSite } from './support/site.js';
import { defer, has, ROOT, scratchDir } from './support/util.js';
import { BINARY, withHomeFolder } from './support/warden.js';

const { version } = JSON.parse(readFileSync(join(ROOT, 'manifest.json')));
const PLATFORM = `${process.platform}-${process.arch}`;
const TOOLS = 'sh node npm curl cut dirname grep gzip mkdir mktemp mv rm sha256sum tar uname'.split(' ');

async function drivePage({ site, warden }) {
  await warden.ok('open', site.page('<button onclick="this.after(6 * 7)">Ask</button>'));
  has(await warden.ok('click', 'e1'), '42');
}

/** A user who has only `TOOLS`, and so no Rust. `shell` runs a line in their home, with `$1` and so on. */
function newUser(t, ...folders) {
  const { HOME, warden } = withHomeFolder(t, 'bin', ...folders);
  for (const tool of TOOLS)
    symlinkSync(execFileSync('sh', ['-c', `command -v ${tool}`], { encoding: 'utf8' }).trim(), join(HOME, 'bin', tool));
  const env = { HOME, PATH: warden.env.PATH, TABWARDEN_HOME: warden.home, npm_config_update_notifier: 'false' };
  const shell = async (line, ...args) =>
    (await promisify(execFile)('sh', ['-ec', line, 'sh', ...args], { env, cwd: HOME })).stdout;
  return { HOME, warden, shell };
}

/** Installs with `command`, and deletes all that the user has, but for Tabwarden's home, while Chrome runs. */
async function outlivesItsPackage(t, { HOME, warden }, command) {
  const site = await startSite(t);
  // The path on which startOwner runs `install`.
  symlinkSync(process.execPath, join(warden.scratch, 'node'));
  warden.binary = join(HOME, command);
  const owner = await startOwner(t, warden, site);
  rmSync(HOME, { recursive: true });
  warden.binary = owner.installed.program;
  await drivePage({ site, warden });
  assert.equal((await warden.ok('tabs')).tabs[0].profile, 'chromium');
}

function unzip(zip, dir) {
  execFileSync('python3', ['-m', 'zipfile', '-e', zip, dir]);
  return dir;
}

test('scripts/package', async (t) => {
  const [dir, binary] = [scratchDir(t), join(scratchDir(t), 'tabwarden')];
  // Its symbols would take as long to compress as the rest.
  execFileSync('strip', ['-o', binary, BINARY]);
  const repository = { GITHUB_SERVER_URL: 'https://forge.test', GITHUB_REPOSITORY: 'owner/project' };
  const env = { ...process.env, ...repository, TABWARDEN_BINARY: binary };
  execFileSync(join(ROOT, 'scripts/package'), [dir], { env });
  const archive = `tabwarden-${version}-${PLATFORM}.tar.gz`;
  const tarballs = [`tabwarden-${version}.tgz`, `tabwarden-${PLATFORM}-${version}.tgz`];

  await t.test("the archive installs, and drives the owner's Chrome after it is deleted", async (t) => {
    const user = newUser(t, '.config/chromium');
    cpSync(dir, join(user.HOME, 'Downloads'), { recursive: true });
    has(await user.shell('tar -tzf "Downloads/$1"', archive), 'LICENSE-MIT');
    has(await user.shell('sh Downloads/install.sh'), 'Registered for chromium');
    await outlivesItsPackage(t, user, '.local/bin/tabwarden');
  });

  await t.test("no link in a package's manual leads nowhere", (t) => {
    for (const file of [archive, tarballs[0]]) {
      const unpacked = scratchDir(t);
      execFileSync('tar', ['-xzf', join(dir, file), '-C', unpacked]);
      const pages = readdirSync(unpacked, { recursive: true }).filter((name) => name.endsWith('.md'));
      const targets = pages.flatMap((page) => {
        const links = readFileSync(join(unpacked, page), 'utf8').matchAll(/\]\(([\w./-]+)[#)]/g);
        return Array.from(links, ([, target]) => join(dirname(page), target));
      });
      has(targets.join(), 'docs/install.md');
      const missing = targets.filter((target) => !existsSync(join(unpacked, target)));
      assert.deepEqual(missing, [], file);
    }
  });

  await t.test('piped into a shell, install.sh downloads the archive, and refuses a damaged one', async (t) => {
    const [{ HOME, shell }, site, served] = [newUser(t), await startSite(t), scratchDir(t)];
    cpSync(dir, served, { recursive: true });
    site.folder('release', served);
    const line = 'curl -fsS "$1/install.sh" | TABWARDEN_DOWNLOADS=$1 sh -s -- --browser brave';
    appendFileSync(join(served, archive), '!');
    await assert.rejects(shell(line, site.url('/release', '127.0.0.1')), /doesn't match SHA256SUMS/);
    assert.deepEqual(readdirSync(join(HOME, '.local/bin')), []);
    copyFileSync(join(dir, archive), join(served, archive));
    has(await shell(line, site.url('/release', '127.0.0.1')), 'Registered for brave');
  });

  await t.test("npm's tarballs install, and drive the owner's Chrome after they are deleted", async (t) => {
    const user = newUser(t);
    for (const tarball of tarballs) copyFileSync(join(dir, tarball), join(user.HOME, tarball));
    const install = 'npm install --global --prefix "$HOME/npm" --offline --ignore-scripts --no-audit ./*.tgz';
    await user.shell(install);
    assert.equal(
      (await Object.assign(user.warden.as(), { binary: `${user.HOME}/npm/bin/tabwarden` }).run('fly')).status,
      64,
    );
    await outlivesItsPackage(t, user, 'npm/bin/tabwarden');
  });

  await t.test('the MCP bundle is valid, and drives a page though it was unpacked without its modes', async (t) => {
    const bundle = unzip(join(dir, `tabwarden-${version}.mcpb`), scratchDir(t));
    chmodSync(join(bundle, PLATFORM, 'tabwarden'), 0o600);
    has(await runAgent(newUser(t).warden.env, 'mcpb', 'validate', join(bundle, 'manifest.json')), 'passes');
    const { command, args } = JSON.parse(readFileSync(join(bundle, 'manifest.json'))).server.mcp_config;
    const { site, warden } = await setUp(t);
    const client = new Client({ name: 'test-client', version: '1.0.0' });
    const expanded = args.map((argument) => argument.replace(/\$\{__dirname\}/, bundle));
    await client.connect(new StdioClientTransport({ command, args: expanded, env: warden.env }));
    defer(t, () => client.close());
    const { content } = await client.callTool({
      name: 'browser_open',
      arguments: { url: site.page('<h1>Bundled</h1>') },
    });
    has(content[0], 'Bundled');
  });

  await t.test("the registry's entry and the marketplace name this release's files", async (t) => {
    const { shell } = newUser(t);
    const read = (name) => readFileSync(join(dir, name), 'utf8');
    const { name, packages } = JSON.parse(read('server.json'));
    const npm = JSON.parse(await shell('tar -xzOf "$1" package/package.json', join(dir, tarballs[0])));
    assert.deepEqual([name, npm.mcpName], ['io.github.owner/tabwarden', name]);
    assert.deepEqual([packages[0].identifier, packages[0].version], [npm.name, npm.version]);
    assert.deepEqual([npm.scripts, npm.optionalDependencies], [undefined, { [`tabwarden-${PLATFORM}`]: version }]);
    const { url, sha256 } = JSON.parse(read('marketplace.json')).plugins[0].source;
    const downloads = `https://forge.test/owner/project/releases/download/v${version}`;
    const sumOf = (digest, address) => `${digest}  ${address.replace(`${downloads}/`, '')}\n`;
    has(read('SHA256SUMS'), sumOf(packages[1].fileSha256, packages[1].identifier), sumOf(sha256, url));
    for (const script of ['install.sh', 'install.ps1']) has(read(script), downloads);
  });

  await t.test('Claude Code finds the plugin valid, and connects to its server', async (t) => {
    const { HOME, warden } = newUser(t);
    const plugin = unzip(join(dir, `tabwarden-claude-plugin-${version}.zip`), scratchDir(t));
    symlinkSync(BINARY, join(HOME, 'bin/tabwarden'));
    has(readFileSync(join(plugin, 'skills/tabwarden/SKILL.md'), 'utf8'), 'name: tabwarden');
    for (const path of [plugin, join(dir, 'marketplace.json')])
      has(await runAgent(warden.env, 'claude', 'plugin', 'validate', '--strict', path), 'Validation passed');
    assert.match(
      await runAgent(warden.env, 'claude', '--plugin-dir', plugin, 'mcp', 'list'),
      /plugin:tabwarden.* Connected/,
    );
  });

  await t.test("the store's zip has no key, has its icons and reasons, and works under another id", async (t) => {
    const extension = unzip(join(dir, `tabwarden-extension-${version}.zip`), scratchDir(t));
    const read = (name) => readFileSync(join(extension, name), 'utf8');
    const { key, icons, permissions, host_permissions } = JSON.parse(read('manifest.json'));
    assert.deepEqual([key, read(icons[128]).slice(1, 4)], [undefined, 'PNG']);
    const explained = [...read('PERMISSIONS.md').matchAll(/^\| `(.+?)` \| \w/gm)].map(([, name]) => name);
    assert.deepEqual(explained.sort(), [...permissions, ...host_permissions].sort());
    assert.deepEqual(readdirSync(join(extension, '_locales')), ['en', 'es', 'pt_BR', 'pt_PT']);
    for (const locale of readdirSync(join(extension, '_locales')))
      assert.ok(JSON.parse(read(`_locales/${locale}/messages.json`)).extensionDescription.message.length <= 132);

    // Without a key, Chrome derives the id from the path.
    const digits = createHash('sha256').update(extension).digest('hex').slice(0, 32);
    const id = digits.replace(/./g, (digit) => String.fromCharCode(97 + Number.parseInt(digit, 16)));
    const { site, warden } = await setUp(t);
    await startOwner(t, warden, site, { copy: { extension_dir: extension, extension_id: id } });
    await drivePage({ site, warden });
    assert.equal((await warden.ok('tabs')).tabs[0].profile, 'chromium');
  });
});

test('the binary that cargo installed from a git URL drives a page', async (t) => {
  const binary = join(scratchDir(t), 'tabwarden');
  copyFileSync(join(ROOT, '.tools/from-git/bin/tabwarden'), binary);
  await drivePage(await setUp(t, 'managed', { binary }));
});

for (const [agent, program, listed] of [
  ['claude-code', 'claude', /tabwarden: .*bin\/tabwarden mcp --brief.* Connected/],
  ['codex', 'codex', /tabwarden .*bin\/tabwarden +mcp --brief .* enabled/],
  ['gemini', 'gemini', /tabwarden: .*bin\/tabwarden mcp --brief.* Connected/],
]) {
  test(`${program} lists Tabwarden once install has added it`, async (t) => {
    const { HOME, warden } = newUser(t, '.config/chromium', '.codex', '.gemini');
    for (const [file, text] of Object.entries(QUIET_SETTINGS)) writeFileSync(join(HOME, file), text);
    await warden.ok('install', '--add-to', agent);
    assert.match(await runAgent(warden.env, program, 'mcp', 'list'), listed);
  });
}
