// Plain names, `in=`, and what a wrong guess is told.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { open, refuses } from './support/reader.js';

/** Each case is a target, the ids of its matches, and what the step wants it for. */
async function finds(html, ...cases) {
  const page = await open(html);
  for (const [target, ids, usage] of cases) {
    const found = [];
    for (const control of await page.find(target, usage)) found.push(await page.idOf(control));
    assert.equal(found.join(' '), ids, `${target} in ${html}`);
  }
  return page;
}

test('a name finds what suits the verb', () =>
  finds(
    `<h1>Search</h1><input id="field" placeholder="Search"><button id="go">Search</button>
     <label><input type="checkbox" id="box"> Search</label> <label>Search <select id="list"></select></label>`,
    ['search', 'field', 'type'],
    ['Search', 'box', 'check'],
    ['Search', 'list', 'select'],
    ['Search', 'go box list'],
  ));

test('a whole name comes before a part, a part is whole words, and a near name is no match', () =>
  finds(
    `<button id="all">Save all</button><button id="save">SAVE</button><button id="c">C</button><button>Address</button>
     <label>* Name: <input id="name"></label><label>Name of pet <input></label><button id="ja">保存する</button>`,
    ['save', 'save'],
    ['all', 'all'],
    ['Name', 'name', 'type'],
    ['保存', 'ja'],
    ['Save a…', 'all'],
    ['Add', ''],
    ['Svae', ''],
    ['C++', ''],
  ));

test('text comes after names, but a heading is the last thing to click and stands for its section', () =>
  finds(
    `<section id="section"><h2>Sign in</h2><button id="now">Sign in now</button></section>
     <p><span id="milk">Milk</span><button id="x" aria-label="Delete Milk">x</button>
     <button id="icon"><i class="trash"></i></button><button hidden>Milk</button>`,
    ['Sign in', 'now'],
    ['Sign in', 'section', 'area'],
    ['Milk', 'milk'],
    ['x', 'x'],
    ['trash', 'icon'],
  ));

test('a field without a label goes by the text beside it', () =>
  finds(
    `<table><tr><td>City<td><input id="city"><tr><td><input type="checkbox" id="ann"><td><a href="/">ann</a><td>Oslo</table>
     <p>Zip <input id="zip"> Street <input id="street"><div><label>Note</label></div><textarea id="note"></textarea>
     <p><input type="radio" id="yes"> Yes <input type="radio" id="no"> No<p>Welcome<p><label>Pet <input></label>`,
    ...['City', 'Zip', 'Street', 'Note'].map((name) => [name, name.toLowerCase(), 'type']),
    ...['ann', 'Yes', 'No'].map((name) => [name, name.toLowerCase(), 'check']),
    ['Welcome', '', 'type'],
  ));

test('two ways to the same thing are one match', async () => {
  const page = await finds(
    `<a href="/docs" id="docs">Docs</a><a href="/docs">Docs</a><a href="/1" id="a">Edit</a><a href="/2" id="b">Edit</a>
     <a href="/login" id="link">Log in</a><form><input><button id="submit">Log in</button></form>`,
    ['Docs', 'docs'],
    ['Edit', 'a b'],
    ['Log in', 'link submit'],
  );
  await page.type('input', 'ann');
  assert.deepEqual(
    (await page.find('Log in')).map(({ role }) => role),
    ['button'],
  );
});

test('what is in front of a backdrop comes first, but not by a part of its name', () =>
  finds(
    `<button>Delete</button><button id="save">Save</button><div style="position: fixed; inset: 0"></div>
     <div style="position: fixed; top: 40%"><button id="sure">Delete</button><button>Save cookies</button></div>`,
    ['Delete', 'sure'],
    ['Save', 'save'],
  ));

const LISTS = {
  table: (name, button) => `<tr><td>${name}<td>$20<td>${button}</tr>`,
  ul: (name, button) => `<li><b>${name}</b> ${button}</li>`,
  main: (name, button) => `<div class="card"><div><a href="/">${name}</a><p>Shiny</div><div>$20 ${button}</div></div>`,
  div: (name, button) => `<p>${name} ${button}</p>`,
  span: (name, button) => `<div><div>${name}</div><div>$20 ${button}</div></div>`,
  form: (name, button) => `<h2>${name}</h2><p>Shiny</p>${button}`,
};

test('in= takes the row that has the text, and never its neighbour', async () => {
  for (const [tag, row] of Object.entries(LISTS)) {
    const add = (id) => `<button id="${id}">Add</button>`;
    const rows =
      row('Steel kettle', add('steel')) + row('Steel kettle XL', add('xl')) + row('Glass kettle', add('glass'));
    const isTextAlone = tag !== 'div';
    await finds(
      `<p><input value="Glass"> You looked for <b>Glass</b></p><${tag}>${rows}</${tag}>`,
      ['steel kettle >> Add', isTextAlone ? 'steel' : 'steel xl'],
      ['Glass >> Add', 'glass'],
      ['kettle >> Add', 'steel xl glass'],
      ['Copper >> Add', ''],
    );
    for (const rows of [
      row('Mug', 'Sold out') + row('Cup', add('cup')),
      row('Cup', add('cup')) + row('Mug', 'Sold out'),
    ])
      await finds(`<${tag}>${rows}</${tag}>`, ['Mug >> Add', ''], ['Cup >> Add', 'cup']);
  }
});

