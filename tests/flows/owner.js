// The owner teaches a task with the real mouse and keys, runs flows from the panel, and approves one as a pass.

import assert from 'node:assert/strict';
import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkAccessibility, pressOnStrip, readStrip, stripShows } from '../support/hands.js';
import { has, lacks, until } from '../support/util.js';
import { getPass } from '../unattended/support.js';
import { param, stall, startShop, textOfFlow, writeFlow, writeOrderFlow } from './shop.js';

/** Clicks with the real mouse on the middle of an element of the page in front. */
async function clickOn(owner, url, selector) {
  const middle = (selector) => {
    const { x, y, width, height } = document.querySelector(selector).getBoundingClientRect();
    return [x + width / 2, y + height / 2];
  };
  await owner.clickAt(url, ...(await owner.inPage(url, middle, selector)));
}

async function beginTeaching({ owner, panel }, url) {
  await owner.chrome((url) => chrome.tabs.create({ url }), url);
  await until('the page', async () => (await owner.tabAt(url)).status === 'complete');
  await panel.press('Teach a task');
  await stripShows(owner, url, 'Recording');
}

async function saveLesson({ owner, panel, hand }, name) {
  await panel.eval('lesson.querySelector("[required]").scrollIntoView({ block: "center" })');
  await hand.hover('Save flow');
  await hand.moveTo(
    await panel.eval('(({ x, y }) => [x + 20, y + 10])(lesson.querySelector("[required]").getBoundingClientRect())'),
  );
  await owner.xdotool('click', 1, 'type', `${name}\n`);
  await until('the flow', () => panel.eval('lesson.querySelector("form") === null'));
  await hand.leave();
}

