// Whole jobs, on applications that nobody here wrote.

import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import react from '@vitejs/plugin-react';
import { createServer } from 'vite';
import { LEDGER, LEDGER_COLUMNS } from '../apps/ledger.js';
import { serveApp } from '../support/apps.js';
import { PYTHON_PACKAGES } from '../support/django.js';
import { stop } from '../support/owner.js';
import { defer, freePort, has, lacks, ROOT, scratchDir, until } from '../support/util.js';
import { answering, idOf } from './support.js';

const FAULTY_APP = `import { useState } from 'react';

export default function App() {
  const [status, setStatus] = useState('New');
  const cart = {};
  async function order() {
    const answer = await fetch('/api/orders', { method: 'POST', body: JSON.stringify({ quantity: '2' }) });
    setStatus(answer.ok ? 'Ordered' : 'Something went wrong');
  }
  const count = () => setStatus(\`\${cart.lines.length} lines\`);
  return (
    <main>
      <div className="banner" style={{ width: 600 }}>Sale</div>
      <button onClick={order}>Order</button> <button onClick={count}>Count</button> <p>{status}</p>
    </main>
  );
}
`;

async function startVite(t, api) {
  const root = scratchDir(t);
  const write = (name, text) => writeFileSync(join(root, name), text);
  symlinkSync(join(ROOT, 'node_modules'), join(root, 'node_modules'));
  write(
    'index.html',
    '<!doctype html><meta name="viewport" content="width=device-width, initial-scale=1"><div id="root"></div><script type="module" src="/main.jsx"></script>',
  );
  write(
    'main.jsx',
    `import { createRoot } from 'react-dom/client'; import App from './App.jsx'; createRoot(root).render(<App />);`,
  );
  write('App.jsx', FAULTY_APP);
  const port = await freePort();
  const options = { host: '127.0.0.1', port, proxy: { '/api': api } };
  const server = await createServer({
    root,
    cacheDir: join(root, '.cache'),
    configFile: false,
    logLevel: 'silent',
    plugins: [react()],
    server: options,
  });
  defer(t, () => server.close());
  await server.listen();
  return { url: `http://127.0.0.1:${port}/`, write };
}

async function startDatasette(t) {
  const options = { cwd: scratchDir(t), env: { ...process.env, PYTHONPATH: PYTHON_PACKAGES } };
  const fill = `import json, sqlite3, sys
with sqlite3.connect("books.db") as db:
    db.execute("create table ledger (${LEDGER_COLUMNS})")
    db.executemany("insert into ledger values (?, ?, ?, ?, ?, ?)", json.load(sys.stdin))`;
  execFileSync('python3', ['-c', fill], { ...options, input: JSON.stringify(LEDGER) });
  const port = await freePort();
  const server = spawn('python3', ['-m', 'datasette', 'books.db', '--port', port], { ...options, stdio: 'ignore' });
  defer(t, () => stop(server));
  const url = `http://127.0.0.1:${port}/books/ledger`;
  await until('Datasette', () => fetch(url).catch(() => false), 60);
  return url;
}

export const jobs = {
  async 'three faults of a Vite and React app are found, and are gone after a hot reload'({ agent, site, t }) {
    site.route('/api/orders', (request, response) =>
      typeof JSON.parse(request.body).quantity === 'number'
        ? ''
        : answering(422, 'application/json', '{"detail":"quantity must be a number"}')(request, response),
    );
    const { url, write } = await startVite(t, site.url('', '127.0.0.1'));
    await agent.ok('do', `open ${url}`, 'wait --text Sale --timeout 60', 'click Order', 'click Count');

    has(
      await agent.ok('network', idOf(await agent.ok('network', '--failed'), '/api/orders')),
      '{"quantity":"2"}',
      'quantity must be a number',
    );
    has(await agent.ok('console', '--level', 'error'), `${url}App.jsx:10:`, '10 | const count = () => setStatus(');
    has(
      await agent.ok('emulate', '--size', '375x667', '--mobile'),
      'it is 608 pixels wide, in 375',
      '"div.banner" with "Sale"',
    );

    write(
      'App.jsx',
      FAULTY_APP.replace("'2'", '2')
        .replace('= {}', '= { lines: [] }')
        .replace('width: 600', 'maxWidth: 600')
        .replace('Sale', 'Mended'),
    );
    await agent.ok('wait', '--text', 'Mended', '--timeout', 60);
    lacks(has(await agent.ok('click', 'Order'), 'Ordered'), '422');
    has(await agent.ok('click', 'Count'), '0 lines');
    assert.match((await agent.ok('console', '--level', 'error')).text, /--- hot reload ---\n<\/page>$/);
    has(await agent.ok('emulate'), 'size 375x667', 'Nothing overflows');
  },

  async "every row of Datasette's pages is exported"({ agent, warden, t }) {
    await agent.ok('open', await startDatasette(t));
    const out = join(warden.scratch, 'ledger.json');
    has(await agent.ok('table', '--next', 'Next page', '--out', out), '300 rows', 'from 3 pages; complete');
    assert.deepEqual(
      JSON.parse(readFileSync(out)).map((row) => row.slice(2)),
      [LEDGER_COLUMNS, ...LEDGER],
    );
  },

  async "every row of Ant Design's virtual table, and of MUI's paged one, is exported"({ agent, site }) {
    await agent.ok('do', `open ${serveApp(site, 'grids.jsx')}`, 'wait --text "Payee 2" --timeout 60');
    has(await agent.ok('table', 'Ant Design'), 'not complete', 'Add `scroll`');
    const virtual = has(await agent.ok('table', 'Ant Design', '--scroll'), '; complete');
    assert.deepEqual(
      virtual.rows,
      [LEDGER_COLUMNS, ...LEDGER].map((row) => row.slice(0, 3)),
    );
    const paged = has(await agent.ok('table', 'MUI', '--scroll', '--next', 'next page'), 'from 2 pages; complete');
    assert.deepEqual(paged.rows, [LEDGER_COLUMNS, ...LEDGER.slice(0, 40)]);
  },
};
