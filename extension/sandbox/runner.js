// Runs an agent's script in a sealed worker, with a `page` shaped like Playwright's. The script can tamper with all
// of this, and gains nothing: each message is checked by the core as any other call is.

/** @param {MessageEvent<string>} event */
self.onmessage = async ({ data: script, ports: [port] }) => {
  const MOST_CONSOLE_LINES = 200;
  /** `new AsyncFunction` puts two lines before the script's first. */
  const LINES_BEFORE = 2;
  /** @type {string[]} */
  const printed = [];
  /** @type {((answer: { value?: unknown, error?: string }) => void)[]} */
  const waiting = [];
  if (!port) return;
  port.onmessage = ({ data }) => waiting.shift()?.(data);

  /** Calls take turns, even if the script doesn't await them. @type {Promise<unknown>} */
  let turn = Promise.resolve();
  /** @param {Record<string, unknown>} step @returns {Promise<any>} */
  const call = (step) => {
    // Made now, while the script's line is on the stack.
    const failure = new Error();
    const answered = turn.then(() => new Promise((resolve) => waiting.push(resolve) && port.postMessage({ step })));
    turn = answered;
    return answered.then(({ value, error }) =>
      error ? Promise.reject(Object.assign(failure, { message: error })) : value,
    );
  };

  /** @template {object} T @param {string} name @param {T} methods */
  const supporting = (name, methods) =>
    new Proxy(methods, {
      get(target, key) {
        if (key in target || typeof key === 'symbol' || key === 'then' || key === 'toJSON')
          return Reflect.get(target, key);
        throw new Error(`${name}.${key} is not supported. There are: ${Object.keys(target).join(', ')}`);
      },
    });

  /** @param {unknown} text */
  const plain = (text) => {
    if (text instanceof RegExp) throw new Error('A locator takes text, not a regular expression');
    return `${text}`;
  };
  /** @param {string} selector */
  const targetOf = (selector) => (/^(e\d+$|(css|text|role|label)=)/.test(selector) ? selector : `css=${selector}`);
  /** @param {string} kind */
  const byText =
    (kind) =>
    (/** @type {unknown} */ text, { exact = false } = {}) =>
      locator(`${kind}=${exact ? JSON.stringify(plain(text)) : plain(text)}`);

  /** @param {string} target @returns {Record<string, (...args: any[]) => any>} */
  const locator = (target) =>
    supporting('locator', {
      nth: (index) => locator(`${target} >> nth=${index}`),
      first: () => locator(`${target} >> nth=0`),
      last: () => locator(`${target} >> nth=-1`),
      count: () => call({ do: 'query', what: 'count', target }),
      textContent: () => call({ do: 'query', what: 'text', target }),
      waitFor: ({ timeout = 10_000 } = {}) =>
        call({ do: 'query', what: 'appearance', target, timeout: timeout / 1000 }),
      click: ({ button, clickCount, modifiers = [] } = {}) =>
        call({ do: 'click', target, button, count: clickCount, modifiers }),
      hover: () => call({ do: 'hover', target }),
      fill: (text) => call({ do: 'type', target, text: `${text}` }),
      press: (keys) => call({ do: 'press', target, keys }),
      selectOption: (options) =>
        call({ do: 'select', target, values: [options].flat().map((it) => `${it.label ?? it.value ?? it}`) }),
    });

  /** @param {string} method */
  const bySelector =
    (method) =>
    (/** @type {string} */ selector, /** @type {unknown[]} */ ...rest) =>
      locator(targetOf(selector))[method]?.(...rest);
  const page = supporting('page', {
    goto: (/** @type {string} */ url) => call({ do: 'open', url }),
    ...Object.fromEntries(
      ['click', 'fill', 'press', 'selectOption', 'hover', 'textContent'].map((method) => [method, bySelector(method)]),
    ),
    waitForSelector: bySelector('waitFor'),
    snapshot: () => call({ do: 'snapshot' }),
    content: () => call({ do: 'read' }),
    url: () => call({ do: 'query', what: 'url' }),
    title: () => call({ do: 'query', what: 'title' }),
    locator: (/** @type {string} */ selector) => locator(targetOf(selector)),
    getByRole: (/** @type {string} */ role, /** @type {{ name?: string }} */ { name } = {}) =>
      locator(`role=${role}${name === undefined ? '' : `[name=${JSON.stringify(plain(name))}]`}`),
    getByText: byText('text'),
    getByLabel: byText('label'),
  });

  /** @param {unknown} value */
  const inWords = (value) =>
    (typeof value === 'string' ? value : (JSON.stringify(value) ?? `${value}`)).slice(0, 100_000);
  const log = (/** @type {unknown[]} */ ...values) =>
    printed.length < MOST_CONSOLE_LINES && printed.push(values.map(inWords).join(' ').slice(0, 2000));
  try {
    const AsyncFunction = /** @type {FunctionConstructor} */ ((async () => {}).constructor);
    const returned = await new AsyncFunction('page', 'console', script)(page, {
      log,
      info: log,
      warn: log,
      error: log,
      debug: log,
    });
    await turn;
    port.postMessage({ end: { value: returned === undefined ? null : inWords(returned), printed } });
  } catch (error) {
    const line = error instanceof Error ? /<anonymous>:(\d+):\d+/.exec(error.stack ?? '')?.[1] : undefined;
    port.postMessage({ end: { error: `${error}`, line: line ? Number(line) - LINES_BEFORE : null, printed } });
  }
};
