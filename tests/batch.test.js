import assert from 'node:assert/strict';
import { test } from 'node:test';
import { checkPages } from './support/pages.js';
import { has, lacks } from './support/util.js';

const WIZARD =
  '<button onclick="more.hidden = false">Begin</button><p id="more" hidden><input aria-label="Name" oninput="out.value = `Hi ` + value"><output id="out"></output></p>';
const STEPS = [
  { do: 'click', target: 'text=Begin' },
  { do: 'type', target: 'role=textbox[name="Name"]', text: 'Zoë' },
];

test('batches', (t) =>
  checkPages(t, {
    async 'steps name what earlier ones revealed, are recorded one by one, and end in one view'({
      agent,
      show,
      warden,
    }) {
      const { tab } = await show(WIZARD);
      const reply = has(await agent.ok('batch', JSON.stringify(STEPS)), 'ran 2 steps', `1. ${tab}: clicked`, 'Hi Zoë');
      assert.equal(reply.text.match(/<page/g).length, 1);
      const intents = (await warden.audit('--tab', tab)).filter(({ kind }) => kind === 'intent');
      assert.deepEqual(
        intents.map(({ verb }) => verb),
        ['open', 'click', 'type'],
      );
    },
    async 'the first failure stops it, and the page is shown as it was left'({ agent, show }) {
      await show(WIZARD);
      const steps = JSON.stringify([STEPS[0], { do: 'open', url: 'chase.com' }, STEPS[1]]);
      lacks(
        has(await agent.fails('denied', 'batch', steps), 'step 2 of 3 failed, after 1 ran', 'textbox "Name"'),
        'Zoë',
      );
    },
    async 'a bad step, or too many, and none is run'({ agent, show }) {
      await show(WIZARD);
      has(
        await agent.fails('bad_request', 'batch', JSON.stringify([STEPS[0], { do: 'fly' }])),
        'step 2',
        'No step was run',
      );
      has(await agent.fails('bad_request', 'batch', JSON.stringify(Array(101).fill(STEPS[0]))), '1 to 100 steps');
      has(await agent.fails('bad_request', 'batch', '[{"do": "click",}]'), 'line 1 column');
      lacks(await agent.ok('snapshot'), 'Name');
    },
    async 'standard input, as lines or an array, in UTF-8 or UTF-16'({ agent, show }) {
      const lines = `\ufeff${STEPS.map((step) => JSON.stringify(step)).join('\r\n')}\r\n`;
      for (const input of [lines, Buffer.from(`\ufeff${JSON.stringify(STEPS)}`, 'utf16le')]) {
        await show(WIZARD);
        assert.match((await agent.start(['batch', '-'], input).done).stdout, /Hi Zoë/);
      }
    },
    async 'the earliest views are dropped to keep under 60,000 characters'({ agent, show }) {
      await show(`<p>${'word '.repeat(2500)}</p>`);
      const { text } = has(
        await agent.ok('batch', JSON.stringify(Array(8).fill({ do: 'snapshot' }))),
        'dropped for length',
      );
      assert.ok(
        text.length < 60_000 && text.endsWith('word\n</page>') && text.indexOf('dropped') < text.indexOf('<page'),
      );
    },
  }));
