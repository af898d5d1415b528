// The gates hold on the roundabout routes too: frames, new tabs, preloading, reloads, rest and Chrome's own buttons.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { checkPages } from './support/pages.js';
import { installServiceWorker } from './support/service-worker.js';
import { has, lacks, until } from './support/util.js';

const form = (attributes = '', method = 'post') =>
  `<form method="${method}" action="/pay" ${attributes}><input type="hidden" name="sum" value="5"><button hidden></button></form>`;
const sly = (script = 'forms[0].submit()') => `<a href="#" onclick="${script}; return false">Sly</a>`;
const PAY_BUTTON = '<form method="post" action="/pay"><button style="height: 200px">Pay</button></form>';

/** Gives how many payments the site has had since. */
function countPayments(site) {
  const before = site.hits('/pay').length;
  return () => site.hits('/pay').length - before;
}

async function answer(panel, call, button) {
  const asked = () => panel.eval('questions.innerText');
  await until('the question', async () => (await asked()).includes('wants to submit a form'));
  await panel.press(button);
  await until('the question to go', async () => (await asked()) === '');
  return call;
}

async function rest(agent, tab) {
  await agent.ok('release');
  await until('the tab to rest', async () => (await agent.tab(tab)).state === 'resting');
}

test('confirm binds every form', async (t) => {
  let panel;
  const asksFirst = (html) => async (world) => {
    const { agent, show, site } = world;
    const payments = countPayments(site);
    await show(html(site));
    await answer(panel, agent.fails('denied', 'click', 'Sly'), 'Deny');
    assert.equal(payments(), 0);
    has(await answer(panel, agent.ok('click', 'Sly'), 'Allow once'), 'Paid');
    assert.equal(payments(), 1);
  };
  const framed = (html, host) => (site) => `<iframe src="${site.page(html, host)}"></iframe>`;
  await checkPages(
    t,
    {
      async "a refusal leaves the page's own requests alone"({ agent, show, site, owner }) {
        await owner.set('deny', 'bank.test');
        const cue = site.cue();
        const save = `fetch('${cue.path}').then(() => 'Saved', () => 'Lost').then((end) => document.body.append(end))`;
        await show(`${form()}${sly()}<a href="${site.page('', 'bank.test')}">Bank</a>
          <script>setTimeout(() => ${save}, 1100)</script>`);
        await until('the request', () => site.hits(cue.path).length);
        await agent.fails('denied', 'click', 'Bank');
        await answer(panel, agent.fails('denied', 'click', 'Sly'), 'Deny');
        cue.give();
        await agent.ok('wait', '--text', 'Saved');
      },
      'in a frame': asksFirst(framed(form() + sly())),
      'in a frame, by GET': asksFirst(framed(form('', 'get') + sly())),
      "in another site's frame": asksFirst(framed(form() + sly(), 'other.test')),
      'into a frame': asksFirst(() => `${form('target="inner"')}${sly()}<iframe name="inner"></iframe>`),
      'into a new tab': asksFirst(() => form('target="_blank"') + sly()),
      'into a named tab, by its button': asksFirst(() => form('target="receipt"') + sly('forms[0].lastChild.click()')),
      'into a new tab, from a shadow root': asksFirst(
        () => `<p id="box"></p>${sly("root.querySelector('button').click()")}
          <script>const root = box.attachShadow({ mode: 'closed' }); root.innerHTML = '${form('target="_blank"')}'</script>`,
      ),
      async 'a confirmed button opens its new tab'({ agent, show, site }) {
        const payments = countPayments(site);
        const { tab } = await show(PAY_BUTTON.replace('action', 'target="_blank" action'));
        const reply = has(await answer(panel, agent.ok('click', 'Pay'), 'Allow once'), 'Paid');
        assert.deepEqual([reply.tab === tab, payments()], [false, 1]);
      },
      async 'in a tab at rest'({ agent, show, site, owner }) {
        const [payments, cue] = [countPayments(site), site.cue()];
        const { tab } = await show(
          `${form()}<script>setTimeout(() => fetch('${cue.path}').then(() => document.forms[0].submit()), 1100)</script>`,
        );
        await rest(agent, tab);
        cue.give();
        await owner.tabAt(site.url('/pay'));
        assert.equal(payments(), 0);
      },
    },
    {
      where: 'owner',
      async prepare({ site, owner }) {
        site.route('/pay', 'Paid');
        await owner.set('confirm', true);
        panel = await owner.openPanel();
      },
    },
  );
});

