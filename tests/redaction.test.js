// What an agent types into a secret field is masked wherever a page repeats it.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setUp } from './support/owner.js';
import { has, lacks, until } from './support/util.js';

const FIELD = '<input type="password" aria-label="Password" id="password">';

test('a secret is masked before it is quoted, cut or searched', async (t) => {
  const { site, warden } = await setUp(t);
  const secret = 'Zq7"mar\\ker9Xk';
  const echo = `onclick="
    const { value } = password;
    textContent = 'x'.repeat(144) + value;
    quoted.value = document.title = value;
    plain.textContent = 'It is ' + value;
    console.log('x'.repeat(990) + value);
    alert('x'.repeat(494) + value);"`;
  await warden.ok('open', site.page(`${FIELD} <button ${echo}>Echo</button> <input id="quoted"> <p id="plain"></p>`));
  await warden.ok('type', 'e1', secret);
  const clicked = await warden.ok('click', 'e2');
  has(clicked, 'x***"', 'value="***"', 'It is ***', 'title="***"');
  for (const reply of [clicked, await warden.ok('snapshot'), await warden.ok('read'), await warden.ok('console')])
    lacks(reply, 'Zq7');

  const guess = `${'x'.repeat(40)}Zq7"m…`;
  has(await warden.ok('type', 'e3', guess), 'xZq7');
  await warden.ok('type', 'e3', '');
  has(await warden.ok('snapshot', '--find', 'It is Zq7'), '0 lines');
  has(await warden.ok('console', '--find', 'xZq7'), 'no console messages to list');
  await warden.fails('timeout', 'wait', '--text', 'It is Zq7', '--timeout', 0);
});

test('a secret stays masked in a popup, in another tab, and after the worker restarts', async (t) => {
  const { site, warden, owner } = await setUp(t, 'owner');
  const secret = 'Zq7marker9Xk';
  const echo = site.route('/echo', ({ query }) => `<p>It is ${query.get('p')}</p>`);
  await warden.ok(
    'open',
    site.page(`${FIELD} <button onclick="window.open('${echo}?p=' + password.value)">Go</button>`),
  );
  await warden.ok('type', 'e1', secret);
  const popup = await warden.ok('click', 'e2');
  has(popup, 'opened the popup', 'It is ***');
  assert.equal(popup.url, `${echo}?p=***`);

  await owner.killWorker();
  has(await warden.ok('snapshot'), 'It is ***');
  has(await warden.as('other').ok('open', site.page(`<p>It is ${secret}</p>`)), 'It is ***');
  assert.ok(!JSON.stringify(await warden.ok('tabs')).includes(secret));
  assert.ok(!JSON.stringify(await owner.chrome(() => chrome.storage.local.get(null))).includes(secret));
});

test('a saved tab loads its real address, and shows the masked one', async (t) => {
  const { site, warden, owner } = await setUp(t, 'owner');
  const form = '<form><input type="hidden" name="order" value="12345"><input name="cvc" aria-label="CVC"></form>';
  const url = site.route('/pay', form);
  const { tab } = await warden.ok('open', `${url}?order=12345`);
  assert.equal((await warden.ok('type', 'e1', '123', '--submit')).url, `${url}?order=12345&cvc=***`);

  const unrelated = `${site.page('Hi')}?id=123`;
  assert.equal((await warden.as('other').ok('open', unrelated)).url, unrelated);

  await owner.set('close-minutes', '0.01');
  await warden.ok('release');
  await until('the tab to be saved', async () => (await warden.tab(tab)).state === 'saved');
  await owner.set('close-minutes', '10');
  await owner.killWorker();
  has(await warden.ok('snapshot'), 'loaded anew', '?order=12345&cvc=***');
  assert.deepEqual(
    site.hits('/pay').map(({ query }) => `${query}`),
    ['order=12345', 'order=12345&cvc=123', 'order=12345&cvc=123'],
  );
});
