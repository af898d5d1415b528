import assert from 'node:assert/strict';
import { has, lacks, until } from '../support/util.js';
import { answering, idOf, rest, under } from './support.js';

const JSON_TYPE = 'application/json';

export const networkChecks = {
  async 'a request in full, without its credentials, after its page has gone'({ agent, show, site }) {
    const refusal = '{"errors":{"password":["is too short"]},"code":"bad_input","refresh_token":"r3fr3sh"}';
    const headers = { 'set-cookie': 'visit=c00kie-two; HttpOnly', 'cache-control': 'no-store' };
    site.route('/sign-up', answering(422, JSON_TYPE, refusal, headers));
    await show(`<input aria-label="Word" type="password" id="word"><button onclick="document.cookie = 'sid=c00kie-one';
      fetch('/sign-up', { method: 'POST', headers: { authorization: 'Bearer t0ken' },
        body: JSON.stringify({ amount: 12, note: word.value }) }).then(() => fetch('/fine'))">Go</button>`);
    site.route('/fine', 'fine');
    lacks(await agent.ok('do', `type Word 'ty"ped-s3cret'`, 'click Go'), 'pending');
    const id = idOf(lacks(has(await agent.ok('network', '--failed'), '1 request', 'fetch 422'), '/fine'), '/sign-up');
    await show('Next');
    const detail = has(
      await agent.ok('network', '--id', id),
      '"amount":12',
      '"password":["is too short"]',
      '"code":"bad_input"',
    );
    has(detail, 'sid=***', 'visit=***; HttpOnly', 'Bearer ***', 'waiting');
    lacks(detail, 'c00kie', 't0ken', 'r3fr3sh', 's3cret');
    lacks(has(await agent.ok('network', '--page'), 'document 200'), '/sign-up');
    await agent.fails('not_found', 'network', 'r999');
  },

  async 'each hop of a redirect has its own cookies, though one comes from the cache'({ agent, show, site }) {
    const redirect = (status, location, headers) => answering(status, 'text/plain', '', { location, ...headers });
    site.route('/kept', redirect(301, '/door', { 'cache-control': 'max-age=600' }));
    site.route('/door', redirect(302, '/hall', { 'set-cookie': 'door=1' }));
    site.route('/hall', answering(200, 'text/html', 'In', { 'set-cookie': 'door=; Max-Age=0' }));
    await show(`<button onclick="fetch('/kept').then((answer) => answer.text())">Fetch</button><a href="/kept">Go</a>`);
    for (const control of ['Fetch', 'Fetch', 'Go']) {
      await agent.ok('click', control);
      const list = await agent.ok('network');
      const detailOf = (path) =>
        until(`the cookie of ${path}`, async () => {
          const detail = await agent.ok('network', idOf(list, path));
          return detail.text.includes('set-cookie') && detail;
        });
      assert.doesNotMatch(has(await detailOf('/door'), 'Host:').text, /Max-Age|^Cookie: .*door=/m);
      assert.match(has(await detailOf('/hall'), 'Max-Age=0').text, /^Cookie: .*door=/m);
    }
    assert.equal(site.hits('/kept').length, 1);
  },

  async 'a long body comes in parts, and can be searched'({ agent, show, site }) {
    const items = Array.from({ length: 1500 }, (_, id) => ({ id, name: `Item ${id}` }));
    site.route('/items', answering(200, JSON_TYPE, JSON.stringify({ items })));
    await show(`<script>fetch('/items').then((answer) => answer.json())</script>`);
    const id = idOf(await agent.ok('network'), '/items');
    has(await agent.ok('network', id), 'part 1 of 4');
    has(await agent.ok('network', id, '--part', 4), '"Item 1499"}]}');
    has(
      await agent.ok('network', id, '--find', 'item 1234'),
      'found 1 line',
      'items[1234]: {"id":1234,"name":"Item 1234"}',
    );
  },

  async "a socket's messages, a redirect's hops and the cause of a CORS failure"({ agent, show, site }) {
    await site.onSocket((text, send) => send(`{"echo":${text},"token":"s0cket"}`));
    site.route('/moved', answering(302, 'text/plain', '', { location: '/there' }));
    site.route('/there', 'arrived');
    await show(`<script>const socket = new WebSocket('ws://' + location.host); socket.onopen = () => socket.send('41');
      socket.onmessage = () => Promise.allSettled([fetch('/moved').then((it) => it.text()), fetch('${site.url('/there', 'far.test')}')])
        .then(() => document.body.append('Done'))</script><body>`);
    await agent.ok('wait', '--text', 'Done');
    const list = has(await agent.ok('network'), 'websocket 101', '/moved fetch 302', 'CORS: MissingAllowOriginHeader');
    lacks(
      has(await agent.ok('network', idOf(list, 'websocket')), 'sent 41', 'received {"echo":41,"token":"***"}'),
      's0cket',
    );
    lacks(has(await agent.ok('network', idOf(list, '/moved')), 'location: /there'), 'arrived');
    has(await agent.ok('console'), 'blocked by CORS policy');
  },

  async 'a cookie that Chrome rejects, and a preflight that fails, say why'({ agent, show, site }) {
    const cookies = ['kept=c00kie', 'lost=c00kie; Secure'];
    site.route('/enter', answering(200, 'text/plain', 'In', { 'set-cookie': cookies }));
    const far = site.route('/guarded', answering(200, 'text/plain', 'No'), 'far.test');
    await show(`<button onclick="fetch('/enter').then((answer) => answer.text())">Enter</button>
      <button onclick="fetch('${far}', { method: 'PUT' }).catch(() => {})">Save</button>`);
    await agent.ok('click', 'Enter');
    const id = idOf(await agent.ok('network'), '/enter');
    const detail = await until('the raw headers', async () => {
      const reply = await agent.ok('network', id);
      return reply.text.includes('set-cookie') && reply;
    });
    lacks(has(detail, '## Cookies that Chrome did not store\nlost=***; Secure (SecureOnly)\n##'), 'c00kie');

    has(await agent.ok('click', 'Save'), 'Failed: PUT', 'CORS: PreflightMissingAllowOriginHeader');
    lacks(await agent.ok('network', idOf(await agent.ok('network'), 'preflight')), 'not kept');
  },

  async "a denied site's bodies are never shown"({ agent, show, site, warden }) {
    const url = site.route(
      '/balance',
      answering(200, JSON_TYPE, '{"balance":9000}', { 'access-control-allow-origin': '*' }),
      'vault.test',
    );
    await show(`<script>fetch('${url}').then((answer) => answer.json())</script>`);
    const id = idOf(await agent.ok('network'), '/balance');
    has(await agent.ok('network', id), '9000');
    await under(warden, 'deny', 'vault.test', async () => lacks(await agent.fails('denied', 'network', id), '9000'));
  },

  async 'a rest leaves a gap in the requests, which is said, and none in the console'({ agent, show, site }) {
    const [cue, after] = [site.cue(), site.route('/while-resting', '')];
    site.route('/early', 'kept for later');
    await show(`<script>fetch('/early').then((it) => it.text());
      setTimeout(() => fetch('${cue.path}').then(() => { console.log('asleep', { a: { b: 1 } }); fetch('${after}') }), 1200)</script>`);
    const id = idOf(lacks(await agent.ok('network'), 'gap'), '/early');
    await rest(agent);
    cue.give();
    await until('the request', () => site.hits('/while-resting').length);
    has(await agent.ok('console'), 'log: asleep {a: {b: 1}}');
    assert.match(
      lacks(has(await agent.ok('network'), 'There is a gap'), '/while-resting').text,
      /--- not recorded from \S+ until/,
    );
    has(await agent.ok('network', id), 'kept for later');
  },
};
