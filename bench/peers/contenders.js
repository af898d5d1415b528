// @ts-check
// Tabwarden and its peers behind one interface. Each has a headed Chromium of its own and is called over MCP stdio.

import { spawn } from 'node:child_process';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { CHROMIUM, CHROMIUM_FLAGS, startDisplay, stop } from '../../tests/support/owner.js';
import { defer, ROOT, scratchDir, until } from '../../tests/support/util.js';

const MODULES = join(ROOT, 'bench/peers/node_modules');

/** @typedef {{ ref: string, text: string }} Entry */

/**
 * Each method gives all the text that the client got. An action's ends in a view of the page, unless it is `blind`.
 * @typedef {object} Contender
 * @property {string} name
 * @property {Client} client
 * @property {(url: string) => Promise<string>} open
 * @property {() => Promise<string>} snapshot the whole page
 * @property {(ref: string) => Promise<string>} click
 * @property {(ref: string, text: string, blind?: boolean) => Promise<string>} type
 * @property {(ref: string, text: string) => Promise<string>} typeKeys for a field that needs key events
 * @property {(fields: Entry[], button: { ref: string }) => Promise<string>} submit fills in a form, in as few calls as it can
 * @property {(text: string) => Promise<string>} waitFor
 * @property {(control: string) => RegExp} refPattern for a control such as `button "Save"`, as a pattern
 */

/** @param {Client} client @param {string} prefix */
function callerOf(client, prefix) {
  return async (/** @type {string} */ name, parameters = {}) => {
    const result = await client.callTool({ name: prefix + name, arguments: parameters });
    const text = /** @type {{ text?: string }[]} */ (result.content).map((block) => block.text ?? '').join('\n');
    if (result.isError) throw new Error(`${prefix}${name}: ${text}`);
    return text;
  };
}

/** @param {import('../harness.js').Scope} scope @returns {Promise<{ port: string, dir: string }>} */
async function startBrowser(scope) {
  const [dir, DISPLAY] = [scratchDir(scope), await startDisplay(scope)];
  const flags = [`--user-data-dir=${dir}/chrome`, '--remote-debugging-port=0', '--window-size=1300,950', 'about:blank'];
  const browser = spawn(CHROMIUM, [...CHROMIUM_FLAGS, ...flags], { env: { ...process.env, DISPLAY }, stdio: 'ignore' });
  defer(scope, () => stop(browser));
  const file = join(dir, 'chrome/DevToolsActivePort');
  return {
    dir,
    port: await until('a debugging port', () => existsSync(file) && readFileSync(file, 'utf8').split('\n')[0]),
  };
}

/** @param {import('../harness.js').Scope} scope @param {string} dir @param {string[]} line @param {object} [more] */
async function connect(scope, dir, [command = '', ...args], more) {
  const client = new Client({ name: 'bench', version: '1' });
  const env = { PATH: process.env.PATH ?? '', HOME: dir, TMPDIR: dir, ...more };
  await client.connect(new StdioClientTransport({ command, args, env, cwd: dir, stderr: 'ignore' }));
  defer(scope, () => client.close());
  return client;
}

/** @param {Client} client @returns {Contender} */
export function tabwarden(client) {
  const call = callerOf(client, 'browser_');
  return {
    name: 'Tabwarden',
    client,
    open: (url) => call('open', { url }),
    async snapshot() {
      const first = await call('snapshot');
      const count = Number(/ part="1 of (\d+)"/.exec(first)?.[1] ?? 1);
      const rest = Array.from({ length: count - 1 }, (_, index) => call('snapshot', { part: index + 2 }));
      return [first, ...(await Promise.all(rest))].join('\n');
    },
    click: (target) => call('click', { target }),
    type: (target, text) => call('type', { target, text }),
    typeKeys: (target, text) => call('type', { target, text }),
    submit: (fields, button) =>
      call('do', { steps: [...fields.map(({ ref, text }) => `type ${ref} '${text}'`), `click ${button.ref}`] }),
    waitFor: (text) => call('wait', { text }),
    refPattern: (control) => new RegExp(`<page[^]*?\\[(e\\d+) ${control}`, 'gi'),
  };
}

