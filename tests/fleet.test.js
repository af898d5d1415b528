// Managed profiles, the manifest, and rest.

import assert from 'node:assert/strict';
import { chmodSync, existsSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { setUp, startDisplay, startOwner } from './support/owner.js';
import { descendantsOf, has, lacks, processes, until } from './support/util.js';

const stateBecomes = (warden, tab, state) =>
  until(`${tab} to be ${state}`, async () => (await warden.tab(tab)).state === state);
const profileNamed = async (warden, name) =>
  (await warden.ok('profile', 'ls')).profiles.find((profile) => profile.name === name);

/** A login whose cookie has no expiry. */
function addLogin(site) {
  site.route('/login', ({ query }, response) =>
    response.writeHead(302, { 'set-cookie': `user=${query.get('user')}`, location: '/me' }).end(),
  );
  site.route(
    '/me',
    ({ headers }) =>
      `<h1>${headers.cookie ?? 'nobody'}</h1><form action="/login"><input name="user" aria-label="User" style="position: fixed; left: 0; top: 0; width: 50%; height: 50%"></form>`,
  );
}

test('two profiles stay logged in as different users, after quit and after the hub is killed', async (t) => {
  const { site, warden } = await setUp(t);
  addLogin(site);
  for (const user of ['ann', 'bob'])
    await warden.as(user).ok('open', site.url(`/login?user=${user}`), '--profile', user, '--new', '--name', `${user}s`);
  await warden.as('cy').fails('busy', 'acquire', '--tab', 'anns');
  await warden.as('cy').ok('release', '--tab', 'anns');
  for (const restart of [() => warden.ok('quit'), () => warden.kill('hub')]) {
    const browsers = warden.browserPids(/./);
    await restart();
    await until('no browser to outlive its hub', () => !processes().some(({ pid }) => browsers.includes(pid)));
    const listed = (await warden.ok('tabs')).tabs.map(({ name, profile, state, url }) => [name, profile, state, url]);
    assert.deepEqual(
      listed,
      ['ann', 'bob'].map((user) => [`${user}s`, user, 'saved', site.url('/me')]),
    );
    const before = site.hits('/me').length;
    for (const user of ['ann', 'bob'])
      lacks(has(await warden.as(user).ok('snapshot'), 'loaded anew', `# user=${user}`), '[e1 ');
    assert.equal(site.hits('/me').length, before + 2, 'Chrome restored tabs by itself');
  }
});

test('a hold and its queue outlast quit, and rm refuses meanwhile', async (t) => {
  const { site, warden } = await setUp(t);
  await warden.ok('open', site.page('Hi'), '--name', 'desk');
  await warden.fails('human_control', 'handoff', 'Log in');
  await warden.as('bob').fails('human_control', 'acquire', '--tab', 'desk');
  await warden.ok('quit');
  await warden.fails('human_control', 'snapshot');
  const { driver, queue, state } = await warden.tab('desk');
  assert.deepEqual([driver, queue, state], ['human', ['cli', 'bob'], 'saved']);
  await warden.fails('human_control', 'profile', 'rm', 'default');
});

test('profiles are made, checked, limited, stopped and removed', async (t) => {
  const { site, warden } = await setUp(t);
  const url = site.page('Hi');
  const { profile: picked } = await warden.ok('profile', 'new');
  for (const name of ['../up', 'a b', '.hidden', picked.toUpperCase()])
    await warden.fails('bad_request', 'profile', 'new', name);
  has(await warden.fails('bad_request', 'open', url, '--profile', 'typo'), `The profiles are ${picked}`);
  await warden.ok('config', 'set', 'max-browsers', 1);
  await warden.ok('config', 'set', 'max-tabs', 1);
  const opening = warden.ok('open', url);
  await until(
    'the browser to show as starting',
    async () => (await profileNamed(warden, 'default')).state === 'starting',
  );
  const { tab } = await opening;
  assert.equal(has(await warden.fails('full', 'open', url, '--new'), `Close one of ${tab}`).status, 3);
  has(await warden.fails('full', 'open', url, '--profile', picked), 'default', 'profile stop');
  await warden.ok('profile', 'stop', 'default');
  await warden.ok('open', url, '--profile', picked);
  await warden.ok('profile', 'rm', picked);
  assert.deepEqual(
    [picked, 'default'].map((name) => existsSync(join(warden.home, 'profiles', name))),
    [false, true],
  );
  assert.deepEqual(
    (await warden.ok('tabs')).tabs.map(({ name }) => name),
    [tab],
  );
});

test('a browser killed in mid-call, a launch that fails, and a page that fails lose nothing', async (t) => {
  const { site, warden } = await setUp(t);
  let broken = false;
  site.route('/slow', () => {});
  const url = site.route('/desk', (_, response) =>
    broken ? void response.destroy() : '<button onclick="fetch(`/slow`)">Go</button>',
  );
  await warden.ok('open', url, '--name', 'desk');
  const waiter = warden.as('bob').fails('crashed', 'acquire', '--tab', 'desk', '--wait');
  await until('the waiter', async () => (await warden.tab('desk')).queue.length);
  const caller = warden.fails('crashed', 'click', 'e1');
  await until('the click', () => site.hits('/slow').length);
  process.kill(warden.browserPids(/--headless/)[0], 'SIGKILL');
  await Promise.all([waiter, caller]);

  const faulty = join(warden.scratch, 'faulty');
  writeFileSync(faulty, '#!/bin/sh\necho "libfoo is missing" >&2\nexit 3\n');
  chmodSync(faulty, 0o755);
  has(
    await warden.as('bob', { TABWARDEN_BROWSER: faulty }).fails('unavailable', 'snapshot', '--tab', 'desk'),
    'libfoo is missing',
  );
  assert.match((await profileNamed(warden, 'default')).problem, /libfoo/);
  broken = true;
  await warden.as('bob').fails('navigation_failed', 'snapshot', '--tab', 'desk');
  assert.equal((await warden.tab('desk')).url, url);
  broken = false;
  has(await warden.as('bob').ok('open', url, '--tab', 'desk'), 'button "Go"');
});

test('a handoff in a headless profile is completed through the panel, and the agent resumes', async (t) => {
  const { site, warden, owner } = await setUp(t, 'owner');
  addLogin(site);
  const panel = await owner.openPanel({ width: 900 });
  await panel.eval('profileName.value = "shop"');
  await panel.press('New profile');
  await until('the profile', () => profileNamed(warden, 'shop'));
  await warden.ok('open', site.page('<h1>Start</h1>'), '--profile', 'shop', '--name', 'desk');
  await warden.fails('human_control', 'handoff', 'Please log in');
  const resumed = warden.ok('acquire', '--wait');
  await panel.shows('Please log in');

  const addressIs = (url) =>
    until(`the address ${url}`, () => panel.eval((url) => document.querySelector('.address input').value === url, url));
  await panel.eval(
    (url) => Object.assign(document.querySelector('.address input'), { value: url }).form.requestSubmit(),
    // In capitals, so that the bar changes once the page is there.
    site.url('/me', 'SITE.TEST'),
  );
  await addressIs(site.url('/me'));
  await panel.press('Back');
  await addressIs(site.url('/page-3'));
  await panel.press('Forward');
  await addressIs(site.url('/me'));
  const { x, y } = await panel.eval('document.querySelector(".picture img").getBoundingClientRect().toJSON()');
  for (const type of ['mousePressed', 'mouseReleased'])
    await panel.send('Input.dispatchMouseEvent', { type, x: x + 30, y: y + 30, button: 'left', clickCount: 1 });
  await panel.send('Input.dispatchKeyEvent', { type: 'keyDown', key: 'a', text: 'a', windowsVirtualKeyCode: 65 });
  await panel.send('Input.insertText', { text: 'da' });
  await panel.send('Input.dispatchKeyEvent', { type: 'keyDown', key: 'Enter', text: '\r', windowsVirtualKeyCode: 13 });
  await until('the login', () => site.hits('/me').some(({ headers }) => headers.cookie));
  lacks(await warden.ok('tabs'), '/me');
  await panel.press('Return to agents');
  await resumed;
  has(await warden.ok('wait', '--text', 'user=ada'), 'waited');
  assert.ok(!JSON.stringify(await warden.audit()).includes('/login'));

  await panel.press('Close browser', 'shop');
  await stateBecomes(warden, 'desk', 'saved');
  await panel.press('Remove', 'shop');
  await panel.press('Yes, remove', 'shop');
  await until('the profile to go', async () => !(await profileNamed(warden, 'shop')));
});

test("several of the owner's browsers have stable names, and an agent never lands in one by chance", async (t) => {
  const { site, warden, owner } = await setUp(t, 'owner');
  const second = await startOwner(t, warden, site, { name: 'second' });
  const url = site.page('Hi');
  has(await warden.fails('bad_request', 'open', url), 'chromium, chromium-2');
  await warden.ok('profile', 'rename', 'chromium-2', 'work');
  await warden.ok('open', url, '--profile', 'work', '--name', 'desk');

  // The other browser's panel can tighten, but not loosen.
  const panel = await owner.openPanel();
  await panel.press('Take control', 'desk');
  await panel.shows('You have control');
  const loosen = async (path) =>
    (await import(path)).request({ name: 'work' }, { do: 'return_to_agents', tab: 'desk' });
  assert.equal((await panel.eval(loosen, '/ui/worker-port.js')).Err.code, 'denied');
  await panel.press('Make default', 'work');

  await second.quit();
  second.ownPage = url;
  await second.launch();
  await until('the default', async () => (await profileNamed(warden, 'work')).default);
  const { state, driver } = await warden.tab('desk');
  assert.deepEqual([state, driver], ['saved', 'human'], "the owner's tab at the same address was adopted");
  assert.equal((await warden.tab((await warden.ok('open', url, '--new')).tab)).profile, 'work');
});

test('an unused tab rests, keeps its form, scroll, refs and dialog, and is tidied away once free', async (t) => {
  const { site, warden, owner } = await setUp(t, 'owner');
  await owner.set('rest-seconds', 1);
  const url = site.page(
    '<input aria-label="Note"><p style="height: 3000px"></p><button onclick="document.title = confirm(scrollY > 0)">Ask</button>',
  );
  const { tab } = await warden.ok('open', url);
  await warden.ok('type', 'e1', 'kept');
  await warden.ok('scroll', 'bottom');
  const panel = await owner.openPanel();
  await until('its picture', () => panel.eval('document.querySelector(".picture img")?.src.length > 1000'));
  await stateBecomes(warden, tab, 'resting');
  await until(
    'the debugger to let go',
    async () => !(await owner.cdp.targets()).find((target) => target.url === url).attached,
  );
  assert.ok(await panel.eval('document.querySelector(".picture img").src.length > 1000'));

  has(await warden.ok('click', 'e2'), 'dialog is open: "true"');
  await sleep(1500);
  has(await warden.ok('dialog', 'accept'), 'title="true"');
  has(await warden.ok('snapshot'), '[e1 textbox "Note" value="kept"]');

  await warden.ok('release');
  await owner.set('close-minutes', 0.02);
  await stateBecomes(warden, tab, 'saved');
  await until('the tab to close', async () => !(await owner.tabs()).some((found) => found.url === url));
  await owner.set('close-minutes', 10);
  has(await warden.ok('snapshot'), 'loaded anew', 'textbox "Note"');
});

test('an idle fleet writes nothing, and an unused managed browser closes', async (t) => {
  const { site, warden } = await setUp(t);
  const { tab } = await warden.ok(
    'open',
    site.page('<script>setInterval(() => { document.title = Date.now() }, 100)</script>'),
  );
  await warden.ok('release');
  await stateBecomes(warden, tab, 'resting');
  const lastWrite = () => statSync(join(warden.home, 'tabwarden.db-wal')).mtimeMs;
  const before = lastWrite();
  await sleep(1500);
  assert.equal(lastWrite(), before);
  await warden.ok('config', 'set', 'close-minutes', 0.02);
  await stateBecomes(warden, tab, 'saved');
  await until('the browser to end', () => warden.browserPids(/./).length === 0);
});

test('login opens an ordinary window whose cookies agents get, and watch opens the panel in its own', async (t) => {
  const { site, warden } = await setUp(t);
  addLogin(site);
  const desktop = warden.as('', { DISPLAY: await startDisplay(t) });
  site.route('/check', '<script>location = `/login?user=webdriver-` + navigator.webdriver</script>');
  const login = desktop.start(['profile', 'login', 'shop', site.url('/check')]);
  await until('the login', () => site.hits('/me').length);
  await warden.fails('human_control', 'open', site.url('/me'), '--profile', 'shop');
  process.kill(descendantsOf(login.pid).find(({ command }) => command.includes('--user-data-dir')).pid, 'SIGINT');
  assert.equal((await login.done).status, 0);
  has(await warden.ok('open', site.url('/me'), '--profile', 'shop'), 'user=webdriver-false');

  has(await warden.fails('unavailable', 'watch'), 'no display');
  has(await desktop.ok('watch'), 'a window of its own');
  lacks(await warden.ok('profile', 'ls'), 'panel');
});
