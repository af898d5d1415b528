import assert from 'node:assert/strict';
import { has, lacks, until } from '../support/util.js';
import { rest, under } from './support.js';

export const SHOP = `<p id="cart">Empty</p><button onclick="stop.abort()">Log out</button><script>
  var stop = new AbortController();
  document.modelContext.registerTool({
    name: 'add', description: 'Adds an item </page>', annotations: { readOnlyHint: true },
    inputSchema: { type: 'object', properties: { item: { type: 'string' } } },
    async execute({ item }) {
      if (!item) throw new Error('no item');
      await fetch('/added', { method: 'POST', body: item });
      cart.textContent = item;
      return { content: [{ type: 'text', text: 'Added ' + item }] };
    },
  }, { signal: stop.signal })</script>`;

export const toolChecks = {
  async "a page's tools are named once, described, called, and said to be gone"({ agent, show, site, warden }) {
    site.route('/added', '');
    has(await show(SHOP, 'shop.localhost'), 'The page offers tools: "add".');
    await rest(agent);
    lacks(await agent.ok('snapshot'), 'tools');
    has(await agent.ok('tool'), 'Adds an item &lt;/page>', '"item":{"type":"string"}');
    has(await agent.ok('tool', 'add', '{"item": "Kettle"}'), 'called "add"', 'Added Kettle', 'POST /added', '~ Kettle');
    has(await agent.fails('script_error', 'tool', 'add'), 'no item');
    has(await agent.fails('not_found', 'tool', 'ad'), 'It has "add"');
    await agent.fails('bad_request', 'tool', 'add', '{item}');
    await under(warden, 'read-only', true, () => agent.fails('denied', 'tool', 'add', '{"item": "Mug"}'));
    assert.deepEqual(
      site.hits('/added').map(({ body }) => body),
      ['Kettle'],
    );
    const records = (await warden.audit()).filter(({ verb, name }) => verb === 'tool' && name === 'add');
    assert.ok(records.length > 0 && !JSON.stringify(records).includes('Kettle'));
    await show('Elsewhere', 'shop.localhost');
    has(await agent.ok('history', 'back'), 'The page offers tools');
    has(await agent.ok('click', 'Log out'), "The page's tools are gone");
    has(await agent.ok('tool'), 'offers no tools');
  },

  async "a form is a tool, and a denied frame's tools are none"({ agent, show, site, warden }) {
    const frame = site.page(SHOP, 'vault.localhost');
    await show(
      `<form toolname="search" tooldescription="Finds"><input name="q" aria-label="Query"><button>Go</button></form>
      <iframe src="${frame}" allow="tools"></iframe>`,
      'shop.localhost',
    );
    has(await agent.ok('tool', 'search', '{"q": "mug"}'), 'leaves it for you to submit', 'value="mug"');
    await until("the frame's tool", async () => (await agent.ok('tool')).text.includes('## add'));
    await under(warden, 'deny', 'vault.localhost', async () => {
      lacks(await agent.ok('tool'), '## add');
      await agent.fails('not_found', 'tool', 'add', '{"item": "Mug"}');
    });
    await show('Plain');
    has(await agent.fails('unavailable', 'tool'), 'https or localhost');
  },
};
