// Chrome bars the debugger from a page that holds another extension's frame, such as a password manager's menu.

import { allElements, liveRoots, shadowOf } from './dom.js';

const FOREIGN_FRAME = 'iframe[src^="chrome-extension:"]';

const frameObserver = new MutationObserver((records) => {
  for (const node of records.flatMap(({ addedNodes }) => [...addedNodes])) if (node instanceof Element) shadowOf(node);
  removeForeignFrames();
});

function removeForeignFrames() {
  for (const root of liveRoots()) {
    frameObserver.observe(root, { subtree: true, childList: true, attributeFilter: ['src'] });
    for (const frame of root.querySelectorAll(FOREIGN_FRAME)) frame.remove();
  }
}

/** They come back with each focus, so from now on they are removed before they can load. */
export function keepForeignFramesOut() {
  allElements();
  removeForeignFrames();
}

/** For the owner, and for a tab at rest. */
export function letForeignFramesIn() {
  frameObserver.disconnect();
}
