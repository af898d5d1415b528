// The page as lines of text and controls.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { linesOf, open } from './support/reader.js';

test('blocks break lines, and inline elements and flex rows do not', async () => {
  const html = '<h2>Title</h2><p>One <b>two</b><br>three</p><div style="display: flex"><p>Left</p><p>right</p></div>';
  assert.deepEqual(await linesOf(html), ['## Title', 'One two', 'three', 'Left right']);
});

test('preformatted text keeps its lines', async () => {
  assert.deepEqual(await linesOf('<pre>a\nb</pre><p>c\nd</p>'), ['a', 'b', 'c d']);
});

test('tables as rows', async () => {
  const html = '<table><tr><th>Item<th>Price<tr><td><div>Mug</div><td>$12<td><button>Buy</button></table>';
  assert.deepEqual(await linesOf(html), ['Item | Price', 'Mug | $12 | [button "Buy"]']);
});

test('a table around a table is only layout', async () => {
  assert.deepEqual(await linesOf('<table><tr><td>Side<td><table><tr><td>a<td>b</table></table>'), ['Side', 'a | b']);
});

test('images by their alt text', async () => {
  const html = `<img alt="A red mug" width="9" height="9"><img alt="" width="9" height="9"><a href="/"><img alt="Home"></a>`;
  assert.deepEqual(await linesOf(html), ['[img "A red mug"] [link "Home"]']);
});

test("a label's text is said once, as its control's name", async () => {
  assert.deepEqual(await linesOf('<label>Name <input></label>'), ['[textbox "Name"]']);
});

test('a checkbox that is hidden behind its label', async () => {
  const html = `<label><input type="checkbox" hidden>One</label>
    <label><input type="checkbox" style="opacity: 0; position: absolute; z-index: -1">Two</label>`;
  assert.deepEqual(await linesOf(html), ['[checkbox "One"] [checkbox "Two"]']);
});

test('each line has the zone that it is in', async () => {
  const page = await open('<nav>Menu</nav><main>Story</main><p>Footnote</p>');
  assert.deepEqual((await page.snapshot()).zones, ['menu', 'main', 'text']);
});

test('a modal comes first, and what is behind it is only text', async () => {
  const page = await open(`<button>Open</button><dialog id="box" aria-label="Sure?"><button>Yes</button></dialog>
    <script>box.showModal()</script>`);
  const { lines, zones } = await page.snapshot();
  assert.deepEqual(lines, ['[dialog "Sure?"]', '[button "Yes" focused]', 'Open']);
  assert.deepEqual(zones, ['modal', 'modal', 'text']);
});

test('a part of the page, with refs or as plain words', async () => {
  const page = await open('<p>Outside</p><form><p>Inside <button>Go</button></p></form>');
  assert.deepEqual(await page.lines({ within: 'form' }), ['Inside [button "Go"]']);
  assert.equal(await page.text('form'), 'Inside Go');
});

test('a document keeps its identity through a change of address, and a new one has another', async () => {
  const page = await open('');
  const first = await page.identity();
  await page.inPage("history.pushState(null, '', '?moved')");
  assert.deepEqual(await page.identity(), { url: `${page.url}?moved`, title: 'Test', document: first.document });
  assert.notEqual((await (await open('')).identity()).document, first.document);
});

test('a walk that runs out of time keeps what it has, and says that it was cut', async () => {
  const page = await open(`<p>Start</p>${'<i></i>'.repeat(5000)}<p>End</p>`);
  await page.fakeClock(60_000);
  const { lines, cut } = await page.snapshot();
  assert.deepEqual({ lines, cut }, { lines: ['Start'], cut: 'too_large' });
});

test('what is nested too deep is left out, and what follows it is not', async () => {
  const page = await open(`<div id="deep"></div><p>After</p><script>let at = deep;
    for (let n = 0; n < 1100; n++) at = at.appendChild(document.createElement('span')); at.append('Bottom')</script>`);
  const { lines, cut } = await page.snapshot();
  assert.deepEqual({ lines, cut }, { lines: ['After'], cut: 'too_deep' });
});

test('a wrapper and its button are one control', async () => {
  const component = (text) =>
    `<x-button><template shadowrootmode="open"><button disabled><slot></slot></button></template>${text}</x-button>`;
  const page =
    await open(`<div onclick="">${component('Save')}</div><div style="cursor: pointer; float: left">${component('')}</div>
    <p role="menuitem" aria-expanded="true"><a href="/">Mail</a></p><p role="treeitem"><input type="checkbox" aria-label="A"></p>`);
  assert.deepEqual(
    (await page.controls()).map(({ role, name, states }) => [role, name, ...Object.keys(states)].join(' ')),
    ['button Save disabled', 'button  disabled', 'menuitem Mail expanded', 'treeitem ', 'checkbox A'],
  );
});

