// Fetches what Chrome won't hand over: an open PDF's bytes, and a script's source map. It is done as the document's
// own origin, with its cookies. A redirect would lead to a login page, or to a site that the gates have not seen.

import { toBase64 } from '../shared/base64.js';

/** @import { FetchedPdf } from '../shared/core-types.js' */

/** The core takes a reader that is silent for much longer to have hung. */
const PATIENCE_MS = 1000;
const MAP_MS = 3000;

/** @type {Promise<FetchedPdf> | null} */
let fetching = null;

/** @param {Response} response @param {number} maxBytes @returns {Promise<Blob | null>} null if it is longer */
async function bodyOf(response, maxBytes) {
  const pieces = [];
  let bytes = 0;
  for await (const piece of response.body ?? []) {
    bytes += piece.length;
    if (bytes > maxBytes) return null;
    pieces.push(piece);
  }
  return new Blob(pieces);
}

/** @param {number} maxBytes @returns {Promise<FetchedPdf>} */
async function download(maxBytes) {
  const get = (/** @type {RequestCache} */ cache) =>
    fetch(location.href, { cache, mode: 'same-origin', redirect: 'error' });
  const cached = await get('only-if-cached').catch(() => null);
  const response = cached ?? (await get('default'));
  if (!response.ok || response.headers.get('content-type')?.includes('html')) return { is: 'refused' };
  const body = await bodyOf(response, maxBytes);
  return body ? { is: 'here', base64: await toBase64(body), cached: cached !== null } : { is: 'too_large' };
}

/** @param {number} maxBytes @returns {Promise<FetchedPdf>} */
export async function fetchPdf(maxBytes) {
  fetching ??= download(maxBytes).catch(() => ({ is: 'refused' }));
  /** @type {Promise<FetchedPdf>} */
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS, { is: 'on_its_way' }));
  const fetched = await Promise.race([fetching, late]);
  // The server may give it the next time.
  if (fetched.is === 'refused') fetching = null;
  return fetched;
}

/** @param {string} url @param {number} maxBytes */
export async function fetchText(url, maxBytes) {
  const response = await fetch(url, { redirect: 'error', signal: AbortSignal.timeout(MAP_MS) });
  return (response.ok && (await (await bodyOf(response, maxBytes))?.text())) || null;
}
