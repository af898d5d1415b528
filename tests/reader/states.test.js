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

test("a tree grid's rows and a sorted column", async () => {
  const page =
    await open(`<table role="treegrid"><tr><th aria-sort="ascending">Name<th aria-sort="descending"><button>Size</button>
    <tr aria-level="1" aria-expanded="false" aria-selected="true" tabindex="0"><td tabindex="-1">Docs<td>4</table>`);
  assert.deepEqual(await page.lines(), [
    '[columnheader "Name" sort="ascending"] | [button "Size" sort="descending"]',
    '[row collapsed level="1" selected] Docs | 4',
  ]);
  for (const control of await page.controls()) await page.aim(control);
});

test('the range of a slider, and the level of a nested item', async () => {
  const html = `<p role="slider" aria-valuenow="4" aria-valuemin="1" aria-valuemax="5"></p><progress value="3" max="8"></progress>
    <ul role="tree"><li role="treeitem">A<ul role="group"><li role="treeitem">B</ul></ul>`;
  const expected = [{ value: '4', min: '1', max: '5' }, { value: '3', max: '8' }, {}, { level: '2' }];
  assert.deepEqual(await statesOf(html), expected);
});

test('the text in a drawn list is its value, without its options', async () => {
  const page = await open(`<div role="combobox" aria-label="Pet"><span>Dog</span><i hidden>no</i>
    <ul role="listbox"><li role="option">Dog</ul></div><button role="combobox">Size</button>`);
  const lines = ['[combobox "Pet" value="Dog"] [listbox] [option "Dog"]', '[combobox value="Size"]'];
  assert.equal((await page.lines()).join(' '), lines.join(' '));
  assert.equal((await page.find('Size', 'select')).length, 1);
  assert.deepEqual(await statesOf('<div role="combobox">&ZeroWidthSpace;</div>'), [{}]);
});

test("an editor's formatting and selection", async () => {
  const page = await open(`<div contenteditable><h2>List</h2><p>Pack the <b id="red">red</b> one,
    <span style="font-style: italic; text-decoration: underline">today</span></p></div>
    <div contenteditable style="font-family: monospace"><b>if</b> a</div>`);
  await page.inPage('getSelection().selectAllChildren(red)');
  const [rich, code] = (await page.controls()).map(({ states }) => states);
  assert.deepEqual([rich.formatting, rich.selection], ['heading 2: List; bold: red; italic, underlined: today', 'red']);
  assert.deepEqual(code, { value: 'if a' });
});

test('a part of a field that is selected, unless it is secret', async () => {
  for (const [type, selection] of [['text', 'bc'], ['password']]) {
    const html = `<input id="a" type="${type}" value="abcd"><script>a.focus(); a.setSelectionRange(1, 3)</script>`;
    assert.equal((await statesOf(html))[0].selection, selection);
  }
});