export const ownerChecks = {
  async 'a job taught with the real mouse and keys replays in a managed profile'(world) {
    const { agent, site, owner, panel, warden } = world;
    const shop = startShop(site);
    await beginTeaching(world, shop.url);
    await clickOn(owner, shop.url, '[value=Teapot]');
    const checkout = `${shop.url}/checkout?item=Teapot`;
    await stripShows(owner, checkout, 'Recording');
    await owner.killWorker();
    await clickOn(owner, checkout, '[name=note]');
    await owner.xdotool('type', 'For Anx\bn\tF');
    await panel.shows('Choose “France”');
    await clickOn(owner, checkout, '[name=gift]');
    await clickOn(owner, checkout, 'button');
    const receipt = `${shop.url}/orders/1`;
    await stripShows(owner, receipt, 'Recording');
    lacks(
      JSON.stringify([await agent.ok('tabs'), await warden.ok('profile', 'ls'), await warden.audit()]),
      'shop.test',
    );
    lacks((await readStrip(owner, owner.ownPage)).text, 'Recording');
    await pressOnStrip(owner, receipt, 'Finish');

    await panel.shows('Steps to keep');
    has(await panel.text(), 'Click “Add”, in the row of “Teapot”', 'Type “For Ann” into “Note”');
    await checkAccessibility(panel);
    for (const box of ['Tick “Gift wrap”', 'Teapot', 'For Ann']) await panel.press(box);
    await saveLesson(world, 'taught job');
    await warden.ok('profile', 'new', 'robot');
    await agent.ok('flow', 'run', 'taught-job', 'item=Mug', 'note=For Bob', '--profile', 'robot');
    assert.deepEqual(shop.orders, [
      { item: 'Teapot', note: 'For Ann', country: 'France', gift: 'on' },
      { item: 'Mug', note: 'For Bob', country: 'France' },
    ]);
  },

  async 'teaching follows frames, popups, dialogs and uploads, and never has a password'(world) {
    const { agent, site, owner, panel, warden } = world;
    const tell = (what) => `fetch('/taught?' + ${what})`;
    const frame = site.page(
      `<button style="position: fixed; inset: 0; width: 100%" onclick="${tell(`'framed'`)}">Pay</button>`,
      'pay.test',
    );
    const popup = site.page(`<button onclick="${tell(`'popup'`)}.then(() => window.close())">Agree</button>`);
    const url =
      site.page(`<iframe src="${frame}"></iframe><p><button id="terms" onclick="window.open('${popup}')">Terms</button>
      <button id="erase" onclick="confirm('Sure?') && ${tell(`'erased'`)}">Erase</button><input type="password" aria-label="PIN">
      <input type="file" aria-label="Scan" onchange="${tell('files[0].name')}">`);
    const deeds = () => site.hits('/taught').map(({ query }) => [...query.keys()][0]);
    const [taughtFile, otherFile] = ['a.txt', 'b.txt'].map((name) => join(warden.scratch, name));
    for (const path of [taughtFile, otherFile]) writeFileSync(path, 'x');
    await beginTeaching(world, url);
    await clickOn(owner, url, '[type=password]');
    await owner.xdotool('type', 'hunter2');
    await owner.pointAt(url, 100, 190);
    await owner.xdotool('mousemove_relative', '--', 0, -100, 'sleep', 0.3, 'click', 1);
    await panel.shows('Click “Pay”');
    await clickOn(owner, url, '#terms');
    await stripShows(owner, popup, 'Recording');
    await clickOn(owner, popup, 'button');
    await until('the popup to close', async () => (await owner.activeUrl()) === url);
    // Chrome's dialog and its file chooser are no part of the page, so the debugger stands in for the hand there.
    const page = await owner.page(url);
    await page.send('Page.enable');
    await clickOn(owner, url, '#erase');
    await until('the dialog', () => page.send('Page.handleJavaScriptDialog', { accept: true }).catch(() => null));
    const { result } = await page.send('Runtime.evaluate', { expression: 'document.querySelector("[type=file]")' });
    await page.send('DOM.setFileInputFiles', { objectId: result.objectId, files: [taughtFile] });
    await panel.shows('the file a.txt');
    await panel.press('Finish');
    await panel.shows('Steps to keep');
    lacks(JSON.stringify(await owner.chrome(() => chrome.storage.session.get())), 'hunter2');
    await panel.press('Fill in “PIN” from a stored secret, or ask you to');
    await saveLesson(world, 'desk');
    has(textOfFlow(warden, 'desk'), 'frame="pay.test/*"', param('file'));

    await warden.ok('config', 'set', 'folders', warden.scratch);
    await agent.ok('flow', 'run', 'desk', `file=${otherFile}`, '--profile', 'default');
    assert.deepEqual(deeds(), ['framed', 'popup', 'erased', 'a.txt', 'framed', 'popup', 'erased', 'b.txt']);
  },

  async 'a button that comes with the pointer, a slider and a backdrop are taught too'(world) {
    const { agent, site, owner, panel } = world;
    const url = site.page(`<style>li button { visibility: hidden } li:hover button { visibility: visible }</style>
      <ul><li><span>Milk</span> <button onclick="fetch('/rare?erased')">×</button></ul>
      <div style="width: 200px" id="track" onpointerdown="if (event.target == this) knob.ariaValueNow = 2"><div role="slider" id="knob" tabindex="0" aria-label="Volume"
        aria-valuenow="0" style="width: 9px; height: 20px" onkeydown="if (event.key == 'ArrowRight') fetch('/rare?' + ++ariaValueNow)"></div></div>
      <button id="menu" onclick="veil.hidden = false">Menu</button><div id="veil" hidden onclick="hidden = true" style="position: fixed; inset: 0"></div>`);
    await beginTeaching(world, url);
    for (const selector of ['li button', '#track', '#menu', '#veil']) await clickOn(owner, url, selector);
    await panel.shows('Press Escape');
    await panel.press('Finish');
    await panel.shows('Steps to keep');
    await saveLesson(world, 'rare');
    await agent.ok('flow', 'run', 'rare', '--profile', 'default');
    assert.deepEqual(
      site.hits('/rare').map(({ query }) => [...query.keys()][0]),
      ['erased', 'erased', '1', '2'],
    );
  },

  async 'the panel runs a flow with a form for its parameters, and waits at a handoff'({ site, panel, warden }) {
    const shop = startShop(site);
    writeOrderFlow(warden, 'from-panel', shop);
    appendFileSync(join(warden.home, 'flows/from-panel.flow'), 'handoff "Check the receipt"\nsnapshot --find placed\n');
    await panel.press('Run: from-panel');
    await checkAccessibility(panel);
    await panel.press('Run', 'from-panel');
    await panel.shows('item is empty');
    await panel.eval('Object.assign(flows.querySelector("[name=item]"), { value: "Mug" })');
    await panel.press('Run', 'from-panel');
    await panel.shows('Check the receipt');
    await panel.press('Return to agents');
    await panel.shows('Order 1 was placed');
    assert.deepEqual(shop.log(), ['Mug/']);
    await warden.as('panel').ok('close');
  },

  async 'a flow in a pass runs as approved, gives only its outputs, and opens its site to nothing else'(world) {
    const { agent, site, owner, panel, warden } = world;
    const shop = startShop(site, 'bank.test');
    writeOrderFlow(warden, 'allowed', shop);
    const asked = agent.ok('pass', 'Order a mug', '--flows', 'allowed');
    await panel.shows(`Click “Add”, in the row of “${param('item')}”`);
    has(await panel.text(), 'on bank.test');
    await panel.press('Approve');
    has(await asked, 'run the flows allowed');

    const run = ['flow', 'run', 'allowed', 'item=Mug'];
    const reply = await agent.ok(...run, 'note=One');
    has(reply, 'Total: 3 €');
    lacks(JSON.stringify(reply), 'Card on file', '/orders/', 'was placed');
    assert.deepEqual((await agent.ok('tabs')).tabs, []);
    has(await agent.fails('denied', 'open', shop.url), 'outside your pass');
    shop.items.push('Mug');
    lacks(await agent.fails('ambiguous', ...run, 'note=Two'), 'Teapot', '€', 'button "Add"');
    shop.items.pop();

    // While it runs, its tab is there, and of no use to the agent.
    const resume = stall(shop, () => true);
    const running = agent.start([...run, 'note=Three']);
    await until('the order', () => shop.orders.length === 2);
    const [{ name: tab, url }] = (await agent.ok('tabs')).tabs;
    assert.equal(url, new URL(shop.url).origin);
    running.kill('SIGKILL');
    await running.done;
    has(await agent.fails('denied', 'snapshot', '--tab', tab), 'only for the flow');
    has(await agent.fails('denied', ...run, 'note=Three', '--from', 5, '--tab', tab), 'whole and in order');
    resume();

    writeOrderFlow(warden, 'other', shop);
    await agent.fails('denied', 'flow', 'run', 'other', 'item=Mug', 'note=x');
    writeFlow(warden, 'allowed', `open ${shop.url}`, 'snapshot');
    has(await agent.fails('denied', 'flow', 'run', 'allowed'), 'not the text that the owner approved');
    await getPass(agent, panel, '--flows', 'allowed');
    has(await agent.ok('flow', 'run', 'allowed'), 'Teapot');
    await owner.set('deny', 'bank.test');
    has(await agent.fails('denied', 'flow', 'run', 'allowed'), 'deny list');
    await owner.set('deny', '');
    await agent.ok('pass', '--end');
    assert.deepEqual(shop.log(), ['Mug/One', 'Mug/Three']);
  },
};
