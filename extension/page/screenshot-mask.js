// Hides for one screenshot what an agent must not see.

import { allElements, hasBox } from './dom.js';
import { hidesText, withoutHidden } from './hidden-text.js';
import { isFrame } from './roles.js';
import { isSecret } from './secrets.js';
import { setStripHidden } from './strip.js';

/** @type {(() => void)[]} */
const undoSteps = [];

/** @param {HTMLElement} element @param {string} property @param {string} value */
function overrideStyle(element, property, value) {
  const before = element.style.getPropertyValue(property);
  const priority = element.style.getPropertyPriority(property);
  element.style.setProperty(property, value, 'important');
  undoSteps.push(() => element.style.setProperty(property, before, priority));
}

/** @param {Element[]} frames those from sites that the agent may not see */
export function maskForScreenshot(frames) {
  removeMasks();
  setStripHidden(true);
  // The core has not judged those that are hidden now, and a print may show them.
  const unjudged = allElements().filter((element) => isFrame(element) && !hasBox(element));
  for (const frame of [...frames, ...unjudged])
    overrideStyle(/** @type {HTMLElement} */ (frame), 'clip-path', 'inset(100%)');
  for (const field of allElements().filter((element) => isSecret(element) && !element.matches('[type=password]'))) {
    overrideStyle(/** @type {HTMLElement} */ (field), '-webkit-text-security', 'disc');
  }
  for (const element of hidesText() ? showingHiddenText() : []) overrideStyle(element, '-webkit-text-security', 'disc');
}

/** The smallest elements that have a stored secret in their text, their value or a text that a style adds. */
function showingHiddenText() {
  const hasIt = (/** @type {unknown} */ text) => typeof text === 'string' && withoutHidden(text) !== text;
  const isSmallestWithIt = (/** @type {Element} */ element) => {
    const isApart = (/** @type {Node} */ child) => child instanceof Element && hasIt(child.textContent);
    const children = [...element.childNodes, ...(element.shadowRoot?.childNodes ?? [])];
    return hasIt(children.map((child) => (isApart(child) ? ' ' : child.textContent)).join(''));
  };
  const showsIt = (/** @type {Element} */ element) =>
    isSmallestWithIt(element) ||
    hasIt(/** @type {HTMLInputElement} */ (element).value) ||
    [...element.attributes].some(({ value }) => hasIt(value));
  return /** @type {HTMLElement[]} */ (allElements().filter(showsIt));
}

export function removeMasks() {
  for (const undo of undoSteps.splice(0)) undo();
  setStripHidden(false);
}
