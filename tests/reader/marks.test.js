// Raised, lowered and struck text, and the bar between cells.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { controlsOf, linesOf, open } from './support/reader.js';

async function assertBothViews(html, lines) {
  const page = await open(html);
  assert.deepEqual(await page.lines(), lines);
  assert.equal(await page.markdown(), lines.join('\n\n'));
}

test('by tag', async () => {
  const html = '<p>$24<sup>99</sup>, H<sub>2</sub>O, <del>$30 </del>now<p>2<sup>2<sup>n</sup></sup>';
  await assertBothViews(html, ['$24^{99}, H_{2}O, ~~$30~~ now', '2^{2^{n}}']);
});

test('by style, and not where style takes the line away', async () => {
  const html = `<p>10<span style="vertical-align: super">3</span> <i style="text-decoration: line-through">old <u>price</u></i>
    <s style="text-decoration: none">kept</s> x<sup style="vertical-align: baseline; position: relative; top: -.5em">2</sup>`;
  await assertBothViews(html, ['10^{3} ~~old price~~ kept x^{2}']);
});

test('by a rule, whether or not its sheet may be read', async () => {
  const page =
    await open(`<style>.was { text-decoration: line-through } @media screen { p { & i { vertical-align: sub } } }</style>
    <p><span class="was">$30</span> CO<i>2</i>`);
  assert.deepEqual(await page.lines(), ['~~$30~~ CO_{2}']);
  await page.inReader(() => {
    Object.defineProperty(CSSStyleSheet.prototype, 'cssRules', { get: () => null.refused });
  });
  assert.deepEqual(await page.lines(), ['~~$30~~ CO_{2}']);
});

test('cents that only their place shows to be raised', async () => {
  const price = (style) => `<p style="font-size: 30px">$24<span style="${style}">99</span></p>`;
  const styles = [
    'font-size: 12px; position: relative; top: -12px',
    'font-size: 12px; vertical-align: top',
    'color: red',
  ];
  await assertBothViews(styles.map(price).join(''), ['$24^{99}', '$24^{99}', '$2499']);
});

test('each line and each cell closes its marks', async () => {
  await assertBothViews('<del><p>One</p><p>Two</p></del>', ['~~One~~', '~~Two~~']);
  const page = await open('<table><tr style="text-decoration: line-through"><td>a<td>b</table>');
  assert.deepEqual(await page.lines(), ['~~a~~ | ~~b~~']);
  assert.match(await page.markdown(), /^\| ~~a~~ \| ~~b~~ \|/);
});

test("a control's name stays plain, and its states have the marks", async () => {
  const html = `<a href="/"><s>$30</s> $24<sup>99</sup></a><input type="checkbox" id="m"><label for="m"><s>Milk</s></label>
    <s><a href="/">Old</a></s><sup><a href="#n">1</a></sup>`;
  assert.deepEqual(await controlsOf(html), [
    '[link "$30 $2499" reads="~~$30~~ $24^{99}"]',
    '[checkbox "Milk" struck]',
    '[link "Old" struck]',
    '[link "1"]',
  ]);
});

test('an item keeps its ref when it is struck', async () => {
  const page = await open('<label id="item"><input type="checkbox">Milk</label>');
  const [before] = await page.controls();
  await page.inPage("item.style.textDecoration = 'line-through'");
  const [after] = await page.controls();
  assert.deepEqual([after.ref, after.states], [before.ref, { struck: true }]);
});

test("a bar in a cell's own text is not the one between cells", async () => {
  const html = '<table><tr><td>a | b<td>c<tr><td>a<td>b <b>|</b> c<tr><td>x || y<td>z</table><p>d | e';
  assert.deepEqual(await linesOf(html), ['a ¦ b | c', 'a | b ¦ c', 'x || y | z', 'd | e']);
});

test('text is found with or without its marks', async () => {
  const page = await open(`<button>$24<sup>99</sup></button><p>x^{2}</p><p>x2</p>
    <table><tr><td>a | b<td><s>Old</s><td><input type="checkbox"><tr><td>c<td>New<td><input type="checkbox"></table>`);
  for (const query of [{ text: '$2499' }, { text: '$24^{99}' }, '$24^{99}', { role: 'button', name: '$24^{99}' }])
    assert.deepEqual((await page.find(query)).map(String), ['[button "$2499"]']);
  assert.equal(await page.text((await page.find({ text: 'x^{2}' }))[0]), 'x^{2}');
  for (const query of ['Old', '~~Old~~', 'a ¦ b', 'a | b'])
    assert.equal((await page.find(query, 'check')).length, 1, query);
});

test('cents at the top of a tall line are raised', async () => {
  const html =
    '<p style="line-height: 1"><span>$5<span style="vertical-align: top; font-size: 50%">49</span></span> <span style="font-size: 32px">net</span>';
  await assertBothViews(html, ['$5^{49} net']);
});
