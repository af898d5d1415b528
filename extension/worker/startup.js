// Gathers what the core needs to start, and carries the session over an update.

import { warn } from './to-core.js';

/** @import { Startup } from '../shared/core-types.js' */

/** A session that was put aside longer ago is from another run of the browser. */
const CARRY_MS = 60_000;
/** The core stores typed secrets, and addresses that may hold them, under such keys. */
const SECRET_KEY = /^secret:/;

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

/** Reloading wipes the session's storage, so it is put aside on disk, where no secret may go. */
export async function reloadExtension() {
  const entries = Object.entries(await chrome.storage.session.get(null));
  const session = Object.fromEntries(entries.filter(([key]) => !SECRET_KEY.test(key)));
  await chrome.storage.local.set({ carried: { at: Date.now(), session } });
  chrome.runtime.reload();
}

/** @returns {Promise<Startup>} */
export async function gatherStartup() {
  // Content scripts run in pages' processes, and must not be able to change the settings.
  await chrome.storage.local
    .setAccessLevel({ accessLevel: 'TRUSTED_CONTEXTS' })
    .catch((error) => warn('storage.local could not be closed to content scripts', error));
  const [session, local, tabs, platform, tracker_source, reader_source] = await Promise.all([
    chrome.storage.session.get(null),
    chrome.storage.local.get(null),
    chrome.tabs.query({}),
    chrome.runtime.getPlatformInfo(),
    sourceOf('generated/tracker.js'),
    sourceOf('generated/page.js'),
  ]);
  const instance = `${local.instance ?? crypto.randomUUID()}`;
  if (!local.instance) await chrome.storage.local.set({ instance });
  const carried = /** @type {{ at: number, session: Startup['session'] } | undefined} */ (local.carried);
  if (carried) await chrome.storage.local.remove('carried');
  return {
    environment: {
      instance,
      boot: crypto.randomUUID(),
      browser: browserName(),
      version: /Chrome\/(\d+)/.exec(navigator.userAgent)?.[1] ?? '',
      mac: platform.os === 'mac',
      origin: location.origin,
      tracker_source,
      reader_source,
    },
    open_tab_ids: tabs.flatMap(({ id }) => id ?? []),
    session: carried && Date.now() - carried.at < CARRY_MS ? carried.session : session,
    local,
  };
}
