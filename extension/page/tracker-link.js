// Talks to tracker.js in the page's world. DOM events cross between worlds synchronously.

const TRACKER_CHANNEL = 'tabwarden-tracker';

/** @type {WeakSet<EventTarget>} */
const withListener = new WeakSet();
let listenersHeard = 0;

/**
 * @param {'arm' | 'disarm' | 'timers' | 'listeners'} message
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
export function hasPointerListener(element) {
  if (withListener.has(element)) return true;
  return (
    element.hasAttributes() &&
    ['onclick', 'onmousedown', 'onpointerdown', 'ondblclick', 'ondrop'].some((name) => element.hasAttribute(name))
  );
}
