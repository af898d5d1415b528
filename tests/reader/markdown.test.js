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

test('code keeps its lines, however they are made', async () => {
  const blocks = [
    '<pre>a\n\n\n  b</pre>',
    '<pre><div>a</div><div><br></div><div>\n</div><div>  b</div></pre>',
    '<pre><code style="display: grid"><span>a</span>\n<span>\n</span><span>\n</span><span>  b</span></code></pre>',
    '<div style="white-space: pre; font-family: monospace">a<br><br><br>  b</div>',
  ];
  for (const html of blocks) assert.equal(await markdownOf(html), '```\na\n\n\n  b\n```', html);
  assert.equal(await markdownOf('<ul><li>Run<pre>a\n\nb</pre></ul>'), '- Run\n  ```\n  a\n  \n  b\n  ```');
});

test('text that keeps its line breaks', async () => {
  assert.equal(await markdownOf('<p style="white-space: pre-line">Roses\nViolets</p>'), 'Roses\nViolets');
});
