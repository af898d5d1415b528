// Runs in the page's own world, where alone its timers and listeners can be seen. It holds no secret and no
// authority: a page that tampers with it only spoils replies about itself. page/tracker-link.js is the other end.
(() => {
  const CHANNEL = 'tabwarden-tracker';
  const LONGEST_TIMER_MS = 1000;
  const POINTER_EVENTS = new Set(['click', 'dblclick', 'mousedown', 'mouseup', 'pointerdown', 'pointerup', 'drop']);
  const KEY_EVENTS = ['keydown', 'keypress', 'keyup', 'beforeinput'];
  const INPUT_EVENT = /^(click|dblclick|contextmenu|submit|change|drop|(before)?input|key.*|mouse.*|pointer.*)$/;

  /** @typedef {{ caused: boolean, until: number, kind?: string }} Origin */

  if (!dispatchEvent(new CustomEvent(CHANNEL, { detail: 'present', cancelable: true }))) return;

  /** Timers that the running action caused, with the time at which each is due. @type {Map<number, number>} */
  const caused = new Map();
  /** How often each kind of timer was set with no action behind it. @type {Map<string, number>} */
  const habits = new Map();
  /** How often each kind has run during this action. @type {Map<string, number>} */
  const repeats = new Map();
  /** Elements with a listener, which the reader has not heard of yet. @type {Set<WeakRef<Element>>} */
  const listening = new Set();
  const noted = new WeakSet();
  const hearingKeys = new WeakSet();
  /** Only a tracker that came before the page's scripts has seen all of their listeners. */
  const cameLate = typeof getEventListeners === 'function';
  let rootsAreNew = true;
  // A document that loads under the tracker was asked for, so its first timers count.
  let armed = document.readyState === 'loading';
  /** What set off the timer callback that is running. @type {Origin | null} */
  let running = null;

  /**
   * @param {any} owner
   * @param {string} name
   * @param {(original: Function, self: any, args: any[]) => any} apply
   */
  const wrap = (owner, name, apply) => {
    owner[name] = new Proxy(owner[name], { apply });
  };

  /** @param {Function} callback @param {number} delay */
  function originOf(callback, delay) {
    if (running) return running;
    const until = performance.now() + LONGEST_TIMER_MS + 50;
    if (armed && window.event?.isTrusted && INPUT_EVENT.test(window.event.type)) return { caused: true, until };
    // A loop of `await sleep()` has no timer above it on the stack, so it is known by its habit.
    const kind = `${delay} ${Function.prototype.toString.call(callback).slice(0, 60)}`;
    return { caused: armed && (habits.get(kind) ?? 0) < 2, until, kind };
  }

  /** A kind of timer is a habit once it has been set twice between actions, or has run three times in one. @param {Origin} origin */
  function noteHabit({ kind, caused }) {
    if (!kind) return;
    const counts = caused ? repeats : habits;
    if (counts.size > 500) counts.clear();
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
    if ((repeats.get(kind) ?? 0) >= 3) habits.set(kind, 2);
  }

  for (const name of ['setTimeout', 'setInterval']) {
    wrap(window, name, (original, self, [callback, delay, ...rest]) => {
      if (typeof callback !== 'function') return Reflect.apply(original, self, [callback, delay, ...rest]);
      const delayMs = Number(delay) || 0;
      const chained = running !== null;
      const origin = originOf(callback, delayMs);
      /** @param {any[]} args */
      const run = (args) => {
        const next = performance.now() + delayMs;
        // A quick interval is an animation, which may end soon. A slow one is a clock.
        if (name === 'setInterval' && caused.has(id) && delayMs <= 100 && next <= origin.until) caused.set(id, next);
        else caused.delete(id);
        if (delayMs > 20 && !chained) noteHabit(origin);
        running = origin;
        try {
          return Reflect.apply(callback, window, args);
        } finally {
          running = null;
        }
      };
      // The name shows in the stack of a request, and tells the core whether the action is behind it.
      /** @param {any[]} args */
      const tabwardenTimer = (...args) => run(args);
      /** @param {any[]} args */
      const tabwardenBackgroundTimer = (...args) => run(args);
      /** @param {any[]} args */
      const fire = (...args) => (caused.has(id) ? tabwardenTimer : tabwardenBackgroundTimer)(...args);
      /** @type {number} */
      const id = Reflect.apply(original, self, [fire, delay, ...rest]);
      const due = performance.now() + delayMs;
      if (armed && origin.caused && delayMs <= LONGEST_TIMER_MS && due <= origin.until) caused.set(id, due);
      return id;
    });
  }

  for (const name of ['clearTimeout', 'clearInterval']) {
    wrap(window, name, (original, self, args) => {
      caused.delete(args[0]);
      return Reflect.apply(original, self, args);
    });
  }

  /** @param {unknown} target */
  function noteListener(target) {
    if (!(target instanceof Element) || noted.has(target) || listening.size > 100_000) return;
    noted.add(target);
    listening.add(new WeakRef(target));
  }

  wrap(EventTarget.prototype, 'addEventListener', (original, self, args) => {
    if (POINTER_EVENTS.has(args[0])) noteListener(self);
    if (KEY_EVENTS.includes(args[0])) hearingKeys.add(Object(self ?? window));
    return Reflect.apply(original, self, args);
  });

  wrap(Element.prototype, 'attachShadow', (original, self, args) => {
    rootsAreNew = true;
    // A closed root hides its listeners from the path of a field that is slotted into it.
    hearingKeys.add(Object(self));
    return Reflect.apply(original, self, args);
  });
  for (const prototype of [HTMLElement.prototype, SVGElement.prototype]) {
    for (const type of POINTER_EVENTS) {
      const property = Object.getOwnPropertyDescriptor(prototype, `on${type}`);
      if (!property?.set) continue;
      wrap(property, 'set', (original, self, args) => {
        if (args[0]) noteListener(self);
        return Reflect.apply(original, self, args);
      });
      Object.defineProperty(prototype, `on${type}`, property);
    }
  }

  // In a page that loaded before the tracker, the debugger's console API lists what is already there.
  if (typeof getEventListeners === 'function') {
    for (const element of document.querySelectorAll('div, span, li, td, tr, img, svg, i, p, a:not([href])')) {
      if (Object.keys(getEventListeners(element)).some((type) => POINTER_EVENTS.has(type))) noteListener(element);
    }
  }

  function announceListeners() {
    for (const reference of listening) {
      const element = reference.deref();
      const heard =
        element?.isConnected && !element.dispatchEvent(new Event(`${CHANNEL}-listens`, { cancelable: true }));
      if (!element || heard) listening.delete(reference);
    }
  }

  /** Whether no script could tell keys from an input method at the field with the focus. */
  function ignoresKeys() {
    const field = document.activeElement;
    if (cameLate || !field?.matches('input, textarea')) return false;
    /** @type {EventTarget[]} */
    let path = [];
    field.addEventListener(`${CHANNEL}-path`, (event) => (path = event.composedPath()), { once: true });
    field.dispatchEvent(new Event(`${CHANNEL}-path`));
    return !path.some((at) => hearingKeys.has(at) || KEY_EVENTS.some((type) => Reflect.get(at, `on${type}`)));
  }

  function hasNoNewRoots() {
    const none = !rootsAreNew;
    // The parser makes shadow roots too.
    rootsAreNew = document.readyState === 'loading';
    return none;
  }

  /** @type {Record<string, () => boolean>} */
  const questions = { present: () => true, timers: () => caused.size > 0, ignoresKeys, hasNoNewRoots };

  addEventListener(CHANNEL, (event) => {
    const message = /** @type {CustomEvent} */ (event).detail;
    if (message === 'arm' || message === 'disarm') {
      armed = message === 'arm';
      caused.clear();
      repeats.clear();
    }
    if (message === 'listeners') announceListeners();
    if (questions[message]?.()) event.preventDefault();
  });
})();
