// CSS selectors for an element that no words can tell from others.

import { elementsIn, parentNodeOf, selfAndAncestors } from './dom.js';

/** The more lasting come first. */
const ATTRIBUTES = ['data-testid', 'data-test', 'name', 'href', 'type'];
/** Frameworks number the ids and classes that they make up. */
const MADE_UP = /\d|^(css|sc|jsx)-|[:«]/;

/** @param {Element} element */
function idSelectorOf(element) {
  // A form's own `id` may be a field of that name.
  const id = element.getAttribute('id');
  return id && !MADE_UP.test(id) ? `#${CSS.escape(id)}` : null;
}

/** @param {Element} element @param {string} name of an attribute that it has */
export function selectorWith(element, name) {
  return `${CSS.escape(element.localName)}[${name}=${JSON.stringify(element.getAttribute(name))}]`;
}

/** @param {Element} element */
export function selectorsByAttribute(element) {
  const tag = CSS.escape(element.localName);
  const byAttribute = ATTRIBUTES.filter((name) => element.getAttribute(name)).map((name) =>
    selectorWith(element, name),
  );
  const classes = [...element.classList].filter((name) => !MADE_UP.test(name)).slice(0, 3);
  const byClass = classes.map((name) => `${tag}.${CSS.escape(name)}`);
  return [...byAttribute, idSelectorOf(element), ...byClass].filter((selector) => selector !== null);
}

/** By its path from the nearest element that has an id. @param {Element} element */
export function selectorByPosition(element) {
  const steps = [];
  for (const at of selfAndAncestors(element)) {
    const alike = elementsIn(parentNodeOf(at)).filter(({ localName }) => localName === at.localName);
    const place = alike.length > 1 ? `:nth-of-type(${alike.indexOf(at) + 1})` : '';
    steps.unshift(idSelectorOf(at) ?? CSS.escape(at.localName) + place);
    if (idSelectorOf(at) || !at.parentElement || at === document.body) break;
  }
  return steps.join(' > ');
}
