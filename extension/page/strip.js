// The strip that tells the owner who is using this tab.

import { ARMING_MS } from '../shared/arming.js';
import { elementAt, ownElements, selfAndAncestors } from './dom.js';
import { pressOf, tellWorker } from './owner-input.js';
import { showVeil, underVeil, VEIL_CSS } from './pointing.js';

// Important rules for :host outrank any of the page's, so a page can't move or disguise the strip. Its width is fixed,
// and the buttons that give a tab back are at the other end from those that take it, so neither replaces the other.
const STRIP_CSS = `
  :host { all: initial !important; position: fixed !important; inset: auto 0 12px !important; margin: auto !important;
    display: block !important; width: min(520px, 90vw) !important; z-index: 2147483647 !important }
  :host::before, :host::after { display: none !important }
  @media print { :host { display: none !important } }
  [role=status] { position: relative; display: flex; gap: 8px; align-items: end; padding: 6px; border-radius: 20px;
    font: 13px/20px system-ui, sans-serif; color: #fff; background: #12372f; box-shadow: 0 0 0 1px #fff5, 0 4px 16px #0005 }
  [role=status][hidden] { display: none }
  [role=status].yours { color: #2b1d00; background: #ffd57a }
  span { flex: 1; min-width: 0; max-height: 100px; margin: 4px 10px; overflow: hidden; overflow-wrap: anywhere }
  .yours span { order: 1; margin-left: 2px }
  button { flex: none; padding: 4px 12px; border: 0; border-radius: 16px; font: inherit; font-weight: 600;
    color: #12372f; background: #fff; cursor: pointer }
  button:disabled { opacity: 0.55; cursor: default }
  button:focus-visible { outline: 2px solid #4c9aff; outline-offset: 1px }`;
const MODAL_CHECK_MS = 250;
/** What a page might take for a click on its dialog's backdrop. */
const KEPT_FROM_PAGE = ['pointerdown', 'pointerup', 'mousedown', 'mouseup', 'click', 'dblclick'];

/** @import { StripContent } from '../shared/types.js' */

/** @type {{ host: HTMLElement, bar: HTMLElement, words: HTMLElement, placement: CSSStyleSheet } | null} */
let strip = null;
let stripWanted = false;
let stripOnTop = false;
let stripHidden = false;
/** When its buttons last appeared or moved. */
let stripChangedAt = 0;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let modalCheck;

function placeStrip() {
  const rules = [stripOnTop && 'inset: 12px 0 auto !important', stripHidden && 'visibility: hidden !important'];
  strip?.placement.replaceSync(`:host { ${rules.filter(Boolean).join(';')} }`);
}

/** Its backdrop covers the viewport, so a hit finds the topmost one, in a shadow tree too. */
function topmostModal() {
  const hit = underVeil(() => elementAt(0, 0));
  const isModal = (/** @type {Element} */ element) => element.matches('dialog:modal');
  return (hit && selfAndAncestors(hit).find(isModal)) ?? document.querySelector('dialog:modal');
}

/** All that is outside a modal dialog is inert, so the strip goes inside it. */
function attachStrip() {
  if (!strip || !stripWanted) return;
  const { host } = strip;
  const modal = topmostModal();
  const home = modal ?? document.documentElement;
  if (host.parentNode !== home) home.append(host);
  if (!host.matches(':popover-open')) host.showPopover();
  // No event tells of a dialog that is removed while it is open.
  if (modal) checkForModal(MODAL_CHECK_MS);
}

function checkForModal(afterMs = 0) {
  clearTimeout(modalCheck);
  modalCheck = setTimeout(attachStrip, afterMs);
}

function buildStrip() {
  const host = document.createElement('tabwarden-strip');
  ownElements.add(host);
  const root = host.attachShadow({ mode: 'closed' });
  const [look, placement] = [new CSSStyleSheet(), new CSSStyleSheet()];
  look.replaceSync(STRIP_CSS + VEIL_CSS);
  root.adoptedStyleSheets = [look, placement];
  const bar = root.appendChild(document.createElement('div'));
  bar.role = 'status';
  host.popover = 'manual';
  for (const type of KEPT_FROM_PAGE) host.addEventListener(type, (event) => event.stopPropagation());
  // A dialog in a shadow tree is known only by the focus that it takes.
  for (const type of ['toggle', 'focusin']) addEventListener(type, () => checkForModal(), true);
  return { host, bar, words: bar.appendChild(document.createElement('span')), placement };
}

/** @param {{ label: string, button: string }} content */
function stripButton({ label, button }) {
  const element = Object.assign(document.createElement('button'), { textContent: label, type: 'button', name: button });
  // The core takes the press for the owner's only if it did not make that press itself.
  /** @type {ReturnType<typeof pressOf> | null} */
  let press = null;
  for (const type of ['pointerdown', 'keydown']) {
    element.addEventListener(type, (event) => {
      press = event.isTrusted && event.timeStamp - stripChangedAt > ARMING_MS ? pressOf(event) : null;
    });
  }
  element.addEventListener('click', (event) => {
    if (event.isTrusted && press) tellWorker({ type: 'press', ...press, button });
    press = null;
  });
  return element;
}

/** Buttons that stay keep their elements, and so the focus. @param {HTMLElement} bar @param {StripContent['buttons']} wanted */
function showStripButtons(bar, wanted) {
  let buttons = [...bar.querySelectorAll('button')];
  if (buttons.map(({ name }) => name).join() !== wanted.map(({ button }) => button).join()) {
    for (const button of buttons) button.remove();
    buttons = wanted.map(stripButton);
    bar.append(...buttons);
    stripChangedAt = performance.now();
  }
  for (const [index, button] of buttons.entries()) button.disabled = wanted[index]?.disabled ?? false;
}

/** @param {StripContent | null} content */
export function showStrip(content) {
  // While the page is being parsed, its root may be missing or yet to be replaced.
  // `DOMContentLoaded` waits for deferred scripts too, and so could put this content over a newer one.
  if (document.readyState === 'loading')
    return document.addEventListener('readystatechange', () => showStrip(content), { once: true });
  stripWanted = content !== null && document.documentElement instanceof HTMLHtmlElement;
  if (!content || !stripWanted) return strip?.host.remove();
  strip ??= buildStrip();
  const { host, bar, words } = strip;
  if (!host.isConnected) stripChangedAt = performance.now();
  bar.className = content.held || content.picking ? 'yours' : '';
  bar.hidden = content.text === '' && content.buttons.length === 0;
  words.textContent = content.text;
  words.onpointerdown = content.isMovable ? moveStripAside : null;
  words.style.cursor = content.isMovable ? 'pointer' : '';
  showStripButtons(bar, content.buttons);
  showVeil(bar, content.picking);
  attachStrip();
}

/** Moves the strip to the other edge, off an agent's target. */
export function moveStripAside() {
  stripOnTop = !stripOnTop;
  stripChangedAt = performance.now();
  placeStrip();
}

/** @param {boolean} hidden */
export function setStripHidden(hidden) {
  stripHidden = hidden;
  placeStrip();
}