/** @param {import('../harness.js').Scope} scope @param {string} name @param {string[]} flags @returns {Promise<Contender>} */
export async function playwright(scope, name, ...flags) {
  const { port, dir } = await startBrowser(scope);
  const line = [
    process.execPath,
    join(MODULES, '@playwright/mcp/cli.js'),
    '--cdp-endpoint',
    `http://127.0.0.1:${port}`,
  ];
  const client = await connect(scope, dir, [...line, ...flags]);
  const call = callerOf(client, 'browser_');
  /** An action's view is in a file, which is quicker to read than to ask for again. @param {string} reply */
  const withView = async (reply) => {
    const file = /\[Snapshot\]\((.*?)\)/.exec(reply)?.[1];
    return reply + (file ? readFileSync(resolve(dir, file), 'utf8') : await call('snapshot'));
  };
  return {
    name,
    client,
    open: (url) => call('navigate', { url }).then(withView),
    snapshot: () => call('snapshot'),
    click: (target) => call('click', { target }).then(withView),
    type: (target, text, blind) => call('type', { target, text }).then((reply) => (blind ? reply : withView(reply))),
    typeKeys: (target, text) => call('type', { target, text, slowly: true }).then(withView),
    submit(fields, button) {
      const find = (/** @type {{ ref: string }} */ { ref }) => `await page.locator('aria-ref=${ref}')`;
      const steps = [...fields.map((field) => `${find(field)}.fill('${field.text}')`), `${find(button)}.click()`];
      return call('run_code_unsafe', { code: `async (page) => { ${steps.join(';')} }` }).then(withView);
    },
    waitFor: (text) => call('wait_for', { text }).then(withView),
    refPattern: (control) => new RegExp(`${control}.*\\[ref=(\\w+)\\]`, 'gi'),
  };
}

/** @param {import('../harness.js').Scope} scope @returns {Promise<Contender>} */
export async function devTools(scope) {
  const { port, dir } = await startBrowser(scope);
  const flags = ['--no-usage-statistics', '--no-performance-crux', '--browserUrl', `http://127.0.0.1:${port}`];
  const line = [process.execPath, join(MODULES, '.bin/chrome-devtools-mcp'), ...flags];
  const client = await connect(scope, dir, line, { CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: '1' });
  const pageId = Number(/^(\d+):/m.exec(await callerOf(client, '')('list_pages'))?.[1]);
  const call = (/** @type {string} */ name, parameters = {}) => callerOf(client, '')(name, { pageId, ...parameters });
  return {
    name: 'DevTools MCP',
    client,
    open: async (url) => (await call('navigate_page', { url })) + (await call('take_snapshot')),
    snapshot: () => call('take_snapshot'),
    click: (uid) => call('click', { uid, includeSnapshot: true }),
    type: (uid, value, blind) => call('fill', { uid, value, includeSnapshot: !blind }),
    typeKeys: async (_, text) => (await call('type_text', { text })) + (await call('take_snapshot')),
    submit: async (fields, { ref: uid }) =>
      (await call('fill_form', { elements: fields.map(({ ref, text }) => ({ uid: ref, value: text })) })) +
      (await call('click', { uid, includeSnapshot: true })),
    waitFor: (text) => call('wait_for', { text: [text] }),
    refPattern: (control) => new RegExp(`uid=(\\S+) ${control}`, 'gi'),
  };
}

/** @param {import('../harness.js').Scope} scope @returns {Promise<Contender>} */
export async function agentBrowser(scope) {
  const { port, dir } = await startBrowser(scope);
  // Its own binary, which spares it a start of Node. Its install script would have set the mode.
  const binary = join(MODULES, `agent-browser/bin/agent-browser-${process.platform}-${process.arch}`);
  chmodSync(binary, 0o755);
  const env = { AGENT_BROWSER_NO_VERSION_CHECK: '1', AGENT_BROWSER_CDP: port, AGENT_BROWSER_IDLE_TIMEOUT_MS: '600000' };
  const client = await connect(scope, dir, [binary, 'mcp'], env);
  const call = callerOf(client, 'agent_browser_');
  // Its `batch` is not among the tools that it lists by default.
  const callMore = callerOf(await connect(scope, dir, [binary, 'mcp', '--tools', 'debug'], env), 'agent_browser_');
  // Ends its daemon.
  defer(scope, () => call('close').catch(() => {}));
  const snapshot = () => call('snapshot', { interactive: false });
  const withView = async (/** @type {string} */ reply) => reply + (await snapshot());
  return {
    name: 'agent-browser',
    client,
    open: (url) => call('open', { url }).then(withView),
    snapshot,
    click: (ref) => call('click', { selector: `@${ref}` }).then(withView),
    type: (ref, text, blind) => call('fill', { selector: `@${ref}`, text }).then((it) => (blind ? it : withView(it))),
    // Its `type` sends no key events.
    typeKeys: async (_, text) => withView((await Array.fromAsync(text, (key) => call('press', { key }))).join('')),
    submit(fields, button) {
      const fills = fields.map(({ ref, text }) => ['fill', `@${ref}`, text]);
      return callMore('batch', { commands: [...fills, ['click', `@${button.ref}`], ['snapshot']] });
    },
    waitFor: (text) => call('wait_for_text', { text }).then(withView),
    refPattern: (control) => new RegExp(`${control}.*ref=(\\w+)`, 'gi'),
  };
}

/** @param {Contender} contender @param {string} view @param {string} control */
export function refIn(contender, view, control) {
  const ref = contender.refPattern(control).exec(view)?.[1];
  if (!ref) throw new Error(`${contender.name} shows no ${control} in:\n${view.slice(0, 3000)}`);
  return ref;
}