test('in= takes sections, dialogs, texts that span cells, and scopes in scopes', () =>
  finds(
    `<fieldset><legend>Billing</legend><label>City <input id="billing"></label></fieldset>
     <section aria-label="Shipping"><label>City <input id="shipping"></label></section>
     <div role="dialog"><ul><li>Really?</ul><footer><button id="ok">Edit</button></footer></div>
     <h2>Old</h2><table><tr><td>Ann<td>Lee<td><button id="old">Edit row</button></table>
     <h2>New</h2><table><tr><td>Ann<td>Ray<td><button id="new">Edit row</button></table>`,
    ['Billing >> City', 'billing', 'type'],
    ['Shipping >> City', 'shipping', 'type'],
    ['Really >> Edit', 'ok'],
    ['Ann Lee >> Edit', 'old'],
    ['New >> Ann >> Edit', 'new'],
  ));

test('each of several matches comes with its row', async () => {
  for (const [tag, row] of Object.entries(LISTS).filter(([tag]) => tag !== 'form')) {
    const page = await open(
      `<${tag}>${row('Mug', '<button>Add</button>')}${row('Cup', '<button>Add</button>')}</${tag}>`,
    );
    assert.deepEqual(
      (await page.find('Add')).map(({ row }) => row.slice(0, 3)),
      ['Mug', 'Cup'],
      tag,
    );
  }
});

test('a miss gets the nearest names, the fields that there are, or what its row has', async () => {
  const page =
    await open(`<button>New Label</button><button>Quit</button><input placeholder="Login"><input type="password" aria-label="Secret">
    <ul><li>Mug <button>Notify me</button><li>Cup <button>Add</button><li>Jug <button>Add</button></ul>`);
  const nearest = async (...args) => (await page.nearest(...args)).map(({ name, row }) => `${name} ${row}`.trim());
  for (const target of ['New Lable', { text: 'New Lable' }, { role: 'link', name: 'New Label' }])
    assert.deepEqual(await nearest(target), ['New Label']);
  assert.deepEqual(await nearest('Username', 'type'), ['Login', 'Secret']);
  assert.equal((await nearest('Mug >> Add'))[0], 'Notify me Mug');
  assert.equal((await nearest('Jugg >> Add'))[0], 'Add Jug');
  assert.equal((await page.find({ label: 'Login' })).length, 1);
});

test('a cover is told by its text and its buttons, even above a backdrop that has none', async () => {
  const page = await open(`<button id="b">Buy</button><div style="position: fixed; inset: 0"></div>
    <div style="position: fixed; top: 40%">Welcome tour <a href="/">More</a> <button>Skip</button></div>`);
  await refuses(page.aim('#b'), 'covered', { by: '[generic "Welcome tour More Skip"]', buttons: ['Skip', 'More'] });
});

test("in= takes no neighbour's button where rows are built differently, nor a row that only mentions the text", async () => {
  const [row, button] = [(content) => `<div class="row">${content}</div>`, '<button>Add</button>'];
  for (const html of [
    `<div>${row('<span>Mug</span>')}${row(`<span>Cup</span>${button}`)}</div><div>Foot</div>`,
    `<div>${row('<span>Mug</span> Sold out')}${row(`<a href="/">Cup</a>${button}`)}</div>`,
    `<div>${row('<b class="sold name">Mug</b> Sold out')}${row(`<b class="name">Cup</b>${button}`)}</div>`,
    `<table><tr><td>Mug 1L<td>Sold out<tr><td>Lid<td>For the Mug<td>${button}</table>`,
  ])
    await finds(html, ['Mug >> Add', '']);
});

test("in= prefers the section's whole name to a part in its header", () =>
  finds(
    '<article><header><b>Order 12</b><button>Delete all</button></header><button id="one">Delete</button></article>',
    ['Order 12 >> Delete', 'one'],
  ));

test('an address, a signed number and a negation are not cut into words', () =>
  finds(
    "<p>jo.ann@x.test <button>Delete</button><p><button>-5</button><button>Don't save</button>",
    ['ann@x.test >> Delete', ''],
    ['5', ''],
    ['Save', ''],
  ));

test('captions may follow their fields', () =>
  finds(
    '<div><input id="first"><span>First name</span></div><div><input id="last"><span>Last name</span></div>',
    ['First name', 'first', 'type'],
    ['Last name', 'last', 'type'],
  ));

