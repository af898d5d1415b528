// A ref names one element, and goes stale rather than name another.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { open, refuses } from './support/reader.js';

const row = (name, more = '') => `<li><span>${name}</span> <b>0</b> ${more} <button>Add</button>`;

test('a ref lasts from one snapshot to the next, and a new element gets a new one', async () => {
  const page = await open('<button>Old</button>');
  const [old] = await page.controls();
  await page.inPage("document.body.insertAdjacentHTML('afterbegin', '<button>New</button>')");
  assert.deepEqual(
    (await page.controls()).map(({ ref }) => ref),
    [old.ref + 1, old.ref],
  );
  assert.equal(await page.resolve({ ref: 999 }), null);
});

test('a ref goes stale when its element is replaced or renamed', async () => {
  const page = await open('<p id="p"><button>Save</button></p><button id="b">Follow</button>');
  const [replaced, renamed] = await page.controls();
  await page.inPage("p.innerHTML += ''; b.textContent = 'Unfollow'");
  await refuses(page.resolve(replaced), 'removed');
  await refuses(page.resolve(renamed), 'renamed');
});

test('among look-alikes, a ref goes stale when its row is recycled', async () => {
  const page = await open(`<ul>${row('Ann')}${row('Bob')}</ul>`);
  const [ann, bob] = await page.controls();
  await page.inPage("document.querySelector('span').textContent = 'Cy'");
  await refuses(page.resolve(ann), 'row_changed');
  assert.deepEqual(
    (await page.controls()).map(({ ref }) => ref),
    [bob.ref + 1, bob.ref],
  );
});

test('an edit to a row keeps its ref, once the caller has seen the edit', async () => {
  const page = await open(`<ul>${row('Ann')}${row('Bob')}</ul>`);
  const [ann] = await page.controls();
  await page.inPage("document.querySelector('b').textContent++");
  await refuses(page.resolve(ann), 'row_changed');
  await page.snapshot();
  assert.equal((await page.resolve(ann)).ref, ann.ref);
});

test('a clock in a row does not change the row', async () => {
  const page = await open(`<ul>${row('Ann', '<time id="age">1 minute ago</time>')}${row('Bob')}</ul>`);
  const [ann] = await page.controls();
  await page.inPage("age.textContent = '2 minutes ago'");
  assert.equal((await page.resolve(ann)).ref, ann.ref);
});
