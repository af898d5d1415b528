// `confirm` at `writes`, in the owner's Chrome.

import assert from 'node:assert/strict';
import { rest } from '../looking/support.js';
import { has, lacks, until } from '../support/util.js';
import { questionsOf } from './support.js';

const SEND = `<script>
  const send = (path, body, method = 'POST') =>
    fetch(path, { method, headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) }).then(
      (response) => document.body.append(' Answered ' + response.status),
      () => document.body.append(' Failed'),
    );
</script>`;

const created = (_, response) => void response.writeHead(201).end('{}');

/** Runs a step, and presses a button on its card once that shows all of `shown`. */
async function answered({ agent, panel }, step, button, ...shown) {
  const call = agent.run(...step);
  for (const text of shown) await panel.shows(text);
  await panel.eval(() => addEventListener('click', ({ target }) => (window.pressed = target), { once: true }));
  await panel.press(button);
  // Or the next step's press might go to this card.
  await until('the card to go', () => panel.eval('!pressed.isConnected'));
  return call;
}

export const writeChecks = {
  async "a single-page shop's order reaches its server only after Send, and once"(world) {
    const { agent, show, site, panel, hand, warden } = world;
    site.route('/orders', created);
    await show(
      `${SEND}<input id="item" aria-label="Item"><input id="card" aria-label="Card number">
      <button onclick="send('/orders?session=abc', { lines: [{ item: item.value }], paid: card.value })">Place order</button>`,
      'shop.test',
    );
    await agent.ok('do', 'type Item "Steel kettle"', 'type "Card number" 4111111111111111');
    has(
      await answered(world, ['click', 'Place order'], 'Deny', 'Steel kettle'),
      'denied: clicked',
      'did not allow POST shop.test/orders',
    );

    const call = agent.ok('click', 'Place order');
    await panel.shows('Steel kettle');
    lacks(has({ text: await panel.text() }, 'POST shop.test/orders', 'lines[0].item', '“Place order”'), '4111', 'abc');
    assert.deepEqual(site.hits('/orders'), []);
    await hand.pressUntilHeard('Send');
    has(await call, 'Answered 201');
    assert.equal(site.hits('/orders').length, 1);

    const writes = async () => (await warden.audit('--agent', agent.flags[1])).filter(({ kind }) => kind === 'write');
    await until('the records', async () => (await writes()).length === 2);
    assert.deepEqual(
      (await writes()).map(({ verb, site, path, outcome }) => [verb, site, path, outcome].join(' ')),
      ['POST shop.test /orders denied', 'POST shop.test /orders 201'],
    );
    assert.doesNotMatch(JSON.stringify(await warden.audit()), /kettle/);
  },

  async "beacons, GraphQL queries and the page's own timers don't ask"({ agent, show, site, panel }) {
    for (const path of ['/beacon', '/graphql', '/heartbeat']) site.route(path, '{}');
    await show(`${SEND}<script>setInterval(() => fetch('/heartbeat', { method: 'POST' }), 150)</script>
      <button onclick="navigator.sendBeacon('/beacon', 'seen'); send('/graphql', { query: 'query Cart { cart { id } }' })">Look</button>`);
    has(await agent.ok('click', 'Look'), 'Answered 200');
    await until('all three', () => site.hits('/beacon').length > 0 && site.hits('/heartbeat').length > 3);
    assert.equal(await questionsOf(panel), 0);
  },

  async "a step's requests share one card, from a frame, a worker and an XHR too"(world) {
    const { show, site } = world;
    site.route('/many', created);
    const frame = site.page(
      `${SEND}<script>onmessage = () => send('/many', { from: 'a frame' }, 'DELETE')</script>Framed`,
      'frame.test',
    );
    site.route(
      '/worker.js',
      (_, response) =>
        void response
          .writeHead(200, { 'content-type': 'text/javascript' })
          .end(`onmessage = () => fetch('/many', { method: 'PATCH', body: 'a worker' })`),
    );
    await show(`${SEND}<iframe src="${frame}"></iframe><script>const worker = new Worker('/worker.js')</script><button onclick="
      const request = new XMLHttpRequest(), data = new FormData();
      data.set('from', 'an XHR');
      request.open('PUT', '/many');
      request.send(data);
      frames[0].postMessage(0, '*');
      worker.postMessage(0);
      setTimeout(() => send('/many', { query: 'mutation Pay { pay }' }), 600)">Save</button>`);
    await world.agent.ok('wait', '--text', 'Framed');
    const reply = await answered(
      world,
      ['click', 'Save'],
      'Send',
      'an XHR',
      'a frame',
      'a worker',
      'POST site.test/many (Pay)',
    );
    assert.ok(reply.ok, reply.text);
    await until('all four', () => site.hits('/many').length === 4);
  },

  async 'a form, a synchronous request, and one just before the page leaves are held too'(world) {
    const { agent, site } = world;
    site.route('/held', 'Thank you');
    const url = site.page(`<form action="/held" method="post"><input name="to" value="Ann"><button>Post</button>
      <button formmethod="get">Get</button><button formtarget="_blank">Apart</button></form>
      <button onclick="const request = new XMLHttpRequest(); request.open('POST', '/held', false); request.send('to=Ann')">Wait</button>
      <button onclick="fetch('/held', { method: 'POST', body: 'to=Ann', keepalive: true }); location = '${site.page('Next')}'">Leave</button>`);
    for (const control of ['Post', 'Get', 'Apart', 'Wait', 'Leave']) {
      await agent.ok('open', url);
      const before = site.hits('/held').length;
      assert.equal((await answered(world, ['click', control], 'Deny', 'Ann')).code, 'denied', control);
      assert.equal(site.hits('/held').length, before, control);
      // Chrome may tell of a page's leaving before it tells of its write, and the page has then gone.
      await agent.ok('open', url);
      const reply = await answered(world, ['click', control], 'Send', 'Ann');
      assert.ok(reply.ok, reply.text);
      await until(`what ${control} sends`, () => site.hits('/held').length === before + 1);
    }
  },

  async "what was denied doesn't leave by the page's retries, and a page that posts as it loads asks"(world) {
    const { agent, show, site } = world;
    site.route('/retried', created);
    await show(`<script>
      let tries = 0, queued = false;
      const pay = () => fetch('/retried', { method: 'POST' }).catch(() => {
        queued = true;
        if (++tries === 5) document.body.append('Tired');
        setTimeout(pay, 50);
      });
      setInterval(() => queued && fetch('/retried', { method: 'POST' }), 20);
    </script><button onclick="pay()">Pay</button>`);
    has(await answered(world, ['click', 'Pay'], 'Deny'), 'denied');
    await agent.ok('wait', '--text', 'Tired');
    await agent.ok('close');
    const placing = site.page(`${SEND}<script>setTimeout(() => send('/retried', { at: 'load' }), 100)</script>`);
    has(await answered(world, ['open', placing], 'Deny', 'load'), 'denied: opened');
    assert.deepEqual(site.hits('/retried'), []);
  },

  async 'a page that keeps trying gets nothing out as its tab closes'(world) {
    const { agent, show, site } = world;
    site.route('/insisted', created);
    for (let round = 0; round < 8; round++) {
      await show(`<script>
        const pay = () => fetch('/insisted', { method: 'POST' });
        onbeforeunload = (event) => event.preventDefault();
      </script><button onclick="pay().catch(() => setInterval(pay, 8))">Pay</button>`);
      has(await answered(world, ['click', 'Pay'], 'Deny'), 'denied');
      await agent.ok('close');
    }
    assert.deepEqual(site.hits('/insisted'), []);
  },

  async 'a page that gives up waiting makes the step pending, and the card stays for a late yes'(world) {
    const { agent, show, site, panel, owner } = world;
    site.route('/hurried', created);
    const { url } = await show(`<button onclick="window.patience = new AbortController();
      fetch('/hurried', { method: 'POST', signal: patience.signal })">Pay</button>`);
    const paying = agent.fails('pending', 'click', 'Pay');
    await panel.shows('POST site.test/hurried');
    await owner.inPage(url, 'patience.abort()');
    await paying;
    await panel.shows('when the agent tries again');
    await panel.press('Send');
    await until('the card to go', async () => (await questionsOf(panel)) === 0);
    assert.deepEqual(site.hits('/hurried'), []);
    has(await agent.ok('click', 'Pay'), 'POST /hurried 201');
  },

  async 'Always allow is for that kind of request on that site, until it is revoked'(world) {
    const { agent, show, site, owner } = world;
    for (const path of ['/notes/1', '/notes/22']) site.route(path, created);
    await show(`${SEND}<button onclick="send('/notes/1', {}, 'PUT')">One</button><button onclick="send('/notes/22', {}, 'PUT')">Other</button>
      <button onclick="send('/notes/1', {}, 'DELETE')">Delete</button>`);
    has(await answered(world, ['click', 'One'], 'Always allow'), 'Answered 201');
    has(await agent.ok('click', 'Other'), 'Answered 201');
    has(await answered(world, ['click', 'Delete'], 'Deny'), 'denied');
    await owner.optionsPage.press('Revoke: PUT site.test/notes/*');
    await until('the revocation', async () => !(await owner.optionsPage.text()).includes('PUT site.test/notes/*'));
    has(await answered(world, ['click', 'Other'], 'Deny'), 'denied');
  },

  async 'a write that comes after its step still asks, and none leaves a tab at rest'({
    agent,
    show,
    site,
    panel,
    owner,
  }) {
    site.route('/draft', created);
    const cue = site.cue();
    // However long the typing takes, its draft is sent only afterwards.
    const cues = new Map(['Dear Ann', 'Dear Bob', 'Dear Cy'].map((text) => [text, site.cue()]));
    const cuePaths = Object.fromEntries([...cues].map(([text, { path }]) => [text, path]));
    const draft = (text) => agent.ok('type', 'Draft', text).then(cues.get(text).give);
    await show(`${SEND}<input aria-label="Draft" onchange="setTimeout(() => fetch(cues[value]).then(() => send('/draft', { text: value })), 1500)">
      <script>const cues = ${JSON.stringify(cuePaths)}</script>
      <button onclick="fetch('${cue.path}').then(() => send('/draft', {})).then(() => document.title = 'Tried')">Later</button>`);
    await draft('Dear Ann');
    await panel.shows('Dear Ann');
    has(await agent.ok('snapshot'), "Held for the owner's yes: POST site.test/draft");
    await panel.press('Send');
    await agent.ok('wait', '--text', 'Answered 201');
    await draft('Dear Bob');
    has(
      await answered({ agent, panel }, ['wait', '--text', 'Saved'], 'Deny', 'Dear Bob'),
      'denied: the owner did not allow',
    );
    await agent.ok('click', 'Later');
    await owner.set('rest-seconds', 1);
    await rest(agent);
    await owner.set('rest-seconds', 20);
    cue.give();
    await panel.shows('Tried');
    assert.equal(site.hits('/draft').length, 1);

    await draft('Dear Cy');
    await panel.shows('Dear Cy');
    has(await answered({ agent, panel }, ['close'], 'Send'), 'closed');
    assert.equal(site.hits('/draft').length, 2);
  },

  async 'a tab is closed only once the write that the owner has just sent has its answer'(world) {
    const { agent, show, site, panel, warden } = world;
    site.route('/last-words', (request, response) => void setTimeout(created, 1000, request, response));
    const cue = site.cue();
    const { tab } = await show(`${SEND}<button onclick="setTimeout(() =>
      fetch('${cue.path}').then(() => send('/last-words', {})), 1500)">Later</button>`);
    await agent.ok('click', 'Later');
    cue.give();
    await panel.press('Send');
    await until('the write', () => site.hits('/last-words').length);
    await agent.ok('close');
    const outcomes = async () =>
      (await warden.audit('--tab', tab)).filter(({ kind }) => kind === 'write').map(({ outcome }) => outcome);
    await until('its record', async () => (await outcomes()).length);
    assert.deepEqual(await outcomes(), ['201']);
  },

  async 'no number of alerts hides that a write was stopped between steps'({ agent, show, site, panel }) {
    site.route('/unsaved', created);
    const cue = site.cue();
    await show(`${SEND}<button onclick="for (let n = 0; n < 12; n++) setTimeout(alert, 1500, n);
      setTimeout(() => fetch('${cue.path}').then(() => send('/unsaved', { text: 'Dear Di' })), 1500)">Later</button>`);
    await agent.ok('click', 'Later');
    cue.give();
    await panel.shows('Dear Di');
    await panel.press('Deny');
    await until('the card to go', async () => (await questionsOf(panel)) === 0);
    await agent.fails('denied', 'release');
  },

  async 'a held write is stopped by Take control, and by a restart of the worker'({ agent, show, site, panel, owner }) {
    site.route('/never', created);
    const { url, tab } = await show(`${SEND}<button onclick="send('/never', { what: 'nothing' })">Go</button>`);
    const failures = async () => (await owner.inPage(url, 'document.body.innerText')).split('Failed').length - 1;
    const taken = agent.fails('human_control', 'click', 'Go');
    await panel.shows('POST site.test/never');
    await panel.press('Take control', tab);
    await taken;
    await until('the card to go', async () => (await questionsOf(panel)) === 0);
    await panel.press('Return to agents', tab);
    await agent.ok('acquire', '--wait');

    const lost = agent.run('click', 'Go');
    await panel.shows('POST site.test/never');
    await owner.killWorker();
    await lost;
    await until('both to fail', async () => (await failures()) === 2);
    await agent.ok('snapshot');
    assert.deepEqual(site.hits('/never'), []);
  },
};

