// From an agent to a page and back, in a managed profile and in the owner's Chrome.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { ADMIN, startDjango } from './support/django.js';
import { BOTH, setUp } from './support/owner.js';
import { has, lacks, refOf } from './support/util.js';

const FORM = `<form method="post" action="/order">
  <label>Name <input name="name"></label>
  <label>Size <select name="size"><option value="s">Small<option value="l">Large</select></label>
  <label><input type="checkbox" name="gift"> Gift wrap</label> <button>Order</button></form>`;

for (const where of BOTH) {
  test(`${where}: the MCP SDK completes a form, and each step is on record`, async (t) => {
    const { site, warden } = await setUp(t, where);
    site.route('/order', '<h1>Thank you</h1>');
    const agent = await warden.mcp();
    const page = await agent.ok('open', { url: site.page(FORM) });
    has(await agent.ok('type', { target: refOf(page, 'textbox "Name"'), text: 'Zoë & Co' }), 'value="Zoë & Co"');
    has(await agent.ok('select', { target: refOf(page, 'combobox "Size"'), values: ['Large'] }), 'value="Large"');
    has(await agent.ok('click', { target: refOf(page, 'checkbox "Gift wrap"') }), '"Gift wrap" checked');
    has(await agent.ok('click', { target: refOf(page, 'button "Order"') }), '# Thank you');
    assert.deepEqual(
      site.hits('/order').map(({ body }) => body),
      ['name=Zo%C3%AB+%26+Co&size=l&gift=on'],
    );

    const clicks = (await warden.audit('--agent', 'test-client')).filter(({ name }) => name === 'Order');
    assert.deepEqual(
      clicks.map(({ kind, verb, role, outcome }) => [kind, verb, role, outcome]),
      [
        ['intent', 'click', 'button', null],
        ['outcome', 'click', 'button', 'ok'],
      ],
    );
  });

  test(`${where}: on Django's admin, the CLI logs in, adds a user and finds it`, async (t) => {
    const [{ warden }, admin] = [await setUp(t, where), await startDjango(t)];
    let page = await warden.ok('open', admin);
    await warden.ok('type', refOf(page, 'textbox "Username:"'), ADMIN.name);
    page = await warden.ok('type', refOf(page, 'textbox "Password:"'), ADMIN.password, '--submit');
    page = await warden.ok('click', refOf(has(page, 'Site administration'), 'link "Users"'));
    page = await warden.ok('click', refOf(page, 'link "ADD USER"'));
    await warden.ok('type', refOf(page, 'textbox "Username:"'), 'grace');
    for (const field of ['Password:', 'Password confirmation:']) {
      lacks(await warden.ok('type', refOf(page, `textbox "${field}"`), 'a-long-secret-77'), 'a-long-secret');
    }
    has(await warden.ok('click', refOf(page, 'button "Save"')), 'was added successfully');
    page = await warden.ok('open', `${admin}auth/user/`);
    page = await warden.ok('type', refOf(page, 'textbox "Search'), 'grace', '--submit');
    has(page, 'link "grace"', '1 result');
  });

  test(`${where}: two agents get two tabs, and can't touch each other's`, async (t) => {
    const { site, warden } = await setUp(t, where);
    const [ann, bob] = [warden.as('ann'), warden.as('bob')];
    const url = site.page('<button onclick="fetch(`/clicked`)">Go</button>');
    const [anns, bobs] = await Promise.all([ann.ok('open', url), bob.ok('open', url)]);
    assert.notEqual(anns.tab, bobs.tab);
    for (const call of [['click', 'text=Go'], ['snapshot'], ['screenshot'], ['open', url], ['release'], ['close']]) {
      const refusal = has(await bob.fails('busy', ...call, '--tab', anns.tab), `ann has ${anns.tab}`, 'acquire');
      assert.deepEqual([refusal.status, refusal.url], [3, null]);
    }
    assert.equal(site.hits('/clicked').length, 0);
    await ann.ok('release');
    await bob.ok('close');
    await bob.fails('no_tab', 'snapshot');
    assert.deepEqual(
      (await bob.ok('tabs')).tabs.map(({ name, driver }) => [name, driver]),
      [[anns.tab, null]],
    );
  });

  test(`${where}: press, scroll, history and screenshot`, async (t) => {
    const { site, warden } = await setUp(t, where);
    const next = site.page('<h1>Second</h1>');
    await warden.ok(
      'open',
      site.page(`<input aria-label="Word" value="old"><a href="${next}">Next</a><div style="height: 5000px"></div>`),
    );
    await warden.ok('press', 'ctrl+a', '--target', '@e1');
    has(await warden.ok('press', 'x'), 'value="x"');
    has(await warden.ok('press', 'tab'), 'The focus is on [e2 link "Next"]');
    has(await warden.ok('scroll', 'bottom'), 'to 100%');
    has(await warden.ok('scroll', 'down'), 'could not scroll down');
    has(await warden.fails('navigation_failed', 'back'), 'no page to go back to');
    has(await warden.ok('click', 'ref=e2'), `now at ${next}`, '# Second');
    has(await warden.ok('back'), 'link "Next"');
    has(await warden.ok('history', 'forward'), '# Second');
    has(await warden.ok('reload'), 'reloaded', '# Second');
    const { path, text } = await warden.ok('screenshot', '--out', 'shot.jpg');
    assert.deepEqual([...readFileSync(path).subarray(0, 2)], [0xff, 0xd8]);
    if (where === 'managed') assert.match(text, /1280 by 800/);
  });
}

test("while an agent clicks, types and takes screenshots, the owner's active tab never changes", async (t) => {
  const { site, warden, owner } = await setUp(t, 'owner');
  await owner.chrome(() => {
    window.activations = [];
    chrome.tabs.onActivated.addListener((activation) => activations.push(activation));
  });
  await owner.clickAt(owner.ownPage, 60, 90);
  await warden.ok(
    'open',
    site.page('<input aria-label="Word"><button onclick="count.value++">Add</button><output id="count">0</output>'),
  );
  for (let round = 1; round <= 5; round++) {
    has(await warden.ok('click', 'text=Add'), ` ${round}\n`);
    await owner.xdotool('type', `${round}`);
    has(await warden.ok('type', 'e1', `word ${round}`), `value="word ${round}"`);
    await warden.ok('screenshot');
  }
  await warden.ok('close');
  assert.deepEqual(await owner.chrome(() => activations), []);
  assert.equal(await owner.inPage(owner.ownPage, 'note.value'), '12345');
  assert.deepEqual((await warden.ok('tabs')).tabs, [], "the owner's tabs don't exist for agents");
});

test('the first call says that it went to the managed profile', async (t) => {
  const { site, warden } = await setUp(t, 'managed', { home: `a home with spaces/${'long-'.repeat(30)}` });
  site.route('/', '<h1>Hello</h1>');
  has(await warden.ok('open', `localhost:${site.port}`), 'managed profile `default`', '# Hello');
});
