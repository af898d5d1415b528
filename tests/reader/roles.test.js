// Which elements are controls, and their roles.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { controlsOf, linesOf, open } from './support/reader.js';

async function rolesOf(html) {
  return (await (await open(html)).controls()).map(({ role }) => role).join(' ');
}

test('inputs by their type', async () => {
  const types = ['text', 'search', 'number', 'range', 'checkbox', 'radio', 'submit', 'file', 'hidden'];
  const html = types.map((type) => `<input type="${type}">`).join('');
  assert.equal(await rolesOf(html), 'textbox searchbox spinbutton slider checkbox radio button button');
});

test('lists to choose from', async () => {
  const html = '<select></select><select multiple></select><input list="l"><datalist id="l"></datalist>';
  assert.equal(await rolesOf(html), 'combobox listbox combobox');
});

test('an anchor is a link only with an address', async () => {
  assert.deepEqual(await linesOf('<a href="/">One</a> <a>Two</a>'), ['[link "One"] Two']);
});

test('a role attribute wins, unless it would hide a control', async () => {
  const html = '<a href="/" role="Tab other">A</a><button role="presentation">B</button><input role="heading">';
  assert.equal(await rolesOf(html), 'tab button textbox');
});

test('what only a listener or a cursor makes clickable', async () => {
  const html = `<div id="all"><div id="a">Listener</div><div id="b">Property</div><div onclick="">Attribute</div>
    <p style="cursor: pointer"><b>Cursor</b></p><div>Plain</div><a href="/">Link</a></div>
    <script>for (const it of [a, all]) it.addEventListener('click', () => {}); b.onclick = () => {}</script>`;
  const clickables = ['Listener', 'Property', 'Attribute', 'Cursor'].map((name) => `[clickable "${name}"]`);
  assert.deepEqual(await linesOf(html), [...clickables, 'Plain', '[link "Link"]']);
});

test("a list's listener is there for its items", async () => {
  assert.deepEqual(await controlsOf('<ul onclick=""><li>One<li>Two</ul>'), ['[clickable "One"]', '[clickable "Two"]']);
});

test('a listener inside a shadow root', async () => {
  const html = `<div id="host"></div><script>const root = host.attachShadow({ mode: 'open' });
    root.innerHTML = '<span>Inner</span>'; root.firstChild.addEventListener('click', () => {})</script>`;
  assert.deepEqual(await controlsOf(html), ['[clickable "Inner"]']);
});

test('a menu that holds its items is a control, closed or open', async () => {
  const menu = (hidden) => `<div role="menu" tabindex="0" onclick="">Sort<p role="menuitem" ${hidden}>Newest</p></div>`;
  assert.deepEqual(await controlsOf(menu('hidden')), ['[clickable "Sort"]']);
  assert.equal(await rolesOf(menu('')), 'clickable menuitem');
});

test('tab stops, splitters and players, but not what takes the focus only to be read', async () => {
  const html = `<span tabindex="0">Chip</span><div aria-haspopup="true">More</div><hr role="separator" tabindex="0">
    <video controls></video><pre tabindex="0">Code</pre><div role="tabpanel" tabindex="0">Panel</div><div tabindex="-1">Target</div>`;
  assert.equal(await rolesOf(html), 'clickable clickable separator video');
});

test("a grid's cells are found by their role, and have refs if they take the focus", async () => {
  const page = await open('<table role="grid"><tr><td>14<td tabindex="0">15<td tabindex="-1">16</table>');
  assert.deepEqual(await page.lines(), ['14 | [gridcell "15"] | [gridcell "16"]']);
  for (const query of [{ role: 'gridcell', name: '15' }, { role: 'cell', name: '15' }, '15'])
    assert.deepEqual((await page.find(query)).map(String), ['[gridcell "15"]']);
});

test('layout boxes with a listener are no controls', async () => {
  const box = (style, html = '') => `<div onclick="" style="height: 50px; ${style}">${html}</div>`;
  const html = [
    box('background: white'),
    box('border-bottom: 1px solid'),
    box('', '<p></p>'.repeat(9)),
    box('', '<p hidden>Later<img alt=""></p>'),
    box('cursor: pointer', '<button style="visibility: hidden">Copy</button>'),
  ];
  assert.deepEqual(await linesOf(html.join('')), []);
});