/** It takes a call's whole time. */
export async function checkLateYes({ site, warden, panel }) {
  const agent = warden.as('patient');
  site.route('/late', created);
  const retrying = `const pay = (left) => fetch('/late', { method: 'POST', body: sum.value }).catch(() => left ? pay(left - 1) : document.body.append('Gave up'))`;
  await agent.ok(
    'open',
    site.page(
      `<script>${retrying}</script><input id="sum" aria-label="Sum" value="5"><button onclick="pay(2)">Pay</button>`,
      'late.test',
    ),
  );
  has(await agent.fails('pending', 'click', 'Pay'), 'POST late.test/late did not leave');
  await panel.press('Send', 'late.test');
  await agent.ok('wait', '--text', 'Gave up');
  await agent.ok('type', 'Sum', '500');
  has(await answered({ agent, panel }, ['click', 'Pay'], 'Deny', '500'), 'denied');
  await agent.ok('wait', '--text', 'Gave upGave up');
  assert.deepEqual(site.hits('/late'), []);
  await agent.ok('do', 'reload', 'click Pay');
  has(await answered({ agent, panel }, ['click', 'Pay'], 'Deny'), 'denied');
  assert.deepEqual(
    site.hits('/late').map(({ body }) => body),
    ['5'],
  );
}
