// Notices which elements listen to the pointer, and which to keys.

import { LISTENER_EVENT, TRACKER_EVENT } from '../shared/tracker-events.js';
import { intercept } from './intercept.js';

const POINTER_EVENTS = new Set(['click', 'dblclick', 'mousedown', 'mouseup', 'pointerdown', 'pointerup', 'drop']);
const KEY_EVENTS = ['keydown', 'keypress', 'keyup', 'beforeinput'];
const PATH_EVENT = `${TRACKER_EVENT}-path`;
const MOST_UNREPORTED = 100_000;

/** Elements with a pointer listener, of which the reader has not been told yet. @type {Set<WeakRef<Element>>} */
const unreported = new Set();
const withPointerListener = new WeakSet();
const withKeyListener = new WeakSet();
/** Only a tracker that came before the page's scripts has seen all of their listeners. */
const injectedLate = typeof getEventListeners === 'function';

/** @param {unknown} target */
function notePointerListener(target) {
  if (!(target instanceof Element) || withPointerListener.has(target) || unreported.size > MOST_UNREPORTED) return;
  withPointerListener.add(target);
  unreported.add(new WeakRef(target));
}

/** @param {unknown} target */
export function noteKeyListener(target) {
  withKeyListener.add(Object(target));
}

/** `onclick` and its like. */
function trackHandlerProperties() {
  for (const prototype of [HTMLElement.prototype, SVGElement.prototype]) {
    for (const type of POINTER_EVENTS) {
      const property = Object.getOwnPropertyDescriptor(prototype, `on${type}`);
      if (!property?.set) continue;
      intercept(property, 'set', (original, self, args) => {
        if (args[0]) notePointerListener(self);
        return Reflect.apply(original, self, args);
      });
      Object.defineProperty(prototype, `on${type}`, property);
    }
  }
}

/** In a page that loaded before the tracker, the debugger's console API lists what is already there. */
function noteEarlierListeners() {
  if (typeof getEventListeners !== 'function') return;
  for (const element of document.querySelectorAll('div, span, li, td, tr, img, svg, i, p, a:not([href])')) {
    if (Object.keys(getEventListeners(element)).some((type) => POINTER_EVENTS.has(type))) notePointerListener(element);
  }
}

export function trackListeners() {
  intercept(EventTarget.prototype, 'addEventListener', (original, self, args) => {
    if (POINTER_EVENTS.has(args[0])) notePointerListener(self);
    if (KEY_EVENTS.includes(args[0])) noteKeyListener(self ?? window);
    return Reflect.apply(original, self, args);
  });
  trackHandlerProperties();
  noteEarlierListeners();
}

/** An element stays on the list until the reader has acknowledged it. */
export function reportPointerListeners() {
  for (const reference of unreported) {
    const element = reference.deref();
    const acknowledged =
      element?.isConnected && !element.dispatchEvent(new Event(LISTENER_EVENT, { cancelable: true }));
    if (!element || acknowledged) unreported.delete(reference);
  }
}

/** @param {EventTarget} target */
function listensToKeys(target) {
  return withKeyListener.has(target) || KEY_EVENTS.some((type) => Reflect.get(target, `on${type}`));
}

/** Whether no script could tell keys from an input method at the field with the focus. */
export function focusedFieldIgnoresKeys() {
  const field = document.activeElement;
  if (injectedLate || !field?.matches('input, textarea')) return false;
  /** @type {EventTarget[]} */
  let path = [];
  field.addEventListener(PATH_EVENT, (event) => (path = event.composedPath()), { once: true });
  field.dispatchEvent(new Event(PATH_EVENT));
  return !path.some(listensToKeys);
}
