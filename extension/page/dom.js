// The tree as it is rendered: through shadow roots and slots, and without what is hidden.

import { withoutHidden } from './hidden-text.js';
import { areaBox, imageOf } from './image-maps.js';
import { awaitsScroll, isSetToFadeIn } from './reveal.js';
import { mayHaveNewShadowRoots, receiveListenerReportsIn } from './tracker-client.js';
import { noteUnwatchedReading } from './unwatched.js';

export const ELEMENT_NODE = Node.ELEMENT_NODE;
export const TEXT_NODE = Node.TEXT_NODE;
const SHADOW_HOSTS = /-|^(article|aside|blockquote|body|div|footer|h[1-6]|header|main|nav|p|section|span)$/;
export const UNRENDERED = new Set([
  'script',
  'style',
  'template',
  'noscript',
  'head',
  'defs',
  'title',
  'desc',
  'datalist',
]);

/** Shadow roots met so far. @type {Set<ShadowRoot>} */
export const shadowRoots = new Set();

/** Asking for a closed root is slow, so a no is kept until the page makes a new root. @type {WeakSet<Element>} */
let withoutShadowRoot = new WeakSet();
let shadowRootChecks = 0;

/** Elements of Tabwarden's own, which no agent sees. @type {WeakSet<Node>} */
export const ownElements = new WeakSet();

export function recheckShadowRoots() {
  if (!mayHaveNewShadowRoots()) return;
  withoutShadowRoot = new WeakSet();
  shadowRootChecks++;
}

/** It stays the same for as long as no element can have got a shadow root. */
export function countShadowRootChecks() {
  return shadowRootChecks;
}

/** @param {HTMLElement} element */
function openOrClosedRootOf(element) {
  return element.shadowRoot ?? globalThis.chrome?.dom?.openOrClosedShadowRoot(element) ?? null;
}

/** @param {Element} element */
export function shadowOf(element) {
  if (withoutShadowRoot.has(element) || ownElements.has(element)) return null;
  const mayHost = SHADOW_HOSTS.test(element.localName) && element instanceof HTMLElement;
  const root = mayHost ? openOrClosedRootOf(element) : null;
  if (root) noteUnwatchedReading();
  else withoutShadowRoot.add(element);
  if (root && !shadowRoots.has(root)) {
    shadowRoots.add(root);
    receiveListenerReportsIn(root);
  }
  return root;
}

/** The document and the shadow roots that are still in it. */
export function liveRoots() {
  for (const root of shadowRoots) if (!root.isConnected) shadowRoots.delete(root);
  return [document, ...shadowRoots];
}

/**
 * @param {Element} element
 * @returns {Node[]}
 */
