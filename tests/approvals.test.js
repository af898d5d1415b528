// One approval for a job, and writes that wait for one.

import { test } from 'node:test';
import { checkPages } from './support/pages.js';
import { until } from './support/util.js';
import { passChecks } from './unattended/passes.js';
import { withPanel } from './unattended/support.js';
import { checkLateYes, writeChecks } from './unattended/writes.js';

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
