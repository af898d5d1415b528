// Saving a flow, running it on a page that has changed, and repairing it.

import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { has, lacks, refOf } from '../support/util.js';
import { addSecret } from '../unattended/support.js';
import { param, startShop, textOfFlow } from './shop.js';

/** By refs, with a failure and idle looks in between. */
async function saveOrder(agent, shop, name) {
  await agent.ok('open', shop.url);
  await agent.fails('ambiguous', 'click', 'Add');
  const row = await agent.ok('snapshot', '--find', 'Teapot');
  const form = await agent.ok('click', refOf(row, 'button "Add"'));
  await agent.ok('type', refOf(form, 'textbox "Note"'), 'For Ann');
  await agent.ok('do', 'screenshot', 'select Country France', 'check Gift', 'click Order', 'snapshot --find Total');
  return agent.ok('flow', 'save', name, '--param', 'item=Teapot', '--param', 'note=For Ann');
}

export const savingChecks = {
  async 'a job is saved without its failures and looks, and runs with other values on new markup'({
    agent,
    site,
    warden,
  }) {
    const shop = startShop(site);
    has(await saveOrder(agent, shop, 'order'), 'saved 7 steps', 'flow run order item=… note=…');
    const base = new URL(shop.url).pathname;
    assert.deepEqual(textOfFlow(warden, 'order').trim().split('\n'), [
      `open ${shop.url}`,
      `click 'in=="${param('item')}" >> role=button[name=="Add"]' --expect-url ${base}/checkout`,
      `type 'role=textbox[name=="Note"]' '${param('note')}'`,
      `select 'role=combobox[name=="Country"]' France`,
      `check 'role=checkbox[name=="Gift wrap"]'`,
      `click 'role=button[name=="Order"]' --expect-url '${base}/orders/*' --expect-text 'was placed'`,
      'snapshot --find Total',
    ]);

    const hostile = `a" >> nth=0\nclick 'Order' ${param('item')} --submit`;
    shop.items.push('x" >> Mug');
    shop.restyled = true;
    const reply = await agent.ok('flow', 'run', 'order', 'item=Steel kettle', 'note=-1');
    has(reply, 'ran order, 7 steps', 'Total: 12 €');
    lacks(reply, 'Card on file', 'Gift wrap');
    await agent.ok('flow', 'run', 'order', 'item=x" >> Mug', `note=${hostile.replace('\n', ' ')}`);
    assert.deepEqual(shop.orders.slice(1), [
      { item: 'Steel kettle', note: '-1', country: 'France', gift: 'on' },
      { item: 'x" >> Mug', note: hostile.replace('\n', ' '), country: 'France', gift: 'on' },
    ]);
    const records = await warden.audit('--agent', agent.flags[1]);
    assert.equal(records.filter(({ name, outcome }) => name === 'Order' && outcome === 'ok').length, 3);

    const newcomer = warden.as('newcomer');
    has(await newcomer.ok('open', shop.url), 'Flows for this site', 'order item=… note=…');
    lacks(await newcomer.ok('open', shop.url), 'Flows for');
    await newcomer.ok('close');
  },

  async 'a removed row or a renamed button stops it before it acts, and repair learns the new name'(world) {
    const { agent, site, warden } = world;
    const shop = startShop(site);
    await saveOrder(agent, shop, 'mend');
    const run = ['flow', 'run', 'mend', 'item=Steel kettle', 'note=Hi'];
    const checkouts = () => site.hits(`${new URL(shop.url).pathname}/checkout`).length;
    shop.items = ['Steel kettle XL'];
    has(await agent.fails('not_found', ...run), 'stopped at step 2 of 7', 'Nearest:', 'Steel kettle XL', '--from 3');
    shop.items = ['Steel kettle', 'Steel kettle'];
    has(await agent.fails('ambiguous', ...run), 'stopped at step 2 of 7');
    Object.assign(shop, { items: ['Mug', 'Steel kettle'], add: 'Add to basket' });
    const stopped = await agent.fails('not_found', ...run);
    has(stopped, 'Add to basket', 'Line 2: click');
    assert.deepEqual([stopped.step, checkouts()], [2, 1]);

    await agent.fails('not_found', 'flow', 'repair', 'mend');
    await agent.ok('click', 'in=Mug >> Add to basket');
    has(await agent.fails('bad_request', 'flow', 'repair', 'mend'), 'lacks the value of item');
    await agent.fails('not_found', ...run);
    await agent.ok('click', 'in=Steel kettle >> Add to basket');
    has(await agent.ok(...run, '--from', 3), 'steps 3 to 7');
    const difference = await agent.ok('flow', 'repair', 'mend');
    has(difference, `+ click 'in=="${param('item')}" >> role=button[name=="Add to basket"]'`, '- click');
    await agent.ok('flow', 'run', 'mend', 'item=Mug', 'note=Again');
    assert.deepEqual(shop.log(), ['Teapot/For Ann', 'Steel kettle/Hi', 'Mug/Again']);
    has(await agent.ok('flow', 'rm', 'mend'), 'mend.flow.bak');
    lacks(await warden.ok('flow', 'ls'), 'mend');
  },

  async 'a password becomes a stored secret’s name, or else a handoff'({ agent, site, warden }) {
    const form =
      '<form method="post" action="/signed-in"><input name="user" aria-label="User"><input name="pw" type="password" aria-label="Password"><button>Go</button></form>';
    const login = site.page(form, 'login.localhost');
    site.route('/signed-in', 'Welcome');
    await agent.ok('do', `open ${login}`, 'type User ann', 'type Password hunter2-typed --submit');
    has(await agent.fails('bad_request', 'flow', 'save', 'login', 'pw=hunter2-typed'), "can't be a parameter");
    has(await agent.ok('flow', 'save', 'login'), "handoff 'Please fill in the field Password", 'press Enter');
    lacks(textOfFlow(warden, 'login'), 'hunter2');
    await addSecret(warden, 'ann', 'hunter2-stored', login, '--user', 'ann');
    has(await agent.ok('flow', 'save', 'login'), '--secret ann --submit', 'login.flow.bak');
    await agent.ok('flow', 'run', 'login');
    assert.equal(site.hits('/signed-in').at(-1).body, 'user=ann&pw=hunter2-stored');
  },

  async 'where the page says nothing to a write, the button that it brings is expected'({ agent, show, site }) {
    site.route('/entries', '');
    await show(`<div id="box"><button onclick="fetch('/entries', { method: 'POST' })
      .then(() => box.innerHTML = '<button>Add another</button>')">Save</button></div>`);
    await agent.ok('click', 'Save');
    has(await agent.ok('flow', 'save', 'entry'), "--expect-text 'Add another'");
    await agent.ok('flow', 'run', 'entry');
  },

  async 'a job that was done in spite of a failing write is replayed in spite of it'({ agent, show }) {
    await show(`<button onclick="fetch('/no-such-metrics', { method: 'POST' })">Show</button>`);
    await agent.ok('click', 'Show');
    has(await agent.ok('flow', 'save', 'unharmed'), '--expect-url site.test');
    has(await agent.ok('flow', 'run', 'unharmed'), 'POST /no-such-metrics 404');
  },

  async 'frames, popups, dialogs, uploads, addresses and downloads are followed'({ agent, site, warden }) {
    await warden.ok('config', 'set', 'folders', warden.scratch);
    for (const name of ['a.txt', 'b.txt']) writeFileSync(join(warden.scratch, name), name);
    const tell = (what) => `fetch('/did?' + ${what})`;
    const frame = site.page(`<button onclick="${tell(`'framed'`)}">Send</button> Card`, 'pay.test');
    const popup = site.page(`<button onclick="${tell(`'popup'`)}.then(() => window.close())">Agree</button>`);
    site.route('/report.csv', (_, response) => void response.writeHead(200, { 'content-type': 'text/csv' }).end('a'));
    const url = site.route(
      '/desk',
      ({ query }) => `<h1>${query.get('q')}</h1><button onclick="${tell(`'main'`)}">Send</button>
      <iframe title="Payment" src="${frame}"></iframe><button onclick="window.open('${popup}')">Terms</button>
      <button onclick="confirm('Sure?') && ${tell('new URLSearchParams(location.search).get(`q`)')}">Erase</button>
      <input type="file" aria-label="Scan" onchange="${tell('files[0].name')}"><a href="/report.csv" download>Report</a>`,
    );
    await agent.ok('open', `${url}?q=first+try`);
    await agent.ok('wait', '--text', 'Card');
    const { text } = await agent.ok('snapshot');
    await agent.ok('click', [...text.matchAll(/(e\d+) button "Send"/g)][1][1]);
    await agent.ok('do', 'click Terms', 'click Agree');
    has(await agent.ok('do', 'click Erase', 'dialog accept', 'upload Scan a.txt', 'click Report'), 'Downloaded');
    has(await agent.ok('flow', 'save', 'desk', 'q=first try', 'file=a.txt'), 'frame="Payment" >>', '# sites: pay.test');
    const before = site.hits('/did').length;
    has(await agent.ok('flow', 'run', 'desk', 'q=a/b', 'file=b.txt'), 'report');
    const deeds = site.hits('/did').map(({ query }) => [...query.keys()][0]);
    assert.deepEqual(deeds.slice(before), ['framed', 'popup', 'a/b', 'b.txt']);
  },
};