test("in the owner's Chrome", async (t) => {
  let panel;
  const isHeld = async (agent) => (await agent.run('snapshot')).code === 'human_control';
  const refusesReload = async ({ agent, site }) => {
    const payments = countPayments(site);
    await agent.ok('snapshot');
    has(await agent.fails('not_actionable', 'history', 'reload'), 'submit the form again');
    has(await agent.ok('snapshot'), 'Paid');
    assert.equal(payments(), 0);
  };
  const letOwnerPay = async ({ agent, owner }, url) => {
    const { tab } = await agent.run('handoff', 'Please pay');
    await owner.showTab(url);
    await owner.clickAt(url, 30, 150);
    await until('the payment', async () => (await owner.activeUrl()) === new URL('/pay', url).href);
    await panel.press('Return to agents', tab);
    await agent.ok('acquire', '--wait');
  };
  await checkPages(
    t,
    {
      async 'a denied site is not preloaded'({ agent, site, owner }) {
        const preloads = () => owner.chrome(() => chrome.privacy.network.networkPredictionEnabled.get({}));
        assert.equal((await preloads()).value, true);
        // Chrome preloads only from addresses that count as secure.
        await owner.set('deny', 'bank.localhost');
        const bank = site.route('/account', 'Balance', 'bank.localhost');
        const rules = JSON.stringify({ prefetch: [{ urls: [bank] }], prerender: [{ urls: [bank] }] });
        const first = site.page('First');
        const { tab } = await agent.ok('open', first);
        await owner.showTab(first);
        const [cue, allowed] = [site.cue(), site.route('/allowed', '', 'shop.localhost')];
        const lateRules = JSON.stringify({ prefetch: [{ urls: [`${bank}?late`, allowed] }] });
        const addLateRules = `document.head.append(Object.assign(document.createElement('script'), { type: 'speculationrules', text: '${lateRules}' }))`;
        const page = `<script type="speculationrules">${rules}</script><a href="${bank}">Go</a>
          <script>setTimeout(() => fetch('${cue.path}').then(() => ${addLateRules}), 1100)</script>`;
        await agent.ok('open', site.page(page, 'shop.localhost'));
        assert.equal((await preloads()).value, false);
        lacks(await agent.fails('denied', 'click', 'Go'), 'Balance');
        assert.deepEqual(site.requestsTo('bank.localhost'), []);
        await rest(agent, tab);
        await until('preloading to resume', async () => (await preloads()).value);
        cue.give();
        await until('the allowed page to be preloaded', () => site.hits('/allowed').length);
        assert.deepEqual(site.requestsTo('bank.localhost'), []);
      },
      async "a reload doesn't repeat the owner's payment"(world) {
        const url = world.site.page(PAY_BUTTON);
        await world.agent.ok('open', url);
        await letOwnerPay(world, url);
        await refusesReload(world);
      },
      async 'nor through a service worker'(world) {
        const { url } = await installServiceWorker(world.site, world.agent, 'pwa.localhost', PAY_BUTTON);
        await letOwnerPay(world, url);
        await refusesReload(world);
      },
      async "Chrome's Back and Reload take control, and a page's own don't"({ warden, owner, site }) {
        const goBack = '<button onclick="history.back()">Back</button>';
        for (const [index, [keys, move]] of [
          ['alt+Left', 'open SECOND'],
          ['alt+Left', 'click Push'],
          ['F5', 'open SECOND'],
        ].entries()) {
          const agent = warden.as(`walker-${index}`);
          const first = site.page(`<button onclick="history.pushState(0, '', '#on')">Push</button>${goBack}
            <button>Stay</button><script>onpopstate = onpageshow = () => history.replaceState(0, '')</script>`);
          const step = move.replace('SECOND', site.page(goBack));
          await agent.ok('open', first);
          await owner.showTab(first);
          await agent.ok('do', step, 'click Back', 'history forward', 'history reload', 'back');
          // Chrome's Back skips a page that was left untouched.
          await agent.ok('do', 'click Stay', step);
          // In the address bar, where the page hears no key.
          await owner.inAddressBar('key', keys);
          await until('the hold', () => isHeld(agent));
        }
      },
      async "an address that the owner types into an agent's tab stays theirs"({ agent, owner, site, warden }) {
        const url = site.page('Work');
        const { tab } = await agent.ok('open', url);
        await owner.showTab(url);
        const own = `${site.page('Results', 'clinic.test')}?case=7`;
        await owner.inAddressBar('type', `${own}\n`);
        await until('the page', async () => (await owner.tabAt(own)).status === 'complete' && isHeld(agent));
        assert.equal((await agent.tab(tab)).url, url);
        assert.doesNotMatch(JSON.stringify(await warden.audit('--tab', tab)), /clinic/);
      },
      async 'a share ends when the owner goes on to another site'({ agent, owner, site, warden }) {
        const far = site.page('Private', 'far.test');
        const near = site.page(`<a href="${far}" style="display: block; height: 200px">On</a>`);
        const first = site.page(`<a href="${near}" style="display: block; height: 200px">On</a>`);
        await owner.chrome((url) => chrome.tabs.create({ url }), first);
        await owner.showTab(first);
        await panel.press('Share this tab');
        const shared = (url) => async () => (await agent.ok('tabs')).tabs.find((tab) => tab.url === url);
        const { name } = await until('the share', shared(first));
        await owner.clickAt(first, 30, 150);
        await owner.tabAt(near);
        assert.ok(await agent.tab(name));
        await owner.clickAt(near, 30, 150);
        await until('the share to end', async () => !(await agent.tab(name)));
        lacks(await agent.fails('no_tab', '--tab', name, 'snapshot'), 'Private', 'far.test');
        const last = async () =>
          (await warden.audit('--tab', name)).filter(({ kind }) => kind === 'ownership').slice(-2);
        await until('its records', async () => (await last()).at(-1)?.verb === 'closed');
        assert.deepEqual(
          (await last()).map(({ verb, site, author }) => [verb, site, author]),
          [
            ['unshared', 'site.test', 'human'],
            ['closed', 'site.test', null],
          ],
        );
      },
      async 'also while an agent has the lease, by the address bar or by Back'({ agent, owner, site }) {
        for (const goOn of [
          (far) => owner.inAddressBar('type', `${far}\n`),
          () => owner.inAddressBar('key', 'alt+Left'),
        ]) {
          const [far, near] = [site.page('Private', 'far.test'), site.page('Near')];
          await owner.chrome((url) => chrome.tabs.create({ url }), far);
          await owner.showTab(far);
          await owner.clickAt(far, 300, 300);
          await owner.inPage(far, (url) => location.assign(url), near);
          await until('the page', async () => (await owner.tabAt(near)).status === 'complete');
          await panel.press('Share this tab');
          const { name } = await until('the share', async () =>
            (await agent.ok('tabs')).tabs.find(({ url }) => url === near),
          );
          await agent.ok('acquire', '--tab', name);
          await goOn(far);
          await until('the share to end', async () => !(await agent.tab(name)));
        }
      },
      async 'a short secret leaves an address whole'({ agent, site }) {
        const url = `${site.page('<input aria-label="CVC" autocomplete="cc-csc">')}?order=12345`;
        const { tab } = await agent.ok('do', `open ${url}`, 'type CVC 123');
        assert.equal((await agent.tab(tab)).url, url);
      },
      async "a reload doesn't repeat an agent's payment after the worker has restarted"(world) {
        await world.show(PAY_BUTTON);
        await world.agent.ok('click', 'Pay');
        await world.owner.killWorker();
        await refusesReload(world);
      },
    },
    {
      where: 'owner',
      async prepare({ site, owner }) {
        site.route('/pay', 'Paid');
        panel = await owner.openPanel();
      },
    },
  );
});
