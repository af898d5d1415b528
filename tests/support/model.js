// A scripted model behind both wire formats. Like the real APIs, it refuses a conversation that is malformed.

import assert from 'node:assert/strict';

const FORMATS = {
  anthropic: {
    path: '/v1/messages',
    read({ system, tools = [], messages, max_tokens }, headers) {
      assert.ok(headers['anthropic-version'] && max_tokens > 0 && system);
      assert.ok(messages.every(({ role }, index) => role === (index % 2 ? 'assistant' : 'user')));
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
    write: (text, calls) => ({
      content: [{ type: 'text', text }, ...calls.map((call) => ({ type: 'tool_use', ...call }))],
      stop_reason: calls.length > 0 ? 'tool_use' : 'end_turn',
      usage: { input_tokens: 40, cache_read_input_tokens: 60, output_tokens: 10 },
    }),
  },
  openai: {
    path: '/v1/chat/completions',
    read({ tools = [], messages }, headers) {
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
    write(text, calls) {
      const tool_calls = calls.map(({ id, name, input }) => {
        return { id, type: 'function', function: { name, arguments: input.raw ?? JSON.stringify(input) } };
      });
      const message = { role: 'assistant', content: text, ...(calls.length > 0 && { tool_calls }) };
      return {
        choices: [{ message, finish_reason: calls.length > 0 ? 'tool_calls' : 'stop' }],
        usage: { prompt_tokens: 100, completion_tokens: 10 },
      };
    },
  },
};

export const PROVIDERS = Object.keys(FORMATS);

/**
 * Serves the model from the test's site. `model.script` is given each request, and returns an answer's text, a list
 * of batch-like steps to call, or `{ status, headers, error }`.
 */
export function serveModel(site, provider) {
  const format = FORMATS[provider];
  const model = {
    requests: [],
    flags: ['--provider', provider, '--base-url', site.url('', '127.0.0.1'), '--model', 'scripted'],
  };
  site.route(format.path, async ({ body, headers }, response) => {
    try {
      const request = { ...format.read(JSON.parse(body), headers), at: performance.now() };
      assert.deepEqual(request.answered, request.asked);
      model.requests.push(request);
      const turn = await model.script(request);
      if (turn.status) return response.writeHead(turn.status, turn.headers) && JSON.stringify({ error: turn.error });
      if (typeof turn === 'string') return JSON.stringify(format.write(turn, []));
      const id = (index) => `call-${request.asked.length + index}`;
      const calls = turn.map(({ do: verb, ...input }, index) => ({ id: id(index), name: `browser_${verb}`, input }));
      return JSON.stringify(format.write('Next step.', calls));
    } catch (error) {
      return response.writeHead(400) && JSON.stringify({ error: { message: error.stack } });
    }
  });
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
