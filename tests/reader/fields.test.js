// Preparing, setting and reading back fields.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { open, refuses } from './support/reader.js';

test('a text field is found from its label, its wrapper or its content', async () => {
  const page = await open(`<label for="a">Line</label><input id="a" type="password" value="x">
    <div><textarea aria-label="Lines">y</textarea></div><p contenteditable aria-label="Editor"><b>z</b></p>`);
  assert.deepEqual(await page.textField('label'), { name: 'Line', kind: 'line', secret: true, value: 'x' });
  assert.deepEqual(await page.textField('div'), { name: 'Lines', kind: 'lines', secret: false, value: 'y' });
  assert.deepEqual(await page.textField('b'), { name: 'Editor', kind: 'editor', secret: false, value: 'z' });
});

test('what takes no text is refused, with the verb that fits', async () => {
  const page = await open(
    '<select id="select"></select><input id="upload" type="file"><button id="click"></button><input readonly>',
  );
  for (const verb of ['select', 'upload', 'click'])
    await refuses(page.textField(`#${verb}`), 'takes_no_text', { instead: verb });
  await refuses(page.textField('[readonly]'), 'read_only');
});

test('dates, times, colours and ranges, in any spelling that leaves no doubt', async () => {
  const cases = [
    ['date', '2025/3/9', '2025-03-09'],
    ['time', '6:30 pm', '18:30'],
    ['time', '12:05am', '00:05'],
    ['datetime-local', '2025-3-9 7:00', '2025-03-09T07:00'],
    ['color', 'F80', '#ff8800'],
    ['range', '72', '72'],
  ];
  const page = await open(cases.map(([type]) => `<input type="${type}" onchange="document.title = value">`).join(''));
  for (const [type, text, value] of cases) {
    assert.equal((await page.textField(`[type=${type}]`)).kind, 'formatted');
    assert.equal(await page.setFormatted(`[type=${type}]`, text), value);
    assert.deepEqual([await page.value(`[type=${type}]`), await page.inPage('document.title')], [value, value]);
  }
});

test('a doubtful value is refused with an example, and the field is left as it was', async () => {
  const page = await open('<input type="date" value="2020-01-01"><input type="color"><input type="range">');
  for (const [type, text, example] of [
    ['date', '03/09/2025', '2025-12-31'],
    ['color', 'red', '#ff8800'],
    ['range', '', '42'],
  ])
    await refuses(page.setFormatted(`[type=${type}]`, text), 'wrong_format', { example });
  assert.equal(await page.value('[type=date]'), '2020-01-01');
});

test('an option is chosen by its label, its value, or either in another case', async () => {
  const page = await open(
    '<select onchange="document.title = value"><option value="s">Small<option value="m">Medium</select>',
  );
  for (const [wanted, label] of [
    ['Medium', 'Medium'],
    ['s', 'Small'],
    ['MEDIUM', 'Medium'],
  ])
    assert.deepEqual(await page.choose('select', wanted), [label]);
  assert.equal(await page.inPage('document.title'), 'm');
});

test('an option that cannot be chosen is refused', async () => {
  const page = await open('<select><option>Small<option disabled>Huge</select>');
  await refuses(page.choose('select', 'Tiny'), 'no_such_option', {
    wanted: 'Tiny',
    labels: ['Small', 'Huge'],
    partial: false,
  });
  await refuses(page.choose('select', 'Huge'), 'option_disabled', { label: 'Huge' });
  await refuses(page.choose('select', 'Small', 'Huge'), 'one_option_only');
});

test('of a long list, a refusal gives the nearest options', async () => {
  const page = await open(`<select>${'<option>Other'.repeat(30)}<option>Portugal</select>`);
  await refuses(page.choose('select', 'port'), 'no_such_option', {
    wanted: 'port',
    labels: ['Portugal'],
    partial: true,
  });
});

