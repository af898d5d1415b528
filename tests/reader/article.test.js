// What `read` takes for the article, and for the main content of other pages.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { open } from './support/reader.js';

const prose = (word, count = 1) =>
  `<p>${word} ${'is a sentence that goes on for long enough to be running text, '.repeat(4)}</p>`.repeat(count);
const links = (word) => `<ul>${`<li><a href="/x">${word} of another story on this site</a>`.repeat(4)}</ul>`;

/** The pages spell in capitals what is to be looked for. */
async function capitalsRead(html) {
  return [...new Set((await (await open(html)).markdown()).match(/\b[A-Z]{3,}\b/g))].join(' ');
}

test('an article without its menus, teasers and comments, though no tag says which is which', async () => {
  const html = `<div>${links('MENU')}</div><div><div><h1>TITLE</h1><div>${prose('LEAD')}</div>
    <div>${prose('BODY', 5)}<div class="share-bar"><a href="/s">SHARE</a></div><div class="ad">ADVERT</div>${prose('END', 4)}
    <div><h3>Related stories</h3>${links('RELATED')}</div></div>
    <div id="comments">${`<div class="comment">${prose('COMMENT', 3)}</div>`.repeat(9)}</div></div>
    <div>${links('TEASER')}${prose('BLURB')}</div></div><div>LEGAL</div>`;
  assert.equal(await capitalsRead(html), 'TITLE LEAD BODY END');
});

test('an article that advertisements cut in pieces is whole', async () => {
  const html = `<article><h1>TITLE</h1><div class="text">${prose('FIRST', 12)}</div><div class="promo">PROMO</div>
    <div class="text">${prose('SECOND')}</div><h2>NOTES</h2><ol><li>NOTE</ol></article>`;
  assert.equal(await capitalsRead(html), 'TITLE FIRST SECOND NOTES NOTE');
});

test('notes, lists of links, code and sections with unlucky names are part of it', async () => {
  const html = `<main class="has-sidebar"><h1>TITLE</h1><section id="start"><h2>Start</h2>${prose('BODY', 2)}</section>
    <section id="comments"><h2>SYNTAX</h2>${prose('ABOUT')}<pre><span class="comment">CODE</span></pre></section>
    <section id="cookies"><h2>COOKIES</h2><p>SHORT</p></section><aside>${prose('NOTE')}</aside>${links('SOURCE')}</main>`;
  assert.equal(await capitalsRead(html), 'TITLE BODY SYNTAX ABOUT CODE COOKIES SHORT NOTE SOURCE');
});

test('a product keeps its price and its data beside a long description', async () => {
  const html = `<nav>MENU</nav><main><div><h1>MUG</h1><div>${prose('DESCRIPTION', 3)}</div><div>PRICE</div></div>
    <div><table><tr><td>WEIGHT</table></div></main>`;
  assert.equal(await capitalsRead(html), 'MUG DESCRIPTION PRICE WEIGHT');
});

test('results and threads keep every entry', async () => {
  const result = (word) => `<div><img alt=""><h3><a href="/x">A result with a long title</a></h3>${prose(word)}</div>`;
  assert.equal(await capitalsRead(`<main>${['ONE', 'TWO', 'SIX'].map(result).join('')}</main>`), 'ONE TWO SIX');
  const post = (word, count) => `<div class="comment">${prose(word, count)}</div>`;
  assert.equal(
    await capitalsRead(`<main><h1>BUG</h1>${post('ASKED', 9)}${post('SOLVED', 1)}</main>`),
    'BUG ASKED SOLVED',
  );
});

test('a page that is no article loses only its menus', async () => {
  const rows = '<tr><td>ORDER number twelve<td>Shipped on Monday'.repeat(9);
  assert.equal(await capitalsRead(`<div class="top-menu">${links('MENU')}</div><table>${rows}</table>`), 'ORDER');
});

test('a passage whose name only sounds like furniture stays', async () => {
  const html = `<article><h1>TITLE</h1>${prose('BODY', 4)}<div class="share-price"><p>SHARES closed at $14.</p></div>
    <section id="social-security"><h2>SECURITY</h2><p>You must register by May.</p></section>${prose('END', 2)}</article>`;
  assert.equal(await capitalsRead(html), 'TITLE BODY SHARES SECURITY END');
});

test('cells stay in their columns beside merged ones', async () => {
  const page = await open(
    `<table><tr><th colspan="2">Who<th>Dose<tr><th rowspan="2">Adult<td>AM<td>1g<tr><td>PM<td>2g</table>`,
  );
  assert.equal(await page.markdown(), '| Who |  | Dose |\n| --- | --- | --- |\n| Adult | AM | 1g |\n|  | PM | 2g |');
});
