// The main content as Markdown.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { open } from './support/reader.js';

async function markdownOf(html) {
  return (await open(html)).markdown();
}

test('headings, links, lists, code and tables, without the menu', async () => {
  const page = await open(
    '<nav>Menu</nav><main><h1>Title</h1><p>A <a href="/x">link</a>, <b>bold</b>.</p><ol><li>One<ul><li>Inner</ul><li>Two</ol><pre>a\n  b</pre><table><tr><th>H<tr><td>c</table></main>',
  );
  const blocks = [
    '# Title',
    `A [link](${new URL('/x', page.url)}), **bold**.`,
    '1. One\n   - Inner\n2. Two',
    '```\na\n  b\n```',
    '| H |\n| --- |\n| c |',
  ];
  assert.equal(await page.markdown(), blocks.join('\n\n'));
});

test('one article is the content, and two are only part of it', async () => {
  assert.equal(await markdownOf('<p>Advert</p><article>Story</article>'), 'Story');
  assert.equal(await markdownOf('<header>Site</header><article>One</article><article>Two</article>'), 'One\n\nTwo');
});

test('quotations and pictures, without fields or the addresses of scripts', async () => {
  const html = '<blockquote><img alt="Mug"> <a href="javascript:go()">Buy</a><textarea>draft</textarea></blockquote>';
  assert.equal(await markdownOf(html), '> ![Mug] Buy');
});
