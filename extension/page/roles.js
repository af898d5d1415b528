// Which elements are controls, and their ARIA roles.

import { childrenOf, drawnTextOf, isMatch, parentOf } from './dom.js';
import { editContextOf } from './drawn-editors.js';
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

const FRAME_TAGS = new Set(['iframe', 'frame', 'embed', 'object']);
const LONGEST_CLICKABLE_TEXT = 200;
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
  video: 'video',
  audio: 'audio',
});

/** @param {Element} element */
export function isEditingHost(element) {
  if (editContextOf(element) || (element === document.body && document.designMode === 'on')) return true;
  if (!element.hasAttribute('contenteditable') || !(element instanceof HTMLElement)) return false;
  return element.isContentEditable && !element.parentElement?.isContentEditable;
}

/** Whether it holds another document, such as a PDF. @param {Element} element */
export function isFrame(element) {
  const tag = element.localName;
  // A PDF's own frame is Chrome's viewer.
  if (!FRAME_TAGS.has(tag) || document.contentType === 'application/pdf') return false;
  if (tag === 'iframe' || tag === 'frame') return true;
  const address = element.getAttribute(tag === 'embed' ? 'src' : 'data');
  if (!address) return false;
  const type = element.getAttribute('type');
  return type ? /pdf|html/i.test(type) : !/\.(svg|png|jpe?g|gif|webp|mp[34]|webm)($|[?#])/i.test(address);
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
  if (isEditingHost(element)) return 'textbox';
  if (isFrame(element)) return 'document';
  if (tag === 'td' && element.closest('table')?.matches('[role=grid], [role=treegrid]')) return 'gridcell';
  if (tag === 'th' && element.getAttribute('scope') === 'row') return 'rowheader';
  return TAG_ROLES.get(tag) ?? '';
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

/** The items of a closed menu don't count: it is the element around them that opens it. @param {Element} element @returns {boolean} */
function holdsControls(element) {
  const isThere = (/** @type {Element} */ control) =>
    control.checkVisibility({ visibilityProperty: true }) || getComputedStyle(control).display === 'contents';
  const first = element.querySelector(CONTROL_SELECTOR);
  if (first && (isThere(first) || element.querySelectorAll(CONTROL_SELECTOR).values().some(isThere))) return true;
  const inner = element.localName.includes('-') || element.querySelector('slot') ? childrenOf(element) : [];
  return inner.some((child) => child instanceof Element && (child.matches(CONTROL_SELECTOR) || holdsControls(child)));
}

/** @param {Element} element */
function isTabStop(element) {
  return Number.parseInt(element.getAttribute('tabindex') ?? '', 10) >= 0;
}

/** Whether its attributes say that it opens or does something, where no listener need be on it. @param {Element} element */
function invitesInput(element) {
  const opens = isMatch(element, '[aria-expanded], [aria-haspopup]:not([aria-haspopup=false])');
  if (!opens && !isTabStop(element)) return false;
  // A panel or a code sample is a tab stop so that keys can scroll it.
  const isPlain = isMatch(element, 'div, span, a, li, i, img, svg') && /^(|listitem|img|menu)$/.test(roleOf(element));
  return isPlain && !/auto|scroll/.test(getComputedStyle(element).overflow);
}

/** @param {Element} row */
function isOperableRow(row) {
  return isMatch(row, '[tabindex], [aria-expanded], [aria-selected], [aria-level]');
}

/**
 * Whether an element has a ref under a role that mostly has none, such as a row that can be selected.
 * @param {Element} element
 * @param {string} role
 */
export function isOperablePart(element, role) {
  switch (role) {
    case 'row':
      return isOperableRow(element);
    case 'columnheader':
    case 'rowheader':
      return (element.hasAttribute('aria-sort') || isTabStop(element)) && !holdsControls(element);
    case 'gridcell': {
      if (!isMatch(element, '[tabindex], [aria-selected], [aria-expanded]')) return false;
      if (isMatch(element, '[aria-selected=true], [aria-expanded]')) return true;
      // Where the rows have refs, one for each cell would double the size of the view.
      const row = element.closest('tr, [role=row]');
      return (isTabStop(element) || !row || !isOperableRow(row)) && !holdsControls(element);
    }
    case 'separator':
    case 'scrollbar':
    case 'application':
      return isTabStop(element);
    case 'video':
    case 'audio':
      return element.hasAttribute('controls');
    default:
      return false;
  }
}

/** @param {Element} item */
function isInListeningList({ parentElement }) {
  return parentElement !== null && hasPointerListener(parentElement);
}

/** @param {HTMLElement} element */
function showsAnything(element) {
  const icons = element.querySelectorAll('img, svg, i').values();
  return icons.some((icon) => icon.checkVisibility({ visibilityProperty: true })) || drawnTextOf(element).trim() !== '';
}

/** @param {Element} element */
function showsLittleText(element) {
  const length = (element.textContent ?? '').trim().length;
  if (length < LONGEST_CLICKABLE_TEXT || !(element instanceof HTMLElement)) return length < LONGEST_CLICKABLE_TEXT;
  // Most of it may be in a closed menu.
  return isTabStop(element) && drawnTextOf(element).length < LONGEST_CLICKABLE_TEXT;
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
  if (!startsPointer && !draggable && !listens && !invitesInput(element)) return false;
  if (element === document.body || element === document.documentElement) return false;
  if (element instanceof HTMLLabelElement && element.control) return false;
  if (draggable || tag === 'tr') return true;
  // A tab stop with a listener and a text of its own is a control, even while the menu in it is open.
  const hasOwnText = () => childrenOf(element).some((child) => child instanceof Text && child.data.trim());
  if (listens && isTabStop(element) && isMatch(element, '[role=menu], [aria-haspopup]') && hasOwnText()) return true;
  // A listener around controls or much text is there for its descendants.
  if (holdsControls(element) || !(startsPointer || showsLittleText(element))) return false;
  // Around buttons that come with the pointer, there is nothing to click yet.
  return !(element instanceof HTMLElement && element.querySelector(CONTROL_SELECTOR)) || showsAnything(element);
}

/** The role that a ref to this element shows. @param {Element} element */
export function shownRoleOf(element) {
  const role = roleOf(element);
  if (CONTROL_ROLES.has(role) || role === 'document') return role;
  const pointer = (/** @type {Element | null} */ at) => at !== null && hasPointerCursor(getComputedStyle(at));
  if (isOperablePart(element, role) && role !== 'row') return role;
  return isClickable(element, pointer(element) && !pointer(parentOf(element))) ? 'clickable' : role || 'generic';
}