test('bars and messages are zones of their own', async () => {
  const page = await open(`<header>A</header><nav>B<p role="status">C</nav><main>D<ul class="errorlist"><li>E</ul>
    <article><footer>F</footer></article></main><footer>G</footer>`);
  assert.deepEqual((await page.snapshot()).zones, ['bar', 'menu', 'message', 'main', 'message', 'main', 'bar']);
});

test('rows, cards and sections are blocks, and their parts are not', async () => {
  const cell = (more, text) =>
    `<div class="cell ${more}"><div class="box in"><p>In<p>${text}</div><div class="box out"><p>Out<p>${text}</div></div>`;
  const page = await open(`${cell('', 'a')}${cell('active', 'b')}<table><tr><td>c<td>d</table>`);
  assert.deepEqual((await page.snapshot()).blocks.map(String), ['In,a,Out,a', 'In,b,Out,b', 'c | d']);
});

test('the drawn box of a checkbox, and a listener that shows nothing, are no controls', async () => {
  const box = 'position: absolute; width: 20px; height: 20px; left: 0; top: 0';
  const html = `<input type="checkbox" aria-label="A" style="${box}; opacity: 0"><span style="${box}; cursor: pointer; border: solid"></span>
    <div onclick="" style="margin-top: 40px; height: 9px"></div><div onclick="" class="red" style="height: 9px; background: red"></div>`;
  assert.deepEqual(await linesOf(html), ['[checkbox "A"]', '[clickable hint="red"]']);
});

test("a grid's rows are in the order of their numbers, with their pinned columns, and a row's text is said once", async () => {
  const rows = (...texts) =>
    `<div>${texts.map((text) => `<div role="row" aria-rowindex="${text[1]}"><div role="gridcell">${text}</div></div>`).join('')}</div>`;
  const html = `<div role="grid">${rows('a2', 'a1')}${rows('b1', 'b2')}</div><table><tr onclick=""><td>c<td>d</table>`;
  assert.deepEqual(await linesOf(html), ['a1 | b1', 'a2 | b2', '[clickable] c | d']);
});

test('a dialog above a backdrop is a modal, and one without is not', async () => {
  const FILLS = 'position: fixed; inset: 0';
  const dialog = '<div role="dialog" style="position: fixed; inset: 30%; background: white">Sure?</div>';
  const firstZone = async (html) => (await (await open(html)).snapshot()).zones[0];
  assert.equal(await firstZone(`Page<div style="${FILLS}; background: #0008"></div>${dialog}`), 'modal');
  assert.equal(await firstZone(`Page<div style="${FILLS}">${dialog}</div>`), 'modal');
  assert.equal(await firstZone(`Page<div role="dialog" style="${FILLS}">Sure?</div>`), 'modal');
  assert.equal(await firstZone(`Page${dialog}`), 'text');
  assert.equal(await firstZone(`<div style="${FILLS}">Page${dialog}</div>`), 'text');
  assert.equal(await firstZone(`Page${dialog}<div style="${FILLS}"></div>`), 'text');
});

test('code keeps its lines in a cell, and in what copies it on a click', async () => {
  const html = `<table><tr><td>Run<td><code style="white-space: pre">a\nb</code></table><pre onclick="">c\nd</pre>`;
  assert.deepEqual(await linesOf(html), ['Run | a', 'b', '[clickable "c d"] c', 'd']);
});

test('code keeps its indentation, and no other line has any', async () => {
  const page = await open('<p>\n  Text</p><pre>if a:\n  <b>b</b>\n  \n    c</pre><p>End');
  const { result } = JSON.parse(await page.inReader(() => tabwarden.answer('snapshot', { within: null }, 1, 0)));
  assert.deepEqual(
    result.Ok.lines.map(([, , pieces]) => pieces.join('')),
    ['Text', 'if a:', '  b', '    c', 'End'],
  );
});

test("a grid's cells are in the order of their columns", async () => {
  const cells = [2, 1, 3].map((column) => `<div role="gridcell" aria-colindex="${column}">c${column}</div>`);
  assert.deepEqual(await linesOf(`<div role="grid"><div role="row">${cells.join('')}</div></div>`), ['c1 | c2 | c3']);
});

test('what Chrome has put off drawing has its controls all the same', async () => {
  const later = '<div onclick=""><span aria-hidden="true">Go</span></div>';
  const lines = await linesOf(`<div style="margin-top: 9000px; content-visibility: auto">${later}</div>`);
  assert.match(lines.join(), /\[clickable/);
});
