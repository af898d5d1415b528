// `task` and `extract`, against a scripted model in each wire format.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';
import { PROVIDERS, serveModel } from './support/model.js';
import { setUp } from './support/owner.js';
import { defer, has, lacks, until } from './support/util.js';

const KEY = 'sk-test-0123456789';
const KEYS = { ANTHROPIC_API_KEY: KEY, OPENAI_API_KEY: KEY };
const COUNTER = '<button onclick="nextSibling.value++; fetch(`/added`)">Add</button><output>0</output>';
const ADD = { do: 'click', target: 'text=Add' };
const never = () => new Promise(() => {});
const result = (model, index) => ({ text: model.requests.at(-1).results.at(index) });

for (const provider of PROVIDERS) {
  test(`${provider}: task and extract`, async (t) => {
    const { site, warden } = await setUp(t, 'managed', { env: KEYS });
    const [model, url] = [serveModel(site, provider), site.page(COUNTER)];
    const task = (...flags) => ['task', 'Add one', '--url', url, ...model.flags, ...flags];

    await t.test('it streams its steps, sees pictures, answers, and lets go of its tab', async () => {
      let printed = '';
      const answerOnceShown = () => until('the steps', () => printed.includes('3. ')).then(() => 'It is \x1b[2Jdone');
      model.plays([ADD, { do: 'screenshot' }], answerOnceShown);
      const child = warden.start(['--json', ...task()]);
      child.stderr.on('data', (data) => (printed += data));
      const { ok, text, steps, usage, tab } = JSON.parse((await child.done).stdout);
      assert.deepEqual([ok, text, steps, usage], [true, 'It is [2Jdone', 3, { input_tokens: 200, output_tokens: 20 }]);
      assert.match(printed, /^1\. .*opened .*\n2\. .*clicked \[e1 button "Add"\]\n3\. .*screenshot/);
      const { prompt, key, tools, images } = model.requests[1];
      has({ text: prompt }, 'Add one', '[e1 button "Add"]');
      assert.deepEqual([key, tools.includes('browser_click'), images[0].slice(0, 4)], [KEY, true, '/9j/']);
      assert.equal((await warden.tab(tab)).driver, null);
      assert.ok((await warden.audit('--agent', 'task')).some(({ verb }) => verb === 'click'));
    });

    await t.test('it meets the gates, under its own name, and a failure holds back the calls after it', async () => {
      await warden.ok('config', 'set', 'deny', 'bank.test');
      const theirs = await warden.as('other').ok('open', url);
      const disguised = { ...ADD, tab: theirs.tab, agent: 'other' };
      const denied = { do: 'open', url: site.url('/', 'bank.test') };
      model.plays(
        [denied, ADD],
        [disguised],
        [{ do: 'batch', steps: [disguised] }],
        [{ do: 'batch', steps: [{ do: 'handoff', reason: 'Withheld' }] }],
        [{ do: 'click', raw: '{"tar' }],
        'No',
      );
      site.requests.length = 0;
      await warden.ok(...task('--without', 'handoff'));
      const leads = model.requests.at(-1).results.map((text) => /^\w+/.exec(text)[0]);
      assert.deepEqual(leads, ['denied', 'Not', 'busy', 'busy', 'bad_request', 'bad_request']);
      assert.deepEqual([site.requestsTo('bank.test'), site.hits('/added')], [[], []]);
    });

    await t.test('it stops at its step limit, inside a batch or a script too, and at its time limit', async () => {
      await warden.ok('config', 'set', 'surface', 'code');
      const arms = {
        tools: { do: 'batch', steps: Array(10).fill(ADD) },
        code: { do: 'code', script: 'for (;;) await page.click("button").catch(() => {})' },
      };
      for (const [surface, call] of Object.entries(arms)) {
        site.requests.length = 0;
        model.plays([call]);
        const { limit, steps } = await warden.fails('timeout', ...task('--max-steps', 4, '--surface', surface));
        assert.deepEqual([limit, steps, site.hits('/added').length], ['steps', 4, 3]);
        has(result(model, -1), 'That was your last step');
      }
      await warden.ok('config', 'set', 'surface', 'tools');
      model.plays(never);
      assert.equal((await warden.fails('timeout', ...task('--timeout', 1))).limit, 'time');
    });

    await t.test('its trace has each step, with a picture and a target that outlasts the page', async () => {
      const trace = join(warden.scratch, 'trace');
      model.plays([{ do: 'click', target: 'e1' }], 'Done');
      await warden.ok(...task('--trace', trace));
      const lines = readFileSync(join(trace, 'steps.jsonl'), 'utf8').trim().split('\n');
      const { step, action, locator, screenshot } = JSON.parse(lines[1]);
      assert.deepEqual([step, action.target, screenshot], [2, 'e1', '0002.jpg']);
      assert.ok(statSync(join(trace, screenshot)).size > 0);
      await warden.ok('open', url);
      has(await warden.ok('click', locator), 'clicked [e', 'button "Add"]');
    });

    await t.test('a killed task lets go of its tab', async () => {
      model.plays(never);
      const child = warden.start(task());
      await until('the request', () => model.requests.length);
      const isDriving = async () => (await warden.ok('tabs')).tabs.some(({ driver }) => driver?.startsWith('task'));
      assert.ok(await isDriving());
      child.kill('SIGKILL');
      await until('the tab to be free', async () => !(await isDriving()));
    });

    await t.test('extract sends the page and the question, and leaves the lease alone', async () => {
      const { tab } = await warden.ok(
        'open',
        site.page('<p>The code is 4711.<input type="password" value="hush-hush">'),
      );
      model.plays(({ prompt }) => /\d{4}(?=\.)/.exec(prompt)[0]);
      assert.equal((await warden.ok('extract', 'Which code?', ...model.flags)).text, '4711');
      lacks(has({ text: model.requests[0].prompt }, 'Which code?'), 'hush');
      assert.deepEqual([model.requests[0].tools, (await warden.tab(tab)).driver], [[], 'cli']);
    });

    await t.test('what may pass is retried after the pause asked for, and nothing else is', async () => {
      const extract = ['extract', 'Which code?', ...model.flags];
      const limited = { status: 429, headers: { 'retry-after': '1' }, error: { type: 'rate_limit_error' } };
      model.plays(limited, { status: 529, error: { type: 'overloaded_error' } }, 'At last');
      has(await warden.ok(...extract), 'At last');
      assert.ok(model.requests[1].at - model.requests[0].at >= 1000);
      for (const lasting of [
        { status: 401, error: { message: `Wrong key: ${KEY}` } },
        { status: 429, error: { code: 'insufficient_quota' } },
        { status: 429, error: { details: { error_code: 'enforced_spend_limit_reached' } } },
        { status: 429, headers: { 'retry-after': '86400' } },
        { status: 307, headers: { location: site.url('/elsewhere', 'localhost') } },
      ]) {
        model.plays(lasting);
        lacks(has(await warden.fails('unavailable', ...extract), `HTTP ${lasting.status}`), KEY);
        assert.equal(model.requests.length, 1);
      }
      assert.deepEqual(site.hits('/elsewhere'), []);
    });

    await t.test('the key is in no file, and not in the environment of the hub', async () => {
      const files = readdirSync(warden.home).map((name) => join(warden.home, name));
      for (const file of [...files.filter((it) => statSync(it).isFile()), `/proc/${warden.pids('hub')}/environ`])
        assert.ok(!readFileSync(file).includes(KEY), file);
    });
  });
}