test('a list that the page draws itself has options once it is open, and only its own', async () => {
  const page = await open(`<p role="option">Dog</p><div role="combobox" aria-controls="l">Choose</div>
    <ul role="listbox" id="l" hidden><li role="option" aria-selected="true">Dog</ul>`);
  assert.deepEqual([(await page.dropdown('div')).role, await page.dropdown('p')], ['combobox', null]);
  await page.beginChoosing('div');
  assert.equal(await page.option('dog'), null);
  await page.inPage('l.hidden = false');
  assert.equal(`${await page.option('dog')}`, '[option "Dog" selected]');
});

test('a menu without roles is what has appeared over the page', async () => {
  const page = await open(`<button aria-haspopup="true">Pet</button><p>Dog</p>
    <div id="m" hidden style="position: absolute"><div id="cat"><b>Cat</b> purrs</div><div style="cursor: not-allowed">Fox</div></div>`);
  await page.beginChoosing('button');
  await page.inPage('m.hidden = false');
  assert.equal(await page.idOf(await page.option('Cat')), 'cat');
  assert.equal(await page.option('Dog'), null);
  await refuses(page.option('Fox'), 'option_disabled', { label: 'Fox' });
});

test('an editor that draws its lines is read in their order, and a hidden field is no editor', async () => {
  const line = (top, text) => `<div style="position: absolute; top: ${top}px; width: 100%; height: 20px">${text}</div>`;
  const page = await open(`<div style="position: relative; height: 90px">
      <div id="lines" style="cursor: text; height: 90px">${line(40, '&nbsp;b')}${line(0, 'a')}${line(20, '')}</div>
      <textarea aria-label="Code" style="position: absolute; top: 0; opacity: 0">b</textarea></div>
    <form><p>Text</p><textarea id="trap" style="position: absolute; opacity: 0"></textarea></form>`);
  assert.deepEqual(await page.textField('#lines'), { name: 'Code', kind: 'drawn', secret: false, value: 'a\n\n b' });
  assert.equal((await page.textField('#trap')).kind, 'lines');
});

test('files are given to an input, no more than it takes', async () => {
  const page = await open('<input id="f" type="file">');
  await refuses(page.giveFiles('input', { 'a.txt': '', 'b.txt': '' }), 'one_file_only');
  await page.giveFiles('input', { 'note.txt': 'hello' });
  assert.equal((await page.control('input')).states.value, 'note.txt');
  assert.equal(await page.inPage('f.files[0].text()'), 'hello');
});

test('a file whose parts never came is refused, and not given as an empty one', async () => {
  const page = await open('<input id="f" type="file">');
  await refuses(page.giveFiles('input', { 'lost.txt': '' }), 'threw', { error: 'Error: a file was lost on its way' });
  assert.equal(await page.inPage('f.files.length'), 0);
});

test('what would submit a form has a summary, which changes with the form', async () => {
  const page = await open(
    '<form><input id="sum" name="elements"><button>Pay</button><button type="button">No</button></form>',
  );
  assert.deepEqual([await page.submission('[type=button]'), await page.submission('input')], [null, null]);
  const summary = await page.submission('button');
  assert.ok(summary);
  assert.equal(await page.submission('input', 'enter'), summary);
  await page.inPage('sum.value = 5000');
  assert.notEqual(await page.submission('button'), summary);
});

test('a checkbox, a switch and a pressed button have a state, also by their label or wrapper', async () => {
  const page =
    await open(`<label id="a"><input type="checkbox" checked> A</label><p id="b"><b role="switch" aria-checked="false">B</b></p>
    <button id="c" aria-pressed="mixed">C</button><button id="d">D</button>`);
  assert.deepEqual(
    [await page.toggleState('#a'), await page.toggleState('#b'), await page.toggleState('#c')],
    ['on', 'off', 'mixed'],
  );
  await refuses(page.toggleState('#d'), 'not_a_toggle');
});
