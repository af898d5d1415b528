// Notices new shadow roots, so that the reader need not ask every element for one on every call.

import { intercept } from './intercept.js';
import { noteKeyListener } from './listeners.js';

let hasNewRoots = true;

export function trackShadowRoots() {
  intercept(Element.prototype, 'attachShadow', (original, self, args) => {
    hasNewRoots = true;
    // A closed root hides its listeners from the path of a field that is slotted into it.
    noteKeyListener(self);
    return Reflect.apply(original, self, args);
  });
}

/** Whether a root may have been made since the last call. */
export function takeNewRootsFlag() {
  const flag = hasNewRoots;
  // The parser makes shadow roots too.
  hasNewRoots = document.readyState === 'loading';
  return flag;
}
