// The tracker, in the page's own world.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { open } from './support/reader.js';

/** Runs in the page. Gives the name under which a timer shows in the stack of its callback. */
function timerName(delayMs) {
  return new Promise((resolve) => setTimeout(() => resolve(/tabwarden\w*Timer/.exec(new Error().stack)[0]), delayMs));
}

test('it adds no global, and a second run changes nothing', async () => {
  const page = await open('', { tracker: false });
  const globals = () => page.inPage('Object.getOwnPropertyNames(window)');
  const before = await globals();
  await page.addTracker();
  assert.deepEqual(await globals(), before);
  await page.inPage('{ window.first = setTimeout }');
  await page.addTracker('?again');
  assert.equal(await page.inPage('setTimeout === first'), true);
});

test('timers keep their name and arguments, and can be cleared', async () => {
  const page = await open('');
  const run = () =>
    new Promise((resolve) => {
      clearTimeout(setTimeout(resolve, 0, 'cleared'));
      setTimeout((...args) => resolve([setTimeout.name, ...args]), 1, 'a', 'b');
    });
  assert.deepEqual(await page.inPage(run), ['setTimeout', 'a', 'b']);
});

test('a stack tells whether an action is behind a timer', async () => {
  const page = await open('');
  await page.beginAction();
  assert.equal(await page.inPage(timerName, 0), 'tabwardenTimer');
  await page.endAction();
  assert.equal(await page.inPage(timerName, 0), 'tabwardenBackgroundTimer');
});

test('a kind of timer that keeps running is not the action’s', async () => {
  const page = await open('');
  await page.beginAction();
  for (let run = 0; run < 3; run++) assert.equal(await page.inPage(timerName, 25), 'tabwardenTimer');
  assert.equal(await page.inPage(timerName, 25), 'tabwardenBackgroundTimer');
});

test('a long timer and a cleared one are not waited for', async () => {
  const page = await open('');
  await page.beginAction();
  await page.inPage('setTimeout(() => {}, 600_000); clearTimeout(setTimeout(() => {}, 900))');
  assert.equal(await page.untilQuiet(0), null);
});

test('a field may take its text in one piece only if nothing could tell', async () => {
  const page = await open(`<input id="plain" oninput=""><input id="own" onkeyup=""><p id="p"><input id="around"></p>
    <input id="short" maxlength="2"><script>p.addEventListener('keydown', () => {})</script>`);
  assert.equal(await page.selectIfKeysAreIgnored('#plain', 4), true);
  for (const id of ['own', 'around', 'short']) assert.equal(await page.selectIfKeysAreIgnored(`#${id}`, 4), false, id);
  await page.inPage("addEventListener('keypress', () => {})");
  assert.equal(await page.selectIfKeysAreIgnored('#plain', 4), false);
});

test('without a tracker, every field takes keys', async () => {
  assert.equal(await (await open('<input>', { tracker: false })).selectIfKeysAreIgnored('input', 4), false);
});
