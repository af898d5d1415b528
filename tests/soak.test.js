// The short soak. `scripts/bench soak` is the long one, and reports memory too.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { soak } from './support/soak.js';

test('16 agents lose no record and misplace no action through take-overs, closes and kills', async (t) => {
  const { actions, suffered } = await soak(t, { seconds: 20, pauseMs: 1000 });
  assert.equal(Object.keys(suffered).length, 6);
  t.diagnostic(`${actions} actions, through ${JSON.stringify(suffered)}`);
});
