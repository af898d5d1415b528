import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { has, lacks } from '../support/util.js';
import { answering, coloursAt, makePdf, under } from './support.js';

const PDF = 'application/pdf';
const invoice = (document) =>
  document.rect(0, 200, 612, 500).fill('red').text('Invoice 42').addPage().text('Total due: 99,50 €');

export const pdfChecks = {
  async 'a PDF behind a login is read page by page, shown and saved'(world) {
    const { agent, site, warden } = world;
    const bytes = await makePdf(invoice);
    const url = site.route('/Invoice%2042.pdf', (request, response) =>
      request.headers.cookie?.includes('user=ann')
        ? answering(200, PDF, bytes, { 'cache-control': 'no-store' })(request, response)
        : 'Log in',
    );
    await agent.ok(
      'open',
      site.route(
        '/log-in',
        answering(200, 'text/html', 'Welcome', { 'set-cookie': 'user=ann; HttpOnly; SameSite=Strict' }),
      ),
    );
    const text = '## Page 1 of 2\nInvoice 42\n## Page 2 of 2\nTotal due: 99,50 €';
    lacks(has(await agent.ok('open', url), text), 'extension');
    lacks(has(await agent.ok('read'), text), 'Frames');
    has(await agent.ok('snapshot'), 'fetched a second time');
    has(await agent.ok('snapshot', '--find', 'total'), 'Total due');
    assert.deepEqual(await coloursAt(world, (await agent.ok('screenshot')).path, [[800, 600]]), ['red']);
    const saved = await agent.ok('pdf');
    assert.deepEqual([saved.path.endsWith('/Invoice-42.pdf'), readFileSync(saved.path)], [true, bytes]);
    const out = join(warden.scratch, 'copy.pdf');
    assert.deepEqual([(await agent.ok('pdf', '--out', out)).path, readFileSync(out)], [out, bytes]);
  },

  async 'a PDF that the page makes is read in its popup, under its own address'({ agent, show, site }) {
    site.route('/made.pdf', answering(200, PDF, await makePdf((it) => it.text('Invoice 42'))));
    await show(`<button>View</button><script>const made = fetch('/made.pdf').then((answer) => answer.blob());
      onclick = async () => open(URL.createObjectURL(await made))</script>`);
    lacks(has(await agent.ok('click', 'View'), 'That opened the popup'), 'extension');
    await agent.ok('wait', '--url', 'blob:');
    has(await agent.ok('read'), ': blob:http://site.test', 'Invoice 42');
  },

  async 'an embedded PDF is read in its place, unless its site is denied'({ agent, show, site, warden }) {
    const serve = async (name, host) =>
      site.route(`/${name}`, answering(200, PDF, await makePdf((it) => it.text(`Text of ${name}`))), host);
    await show(
      `<h1>Papers</h1><embed src="${await serve('one')}" type="${PDF}"><iframe src="${await serve('two', 'vault.test')}"></iframe>`,
    );
    await agent.ok('wait', '--text', 'Text of one');
    await agent.ok('wait', '--text', 'Text of two');
    has(await agent.ok('read'), 'Papers', 'Text of one', 'Text of two');
    await under(warden, 'deny', 'vault.test', async () => {
      for (const verb of ['read', 'snapshot']) lacks(has(await agent.ok(verb), 'Text of one'), 'Text of two');
    });
  },

  async 'a PDF gives what it can, and says why not the rest'({ agent, show, site }) {
    const open = (name, bytes) => agent.ok('open', site.route(`/${name}.pdf`, answering(200, PDF, bytes)));
    has(await open('scan', await makePdf((it) => it.rect(9, 9, 99, 99).fill())), 'probably scanned');
    has(await open('locked', await makePdf(invoice, { userPassword: 'x' })), 'needs a password');
    has(await open('broken', (await makePdf(invoice)).subarray(0, 300)), 'the file is broken');
    const form = (document) =>
      document.font('Helvetica').text('Name:').initForm().formText('name', 120, 70, 99, 20, { value: 'Ada' });
    has(await open('form', await makePdf(form)), '(field name: Ada)');
    lacks(
      has(
        await agent.ok('open', `${site.route('/later.pdf', answering(200, PDF, await makePdf(invoice)))}#page=2`),
        'pages 2 to 2 of 2',
      ),
      'Invoice 42',
    );
    has(await open('no-copying', await makePdf(invoice, { ownerPassword: 'x', pdfVersion: '1.7' })), 'Invoice 42');
    await show('<form method="post" action="/scan.pdf"><button>Make</button></form>');
    has(await agent.ok('click', 'Make'), 'the answer to a form');
    assert.equal(site.hits('/scan.pdf').filter(({ method }) => method === 'POST').length, 1);
  },

  async 'a page is printed without its secrets, and the print can be opened'({ agent, show, site, warden }) {
    await show(`<h1>Receipt</h1><p>Paid in full</p><input name="cvc" value="7391" autocomplete="cc-csc">
      <style>@media screen { iframe { display: none } }</style><iframe src="${site.page('Unjudged', 'vault.test')}"></iframe>`);
    const { path } = has(await agent.ok('pdf'), 'printed the page');
    lacks(has(await agent.ok('open', pathToFileURL(path)), 'Receipt', 'Paid in full'), '7391', 'Unjudged');
    writeFileSync(join(warden.scratch, 'private.pdf'), readFileSync(path));
    await agent.fails('denied', 'open', pathToFileURL(join(warden.scratch, 'private.pdf')));
  },
};
