// What part of a page an element is: a menu, a message, the main content, or one of its rows, cards and sections.

/** @import { Zone } from '../shared/core-types.js' */

const MENU_ROLES = new Set(['navigation', 'complementary', 'menubar']);
const BAR_ROLES = new Set(['banner', 'contentinfo', 'toolbar']);
const MESSAGE_ROLES = new Set(['alert', 'status', 'dialog', 'alertdialog']);
/** Many pages mark a message by its class alone. */
const MESSAGE_CLASS =
  /(^|[\s_-])(alert|errors?|success|warning|notice|toast|snackbar|flash|notification)(box|list|note)?($|[\s_-])/i;
const LONGEST_MESSAGE = 500;
const SECTION_ROLES = new Set(['article', 'group', 'form', 'dialog', 'alertdialog', 'tabpanel', 'region']);

/** @param {Element} element @param {string} role */
function isMessage(element, role) {
  if (MESSAGE_ROLES.has(role)) return true;
  if (role === 'row' || !MESSAGE_CLASS.test(element.getAttribute('class') ?? '')) {
    if (!/^(polite|assertive)$/.test(element.getAttribute('aria-live') ?? '')) return false;
  }
  return (element.textContent ?? '').length < LONGEST_MESSAGE;
}

/** @param {Element} element @param {string} role @param {Zone} outer the zone around it @returns {Zone} */
export function zoneOf(element, role, outer) {
  if (outer === 'modal' || outer === 'message') return outer;
  if (role === 'main') return 'main';
  if (MENU_ROLES.has(role)) return 'menu';
  if (isMessage(element, role)) return 'message';
  const tag = element.localName;
  const isOfPage =
    (tag === 'header' || tag === 'footer') && outer === 'text' && !element.closest('article, section, li');
  return outer !== 'menu' && (BAR_ROLES.has(role) || isOfPage) ? 'bar' : outer;
}

/** @param {Element} one @param {Element | null} other */
function areAlike(one, other) {
  if (other?.localName !== one.localName) return false;
  const [fewer, more] = one.classList.length < other.classList.length ? [one, other] : [other, one];
  if (fewer.classList.length > 0) return [...fewer.classList].every((name) => more.classList.contains(name));
  return more.classList.length === 0 && one.firstElementChild?.localName === other.firstElementChild?.localName;
}

/** Whether the element is a row, a card or a section. @param {Element} element @param {string} role @param {number} lines that it shows */
export function isBlock(element, role, lines) {
  if (lines < 2) return lines === 1 && (role === 'row' || role === 'listitem' || role === 'article');
  if (role === 'row' || role === 'listitem' || SECTION_ROLES.has(role) || element.localName === 'section') return true;
  return areAlike(element, element.nextElementSibling) || areAlike(element, element.previousElementSibling);
}