export function childrenOf(element) {
  // A test of the class is slow where it fails, and the tag is not.
  const tag = element.localName;
  if (tag === 'slot' && element instanceof HTMLSlotElement) {
    const assigned = element.assignedNodes();
    if (assigned.length > 0) return assigned;
  }
  if (tag === 'details' && element instanceof HTMLDetailsElement && !element.open) {
    return [...element.querySelectorAll(':scope > summary')].slice(0, 1);
  }
  const children = [];
  for (let child = (shadowOf(element) ?? element).firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

/** A form's own `parentNode` may be a field of that name, and so lead in a circle. @param {Node} node @returns {Node | null} */
export function parentNodeOf(node) {
  return Reflect.get(Node.prototype, 'parentNode', node);
}

/**
 * @param {Element} element
 * @returns {Element | null}
 */
export function parentOf(element) {
  const parent = parentNodeOf(element);
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  const root = shadowOf(parent);
  if (element.assignedSlot) return element.assignedSlot;
  // `assignedSlot` is null when the root is closed.
  const slots = root ? [...root.querySelectorAll('slot')] : [];
  return slots.find((slot) => slot.assignedElements().includes(element)) ?? parent;
}

/**
 * The element and those around it, from the inside out.
 * @param {Element | null} element
 */
export function* selfAndAncestors(element) {
  for (let at = element; at; at = parentOf(at)) yield at;
}

/** @param {Element} outer @param {Element | null} inner */
export function encloses(outer, inner) {
  return selfAndAncestors(inner).some((element) => element === outer);
}

/** Every element, in document order, shadow trees included. */
export function allElements() {
  const found = [];
  /** @type {Element[]} */
  const stack = document.documentElement ? [document.documentElement] : [];
  for (let element = stack.pop(); element; element = stack.pop()) {
    if (ownElements.has(element) || UNRENDERED.has(element.localName)) continue;
    found.push(element);
    for (const parent of [element, shadowOf(element)]) {
      for (let child = parent?.lastElementChild; child; child = child.previousElementSibling) stack.push(child);
    }
  }
  return found;
}

export function focusedElement() {
  let element = document.activeElement;
  for (let inner = element; inner; inner = shadowOf(inner)?.activeElement ?? null) element = inner;
  return element;
}

/** @param {number} x @param {number} y */
export function elementAt(x, y) {
  let element = document.elementFromPoint(x, y);
  while (element) {
    const inner = shadowOf(element)?.elementFromPoint(x, y);
    if (!inner || inner === element || inner.getRootNode() !== shadowOf(element)) break;
    element = inner;
  }
  return element;
}

/**
 * Whether the element is laid out, yet styled so that nobody sees it or anything in it.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {string} display
 */
export function isHiddenByStyle(element, style, display) {
  if (style.opacity === '0') {
    if (element.getAnimations().some(({ playState }) => playState === 'running')) return false;
    return !(awaitsScroll(element, style) && isSetToFadeIn(element, style));
  }
  if (display === 'inline' || display === 'contents') return false;
  if (style.contentVisibility === 'hidden') return true;
  const position = style.position;
  const placed = position === 'absolute' || position === 'fixed';
  const clips = style.overflow !== 'visible' && element !== document.body && element !== document.documentElement;
  if (!placed && !clips) return false;
  if (placed && (/^rect\(([01]px,? ?){4}\)$/.test(style.clip) || /^inset\((50|100)%/.test(style.clipPath))) return true;
  const box = element.getBoundingClientRect();
  const isFlat = clips && (box.width <= 1 || box.height <= 1);
  const isFarOff = placed && (box.right < -500 || box.bottom < -500);
  // Its size or its place may be the doing of something far from it.
  if (isFlat || isFarOff || position === 'fixed' || (placed && clips)) noteUnwatchedReading();
  if (isFlat) return !holdsFixedBox(element);
  if (position === 'fixed') return box.width > 0 && (box.right <= 0 || box.left >= innerWidth);
  return isFarOff && (box.right + scrollX < -500 || box.bottom + scrollY < -500) && !isScrolledAway(element);
}

/**
 * Whether the element and all in it are left out of every view of the page's text.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {string} display
 */
export function isLeftOut(element, style, display) {
  if (display === 'none' || UNRENDERED.has(element.localName) || ownElements.has(element)) return true;
  return isMatch(element, '[inert]') || isHiddenByStyle(element, style, display);
}

/** A fixed box escapes the clip of an empty one around it. @param {Element} element */
function holdsFixedBox(element) {
  return elementsIn(element).some((child) => getComputedStyle(child).position === 'fixed');
}

/** @param {Element} element */
function isScrolledAway(element) {
  return selfAndAncestors(element).some(
    (box) => box !== document.scrollingElement && (box.scrollTop > 0 || box.scrollLeft > 0),
  );
}

/** @param {CSSStyleDeclaration} style of a visible element */
export function showsText(style) {
  if (style.fontSize === '0px') return false;
  return !/^rgba\(.*, 0\)$/.test(style.color) || style.backgroundClip === 'text';
}

/** Chrome gives no text of what it has put off drawing until it is scrolled to. @param {HTMLElement} element */
export function drawnTextOf(element) {
  const text = element.innerText;
  if (text || element.checkVisibility({ contentVisibilityAuto: true }) || !element.checkVisibility()) return text;
  noteUnwatchedReading();
  return element.textContent ?? '';
}

/** Whether the element has a box to point at. @param {Element} element @returns {boolean} */
export function hasBox(element) {
  return boxesOf(element).length > 0;
}

/**
 * @param {Element} element
 * @returns {DOMRect[]}
 */
export function boxesOf(element) {
  if (element instanceof HTMLAreaElement) {
    const image = imageOf(element);
    return image && hasBox(image) ? [areaBox(element, image)].filter((box) => box.width > 0 && box.height > 0) : [];
  }
  const style = getComputedStyle(element);
  if (style.visibility !== 'visible') return [];
  if (style.display !== 'contents' && !element.checkVisibility()) return [];
  const boxes = [...element.getClientRects()].filter((box) => box.width > 0 && box.height > 0);
  if (boxes.length > 0 || (style.overflow !== 'visible' && style.display !== 'inline')) return boxes;
  // `display: contents`, or a link around a floating picture.
  return childrenOf(element).flatMap((child) => {
    if (child instanceof Element) return boxesOf(child);
    const range = new Range();
    range.selectNode(child);
    return [...range.getClientRects()].filter((box) => box.width > 0 && box.height > 0);
  });
}

/** Whether nothing in the element is seen. @param {Element} element */
export function hidesAll(element) {
  const style = getComputedStyle(element);
  return element.hasAttribute('inert') || isHiddenByStyle(element, style, style.display);
}

/**
 * Whether a person could see the element, given a scroll.
 * @param {Element} element
 */
export function isSeen(element) {
  return isSeenUnless(hidesAll, element);
}

/** @param {typeof hidesAll} hides may remember its answers @param {Element} element */
export function isSeenUnless(hides, element) {
  if (!hasBox(element)) return false;
  const drawn = element instanceof HTMLAreaElement ? imageOf(element) : element;
  // A transparent input may lie over a drawn one.
  const isExempt = isMatch(element, ':is(input, select):not([inert])');
  return !selfAndAncestors(drawn)
    .drop(isExempt ? 1 : 0)
    .some(hides);
}

/** A form's own `matches` may be a field of that name. @param {Element} element @param {string} selector */
export function isMatch(element, selector) {
  return Element.prototype.matches.call(element, selector);
}

/** A form's own `children` may be a field of that name too. @param {Node | null | undefined} parent @returns {Element[]} */
export function elementsIn(parent) {
  if (parent instanceof Element) return [...Reflect.get(Element.prototype, 'children', parent)];
  return [...(parent?.childNodes ?? [])].filter((child) => child instanceof Element);
}

/** Every text that is compared comes through here. @param {string} text */
export function collapseSpaces(text) {
  return withoutHidden(text).replace(/\s+/g, ' ').trim();
}
