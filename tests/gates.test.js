// The owner decides where agents go and what they do there.

import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { writeFlow } from './flows/shop.js';
import { BOTH, setUp } from './support/owner.js';
import { checkPages } from './support/pages.js';
import { installServiceWorker } from './support/service-worker.js';
import { has, lacks, refOf, until } from './support/util.js';

const set = ({ owner, warden }, key, value) => (owner ? owner.set(key, value) : warden.ok('config', 'set', key, value));

/** Answers the question that `call` puts, and gives the call's reply. */
async function answerIn(panel, call, words, answer, meanwhile) {
  const asked = () => panel.eval('questions.innerText');
  await until(`the question ${words}`, async () => (await asked()).includes(words));
  await meanwhile?.();
  await panel.press(answer);
  await until('the question to go', async () => (await asked()) === '');
  return call;
}

for (const where of BOTH) {
  test(`${where}: a denied site gets no request and gives no text, however the tab tries to get there`, (t) => {
    let bank;
    const staysOut = (check) => async (world) => {
      const before = world.site.requestsTo('bank.test').length;
      await check(world);
      lacks(await world.agent.run('snapshot'), 'Balance');
      assert.equal(world.site.requestsTo('bank.test').length, before);
    };
    const byClicking = (html) =>
      staysOut(async ({ agent, show }) => {
        await show(html());
        has(await agent.fails('denied', 'click', 'e1'), "bank.test is on the owner's deny list");
        has(await agent.ok('snapshot'), '"Go"');
      });
    const checks = {
      'open, in any spelling': staysOut(async ({ agent, site }) => {
        for (const host of [
          'bank.test',
          'BANK.test.',
          'www.bank.test',
          'site.test@bank.test',
          'my.bank。test',
          'xn--bnk-qla.test',
          'bänk.test',
          '127.0.0.9',
          '2130706441',
          '0x7f.9',
        ]) {
          assert.equal((await agent.fails('denied', 'open', site.url('/account', host))).status, 5);
        }
      }),
      'a link': byClicking(() => `<a href="${bank}">Go</a>`),
      'a redirect': byClicking(() => '<a href="/to-bank">Go</a>'),
      'a script': byClicking(() => `<button onclick="setTimeout(() => { location = '${bank}' }, 50)">Go</button>`),
      'a form': byClicking(() => `<form method="post" action="${bank}"><button>Go</button></form>`),
      'a redirect from open': staysOut(({ agent, site }) => agent.fails('denied', 'open', site.url('/to-bank'))),
      'a page that moves while the tab rests': staysOut(async ({ agent, show, site }) => {
        let move;
        site.route('/cue', () => new Promise((resolve) => (move = () => resolve(''))));
        const { tab } = await show(
          `<script>setTimeout(async () => { await fetch('/cue'); location = '${bank.replace('.test', '.test.')}' }, 1100)</script>`,
        );
        await agent.ok('release');
        await until('the tab to rest', async () => move && (await agent.tab(tab)).state === 'resting');
        move();
        await until('the tab to move', async () => (await agent.tab(tab)).url.includes('bank.test'));
      }),
      async 'a popup'({ agent, show, site, owner }) {
        // Redirects that arrive at each stage of the click's reply, and once the debugger is in the popup.
        const late = [10, 20, 30, 45, 60, 90, 600].map((ms) => `/to-bank?after=${ms}`);
        for (const address of [bank, '/to-bank', ...late]) {
          await show(`<a target="_blank" href="${address}">Go</a>`);
          const { tabs } = await agent.ok('tabs');
          // The popup may be judged before the click's reply, or after it.
          const tellsOfPopup = (reply) => lacks(reply, 'Balance').text.includes('a popup was closed unread: bank.test');
          if (!tellsOfPopup(await agent.run('click', 'role=link')))
            await until('word of the popup', async () => tellsOfPopup(await agent.run('snapshot')));
          await until('the popup to close', async () => (await agent.ok('tabs')).tabs.length === tabs.length);
        }
        // In the owner's Chrome a popup's first request may leave.
        if (!owner) assert.deepEqual(site.requestsTo('bank.test'), []);
      },
      'a frame': staysOut(async ({ show }) => {
        lacks(
          has(await show(`<p>Host</p><iframe src="${bank}"></iframe><object data="${bank}"></object>`), 'Host'),
          'Balance',
        );
      }),
      async 'history, and a frame that was there before the rule'(world) {
        const { agent, show, site } = world;
        const later = site.page(
          '<body style="background: red"><button onpointerdown="parent.postMessage(`!`, `*`)">Balance</button>',
          'later.test',
        );
        await agent.ok('open', later);
        await show(
          `<body style="margin: 0"><iframe src="${later}"></iframe><script>onmessage = ({ data }) => { document.title += data }</script>`,
        );
        await agent.ok('wait', '--text', 'Balance');
        const page = await agent.ok('snapshot');
        // The frame can send no request once it is denied, so it tells its parent of each press.
        const targets = [refOf(page, 'document'), '40,20', refOf(page, 'button'), 'text=Balance'];
        for (const target of targets.slice(1)) await agent.ok('click', target);
        await set(world, 'deny', 'bank.test,later.test');
        const before = site.requestsTo('later.test').length;
        lacks(has(await agent.ok('snapshot'), 'from a denied site'), 'Balance');
        const codes = [];
        for (const target of targets) codes.push((await agent.run('click', target)).code);
        assert.deepEqual(codes, ['denied', 'denied', 'stale_ref', 'not_found']);
        has(await agent.ok('snapshot'), 'title="Test!!!"');
        await agent.fails('denied', 'back');
        assert.equal(site.requestsTo('later.test').length, before);
        const [framed, bare] = [await agent.ok('screenshot'), (await show('<p>')) && (await agent.ok('screenshot'))];
        assert.ok(readFileSync(framed.path).equals(readFileSync(bare.path)), 'the frame is in the screenshot');
      },
      async "the browser's own addresses"({ agent, owner }) {
        const own = owner?.url('ui/options.html') ?? 'chrome-extension://x/';
        for (const url of [
          'chrome://settings',
          own,
          'javascript:alert(1)',
          'view-source:http://site.test/',
          'data:text/html,hi',
          'about:version',
          'devtools://x',
          'file:///etc/passwd',
        ]) {
          await agent.fails('denied', 'open', url);
        }
      },
    };
    return checkPages(t, checks, {
      where,
      async prepare(world) {
        bank = world.site.route('/account', '<h1>Balance</h1>', 'bank.test');
        world.site.route('/to-bank', ({ query }, response) => {
          setTimeout(() => response.writeHead(302, { location: bank }).end(), Number(query.get('after')));
        });
        await set(world, 'deny', 'bank.test,xn--bnk-qla.test,127.0.0.9');
      },
    });
  });
}

