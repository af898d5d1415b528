// The MCP server, as clients of both generations and careless ones meet it.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { test } from 'node:test';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { encode } from 'gpt-tokenizer/encoding/o200k_base';
import { setUp, stop } from './support/owner.js';
import { defer, has, until } from './support/util.js';
import { startWarden } from './support/warden.js';

/** Speaks JSON-RPC line by line. Any line of output that isn't JSON fails the test. */
async function rawClient(t, warden, protocolVersion) {
  const server = spawn(warden.binary, ['mcp'], { env: warden.env, stdio: ['pipe', 'pipe', 'inherit'] });
  defer(t, () => stop(server));
  const lines = createInterface(server.stdout)[Symbol.asyncIterator]();
  const write = (message) =>
    server.stdin.write(`${typeof message === 'string' ? message : JSON.stringify({ ...message, jsonrpc: '2.0' })}\n`);
  const ask = async (message) => {
    write(message);
    return JSON.parse((await lines.next()).value);
  };
  const hello = await ask({
    id: 0,
    method: 'initialize',
    params: { protocolVersion, capabilities: {}, clientInfo: { name: 'raw', version: '1' } },
  });
  write({ method: 'notifications/initialized' });
  return { server, ask, hello };
}

test('tools are listed with no hub or browser, with flat schemas and honest annotations', async (t) => {
  const warden = startWarden(t);
  const agent = await warden.mcp();
  const { tools } = await agent.listTools();
  assert.deepEqual(warden.pids('hub'), []);
  assert.doesNotMatch(JSON.stringify(tools), /\$ref|oneOf|anyOf|outputSchema/);
  const readers = tools
    .filter(({ annotations }) => annotations.readOnlyHint)
    .map(({ name }) => name.replace('browser_', ''));
  assert.deepEqual(readers, ['snapshot', 'read', 'wait', 'screenshot', 'console', 'network', 'tabs']);
  assert.equal(tools.find(({ name }) => name === 'browser_click').annotations.destructiveHint, true);
  assert.ok(encode(JSON.stringify(tools)).length <= 3000);
  assert.match(agent.getInstructions(), /browser_handoff/);
});

for (const version of ['2025-03-26', '2025-06-18', '2025-11-25']) {
  test(`a client of ${version} is answered in its own revision`, async (t) => {
    const { ask, hello } = await rawClient(t, startWarden(t), version);
    assert.equal(hello.result.protocolVersion, version);
    const { result } = await ask({ id: 1, method: 'tools/call', params: { name: 'browser_tabs' } });
    assert.match(result.content[0].text, /no tabs/);
  });
}

test('a client of 2026-07-28 drives a page, and gets a screenshot as an image block', async (t) => {
  const { site, warden } = await setUp(t);
  const client = new Client(
    { name: 'Modern Client', version: '1' },
    { versionNegotiation: { mode: { pin: '2026-07-28' } } },
  );
  await client.connect(new StdioClientTransport({ command: warden.binary, args: ['mcp'], env: warden.env }));
  defer(t, () => client.close());
  assert.equal(client.getNegotiatedProtocolVersion(), '2026-07-28');
  assert.ok((await client.listTools()).tools.length > 10);
  await client.callTool({ name: 'browser_open', arguments: { url: site.page('<h1>Hi</h1>') } });
  const shot = await client.callTool({ name: 'browser_screenshot', arguments: {} });
  assert.deepEqual(
    shot.content.map(({ type, mimeType }) => mimeType ?? type),
    ['text', 'image/jpeg'],
  );
  assert.equal(shot.structuredContent, undefined);
  assert.equal((await warden.ok('tabs')).tabs[0].driver, 'modern-client');
});

test('a client of 2026-07-28 hears that the tool list has changed', async (t) => {
  const [warden, heard] = [startWarden(t), []];
  const listChanged = { tools: { onChanged: (_, tools) => heard.push(...tools.map(({ name }) => name)) } };
  const client = new Client(
    { name: 'modern', version: '1' },
    { versionNegotiation: { mode: { pin: '2026-07-28' } }, listChanged },
  );
  await client.connect(new StdioClientTransport({ command: warden.binary, args: ['mcp'], env: warden.env }));
  defer(t, () => client.close());
  await client.listTools();
  await warden.ok('config', 'set', 'surface', 'code');
  await until('the new list', () => heard.includes('browser_code'));
});

