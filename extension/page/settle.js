// Tells when the page has finished reacting to an action, leaving out what it does all the time anyway.

import { liveRoots, ownElements } from './dom.js';
import {
  forgetMessages,
  hasMessages,
  noteChangeInMessage,
  noteChangeOf,
  noteNewTextIn,
  sampleMessages,
} from './messages.js';
import { forgetMoves, noteMoves } from './new-buttons.js';
import { hasPendingTimers, socketState, startTrackingTimers } from './tracker-client.js';

/** @import { Busy } from '../shared/core-types.js' */

const LONGEST_ANIMATION_MS = 1500;
/** How long one element may keep changing before it counts as a clock or a ticker. */
const LONGEST_CHANGE_RUN_MS = 1000;
/** A busy machine may hold a frame back for this long. */
const LATEST_FRAME_MS = 1000;
const UNPAINTED_FRAME_MS = 100;
const QUIET_MS = 40;
/** An answer over a WebSocket that changes nothing may be a receipt, with the result to follow. */
const AFTER_RECEIPT_MS = 1000;
/** More changes at once are a redraw, in which a message is as likely to be among the last. */
const MOST_CHANGES_NOTED = 30;
/** Properties whose change shows, hides or moves nothing. */
const COSMETIC =
  /color|shadow|outline|fill|stroke|background|border|filter|decoration|^(offset|computedOffset|easing|composite)$/i;

/** When each node's present run of changes began and last went on. @type {WeakMap<Node, { first: number, last: number }>} */
const changeRuns = new WeakMap();
/** @type {WeakSet<Node>} */
let observed = new WeakSet();
/** Animations that were running before the action. @type {WeakSet<Animation>} */
let oldAnimations = new WeakSet();
let actionBeganAt = 0;
let lastChangeAt = 0;
let answerAwaitedAt = 0;
let changedSinceRead = true;
let freshChanges = 0;
// A document that has just loaded is the work of the action that led to it.
let isActing = true;
/** Whether the last frame that was asked for came. Chrome paints no cross-origin document that is out of view. */
let isPainted = window === top;
let reacted = false;
let hasToldMessages = false;

const changeObserver = new MutationObserver((records) => {
  const now = performance.now();
  /** @type {Set<Node>} */
  const changed = new Set();
  /** @type {Set<Node>} */
  const withNewText = new Set();
  /** Those that only lost a child, or were changing before the action too, as a field's error does. @type {Set<Node>} */
  const changedInPart = new Set();
  for (const { type, target, addedNodes, removedNodes, attributeName, oldValue } of records) {
    const onlyChild = addedNodes.length + removedNodes.length === 1 ? (addedNodes[0] ?? removedNodes[0]) : null;
    if (ownElements.has(target) || (onlyChild && ownElements.has(onlyChild))) continue;
    const earlier = changeRuns.get(target);
    // A busy machine may hold a ticker up, which doesn't make it the action's doing.
    const isTicker = earlier && earlier.last - earlier.first >= LONGEST_CHANGE_RUN_MS;
    const first = earlier && now - earlier.last < (isTicker ? LONGEST_CHANGE_RUN_MS : 250) ? earlier.first : now;
    changeRuns.set(target, { first, last: now });
    if (first >= actionBeganAt - 50 && now - first < LONGEST_CHANGE_RUN_MS) {
      freshChanges++;
      const isSame = attributeName !== null && /** @type {Element} */ (target).getAttribute(attributeName) === oldValue;
      const added = [...addedNodes].filter((node) => node instanceof Element);
      if (isActing && !isSame) {
        reacted = true;
        if (type === 'childList') noteMoves(added, removedNodes);
        const isRemoval = type === 'childList' && addedNodes.length === 0;
        for (const node of added.length > 0 ? added : [target]) (isRemoval ? changedInPart : changed).add(node);
        if (type === 'characterData' || addedNodes[0] instanceof Text) withNewText.add(target);
      }
    } else if (isActing && now - first < LONGEST_CHANGE_RUN_MS) {
      changedInPart.add(target);
    }
    lastChangeAt = now;
    changedSinceRead = true;
  }
  lastElementsOf(changed).forEach(noteChangeOf);
  lastElementsOf(changedInPart).forEach(noteChangeInMessage);
  lastElementsOf(withNewText).forEach(noteNewTextIn);
  if (changed.size + changedInPart.size > 0) sampleMessages();
});

