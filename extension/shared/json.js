/**
 * JSON that the core can parse: lone surrogates, which UTF-8 can't carry, are replaced.
 * @param {unknown} value
 */
export function toJson(value) {
  const json = JSON.stringify(value ?? null);
  if (!/\\ud[89a-f]/.test(json)) return json;
  return JSON.stringify(value, (_, item) => (typeof item === 'string' ? item.toWellFormed() : item));
}
