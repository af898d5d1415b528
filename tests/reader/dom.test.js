// The tree as it is rendered: what is hidden, shadow roots and slots.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { linesOf, open } from './support/reader.js';

const shadow = (html) => `<template shadowrootmode="open">${html}</template>`;

test('hidden text stays out', async () => {
  const styles = [
    'display: none',
    'visibility: hidden',
    'opacity: 0',
    'font-size: 0',
    'color: transparent',
    'position: absolute; left: -9999px',
    'height: 0; overflow: hidden',
    'position: absolute; clip: rect(0 0 0 0)',
    'content-visibility: hidden',
  ];
  const page = await open(`${styles.map((style) => `<p style="${style}">secret</p>`).join('')}
    <details><summary>More</summary>secret</details>
    <p style="visibility: hidden"><b style="visibility: visible">Shown</b></p>`);
  assert.deepEqual(await page.lines(), ['[button "More" collapsed]', 'Shown']);
  assert.equal(await page.markdown(), 'More\n\n**Shown**');
});

test('a form with a field named matches, and a box clipped to no width', async () => {
  const html = '<form><input name="matches"></form><p style="width: 0; overflow-x: clip">Folded';
  assert.deepEqual(await linesOf(html), ['[textbox hint="matches"]']);
});

test('inert content', async () => {
  assert.deepEqual(await linesOf('<div inert><button>Frozen</button></div><button>Warm</button>'), ['[button "Warm"]']);
});

test('what only looks hidden: gradient text, and a fixed box in an empty one', async () => {
  const html = `<p style="color: transparent; background: red; background-clip: text">Gradient</p>
    <div style="height: 0; overflow: hidden"><p style="position: fixed">Fixed</p></div>`;
  assert.deepEqual(await linesOf(html), ['Gradient', 'Fixed']);
});

test('an element is shown only if those around it are', async () => {
  const page = await open('<p style="opacity: 0"><b>Faded</b></p><p style="margin-top: 5000px"><i>Far</i></p>');
  assert.deepEqual([await page.isShown('b'), await page.isShown('i')], [false, true]);
});

test('slots, in their rendered order, without what is not slotted', async () => {
  const inner = '<slot name="a"></slot> then <button><slot name="b"></slot></button><slot name="c">fallback</slot>';
  const html = `<x-card>${shadow(inner)}<b slot="b">Second</b><i slot="a">First</i><u slot="z">Unslotted</u></x-card>`;
  assert.deepEqual(await linesOf(html), ['First then [button "Second"] fallback']);
});

for (const tracker of [true, false]) {
  test(`a shadow root that comes after the first look, ${tracker ? 'with' : 'without'} a tracker`, async () => {
    const page = await open('<div id="host">Before</div>', { tracker });
    assert.deepEqual(await page.lines(), ['Before']);
    await page.inPage("host.attachShadow({ mode: 'open' }).append('Inside')");
    assert.deepEqual(await page.lines(), ['Inside']);
  });
}

test('the focus and the pointer are followed into shadow roots', async () => {
  const page = await open(`<div>${shadow(`<p>${shadow('<button>Deep</button>')}</p>`)}</div>`);
  assert.equal((await page.at(await page.aim('button'))).name, 'Deep');
  await page.focus('button');
  assert.equal((await page.focused()).name, 'Deep');
});

test('only frames with a box are listed', async () => {
  const page = await open('<iframe title="Seen"></iframe><iframe title="Unseen" hidden></iframe>');
  assert.deepEqual((await page.frames()).map(String), ['[document "Seen"]']);
});

test('every view leaves out the same text', async () => {
  const hidden = ['opacity: 0', 'visibility: hidden', 'font-size: 0', 'position: absolute; clip: rect(0 0 0 0)'];
  const parts = hidden.map((style) => `<span style="${style}">secret </span>`).join('');
  const page = await open(`<div>One ${parts}two <button>Go</button></div><pre>a${parts}b</pre>
    <table><tr><td>Row<tr style="opacity: 0"><td>secret<tbody style="opacity: 0"><tr><td>secret</table>`);
  assert.deepEqual(await page.lines(), ['One two [button "Go"]', 'ab', 'Row']);
  assert.doesNotMatch(await page.markdown(), /secret/);
  for (const query of [{ text: 'secret' }, 'secret', 'secret >> Go']) assert.deepEqual(await page.find(query), []);
  for (const query of [{ text: 'One two' }, 'One two', 'One two >> Go'])
    assert.equal((await page.find(query)).length, 1);
});

test('what is set to fade in further down is shown', async () => {
  const page = await open(`<div style="height: 2000px"></div>
    <section style="opacity: 0; transition: opacity 1s">Prices</section><p style="opacity: 0; translate: 0 20px">Team</p>`);
  assert.deepEqual(await page.lines(), ['Prices', 'Team']);
  assert.equal(await page.markdown(), 'Prices\n\nTeam');
  assert.equal((await page.find({ text: 'Prices' })).length, 1);
});

test('with no sign of a fade, only its place is shown', async () => {
  const page = await open('<div style="height: 2000px"></div><section style="opacity: 0">Prices</section>');
  assert.deepEqual(await page.lines(), ['[generic hidden="may appear when scrolled to"]']);
  assert.equal(await page.markdown(), '(more may appear here when scrolled to)');
});

test('a short line that may be a status is not shown before it has faded in', async () => {
  const html = '<div style="height: 2000px"></div><p style="opacity: 0; transition: opacity 1s">Order placed</p>';
  assert.deepEqual(await linesOf(html), ['[paragraph hidden="may appear when scrolled to"]']);
});

test('that place can be pointed at', async () => {
  const page = await open('<div style="height: 2000px"></div><h2 style="opacity: 0">Prices</h2>');
  const [place] = await page.controls();
  assert.deepEqual([place.name, await page.text('body'), (await page.aim(place, 'point')).scrolled], ['', '', true]);
});

test('what waits for something else than a scroll stays hidden', async () => {
  const fading = 'style="opacity: 0; transition: opacity 1s"';
  const html = `<p ${fading}>In view</p><div style="height: 2000px"></div><p role="alert" ${fading}>Declined</p>
    <section aria-hidden="true" ${fading}>Slide</section><div ${fading}><button>Edit</button></div>`;
  assert.deepEqual(await linesOf(html), []);
});
