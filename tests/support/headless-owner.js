// The owner's browser with no window, on any system.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Cdp } from './cdp.js';
import { CHROMIUM_FLAGS, stop } from './owner.js';
import { defer } from './util.js';

/** Loads the extension over the pipe, since branded Chrome ignores `--load-extension`. */
export async function startHeadlessOwner(t, { program, dir, extension, env, args = [] }) {
  const flags = [
    `--user-data-dir=${dir}`,
    '--headless',
    '--remote-debugging-pipe',
    '--enable-unsafe-extension-debugging',
    '--use-mock-keychain',
    '--do-not-de-elevate',
    '--edge-skip-compat-layer-relaunch',
    '--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup',
  ];
  const browser = spawn(program, [...CHROMIUM_FLAGS, ...flags, ...args, 'about:blank'], {
    env: { ...process.env, ...env },
    stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'],
  });
  const cdp = new Cdp(browser);
  const quit = async () => {
    if (browser.exitCode !== null || browser.signalCode !== null) return;
    cdp.send('Browser.close').catch(() => {});
    await once(browser, 'exit', { signal: AbortSignal.timeout(8000) }).catch(() => stop(browser));
  };
  defer(t, quit);
  const { id } = await cdp.send('Extensions.loadUnpacked', { path: extension });
  const url = `chrome-extension://${id}/ui/panel.html`;
  const openPanel = async () => {
    const { targetId } = await cdp.send('Target.createTarget', { url });
    return cdp.attach((target) => target.targetId === targetId);
  };
  return { cdp, quit, openPanel };
}
