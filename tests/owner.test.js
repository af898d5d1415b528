// The owner's hands and buttons, in a headed Chromium with a real mouse and keyboard.

import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { pressOnStrip, readStrip } from './support/hands.js';
import { setUp } from './support/owner.js';
import { has, lacks, until } from './support/util.js';

const ESSAY = `<textarea id="essay" aria-label="Essay" onkeydown="" oninput="if (value.length === 20) fetch('/begun')"></textarea>
  <p style="height: 3000px">Text</p><script>const keysDown = new Set();
  onkeydown = ({ code }) => { keysDown.add(code) }; onkeyup = ({ code }) => { keysDown.delete(code) }</script>`;

async function agentAtWork(t, html = ESSAY) {
  const world = await setUp(t, 'owner');
  const [url, ann] = [world.site.page(html), world.warden.as('ann')];
  await ann.ok('open', url, '--name', 'desk');
  const driver = async () => (await world.warden.as('onlooker').tab('desk')).driver;
  const driverBecomes = (name) => until(`${name} to drive`, async () => (await driver()) === name);
  return { ...world, url, ann, driver, driverBecomes };
}

test("a real click ends an agent's typing; the hold outlasts a reload and the worker; the agent resumes first", async (t) => {
  const { site, warden, owner, url, ann, driver } = await agentAtWork(t);
  await warden.as('bob').fails('busy', 'acquire', '--tab', 'desk');
  await owner.showTab(url);
  await owner.pointAt(url, 600, 400);
  const typing = ann.fails('human_control', 'type', 'e1', 'x'.repeat(3000));
  await until('typing to begin', () => site.hits('/begun').length);
  await owner.xdotool('click', 1);
  assert.equal(has(await typing, 'the owner has desk', 'number 1 in its queue', 'cut off').status, 2);
  await until('the last key to be up', () => owner.inPage(url, 'keysDown.size === 0'));
  assert.ok((await owner.inPage(url, 'essay.value.length')) < 3000);

  await owner.inPage(url, 'history.pushState(0, "", "?owner-only"); console.log("owner-only"); fetch("/owner-only")');
  await owner.xdotool('key', 'F5');
  await until('the reload', () => site.requests.some(({ query }) => query.has('owner-only')));
  await owner.killWorker();
  for (const verb of ['snapshot', 'screenshot', 'console', 'network', 'close']) await ann.fails('human_control', verb);
  lacks(await ann.ok('tabs'), 'owner-only');
  assert.deepEqual([await driver(), (await ann.tab('desk')).queue], ['human', ['ann', 'bob']]);

  const resumed = ann.ok('acquire', '--wait');
  await pressOnStrip(owner, `${url}?owner-only`, 'Return to agents');
  has(await resumed, 'textbox "Essay"');
  has(await ann.ok('type', 'role=textbox', 'again'), 'value="again"');
  lacks(await ann.ok('console'), 'owner-only');
  lacks(await ann.ok('network'), '/owner-only');
});

test('a real key ends a drag, and leaves no button down', async (t) => {
  const slowly = 'for (const end = Date.now() + 300; Date.now() < end; );';
  const html = `<p onpointerdown="window.down = true; fetch('/begun')">Knob</p><p>Slot</p><script>onpointerup = () => { down = false }; onpointermove = () => { if (window.down) { ${slowly} } }</script>`;
  const { site, owner, url, ann } = await agentAtWork(t, html);
  await owner.showTab(url);
  const dragging = ann.fails('human_control', 'drag', 'text=Knob', 'text=Slot');
  await until('the drag to begin', () => site.hits('/begun').length);
  await owner.xdotool('key', 'a');
  await dragging;
  await until('the button to be up', () => owner.inPage(url, 'down === false'));
});

