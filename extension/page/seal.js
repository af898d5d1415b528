// A document either has a stored secret or has run an agent's script, and never both.

import { allElements, shadowOf } from './dom.js';
import { hidesText, withoutHidden } from './hidden-text.js';

/** @type {'open' | 'sealed' | 'scripted'} */
let sealState = 'open';

/** Says whether the document is now in that state. @param {'sealed' | 'scripted'} wanted */
export function commitDocumentTo(wanted) {
  if (wanted === 'scripted' && isSealed()) return false;
  if (sealState === 'open') sealState = wanted;
  return sealState === wanted;
}

/** A server may put the secret into its next page too, as into a login form that it shows again. */
export function isSealed() {
  return sealState === 'sealed' || showingHiddenText().length > 0;
}

/** The smallest elements that have a stored secret in their text, their value or an attribute. */
export function showingHiddenText() {
  if (!hidesText()) return [];
  const hasIt = (/** @type {unknown} */ text) => typeof text === 'string' && withoutHidden(text) !== text;
  const isSmallestWithIt = (/** @type {Element} */ element) => {
    const isApart = (/** @type {Node} */ child) => child instanceof Element && hasIt(child.textContent);
    const children = [...element.childNodes, ...(shadowOf(element)?.childNodes ?? [])];
    return hasIt(children.map((child) => (isApart(child) ? ' ' : child.textContent)).join(''));
  };
  const showsIt = (/** @type {Element} */ element) =>
    isSmallestWithIt(element) ||
    hasIt(/** @type {HTMLInputElement} */ (element).value) ||
    [...element.attributes].some(({ value }) => hasIt(value));
  return /** @type {HTMLElement[]} */ (allElements().filter(showsIt));
}
