// Tells the timers that an action caused from those that the page sets all the time anyway.

import { intercept } from './intercept.js';

const LONGEST_TIMER_MS = 1000;
const INPUT_EVENT = /^(click|dblclick|contextmenu|submit|change|drop|(before)?input|key.*|mouse.*|pointer.*)$/;
/** A kind of timer is background work once it has run this often between actions, or this often in one. */
const RUNS_BETWEEN_ACTIONS = 2;
const RUNS_IN_ONE_ACTION = 3;
const MOST_KINDS = 500;

/**
 * What set off a chain of timers.
 * @typedef {object} Cause
 * @property {boolean} byAction
 * @property {number} action the number of the last action that had begun
 * @property {number} until timers of the chain that are due later aren't waited for
 * @property {string} [kind] the delay and the start of the callback's source
 */

/** Timers that the running action caused, with the time at which each is due. @type {Map<number, number>} */
const pendingTimers = new Map();
/** How often each kind of timer has run with no action behind it. @type {Map<string, number>} */
const backgroundRuns = new Map();
/** How often each kind has run during this action. @type {Map<string, number>} */
const actionRuns = new Map();
// A document that loads under the tracker was asked for, so its first timers count.
let actionRunning = document.readyState === 'loading';
let actionsBegun = 0;
let actionHasSetTimers = false;
/** Of the timer callback that is running. @type {Cause | null} */
let runningCause = null;

function isInInputEvent() {
  return window.event?.isTrusted === true && INPUT_EVENT.test(window.event.type);
}

/** Whether the reader has announced an action in this frame, which has not ended. */
export function isArmed() {
  return actionRunning && actionsBegun > 0;
}

/** Of the code that is running. @param {boolean} otherwise the answer where neither an event nor a timer tells */
export function isCausedByAction(otherwise) {
  if (!actionRunning) return false;
  if (!runningCause) return isInInputEvent() || otherwise;
  // An interval that an earlier action started is no answer to this one.
  return runningCause.byAction && runningCause.action === actionsBegun && otherwise;
}

/** @param {Function} callback @param {number} delayMs */
function kindOfTimer(callback, delayMs) {
  return `${delayMs} ${Function.prototype.toString.call(callback).slice(0, 60)}`;
}

/** @param {Function} callback @param {number} delayMs @returns {Cause} */
function causeOf(callback, delayMs) {
  if (runningCause) return runningCause;
  const until = performance.now() + LONGEST_TIMER_MS + 50;
  if (actionRunning && isInInputEvent()) return { byAction: true, action: actionsBegun, until };
  // A loop of `await sleep()` has no timer above it on the stack, so it is known by how often its kind has run.
  const kind = kindOfTimer(callback, delayMs);
  const byAction = actionRunning && (backgroundRuns.get(kind) ?? 0) < RUNS_BETWEEN_ACTIONS;
  return { byAction, action: actionsBegun, until, kind };
}

/** @param {Cause} cause */
function countRun({ kind, byAction }) {
  if (!kind) return;
  const runs = byAction ? actionRuns : backgroundRuns;
  if (runs.size > MOST_KINDS) runs.clear();
  runs.set(kind, (runs.get(kind) ?? 0) + 1);
  if ((actionRuns.get(kind) ?? 0) >= RUNS_IN_ONE_ACTION) backgroundRuns.set(kind, RUNS_BETWEEN_ACTIONS);
}

/** @param {'setTimeout' | 'setInterval'} name */
function trackSetter(name) {
  intercept(window, name, (original, self, [callback, delay, ...rest]) => {
    if (typeof callback !== 'function') return Reflect.apply(original, self, [callback, delay, ...rest]);
    const delayMs = Number(delay) || 0;
    const chained = runningCause !== null;
    const cause = causeOf(callback, delayMs);
    // A quick interval is an animation, which may end soon. A slow one is a clock.
    const isAnimation = name === 'setInterval' && delayMs <= 100;
    /** @param {any[]} args */
    const run = (args) => {
      const next = performance.now() + delayMs;
      if (isAnimation && pendingTimers.has(id) && next <= cause.until) pendingTimers.set(id, next);
      else pendingTimers.delete(id);
      if (delayMs > 20 && !chained) countRun(cause);
      runningCause = cause;
      try {
        return Reflect.apply(callback, window, args);
      } finally {
        runningCause = null;
      }
    };
    // The name shows in the stack of a request, and tells the core whether the action is behind it.
    /** @param {any[]} args */
    const tabwardenTimer = (...args) => run(args);
    /** @param {any[]} args */
    const tabwardenBackgroundTimer = (...args) => run(args);
    /** @param {any[]} args */
    const tabwardenPromptedTimer = (...args) =>
      (pendingTimers.has(id) ? tabwardenTimer : tabwardenBackgroundTimer)(...args);
    /** @param {any[]} args */
    const tabwardenUnpromptedTimer = (...args) => tabwardenPromptedTimer(...args);
    // Only a clock that the page started before any input is surely its own doing.
    const isOwnClock =
      cause.action === 0 && (name === 'setInterval' || (chained && cause.kind === kindOfTimer(callback, delayMs)));
    const fire = isOwnClock ? tabwardenUnpromptedTimer : tabwardenPromptedTimer;
    /** @type {number} */
    const id = Reflect.apply(original, self, [fire, delay, ...rest]);
    const due = performance.now() + delayMs;
    actionHasSetTimers ||= cause.byAction;
    if (actionRunning && cause.byAction && delayMs <= LONGEST_TIMER_MS && due <= cause.until)
      pendingTimers.set(id, due);
    return id;
  });
}

export function trackTimers() {
  trackSetter('setTimeout');
  trackSetter('setInterval');
  for (const name of ['clearTimeout', 'clearInterval']) {
    intercept(window, name, (original, self, args) => {
      pendingTimers.delete(args[0]);
      return Reflect.apply(original, self, args);
    });
  }
}

/** @param {boolean} running */
export function setActionRunning(running) {
  actionRunning = running;
  if (running) actionsBegun += 1;
  actionHasSetTimers = false;
  pendingTimers.clear();
  actionRuns.clear();
}

export function hasSetTimers() {
  return actionHasSetTimers;
}

export function hasPendingTimers() {
  return pendingTimers.size > 0;
}
