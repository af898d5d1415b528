// Writes to `storage.session`. What changes while one write is under way goes out together in the next.

/** A key's new value, or undefined to remove it. @type {Map<string, unknown>} */
const waiting = new Map();
let writing = false;

async function flush() {
  if (writing) return;
  writing = true;
  while (waiting.size > 0) {
    const changes = [...waiting];
    waiting.clear();
    const gone = changes.flatMap(([key, value]) => (value === undefined ? key : []));
    const values = Object.fromEntries(changes.filter(([, value]) => value !== undefined));
    const { session } = chrome.storage;
    await Promise.all([session.set(values), gone.length > 0 && session.remove(gone)]).catch(console.error);
  }
  writing = false;
}

/** @param {Record<string, unknown>} values */
export function set(values) {
  for (const [key, value] of Object.entries(values)) waiting.set(key, value);
  return flush();
}

/** @param {string[]} keys */
export function remove(keys) {
  return set(Object.fromEntries(keys.map((key) => [key, undefined])));
}
