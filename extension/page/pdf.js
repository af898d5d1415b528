// Chrome keeps an open PDF's bytes to its viewer, so they are fetched again: from the cache if they are there, and
// otherwise as the document's own origin, with its cookies.

import { toBase64 } from '../shared/base64.js';

/** @import { FetchedPdf } from '../shared/core-types.js' */

/** The core takes a reader that is silent for much longer to have hung. */
const PATIENCE_MS = 1000;

/** @type {Promise<FetchedPdf> | null} */
let fetching = null;

/** @param {number} maxBytes @returns {Promise<FetchedPdf>} */
async function download(maxBytes) {
  // A redirect leads to a login page, or to a site that the gates have not seen.
  const response = await fetch(location.href, { cache: 'force-cache', redirect: 'error' });
  if (!response.ok || !response.body) return { is: 'refused' };
  const pieces = [];
  let bytes = 0;
  for await (const piece of response.body) {
    bytes += piece.length;
    if (bytes > maxBytes) return { is: 'too_large' };
    pieces.push(piece);
  }
  if (response.headers.get('content-type')?.includes('html')) return { is: 'refused' };
  return { is: 'here', base64: await toBase64(new Blob(pieces)) };
}

/** @param {number} maxBytes @returns {Promise<FetchedPdf>} */
export function fetchPdf(maxBytes) {
  fetching ??= download(maxBytes).catch(() => {
    fetching = null;
    return { is: 'refused' };
  });
  return Promise.race([fetching, new Promise((resolve) => setTimeout(resolve, PATIENCE_MS, { is: 'on_its_way' }))]);
}
