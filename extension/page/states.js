// What a control shows besides its role and name.

import { truncate } from './cuts.js';
import { collapseSpaces, focusedElement, isMatch, selfAndAncestors } from './dom.js';
import { drawnEditorOf, drawnText } from './drawn-editors.js';
import { formattingOf, selectionIn } from './editors.js';
import { iconHint, textOf } from './names.js';
import { isEditingHost } from './roles.js';
import { isSecret } from './secrets.js';
import { ownShownText } from './shown-text.js';
import { noteUnwatchedReading } from './unwatched.js';

/** Their states change with no change to an attribute. */
const STATEFUL_TAGS = new Set(['input', 'textarea', 'select', 'option', 'progress', 'meter', 'video', 'audio']);
const LONGEST_VALUE = 1000;
const MOST_OPTIONS = 25;
const COMBOBOX_PARTS =
  'button, [role=button], [role=listbox], [role=option], [role=menu], [role=tree], [role=grid], [role=dialog]';
/** Input types that take a value in a set format, not keystrokes. */
export const FORMATTED_TYPES = /^(date|time|datetime-local|month|week|color|range)$/;

/** @typedef {import('../shared/core-types.js').Control[3]} States */

/** @param {Element} element */
export function isDisabled(element) {
  return (
    element.matches(':disabled') || selfAndAncestors(element).some((at) => at.getAttribute('aria-disabled') === 'true')
  );
}

/** The text of an editable region, a line for each block. @param {HTMLElement} host */
export function editorText(host) {
  const isBlock = (/** @type {Node} */ node) =>
    node instanceof HTMLElement && getComputedStyle(node).display !== 'inline';
  const children = /** @type {HTMLElement[]} */ ([...host.childNodes]);
  const blocks = children.length > 0 && children.every(isBlock) ? children : [host];
  const lines = blocks.map((block) => {
    const placeholder = block.querySelector('[contenteditable=false][aria-hidden=true]')?.textContent ?? '';
    return block.innerText.replace(placeholder, '').replace(/\n$/, '');
  });
  return lines
    .join('\n')
    .replace(/\u00a0/g, ' ')
    .replace(/[\u200b\ufeff]/g, '');
}

/** @param {HTMLInputElement | HTMLTextAreaElement} field @param {States} states */
function addFieldStates(field, states) {
  if (field instanceof HTMLInputElement) {
    if (field.type === 'checkbox' || field.type === 'radio') {
      if (field.indeterminate) states.mixed = true;
      else if (field.checked) states.checked = true;
      return;
    }
    if (/^(button|submit|reset|image)$/.test(field.type)) return;
    if (field.type === 'file' || (FORMATTED_TYPES.test(field.type) && field.type !== 'range')) states.type = field.type;
    if (field.files) {
      if (field.files.length > 0) states.value = [...field.files].map(({ name }) => name).join(', ');
      return;
    }
    if (field.type === 'range') Object.assign(states, { min: field.min || '0', max: field.max || '100' });
  }
  const secret = isSecret(field);
  if (secret) states.secret = true;
  if (field.value && secret) states.filled = true;
  else if (field.value) states.value = truncate(field.value, LONGEST_VALUE);
  if (field.readOnly) states.readonly = true;
}

/** @param {HTMLSelectElement} select @param {States} states */
function addSelectStates(select, states) {
  const labels = (/** @type {Iterable<HTMLOptionElement>} */ options) =>
    [...options].map(({ label }) => collapseSpaces(label).replaceAll('|', '¦'));
  const options = labels([...select.options].filter(({ hidden }) => !hidden));
  const chosen = labels(select.selectedOptions).join('|');
  if (chosen) states.value = chosen;
  const more = options.length - MOST_OPTIONS;
  states.options = options.slice(0, MOST_OPTIONS).join('|') + (more > 0 ? `|… ${more} more` : '');
  if (select.multiple) states.multiple = true;
}

/** @param {Element} element @param {States} states */
function addAriaStates(element, states) {
  for (const name of element.getAttributeNames()) {
    if (!name.startsWith('aria-')) continue;
    const [state, value] = [name.slice(5), element.getAttribute(name) ?? ''];
    if (/^(checked|selected|pressed|expanded|disabled|readonly|required)$/.test(state) && value === 'true')
      states[state] = true;
    else if (state === 'expanded' && value === 'false') states.collapsed = true;
    else if (value === 'mixed') states.mixed = true;
    else if (state === 'current' && value && value !== 'false') states.current = true;
    else if (state === 'valuenow' && !states.secret) states.value ??= element.getAttribute('aria-valuetext') ?? value;
    else if (/^value(min|max)$/.test(state) && value) states[state.slice(5)] ??= value;
    else if (state === 'level' && value) states.level = value;
    else if (state === 'multiselectable' && value === 'true') states.multiple = true;
  }
}

/** A tree may give its levels by nesting alone. @param {Element} item @param {States} states */
function addTreeLevel(item, states) {
  const around = [...selfAndAncestors(item)].map((element) => element.getAttribute('role'));
  const level = 1 + around.slice(0, around.indexOf('tree')).filter((role) => role === 'group').length;
  if (level > 1) states.level ??= `${level}`;
}