test('every verb meets every gate', async (t) => {
  const { site, warden } = await setUp(t);
  const url = site.page(
    '<input aria-label="Field" onfocus="fetch(`/touched`)" onmouseover="fetch(`/touched`)"><ul><li>Row</ul>',
  );
  const [READS, MOVES, CHANGES, ARRANGES, ASKS] = ['reads', 'moves', 'changes', 'arranges', 'asks the owner'];
  const verbs = {
    open: [MOVES, { url }],
    snapshot: [READS],
    read: [READS],
    click: [CHANGES, { target: 'e1' }],
    type: [CHANGES, { target: 'e1', text: 'x' }],
    select: [CHANGES, { target: 'e1', values: ['x'] }],
    check: [CHANGES, { target: 'e1' }],
    do: [CHANGES, { steps: 'click Field' }],
    press: [CHANGES, { keys: 'Tab' }],
    hover: [CHANGES, { target: 'e1' }],
    scroll: [MOVES, { direction: 'down' }],
    drag: [CHANGES, { from: 'e1', to: 'e1' }],
    upload: [CHANGES, { target: 'e1', files: ['x'] }],
    history: [MOVES, { go: 'reload' }],
    wait: [READS, { timeout: 0 }],
    dialog: [CHANGES, { answer: 'accept' }],
    screenshot: [READS],
    console: [READS],
    network: [READS],
    table: [READS, { target: 'css=ul' }],
    emulate: [MOVES, { scheme: 'dark' }],
    pdf: [READS],
    tool: [CHANGES, { name: 'x' }],
    eval: [CHANGES, { script: 'fetch("/touched")' }],
    batch: [CHANGES, { steps: [{ do: 'click', target: 'e1' }] }],
    code: [CHANGES, { script: 'await page.click("e1")' }],
    flow: [CHANGES, { command: 'run', name: 'gated' }],
    tabs: [null],
    acquire: [ARRANGES],
    release: [ARRANGES],
    handoff: [ARRANGES, { reason: 'x' }],
    borrow: [null, { reason: 'x' }],
    pass: [null],
    secrets: [null],
    pick: [ASKS, { reason: 'x' }],
    close: [ARRANGES],
  };
  writeFlow(warden, 'gated', 'click Field');
  const agent = await warden.mcp();
  const listed = async () => (await agent.listTools()).tools.map(({ name }) => name.replace('browser_', ''));
  const [pageTools, unlisted] = [await listed(), ['emulate', 'pdf', 'tool', 'secrets']];
  await warden.ok('config', 'set', 'surface', 'code');
  assert.deepEqual(
    new Set([...pageTools, ...(await listed()), ...unlisted]),
    new Set(Object.keys(verbs)),
    'each verb needs a row',
  );
  const { tab } = await agent.ok('open', { url });
  const expect = async (code, applies, asRivals = false) => {
    for (const [verb, [effect, parameters]] of Object.entries(verbs).filter(([verb, [effect]]) =>
      applies(effect, verb),
    )) {
      const reply = await agent.call(verb, { ...parameters, tab, agent: asRivals ? `rival-${verb}` : undefined });
      assert.equal(reply.code, code, `${verb}, which ${effect}: ${reply.text}`);
    }
  };
  const under = async (key, value, undo, check) => {
    await warden.ok('config', 'set', key, value);
    await check();
    await warden.ok('config', 'set', key, undo);
  };
  const onPage = (effect) => [READS, MOVES, CHANGES, ASKS].includes(effect);
  has(await agent.call('eval', { script: '1' }), 'denied: `eval` is off');
  await warden.ok('config', 'set', 'eval', true);
  await under('enabled', false, true, () => expect('switched_off', (_, verb) => verb !== 'borrow'));
  has(await agent.call('borrow', { reason: 'x' }), "unavailable: `borrow` needs the user's own Chrome");
  await expect('busy', Boolean, true);
  await under('deny', 'site.test', '', () => expect('denied', onPage));
  await under('read-only', true, false, async () => {
    await expect('denied', (effect) => effect === CHANGES);
    await expect(undefined, (effect) => effect === READS || effect === MOVES);
  });
  await under('mode', 'ask', 'auto', async () => {
    const calls = Object.entries(verbs).filter(([, [effect]]) => onPage(effect));
    const codes = calls.map(async ([verb, [, parameters]]) => [
      verb,
      (await agent.call(verb, { ...parameters, tab })).code,
    ]);
    assert.deepEqual(
      await Promise.all(codes),
      calls.map(([verb]) => [verb, 'pending']),
    );
  });
  await agent.call('handoff', { reason: 'x' });
  await expect('human_control', onPage);
  assert.deepEqual(site.hits('/touched'), []);
});

