// The core sends this one function to the page as text, so it can import nothing.

/**
 * A logged object as text. It cuts no string, since the core could not then find a secret in it.
 * @this {any}
 */
export function inspect() {
  const [DEEPEST, MOST_ENTRIES] = [4, 30];
  let room = 2000;
  const around = new Set();

  /** @param {any} value @param {number} depth @returns {string} */
  const show = (value, depth) => {
    const text = showFlat(value) ?? showEntries(value, depth);
    if (Object(value) !== value) room -= text.length + 10;
    return text;
  };

  /** @param {any} value */
  const showFlat = (value) => {
    if (typeof value === 'string') return JSON.stringify(value);
    if (typeof value === 'function') return `function ${value.name}`;
    if (Object(value) !== value) return String(value);
    if (value instanceof Date) return value.toJSON() ?? 'Invalid Date';
    if (value instanceof Error || value instanceof RegExp || value instanceof URL) return `${value}`;
    if (value instanceof Node) return `<${value.nodeName.toLowerCase()}>`;
    return around.has(value) ? '(circular)' : undefined;
  };

  /** @param {any} value @param {number} depth @returns {[count: number, Iterable<() => string>]} */
  const entriesOf = (value, depth) => {
    const inner = (/** @type {unknown} */ item) => show(item, depth + 1);
    if (value instanceof Map) return [value.size, value.entries().map((pair) => () => pair.map(inner).join(' => '))];
    if (value instanceof Set) return [value.size, value.values().map((item) => () => inner(item))];
    const field = (/** @type {string | number} */ key) => {
      const descriptor = Object.getOwnPropertyDescriptor(value, key);
      return descriptor?.get ? '(getter)' : inner(descriptor?.value);
    };
    if (isList(value)) return [value.length, Array.prototype.keys.call(value).map((index) => () => field(index))];
    const keys = Object.keys(value);
    return [keys.length, keys.values().map((key) => () => `${key}: ${field(key)}`)];
  };

  /** @param {any} value @returns {boolean} */
  const isList = (value) => Array.isArray(value) || ArrayBuffer.isView(value);

  /** @param {any} value @param {number} depth */
  const showEntries = (value, depth) => {
    const [count, entries] = entriesOf(value, depth);
    const shown = [];
    around.add(value);
    for (const entry of entries) {
      if (depth >= DEEPEST || shown.length >= MOST_ENTRIES || room <= 0) break;
      shown.push(entry());
    }
    around.delete(value);
    room -= 10;
    if (shown.length < count) shown.push(shown.length > 0 ? `… ${count - shown.length} more` : '…');
    const kind = Object.getPrototypeOf(value)?.constructor?.name ?? 'Object';
    const lead = kind === 'Object' || kind === 'Array' ? '' : `${kind} `;
    return isList(value) ? `${lead}[${shown.join(', ')}]` : `${lead}{${shown.join(', ')}}`;
  };

  /** @param {Error} error @param {number} depth @returns {string} */
  const causesOf = (error, depth) => {
    const own = (/** @type {string} */ key) => Object.getOwnPropertyDescriptor(error, key)?.value;
    const causes = [own('cause'), own('errors')].flat().filter((cause) => cause !== undefined);
    const line = (/** @type {unknown} */ cause) =>
      `\n  Caused by: ${show(cause, 1)}${cause instanceof Error && depth < DEEPEST ? causesOf(cause, depth + 1) : ''}`;
    const more = causes.length > DEEPEST ? `\n  … ${causes.length - DEEPEST} more` : '';
    return causes.slice(0, DEEPEST).map(line).join('') + more;
  };

  return this instanceof Error ? (this.stack ?? this) + causesOf(this, 1) : show(this, 0);
}
