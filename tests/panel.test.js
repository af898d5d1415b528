// The panel and the options page, as the owner sees them.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { checkAccessibility, untilArmed } from './support/hands.js';
import { setUp } from './support/owner.js';
import { has, ROOT, until } from './support/util.js';

const pictureOf = (panel, tab) =>
  panel.eval((tab) => document.querySelector(`[aria-label="${tab}"] .picture img:not([hidden])`)?.src, tab);

test('a card shows the driver, the last action, the lease, the queue and a live picture with the cursor', async (t) => {
  const { site, warden, owner } = await setUp(t, 'owner');
  const ann = warden.as('ann');
  await ann.ok(
    'open',
    site.page('<button onclick="document.body.style.background = `navy`">Paint</button>'),
    '--name',
    'desk',
  );
  await warden.as('bob').fails('busy', 'acquire', '--tab', 'desk');
  const panel = await owner.openPanel();
  const still = await until('a picture of the still page', () => pictureOf(panel, 'desk'));
  await panel.eval(
    'new MutationObserver(() => { window.rang ||= document.querySelector(".ring") !== null }).observe(cards, { subtree: true, childList: true })',
  );
  await ann.ok('click', 'e1');
  await until('a new picture', async () => (await pictureOf(panel, 'desk')) !== still);
  await panel.shows('Clicked “Paint”');
  assert.match(await panel.text(), /Live[\s\S]*ann is driving\s+[23]:\d\d left[\s\S]*Waiting: bob/);
  assert.ok(await panel.eval('rang && !document.querySelector(".cursor").hidden'));

  await ann.ok('close');
  await panel.shows('No agent is using a tab');
  await ann.ok('open', site.page('Again'), '--name', 'second');
  await panel.press('Close tab', 'second');
  await until('the tab to close', async () => !(await ann.tab('second')));
});

test('a handoff shows in amber with its reason as text, and raises the badge and a notification', async (t) => {
  const { site, warden, owner } = await setUp(t, 'owner');
  const markup = '<img src=x onerror=alert(1)> $1';
  const url = site.page(`<script>document.title = '${markup}'</script>`);
  await warden.ok('open', url, '--name', 'desk');
  assert.equal((await warden.fails('human_control', 'handoff', `Log in ${markup}`)).status, 2);
  const panel = await owner.openPanel();
  await panel.shows(`Log in ${markup}`);
  assert.deepEqual(
    await panel.eval('[document.querySelector(".card").dataset.tone, document.querySelector("img[src=x]")]'),
    ['wanted', null],
  );
  const notices = () =>
    owner.chrome(
      async () => `${await chrome.action.getBadgeText({})} ${Object.keys(await chrome.notifications.getAll())}`,
    );
  await until('the notices', async () => (await notices()) === '1 tab:desk');
  const worker = await owner.cdp.attach(({ url }) => url === owner.url('worker/main.js'));
  await worker.eval('chrome.notifications.onClicked.dispatch("tab:desk")');
  await until('the notification to lead to the tab', async () => (await owner.activeUrl()) === url);

  // By keyboard: the focus passes from the button that has gone to the one that takes its place.
  await panel.eval(
    '[...document.querySelectorAll(".card button")].find((it) => it.textContent === "Return to agents").focus()',
  );
  await untilArmed();
  await panel.send('Input.dispatchKeyEvent', { type: 'keyDown', key: 'Enter', text: '\r', windowsVirtualKeyCode: 13 });
  await until('the focus to move on', () => panel.eval('document.activeElement.textContent === "Take control"'));
  await until('the notification to go', async () => (await notices()) === '1 ');

  await panel.press('Take control');
  await panel.shows('You have control');
  await warden.fails('human_control', 'acquire', '--reclaim');
  await panel.shows('cli asks for this tab back');
  assert.equal((await warden.tab('desk')).driver, 'human');
});

test('the panel and the options page are clean under axe-core, light and dark, empty and busy', async (t) => {
  const { site, warden, owner } = await setUp(t, 'owner');
  const panel = await owner.openPanel();
  await checkAccessibility(panel);
  await warden.as('ann').ok('open', site.page('One'));
  await warden.as('bob').ok('open', site.page('Two'), '--profile', 'work', '--new');
  await warden.as('bob').fails('human_control', 'handoff', 'Please log in');
  await owner.set('mode', 'ask');
  const asking = warden.as('cy').run('open', site.page('Three'));
  await panel.shows('cy wants to use site.test');
  await panel.press('Stop agent');
  await panel.shows('ann is stopped');
  await checkAccessibility(panel);
  await panel.press('Always allow');
  assert.ok((await asking).ok);
  await owner.showTab(owner.url('ui/options.html'));
  await owner.optionsPage.press('Show');
  await owner.optionsPage.shows('handoff');
  await owner.optionsPage.eval('document.querySelector("details").open = true');
  await checkAccessibility(owner.optionsPage);
});

test('the options page walks a newcomer to a first call, and filters the audit log', async (t) => {
  const { site, warden, owner } = await setUp(t, 'owner');
  const page = owner.optionsPage;
  const done = () => page.eval('[...document.querySelectorAll("#steps .done")].map(({ id }) => id).join()');
  assert.equal(await done(), 'stepConnect');
  await warden.ok('open', site.page('Hi'));
  await (await warden.mcp('codex')).ok('open', { url: site.page('Hi') });
  await until('all steps to be done', async () => (await done()) === 'stepConnect,stepCall,stepAgent');
  await warden.fails('denied', 'open', 'chase.com');
  await page.eval('auditFilter.agent.value = "cli"; auditFilter.refusals.checked = true');
  await page.press('Show');
  await until('one refusal', () =>
    page.eval('auditRows.rows.length === 1 && /chase.com.*denied/.test(auditRows.textContent)'),
  );

  await page.eval('document.querySelector("[value=banks]").click()');
  await until(
    'the category to be off',
    async () => (await warden.ok('config', 'get', 'deny-except', '--profile', owner.profile)).value === 'banks',
  );
  has(await warden.fails('navigation_failed', 'open', 'chase.com'), 'ERR_NAME_NOT_RESOLVED');
});

test('every text is there in English, Portuguese and Spanish', async (t) => {
  const texts = ['en', 'pt', 'es'].map((language) =>
    JSON.parse(readFileSync(join(ROOT, `extension/_locales/${language}/messages.json`))),
  );
  const shapes = texts.map((messages) =>
    Object.entries(messages).map(([key, { message }]) => [key, message.match(/\$\d/g)?.sort()]),
  );
  assert.deepEqual(shapes.slice(1), [shapes[0], shapes[0]]);
  const { owner } = await setUp(t, 'owner', { env: { LANGUAGE: 'pt_BR' } });
  await (await owner.openPanel()).shows('Nenhum agente está usando uma aba');
  assert.equal(
    await owner.optionsPage.eval(
      '[...document.querySelectorAll("label, h2, button, [data-say]")].filter((it) => !it.textContent.trim()).length',
    ),
    0,
  );
});