test('the master switch ends running calls, detaches every tab, and binds managed profiles', async (t) => {
  const { site, warden, owner } = await setUp(t, 'owner');
  const [url, managed] = [site.page('Hi'), warden.as('bob', { TABWARDEN_PROFILE: 'default' })];
  const waits = [];
  for (const agent of [warden, managed])
    waits.push((await agent.ok('open', url)) && agent.fails('switched_off', 'wait', '--text', 'never'));
  await owner.optionsPage.press('Let agents use this browser');
  await Promise.all(waits);
  await until(
    'the debugger to let go',
    async () => !(await owner.cdp.targets()).find((target) => target.url === url).attached,
  );
  await owner.quit();
  await warden.ok('config', 'set', 'enabled', true);
  await managed.fails('switched_off', 'snapshot');
  await warden.fails('denied', 'config', 'set', 'enabled', true, '--profile', owner.profile);
  await warden.fails('denied', 'profile', 'rm', owner.profile);
});

test('config set can only tighten what the owner has set', async (t) => {
  const { warden, owner } = await setUp(t, 'owner');
  await warden.ok('profile', 'new', 'work');
  await owner.set('deny', 'a.test', 'work');
  await warden.ok('config', 'set', 'deny', 'https://WWW.b.test/x; a.test', '--profile', 'work');
  has(
    await warden.fails('denied', 'config', 'set', 'deny', 'b.test', '--profile', 'work'),
    'only the options page can loosen it',
  );
  assert.equal((await warden.ok('config', 'get', 'deny', '--profile', 'work')).value, 'b.test,a.test');
});

