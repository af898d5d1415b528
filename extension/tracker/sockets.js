// Tells whether an action has sent something over a WebSocket, and whether the answer has come.

import { intercept } from './intercept.js';
import { isCausedByAction } from './timers.js';

const LONGEST_ANSWER_MS = 3000;
/** A kind of message is chatter once it has come or gone this often with no action behind it. */
const CHATTER_COUNT = 2;
const MOST_MESSAGE_KINDS = 200;

/** How often each kind of message was seen unprompted, or went unanswered. @type {Map<string, number>} */
const unprompted = new Map();
/** @type {WeakSet<WebSocket>} */
const heard = new WeakSet();
/** The last message of the running action. @type {{ socket: WebSocket, kind: string, until: number, answered: boolean } | null} */
let sent = null;

/** The start of a message, without its figures. @param {'in' | 'out'} way @param {unknown} data */
function kindOf(way, data) {
  return `${way} ${
    typeof data === 'string'
      ? data
          .slice(0, 200)
          .replace(/[\d.]+/g, '')
          .slice(0, 30)
      : 'binary'
  }`;
}

/** @param {string} kind @param {number} [times] */
function countUnprompted(kind, times = 1) {
  if (unprompted.size > MOST_MESSAGE_KINDS) unprompted.clear();
  unprompted.set(kind, (unprompted.get(kind) ?? 0) + times);
}

/** @param {string} kind */
function isChatter(kind) {
  return (unprompted.get(kind) ?? 0) >= CHATTER_COUNT;
}

/** @param {WebSocket} socket */
function listenTo(socket) {
  if (heard.has(socket)) return;
  heard.add(socket);
  socket.addEventListener('message', ({ data }) => {
    const kind = kindOf('in', data);
    if (sent?.socket !== socket) countUnprompted(kind);
    // Nothing tells one binary message from another.
    else if (!isChatter(kind) || typeof data !== 'string') sent.answered = true;
  });
}

export function trackSockets() {
  const construct = (/** @type {any} */ original, /** @type {any[]} */ args, /** @type {Function} */ target) => {
    const socket = Reflect.construct(original, args, target);
    listenTo(socket);
    return socket;
  };
  Reflect.set(window, 'WebSocket', new Proxy(WebSocket, { construct }));
  Reflect.set(WebSocket.prototype, 'constructor', WebSocket);
  intercept(WebSocket.prototype, 'send', (original, socket, args) => {
    const result = Reflect.apply(original, socket, args);
    const kind = kindOf('out', args[0]);
    listenTo(socket);
    if (isCausedByAction(!isChatter(kind))) {
      const isAwaited = !isChatter(`unanswered ${kind}`);
      sent = { socket, kind, until: isAwaited ? performance.now() + LONGEST_ANSWER_MS : 0, answered: false };
    } else countUnprompted(kind);
    return result;
  });
}

/** Call as an action begins or ends. A kind of message that got no answer is not waited for again. */
export function forgetSent() {
  if (sent && !sent.answered && performance.now() > sent.until)
    countUnprompted(`unanswered ${sent.kind}`, CHATTER_COUNT);
  if (sent?.answered) unprompted.delete(`unanswered ${sent.kind}`);
  sent = null;
}

export function hasSent() {
  return sent !== null;
}

export function wasAnswered() {
  return sent?.answered ?? false;
}

export function awaitsAnswer() {
  return sent !== null && !sent.answered && sent.socket.readyState === WebSocket.OPEN && performance.now() < sent.until;
}
