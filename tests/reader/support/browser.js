// One tab of one headless Chromium, into which the extension's modules are loaded straight from their sources.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { after } from 'node:test';
import { Cdp } from '../../support/cdp.js';
import { CHROMIUM, CHROMIUM_FLAGS, stop } from '../../support/owner.js';
import { startSite } from '../../support/site.js';
import { defer, ROOT, scratchDir } from '../../support/util.js';

export const VIEWPORT = { width: 800, height: 600 };

/** Most of a test's time is the browser's own work on a navigation, which these cut down. */
const LEAN_FLAGS = [
  '--kiosk',
  '--incognito',
  '--disable-extensions',
  '--disable-back-forward-cache',
  '--disable-features=RenderDocument,WebUIOmniboxPopup,WebUIOmniboxAimPopup',
];

const cleanups = [];
after(async () => {
  for (const cleanup of cleanups) await cleanup();
});

async function start() {
  const scope = { after: (cleanup) => cleanups.push(cleanup) };
  const site = await startSite(scope);
  // Chromium then fetches and compiles each module once.
  site.folder('extension', join(ROOT, 'extension'), { 'cache-control': 'max-age=3600' });
  const dir = scratchDir(scope);
  const flags = ['--headless', '--remote-debugging-pipe', `--user-data-dir=${dir}`];
  const browser = spawn(CHROMIUM, [...CHROMIUM_FLAGS, ...LEAN_FLAGS, ...flags, 'about:blank'], {
    env: { ...process.env, TMPDIR: dir },
    stdio: ['ignore', 'ignore', 'pipe', 'pipe', 'pipe'],
  });
  await once(browser, 'spawn');
  // Chromium's children outlive it for a moment, and write to its folder. They share its stderr, which ends with them.
  const allEnded = once(browser.stderr.resume(), 'close');
  defer(scope, () => Promise.all([stop(browser), allEnded]));
  const tab = await new Cdp(browser).attach(({ type }) => type === 'page');
  await tab.send('Emulation.setFocusEmulationEnabled', { enabled: true });
  await tab.send('Emulation.setDeviceMetricsOverride', { ...VIEWPORT, deviceScaleFactor: 1, mobile: false });
  return { site, tab };
}

let started;

/**
 * Shows `html` in a new document. As in the product, the tracker is in the page's world before the page's scripts
 * run, and the reader is in an isolated world. There is no `chrome` object, so closed shadow roots stay closed.
 */
export async function load(html, { tracker = true } = {}) {
  started ??= start();
  const { site, tab } = await started;
  const moduleUrl = (path) => site.url(`/extension/${path}`);
  let sendRest;
  const url = site.route('/test', (_, response) => {
    response.write('<!doctype html><title>Test</title>');
    return new Promise((resolve) => (sendRest = () => resolve(html)));
  });
  const { frameId, errorText } = await tab.send('Page.navigate', { url });
  assert.ok(!errorText, errorText);
  const inPage = (code, ...args) => tab.eval(code, ...args);
  const addTracker = (query = '') => inPage(`import('${moduleUrl(`tracker/main.js${query}`)}').then(() => {})`);
  await inPage('window.guards = { clipboard: true, forms: false }');
  if (tracker) await addTracker();
  sendRest();
  // Without a name each call would add a world, which every later document would get too.
  const { executionContextId } = await tab.send('Page.createIsolatedWorld', { frameId, worldName: 'reader' });
  const inReader = (code, ...args) => tab.evalIn(executionContextId, code, ...args);
  await inReader(async (url) => {
    if (document.readyState !== 'complete') await new Promise((resolve) => addEventListener('load', resolve));
    await import(url);
  }, moduleUrl('page/main.js'));
  return { tab, url, inPage, inReader, addTracker };
}
