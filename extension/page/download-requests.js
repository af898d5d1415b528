// The debugger hears nothing of a link with `download` until its server has answered, but the page does.

/** @import { DownloadRequest } from '../shared/core-types.js' */

const MOST_DOWNLOAD_REQUESTS = 50;
/** The core cuts an address here too, since one may hold a whole file. */
const LONGEST_DOWNLOAD_ADDRESS = 2000;

/** @type {{ event: NavigateEvent, atMs: number }[]} */
const downloadRequests = [];

export function watchDownloadRequests() {
  navigation.addEventListener('navigate', (event) => {
    if (event.downloadRequest !== null) downloadRequests.push({ event, atMs: Date.now() });
    downloadRequests.splice(0, downloadRequests.length - MOST_DOWNLOAD_REQUESTS);
  });
  // The page's router has taken the link.
  navigation.addEventListener('currententrychange', () => {
    if (downloadRequests.at(-1)?.event.destination.url === location.href) downloadRequests.pop();
  });
}

/** Those since this was last called. @returns {DownloadRequest[]} */
export function takeDownloadRequests() {
  return downloadRequests
    .splice(0)
    .filter(({ event }) => !event.defaultPrevented)
    .map(({ event, atMs }) => ({ url: event.destination.url.slice(0, LONGEST_DOWNLOAD_ADDRESS), atMs }));
}
