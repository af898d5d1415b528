// A scripted model behind the three wire formats. It refuses what the real APIs are documented to refuse.

import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';

const RESPONSES_FIELDS =
  'model instructions input tools tool_choice store include max_output_tokens reasoning text temperature top_p';

/** Claude's thinking is bound to all that came before it, but for the marks for the cache. */
function signature({ system, tools }, earlier) {
  const unmarked = (key, value) => (key === 'cache_control' ? undefined : value);
  return createHash('sha256')
    .update(JSON.stringify([system, tools, earlier], unmarked))
    .digest('base64');
}

function refuseSampling(body) {
  for (const name of ['temperature', 'top_p', 'top_k'])
    assert.ok(!(name in body), `${name} is not supported with thinking`);
}

const FORMATS = {
  anthropic: {
    path: '/v1/messages',
    name: 'claude-scripted',
    read(body, headers) {
      const { system, tools = [], messages, max_tokens, thinking, tool_choice } = body;
      assert.ok(headers['anthropic-version'] && max_tokens > 0 && system);
      assert.ok(max_tokens > (thinking?.budget_tokens ?? 0), 'max_tokens must be greater than budget_tokens');
      assert.ok(['auto', 'none'].includes(tool_choice?.type ?? 'auto'), 'thinking forbids a forced tool_choice');
      assert.ok(messages.length % 2, 'the conversation must end with a user message');
      refuseSampling(body);
      for (const [index, { role, content }] of messages.entries()) {
        assert.equal(role, index % 2 ? 'assistant' : 'user');
        assert.ok(
          content.every(({ text }) => text !== ''),
          'text content blocks must be non-empty',
        );
        const [first] = content;
        if (content.some(({ type }) => type === 'tool_use')) assert.equal(first.type, 'thinking');
        if (first.type === 'thinking')
          assert.ok(
            first.signature === signature(body, messages.slice(0, index)),
            `messages.${index}: the thinking block is bound to a different conversation`,
          );
      }
      const blocks = (kind) => messages.flatMap(({ content }) => content).filter(({ type }) => type === kind);
      const results = blocks('tool_result');
      return {
        key: headers['x-api-key'],
        prompt: messages[0].content[0].text,
        tools: tools.map(({ name, input_schema }) => input_schema.type === 'object' && name),
        asked: blocks('tool_use').map(({ id }) => id),
        answered: results.map(({ tool_use_id }) => tool_use_id),
        results: results.map(({ content }) => content[0].text),
        images: results.flatMap(({ content }) => content.slice(1).map(({ source }) => source.data)),
      };
    },
    write(text, calls, body, thinkingTokens) {
      const thinking = { type: 'thinking', thinking: '', signature: signature(body, body.messages) };
      const usage = { input_tokens: 40, cache_read_input_tokens: 60, output_tokens: 10 + thinkingTokens };
      if (usage.output_tokens > body.max_tokens) return { content: [thinking], stop_reason: 'max_tokens', usage };
      return {
        content: [thinking, { type: 'text', text }, ...calls.map((call) => ({ type: 'tool_use', ...call }))],
        stop_reason: calls.length > 0 ? 'tool_use' : 'end_turn',
        usage,
      };
    },
  },
  openai: {
    path: '/v1/chat/completions',
    name: 'scripted',
    read({ model, tools = [], messages, reasoning_effort }, headers) {
      assert.ok(
        model !== FORMATS.responses.name || tools.length === 0 || reasoning_effort === 'none',
        `Function tools with reasoning_effort are not supported for ${model} in /v1/chat/completions. ` +
          "To use function tools, use /v1/responses or set reasoning_effort to 'none'.",
      );
      assert.equal(messages[0].role, 'system');
      const results = messages.filter(({ role }) => role === 'tool');
      const parts = messages.flatMap(({ content }) => (Array.isArray(content) ? content : []));
      return {
        key: headers.authorization?.replace('Bearer ', ''),
        prompt: messages[1].content,
        tools: tools.map(({ function: { name, parameters } }) => parameters.type === 'object' && name),
        asked: messages.flatMap(({ tool_calls = [] }) => tool_calls).map(({ id }) => id),
        answered: results.map(({ tool_call_id }) => tool_call_id),
        results: results.map(({ content }) => content),
        images: parts.map(({ image_url }) => image_url.url.replace('data:image/jpeg;base64,', '')),
      };
    },
    write(text, calls, _body, thinkingTokens) {
      const tool_calls = calls.map(({ id, name, input }) => {
        return { id, type: 'function', function: { name, arguments: input.raw ?? JSON.stringify(input) } };
      });
      const message = { role: 'assistant', content: text, ...(calls.length > 0 && { tool_calls }) };
      return {
        choices: [{ message, finish_reason: calls.length > 0 ? 'tool_calls' : 'stop' }],
        usage: { prompt_tokens: 100, completion_tokens: 10 + thinkingTokens },
      };
    },
  },
  responses: {
    path: '/v1/responses',
    name: 'gpt-5.6',
    read(body, headers) {
      const { input, tools = [], store } = body;
      for (const name of Object.keys(body))
        assert.ok(RESPONSES_FIELDS.split(' ').includes(name), `Unknown parameter: '${name}'`);
      refuseSampling(body);
      assert.ok(
        tools.every(({ strict }) => strict === false),
        'a strict tool, the default, has no optional arguments',
      );
      const items = (kind) => input.filter(({ type }) => type === kind);
      for (const { id, encrypted_content } of items('reasoning'))
        assert.ok(store !== false || encrypted_content, `Item ${id} not found, since store is false`);
      for (const { id } of items('function_call'))
        assert.ok(
          items('reasoning').some((reasoning) => id.startsWith(`fc_${reasoning.id}_`)),
          `Item ${id} was provided without its required reasoning item`,
        );
      const outputs = items('function_call_output').map(({ output }) => output);
      const images = outputs.flat().filter(({ type }) => type === 'input_image');
      return {
        key: headers.authorization?.replace('Bearer ', ''),
        prompt: input[0].content,
        tools: tools.map(({ name, parameters }) => parameters.type === 'object' && name),
        asked: items('function_call').map(({ call_id }) => call_id),
        answered: items('function_call_output').map(({ call_id }) => call_id),
        results: outputs.map((output) => output[0].text ?? output),
        images: images.map(({ image_url }) => image_url.replace('data:image/jpeg;base64,', '')),
      };
    },
    write(text, calls, { input, include = [], max_output_tokens = Infinity }, thinkingTokens) {
      const encrypted_content = include.includes('reasoning.encrypted_content') ? 'sealed' : null;
      const reasoning = { type: 'reasoning', id: `rs_${input.length}`, summary: [], encrypted_content };
      const usage = { input_tokens: 100, output_tokens: 10 + thinkingTokens };
      if (usage.output_tokens > max_output_tokens)
        return {
          status: 'incomplete',
          incomplete_details: { reason: 'max_output_tokens' },
          output: [reasoning],
          usage,
        };
      const items = calls.map(({ id, name, input }) => ({
        type: 'function_call',
        id: `fc_${reasoning.id}_${id}`,
        call_id: id,
        name,
        arguments: input.raw ?? JSON.stringify(input),
      }));
      const message = { type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] };
      return { status: 'completed', error: null, output: [reasoning, message, ...items], usage };
    },
  },
};

