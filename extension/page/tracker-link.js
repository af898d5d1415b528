// Talks to tracker.js in the page's world. DOM events cross between worlds synchronously.

const TRACKER_CHANNEL = 'tabwarden-tracker';
export const INLINE_LISTENERS = '[onclick], [onmousedown], [onpointerdown], [ondblclick], [ondrop]';

/** @type {WeakSet<EventTarget>} */
const withListener = new WeakSet();
let listenersHeard = 0;

/**
 * @param {'arm' | 'disarm' | 'timers' | 'listeners' | 'ignoresKeys' | 'hasNoNewRoots'} message
 * @returns {boolean} the tracker's yes or no
 */
export function askTracker(message) {
  return !dispatchEvent(new CustomEvent(TRACKER_CHANNEL, { detail: message, cancelable: true }));
}

/** @param {Event} event */
function hearListener(event) {
  event.preventDefault();
  if (event.target) withListener.add(event.target);
  listenersHeard++;
}

/** @param {Document | ShadowRoot} root */
export function hearListenersIn(root) {
  root.addEventListener(`${TRACKER_CHANNEL}-listens`, hearListener, true);
}

/** @returns {boolean} whether any listener was news */
export function learnListeners() {
  const before = listenersHeard;
  hearListenersIn(document);
  askTracker('listeners');
  return listenersHeard > before;
}

/** @param {Element} element */
export function hasAddedListener(element) {
  return withListener.has(element);
}

/** @param {Element} element */
export function hasPointerListener(element) {
  // A form's own `matches` may be a field of that name.
  return hasAddedListener(element) || Element.prototype.matches.call(element, INLINE_LISTENERS);
}
