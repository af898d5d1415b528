// Secrets that an agent has filled in, and never sees.

import { test } from 'node:test';
import { checkPages } from './support/pages.js';
import { startSecretStores } from './support/secret-stores.js';
import { addShopSecrets, secretChecks } from './unattended/secrets.js';
import { storeChecks } from './unattended/stores.js';
import { withPanel } from './unattended/support.js';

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