export const PROVIDERS = Object.keys(FORMATS);

/**
 * Serves the model from the test's site. `model.script` is given each request, and returns an answer's text, a list
 * of batch-like steps to call, or `{ status, headers, error }`.
 */
export function serveModel(site, provider) {
  const base = site.url(provider === 'responses' ? FORMATS.responses.path : '', '127.0.0.1');
  const named = provider === 'anthropic' ? provider : 'openai';
  const model = {
    requests: [],
    /** What each turn spends before it says anything. */
    thinkingTokens: 0,
    flags: ['--provider', named, '--base-url', base, '--model', FORMATS[provider].name],
  };
  const answerIn =
    (format) =>
    async ({ body: json, headers }, response) => {
      try {
        const body = JSON.parse(json);
        const write = (text, calls) => JSON.stringify(format.write(text, calls, body, model.thinkingTokens));
        const mayCall = (body.tool_choice?.type ?? body.tool_choice) !== 'none';
        const request = { ...format.read(body, headers), body, mayCall, at: performance.now() };
        assert.deepEqual(request.answered, request.asked);
        model.requests.push(request);
        const turn = await model.script(request);
        if (turn.status) return response.writeHead(turn.status, turn.headers) && JSON.stringify({ error: turn.error });
        if (typeof turn === 'string') return write(turn, []);
        const id = (index) => `call-${request.asked.length + index}`;
        const calls = turn.map(({ do: verb, ...input }, index) => ({ id: id(index), name: `browser_${verb}`, input }));
        return write('Next step.', calls);
      } catch (error) {
        return response.writeHead(400) && JSON.stringify({ error: { message: error.stack } });
      }
    };
  site.route(FORMATS[provider].path, answerIn(FORMATS[provider]));
  // OpenAI serves both.
  if (provider === 'responses') site.route(FORMATS.openai.path, answerIn(FORMATS.openai));
  /** Gives these turns in order. One that is a function gets the request. */
  model.plays = (...turns) => {
    model.requests.length = 0;
    model.script = (request) => {
      const turn = turns.length > 1 ? turns.shift() : turns[0];
      return typeof turn === 'function' ? turn(request) : turn;
    };
  };
  return model;
}
