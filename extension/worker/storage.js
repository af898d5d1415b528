// Writes to Chrome's storage. The session's changes are many, so those that come during one write go out together.

import { warn } from './to-core.js';

/** @import { Store } from '../shared/core-types.js' */

/** A key's new value, or undefined to remove it. @type {Map<string, unknown>} */
const waiting = new Map();
let writing = false;

/** @param {Store} change */
async function write({ area, values, removed }) {
  const storage = chrome.storage[area];
  try {
    await Promise.all([storage.set(values), removed.length > 0 && storage.remove(removed)]);
  } catch (error) {
    warn(`storage.${area} could not be written: ${error}`);
  }
}

async function flushSession() {
  if (writing) return;
  writing = true;
  while (waiting.size > 0) {
    const changes = [...waiting];
    waiting.clear();
    const removed = changes.filter(([, value]) => value === undefined).map(([key]) => key);
    const values = Object.fromEntries(changes.filter(([, value]) => value !== undefined));
    await write({ area: 'session', values, removed });
  }
  writing = false;
}

/** @param {Store} change */
export function store(change) {
  if (change.area === 'local') return write(change);
  for (const [key, value] of Object.entries(change.values)) waiting.set(key, value);
  for (const key of change.removed) waiting.set(key, undefined);
  return flushSession();
}
