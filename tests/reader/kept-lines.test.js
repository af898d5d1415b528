// On a large page, only what may have changed is read again. The lines must be those of a whole reading.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { open } from './support/reader.js';

const LARGE = `<div hidden>${'<i></i>'.repeat(4000)}</div>`;
const FILLER = '<p><b>a</b><b>b</b><b>c</b><b>d</b><b>e</b><b>f</b></p>';
/** Its size is fixed, so that no change shows in that. */
const block = (html) => `<section style="height: 150px"><div style="height: 140px">${html}${FILLER}</div></section>`;
const pointAt = (page) => page.tab.send('Input.dispatchMouseEvent', { type: 'mouseMoved', x: 30, y: 15 });
const OTHER = '<div id="other" tabindex="0" style="height: 30px">Other</div>';
const WORD = '<p id="word" class="word">Word</p>';
const HIDDEN = '{ opacity: 0; position: absolute }';

function emulate({ tab }, t, name, value) {
  t.after(() => tab.send('Emulation.setEmulatedMedia', { features: [] }));
  return tab.send('Emulation.setEmulatedMedia', { features: [{ name, value }] });
}

/** A style sheet, what is in the block, the change, and what comes before the block. */
const CHANGES = {
  'a text': ['', WORD, 'word.firstChild.data = "Other word"'],
  'a child': ['', WORD, 'word.remove()'],
  'a class around it': [`.off .word ${HIDDEN}`, WORD, 'document.body.className = "off"'],
  "a sibling's class": [`.off + * .word ${HIDDEN}`, WORD, 'other.className = "off"'],
  'a new sibling': [`section:nth-of-type(2) .word ${HIDDEN}`, WORD, 'other.after(document.createElement("section"))'],
  'a child elsewhere': [`body:has(hr) .word ${HIDDEN}`, WORD, 'other.append(document.createElement("hr"))'],
  'a move': [`#other .word ${HIDDEN}`, WORD, 'other.append(document.querySelector("section"))'],
  'the pointer': [`#other:hover ~ * .word ${HIDDEN}`, WORD, pointAt],
  'the focus, for a pseudo-element': [
    '.a\\,b, [title=","], #other:focus ~ * > * > ::after { content: "Sale" }',
    WORD,
    'other.focus()',
  ],
  'a nested rule': [`#other:focus { & ~ * .word ${HIDDEN} }`, WORD, 'other.focus()'],
  'an inherited variable': [
    '#other:focus ~ * { --ink: transparent } .word { color: var(--ink, black) }',
    WORD,
    'other.focus()',
  ],
  'a checkbox elsewhere': [
    `:checked ~ * .word ${HIDDEN}`,
    WORD,
    'box.checked = true',
    '<input id="box" type="checkbox">',
  ],
  'the address': [`.word:target ${HIDDEN}`, WORD, 'void (location.hash = "word")'],
  'a scope': [`@scope (#other:focus ~ *) { .word ${HIDDEN} }`, WORD, 'other.focus()'],
  'a container': [
    `section { width: 300px } body > :not(section) { float: left; width: 10px }
    body { container-type: inline-size; display: inline-block; width: -webkit-fill-available }
    html { scrollbar-gutter: auto } @container (width < 780px) { .word ${HIDDEN} }`,
    WORD,
    'other.style.height = "3000px"',
  ],
  'a rule that is edited': [
    '.word { opacity: 1 }',
    WORD,
    'document.styleSheets[0].cssRules[0].style.color = "transparent"',
  ],
  'a sheet that is turned off': [`.word ${HIDDEN}`, WORD, 'document.styleSheets[0].disabled = true'],
  'a media query': [
    `@media (prefers-reduced-motion) { .word ${HIDDEN} }`,
    WORD,
    (page, t) => emulate(page, t, 'prefers-reduced-motion', 'reduce'),
  ],
  'an animation': ['', WORD, 'word.animate({ color: "transparent" }, { fill: "forwards" }).finish()'],
  'a popover': ['', '<p id="word" popover>Word</p>', 'word.showPopover()'],
  'a listener': ['', WORD, 'word.addEventListener("click", () => {})'],
  'a shadow root': ['', WORD, 'void (word.attachShadow({ mode: "open" }).innerHTML = "Inner")'],
  'a change in a shadow root': [
    '',
    '<p id="word"><template shadowrootmode="open">Inner</template></p>',
    'word.shadowRoot.firstChild.data = "Changed"',
  ],
  'a value': ['', '<input id="word">', 'word.value = "Typed"'],
  'the focus': ['', '<a id="word" href="/">Word</a>', 'word.focus()'],
  'a name from elsewhere': ['', '<button aria-labelledby="other"></button>', 'other.textContent = "Named"'],
  'a new label': ['', '<button id="word">Word</button>', 'other.innerHTML = "<label for=word>Named</label>"'],
  'a scroll in a box': [
    '',
    '<div id="word" style="height: 30px; overflow: auto"><p style="height: 300px">Word</p></div>',
    'word.scrollTop = 100',
  ],
  'a scroll to what is transparent': [
    'body { padding-block: 2000px }',
    '<p id="word" style="opacity: 0">Word</p>',
    'word.scrollIntoView()',
  ],
  'the pointer, for a class with an ampersand': [
    `.\\&:hover ~ * .word ${HIDDEN}`,
    WORD,
    async (page) => {
      await page.inPage('other.className = "&"');
      await page.snapshot();
      await pointAt(page);
    },
  ],
  'a state that shows a shadow host': [
    '',
    `<p id="word"><template shadowrootmode="open"><style>:host { display: none }</style>Inner</template></p>`,
    'word.shadowRoot.styleSheets[0].disabled = true',
  ],
  'a column that is made flat': [
    'table { table-layout: fixed; width: 300px } td { overflow: hidden; padding: 0; white-space: nowrap }',
    `<table><col id="word"><col><tr><td>Salary<td>${FILLER}</table>`,
    'word.style.width = 0',
  ],
  'a change of the colour scheme': [
    ':root { color-scheme: light dark } .word { color: light-dark(black, transparent) }',
    WORD,
    (page, t) => emulate(page, t, 'prefers-color-scheme', 'dark'),
  ],
  'a text in a form with a field named like a property': [
    '',
    `<form>${WORD}<input type="hidden" name="parentElement"><input type="hidden" name="querySelectorAll"></form>`,
    'word.append("s"); document.forms[0].className = "busy"',
  ],
  'a dialog': ['', '<dialog id="word">Word</dialog><a href="/">Link</a>', 'word.showModal()'],
};

