// Chrome bars the debugger from a page that holds another extension's frame, such as a password manager's menu.

import { allElements, focusedElement, liveRoots, shadowOf } from './dom.js';

const FOREIGN_FRAME = 'iframe[src^="chrome-extension:"]';

/** @type {Element | null} */
let focusedAtRemoval = null;

const frameObserver = new MutationObserver((records) => {
  for (const node of records.flatMap(({ addedNodes }) => [...addedNodes])) if (node instanceof Element) shadowOf(node);
  removeForeignFrames();
});

function removeForeignFrames() {
  const roots = liveRoots();
  for (const root of roots) frameObserver.observe(root, { subtree: true, childList: true, attributeFilter: ['src'] });
  const frames = roots.flatMap((root) => [...root.querySelectorAll(FOREIGN_FRAME)]);
  for (const frame of frames) frame.remove();
  return frames.length > 0;
}

/**
 * They come back with each focus, so from now on they are removed before they can load.
 * @returns {boolean} whether there was one
 */
export function keepForeignFramesOut() {
  focusedAtRemoval = focusedElement();
  allElements();
  return removeForeignFrames();
}

/** For the owner, and for a tab at rest. */
export function letForeignFramesIn() {
  focusedAtRemoval = null;
  frameObserver.disconnect();
}

/** Attaching again focuses the page again. Left alone, that would bring the frame back, without end. */
export function watchRefocus() {
  for (const type of ['focus', 'focusin']) {
    const swallow = (/** @type {Event} */ event) => {
      if (!(event instanceof FocusEvent) || event.target === window) return;
      if (focusedAtRemoval === focusedElement() && !event.relatedTarget) event.stopImmediatePropagation();
    };
    addEventListener(type, swallow, true);
  }
}
