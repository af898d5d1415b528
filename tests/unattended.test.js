// An agent that works alone: secrets that it never sees, one approval for a job, and writes that wait.

import { test } from 'node:test';
import { openSidePanel } from './support/hands.js';
import { checkPages } from './support/pages.js';
import { startSecretStores } from './support/secret-stores.js';
import { until } from './support/util.js';
import { passChecks } from './unattended/passes.js';
import { addShopSecrets, secretChecks } from './unattended/secrets.js';
import { storeChecks } from './unattended/stores.js';
import { checkLateYes, writeChecks } from './unattended/writes.js';

async function withPanel(world) {
  Object.assign(world, await openSidePanel(world.owner));
}

test('secrets', (t) =>
  checkPages(t, secretChecks, {
    async prepare(world) {
      await addShopSecrets(world);
      await world.warden.ok('config', 'set', 'eval', true);
    },
  }));

test('stores of secrets', async (t) => {
  const stores = await startSecretStores(t);
  const prepare = (world) => withPanel(Object.assign(world, { stores }));
  await checkPages(t, storeChecks, { where: 'owner', env: stores.env, prepare });
});

test('passes', (t) => checkPages(t, passChecks, { where: 'owner', ask: true, prepare: withPanel }));

test('writes', (t) =>
  checkPages(
    t,
    { 'after pending nothing leaves, and a late yes is good once, for the same request': checkLateYes, ...writeChecks },
    {
      where: 'owner',
      async prepare(world) {
        await withPanel(world);
        await world.owner.optionsPage.press('Hold every request that may change something');
        const confirm = () => world.warden.ok('config', 'get', 'confirm', '--profile', world.owner.profile);
        await until('the setting', async () => (await confirm()).value === 'writes');
      },
    },
  ));