test('in ask mode a first visit waits for Allow once, Always allow or Deny', async (t) => {
  const { site, warden, owner } = await setUp(t, 'owner', { ask: true });
  const [ann, bob] = [warden.as('ann'), warden.as('bob')];
  const next = site.page('<h1>Elsewhere</h1>', 'next.test');
  const url = site.page(
    `<a href="${next}">Go</a><iframe src="${site.page('<button>Framed</button>', 'widget.test')}"></iframe>`,
  );
  let panel = await owner.openPanel();
  const answered = (...args) => answerIn(panel, ...args);

  const both = Promise.all([ann, bob].map((agent) => agent.ok('open', url)));
  await panel.shows('ann, bob wants to use site.test');
  assert.deepEqual(site.requestsTo('site.test'), []);
  await until('the badge', async () => (await owner.chrome(() => chrome.action.getBadgeText({}))) === '1');
  await panel.press('Allow once');
  lacks((await both)[0], 'Framed');
  const page = await until('the frame', async () => {
    const reply = lacks(await ann.ok('snapshot'), 'Framed');
    return reply.text.includes('is from widget.test, which is not allowed yet') && reply;
  });
  has(
    await answered(
      ann.ok('snapshot', '--within', refOf(page, 'document')),
      'ann wants to use widget.test',
      'Allow once',
    ),
    'Framed',
  );
  await answered(ann.fails('denied', 'click', 'e1'), 'ann wants to use next.test', 'Deny');
  assert.deepEqual(site.requestsTo('next.test'), []);
  has(await answered(ann.ok('click', 'e1'), 'ann wants to use next.test', 'Always allow'), '# Elsewhere');

  // Allow once lasts until the agent lets go. An answer that comes after the call has ended counts for the next.
  await bob.ok('release');
  const gaveUp = bob.start(['snapshot']);
  await panel.shows('bob wants to use site.test');
  gaveUp.kill();
  await gaveUp.done;
  await panel.press('Allow once');
  await until('the question to go', async () => !(await panel.text()).includes('wants to use'));
  await bob.ok('snapshot');

  await owner.quit();
  await warden.ok('quit');
  await warden.ok('profile', 'ls');
  await owner.launch();
  await ann.ok('open', site.page('Sub', 'shop.next.test'), '--new');
  await owner.optionsPage.eval('grants.querySelector("button").click()');
  await owner.optionsPage.shows('None yet');
  panel = await owner.openPanel();
  await answered(ann.fails('denied', 'snapshot'), 'ann wants to use shop.next.test', 'Deny');
  const answers = (await warden.audit('--agent', 'ann')).filter(({ kind }) => kind === 'answer');
  assert.deepEqual(
    answers.map(({ outcome }) => outcome),
    ['once', 'once', 'deny', 'always', 'deny'],
  );
});

test('with nobody to answer, the call replies pending and nothing is done', async (t) => {
  const { site, warden } = await setUp(t);
  await warden.ok('config', 'set', 'mode', 'ask');
  assert.equal(has(await warden.fails('pending', 'open', site.page('Hi')), 'Nothing was done').status, 4);
  assert.deepEqual([site.requests, (await warden.ok('tabs')).tabs], [[], []]);
});

test('a frame from a site that is not allowed yet keeps no keys from the page around it, and shows no request', async (t) => {
  const { site, warden, owner } = await setUp(t, 'owner');
  await owner.set('mode', 'ask');
  site.route('/account', () => new Promise(() => {}));
  const advert = site.route(
    '/advert',
    "<script>onmessage = () => fetch('/account?of=Ann'); fetch('/ready')</script>",
    'other.test',
  );
  const script =
    "setInterval(() => clock.textContent++, 20); onkeydown = () => (fetch('/key'), frames[0].postMessage(0, '*'))";
  const url = site.page(`<p id="clock"></p><iframe src="${advert}"></iframe><script>${script}</script>`);
  await answerIn(await owner.openPanel(), warden.ok('open', url), 'site.test', 'Always allow');
  await until('the frame', () => site.hits('/ready').length);
  lacks(await warden.ok('press', 'a'), 'Ann');
  await until('both requests', () => site.hits('/key').length && site.hits('/account').length);
});

