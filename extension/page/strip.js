// The strip that tells the owner who is using this tab.

import { ownElements } from './dom.js';
import { pressOf, tellWorker } from './owner-input.js';

// Important rules for :host outrank any of the page's, so a page can't move or disguise the strip.
const STRIP_CSS = `
  :host { all: initial !important; position: fixed !important; inset: auto 0 12px !important; margin: auto !important;
    display: block !important; width: max-content !important; max-width: 90vw !important; z-index: 2147483647 !important }
  :host::before, :host::after { display: none !important }
  @media print { :host { display: none !important } }
  div { display: flex; gap: 8px; align-items: center; padding: 6px 6px 6px 16px; border-radius: 22px;
    font: 13px/20px system-ui, sans-serif; color: #fff; background: #12372f; box-shadow: 0 0 0 1px #fff5, 0 4px 16px #0005 }
  div.held { color: #2b1d00; background: #ffd57a }
  span { overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
  button { flex: none; padding: 4px 12px; border: 0; border-radius: 16px; font: inherit; font-weight: 600;
    color: #12372f; background: #fff; cursor: pointer }
  button:focus-visible { outline: 2px solid #4c9aff; outline-offset: 1px }`;

/** @import { StripContent } from '../shared/types.js' */

/** @type {{ host: HTMLElement, bar: HTMLElement, placement: CSSStyleSheet } | null} */
let strip = null;
let stripOnTop = false;
let stripHidden = false;

function placeStrip() {
  const rules = [stripOnTop && 'inset: 12px 0 auto !important', stripHidden && 'visibility: hidden !important'];
  strip?.placement.replaceSync(`:host { ${rules.filter(Boolean).join(';')} }`);
}

function buildStrip() {
  const host = document.createElement('tabwarden-strip');
  ownElements.add(host);
  const root = host.attachShadow({ mode: 'closed' });
  const [look, placement] = [new CSSStyleSheet(), new CSSStyleSheet()];
  look.replaceSync(STRIP_CSS);
  root.adoptedStyleSheets = [look, placement];
  const bar = root.appendChild(document.createElement('div'));
  bar.role = 'status';
  host.popover = 'manual';
  return { host, bar, placement };
}

/** @param {{ label: string, button: string }} content */
function stripButton({ label, button }) {
  const element = Object.assign(document.createElement('button'), { textContent: label, type: 'button' });
  // The core takes the press for the owner's only if it did not make that press itself.
  /** @type {ReturnType<typeof pressOf> | null} */
  let press = null;
  for (const type of ['pointerdown', 'keydown']) {
    element.addEventListener(type, (event) => {
      press = event.isTrusted ? pressOf(event) : null;
    });
  }
  element.addEventListener('click', (event) => {
    if (event.isTrusted && press) tellWorker({ type: 'press', ...press, button });
    press = null;
  });
  return element;
}

/** @param {StripContent | null} content */
export function showStrip(content) {
  // While the page is being parsed, its root may be missing or yet to be replaced.
  if (document.readyState === 'loading')
    return document.addEventListener('DOMContentLoaded', () => showStrip(content), { once: true });
  if (!content) return strip?.host.remove();
  if (!(document.documentElement instanceof HTMLHtmlElement)) return;
  strip ??= buildStrip();
  const { host, bar } = strip;
  bar.className = content.held ? 'held' : '';
  bar.replaceChildren(
    Object.assign(document.createElement('span'), { textContent: content.text }),
    ...content.buttons.map(stripButton),
  );
  if (!host.isConnected) document.documentElement.append(host);
  if (!host.matches(':popover-open')) host.showPopover();
}

/** Moves the strip to the other edge, off an agent's target. */
export function moveStripAside() {
  stripOnTop = !stripOnTop;
  placeStrip();
}

/** @param {boolean} hidden */
export function setStripHidden(hidden) {
  stripHidden = hidden;
  placeStrip();
}
