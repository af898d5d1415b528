// What the reader does for the owner: reports of presses, the strip, and other extensions' frames.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { untilArmed } from '../support/hands.js';
import { open, VIEWPORT } from './support/reader.js';

const STRIP_POINT = { x: VIEWPORT.width / 2, y: VIEWPORT.height - 30 };

test('real presses are reported, but not a script’s, nor keys that only look', async () => {
  const page = await open('<button id="b">Go</button>');
  const presses = await page.recordPresses();
  await page.inPage("b.dispatchEvent(new PointerEvent('pointerdown', { bubbles: true }))");
  for (const key of ['Shift', 'ArrowDown', 'a']) await page.press(key);
  await page.clickAt(await page.aim('button'));
  assert.deepEqual(await presses(), ['key', 'pointer']);
});

test('a press is not dated early when the machine pauses between two readings of its clocks', async () => {
  const page = await open('');
  await page.recordPresses();
  await page.inReader(() => {
    chrome.runtime.sendMessage = async ({ at_ms }) => Object.assign(globalThis, { at_ms });
    performance.now = () => {
      delete performance.now;
      return performance.now() + 60_000;
    };
  });
  const before = Date.now();
  await page.press('a');
  const early = before - (await page.inReader(() => globalThis.at_ms));
  assert.ok(early < 1000, `${early} ms early`);
});

test('the strip is no part of the page for an agent', async () => {
  const page = await open('<p>Text</p>');
  await page.snapshot();
  await page.showStrip({ text: 'Ann is driving' });
  assert.equal(await page.inPage("document.querySelector('tabwarden-strip').checkVisibility()"), true);
  assert.equal(await page.beginAction(), false);
  assert.deepEqual([await page.lines(), await page.find({ css: 'tabwarden-strip' })], [['Text'], []]);
  await page.showStrip(null);
  assert.equal(await page.inPage("document.querySelector('tabwarden-strip')"), null);
});

test("a press on the strip's button is reported as that button", async () => {
  const page = await open('');
  const presses = await page.recordPresses();
  await page.showStrip({ text: '', buttons: [{ label: 'Take control of this tab', button: 'take' }] });
  await untilArmed();
  await page.clickAt({ ...STRIP_POINT, x: STRIP_POINT.x + 200 });
  assert.deepEqual(await presses(), ['take']);
});

test('the strip moves off a target', async () => {
  const page = await open('<button style="position: fixed; inset: auto 0 0; height: 60px">Go</button>');
  const isStrip = ({ x, y }) => document.elementFromPoint(x, y).localName === 'tabwarden-strip';
  await page.showStrip({ text: 'Ann is driving' });
  assert.equal(await page.inPage(isStrip, STRIP_POINT), true);
  assert.equal((await page.at(STRIP_POINT)).name, 'Go');
  assert.equal(await page.inPage(isStrip, STRIP_POINT), false);
});

test("other extensions' frames are kept out until the tab rests", async () => {
  const page = await open('<iframe></iframe><iframe src="chrome-extension://other/menu.html"></iframe>');
  const addOne = `document.body.insertAdjacentHTML('beforeend', '<iframe src="chrome-extension://other/menu.html">')`;
  const count = () => page.inPage("document.querySelectorAll('iframe').length");
  assert.deepEqual([await page.keepForeignFramesOut(), await page.keepForeignFramesOut()], [true, false]);
  assert.equal(await count(), 1);
  await page.inPage(addOne);
  assert.equal(await count(), 1);
  await page.rest();
  await page.inPage(addOne);
  assert.equal(await count(), 2);
});
