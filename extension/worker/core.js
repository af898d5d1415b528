// Starts the WASM core, hands it events in order, and starts it anew if it panics.

import { load } from '../generated/core.js';
import { toJson } from '../shared/json.js';
import { callChrome } from './calls.js';
import { connectHost, dropHost, postToHost } from './native.js';

const RESTART_MS = 500;

/** @type {Promise<import('../generated/core.js').Core> | null} */
let starting = null;
/** @type {import('../generated/core.js').Core | null} */
let running = null;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let alarm;

/** @param {string} path */
async function sourceOf(path) {
  return (await fetch(chrome.runtime.getURL(path))).text();
}

function browserName() {
  const brands =
    /** @type {{ userAgentData?: { brands: { brand: string }[] } }} */ (navigator).userAgentData?.brands ?? [];
  const brand = brands.map(({ brand }) => brand).find((name) => !/Chromium|Not.A.Brand/.test(name));
  return brand?.replace(/^(Google|Microsoft) /, '') ?? 'Chromium';
}

async function gatherStartup() {
  // Content scripts run in pages' processes, and must not be able to change the settings.
  await chrome.storage.local.setAccessLevel({ accessLevel: 'TRUSTED_CONTEXTS' }).catch(() => {});
  const [session, local, tabs, platform, tracker_source, reader_source] = await Promise.all([
    chrome.storage.session.get(null),
    chrome.storage.local.get(null),
    chrome.tabs.query({}),
    chrome.runtime.getPlatformInfo(),
    sourceOf('generated/tracker.js'),
    sourceOf('generated/page.js'),
  ]);
  const instance = local.instance ?? crypto.randomUUID();
  if (!local.instance) await chrome.storage.local.set({ instance });
  // An update wipes the session's storage, so it was put aside.
  const carried = /** @type {{ at: number, session: object } | undefined} */ (local.carried);
  if (carried) await chrome.storage.local.remove('carried');
  return {
    instance,
    boot: crypto.randomUUID(),
    browser: browserName(),
    mac: platform.os === 'mac',
    origin: location.origin,
    tracker_source,
    reader_source,
    open_tab_ids: tabs.map(({ id }) => id),
    session: carried && Date.now() - carried.at < 60_000 ? carried.session : session,
    local,
  };
}

async function start() {
  const bindings = load();
  const [startup] = await Promise.all([
    gatherStartup(),
    bindings({ module_or_path: chrome.runtime.getURL('generated/core.wasm') }),
  ]);
  let alive = true;
  globalThis.tabwardenPanicked = (place) => {
    console.error(`Tabwarden's core panicked at ${place}`);
    postToHost({ type: 'panic', message: place });
    [alive, running, starting] = [false, null, null];
    dropHost();
    setTimeout(startCore, RESTART_MS);
  };
  const host = {
    /** @param {string} name @param {string} json */
    call: (name, json) =>
      new Promise((resolve, reject) => {
        callChrome(name, JSON.parse(json)).then(
          (value) => alive && resolve(toJson(value)),
          (error) => alive && reject(`${error?.message ?? error}`),
        );
      }),
    /** @param {string} json */
    post: (json) => postToHost(JSON.parse(json)),
    /** @param {number} atMs */
    wakeAt(atMs) {
      clearTimeout(alarm);
      alarm = setTimeout(() => tellCore({ type: 'tick' }), Math.min(atMs - Date.now(), 2 ** 30));
    },
  };
  const core = new bindings.Core(host, toJson(startup));
  connectHost(tellCore);
  chrome.offscreen
    .createDocument({
      url: 'offscreen/index.html',
      reasons: ['WORKERS'],
      justification: 'Runs sealed workers, and restarts the service worker.',
    })
    .catch(() => {});
  return core;
}

export function startCore() {
  starting ??= start().then((core) => {
    // After the events that are already waiting.
    queueMicrotask(() => starting?.then(() => (running = core)));
    return core;
  });
  return starting;
}

/** @param {Record<string, unknown>} event */
export function tellCore(event) {
  const json = toJson(event);
  if (running) running.handle(json);
  else startCore().then((core) => core.handle(json));
}
