// Chrome's own prompts never wedge a tab, and a site's service worker works as it does for a person.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:https';
import { test } from 'node:test';
import { BOTH } from './support/owner.js';
import { checkPages } from './support/pages.js';
import { installServiceWorker } from './support/service-worker.js';
import { defer, has, lacks, until } from './support/util.js';

const OTHER = '<button onclick="this.append(`!`)">Other</button>';
const button = (script) => `<button onclick="${script}">Go</button><p id="out"></p>${OTHER}`;
/** Prompts and service workers need a secure context, which plain http gives only there. */
const SECURE = 'app.localhost';
const KEY = 'challenge: new Uint8Array(8)';

async function serveSelfSigned(t) {
  const pem = execFileSync('openssl', 'req -x509 -newkey rsa:2048 -nodes -keyout - -subj /CN=site.test'.split(' '), {
    stdio: 'pipe',
  });
  const server = createServer({ key: pem, cert: pem }, (_, response) => response.end('Inside'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  defer(t, () => server.close().closeAllConnections());
  return `https://site.test:${server.address().port}/`;
}

for (const where of BOTH) {
  test(`${where}: prompts and service workers`, (t) =>
    checkPages(
      t,
      {
        async 'what only the owner could answer is named, and the tab works on'({ agent, show }) {
          for (const [html, words] of [
            [`<a href="notes-app://open">Go</a>${OTHER}`, 'to open another app'],
            [button("location = 'mailto:ann@site.test'"), 'to open another app'],
            [button('print()'), 'to print'],
            [button(`navigator.credentials.get({ publicKey: { ${KEY} } }).catch(() => {})`), 'for a passkey'],
            [button('showOpenFilePicker().catch(() => {})'), 'file picker'],
            [button('navigator.geolocation.getCurrentPosition(() => {})'), 'know the location'],
          ]) {
            await show(html, SECURE);
            lacks(has(await agent.run('click', 'Go'), words), 'nothing changed');
            has(await agent.ok('click', 'Other'), 'Other!');
          }
          has(await show(`<body onload="print()">${OTHER}`), 'to print');
        },
        async 'input that a prompt keeps from the page is a failure'({ agent, show, site }) {
          const cue = site.cue();
          await show(`${OTHER}<iframe srcdoc="<input aria-label=Card>"></iframe>
            <script>fetch('${cue.path}').then(() => fetch('/basic?late'))</script>`);
          await agent.ok('type', 'Card', '1');
          cue.give();
          await until('the request', () => site.hits('/basic').some(({ query }) => query.has('late')));
          const lost = await until('the prompt', () => agent.run('press', 'Enter').then((reply) => !reply.ok && reply));
          has(lost, 'not_actionable: the page did not receive the input', '`handoff`');
          has(await agent.fails('not_actionable', 'click', 'Other'), 'did not receive');
          await show(OTHER);
          has(await agent.ok('click', 'Other'), 'Other!');
        },
        async 'a redirect to another app is named, and a reload closes its prompt'({ agent, show, site }) {
          site.route('/to-app', (_, response) => response.writeHead(302, { location: 'notes-app://open' }).end());
          await show(`<a href="/to-app">Go</a>${OTHER}`);
          lacks(has(await agent.ok('click', 'Go'), 'to another app', '`history reload`'), 'nothing changed');
          has(await agent.ok('do', 'history reload', 'click Other'), 'Other!');
        },
        async 'a page behind an HTTP login'({ agent, site }) {
          has(await agent.ok('open', site.url('/basic')), 'HTTP 401', 'wants a login', '`handoff`');
          const bearer = site.route('/api', (_, response) =>
            response.writeHead(401, { 'www-authenticate': 'Bearer' }).end('No'),
          );
          lacks(has(await agent.ok('open', bearer), 'HTTP 401'), 'login');
        },
        async 'a self-signed certificate'({ agent, show, t }) {
          for (const step of [['open', await serveSelfSigned(t)], ['snapshot']])
            has(await agent.fails('navigation_failed', ...step), 'ERR_CERT_AUTHORITY_INVALID', 'Tell the user');
          has(await show('Back'), 'Back');
        },
        async 'a download that Chrome holds back'({ agent, show, site }) {
          site.route('/a.zip', (_, response) => response.setHeader('content-type', 'application/zip') && 'PK');
          await show(`<a href="/a.zip">Go</a>${OTHER}`);
          lacks(
            has(await agent.ok('click', 'Go'), 'holds back the download of "a.zip"', 'plain http'),
            'pending',
            'nothing changed',
          );
          lacks(await agent.ok('click', 'Other'), 'pending');
        },
        async "a site's service worker answers its page"(world) {
          await installServiceWorker(
            world.site,
            world.agent,
            'pwa.localhost',
            button("fetch('/made').then((r) => r.text()).then((text) => out.append(text))"),
          );
          has(await world.agent.ok('click', 'Go'), '+ Made by the worker');
          has(await world.agent.ok('open', world.site.url('/made', 'pwa.localhost')), 'Made by the worker');
        },
        async "a denied site's service worker gets nothing through"(world) {
          const { agent, show, site, warden, owner } = world;
          await installServiceWorker(site, agent, 'bank.localhost');
          await show('Elsewhere');
          await (owner ? owner.set('deny', 'bank.localhost') : warden.ok('config', 'set', 'deny', 'bank.localhost'));
          const account = site.route('/account', 'Balance', 'bank.localhost');
          for (const address of [site.url('/made', 'bank.localhost'), account]) {
            const { tab } = await show(`<a href="${address}">Go</a>`);
            lacks(await agent.fails('denied', 'click', 'Go'), 'Made by', 'Balance');
            if (owner || address !== account)
              await until('the page to be left', async () => !(await agent.tab(tab)).url.includes('bank'));
            lacks(await agent.run('snapshot'), 'Made by', 'Balance');
          }
          // In the owner's Chrome, the worker's own request can't be told from one for the owner.
          if (!owner) assert.deepEqual(site.hits('/account'), []);
        },
      },
      {
        where,
        prepare: ({ site }) =>
          site.route('/basic', (_, response) =>
            response.writeHead(401, { 'WWW-Authenticate': 'Basic realm="x"' }).end(),
          ),
      },
    ));
}
