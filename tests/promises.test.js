// The routes by which a promise in docs/security.md could fail, as far as no other file tries them.

import assert from 'node:assert/strict';
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { test } from 'node:test';
import { BOTH } from './support/owner.js';
import { checkPages } from './support/pages.js';
import { installServiceWorker } from './support/service-worker.js';
import { has, lacks, until } from './support/util.js';

const LISTENING = '0A';

function listensOnTcp(pid) {
  const rows = ['tcp', 'tcp6'].flatMap((table) => readFileSync(`/proc/net/${table}`, 'utf8').split('\n'));
  const sockets = rows.map((row) => row.trim().split(/\s+/)).filter((cells) => cells[3] === LISTENING);
  const isOpenAs = (fd) => {
    try {
      return sockets.some((cells) => readlinkSync(`/proc/${pid}/fd/${fd}`) === `socket:[${cells[9]}]`);
    } catch {
      // It has been closed meanwhile.
      return false;
    }
  };
  return readdirSync(`/proc/${pid}/fd`).some(isOpenAs);
}

for (const where of BOTH) {
  test(`${where}: the promises hold by the rarer routes`, (t) => {
    let bank;
    const sendsNothing = (page) => async (world) => {
      const { agent, show, site } = world;
      await show(`<a href="${site.route('/onward', page(bank))}">Go</a>`);
      const tellsOfDenial = (reply) => lacks(reply, 'Balance').text.includes('deny list');
      if (!tellsOfDenial(await agent.run('click', 'Go')))
        await until('word of the denial', async () => tellsOfDenial(await agent.run('snapshot')));
      assert.deepEqual(site.hits('/account'), []);
    };
    /** In the owner's Chrome, the worker's own request can't be told from one for the owner. */
    const assertWorkerSentNothing = ({ owner, site }) => owner || assert.deepEqual(site.hits('/worked'), []);
    return checkPages(
      t,
      {
        'a refresh tag': sendsNothing((bank) => `<meta http-equiv="refresh" content="0; url=${bank}">`),
        'a refresh header': sendsNothing(
          (bank) => (_, response) => response.setHeader('refresh', `0; url=${bank}`) && '',
        ),
        'a frame that sends its parent': sendsNothing(
          (bank) => `<iframe srcdoc="<script>top.location = '${bank}'</script>"></iframe>`,
        ),
        async 'frames in frames, and embedded documents'({ show, site }) {
          const inner = site.page(`<p>Middle</p><iframe src="${bank}"></iframe><embed src="${bank}">`, 'other.test');
          lacks(has(await show(`<iframe src="${inner}"></iframe>`), 'Middle'), 'Balance');
          assert.deepEqual(site.hits('/account'), []);
        },
        async "a resting tab that goes to a denied site's service worker"(world) {
          const { agent, show, site } = world;
          const [cue, worked] = [site.cue(), site.url('/worked', 'pwa.localhost')];
          const { tab } = await show(
            `<script>setTimeout(() => fetch('${cue.path}').then(() => { location = '${worked}' }), 1100)</script>`,
          );
          const before = (await agent.tab(tab)).url;
          await agent.ok('release');
          await until('the tab to rest', async () => (await agent.tab(tab)).state === 'resting');
          cue.give();
          await until('the tab to move', async () => (await agent.tab(tab)).url !== before);
          lacks(await agent.run('snapshot'), 'Balance');
          assertWorkerSentNothing(world);
        },
        async 'a popup that does'(world) {
          const { agent, show, site } = world;
          await show(`<button onclick="open('${site.url('/worked', 'pwa.localhost')}', '', 'noopener')">Go</button>`);
          const tellsOfPopup = (reply) => lacks(reply, 'Balance').text.includes('a popup was closed unread');
          if (!tellsOfPopup(await agent.run('click', 'Go')))
            await until('word of the popup', async () => tellsOfPopup(await agent.run('snapshot')));
          assertWorkerSentNothing(world);
        },
        async 'no TCP port is opened'({ show, warden }) {
          await show('Hi');
          await warden.mcp();
          const own = ['hub', 'host', 'mcp'].flatMap((role) => warden.pids(role));
          assert.ok(own.length >= 3 && listensOnTcp(process.pid));
          assert.deepEqual([...own, ...warden.browserPids(/^(?!.*--type=)/)].filter(listensOnTcp), []);
        },
      },
      {
        where,
        async prepare({ site, warden, owner }) {
          bank = site.route('/account', 'Balance', 'bank.test');
          site.route('/worked', 'Balance');
          await installServiceWorker(site, warden, 'pwa.localhost');
          await warden.ok('close');
          const denied = `bank.test,pwa.localhost:${site.port}`;
          await (owner ? owner.set('deny', denied) : warden.ok('config', 'set', 'deny', denied));
        },
      },
    );
  });
}
