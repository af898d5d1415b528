// Downloads that Chrome won't let end without the owner.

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
