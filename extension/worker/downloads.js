// Tells the core of Chrome's downloads, and finds those that won't end without the owner.

import { tellCore } from './to-core.js';

/** @import { HeldDownload } from '../shared/core-types.js' */

const HARMLESS = /^(safe|accepted|allowlistedByPolicy|deepScannedSafe|asyncScanning)$/;

/** @param {string} address */
function isInsecure(address) {
  const { protocol, hostname } = new URL(address);
  return protocol === 'http:' && !/^(127\.[\d.]+|\[::1\]|(.*\.)?localhost)$/.test(hostname);
}

/** @returns {Promise<HeldDownload[]>} */
export async function findHeldDownloads() {
  const items = await chrome.downloads.search({ state: 'in_progress' });
  return items.flatMap(({ url, finalUrl, danger, bytesReceived, totalBytes, referrer }) => {
    // Chrome doesn't say so of an insecure one, which has all arrived and is still in progress.
    const insecure = bytesReceived === totalBytes && [url, finalUrl, referrer || url].some(isInsecure);
    return insecure || !HARMLESS.test(danger) ? { urls: [url, finalUrl], insecure } : [];
  });
}

/** @param {chrome.downloads.DownloadDelta} change */
export async function onDownloadChange({ id, state, filename }) {
  const hasEnded = state?.current === 'complete' || state?.current === 'interrupted';
  const [item] = hasEnded || filename ? await chrome.downloads.search({ id }) : [];
  if (!item) return;
  const addresses = { first: item.url, last: item.finalUrl };
  if (filename) tellCore({ type: 'download_named', addresses, name: item.filename.replace(/.*[\\/]/, '') });
  const path = state?.current === 'complete' ? item.filename : null;
  if (hasEnded) tellCore({ type: 'download', addresses, path, error: item.error ?? '' });
}
