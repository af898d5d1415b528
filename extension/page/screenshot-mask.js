// Hides for one screenshot what an agent must not see.

import { allElements, hasBox } from './dom.js';
import { isFrame } from './roles.js';
import { showingHiddenText } from './seal.js';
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
  for (const element of showingHiddenText()) overrideStyle(element, '-webkit-text-security', 'disc');
}

export function removeMasks() {
  for (const undo of undoSteps.splice(0)) undo();
  setStripHidden(false);
}
