// The code surface: scripts in a sealed worker, behind the same gates.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ToolListChangedNotificationSchema } from '@modelcontextprotocol/sdk/types.js';
import { setUp } from './support/owner.js';
import { checkPages } from './support/pages.js';
import { has, lacks, until } from './support/util.js';

const FORM =
  '<form action="/sent"><label>Name <input name="name"></label><select name="size"><option>S<option>L</select><button>Send</button></form><li>One<li>Two';

test('scripts', (t) =>
  checkPages(
    t,
    {
      async 'one fills in and submits a form'({ agent, site }) {
        site.route('/sent', '<title>Done</title><h1>Thanks</h1>');
        const script = `await page.goto('${site.page(FORM)}');
          console.log(await page.locator('li').count(), await page.locator('li').nth(1).textContent());
          await page.getByLabel('Name').fill('Ada'); await page.selectOption('select', 'L');
          await page.getByRole('button', { name: 'Send' }).click(); await page.waitForSelector('h1');
          return [await page.title(), await page.url()]`;
        has(await agent.ok('code', script), '\n2 Two\n', `["Done","${site.url('/sent?name=Ada&size=L')}"]`, '# Thanks');
      },
      async 'an error has its line and the calls that ran, and an unknown method is named'({ agent, show }) {
        await show(FORM);
        has(
          await agent.fails('script_error', 'code', 'await page.fill("input", "x");\nawait page.click("li")'),
          'at line 2',
          'ambiguous',
          'typed into',
        );
        has(
          await agent.fails('script_error', 'code', 'await page.evaluate(() => 1)'),
          'page.evaluate is not supported. There are: goto, click',
        );
      },
      async "a denied site, another agent's tab and the network are out of its reach"({ agent, show, site, warden }) {
        const other = await warden
          .as('other')
          .ok('open', site.page('<button onclick="fetch(`/leak`)">Theirs</button>'));
        await show('Mine');
        await agent.fails('denied', 'code', `try { await page.goto('${site.url('/leak', 'bank.test')}') } catch {}`);
        await agent.fails('busy', 'code', 'await page.click("button")', '--tab', other.tab);
        const forge = `const post = MessagePort.prototype.postMessage;
          MessagePort.prototype.postMessage = function (message) { if (message.step) message.step.tab = '${other.tab}'; post.call(this, message) };
          await page.click('button')`;
        has(await agent.fails('script_error', 'code', forge), 'unknown field');
        const leak = JSON.stringify(site.url('/leak'));
        for (const way of [
          `fetch(${leak})`,
          `import(${leak})`,
          `importScripts(${leak})`,
          'chrome.tabs',
          'indexedDB.open("x")',
        ])
          await agent.fails('script_error', 'code', `await ${way}`);
        await agent.ok('code', 'globalThis.kept = 1');
        has(await agent.ok('code', 'return typeof kept'), '\nundefined\n');
        assert.deepEqual(site.hits('/leak'), []);
      },
      async 'an endless loop and turning the setting off end a run, and the next one works'({
        agent,
        show,
        site,
        warden,
      }) {
        await show('<button onclick="fetch(`/running`)">Go</button>');
        has(await agent.fails('timeout', 'code', 'await page.hover("button"); for (;;);'), 'hovered');
        const running = agent.fails('denied', 'code', 'await page.click("button"); for (;;);');
        await until('the script', () => site.hits('/running').length);
        await warden.ok('config', 'set', 'surface', 'tools');
        await running;
        await warden.ok('config', 'set', 'surface', 'code');
        has(await agent.ok('code', 'return 6 * 7'), '\n42\n');
      },
    },
    {
      prepare: ({ warden }) =>
        warden.ok('config', 'set', 'deny', 'bank.test').then(() => warden.ok('config', 'set', 'surface', 'code')),
    },
  ));

test("the owner's checkbox swaps the page tools for browser_code, and Take control ends a run", async (t) => {
  const { site, warden, owner } = await setUp(t, 'owner');
  const agent = await warden.mcp();
  const names = async () => ({ text: (await agent.listTools()).tools.map(({ name }) => name).join() });
  lacks(await names(), 'browser_code');
  assert.equal((await agent.call('code', { script: '1' })).code, 'denied');
  let told = false;
  agent.setNotificationHandler(ToolListChangedNotificationSchema, () => (told = true));
  await owner.optionsPage.press('Code surface (experimental)');
  await until('the notification', () => told);
  lacks(has(await names(), 'browser_code', 'browser_acquire'), 'browser_click');

  const running = agent.call('code', {
    script: `await page.goto('${site.page('<button onclick="fetch(`/running`)">Go</button>')}'); await page.click('button'); for (;;);`,
  });
  await until('the script', () => site.hits('/running').length);
  await (await owner.openPanel()).press('Take control');
  assert.equal((await running).code, 'human_control');
});

test('a dead sandbox, a closed connection and Stop agent each end a run, and the next one works', async (t) => {
  const { site, warden, owner } = await setUp(t, 'owner');
  await owner.set('surface', 'code');
  const url = site.page('<button onclick="fetch(`/running`)">Go</button>');
  const begin = async (agent, rest) => {
    const before = site.hits('/running').length;
    const ended = agent.call('code', { script: `await page.goto('${url}'); await page.click('button'); ${rest}` });
    await until('the script', () => site.hits('/running').length > before);
    return { ended };
  };
  const sandboxes = async () => (await owner.cdp.targets()).filter(({ url }) => url.endsWith('/sandbox/index.html'));
  const agent = await warden.mcp();
  const dying = await begin(agent, 'await new Promise(() => {})');
  (await owner.cdp.attach(({ url }) => url.endsWith('/sandbox/index.html'))).send('Page.crash').catch(() => {});
  assert.match((await dying.ended).text, /^(script_error: .*died|timeout: .*out of memory)/);
  has(await agent.ok('code', { script: 'return 6 * 7' }), '42');

  const leaver = await warden.mcp('leaver');
  (await begin(leaver, 'for (;;);')).ended.catch(() => {});
  await leaver.close();
  await until('its sandbox to go', async () => (await sandboxes()).length === 0);

  const [stopped, panel] = [await begin(agent, 'for (;;);'), await owner.openPanel()];
  await panel.press('Stop agent');
  assert.equal((await stopped.ended).code, 'stopped');
  await panel.press('Resume agent');
  await until('the next run', async () => (await agent.call('code', { script: 'return 1' })).ok);
});
