// Text that a style sheet adds.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { controlsOf, linesOf, open } from './support/reader.js';

test('generated text is in every view', async () => {
  const page = await open('<style>span::after { content: " Sold out" }</style><p><span>Mug</span></p>');
  assert.deepEqual(await page.lines(), ['Mug Sold out']);
  assert.equal(await page.markdown(), 'Mug Sold out');
  assert.equal((await page.find({ text: 'Mug Sold out' })).length, 1);
});

test('however the rule is written', async () => {
  const html = `<style>@media screen { .a:before { content: "$" } } .b { &::after { content: attr(data-unit) } }
    .c > ::after { --text: "%"; content: var(--text) }</style><p class="a">1<p class="b" data-unit="kg">2<p class="c"><i>3</i>
    <div><template shadowrootmode="open"><style>:host::before { content: "A" } b::after { content: "C" }</style><b>B</b></template></div>`;
  assert.deepEqual(await linesOf(html), ['$1', '2kg', '3%', 'ABC']);
});

test('a rule that comes later, and one in a sheet that may not be read', async () => {
  const page = await open('<style></style><p>Mug');
  await page.snapshot();
  await page.inPage(`document.styleSheets[0].insertRule('p::after { content: " new" }')`);
  assert.deepEqual(await page.lines(), ['Mug new']);
  await page.inReader(() => {
    Object.defineProperty(CSSStyleSheet.prototype, 'cssRules', { get: () => null.refused });
  });
  assert.deepEqual(await page.lines(), ['Mug new']);
});

test('not what is hidden, an icon, a decoration or a counter', async () => {
  const rules = [
    'content: "no"; visibility: hidden',
    'content: "no"; opacity: 0',
    'content: "no"; display: block; height: 0; overflow: hidden',
    'content: "home"; font-family: Some Icons',
    'content: "\\e001"',
    'content: "›"',
    'content: "Line " counter(line)',
  ];
  const html = rules.map((rule, n) => `<style>#p${n}::before { ${rule} }</style><p id="p${n}">Text`).join('');
  assert.deepEqual(await linesOf(html), Array(rules.length).fill('Text'));
});

test('a sign counts where it touches a number', async () => {
  const html = `<style>.less::before, li::before { content: "-" } .owed::before { content: "(" } .owed::after { content: ")" }
    li::before { padding-right: 1em }</style><p class="less">5.00<p class="owed">$5<p class="less">Five<ul><li>5 eggs</ul>`;
  assert.deepEqual(await linesOf(html), ['-5.00', '($5)', 'Five', '5 eggs']);
});

test('a hidden copy that reserves room for bold is not in a name', async () => {
  const html = `<style>span::before { content: attr(data-t); display: block; height: 0; visibility: hidden }</style>
    <a href="/"><span data-t="Write">Write</span></a><a href="/" role="tab"><span data-t="Write">Write</span></a>`;
  assert.deepEqual(await controlsOf(html), ['[link "Write"]', '[tab "Write"]']);
});

test('a link has its generated text, and a tooltip names only what has no other name', async () => {
  const html = `<style>a::after { content: " (PDF)" } button::after { content: "Tip"; position: absolute; opacity: 0 }</style>
    <a href="/">Report</a><button>Save</button><button></button>`;
  assert.deepEqual(await linesOf(html), ['[link "Report (PDF)"] [button "Save"] [button "Tip"]']);
});

test('the numbers of a list', async () => {
  const html = `<ol start="3"><li><p>C</p><li hidden>no<li value="7"><a href="/">G</a></ol><ol type="a"><li>A</ol>
    <ol style="list-style: none"><li>Bare</ol>`;
  assert.deepEqual(await linesOf(html), ['3. C', '7. [link "G"]', 'a. A', 'Bare']);
});
