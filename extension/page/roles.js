// Which elements are controls, and their ARIA roles.

import { childrenOf, parentOf } from './dom.js';
import { hasPointerListener } from './tracker-client.js';

/** Controls that take their name from what is in them. */
export const NAMED_BY_CONTENT = new Set(
  'button checkbox link menuitem menuitemcheckbox menuitemradio option radio switch tab treeitem'.split(' '),
);
const FIELD_ROLES = 'combobox listbox searchbox slider spinbutton textbox progressbar meter'.split(' ');
export const CONTROL_ROLES = new Set([...NAMED_BY_CONTENT, ...FIELD_ROLES]);
export const TOGGLE_ROLES = new Set('checkbox radio switch menuitemcheckbox menuitemradio'.split(' '));
export const TEXT_FIELDS =
  'textarea, input:not([type=hidden], [type=checkbox], [type=radio], [type=file], [type=button], [type=submit], [type=reset], [type=image])';
export const ROWS = 'tr, li, [role=row], [role=listitem]';
export const DIALOGS = 'dialog, [role=dialog], [role=alertdialog]';
export const HEADINGS = 'h1, h2, h3, h4, h5, h6, [role=heading]';
export const TITLES = `${HEADINGS}, legend, caption`;

const CONTROL_SELECTOR = `a[href], button, input:not([type=hidden]), select, textarea, summary, [contenteditable], iframe,
  ${[...CONTROL_ROLES].map((role) => `[role=${role}]`).join(', ')}`;

/** @param {Record<string, string>} groups a role, and the names that have it */
function roleTable(groups) {
  return new Map(Object.entries(groups).flatMap(([role, names]) => names.split(' ').map((name) => [name, role])));
}

const INPUT_ROLES = roleTable({
  button: 'button submit reset image file',
  checkbox: 'checkbox',
  radio: 'radio',
  slider: 'range',
  spinbutton: 'number',
  searchbox: 'search',
});

const TAG_ROLES = roleTable({
  button: 'button summary',
  textbox: 'textarea',
  option: 'option',
  img: 'img',
  progressbar: 'progress',
  meter: 'meter',
  document: 'iframe frame',
  heading: 'h1 h2 h3 h4 h5 h6',
  dialog: 'dialog',
  main: 'main',
  navigation: 'nav',
  complementary: 'aside',
  article: 'article',
  form: 'form',
  group: 'fieldset details',
  list: 'ul ol',
  listitem: 'li',
  table: 'table',
  row: 'tr',
  cell: 'td',
  columnheader: 'th',
  paragraph: 'p',
  status: 'output',
});

/** @param {Element} element */
export function isEditingHost(element) {
  if (element === document.body && document.designMode === 'on') return true;
  if (!element.hasAttribute('contenteditable') || !(element instanceof HTMLElement)) return false;
  return element.isContentEditable && !element.parentElement?.isContentEditable;
}

/** @param {Element} element */
function nativeRole(element) {
  const tag = element.localName;
  if (tag === 'a' || tag === 'area') return element.hasAttribute('href') ? 'link' : '';
  if (element instanceof HTMLInputElement) {
    const role = INPUT_ROLES.get(element.type) ?? 'textbox';
    return element.list && role !== 'slider' ? 'combobox' : role;
  }
  if (element instanceof HTMLSelectElement) return element.multiple || element.size > 1 ? 'listbox' : 'combobox';
  return isEditingHost(element) ? 'textbox' : (TAG_ROLES.get(tag) ?? '');
}

/** The element's role, or '' if it has none. @param {Element} element */
export function roleOf(element) {
  const native = nativeRole(element);
  const given = element.getAttribute('role')?.trim().toLowerCase().split(/\s+/)[0];
  if (!given || !/^[a-z-]{1,30}$/.test(given)) return native;
  // What can be operated stays a control, whatever else it calls itself.
  if (!CONTROL_ROLES.has(given) && (CONTROL_ROLES.has(native) || native === 'document')) return native;
  if (given === 'none' || given === 'presentation' || given === 'document') return '';
  return given === 'image' ? 'img' : given;
}

/** @param {Element} element @returns {boolean} */
function holdsControls(element) {
  if (element.querySelector(CONTROL_SELECTOR)) return true;
  const inner = element.localName.includes('-') || element.querySelector('slot') ? childrenOf(element) : [];
  return inner.some((child) => child instanceof Element && (child.matches(CONTROL_SELECTOR) || holdsControls(child)));
}

/** @param {Element} item */
function isInListeningList({ parentElement }) {
  return parentElement !== null && hasPointerListener(parentElement);
}

/** @param {CSSStyleDeclaration} style */
export function hasPointerCursor({ cursor }) {
  return cursor === 'pointer' || cursor === 'grab' || cursor === 'move';
}

/**
 * Whether an element without a control's role still takes clicks or drags.
 * @param {Element} element
 * @param {boolean} startsPointer it has a pointer cursor, and its parent has not
 */
export function isClickable(element, startsPointer) {
  const draggable = element.getAttribute('draggable') === 'true';
  const tag = element.localName;
  // A list's listener is there for its items.
  const listens =
    tag !== 'ul' && tag !== 'ol' && (hasPointerListener(element) || (tag === 'li' && isInListeningList(element)));
  if (!startsPointer && !draggable && !listens) return false;
  if (element === document.body || element === document.documentElement) return false;
  if (element instanceof HTMLLabelElement && element.control) return false;
  if (draggable || tag === 'tr') return true;
  // A listener around controls or much text is there for its descendants.
  return !holdsControls(element) && (startsPointer || (element.textContent ?? '').trim().length < 200);
}

/** The role that a ref to this element shows. @param {Element} element */
export function shownRoleOf(element) {
  const role = roleOf(element);
  if (CONTROL_ROLES.has(role) || role === 'document') return role;
  const pointer = (/** @type {Element | null} */ at) => at !== null && hasPointerCursor(getComputedStyle(at));
  return isClickable(element, pointer(element) && !pointer(parentOf(element))) ? 'clickable' : role || 'generic';
}