test("scrolling and looking don't take control; the address bar does; input in a free tab keeps agents out", async (t) => {
  const { site, owner, url, ann, driver, driverBecomes } = await agentAtWork(t);
  await owner.showTab(url);
  await owner.pointAt(url, 600, 400);
  await owner.xdotool('click', 5, 'click', 5, 'key', 'Next', 'key', 'Shift_L');
  await until('the scroll', () => owner.inPage(url, 'scrollY > 300'));
  await ann.ok('type', 'e1', 'still mine');
  assert.equal(await driver(), 'ann');

  await owner.set('deny', 'bank.test');
  const bank = site.page('<h1>My balance</h1>', 'bank.test');
  await owner.inAddressBar('type', '--delay', 5, `${bank}\n`);
  await driverBecomes('human');
  await until('the owner to get there', async () =>
    (await owner.tabs()).some((tab) => tab.url === bank && tab.title === 'Test'),
  );

  const free = site.page('<p>Free</p>');
  const { tab } = await ann.ok('open', free, '--new');
  await ann.ok('release');
  await owner.showTab(free);
  await owner.clickAt(free, 600, 400);
  await until('the click to count', async () => (await ann.run('snapshot', '--tab', tab)).code === 'busy');
});

test('the strip is in no snapshot or screenshot, covers no target, and only the owner can press it', async (t) => {
  const html =
    '<body style="background: #fff"><div onclick="document.title += 1" style="position: fixed; inset: auto 40% 10px; height: 45px">Under</div>';
  const { owner, url, ann, driver, driverBecomes } = await agentAtWork(t, html);
  await owner.showTab(url);
  await until('the strip', async () => (await readStrip(owner, url)).text.includes('ann is using this tab'));
  for (const verb of ['snapshot', 'read']) lacks(await ann.ok(verb), 'Take control');
  await ann.fails('not_found', 'click', 'text=Take control');
  const darkPixels = async (base64) => {
    const image = await createImageBitmap(new Blob([Uint8Array.from(atob(base64), (char) => char.charCodeAt(0))]));
    const context = new OffscreenCanvas(image.width, image.height).getContext('2d');
    context.drawImage(image, 0, 0);
    return context.getImageData(0, 0, image.width, image.height).data.filter((value) => value < 100).length / 3;
  };
  assert.ok((await owner.chrome(darkPixels, readFileSync((await ann.ok('screenshot')).path, 'base64'))) < 500);

  has(await ann.ok('click', 'e1'), 'title="Test1"');
  await ann.ok('click', (await readStrip(owner, url))['Stop agent'].map(Math.round).join(','));
  for (const keys of ['Tab Enter', 'Tab Enter', 'Shift+Tab Space']) await ann.ok('press', keys);
  await owner.inPage(url, 'const strip = document.querySelector("tabwarden-strip"); strip.click(); strip.shadowRoot');
  assert.equal(await driver(), 'ann');

  await pressOnStrip(owner, url, 'Take control');
  await driverBecomes('human');
  await pressOnStrip(owner, url, 'Return to agents');
  await driverBecomes('ann');
  await pressOnStrip(owner, url, 'Stop agent');
  await until('the stop', async () => (await ann.run('snapshot')).code === 'stopped');
});

test('Stop agent binds every name of its process, in every profile, until Resume agent', async (t) => {
  const { site, warden, owner } = await setUp(t, 'owner');
  const [agent, url] = [await warden.mcp('crew'), site.page('Hi')];
  const { tab } = await agent.ok('open', { url, agent: 'scout' });
  const waiting = agent.call('wait', { text: 'never', agent: 'scout' });
  const panel = await owner.openPanel();
  await panel.press('Stop agent', tab);
  assert.equal((await waiting).code, 'stopped');
  await owner.killWorker();
  for (const more of [{}, { agent: 'another' }, { profile: 'escape', new: true }])
    assert.equal((await agent.call('open', { url, ...more })).code, 'stopped');
  assert.equal((await warden.tab(tab)).driver, 'human');
  await panel.press('Resume agent', tab);
  await until('the agent to resume', async () => (await agent.call('snapshot', { agent: 'scout' })).ok);
  await until('the other profile to know', async () => (await agent.call('open', { url, profile: 'escape' })).ok);
});