/** @param {HTMLElement} host @param {States} states */
function addEditorStates(host, states) {
  noteUnwatchedReading();
  const text = editorText(host);
  if (!text.trim()) return;
  states.value = truncate(text, 10 * LONGEST_VALUE);
  const [formatting, selection] = [formattingOf(host), selectionIn(host)];
  if (formatting) states.formatting = formatting;
  if (selection) states.selection = selection;
}

/** The choice that a list drawn by the page shows, without its options and its buttons. @param {Element} combobox */
function shownChoice(combobox) {
  const own = combobox.getBoundingClientRect();
  const isApart = (/** @type {Element} */ part) => {
    if (isMatch(part, COMBOBOX_PARTS)) return true;
    if (!/absolute|fixed/.test(getComputedStyle(part).position)) return false;
    const { top, height } = part.getBoundingClientRect();
    return top + height / 2 < own.top || top + height / 2 > own.bottom;
  };
  // An empty one keeps its height with a space of no width.
  return truncate(ownShownText(combobox, isApart).replace(/[\u200b\ufeff]/g, ''), LONGEST_VALUE);
}

/** @param {Element} element @param {boolean} secret */
function invalidState(element, secret) {
  if (element.matches(':user-invalid')) {
    // The browser's message may quote the value.
    return secret || /** @type {HTMLInputElement} */ (element).validationMessage || true;
  }
  if ((element.getAttribute('aria-invalid') ?? 'false') === 'false') return false;
  noteUnwatchedReading();
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const ids = (element.getAttribute('aria-errormessage') ?? element.getAttribute('aria-describedby') ?? '').split(
    /\s+/,
  );
  const messages = ids.flatMap((id) => root.getElementById(id) ?? []).filter((message) => message.checkVisibility());
  return truncate(messages.map((message) => textOf(message)).join(' '), 200) || true;
}

/**
 * @param {Element} element
 * @param {string} role
 * @param {string} name
 * @param {Element | null} [focused]
 */
export function statesOf(element, role, name, focused = focusedElement()) {
  /** @type {States} */
  const states = {};
  if (role === 'textbox' || STATEFUL_TAGS.has(element.localName)) noteUnwatchedReading();
  const drawn = role === 'textbox' ? drawnEditorOf(element) : null;
  if (drawn) Object.assign(states, drawnText(drawn) && { value: truncate(drawnText(drawn), 10 * LONGEST_VALUE) });
  else if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement)
    addFieldStates(element, states);
  else if (element instanceof HTMLSelectElement) addSelectStates(element, states);
  else if (element instanceof HTMLProgressElement || element instanceof HTMLMeterElement)
    states.value = `${element.value}`;
  else if (element.localName === 'summary') states[element.closest('details')?.open ? 'expanded' : 'collapsed'] = true;
  else if (element instanceof HTMLMediaElement) states[element.paused ? 'paused' : 'playing'] = true;
  else if (element instanceof HTMLElement && isEditingHost(element)) addEditorStates(element, states);
  else if (role === 'combobox') {
    const choice = shownChoice(element);
    if (choice) states.value = choice;
  }
  if (element instanceof HTMLProgressElement || element instanceof HTMLMeterElement) {
    if (element.max !== 1) states.max = `${element.max}`;
  }
  if (element === focused && states.value && element.matches('input, textarea')) {
    const selection = selectionIn(/** @type {HTMLElement} */ (element));
    if (selection) states.selection = selection;
  }
  addAriaStates(element, states);
  if (role === 'treeitem') addTreeLevel(element, states);
  // The order is an attribute of the header, and the button in it has the ref.
  const sort = element.closest('[aria-sort]')?.getAttribute('aria-sort');
  if (sort && sort !== 'none') states.sort = sort;
  if (role !== 'link') {
    if (element.matches(':disabled')) states.disabled = true;
    if (element.matches(':required')) states.required = true;
    if (element.getAttribute('draggable') === 'true') states.draggable = true;
    const invalid = invalidState(element, states.secret === true);
    if (invalid) states.invalid = invalid;
  }
  if (!name && /^(button|link|clickable|textbox)$/.test(role) && iconHint(element)) states.hint = iconHint(element);
  if (element.localName === 'canvas') states.canvas = true;
  if (element === focused && role !== 'document') states.focused = true;
  return states;
}

/** How far a box is scrolled, or '' if it doesn't scroll. @param {Element} box @param {CSSStyleDeclaration} style */
export function scrollState(box, style) {
  const overflowY = style.overflowY;
  if (overflowY === 'visible' || box === document.scrollingElement) return '';
  if (box === document.body && getComputedStyle(document.documentElement).overflow === 'visible') return '';
  const down = /auto|scroll/.test(overflowY) ? box.scrollHeight - box.clientHeight : 0;
  if (down > 4) return `${Math.round((100 * Math.abs(box.scrollTop)) / down)}%`;
  // A wide code sample or table is all in the snapshot, so only a wide strip of other things is worth a ref.
  if (box.matches('pre, code, :has(> table, > pre)') || !/auto|scroll/.test(style.overflowX)) return '';
  const across = box.scrollWidth - box.clientWidth;
  if (across <= 4) return '';
  return `${Math.round((100 * Math.abs(box.scrollLeft)) / across)}% across`;
}
