// Telling when the page has finished reacting to an action.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { open } from './support/reader.js';

test('an action learns whether the page has changed since it was read', async () => {
  const page = await open('<p id="p">Old</p>');
  await page.snapshot();
  assert.equal(await page.beginAction(), false);
  await page.inPage("p.append('New')");
  assert.equal(await page.beginAction(), true);
  await page.snapshot();
  await page.rest();
  assert.equal(await page.beginAction(), true, 'a resting page is not watched');
});

test("an action's timer is waited for", async () => {
  const page = await open('');
  await page.beginAction();
  await page.inPage("setTimeout(() => { document.title = 'done' }, 300)");
  assert.deepEqual([await page.untilQuiet(), await page.inPage('document.title')], [null, 'done']);
});

/** Short by its own timing, which is what the reader judges, but played so slowly that it never ends. */
const animate = (keyframes) => `void (p.animate(${JSON.stringify(keyframes)}, 500).playbackRate = 0.0001)`;

test('an animation is waited for, unless it is older than the action or only changes colours', async () => {
  const page = await open(`<p id="p">Text</p><script>${animate({ opacity: [0.5, 1] })}</script>`);
  await page.beginAction();
  await page.inPage(animate({ color: ['red', 'blue'] }));
  assert.equal(await page.untilQuiet(0), null);
  await page.inPage(animate({ width: ['0px', '50px'] }));
  assert.equal(await page.untilQuiet(0), 'animation');
});

test('changes that the action began are waited for, until they turn out to be a ticker', async () => {
  // Without a tracker, or the interval itself would be waited for.
  const page = await open('<p id="p"></p>', { tracker: false });
  await page.fakeClock();
  await page.beginAction();
  await page.inPage('setInterval(() => p.title++); (function frame() { p.title++; requestAnimationFrame(frame) })()');
  assert.equal(await page.untilQuiet(-1), 'changes');
  await page.fakeClock(20);
  assert.equal(await page.untilQuiet(), null);
});
