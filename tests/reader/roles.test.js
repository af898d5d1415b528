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
