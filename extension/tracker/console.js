// Thins out a flood of console messages. Chrome sends the events of all tabs through one queue, so a page that logs
// without end would hold up every agent.

import { intercept } from './intercept.js';
import { belongsToAgents } from './prompts.js';

/** Each level has these to itself, so that chatter costs no error. */
const MOST_AT_ONCE = 1000;
const MOST_PER_SECOND = 100;
const LAST_KEPT = 10;
const CATCH_UP_MS = 200;

/** @param {'debug' | 'log' | 'info' | 'warn' | 'error'} level @param {typeof setTimeout} setTimer */
function limit(level, setTimer) {
  const write = console[level];
  let [allowance, countedAt, heldBack] = [MOST_AT_ONCE, performance.now(), 0];
  /** @type {unknown[][]} */
  const last = [];
  const catchUp = () => {
    const leftOut = heldBack - last.length;
    heldBack = 0;
    if (leftOut > 0) write(`(Tabwarden left out ${leftOut} messages)`);
    for (const args of last.splice(0)) write(...args);
  };
  addEventListener('pagehide', catchUp);
  intercept(console, level, (original, self, args) => {
    if (heldBack === 0) {
      const now = performance.now();
      allowance = Math.min(MOST_AT_ONCE, allowance + ((now - countedAt) * MOST_PER_SECOND) / 1000);
      countedAt = now;
      if (allowance >= 1 || !belongsToAgents()) {
        allowance = Math.max(0, allowance - 1);
        return Reflect.apply(original, self, args);
      }
      write('(Messages come too fast, so Tabwarden holds some back)');
      setTimer(catchUp, CATCH_UP_MS);
    }
    heldBack++;
    if (last.push(args) > LAST_KEPT) last.shift();
  });
}

/** Call before timers are tracked, so that no action waits for these. */
export function limitConsole() {
  for (const level of /** @type {const} */ (['debug', 'log', 'info', 'warn', 'error'])) limit(level, setTimeout);
}
