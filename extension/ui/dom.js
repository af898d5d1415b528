// Builds elements. Strings become text nodes, so nothing from a page or an agent is ever parsed as HTML.

/** @param {string} key @param {(string | number)[]} values */
export function say(key, ...values) {
  return chrome.i18n.getMessage(key.replaceAll('-', '_'), values.map(String));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {(Node | string | false | null | undefined)[]} children
 */
export function make(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  element.append(...children.filter((child) => child instanceof Node || typeof child === 'string'));
  return element;
}

/** @param {string} key @param {() => unknown} onclick @param {string} [className] */
export function button(key, onclick, className = '') {
  return make('button', { type: 'button', className, onclick }, say(key));
}

/**
 * A button that takes its own row out of a list. The second click of a double click would land on the next row's.
 * @param {string} key @param {string} what the row is @param {() => unknown} remove
 */
export function removeButton(key, what, remove) {
  const onclick = (/** @type {MouseEvent} */ { detail }) => detail < 2 && remove();
  return make('button', { type: 'button', className: 'danger', ariaLabel: `${say(key)}: ${what}`, onclick }, say(key));
}

/** A button that shows a sign, and is named by its text. @param {string} key @param {string} sign @param {() => unknown} onclick */
export function iconButton(key, sign, onclick) {
  return make('button', { type: 'button', className: 'icon', ariaLabel: say(key), title: say(key), onclick }, sign);
}

/** A line that is hidden until `setText` says what went wrong. */
export function failureLine() {
  return make('p', { className: 'failure', role: 'alert', hidden: true });
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** Leaves unchanged text alone, so that a selection or a screen reader isn't disturbed. @param {HTMLElement} element @param {string} text */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
  element.hidden = text === '';
}

/** Translates the page's own elements. */
export function localize() {
  document.documentElement.lang = say('language');
  for (const element of document.querySelectorAll('[data-say]'))
    element.textContent = say(element.getAttribute('data-say') ?? '');
}

/**
 * Keeps a container's children in step with a list. An item keeps its element, and so the focus.
 * @template Item
 */
export class KeyedList {
  /** @type {Map<string, { element: HTMLElement, update?: (item: Item) => void }>} */
  views = new Map();

  /**
   * @param {HTMLElement} container
   * @param {(item: Item) => string} keyOf
   * @param {(item: Item) => { element: HTMLElement, update?: (item: Item) => void }} create
   * @param {(element: HTMLElement) => void} [remove] may leave an element of its own in its place
   */
  constructor(container, keyOf, create, remove = (element) => element.remove()) {
    this.remove = remove;
    this.container = container;
    this.keyOf = keyOf;
    this.create = create;
  }

  /** @param {Item[]} items */
  show(items) {
    const keys = new Set(items.map(this.keyOf));
    for (const [key, { element }] of this.views) if (!keys.has(key) && this.views.delete(key)) this.remove(element);
    const own = new Set([...this.views.values()].map(({ element }) => element));
    const inPlace = [...this.container.children].filter((child) => own.has(/** @type {HTMLElement} */ (child)));
    for (const item of items) {
      const view = this.views.get(this.keyOf(item)) ?? this.create(item);
      this.views.set(this.keyOf(item), view);
      view.update?.(item);
      if (inPlace[0] !== view.element) this.container.insertBefore(view.element, inPlace[0] ?? null);
      if (inPlace.includes(view.element)) inPlace.splice(inPlace.indexOf(view.element), 1);
    }
  }
}