test('numbers, booleans and arrays may be sent as strings', async (t) => {
  const { site, warden } = await setUp(t);
  const agent = await warden.mcp();
  const html =
    '<select multiple aria-label="Pets"><option>Cat<option>Dog</select><p ondblclick="this.append(event.shiftKey)">Twice</p>';
  await agent.ok('open', { url: site.page(html), new: 'true' });
  has(await agent.ok('select', { target: 'e1', values: '["Cat", "Dog"]' }), 'value="Cat|Dog"');
  has(await agent.ok('click', { target: 'text=Twice', count: '2', modifiers: 'shift' }), 'Twicetrue');
});

test('bad input gets bad_request with its cause, and the connection lives on', async (t) => {
  const { ask, server } = await rawClient(t, startWarden(t), '2025-06-18');
  const call = async (name, parameters) => {
    const { id, result } = await ask({ method: 'tools/call', params: { name, arguments: parameters }, id: 7 });
    assert.deepEqual([id, result.isError], [7, true]);
    return result.content[0].text;
  };
  const { error } = await ask({ method: 'tools/call', params: { name: 'browser_fly' }, id: 6 });
  assert.equal(error.code, -32602);
  assert.match(error.message, /^bad_request: there is no verb "fly"/);
  assert.match(await call('browser_click', { target: 'e1', force: true }), /^bad_request: .*unknown argument "force"/);
  assert.match(await call('browser_open', { url: 'http://[' }), /^bad_request: .*is not an address/);
  assert.match(await call('browser_type', { target: 'e1', text: 'x'.repeat(33 << 20) }), /^bad_request: .*32 MiB/);
  assert.match(await call('browser_type', { target: 'e1', text: '\ud800' }), /^bad_request: .*malformed/);
  assert.match((await ask('{not json')).error.message, /^bad_request: .*malformed/);
  assert.match(await call('browser_snapshot', {}), /^no_tab: /);
  server.stdin.end();
  assert.deepEqual(await once(server, 'exit'), [0, null]);
});

test('what an agent needs of a long failure survives a client that keeps only its two ends', async (t) => {
  const { site, warden } = await setUp(t);
  const agent = await warden.mcp();
  const prose = `<p>${'The ferry leaves the harbour at noon. '.repeat(6)}`.repeat(60);
  await agent.ok('open', { url: site.page(`${prose}<button>Book</button>`) });
  const steps = [{ do: 'snapshot' }, { do: 'read' }, { do: 'click', target: 'e999' }, { do: 'press', keys: 'Enter' }];
  const { text, ok } = await agent.call('batch', { steps });
  assert.ok(!ok && text.length > 20_000, text.slice(0, 300));
  const head = text.slice(0, 5000);
  has({ text: head }, 'step 3 of 4 failed', '\n2. ', '\n3. ', 'Not run: step 4');
  assert.match(head + text.slice(-5000), /\n<page title=[^<]*<\/page>(\n<page [^<]*<\/page>)*$/);
});

test('cancellation stops the action', async (t) => {
  const { site, warden } = await setUp(t);
  const agent = await warden.mcp();
  const page =
    '<textarea aria-label="Essay" onkeydown="" oninput="if (value.length === 5) fetch(`/begun`)"></textarea>';
  await agent.ok('open', { url: site.page(page) });
  const abort = new AbortController();
  const typing = agent.call('type', { target: 'e1', text: `${'x'.repeat(899)}!`.repeat(3) }, { signal: abort.signal });
  await until('typing to begin', () => site.hits('/begun').length);
  abort.abort();
  await assert.rejects(typing);
  // The few keys that were already sent still arrive, and this one queues behind them.
  await agent.ok('press', { keys: 'End' });
  const first = await agent.ok('snapshot');
  assert.doesNotMatch(first.text, /x!/);
  has(await agent.ok('wait', { timeout: 0.3 }), 'nothing changed');
});

test('each process is an agent of its own, and lets go of its tabs as it leaves', async (t) => {
  const { site, warden } = await setUp(t);
  const [first, second] = [await warden.mcp('Claude Code'), await warden.mcp('Claude Code')];
  const url = site.page('Hi');
  for (const [client, more] of [[first], [second], [first, { agent: 'helper' }]])
    await client.ok('open', { url, ...more });
  const drivers = async () => (await warden.ok('tabs')).tabs.map(({ driver }) => driver);
  assert.deepEqual(await drivers(), ['claude-code', 'claude-code-2', 'helper']);
  await first.close();
  await until('its tabs to be free', async () => `${await drivers()}` === ',claude-code-2,');
});
