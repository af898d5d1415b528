// Passes on how a tab came to its address, as far as Chrome tells.

import { tellCore } from './to-core.js';

/** @typedef {chrome.webNavigation.WebNavigationTransitionCallbackDetails} Transition */

const TYPED = new Set(['typed', 'auto_bookmark', 'generated', 'keyword']);

/** @param {Transition} transition */
export function onCommit({ tabId, frameId, url, transitionType, transitionQualifiers }) {
  const isInHistory = transitionQualifiers.includes('forward_back');
  // A script's reload counts as a link.
  if (frameId === 0 && (isInHistory || transitionType === 'reload')) tellCore({ type: 'traversed', tab_id: tabId });
  const typed = TYPED.has(transitionType) && !isInHistory;
  tellCore({ type: 'committed', tab_id: tabId, frame_id: frameId, url, typed, failed: false });
}

/** @param {Transition} transition */
export function onMoveInDocument({ tabId, frameId, transitionType, transitionQualifiers }) {
  if (frameId !== 0) return;
  if (transitionQualifiers.includes('forward_back')) tellCore({ type: 'traversed', tab_id: tabId });
  else if (TYPED.has(transitionType)) tellCore({ type: 'typed', tab_id: tabId });
}
