import assert from 'node:assert/strict';
import { transformSync } from 'esbuild';
import { has, lacks } from '../support/util.js';
import { answering } from './support.js';

export const consoleChecks = {
  async 'a flood is thinned out, and keeps its end and its one error'({ agent, show }) {
    await show(`<button onclick="for (let n = 1; n <= 100000; n++) n === 5000 ? console.error('broken') : console.log('line', n);
      setTimeout(() => this.after('Done'), 400)">Log</button>`);
    await agent.ok('click', 'Log');
    await agent.ok('wait', '--text', 'Done');
    const { text } = has(await agent.ok('console'), 'error: broken', 'log: line 100000');
    assert.match(text, /left out 9\d{4} messages/);
  },

  async 'a logged error comes with its causes'({ agent, show }) {
    await show(`<script>console.error(new Error('Save failed', { cause: new Error('disk full', { cause: 28 }) }));
      console.error(new AggregateError([new TypeError('one'), new Error('two')], 'All failed'))</script>`);
    const reply = has(await agent.ok('console'), 'Error: Save failed\n    at http');
    has(reply, 'Caused by: Error: disk full\n  Caused by: 28', 'Caused by: TypeError: one\n  Caused by: Error: two');
  },

  async 'levels, times, format strings, objects, repeats and markers'({ agent, show }) {
    await show(`<script>console.log('from the first page')</script>`);
    await show(`<script>
      console.debug('%cstyled%c %s has %d', 'color: red', '', 'Ann', 3.7);
      const order = { id: 7, lines: [{ sku: 'A', tags: new Set(['x']) }], get trap() { fetch('/getter') } };
      order.self = order;
      console.info(order, new Map([['k', 1]]));
      for (let count = 0; count < 500; count++) console.warn('again');
      console.error('broken');
    </script>`);
    const all = has(
      await agent.ok('console'),
      'the last 5 console messages',
      'debug: styled Ann has 3\n',
      'warning: again (500 times)',
    );
    has(all, 'info: {id: 7, lines: [{sku: "A", tags: Set {"x"}}], trap: (getter), self: (circular)} Map {"k" => 1}');
    assert.match(all.text, /\n\d\d:\d\d:\d\d\.\d{3} log: from the first page\n\S+ --- loaded http/);
    lacks(has(await agent.ok('console', '--level', 'warn'), '2 console messages', 'error: broken\n    at http'), 'Ann');
    lacks(await agent.ok('console', '--page'), 'first page');
  },

  async 'a stack goes through a source map in a file of its own'({ agent, show, site }) {
    const source = 'function total(cart: Cart) {\n  return cart.lines.length;\n}\nonclick = () => total({});\n';
    const { code, map } = transformSync(source, {
      loader: 'ts',
      minify: true,
      sourcemap: true,
      sourcefile: 'src/cart.ts',
    });
    site.route('/cart.js', answering(200, 'text/javascript', `${code}//# sourceMappingURL=cart.js.map`));
    site.route('/cart.js.map', answering(200, 'application/json', map));
    await show('<button>Sum</button><script src="/cart.js"></script>');
    await agent.ok('click', 'Sum');
    has(
      await agent.ok('console'),
      `at total (${site.url('/src/cart.ts')}:2:`,
      '\n      2 | return cart.lines.length;\n',
    );

    const toDeniedSite = { location: site.url('/map', 'vault.test') };
    site.route('/cart.js.map', (_, response) => response.writeHead(302, toDeniedSite).end());
    await agent.ok('do', 'reload', 'click Sum');
    has(await agent.ok('console', '--page'), '/cart.js:1:');
    assert.deepEqual(site.hits('/map'), []);
  },
};