/** @param {Set<Node>} nodes */
function lastElementsOf(nodes) {
  const elements = [...nodes]
    .slice(-MOST_CHANGES_NOTED)
    .flatMap((node) => (node instanceof Element ? node : (node.parentElement ?? [])));
  return elements.filter((element) => element.isConnected);
}

function observeRoots() {
  for (const root of liveRoots()) {
    if (observed.has(root)) continue;
    observed.add(root);
    changeObserver.observe(root, { subtree: true, childList: true, attributeOldValue: true, characterData: true });
  }
}

/** A resting tab pays for no observer. */
export function stopObserving() {
  changeObserver.disconnect();
  observed = new WeakSet();
  changedSinceRead = true;
}

export function markRead() {
  observeRoots();
  changedSinceRead = false;
}

export function isPageQuiet() {
  return performance.now() - lastChangeAt > QUIET_MS;
}

/** Resolves after the next frame's callbacks, or soon anyway in a document that Chrome doesn't paint. */
export function nextFrame() {
  return new Promise((resolve) => {
    const giveUp = () => {
      isPainted = false;
      resolve(undefined);
    };
    const fallback = setTimeout(giveUp, isPainted ? LATEST_FRAME_MS : UNPAINTED_FRAME_MS);
    requestAnimationFrame(() => {
      isPainted = true;
      clearTimeout(fallback);
      // The frame has yet to queue its calls of intersection observers, which would come after a single timer.
      setTimeout(() => setTimeout(resolve));
    });
  });
}

function runningAnimations() {
  return liveRoots().flatMap((root) => root.getAnimations().filter(({ playState }) => playState === 'running'));
}

/** @param {Animation} animation */
function isWorthWaitingFor(animation) {
  const { effect } = animation;
  if (oldAnimations.has(animation) || !(effect instanceof KeyframeEffect) || effect.pseudoElement) return false;
  const properties = effect.getKeyframes().flatMap(Object.keys);
  return (
    Number(effect.getComputedTiming().endTime) <= LONGEST_ANIMATION_MS &&
    properties.some((name) => !COSMETIC.test(name))
  );
}

/** Call before an action. @returns {boolean} whether the page changed since it was last read */
export function beginAction() {
  observeRoots();
  startTrackingTimers();
  forgetMessages();
  forgetMoves();
  [isActing, reacted, hasToldMessages, actionBeganAt] = [true, false, false, performance.now()];
  answerAwaitedAt = actionBeganAt;
  oldAnimations = new WeakSet(runningAnimations());
  return changedSinceRead;
}

export function endAction() {
  isActing = false;
  forgetMessages();
  forgetMoves();
}

/** Whether the action has changed anything in the document, seen or not. */
export function hasReacted() {
  return reacted;
}

function visibleActivity() {
  const socket = socketState();
  if (socket === 'awaiting') answerAwaitedAt = performance.now();
  const mayBeReceipt = socket === 'answered' && !reacted && performance.now() - answerAwaitedAt < AFTER_RECEIPT_MS;
  if (socket === 'awaiting' || mayBeReceipt) return 'socket';
  if (runningAnimations().some(isWorthWaitingFor)) return 'animation';
  return freshChanges > 0 ? 'changes' : null;
}

/**
 * Waits for a frame in which the action's timers, animations and changes have all ended.
 * @param {number} limitMs
 * @returns {Promise<Busy | null>} what is still going on
 */
export async function untilQuiet(limitMs) {
  const deadline = performance.now() + limitMs;
  observeRoots();
  let timersRan = false;
  for (;;) {
    freshChanges = 0;
    const frameStart = performance.now();
    await nextFrame();
    // A message may fade in with no further change to the document.
    sampleMessages();
    const timers = hasPendingTimers();
    const busy = timers ? 'timer' : visibleActivity();
    // A timer's work may be put off to the next frame.
    if (!busy && !timersRan) {
      // After a frame with no change at all, the next action need not wait to see its target hold still.
      if (lastChangeAt < frameStart) lastChangeAt = 0;
      return null;
    }
    if (performance.now() > deadline) return busy;
    // The timer may be about to leave the page, and its message would go with it.
    if (timers && !hasToldMessages && hasMessages()) {
      hasToldMessages = true;
      return 'message';
    }
    // An animation may have ended since the frame, and the page hears of that only in the next.
    timersRan = timers || busy === 'socket' || busy === 'animation';
  }
}
