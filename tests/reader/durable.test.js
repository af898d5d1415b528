// Exact queries, and those that find an element again in a new document.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { open } from './support/reader.js';

const rows = (...cells) =>
  `<table>${cells.map((row) => `<tr>${row.map((cell) => `<td>${cell}`).join('')}`).join('')}</table>`;
const [EDIT, OWN] = ['<button>Edit</button>', '<button id="it">Edit</button>'];

test('an exact text is never a part of a longer one', async () => {
  const page = await open(
    `${rows(['Kettle XL', EDIT], ['<mark>Mug</mark> lid', EDIT], ['<b>Tea</b> <i>pot</i>', EDIT])}<button>Save all</button>`,
  );
  const counts = [];
  const queries = ['==Kettle >> Edit', '==Mug >> Edit', '==lid >> Edit', '==Save', '==Kett … >> Edit'];
  const found = ['==kettle xl >> Edit', '==Mug lid >> Edit', '==Tea pot >> Edit', '==Save …', '==Kettle … >> Edit'];
  for (const query of [...queries, ...found]) counts.push((await page.find(query)).length);
  assert.deepEqual(counts, [...queries.map(() => 0), ...found.map(() => 1)]);
  assert.deepEqual(await page.find({ role: 'button', name: 'Save', exact: true }), []);
});

for (const [what, html, best, usage] of [
  ['by its role and name', `<p>Hi</p>${OWN}`, 'button Edit'],
  ['without its count', '<a id="it" href="/c">Cart (3)</a>', 'link Cart (…)'],
  ['by its row’s title', rows([1, 'Mug', EDIT], [2, 'Kettle', OWN]), 'in==Kettle >> button Edit'],
  ['by its row, though that is the only one', rows(['Kettle', OWN]), 'in==Kettle >> button Edit'],
  [
    'by two texts, where no one will do',
    rows(['Ann', 'Rome', EDIT], ['Ann', 'Oslo', OWN], ['Bob', 'Oslo', EDIT]),
    'in==Ann >> in==Oslo >> button Edit',
  ],
  [
    'by its card',
    `<div><div><h3>Mug</h3>${EDIT}</div><div><h3>Kettle</h3>${OWN}</div></div>`,
    'in==Kettle >> button Edit',
  ],
  ['by its dialog, though it is the only one', `<div role="dialog">Sure? ${OWN}</div>`, 'dialog >> button Edit'],
  ['by its landmark', `<nav>${EDIT}</nav><main>${OWN}</main>`, 'main >> button Edit'],
  ['by the text beside it', '<p>City <input></p><p>Street <input id="it"></p>', 'name==Street', 'type'],
  [
    'a nameless box by its row',
    rows(['<input type="checkbox">', 'Mug'], ['<input type="checkbox" id="it">', 'Kettle']),
    'in==Kettle >> checkbox',
    'check',
  ],
  [
    'a list by its label, not by the choice that names it',
    `<b id="l">Time zone:</b><div aria-labelledby="l"><span id="it" role="combobox" tabindex="0" aria-labelledby="v">
      <span id="v">Lisbon</span></span></div>`,
    'name==Time zone:',
    'select',
  ],
  [
    'a list neither by a count before it nor by its choice',
    '<h3>900 rows</h3><select id="it" name="column"><option>id</select><select name="test"><option>is</select>',
    'css=select[name="column"]',
    'select',
  ],
  ['by a caption that starts with a digit', '<p>2FA code <input id="it" name="c"></p>', 'name==2FA code', 'type'],
  [
    'by its words within a box that has only an id',
    `<div><a href="/d">Done</a></div><section id="move"><a href="#">Spam</a> <a id="it" href="#">Done</a></section>`,
    'css=#move >> link Done',
  ],
  [
    'by an attribute, failing all words',
    `${EDIT}<button id="it" data-testid="second">Edit</button>`,
    'css=button[data-testid="second"]',
  ],
]) {
  test(`a durable query goes ${what}`, async () => {
    assert.equal((await (await open(html)).durable('#it', usage))[0], best);
  });
}

test('an exact text is not the start of its cell, a count is no word, and a column counts', async () => {
  const page = await open(`<table><tr><th>Name ▲<th>Boss<th><tr><td>Ann <b>Lee</b><td>Bob<td>${OWN}
    <tr><td><b>Eve</b> Day<td>Bob<td>${EDIT}</table><button>Delete my account</button>`);
  for (const query of ['==Ann >> Edit', '==Eve >> Edit', '==Delete (…)'])
    assert.deepEqual(await page.find(query), [], query);
  assert.equal((await page.durable('#it'))[0], 'in[Name]==Ann Lee >> button Edit');
  const under = async (column) => (await page.find({ scope: { text: 'Bob', column }, role: 'button' })).length;
  assert.deepEqual([await under('Name'), await under('Boss')], [0, 2]);
});

test('a row’s other texts are offered too, for a parameter that has one of them', async () => {
  const page = await open(rows(['<a href="/1">Order 1</a>', 'Ann'], ['<a id="it" href="/2">Order 2</a>', 'Bob']));
  assert.deepEqual(await page.durable('#it'), ['link Order 2', 'in==Bob >> link']);
});

test('a form with fields named `id` and `children` still has a place', async () => {
  const hidden = '<input type="hidden" name="id"><input type="hidden" name="children">';
  const page = await open(`<form>${hidden}<hr><hr style="height: 9px"></form>`);
  assert.deepEqual(await page.durable('hr[style]'), ['css=body > form > hr:nth-of-type(2)']);
});

test('a search that takes too long gives no query, rather than a worse one', async () => {
  const page = await open(rows(['Mug', EDIT], ['Kettle', OWN]));
  await page.fakeClock(1200);
  assert.deepEqual(await page.durable('#it'), []);
});

for (const name of ['parentNode', 'parentElement']) {
  test(`a field named ${name} leads in no circle`, async () => {
    const page = await open(`<form><label>Size <input id="it" name="${name}"></label><button>Send</button></form>`);
    assert.deepEqual(await page.lines(), ['[textbox "Size"] [button "Send"]']);
    assert.deepEqual(await page.durable('#it', 'type'), ['textbox Size']);
  });
}