for (const [what, [css, html, change, before = '']] of Object.entries(CHANGES)) {
  test(`a large page after ${what}`, async (t) => {
    const page = await open(`<style>${css}</style>${OTHER}${before}${block(html)}${LARGE}`);
    await page.fakeClock();
    await page.tab.send('Input.dispatchMouseEvent', { type: 'mouseMoved', x: 700, y: 590 });
    await page.snapshot();
    const earlier = await page.lines();
    await (typeof change === 'string' ? page.inPage(change) : change(page, t));
    const [partly, wholly] = [await page.snapshot(), await page.snapshot({ anew: true })];
    assert.notDeepEqual(wholly.lines, earlier);
    assert.deepEqual([partly.lines, partly.blocks], [wholly.lines, wholly.blocks]);
  });
}

test('a change costs the reading of its own block, and refs and long names are as before', async () => {
  const card = (_, n) => `<li><h3>Card ${n}</h3>${FILLER}<a href="/${n}">${'Long name '.repeat(20)}<s>1</s></a></li>`;
  const page = await open(
    `<style>li:hover, li + li { color: red }</style><ul>${Array.from({ length: 400 }, card).join('')}</ul>`,
  );
  await page.fakeClock();
  await page.inReader(() => {
    const original = getComputedStyle;
    globalThis.stylesRead = new Set();
    globalThis.getComputedStyle = (element, pseudo) => stylesRead.add(element) && original(element, pseudo);
  });
  await page.snapshot();
  await page.inPage('document.querySelector("h3").textContent = "Sold"');
  await page.inReader('stylesRead.clear()');
  const partly = await page.snapshot();
  assert.equal(await page.inReader('[...stylesRead].filter((element) => element.localName === "h3").length'), 1);
  assert.equal(JSON.stringify(partly), JSON.stringify(await page.snapshot({ anew: true })));
});

test('rules that take too long to follow are soon left alone', async () => {
  const page = await open(`<style>p:hover { color: red }</style>${block(WORD)}${LARGE}`);
  await page.fakeClock(20);
  await page.snapshot();
  await page.snapshot();
  await page.inReader(
    () => void Object.defineProperty(CSSRule.prototype, 'cssText', { get: () => (globalThis.wasRead = 'x') }),
  );
  assert.deepEqual(await page.lines(), ['Word', 'abcdef']);
  assert.equal(await page.inReader('globalThis.wasRead'), undefined);
});
