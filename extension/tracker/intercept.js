/**
 * Puts a proxy in place of a function, which keeps its name, length and native look. One that the page has made
 * read-only is left as it is.
 * @param {any} owner
 * @param {string} name
 * @param {(original: Function, self: any, args: any[]) => any} apply
 */
export function intercept(owner, name, apply) {
  Reflect.set(owner, name, new Proxy(owner[name], { apply }));
}
