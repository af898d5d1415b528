// What a control shows besides its role and name.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { controlsOf, open } from './support/reader.js';

async function statesOf(html) {
  return (await (await open(html)).controls()).map(({ states }) => states);
}

test('native states', async () => {
  const html = `<input type="checkbox" checked aria-label="A"><details open><summary>B</summary></details>
    <fieldset disabled><button>C</button></fieldset><input aria-label="D" required readonly value="v">`;
  const expected = [
    { checked: true },
    { expanded: true },
    { disabled: true },
    { required: true, readonly: true, value: 'v' },
  ];
  assert.deepEqual(await statesOf(html), expected);
});

test('ARIA states', async () => {
  const html = `<p role="tab" aria-selected="true">A</p><p role="checkbox" aria-checked="mixed">B</p>
    <button aria-expanded="false" aria-pressed="false">C</button><p role="slider" aria-valuenow="2" aria-valuetext="Low"></p>`;
  assert.deepEqual(await statesOf(html), [{ selected: true }, { mixed: true }, { collapsed: true }, { value: 'Low' }]);
});

test('an invalid field gives its message, if that is shown', async () => {
  const html = `<input aria-label="A" aria-invalid="true" aria-errormessage="a"><p id="a">Too short</p>
    <input aria-label="B" aria-invalid="true" aria-errormessage="b"><p id="b" hidden>Too long</p>`;
  assert.deepEqual(await statesOf(html), [{ invalid: 'Too short' }, { invalid: true }]);
});

test('a select lists its first options, with a bar inside a label broken', async () => {
  const [few, many] = await statesOf(
    `<select><option>a|b<option hidden>no<option selected>c</select><select>${'<option>x'.repeat(30)}</select>`,
  );
  assert.deepEqual(few, { value: 'c', options: 'a¦b|c' });
  assert.equal(many.options, `${'x|'.repeat(25)}… 5 more`);
});

test('an editable region has its blocks as lines', async () => {
  const html = '<div contenteditable aria-label="Note"><p>One</p><p>Two</p></div>';
  assert.deepEqual(await controlsOf(html), ['[textbox "Note" value="One\\nTwo"]']);
});
