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

test('a ref goes stale when its element is removed or renamed, and the refusal has the new name', async () => {
  const page = await open(
    '<p id="p"><button>Save</button></p><button id="b">Follow</button><div id="d"><button>Close</button></div>',
  );
  const [removed, renamed, redrawn] = await page.controls();
  await page.inPage("p.remove(); b.textContent = 'Unfollow'; d.innerHTML = '<button>Close with comment</button>'");
  for (const _ of ['before a snapshot', 'after one']) {
    await refuses(page.resolve(removed), 'removed');
    await refuses(page.resolve(renamed), 'renamed', { now: '[button "Unfollow"]' });
    await refuses(page.resolve(redrawn), 'renamed', { now: '[button "Close with comment"]' });
    await page.snapshot();
  }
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

test('a clock counts where nothing else tells rows apart', async () => {
  const rows = (...ages) => `<ul id="d">${ages.map((age) => row('Backup', `<time>${age} ago</time>`)).join('')}</ul>`;
  const setFirst = (age) => `d.querySelector('time').textContent = '${age} ago'`;
  for (const [html, change] of [
    [rows('2 hours', '5 days'), `${setFirst('5 days')}; d.lastChild.remove()`],
    [rows('2 hours'), `d.append(d.firstChild.cloneNode(true)); ${setFirst('1 second')}`],
  ]) {
    const page = await open(html);
    const [first] = await page.controls();
    await page.inPage(change);
    for (const _ of ['before a snapshot', 'after one']) {
      await refuses(page.resolve(first), 'row_changed');
      await page.snapshot();
    }
  }
  await keepsRefs(rows('2 hours', '5 days'), 'd.innerHTML += ""');
});

const ANN_TO_BOB = 'd.innerHTML = d.innerHTML.replace("Ann", "Bob")';
const refsOf = async (page, options) => (await page.controls(options)).map(({ ref }) => ref);

/** Asserts that the controls keep their refs through a change, whether or not a snapshot comes first. */
async function keepsRefs(html, change) {
  for (const looksFirst of [false, true]) {
    const page = await open(html);
    const before = await refsOf(page);
    await (typeof change === 'string' ? page.inPage(change) : change(page));
    if (looksFirst) assert.deepEqual((await refsOf(page)).toSorted(), before.toSorted());
    for (const ref of before) assert.equal((await page.resolve({ ref })).ref, ref);
  }
}

test('a control that is redrawn keeps its ref', async () => {
  const redraw = 'document.body.innerHTML += ""';
  await keepsRefs('<input><span><button>Add</button></span>', redraw);
  await keepsRefs(`<ul>${row('Ann')}${row('Bob')}</ul>`, redraw);
  await keepsRefs('<div><button class="bold"></button><button class="italic"></button></div>', redraw);
});

test('a figure beside a redrawn control may change, if the agent has clicked it or sees the change', async () => {
  const page = await open('<div id="d"><p>Count: 1</p><button>More</button></div>');
  const [more] = await page.controls();
  const count = () => page.inPage('d.innerHTML = d.innerHTML.replace(/\\d/, (n) => ++n)');
  for (const learn of [() => page.snapshot(), () => page.effects({ clicked: more })]) {
    await count();
    await learn();
    assert.equal((await page.resolve(more)).ref, more.ref);
  }
  await count();
  await refuses(page.resolve(more), 'removed');
});

test('a twin that was found by its name meanwhile answers to both refs', async () => {
  const page = await open('<p id="p"><button>Add</button>');
  const [old] = await page.controls();
  await page.inPage("p.innerHTML += ''");
  const [found] = await page.find('Add');
  for (const control of [old, found, old]) assert.equal((await page.resolve(control)).name, 'Add');
  assert.deepEqual(await refsOf(page), [old.ref]);
});

test('no ref passes to one of two twins, to another record, or to a control that comes back later', async () => {
  for (const [html, change] of [
    [`<ul id="d">${row('Ann')}${row('Ann')}</ul>`, 'd.lastChild.remove(); d.innerHTML += ""'],
    ['<p id="d"><button>Add</button>', 'd.innerHTML += d.innerHTML'],
    [
      '<div id="d"><h2>Order 1</h2><p><button>Delete</button></div>',
      'd.innerHTML = d.innerHTML.replace("Order 1", "Order 2")',
    ],
    ['<div role="dialog" id="d">Delete 1? <button>OK</button></div>', 'd.innerHTML = d.innerHTML.replace(1, 2)'],
    ['<div role="dialog" id="d"><h2>Sure?</h2>Delete <b>Ann</b> <button>OK</button></div>', ANN_TO_BOB],
    ['<table id="d"><tr><td>1<td>Ann<td><button>Delete</button></table>', ANN_TO_BOB],
    ['<ul id="d"><li>Ann, 2 days ago <button>Delete</button></ul>', ANN_TO_BOB],
    ['<ul id="d"><li><button>Ann</button><button>Delete</button></ul>', ANN_TO_BOB],
    ['<p id="d"><a href="/1">Edit</a>', 'd.innerHTML = d.innerHTML.replace(1, 2)'],
    ['<p id="d"><button>Delete</button>', 'location.hash = "/other"; d.innerHTML += ""'],
  ]) {
    const page = await open(html);
    const control = (await page.controls()).at(-1);
    await page.inPage(change);
    await refuses(page.resolve(control), 'removed');
  }
  const page = await open('<p id="d"><button>OK</button>');
  const [first] = await page.controls();
  await page.inPage('d.innerHTML = ""');
  await page.snapshot();
  await page.inPage('d.innerHTML = "<button>OK</button>"');
  await refuses(page.resolve(first), 'removed');
});

test('what the agent types does not make a row another', async () => {
  const types = (text) => (page) => page.type('input', text);
  const echo = '<input oninput="echo.textContent = value">';
  for (const own of ['<i id="echo"></i>', 'New: <i id="echo">nothing yet</i>']) {
    await keepsRefs(`${echo}<ul><li>${own} <button>Add</button>${row('Bob')}</ul>`, types('Milk'));
    await keepsRefs(`<div>${echo}${own} <button>Add</button></div><div>Bob <button>Add</button></div>`, types('Milk'));
  }
  const total = '<input value="1" oninput="nextElementSibling.textContent = `$` + 12 * value"><b>$12</b>';
  await keepsRefs(`<ul>${row('Mug', total)}${row('Cup')}</ul>`, types('3'));
  const redraws = `<input oninput="rows.innerHTML = rows.innerHTML.replaceAll('<u></u>', value)">`;
  await keepsRefs(`${redraws}<ul id="rows">${row('Home', '<u></u>')}${row('Work', '<u></u>')}</ul>`, types('Milk'));
});

test('a filter that puts the typed text into a recycled row does', async () => {
  const filter = `<input oninput="rows.lastChild.remove(); rows.querySelector('span').textContent = value">`;
  const page = await open(`${filter}<ul id="rows">${row('Ann')}${row('Bob')}</ul>`);
  const [, ann] = await page.controls();
  await page.type('input', 'Cy');
  await refuses(page.resolve(ann), 'row_changed');
});

test('nameless controls keep their refs while the page changes around them', async () => {
  const icon = '<button><svg width="9" height="9"></svg></button>';
  await keepsRefs(`<div>${icon.repeat(3)}<span id="s">Saved</span></div><div>Text</div>`, 's.textContent = "Busy"');
  await keepsRefs('<div id="d"><input type="range"><output id="o">5</output></div><div>Text</div>', async (page) => {
    await page.snapshot({ within: 'input' });
    await page.inPage('o.value = 6');
    await page.snapshot({ within: 'input', shown: false });
  });
});

test('a row keeps its ref when a part of it is shown or hidden, and an icon when its tooltip becomes its name', async () => {
  await keepsRefs(
    '<table><tr onclick=""><td>Ann<td><b id="b" hidden>3 KB</b><tr onclick=""><td>Bob</table>',
    'b.hidden = false',
  );
  await keepsRefs('<button id="b"><b title="Flag"></b></button>', 'b.ariaLabel = "Flag"');
});

test('a page of other records with the same titles gets other refs, even when it is shown', async () => {
  const page = await open(`<ul id="d">${row('Admin', '<i>1001</i>')}${row('Guest', '<i>1002</i>')}</ul>`);
  const [admin] = await page.controls();
  await page.inPage('d.innerHTML = d.innerHTML.replaceAll(100, 200)');
  await page.snapshot();
  await refuses(page.resolve(admin), 'removed');
});

test('a card’s button that was found alone keeps its ref when the whole page is read', async () => {
  const card = (name) => `<div><h3>${name}</h3><p>$3</p><button>Add</button></div>`;
  const page = await open(card('Mug') + card('Teapot'));
  const [found] = await page.find('Teapot >> Add');
  assert.equal((await page.controls({ shown: false }))[1].ref, found.ref);
});
