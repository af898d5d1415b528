// What users get: the archive, the store's zip, and a binary from `cargo install --git`, each outside the checkout.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { copyFileSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setUp, startOwner } from './support/owner.js';
import { has, ROOT, scratchDir } from './support/util.js';
import { BINARY } from './support/warden.js';

async function drivePage({ site, warden }) {
  await warden.ok('open', site.page('<button onclick="this.after(6 * 7)">Ask</button>'));
  has(await warden.ok('click', 'e1'), '42');
}

test('scripts/package', async (t) => {
  const dir = scratchDir(t);
  const env = { ...process.env, TABWARDEN_BINARY: BINARY };
  const [archive, zip] = execFileSync(join(ROOT, 'scripts/package'), [dir], { env, encoding: 'utf8' }).split('\n');

  await t.test("the archive's binary drives a page", async (t) => {
    execFileSync('tar', ['-xzf', archive, '-C', dir]);
    const unpacked = archive.replace('.tar.gz', '');
    assert.ok(existsSync(join(unpacked, 'LICENSE-MIT')));
    await drivePage(await setUp(t, 'managed', { binary: join(unpacked, 'tabwarden') }));
  });

  await t.test("the store's zip has no key, has its icons and reasons, and works under another id", async (t) => {
    const extension = join(dir, 'extension');
    execFileSync('python3', ['-m', 'zipfile', '-e', zip, extension]);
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
