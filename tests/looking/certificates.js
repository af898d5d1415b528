import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:https';
import { defer, has, until } from '../support/util.js';
import { under } from './support.js';

const SELF_SIGNED = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=dev.test -keyout - -out -';

export const certificateChecks = {
  async 'a self-signed certificate is accepted from the hosts in insecure-hosts, and from no other'({
    agent,
    warden,
    t,
  }) {
    const pem = execFileSync('openssl', SELF_SIGNED.split(' '), { stdio: 'pipe' });
    const hosts = [];
    const server = createServer({ key: pem, cert: pem }, (request, response) => {
      hosts.push(request.headers.host.split(':')[0]);
      response
        .writeHead(200, { connection: 'close', 'content-type': 'text/html' })
        .end(`Secure enough<img src="${at('other.test')}x.png"><button onclick="
          fetch('${at('other.test')}busy', { method: 'POST' }).catch(() => {});
          for (const end = Date.now() + 500; Date.now() < end; );">Send</button>`);
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    defer(t, () => server.close().closeAllConnections());
    const at = (host) => `https://${host}:${server.address().port}/`;
    const isRefused = async (host) =>
      has(await agent.fails('navigation_failed', 'open', at(host)), 'ERR_CERT_', 'insecure-hosts');

    await isRefused('dev.test');
    await under(warden, 'insecure-hosts', 'dev.test', async () => {
      has(await agent.ok('open', at('dev.test')), 'Secure enough');
      const failures = async () => (await agent.ok('network', '--failed', '--page')).text;
      await until('the picture to fail', async () => (await failures()).includes('x.png image failed (net::ERR_CERT_'));
      // The page is too busy to tell of its request before the certificate is refused.
      has(await agent.ok('click', 'Send'), 'Failed: POST', 'busy net::ERR_CERT_');
      await isRefused('other.test');
      await isRefused('sub.dev.test');
    });
    await isRefused('dev.test');
    assert.deepEqual(new Set(hosts), new Set(['dev.test']));
  },
};
