// A reply shows the page once the action's effects have arrived, and pages that go wrong get a clear one.

import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { BOTH, setUp, startOwner } from './support/owner.js';
import { checkPages } from './support/pages.js';
import { has, lacks, until } from './support/util.js';

const button = (script) => `<button onclick="${script}">Go</button><p id="out"></p>`;
const after = (ms, body) => () => sleep(ms, body);

test('an action is answered with what it caused', (t) =>
  checkPages(t, {
    async 'by a slow navigation, through a redirect and a script'({ agent, show, site }) {
      const last = site.page('<h1>Arrived</h1>');
      const second = site.route(
        '/second',
        after(300, `<script>setTimeout(() => location.replace('${last}'), 100)</script>`),
      );
      site.route('/first', (_, response) => response.writeHead(302, { location: second }).end());
      await show('<a href="/first">Go</a>');
      has(await agent.ok('click', 'e1'), `now at ${last}`, '# Arrived');
    },
    async 'and a frame that is still loading says so'({ agent, show, site }) {
      let finish;
      const slow = (_, response) => {
        response.writeHead(200, { 'content-type': 'text/html' }).write('<p>First half</p>');
        finish = () => response.end('<p>Second half</p>');
      };
      await show(`<iframe src="${site.route('/slow-frame', slow, 'other.test')}"></iframe>`);
      await agent.ok('wait', '--text', 'First half');
      has(await agent.ok('snapshot'), 'First half', 'more of it may arrive');
      await agent.ok('wait', '--gone', 'Loading');
      finish();
      await until('its end', async () => (await agent.ok('snapshot')).text.includes('Second half\n(end of e1)'));
    },
    async 'by a scroll that brings the end of a list into view'({ agent, show, site }) {
      site.route('/more', after(100, 'More rows'));
      // A framework fetches a task or two after it has been told.
      for (const delay of ['', 'await scheduler.postTask(() => {}); await scheduler.postTask(() => {});']) {
        for (let round = 0; round < 4; round++) {
          await show(`<div style="height: 1000px">Rows</div><p id="end">End</p><script>
            new IntersectionObserver(async ([{ isIntersecting }]) => {
              ${delay}
              if (isIntersecting) end.textContent = await (await fetch('/more')).text();
            }).observe(end)</script>`);
          has(await agent.ok('scroll', 'bottom'), 'More rows');
        }
      }
    },
    async 'by client-side routing'({ agent, show, site }) {
      site.route('/view', after(200, 'Inbox'));
      await show(
        button(
          "history.pushState(0, '', '/inbox'); fetch('/view').then((r) => r.text()).then((text) => out.append(text))",
        ),
      );
      assert.equal(has(await agent.ok('click', 'e1'), 'now at', '+ Inbox').url, site.url('/inbox'));
    },
    async 'by a fetch of nearly three seconds, and one that follows it'({ agent, show, site }) {
      site.route('/slow', ({ query }) => after(Math.max(0, query.get('until') - Date.now()), 'Slow')());
      site.route('/then', after(100, 'Then'));
      await show(
        button(
          "(async () => { await (await fetch('/slow?until=' + (Date.now() + 2700))).text(); out.append(await (await fetch('/then')).text()) })()",
        ),
      );
      has(await agent.ok('click', 'e1'), '+ Then');
    },
    async 'by a transition'({ agent, show }) {
      await show(
        `${button('box.style.height = `50px`')}<div id="box" style="height: 0; overflow: hidden; transition: height 0.5s" ontransitionend="out.append('Ended')">Drawer</div>`,
      );
      has(await agent.ok('click', 'e1'), 'Ended', 'Drawer');
    },
    async 'by a debounced search, each time'({ agent, show, site }) {
      site.route('/search', ({ query }) => sleep(100, `Results for ${query.get('q')}`));
      await show(
        `<input aria-label="Search" oninput="clearTimeout(window.timer); window.timer = setTimeout(async () => { out.textContent = await (await fetch('/search?q=' + value)).text() }, 900)"><p id="out"></p>`,
      );
      for (const word of ['mug', 'cup', 'jug']) has(await agent.ok('type', 'e1', word), `Results for ${word}`);
    },
    async 'by a request to the very address that the page polls'({ agent, show, site }) {
      site.route('/items', ({ query }) => sleep(query.has('more') ? 400 : 0, 'Items'));
      await show(
        `${button("fetch('/items?more').then((r) => r.text()).then((text) => out.append(text))")}<script>setInterval(() => fetch('/items'), 150)</script>`,
      );
      await until('some polls', () => site.hits('/items').length > 12);
      has(await agent.ok('click', 'e1'), '+ Items');
    },
    async 'and says what is still pending'({ agent, show, site }) {
      let answer;
      site.route('/never', () => new Promise((resolve) => (answer = resolve)));
      await show(button("fetch('/never').then((r) => r.text()).then((text) => out.append(text))"));
      has(await agent.ok('click', 'e1'), `Still pending: 1 request (GET ${site.url('/never')})`);
      has(await agent.fails('timeout', 'wait', '--text', 'At last', '--timeout', 0.2), 'has not appeared');
      const waiting = agent.ok('wait', '--text', 'at last', '--url', '/page-');
      answer('At last');
      has(await waiting, '+ At last');
    },
    async 'or that nothing changed'({ agent, show }) {
      await show(button(''));
      lacks(has(await agent.ok('click', 'e1'), 'nothing changed'), '<page');
    },
    async 'and a change that came later leads the next reply'({ agent, show, site }) {
      await show(
        `${button("out.append('Clicked')")}<p id="late"></p><script>setTimeout(() => { late.append('Late news'); fetch('/told') }, 1500)</script>`,
      );
      await until('the late change', () => site.hits('/told').length);
      assert.match(
        (await agent.ok('click', 'e1')).text,
        /\(since the last reply\)\n.*\n\+ Late news\n\(after this action\)\n.*\n\+ Clicked/,
      );
    },
    async 'and a page that polls, streams and animates for ever is not waited for'({ agent, show, site }) {
      site.route('/poll', after(300, ''));
      site.route(
        '/stream',
        (_, response) => void response.writeHead(200, { 'content-type': 'text/event-stream' }).write('data: 1\n\n'),
      );
      await show(`${button("out.append('x')")}<p id="spin" style="width: 9px">*</p><script>
        setInterval(() => fetch('/poll?' + Date.now()), 100); new EventSource('/stream'); spin.animate({ rotate: ['0turn', '1turn'] }, { duration: 500, iterations: Infinity });
        (async () => { for (;;) { await fetch('/poll'); await new Promise((resolve) => setTimeout(resolve, 200)) } })();
        (function tick() { spin.dataset.at = Date.now(); requestAnimationFrame(tick) })(); (function again() { setTimeout(again, 250) })()</script>`);
      await until('some polls', () => site.hits('/poll').length > 30);
      // Had it waited until the cap, the reply would name what kept it.
      for (const expected of ['x', 'xx', 'xxx'])
        lacks(has(await agent.ok('click', 'e1'), ` ${expected}\n`), 'Still pending');
    },
  }));

