// What a tab's hundred documents leave behind must not slow the next ones. The benchmark has the times.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setUp } from './support/owner.js';
import { has, until } from './support/util.js';

test('after a hundred documents Chrome is made to collect garbage, once', async (t) => {
  const { site, warden, owner } = await setUp(t, 'owner');
  const worker = await owner.cdp.attach(({ url }) => url === owner.url('worker/main.js'), 'the worker');
  await worker.eval(() => {
    const send = chrome.debugger.sendCommand;
    globalThis.searches = 0;
    chrome.debugger.sendCommand = async (target, method, params) => {
      const result = await send(target, method, params);
      if (method === 'Runtime.queryObjects') searches++;
      return result;
    };
  });
  const url = site.route('/hop', ({ query }) => {
    const left = Number(query.get('left'));
    return left > 0 ? `<script>location.replace('?left=${left - 1}')</script>` : '<button>Arrived</button>';
  });
  // A call follows only so many documents.
  for (let round = 0; round < 27; round++) has(await warden.ok('open', `${url}?left=3`), 'Arrived');
  // One that a navigation has overtaken is tried again after the next call.
  await until('the collection', async () => (await warden.ok('snapshot')) && worker.eval('searches > 0'));
  await warden.ok('click', 'Arrived');
  assert.equal(await worker.eval('searches'), 1);
});
