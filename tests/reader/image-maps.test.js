// The areas of an image map.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { open } from './support/reader.js';

const PICTURE = "data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>";
const PLAN = `<img src="${PICTURE}" alt="Plan" width="300" height="100" usemap="#plan"><map name="plan">
  <area coords="0,0,90,90" href="#hall" alt="Hall"><area shape="circle" coords="150,50,20" href="#well" alt="Well">
  <area shape="poly" coords="200,0,210,0,210,90,290,90,290,100,200,100" href="#wing" alt="Wing"><area alt="Wall"></map>`;

test('areas are links after their picture', async () => {
  const page = await open(PLAN);
  assert.deepEqual(await page.lines(), ['[img "Plan"] [link "Hall"] [link "Well"] [link "Wing"]']);
  assert.match(await page.markdown(), /^!\[Plan\] \[Hall\]\(http.*#hall\) \[Well\]/);
});

test('each is found by its name, and clicked inside its shape', async () => {
  const page = await open(PLAN);
  for (const name of ['Hall', 'Well', 'Wing']) {
    await page.clickAt(await page.aim((await page.find(name))[0]));
    assert.equal(await page.inPage('location.hash'), `#${name.toLowerCase()}`);
  }
});

test('a hidden picture has no areas', async () => {
  const page = await open(PLAN.replace('<img', '<img hidden'));
  assert.deepEqual([await page.lines(), await page.find({ role: 'link' })], [[], []]);
});

test('a picture that is out of view is scrolled to', async () => {
  const page = await open(`<p style="height: 3000px"></p>${PLAN}`);
  await page.clickAt(await page.aim((await page.find('Well'))[0]));
  assert.equal(await page.inPage('location.hash'), '#well');
});