test('confirm asks before a submission or an upload, and checks the page again after the yes', async (t) => {
  const { site, warden, owner } = await setUp(t, 'owner');
  await owner.set('confirm', true);
  await owner.set('folders', warden.scratch);
  writeFileSync(join(warden.scratch, 'id.txt'), 'x');
  site.route('/pay', (_, response) => response.writeHead(204).end());
  const url = site.page(
    '<form method="post" action="/pay"><input id="sum" name="sum" aria-label="Sum"><button>Pay</button></form><input type="file" aria-label="ID"><a href="#" onclick="document.forms[0].submit(); return false">Sly</a>',
  );
  const panel = await owner.openPanel();
  const answered = (...args) => answerIn(panel, ...args);
  await warden.ok('open', url);
  await warden.ok('type', 'e1', '5');
  await answered(warden.fails('denied', 'click', 'e2'), 'cli wants to submit a form on site.test', 'Deny', () =>
    panel.shows('“Pay”'),
  );
  await answered(warden.fails('denied', 'press', 'Enter', '--target', 'e1'), '“Sum”', 'Deny');
  await answered(warden.fails('denied', 'click', 'text=Sly'), '“Sly”', 'Deny');
  has(
    await answered(warden.fails('stale_ref', 'click', 'e2'), '“Pay”', 'Allow once', () =>
      owner.inPage(url, 'sum.value = 5000'),
    ),
    'form changed',
  );
  assert.deepEqual(site.hits('/pay'), []);
  await answered(warden.ok('type', 'e1', '7', '--submit'), '“Sum”', 'Allow once');
  assert.deepEqual(
    site.hits('/pay').map(({ body }) => body),
    ['sum=7'],
  );
  has(
    await answered(warden.ok('upload', 'e3', 'id.txt'), 'cli wants to upload files to site.test', 'Allow once'),
    'value="id.txt"',
  );
});

test('confirm asks when a choice submits its form, and though the site has a service worker', async (t) => {
  const { site, warden, owner } = await setUp(t, 'owner');
  site.route('/pay', (_, response) => response.writeHead(204).end());
  const form = `<form method="post" action="/pay"><select aria-label="Plan" onchange="form.submit()">
    <option>Free<option>Gold</select></form>`;
  await installServiceWorker(site, warden, 'pwa.localhost', form);
  await owner.set('confirm', true);
  await answerIn(await owner.openPanel(), warden.fails('denied', 'select', 'Plan', 'Gold'), '“Plan”', 'Deny');
  assert.deepEqual(site.hits('/pay'), []);
});

test('a submission that waits for a yes is never sent if the tab is taken or the worker dies meanwhile', async (t) => {
  const { site, warden, owner } = await setUp(t, 'owner');
  await owner.set('confirm', true);
  site.route('/pay', (_, response) => response.writeHead(204).end());
  const url = site.page('<form method="post" action="/pay"></form><a href="#" onclick="forms[0].submit()">Sly</a>');
  const panel = await owner.openPanel();
  for (const [name, interrupt, code] of [
    ['ann', () => panel.press('Take control'), 'human_control'],
    ['bob', () => owner.killWorker(), 'outcome_unknown'],
  ]) {
    const agent = warden.as(name);
    await agent.ok('open', url);
    const click = agent.fails(code, 'click', 'text=Sly');
    await panel.shows(`${name} wants to submit a form`);
    await interrupt();
    await click;
    // A request that Chrome had let go would have reached the site before this one.
    await warden.ok('open', site.page('Later'));
    assert.deepEqual(site.hits('/pay'), []);
  }
});

test('file: and upload reach only folders, with links and .. resolved', async (t) => {
  const { site, warden } = await setUp(t);
  const [open, secret] = [join(warden.scratch, 'open'), join(warden.scratch, 'open-not.html')];
  mkdirSync(open);
  writeFileSync(secret, 'Top secret');
  writeFileSync(join(open, 'index.html'), '<a href="../open-not.html">Up</a><iframe src="link.html"></iframe>');
  symlinkSync(secret, join(open, 'link.html'));
  await warden.ok('config', 'set', 'folders', 'open');
  lacks(await warden.ok('open', pathToFileURL(join(open, 'index.html'))), 'Top secret');
  lacks(await warden.fails('denied', 'click', 'e1'), 'Top secret');
  const outside = [secret, join(open, 'link.html'), `${open}/../open-not.html`, join(warden.scratch, 'missing')];
  for (const path of outside) await warden.fails('denied', 'open', `file://${path}`);
  await warden.ok('open', site.page('<input type="file">'));
  for (const path of outside) await warden.fails('denied', 'upload', 'css=input', path);
  await warden.fails('not_found', 'upload', 'css=input', 'open/missing');
  await warden.ok('config', 'set', 'folders', warden.scratch);
  await warden.fails('denied', 'upload', 'css=input', join(warden.home, 'tabwarden.db'));
});

test('eval, once it is on', async (t) => {
  const { site, warden } = await setUp(t);
  await warden.ok('config', 'set', 'eval', 'on');
  await warden.ok('open', site.page('<p>Hi</p>'));
  for (const script of ['({ sum: 1 + 2 })', 'return { sum: await 3 }', '() => Promise.resolve({ sum: 3 })'])
    has(await warden.ok('eval', script), '\n{"sum":3}\n');
  has(await warden.fails('script_error', 'eval', 'nope()'), 'nope is not defined');
});