test('in= stays in its entry of a description list, and in its row of a CSS grid', async () => {
  const remove = (id) => `<button id="${id}">Remove</button>`;
  await finds(
    `<dl><dt>Home address<dd>none<dt>Work address<dt>Office<dd>1 High St<dd>${remove('work')}</dl>
     <article><dl><dt>Name<dd>Cy<dt>Actions<dd>${remove('cy')}</dl></article>`,
    ...['Home address', 'none'].map((text) => [`${text} >> Remove`, '']),
    ...['Work address', 'Office', 'High St'].map((text) => [`${text} >> Remove`, 'work']),
    ['Cy >> Remove', 'cy'],
  );
  const grid = (cells) => `<div style="display: grid; grid-template-columns: 1fr 1fr">${cells}</div>`;
  await finds(
    grid(`<span>Ann</span><span>Owner</span><span>Bob</span>${remove('bob')}<span>Cy</span>${remove('cy')}`) +
      grid(`<b>Card</b><i>New</i><span>$5</span>${remove('card')}`),
    ['Ann >> Remove', ''],
    ['Owner >> Remove', ''],
    ...['Bob', 'Cy', 'Card'].map((text) => [`${text} >> Remove`, text.toLowerCase()]),
  );
});

test("in= takes no nested record's button, but a heading scopes the rows under it", async () => {
  const button = (id) => `<button id="${id}">Delete</button>`;
  for (const nest of [
    (own) => `<article><p>Ann: first</p>${own}<article><p>Bob: a reply</p>${button('bob')}</article></article>`,
    (own) => `<ul><li>Ann ${own}<ul><li>Bob ${button('bob')}</ul></ul>`,
  ]) {
    await finds(nest(''), ['Ann >> Delete', ''], ['Bob >> Delete', 'bob'], ['Ann >> Bob >> Delete', 'bob']);
    await finds(nest(button('ann')), ['Ann >> Delete', 'ann']);
  }
  await finds(
    `<ul><li><h3>Fruit</h3><ul><li>Pear ${button('pear')}</ul><li>Cy<ul><li><button>Edit</button>${button('cy')}</ul>
     <li>Reports<ul><li><a id="file" href="/">First quarter</a> 2 kB</ul></ul>
     <section><h2>Tools</h2><ul><li>Saw ${button('saw')}</ul></section>`,
    ['Fruit >> Delete', 'pear'],
    ['Cy >> Delete', 'cy'],
    ['Reports >> First quarter', 'file'],
    ['Tools >> Delete', 'saw'],
  );
});

test("a row's text stands for each of its checkboxes, named or not", async () => {
  const cell = (content) => `<div role="gridcell" tabindex="-1">${content}</div>`;
  const row = (name, ...boxes) =>
    `<div role="row">${[boxes[0], `<a href="/${name}">${name}</a>`, ...boxes.slice(1)].map(cell).join('')}</div>`;
  const box = (id, name = '') => `<input type="checkbox" id="${id}" aria-label="${name}">`;
  const page = await finds(
    `<div role="grid">${row('Ann', box('pick', 'Toggle selection'), box('pin', 'Pin run'))}${row('Bob', box('a'), box('b'))}
     ${row('Cy', box('cy', 'Toggle selection'))}${row('Di', '<label><input type="checkbox" id="di"> Pick</label>')}</div>
     <ul><li>${box('red')} Red ${box('blue')} Blue</ul>`,
    ['Ann', 'pick pin', 'check'],
    ['Bob', 'a b', 'check'],
    ...['Cy', 'Di', 'Red', 'Blue'].map((text) => [text, text.toLowerCase(), 'check']),
  );
  const nearest = (await page.nearest('Annn', 'check')).map(({ name }) => name);
  assert.ok(nearest.includes('Pin run') && nearest.includes('Toggle selection'), `${nearest}`);
});

test("a row's nameless control goes by its column's header", async () => {
  const head = '<thead><tr><th colspan="2">Name<th>Role<th>Active</thead>';
  const row = (name) =>
    `<tr><td>${name}<td>Lee<td><select id="${name}-role"></select><td><input type="checkbox" id="${name}-on">`;
  const table = (rows) => `<div><table style="table-layout: fixed; width: 400px">${rows}</table></div>`;
  for (const html of [table(head + row('Ann') + row('Bob')), table(head) + table(row('Ann') + row('Bob'))])
    await finds(
      html,
      ['Bob >> Role', 'Bob-role', 'select'],
      ['Bob >> Active', 'Bob-on', 'check'],
      ['Bob >> Active', 'Bob-on'],
      ['Bob >> Role', '', 'check'],
    );
});

test("a row that takes clicks is not labelled with its neighbours' text", async () => {
  const row = (name) => `<tr onclick="" style="cursor: pointer"><td>${name}<td>User`;
  const page = await open(`<div><table>${['Ann', 'Bob', 'Cy'].map(row).join('')}</table></div>`);
  const [first] = await page.nearest('Bob >> Role');
  assert.deepEqual([first.name, first.row], ['Bob User', '']);
});
