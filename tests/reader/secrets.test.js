// Values that never leave the page.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { open } from './support/reader.js';

async function secrecyOf(page) {
  return (await page.controls()).map(({ states }) => states.value ?? (states.secret && states.filled));
}

test('passwords, one-time codes and cards, even once revealed', async () => {
  const page =
    await open(`<input id="a" type="password" value="hunter-111"><input autocomplete="one-time-code" value="222333">
    <input name="cardNumber" value="4444555566667777"><input id="d" type="password" value="hunter-888">`);
  assert.deepEqual(await secrecyOf(page), [true, true, true, true]);
  await page.inPage("a.type = 'text'; d.outerHTML = '<input value=' + d.value + '>'");
  assert.deepEqual(await secrecyOf(page), [true, true, true, true]);
});

test('a password that is revealed before the first look', async () => {
  const page = await open('<input id="a" type="password" value="hunter-111">');
  await page.inPage("a.type = 'text'");
  assert.deepEqual(await secrecyOf(page), [true]);
});

test('a field is told by whole words and by its dots', async () => {
  const page = await open(`<label>PIN <input value="1234"></label><label>Shipping <input value="Post"></label>
    <input style="-webkit-text-security: disc" value="5678"><input name="passenger" value="Ada">`);
  assert.deepEqual(await secrecyOf(page), [true, 'Post', true, 'Ada']);
});

test('a user name that equals the password is still a user name', async () => {
  const page = await open('<input value="admin"><input type="password" value="admin">');
  await page.snapshot();
  assert.deepEqual(await secrecyOf(page), ['admin', true]);
});

test('a screenshot is taken with secrets dotted and denied frames clipped, and the page is put back', async () => {
  const page = await open('<input id="pin"><input id="user"><iframe id="frame" style="clip-path: circle()"></iframe>');
  const styles = () => page.inPage('[pin, user, frame].map(({ style }) => style.cssText)');
  const before = await styles();
  await page.maskForScreenshot('iframe');
  assert.deepEqual(await styles(), [
    '-webkit-text-security: disc !important;',
    '',
    'clip-path: inset(100%) !important;',
  ]);
  await page.endAction();
  assert.deepEqual(await styles(), before);
});

test('new-password, put on an ordinary field to keep autofill away', async () => {
  const field = (attributes) => `<input autocomplete="new-password" value="v" ${attributes}>`;
  const plain = ['role="combobox"', 'type="search"', 'placeholder="City"'];
  const secret = ['', 'type="password" role="combobox"', 'placeholder="Repeat it"', 'aria-label="Contraseña"'];
  const page = await open([...plain, ...secret].map(field).join(''));
  assert.deepEqual(await secrecyOf(page), [...plain.map(() => 'v'), ...secret.map(() => true)]);
});

test("a secret's word in the name of something else", async () => {
  const page = await open(`<input name="boarding_pass" value="a"><input id="password-reset" type="email" value="b">
    <input aria-label="PIN code" autocomplete="postal-code" value="c"><input name="user_pass" value="d">`);
  assert.deepEqual(await secrecyOf(page), ['a', 'b', 'c', true]);
});

test('every box of a one-time code, though only one says what it is', async () => {
  const page = await open(`<p><input autocomplete="one-time-code" value="4"><input maxlength="1" value="8"></p>
    <div><div><input maxlength="1" value="B"></div></div>`);
  assert.deepEqual(await secrecyOf(page), [true, true, 'B']);
});