for (const provider of PROVIDERS) {
  test(`${provider}: a long job goes on from its notes, with a history that the API takes`, async (t) => {
    const { site, warden } = await setUp(t, 'managed', { env: KEYS });
    const model = serveModel(site, provider);
    const url = site.page(`<p>${'The ferry leaves the harbour at noon. '.repeat(6)}`.repeat(60));
    let [reads, notes] = [0, 0];
    model.plays(({ mayCall }) => {
      if (!mayCall) return `Notes number ${++notes}`;
      reads += 2;
      return reads > 52 ? 'Read it all' : Array(2).fill({ do: 'snapshot' });
    });
    const { text, steps } = await warden.ok('task', 'Read on', '--url', url, '--max-steps', 60, ...model.flags);
    assert.deepEqual([text, steps, notes], ['Read it all', 53, 2]);
    const afresh = model.requests[model.requests.findLastIndex(({ mayCall }) => !mayCall) + 1];
    const [goal, noted, recap] = (afresh.body.messages ?? afresh.body.input).slice(-3).map((it) => JSON.stringify(it));
    has({ text: goal }, 'Goal: Read on');
    has({ text: noted }, 'assistant', 'Notes number 2');
    has({ text: recap }, 'The ferry leaves');
    assert.deepEqual(afresh.results, []);
    assert.ok(model.requests.every(({ body }) => JSON.stringify(body).length < 400_000));
  });
}

test('thinking has room, counts towards a long conversation, and takes the example in --help', async (t) => {
  const { site, warden } = await setUp(t, 'managed', { env: KEYS });
  const model = serveModel(site, 'anthropic');
  const task = (...flags) => ['task', 'Add one', '--url', site.page(COUNTER), ...model.flags, ...flags];
  model.thinkingTokens = 15_000;
  model.plays('Done');
  await warden.ok(...task());
  await warden.ok(...task('--request', '{"thinking": {"type": "enabled", "budget_tokens": 24000}}'));
  const { stdout: help } = await warden.start(['task', '--help']).done;
  await warden.ok(...task('--request', /such as '(\{.*?\})'/s.exec(help)[1]));
  has(await warden.fails('unavailable', ...task('--request', '{"temperature": 0}')), 'temperature', '--request');

  model.thinkingTokens = 125_000;
  assert.equal((await warden.fails('unavailable', ...task())).limit, 'model');
  model.plays([ADD], 'Added one', 'Done');
  assert.equal((await warden.ok(...task('--request', '{"max_tokens": 128000}'))).text, 'Done');
  assert.deepEqual(
    model.requests.map(({ mayCall }) => mayCall),
    [true, false, true],
  );
});

