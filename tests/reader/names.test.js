// Accessible names.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { controlsOf, open } from './support/reader.js';

async function namesOf(html) {
  return (await (await open(html)).controls()).map(({ name }) => name);
}

test('the sources of a name, from the strongest', async () => {
  const html = `<p id="p" hidden>Referenced</p><input aria-labelledby="p" aria-label="no">
    <label>no<input aria-label="Attribute"></label><label>Label<input title="no"></label>
    <input title="Title" placeholder="no"><input placeholder="Placeholder">`;
  assert.deepEqual(await namesOf(html), ['Referenced', 'Attribute', 'Label', 'Title', 'Placeholder']);
});

test('buttons that the browser names', async () => {
  const html = '<input type="submit"><input type="reset"><input type="submit" value="Pay"><input type="file" multiple>';
  assert.deepEqual(await namesOf(html), ['Submit', 'Reset', 'Pay', 'Choose Files']);
});

test('a name leaves out what is hidden, and takes in pictures', async () => {
  const html = `<button>Save<b hidden>no</b><b aria-hidden="true">no</b><svg><title>draft</title></svg></button>
    <button><i title="Delete"></i></button>`;
  assert.deepEqual(await namesOf(html), ['Save draft', 'Delete']);
});

test('a name is what is displayed: its case, and generated text without icon glyphs', async () => {
  const html = `<style>#next::before { content: '\\e001' } #next::after { content: ' page' }</style>
    <button style="text-transform: uppercase">Go</button><button id="next">Next</button>`;
  assert.deepEqual(await namesOf(html), ['GO', 'Next page']);
});

test('a long name is cut', async () => {
  assert.deepEqual(await namesOf(`<input aria-label="${'x'.repeat(200)}">`), [`${'x'.repeat(150)}…`]);
});

test('a hint is what tells the icon from others', async () => {
  const html = `<button><svg><use href="#pen"/></svg></button><button class="btn" data-testid="rename"></button>
    <button><i class="css-1x2 fa fa-trash"></i></button>`;
  assert.deepEqual(
    await controlsOf(html),
    ['pen', 'rename', 'fa-trash'].map((hint) => `[button hint="${hint}"]`),
  );
});

test('an icon without a name gets a hint', async () => {
  const html = '<button><img alt="" src="/close.svg?v=2"></button><button><i class="icon-trash"></i></button>';
  assert.deepEqual(await controlsOf(html), ['[button hint="close"]', '[button hint="icon-trash"]']);
});
