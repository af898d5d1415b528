// `task` and `extract` against llama.cpp's server. The model is far too small to reach a goal, so it is made to call
// tools, and the test asks only that its calls reach the browser and that the server takes their results.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import { setUp, stop } from './support/owner.js';
import { defer, freePort, ROOT, until } from './support/util.js';

async function startLlama(t) {
  const port = await freePort();
  const files = [
    '--model',
    join(ROOT, '.tools/model.gguf'),
    '--chat-template-file',
    join(ROOT, 'tests/support/tools.jinja'),
  ];
  const flags = ['--jinja', '--host', '127.0.0.1', '--port', port, '--ctx-size', 4096, '--parallel', 1, '--threads', 1];
  const server = spawn('llama-server', [...files, ...flags], { stdio: 'ignore' });
  defer(t, () => stop(server));
  const url = `http://127.0.0.1:${port}`;
  await until(
    'llama.cpp',
    () =>
      fetch(`${url}/health`).then(
        ({ ok }) => ok,
        () => false,
      ),
    120,
  );
  return url;
}

test("task exchanges tool calls with llama.cpp's server, in both wire formats", async (t) => {
  const [{ site, warden }, base] = [await setUp(t), await startLlama(t)];
  const url = site.page('<h1>Harbour news</h1><p>The ferry leaves at noon.');
  const { tools } = await (await warden.mcp()).listTools();
  const others = tools.map(({ name }) => name).filter((name) => name !== 'browser_read');
  for (const [provider, tool_choice] of [
    ['openai', 'required'],
    ['anthropic', { type: 'any' }],
  ]) {
    const model = (fields) => [
      '--provider',
      provider,
      '--base-url',
      base,
      '--request',
      JSON.stringify({ temperature: 0, max_tokens: 80, ...fields }),
    ];
    const flags = ['--url', url, '--max-steps', 3, '--without', others.join(), ...model({ tool_choice })];
    const { limit, turns, usage, tab } = await warden.as(provider).fails('timeout', 'task', 'Read the page.', ...flags);
    assert.deepEqual([limit, turns, usage.output_tokens > 0], ['steps', 3, true]);
    const calls = (await warden.audit('--agent', provider)).filter(
      ({ verb, outcome }) => verb === 'read' && outcome === 'ok',
    );
    assert.equal(calls.length, 2);
    t.diagnostic(
      (
        await warden.ok(
          'extract',
          'When does the ferry leave?',
          '--tab',
          tab,
          ...model({ stop: ['.'], stop_sequences: ['.'] }),
        )
      ).text,
    );
  }
});