test('a gateway that refuses tools on chat completions is asked in the Responses API, with the same fields', async (t) => {
  const { site, warden } = await setUp(t, 'managed', { env: KEYS });
  const model = serveModel(site, 'responses');
  const flags = ['--url', site.page(COUNTER), '--base-url', site.url('', '127.0.0.1'), '--model', 'gpt-5.6'];
  const fields = { reasoning_effort: 'low', reasoning: { summary: 'auto' }, max_completion_tokens: 500 };
  const task = ['task', 'Add one', ...flags, '--request', JSON.stringify(fields)];
  model.plays([ADD], 'Done');
  await warden.ok(...task);
  const { reasoning, max_output_tokens, store } = model.requests[1].body;
  assert.deepEqual([reasoning, max_output_tokens, store], [{ effort: 'low', summary: 'auto' }, 500, false]);
  assert.deepEqual([site.hits('/v1/chat/completions').length, site.hits('/added').length], [1, 1]);
  model.thinkingTokens = 500;
  assert.equal(has(await warden.fails('unavailable', ...task), 'max_output_tokens').limit, 'model');
});

test('a SOCKS proxy in ALL_PROXY carries the requests', async (t) => {
  const { site, warden } = await setUp(t);
  const [model, asked] = [serveModel(site, 'openai'), []];
  const proxy = createServer(async (client) => {
    await once(
      client.on('error', () => {}),
      'data',
    );
    client.write(Buffer.from([5, 0]));
    const [request] = await once(client, 'data');
    asked.push(request.subarray(4, 8).join('.'));
    client.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
    client.pipe(connect(site.port, '127.0.0.1').on('error', () => {})).pipe(client);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  defer(t, () => void proxy.close());
  const env = { ALL_PROXY: `socks5://127.0.0.1:${proxy.address().port}`, NO_PROXY: '', no_proxy: '' };
  model.plays('By proxy');
  // Nothing listens at this loopback address, so only the proxy can reach the model.
  const flags = ['--provider', 'openai', '--base-url', site.url('', '127.0.0.2'), '--timeout', 20];
  has(await warden.as('proxied', env).ok('task', 'Say so', ...flags), 'By proxy');
  assert.deepEqual(asked, ['127.0.0.2']);
});

test('a task counts each line of a do as a step, and none of them gets at a withheld verb', async (t) => {
  const { site, warden } = await setUp(t, 'managed', { env: KEYS });
  const model = serveModel(site, PROVIDERS[0]);
  model.plays([{ do: 'do', steps: 'click Add\nhover Add' }], [{ do: 'do', steps: 'click Add\nclick Add' }], 'Done');
  const { steps } = await warden.ok(
    'task',
    'Add two',
    '--url',
    site.page(COUNTER),
    '--without',
    'hover',
    ...model.flags,
  );
  assert.deepEqual([steps, site.hits('/added').length], [4, 2]);
  has(result(model, -1), 'ran 2 steps', '"Add" focused] 2');
});

test("a task's chain may use a verb that is not among its tools", async (t) => {
  const { site, warden } = await setUp(t, 'managed', { env: KEYS });
  const model = serveModel(site, PROVIDERS[0]);
  model.plays([{ do: 'do', steps: 'secrets\nclick Add' }], 'Done');
  await warden.ok('task', 'Add one', '--url', site.page(COUNTER), ...model.flags);
  assert.equal(site.hits('/added').length, 1);
});

test('a task pauses for a handoff, goes on with the page, and ends when it is stopped', async (t) => {
  const { site, warden, owner } = await setUp(t, 'owner');
  const [model, panel] = [serveModel(site, 'anthropic'), await owner.openPanel()];
  const stopThenAdd = () =>
    panel
      .press('Stop agent')
      .then(() => panel.shows('Resume agent'))
      .then(() => [ADD]);
  model.plays([{ do: 'handoff', reason: 'Please log in' }], stopThenAdd);
  const ended = warden.fails('stopped', 'task', 'Add one', '--url', site.page(COUNTER), ...model.flags);
  await panel.shows('Please log in');
  assert.equal(model.requests.length, 1);
  await panel.press('Return to agents');
  await ended;
  has(result(model, 0), 'has given it back', 'button "Add"');
  assert.deepEqual([model.requests.length, site.hits('/added')], [2, []]);
});

test('without a model or its key, task says what to set, and starts nothing', async (t) => {
  const unset = ['TABWARDEN_MODEL', 'ANTHROPIC_BASE_URL', 'OPENAI_BASE_URL', ...Object.keys(KEYS)];
  const { warden } = await setUp(t, 'managed', { env: Object.fromEntries(unset.map((name) => [name, ''])) });
  has(await warden.fails('bad_request', 'task', 'Anything'), '--model', '--base-url');
  has(await warden.fails('bad_request', 'task', 'Anything', '--model', 'claude-x'), 'set ANTHROPIC_API_KEY');
  has(await warden.fails('bad_request', 'extract', ' '), 'empty');
  assert.deepEqual(warden.pids('hub'), []);
});
