// Reports every real press to the core, which knows which of them it made itself.

import { TRAVERSAL_EVENT } from '../shared/tracker-events.js';
import { ownElements } from './dom.js';

const LOOKING_KEYS = /^(Shift|Control|Alt|AltGraph|Meta|CapsLock|PageUp|PageDown|PrintScreen|Audio.*|Media.*)$/;
/** How far a scrollbar that takes no room, as on macOS, reaches over the content. */
const OVERLAY_SCROLLBAR = 15;

/** @param {Record<string, unknown>} message */
export function tellWorker(message) {
  // After the extension is reloaded, its old scripts stay in the page with no one to tell.
  if (globalThis.chrome?.runtime?.id) chrome.runtime.sendMessage(message).catch(() => {});
}

/**
 * The wall clock's time at the zero of this page's own. `timeOrigin` would be off after the machine has slept.
 * A busy machine may pause between the two readings, which makes it too early, so the latest of three counts.
 */
function clockOrigin() {
  return Math.max(...Array.from({ length: 3 }, () => Date.now() - performance.now()));
}

/** With the time at which the browser made the event. @param {Event} event */
export function pressOf(event) {
  const at_ms = Math.round(clockOrigin() + event.timeStamp);
  return { key: event instanceof KeyboardEvent, at_ms };
}

/** @param {Event} event */
function isOnlyLooking(event) {
  const { target } = event;
  if (event instanceof KeyboardEvent) {
    const scrolls = target === document.body && /^(Arrow|Home$|End$| $)/.test(event.key);
    return scrolls || LOOKING_KEYS.test(event.key);
  }
  if (!(event instanceof PointerEvent) || !(target instanceof Element)) return false;
  if (event.pointerType === 'touch' && event.type === 'pointerdown') return true;
  const root = target === document.documentElement;
  const [x, y] = root ? [event.clientX, event.clientY] : [event.offsetX, event.offsetY];
  const { clientWidth, clientHeight } = target;
  const { width, height } = root ? { width: innerWidth, height: innerHeight } : target.getBoundingClientRect();
  const bar = root || /auto|scroll/.test(getComputedStyle(target).overflow) ? OVERLAY_SCROLLBAR : 0;
  const onScrollbar =
    (target.scrollHeight > clientHeight && (x > clientWidth || (width - clientWidth < bar && x > clientWidth - bar))) ||
    (target.scrollWidth > clientWidth && (y > clientHeight || (height - clientHeight < bar && y > clientHeight - bar)));
  return target.clientWidth > 0 && onScrollbar;
}

/** @param {Event} event */
function reportPress(event) {
  if (!event.isTrusted || ownElements.has(/** @type {Node} */ (event.target)) || isOnlyLooking(event)) return;
  // A finger's pointerdown may be a scroll, so a touch counts once it has become a click.
  if (event.type === 'click' && /** @type {PointerEvent} */ (event).pointerType !== 'touch') return;
  tellWorker({ type: 'press', ...pressOf(event) });
}

function reportTraversal() {
  tellWorker({ type: 'traversal_asked' });
}

export function watchPresses() {
  addEventListener(TRAVERSAL_EVENT, reportTraversal);
  for (const type of ['pointerdown', 'keydown', 'click'])
    addEventListener(type, reportPress, { capture: true, passive: true });
}