test("the keyboard shortcut, and Cancel on Chrome's bar, stop all agents", async (t) => {
  const { site, owner, url, ann, warden } = await agentAtWork(t);
  const panel = await owner.openPanel({ width: 90 });
  const allStop = async (act) => {
    await until('all to stop', async () => (await act().then(() => ann.run('snapshot'))).code === 'stopped');
    await warden.as('newcomer').fails('stopped', 'open', site.page('Hi'));
    await panel.press('Resume all');
    await until('all to resume', async () => (await ann.run('snapshot')).ok);
  };
  await owner.showTab(owner.ownPage);
  await allStop(() => owner.xdotool('key', 'alt+shift+s'));
  // Alt+Shift+A is Chrome's own shortcut to its bars; the first control in this one is Cancel.
  await allStop(() => owner.xdotool('key', 'alt+shift+a', 'key', 'space'));
  assert.equal((await owner.tabAt(url)).url, url);
});

test('a shared tab exists for agents until it is taken back, and close only unshares it', async (t) => {
  const { warden, owner } = await setUp(t, 'owner', { ask: true });
  const panel = await owner.openPanel();
  const share = async () => {
    await panel.press('Share this tab');
    return (await until('the shared tab', async () => (await warden.ok('tabs')).tabs[0])).name;
  };
  let tab = await share();
  has(await warden.fails('read_first', 'type', 'css=#note', 'hi', '--tab', tab), 'own page');
  await warden.ok('type', 'css=#note', 'hi');
  has(await warden.ok('close'), 'no longer shared');
  assert.equal(await owner.inPage(owner.ownPage, 'note.value'), 'hi');
  await until("the tab to leave the agent's group", async () => (await owner.tabAt(owner.ownPage)).groupId === -1);
  tab = await share();
  await warden.ok('snapshot', '--tab', tab);
  await panel.press('Stop sharing', tab);
  await until('the tab to be gone', async () => (await warden.run('snapshot', '--tab', tab)).code === 'no_tab');
});

test("an agent's tabs are in a group of its name, and none is left behind", async (t) => {
  const { site, owner, ann, warden } = await agentAtWork(t);
  const groups = async () => (await owner.chrome(() => chrome.tabGroups.query({}))).map(({ title }) => title).join();
  await ann.ok('open', site.page('Two'), '--new');
  await warden.as('bob').ok('open', site.page('Three'));
  await until('two groups', async () => (await groups()).split(',').sort().join() === '◆ ann,◆ bob');
  for (const { name, driver } of (await warden.ok('tabs')).tabs) await warden.as(driver).ok('close', '--tab', name);
  assert.equal(await groups(), '');
});

test('a lease under hold outlasts the worker, and a stop made without the hub reaches other profiles', async (t) => {
  const { site, warden, owner, ann, driver } = await agentAtWork(t);
  await warden.ok('profile', 'new', 'other');
  await warden.as('bob').fails('busy', 'acquire', '--tab', 'desk');
  const holder = ann.start(['hold', '--', 'sh', '-c', 'while [ ! -e done ]; do sleep 0.05; done']);
  await until('the hold', async () => (await warden.audit('--agent', 'ann')).some(({ verb }) => verb === 'acquire'));
  await owner.set('lease-seconds', 4);
  await ann.ok('wait', '--timeout', 0);
  await sleep(4500);
  await owner.killWorker();
  await ann.ok('snapshot');
  assert.equal(await driver(), 'ann');
  writeFileSync(join(warden.scratch, 'done'), '');
  await holder.done;

  const panel = await owner.openPanel();
  await warden.ok('quit');
  await panel.shows('The hub is not running');
  await panel.press('Stop all');
  await ann.fails('stopped', 'tabs');
  await ann.fails('stopped', 'open', site.page('Hi'), '--new', '--profile', 'other');
});

test('Take control works without the hub, and is recorded later', async (t) => {
  const { warden, owner, ann } = await agentAtWork(t);
  const panel = await owner.openPanel();
  await warden.ok('quit');
  await panel.shows('The hub is not running');
  await panel.press('Take control');
  await panel.shows('You have control');
  await owner.killWorker();
  await ann.fails('human_control', 'snapshot');
  await until('the record', async () => (await warden.audit()).filter(({ verb }) => verb === 'taken').length === 1);
});
