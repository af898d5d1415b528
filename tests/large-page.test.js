// The reader on a page too large for the quick tests. Its clock stands still, so a busy machine gets the same result.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { open } from './reader/support/reader.js';

test('a table of fields and buttons asks none of them for its labels, which searches the whole page', async () => {
  const page = await open(
    `<table>${'<tr><td><label>Count <input></label><td><button>Ship</button>'.repeat(50)}</table>`,
  );
  await page.inReader(() => {
    for (const kind of [HTMLInputElement, HTMLButtonElement])
      Object.defineProperty(kind.prototype, 'labels', { get: () => [].unasked.length });
  });
  assert.equal((await page.lines()).at(-1), '[textbox "Count"] | [button "Ship"]');
});

test('200,000 elements are read to the end, with at most one look at the style of each', async () => {
  const rows = `<p>${'<b>x</b>'.repeat(19)}</p>`.repeat(10_000);
  const page = await open(
    `<div style="contain: strict; height: 500px; overflow: auto">${rows}</div><button>End</button>`,
  );
  await page.fakeClock();
  await page.inReader(() => {
    const original = getComputedStyle;
    globalThis.looks = 0;
    globalThis.getComputedStyle = (...args) => ++looks && original(...args);
  });
  const { lines, cut } = await page.snapshot();
  assert.deepEqual(lines.slice(1), [...Array(10_000).fill('x'.repeat(19)), '[button "End"]']);
  assert.equal(cut, null);
  assert.ok((await page.inReader('looks')) < 200_100);
});
