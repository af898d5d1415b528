// What the owner has tightened or stopped binds every profile, whatever order browsers and hub start in.

import assert from 'node:assert/strict';
import { renameSync } from 'node:fs';
import { test } from 'node:test';
import { setUp, startOwner } from './support/owner.js';
import { has, until } from './support/util.js';

/** Sends what a button of the owner's pages sends. */
async function command(owner, command, profile) {
  const send = async (command, profile) => (await import('/ui/worker-port.js')).request(profile, command);
  assert.equal((await owner.chrome(send, command, profile ?? null)).Err, undefined);
}

/** Waits until the owner's pages are told that a change is, or is not, still on its way to the other profiles. */
function untilUndelivered(owner, expected) {
  const ask = () =>
    new Promise((resolve) => {
      const port = chrome.runtime.connect({ name: 'panel' });
      port.onMessage.addListener(({ fleet }) => {
        port.disconnect();
        resolve(fleet.hub.undelivered);
      });
    });
  return until(`undelivered to be ${expected}`, async () => (await owner.chrome(ask)) === expected);
}

async function quitHub(warden, owner) {
  await warden.ok('quit');
  await owner.optionsPage.shows('The hub is not running');
}

test('a denial made after quit binds managed profiles once Chrome has closed, or is shown as undelivered', async (t) => {
  const { site, warden, owner } = await setUp(t, 'owner');
  const managed = warden.as('bob', { TABWARDEN_PROFILE: 'default' });
  await quitHub(warden, owner);
  await command(owner, { do: 'set', key: 'deny', value: 'shop.test' });
  await until('a hub', () => warden.pids('hub').length);
  await untilUndelivered(owner, false);
  await owner.quit();
  await managed.fails('denied', 'open', site.page('Hi', 'shop.test'));

  // With the launcher gone, no relay and so no hub can start.
  const launcher = (await warden.run('doctor')).checks.find(({ link }) => link === 'launcher').detail;
  await owner.launch();
  renameSync(launcher, `${launcher}.away`);
  await warden.ok('quit');
  await until('the link to break', async () => !(await owner.chrome(() => stepConnect.matches('.done'))));
  await command(owner, { do: 'set', key: 'enabled', value: 'false' });
  await untilUndelivered(owner, true);
  await owner.quit();
  renameSync(`${launcher}.away`, launcher);
  await owner.launch();
  await untilUndelivered(owner, false);
  await owner.quit();
  await managed.fails('switched_off', 'open', site.page('Hi'));
  const changes = (await warden.audit('--agent', 'human')).map(({ name }) => name);
  assert.deepEqual(changes, ['mode', 'deny', 'enabled']);
});

test("a stop binds another Chrome of the owner's that opens later, and a resume without a hub holds", async (t) => {
  const { site, warden, owner } = await setUp(t, 'owner');
  const url = site.page('Hi');
  await command(owner, { do: 'stop_agent', agent: 'ann' });
  await untilUndelivered(owner, false);
  await owner.quit();
  await warden.ok('quit');
  const second = await startOwner(t, warden, site, { name: 'second' });
  await warden.as('ann').fails('stopped', 'open', url, '--profile', second.profile);
  await warden.as('bob').ok('open', url, '--profile', second.profile);

  await quitHub(warden, second);
  await command(second, { do: 'resume_agent', agent: 'ann' });
  await until('a hub', () => warden.pids('hub').length);
  await untilUndelivered(second, false);
  for (const profile of [second.profile, 'default']) await warden.as('ann').ok('open', url, '--profile', profile);
});

test('a managed profile keeps its logins and tabs when renamed, and its restriction when made again', async (t) => {
  const { site, warden, owner } = await setUp(t, 'owner');
  const url = site.page(
    '<button onclick="document.cookie = `user=ann`">Log in</button><script>document.write(document.cookie)</script>',
  );
  await warden.ok('open', url, '--new', '--profile', 'lab', '--name', 'desk');
  await warden.ok('click', 'Log in');
  await warden.ok('profile', 'rename', 'lab', 'shop');
  has(await warden.ok('snapshot'), 'loaded anew', 'user=ann');
  assert.equal((await warden.tab('desk')).profile, 'shop');

  await command(owner, { do: 'set', key: 'read-only', value: 'true' }, { name: 'shop', managed: true });
  await warden.ok('profile', 'rm', 'shop');
  await warden.ok('quit');
  await warden.ok('open', url, '--new', '--profile', 'shop');
  await warden.fails('denied', 'click', 'Log in');
});
