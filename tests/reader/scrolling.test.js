// Scrolling the page, or a box in it.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { open } from './support/reader.js';

const scroller = (label, height) =>
  `<div aria-label="${label}" style="height: ${height}px; overflow: auto"><p style="height: 5000px">Line</p></div>`;

test('the page scrolls a screen at a time, and says when it has not moved', async () => {
  const page = await open('<body style="margin: 0; height: 1620px">');
  assert.deepEqual(await page.scroll('down'), { moved: true, percent: 50 });
  assert.deepEqual(await page.scroll('top'), { moved: true, percent: 0 });
  assert.deepEqual(await page.scroll('up'), { moved: false, percent: 0 });
  assert.equal(await page.scroll('right'), null);
});

test('the box around a target scrolls, and shows how far', async () => {
  const page = await open(scroller('Log', 50));
  assert.deepEqual(await page.lines(), ['[generic "Log" scrollable="0%"]', 'Line']);
  await page.scroll('bottom', 'p');
  assert.deepEqual(await page.lines(), ['[generic "Log" scrollable="100%"]', 'Line']);
});

test('where the page stands still, its largest box scrolls', async () => {
  const page = await open(scroller('Small', 50) + scroller('Large', 300));
  await page.scroll('bottom');
  assert.deepEqual(
    (await page.controls()).map(({ states }) => states.scrollable),
    ['0%', '100%'],
  );
});