for (const where of BOTH) {
  test(`${where}: pages that go wrong`, (t) =>
    checkPages(
      t,
      {
        async 'an endless loop is unresponsive, bothers no other tab, and a reload or open recovers it'({
          agent,
          show,
          site,
          warden,
        }) {
          const neighbour = warden.as('neighbour');
          await neighbour.ok('open', site.page(button("out.append('Fine')")));
          await show(button("fetch('/looping', { keepalive: true }); for (;;);"));
          const looping = agent.fails('unresponsive', 'click', 'e1');
          await until('the loop', () => site.hits('/looping').length);
          has(await neighbour.ok('click', 'e1'), 'Fine');
          await looping;
          has(await agent.ok('reload'), 'button "Go"', 'no page to go back to');
          await agent.fails('unresponsive', 'click', 'text=Go');
          has(await show('<h1>Recovered</h1>'), '# Recovered');
        },
        async 'a crashed renderer'({ agent, show, warden, owner }) {
          const renderers = () => (owner ?? warden).browserPids(/--type=renderer(?!.*--extension-process)/);
          const { tab } = await show('<h1>Alive</h1>', 'crash.test');
          for (const pid of renderers()) process.kill(pid, 'SIGKILL');
          await until('the crash to show', async () => (await agent.tab(tab)).state === 'crashed');
          await agent.fails('crashed', 'snapshot');
          has(await agent.ok('reload'), '# Alive');
        },
        async 'an HTTP error, and a host that is not there'({ agent, site }) {
          has(await agent.ok('open', site.url('/missing')), 'HTTP 404', '# Not here');
          has(
            await agent.ok(
              'open',
              site.route('/empty', (_, response) => response.writeHead(500).end()),
            ),
            'HTTP 500',
          );
          has(await agent.fails('navigation_failed', 'open', 'http://nowhere.invalid/'), 'ERR_NAME_NOT_RESOLVED');
          await agent.ok('snapshot');
          has(await agent.ok('open', site.page('<h1>Back</h1>')), '# Back');
        },
      },
      { where },
    ));
}

test('a discarded tab is loaded anew', async (t) => {
  const { site, warden, owner } = await setUp(t, 'owner');
  const url = site.page('<h1>Kept</h1>');
  const { tab } = await warden.ok('open', url);
  await warden.ok('release');
  await until('the tab to rest', async () => (await warden.tab(tab)).state === 'resting');
  assert.ok((await owner.chrome((id) => chrome.tabs.discard(id), (await owner.tabAt(url)).id)).discarded);
  has(await warden.ok('snapshot'), 'loaded anew', '# Kept');
});

test("another extension's frame doesn't stop the agent", async (t) => {
  const { site, warden } = await setUp(t);
  const dir = join(warden.scratch, 'filler');
  const manifest = {
    manifest_version: 3,
    name: 'Filler',
    version: '1',
    content_scripts: [{ matches: ['<all_urls>'], js: ['fill.js'] }],
    web_accessible_resources: [{ resources: ['menu.html'], matches: ['<all_urls>'] }],
  };
  const script = `addEventListener('focusin', () => document.body.append(Object.assign(document.createElement('iframe'), { src: chrome.runtime.getURL('menu.html') })))`;
  mkdirSync(dir);
  for (const [name, content] of [
    ['manifest.json', JSON.stringify(manifest)],
    ['fill.js', script],
    ['menu.html', 'Vault'],
  ])
    writeFileSync(join(dir, name), content);
  await startOwner(t, warden, site, { extensions: [dir] });
  await warden.ok(
    'open',
    site.page(`<input id="user" aria-label="User">${button('out.append(`Hello ` + user.value)')}`),
  );
  const name = 'ada lovelace, countess of lovelace';
  lacks(await warden.ok('type', 'e1', name), 'Vault', 'not what was typed');
  has(await warden.ok('click', 'e2'), `Hello ${name}\n`);
});
