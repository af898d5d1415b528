// Finding elements by CSS, text, label or role.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { open, refuses } from './support/reader.js';

async function found(page, query) {
  return (await page.find(query)).map(({ role, name }) => `${role} ${name}`);
}

test('text prefers a whole match, and falls back on a label', async () => {
  const page = await open('<a href="/">Django</a><button>Go</button><input type="checkbox" aria-label="I’m sure">');
  assert.deepEqual(await found(page, { text: 'Go' }), ['button Go']);
  assert.deepEqual(await found(page, { text: "I'm sure" }), ['checkbox I’m sure']);
});

test('exact text minds case and takes no part', async () => {
  const page = await open('<button>Save all</button>');
  assert.deepEqual(await found(page, { text: 'save' }), ['button Save all']);
  for (const text of ['Save', 'save all']) assert.deepEqual(await found(page, { text, exact: true }), []);
});

test('text inside a control finds the control', async () => {
  const page = await open('<div><button><span>Pay</span> <b>now</b></button></div>');
  for (const text of ['Pay', 'Pay now']) assert.deepEqual(await found(page, { text }), ['button Pay now']);
});

test('a role gives every whole match of a name, and failing that the partial ones', async () => {
  const page = await open('<button>Save</button><button>Save</button><button>Save all</button><a href="/">Save</a>');
  assert.deepEqual(await found(page, { role: 'button', name: 'Save' }), ['button Save', 'button Save']);
  assert.deepEqual(await found(page, { role: 'button', name: 'all' }), ['button Save all']);
  assert.deepEqual(await found(page, { role: 'link' }), ['link Save']);
});

test('a label finds its field', async () => {
  const page = await open('<p>Email</p><label for="e">Email</label><input id="e">');
  assert.deepEqual(await found(page, { label: 'Email' }), ['textbox Email']);
});

test('only CSS finds what is hidden or behind a modal', async () => {
  const page = await open(`<button hidden>Go</button><button>Go</button><dialog id="d"><a href="/">Go</a></dialog>
    <script>d.showModal()</script>`);
  assert.deepEqual(await found(page, { text: 'Go' }), ['link Go']);
  assert.equal((await page.find({ css: 'button' })).length, 2);
});

test('a bad selector is refused', async () => {
  await refuses((await open('')).find({ css: 'a[' }), 'bad_selector');
});

test('a name finds its control, though a part of it is only for screen readers', async () => {
  const page = await open('<button>Edit<span style="position: absolute; clip: rect(0 0 0 0)">profile</span></button>');
  for (const query of [{ text: 'Edit profile' }, { text: 'Edit', exact: true }, 'Edit profile', 'Edit'])
    assert.deepEqual(await found(page, query), ['button Edit profile']);
});
