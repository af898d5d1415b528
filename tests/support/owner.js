// A headed Chromium on a display of its own, which stands for the owner's, with a real mouse and keyboard.

import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Cdp } from './cdp.js';
import { Hand } from './hands.js';
import { startSite } from './site.js';
import { defer, descendantsOf, RESOLVER_RULES, until } from './util.js';
import { startWarden } from './warden.js';

export const CHROMIUM = process.env.TABWARDEN_BROWSER ?? 'chromium';
export const CHROMIUM_FLAGS = [
  RESOLVER_RULES,
  ...'--no-first-run --disable-gpu --disable-background-networking --disable-component-update --disable-sync --password-store=basic'.split(
    ' ',
  ),
  ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
];

export async function stop(child) {
  if (child.exitCode !== null || child.signalCode !== null) return;
  const force = setTimeout(() => child.kill('SIGKILL'), 5000);
  child.kill();
  await once(child, 'exit');
  clearTimeout(force);
}

export async function startDisplay(t) {
  const server = spawn('Xvfb', ['-displayfd', '3', '-screen', '0', '1400x1000x24', '-nolisten', 'tcp'], {
    stdio: ['ignore', 'ignore', 'ignore', 'pipe'],
  });
  defer(t, () => stop(server));
  const DISPLAY = `:${`${await once(server.stdio[3], 'data')}`.trim()}`;
  const manager = spawn('openbox', ['--startup', 'echo ready'], {
    env: { ...process.env, DISPLAY },
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  defer(t, () => stop(manager));
  await once(manager.stdout, 'data');
  return DISPLAY;
}

/** From the top of a window. */
const ADDRESS_BAR_Y = 62;

class Owner {
  async launch() {
    const extensions = [this.installed.extension_dir, ...(this.options.extensions ?? [])].join(',');
    const flags = [
      `--user-data-dir=${this.dir}`,
      `--load-extension=${extensions}`,
      '--remote-debugging-pipe',
      '--window-size=1300,950',
      '--window-position=0,0',
      // Their renderer costs a second of CPU at each start.
      '--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup',
    ];
    this.process = spawn(CHROMIUM, [...CHROMIUM_FLAGS, ...flags, ...(this.options.args ?? []), 'about:blank'], {
      env: { ...process.env, DISPLAY: this.display, TMPDIR: this.warden.scratch, ...this.options.env },
      stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'],
    });
    this.cdp = new Cdp(this.process);
    await this.findOptionsPage();
  }

  /** The options page opens by itself on first install. It stays open, and lends the tests the extension's APIs. */
  async findOptionsPage() {
    const url = this.url('ui/options.html');
    await this.workerTarget();
    const opened = this.optionsPage && (await this.cdp.send('Target.createTarget', { url }));
    this.optionsPage = await this.cdp.attach(
      (target) => (opened ? target.targetId === opened.targetId : target.url === url),
      'the options page',
    );
    await until('the link to the hub', () =>
      this.optionsPage.eval('document.querySelector("#stepConnect.done") !== null'),
    );
    // Not on the command line: Chromium may drop a load that starts while an extension with network rules installs.
    if (!(await this.tabs()).some((tab) => tab.url === this.ownPage))
      await this.chrome((url) => chrome.tabs.create({ url }), this.ownPage);
    await this.showTab(this.ownPage);
  }

  async quit() {
    if (this.process.exitCode !== null || this.process.signalCode !== null) return;
    this.cdp.send('Browser.close').catch(() => {});
    const force = setTimeout(() => this.process.kill('SIGKILL'), 8000);
    await once(this.process, 'exit');
    clearTimeout(force);
  }

  url(path) {
    return `chrome-extension://${this.installed.extension_id}/${path}`;
  }

  /** Runs a function where `chrome` is the extension's. */
  chrome(code, ...args) {
    return this.optionsPage.eval(code, ...args);
  }

  /** Changes a setting as the owner would, in the options page. */
  async set(key, value, profile = '') {
    const edit = (key, value, profile) => {
      const [picker, field] = [document.getElementById('profile'), document.getElementById(`setting-${key}`)];
      if (![...picker.options].some((option) => option.value === profile)) return false;
      picker.value = profile;
      picker.dispatchEvent(new Event('change'));
      if (field.localName !== 'textarea') {
        Object.assign(field, field.type === 'checkbox' ? { checked: value === 'true' || value === 'code' } : { value });
        return field.dispatchEvent(new Event('change'));
      }
      const editor = field.closest('.setting');
      for (const remove of editor.querySelectorAll('li button'))
        if (!value.split(',').includes(remove.previousSibling.textContent)) remove.click();
      Object.assign(field, { value }).dispatchEvent(new Event('input'));
      editor.querySelector('.adder button').click();
      return true;
    };
    await until('the profile to be listed', () => this.chrome(edit, key, `${value}`, profile));
    const stored = async () => (await this.warden.ok('config', 'get', key, '--profile', profile || this.profile)).value;
    await until(`${key} to be ${value}`, async () => (await stored()) === `${value}`);
  }

  /** The panel, in a window of its own so that it stays visible. */
  async openPanel({ width = 420, query = '' } = {}) {
    const url = this.url(`ui/panel.html${query}`);
    const bounds = { url, width, height: 950, left: 1400 - width, top: 0, type: 'popup', focused: false };
    await this.chrome((bounds) => chrome.windows.create(bounds), bounds);
    const panel = await this.cdp.attach((target) => target.url === url && !target.attached, 'the panel');
    await panel.send('Emulation.setFocusEmulationEnabled', { enabled: true });
    await until('the panel to load', () => panel.eval('document.querySelector("#profiles li") !== null'));
    return panel;
  }

  tabs(query = {}) {
    return this.chrome((query) => chrome.tabs.query(query), query);
  }

  async tabAt(url) {
    return until(`a tab at ${url}`, async () => (await this.tabs()).find((tab) => tab.url === url));
  }

  async activeUrl() {
    return (await this.tabs({ active: true, windowType: 'normal' }))[0].url;
  }

  async showTab(url) {
    const { id, windowId } = await this.tabAt(url);
    await this.chrome(
      (id, windowId) =>
        Promise.all([chrome.tabs.update(id, { active: true }), chrome.windows.update(windowId, { focused: true })]),
      id,
      windowId,
    );
  }

  page(url) {
    return this.cdp.attach((target) => target.url === url && target.type === 'page', `the page ${url}`);
  }

  /** Evaluates in a page without staying attached to it. */
  async inPage(url, code, ...args) {
    const page = await this.page(url);
    return page.eval(code, ...args).finally(() => page.detach());
  }

  /** Unlike Ctrl+L, which Chrome offers to the page first, a click reaches the address bar before the next key does. */
  async inAddressBar(...keys) {
    const { left, top, width } = await this.chrome(() => chrome.windows.getLastFocused());
    await this.xdotool('mousemove', Math.round(left + width / 2), top + ADDRESS_BAR_Y, 'click', 1, ...keys);
  }

  xdotool(...args) {
    return promisify(execFile)('xdotool', args.map(String), { env: { ...process.env, DISPLAY: this.display } });
  }

  /** Puts the real pointer on a point of the page, which must be the active one, and waits until the page knows. */
  async pointAt(url, x, y) {
    const page = await this.page(url);
    await new Hand(
      this,
      page,
      await page.eval('[screenX + innerWidth / 2, screenY + outerHeight - innerHeight / 2]'),
    ).moveTo([x, y]);
    await page.detach();
  }

  async clickAt(url, x, y) {
    await this.pointAt(url, x, y);
    await this.xdotool('click', 1);
  }

  /** `--load-extension` grants file access, which users don't. Changing that reloads the extension. */
  async denyFileAccess() {
    const { targetId } = await this.cdp.send('Target.createTarget', { url: 'chrome://extensions' });
    const settings = await this.cdp.attach((target) => target.targetId === targetId);
    await until('the extensions page', () => settings.eval('Boolean(globalThis.chrome?.developerPrivate)'));
    const relays = this.warden.pids('host');
    await settings.eval(
      (extensionId) => chrome.developerPrivate.updateExtensionConfiguration({ extensionId, fileAccess: false }),
      this.installed.extension_id,
    );
    await until('the extension to restart', () => this.warden.pids('host').some((pid) => !relays.includes(pid)));
    await settings.close();
    await this.findOptionsPage();
    assert.equal(await this.chrome(() => chrome.extension.isAllowedFileSchemeAccess()), false);
  }

  browserPids(pattern) {
    return descendantsOf(this.process.pid).flatMap(({ pid, command }) => (pattern.test(command) ? pid : []));
  }

  workerTarget() {
    return until('the worker', async () =>
      (await this.cdp.targets()).find(({ url }) => url === this.url('worker/main.js')),
    );
  }

  async killWorker() {
    await until('a relay', () => this.warden.pids('host').length);
    const relays = this.warden.pids('host');
    await this.cdp.send('Target.closeTarget', { targetId: (await this.workerTarget()).targetId });
    await until('the worker to end', () => !relays.every((pid) => this.warden.pids('host').includes(pid)));
  }
}

/** `mode` is set to `auto` unless the test is about asking. `copy` is an extension to load in place of ours. */
export async function startOwner(t, warden, site, options = {}) {
  const dir = join(warden.scratch, options.name ?? 'chrome');
  mkdirSync(join(dir, 'Default'), { recursive: true });
  const preferences = {
    download: { default_directory: join(dir, 'Downloads') },
    extensions: { ui: { developer_mode: true } },
    credentials_enable_service: false,
    // On, as in Chrome. Debian's Chromium has it off.
    net: { network_prediction_options: 0 },
  };
  writeFileSync(join(dir, 'Default/Preferences'), JSON.stringify(preferences));
  const known = async () => (await warden.ok('profile', 'ls')).profiles.map(({ name }) => name);
  const before = await known();
  const owner = Object.assign(new Owner(), { warden, dir, options, display: await startDisplay(t) });
  const admitted = options.copy ? ['--extension-id', options.copy.extension_id] : [];
  // With a HOME and a PATH of its own, it finds none of this machine's agents.
  const installer = warden.as('', { HOME: warden.scratch, PATH: warden.scratch });
  owner.installed = { ...(await installer.ok('install', '--user-data-dir', dir, ...admitted)), ...options.copy };
  owner.ownPage = site.page('<h1>The owner’s own page</h1><input id="note" aria-label="Note">', 'own.test');
  defer(t, () => owner.quit());
  await owner.launch();
  owner.profile = (await known()).find((name) => !before.includes(name));
  if (!options.ask) await owner.set('mode', 'auto');
  return owner;
}

/** A site, a home, and in the owner's case a browser. */
export async function setUp(t, where = 'managed', options = {}) {
  const site = await startSite(t);
  const warden = startWarden(t, options);
  return { site, warden, owner: where === 'owner' ? await startOwner(t, warden, site, options) : null };
}

export const BOTH = ['managed', 'owner'];
