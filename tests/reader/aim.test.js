// Where input reaches an element, and whether a click landed there.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { open, refuses, VIEWPORT } from './support/reader.js';

const SAYS = 'onclick="document.title = \'hit\'"';
const box = (left, top, width, height) =>
  `position: absolute; left: ${left}px; top: ${top}px; width: ${width}px; height: ${height}px`;

test('the middle of a target, or a part that is not covered', async () => {
  const button = `<button style="${box(0, 0, 100, 40)}">Go</button>`;
  assert.deepEqual(await (await open(button)).aim('button'), { x: 50, y: 20, scrolled: false });
  const page = await open(`${button}<div style="${box(0, 0, 70, 40)}"></div>`);
  assert.deepEqual(await page.aim('button'), { x: 85, y: 20, scrolled: false });
});

test('a target is scrolled out from under a sticky header', async () => {
  const page = await open(`<div style="position: fixed; top: 0; height: 60%; width: 100%; background: red"></div>
    <p style="margin: 3000px 0"><button ${SAYS}>Far</button></p>`);
  await page.fakeClock();
  const point = await page.aim('button');
  assert.ok(point.scrolled && point.y > 0.6 * VIEWPORT.height);
  await page.clickAt(point);
  assert.deepEqual([await page.clickLanded(), await page.inPage('document.title')], [true, 'hit']);
});

test('a cell that shows only an icon is hit on the icon', async () => {
  const page = await open(`<table><tr><td width="200"><i ${SAYS} style="display: block; width: 9px; height: 9px"></i>`);
  await page.clickAt(await page.aim('td'));
  assert.equal(await page.inPage('document.title'), 'hit');
});

test('a hidden checkbox is reached through its label', async () => {
  const page = await open('<label><input id="c" type="checkbox" hidden>Agree</label>');
  await page.clickAt(await page.aim('input'));
  assert.equal(await page.inPage('c.checked'), true);
});

test('a target that no click could work is refused, each for its reason', async () => {
  const page =
    await open(`<button id="not_visible" hidden>A</button><p aria-disabled="true"><button id="disabled">B</button></p>
    <button id="ignores_pointer" style="pointer-events: none">C</button>
    <button id="outside_viewport" style="position: fixed; top: 200vh">D</button>`);
  for (const kind of ['not_visible', 'disabled', 'ignores_pointer', 'outside_viewport'])
    await refuses(page.aim(`#${kind}`), kind);
  assert.equal((await page.at(await page.aim('#disabled', 'point'))).name, 'B');
});

test('a target that keeps moving is refused', async () => {
  // An animation alone stands still while a busy machine paints no frames, so a timer and each frame move it too.
  const page = await open(`<button id="b" style="position: relative">Go</button><script>
    b.animate({ left: ['0px', '600px'] }, 600_000); let y = 0; const move = () => { b.style.top = ++y + 'px' };
    setInterval(move); (function frame() { move(); requestAnimationFrame(frame) })()</script>`);
  await refuses(page.aim('button'), 'moving');
});

test('a covered target is refused, naming the whole cover', async () => {
  const page = await open(`<button>Buy</button>
    <div style="position: fixed; inset: 0"><p style="height: 100%; margin: 0">We use cookies <b>OK</b></p></div>`);
  await refuses(page.aim('button'), 'covered', { by: '[generic "We use cookies OK"]' });
});

test("a field's own placeholder covers it for a click, but not for typing", async () => {
  const page = await open(
    `<div style="${box(0, 0, 200, 30)}"><input><span style="${box(0, 0, 200, 30)}">Name</span></div>`,
  );
  await refuses(page.aim('input'), 'covered', { by: '[generic "Name"]' });
  assert.equal((await page.aim('input', 'fill')).scrolled, false);
});

test("a point in a frame is moved by the frame's place, border and scale", async () => {
  const page = await open(
    `<iframe style="${box(100, 50, 200, 200)}; border: 10px solid; scale: 0.5; transform-origin: 0 0"></iframe>`,
  );
  assert.deepEqual(await page.aimThrough('iframe', { x: 30, y: 10 }), { x: 120, y: 60, scrolled: false });
});

test('a click that meets a new cover is swallowed, and the next one is not', async () => {
  const page = await open(
    `<button>Buy</button><div id="trap" hidden ${SAYS} style="position: fixed; inset: 0">Offer</div>`,
  );
  await page.fakeClock();
  const point = await page.aim('button');
  await page.inPage('trap.hidden = false');
  await page.clickAt(point);
  await refuses(page.clickLanded(), 'covered', { by: '[clickable "Offer"]' });
  assert.equal(await page.inPage('document.title'), 'Test');
  await page.clickAt(point);
  assert.equal(await page.inPage('document.title'), 'hit');
});

test('a click that never came has not landed', async () => {
  const page = await open('<button>Buy</button>');
  await page.aim('button');
  assert.equal(await page.clickLanded(), false);
});
