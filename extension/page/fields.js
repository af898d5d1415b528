// Prepares fields for input, sets those that take no keystrokes, and reads them back.

import { allElements, collapseSpaces, encloses, focusedElement, hasBox } from './dom.js';
import { findRanked } from './locators.js';
import { nameOf } from './names.js';
import { Refusal } from './refusal.js';
import { isEditingHost, roleOf, TEXT_FIELDS, TOGGLE_ROLES } from './roles.js';
import { isSecret } from './secrets.js';
import { editorText, FORMATTED_TYPES, isDisabled } from './states.js';
import { focusedFieldIgnoresKeys } from './tracker-client.js';

/** @import { FieldKind, FileContent, Gesture, OtherVerb, ToggleState } from '../shared/core-types.js' */

/** @type {Record<string, string>} */
const FORMAT_EXAMPLES = {
  date: '2025-12-31',
  time: '18:30',
  'datetime-local': '2025-12-31T18:30',
  month: '2025-12',
  week: '2025-W52',
  color: '#ff8800',
  range: '42',
};

/**
 * The element itself, the control of a label, or the only fitting element in a wrapper.
 * @param {Element} element
 * @param {(candidate: Element) => boolean} fits
 */
function fieldIn(element, fits) {
  const control = element instanceof HTMLLabelElement ? (element.control ?? element) : element;
  if (fits(control)) return control;
  const inside = allElements().filter((candidate) => fits(candidate) && encloses(element, candidate));
  const shown = inside.length > 1 ? inside.filter(hasBox) : inside;
  return shown.length === 1 ? (shown[0] ?? null) : null;
}

/** @param {Element} element */
export function textFieldOf(element) {
  const editor = element instanceof HTMLElement && element.isContentEditable && element.closest('[contenteditable]');
  const field = editor || fieldIn(element, (candidate) => candidate.matches(TEXT_FIELDS) || isEditingHost(candidate));
  if (field) return /** @type {HTMLElement} */ (field);
  throw new Refusal({ kind: 'takes_no_text', instead: verbFor(element) });
}

/** @param {Element} element one that takes no text @returns {OtherVerb} */
function verbFor(element) {
  if (element.matches('select')) return 'select';
  if (element.matches('[type=file]')) return 'upload';
  return 'click';
}

/** @param {Element} field @returns {FieldKind} */
function fieldKind(field) {
  if (field instanceof HTMLInputElement) return FORMATTED_TYPES.test(field.type) ? 'formatted' : 'line';
  return field instanceof HTMLTextAreaElement ? 'lines' : 'editor';
}

/** @param {Element} field */
export function inspectField(field) {
  if (field.matches('[readonly], [aria-readonly=true]')) throw new Refusal({ kind: 'read_only' });
  return { kind: fieldKind(field), secret: isSecret(field), value: fieldValue(field) };
}

/** @param {Element} field */
export function fieldValue(field) {
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) return field.value;
  return editorText(/** @type {HTMLElement} */ (field));
}

/** @param {Element} element @returns {boolean} whether it, or something in it, has the focus now */
export function focusOn(element) {
  if (isDisabled(element)) throw new Refusal({ kind: 'disabled' });
  if (!encloses(element, focusedElement())) /** @type {HTMLElement} */ (element).focus();
  return encloses(element, focusedElement());
}

/**
 * Focuses and selects a field that may as well take its text in one piece, since nothing listens to its keys.
 * @param {Element} field
 * @param {number} length
 */
export function selectIfKeysAreIgnored(field, length) {
  if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) || !focusOn(field)) return false;
  // One box for each digit of a code passes the focus on as it fills.
  if (field.maxLength >= 0 && field.maxLength < length) return false;
  if (!focusedFieldIgnoresKeys()) return false;
  field.select();
  return true;
}

/** @param {Element} field */
function dispatchChangeEvents(field) {
  field.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  field.dispatchEvent(new Event('change', { bubbles: true }));
}

/** @param {string | number} number */
function twoDigits(number) {
  return `${number}`.padStart(2, '0');
}

/** @param {string} hour @param {string | undefined} half `am` or `pm` */
function hourOfDay(hour, half) {
  if (!half) return twoDigits(hour);
  return twoDigits((Number(hour) % 12) + (/p/i.test(half) ? 12 : 0));
}

/** A date, time or colour as the field's `value` spells it, if the text leaves no doubt. @param {string} type @param {string} text */
function toValueFormat(type, text) {
  if (type === 'color') return text.toLowerCase().replace(/^#?(\w)(\w)(\w)$/, '#$1$1$2$2$3$3');
  return text
    .replace(
      /^(\d{4})[/.-](\d\d?)[/.-](\d\d?)/,
      (_, year, month, day) => `${year}-${twoDigits(month)}-${twoDigits(day)}`,
    )
    .replace(/(\d\d?)(:\d\d(?::\d\d)?)\s*([ap]m)?$/i, (_, hour, rest, half) => hourOfDay(hour, half) + rest)
    .replace(' ', 'T');
}

/** @param {string} type @param {string} value @param {string} parsed what an input of the type makes of the value */
function isValidValue(type, value, parsed) {
  // These two have no empty value, and fall back to a default.
  if (type === 'range') return value !== '' && Number.isFinite(Number(value));
  if (type === 'color') return /^#[0-9a-f]{6}$/.test(value);
  return parsed !== '' || value === '';
}

/**
 * Sets a date, time, colour or range. Their keystrokes depend on the locale; their values don't.
 * @param {HTMLInputElement} field
 * @param {string} text
 */
export function setFormatted(field, text) {
  const value = toValueFormat(field.type, text.trim());
  const trial = Object.assign(document.createElement('input'), { type: field.type, value });
  if (!isValidValue(field.type, value, trial.value))
    throw new Refusal({ kind: 'wrong_format', example: FORMAT_EXAMPLES[field.type] ?? '' });
  field.focus();
  field.value = value;
  dispatchChangeEvents(field);
  return field.type === 'range' ? `${Number(value)}` : trial.value;
}

/** @param {Element} element */
export function selectOf(element) {
  return /** @type {HTMLSelectElement | null} */ (
    fieldIn(element, (candidate) => candidate instanceof HTMLSelectElement)
  );
}

/**
 * @template T
 * @param {T[]} options
 * @param {(option: T) => string[]} spellingsOf its label first
 * @param {string} wanted
 */
function pickOption(options, spellingsOf, wanted) {
  // A snapshot shows a bar inside a label as a broken one.
  const text = collapseSpaces(wanted).replaceAll('¦', '|');
  const found =
    options.find((option) => spellingsOf(option)[0] === text) ??
    options.find((option) => spellingsOf(option).includes(text)) ??
    options.find((option) => spellingsOf(option).some((spelling) => spelling.toLowerCase() === text.toLowerCase()));
  if (found) return found;
  const near = options.filter((option) => spellingsOf(option)[0]?.toLowerCase().includes(text.toLowerCase()));
  const listed = (near.length > 0 && options.length > 20 ? near : options).slice(0, 300);
  const labels = listed.map((option) => spellingsOf(option)[0] ?? '');
  throw new Refusal({ kind: 'no_such_option', wanted, labels, partial: listed.length < options.length });
}

/** Whether the element is, or opens, a list that the page draws itself. @param {Element} element */
export function offersOptions(element) {
  const isList = (/** @type {Element} */ at) => at.matches('[role=combobox], [role=listbox], [aria-haspopup=listbox]');
  return fieldIn(element, isList) !== null || allElements().some((at) => isList(at) && encloses(element, at));
}

/** @param {Element} widget @param {string} label */
export function widgetOption(widget, label) {
  const root = /** @type {Document | ShadowRoot} */ (widget.getRootNode());
  const list =
    root.getElementById(widget.getAttribute('aria-controls') ?? widget.getAttribute('aria-owns') ?? '') ?? widget;
  const visible = findRanked({ by: 'role', role: 'option', name: null }).found;
  const own = visible.filter((option) => encloses(list, option));
  const spellings = (/** @type {Element} */ option) => [nameOf(option, 'option'), option.getAttribute('value') ?? ''];
  return pickOption(own.length > 0 || list !== widget ? own : visible, spellings, label);
}

/** @param {HTMLSelectElement} select @param {string[]} values */
export function chooseOptions(select, values) {
  if (values.length > 1 && !select.multiple) throw new Refusal({ kind: 'one_option_only' });
  const chosen = values.map((value) =>
    pickOption([...select.options], (option) => [collapseSpaces(option.label), option.value], value),
  );
  const disabled = chosen.find((option) => option.matches(':disabled'));
  if (disabled) throw new Refusal({ kind: 'option_disabled', label: disabled.label });
  select.focus();
  for (const option of select.options) option.selected = chosen.includes(option);
  const labels = chosenLabels(select);
  dispatchChangeEvents(select);
  return labels;
}

/** @param {HTMLSelectElement} select */
export function chosenLabels(select) {
  return [...select.selectedOptions].map(({ label }) => collapseSpaces(label));
}

/** The checkbox, radio button or switch that the element stands for. @param {Element} element */
export function toggleOf(element) {
  const isToggle = (/** @type {Element} */ at) =>
    TOGGLE_ROLES.has(roleOf(at)) || at.matches('[aria-checked], [aria-pressed]');
  const toggle = fieldIn(element, isToggle);
  if (!toggle) throw new Refusal({ kind: 'not_a_toggle' });
  return toggle;
}

/** @param {Element} toggle @returns {ToggleState} */
export function toggleState(toggle) {
  if (toggle instanceof HTMLInputElement && /^(checkbox|radio)$/.test(toggle.type)) {
    if (toggle.indeterminate) return 'mixed';
    return toggle.checked ? 'on' : 'off';
  }
  const state = toggle.getAttribute('aria-checked') ?? toggle.getAttribute('aria-pressed');
  if (state === 'mixed') return 'mixed';
  return state === 'true' ? 'on' : 'off';
}

/** @param {Element} element */
export function fileInputOf(element) {
  return fieldIn(element, (candidate) => candidate.matches('input[type=file]'));
}

/**
 * Bytes go in through a DataTransfer, which needs no file access for the extension.
 * @param {HTMLInputElement} input
 * @param {FileContent[]} files
 */
export function giveFiles(input, files) {
  if (isDisabled(input)) throw new Refusal({ kind: 'disabled' });
  if (files.length > 1 && !input.multiple) throw new Refusal({ kind: 'one_file_only' });
  const transfer = new DataTransfer();
  for (const { name, type, base64 } of files) {
    const text = atob(base64);
    const bytes = new Uint8Array(text.length);
    for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
    transfer.items.add(new File([bytes], name, { type }));
  }
  input.files = transfer.files;
  dispatchChangeEvents(input);
}

/**
 * The form that working this element would submit, summed up so that a change to it shows.
 * @param {Element} element
 * @param {Gesture} gesture
 */
export function submissionOf(element, gesture) {
  const control = element.closest('label')?.control ?? element.closest('button') ?? element;
  const { form, type } = /** @type {HTMLInputElement} */ (control);
  const implicit = gesture === 'enter' && control instanceof HTMLInputElement && !/^(button|reset|file)$/.test(type);
  if (!(form instanceof HTMLFormElement) || !(implicit || type === 'submit' || type === 'image')) return null;
  const fields = /** @type {HTMLInputElement[]} */ ([...Reflect.get(HTMLFormElement.prototype, 'elements', form)]);
  const values = fields.map((field) => [field.name, field.checked, isSecret(field) ? field.value.length : field.value]);
  let hash = 0;
  for (const char of JSON.stringify([control.getAttribute('formaction'), form.getAttribute('action'), values])) {
    hash = (Math.imul(hash, 31) + (char.codePointAt(0) ?? 0)) | 0;
  }
  return `${hash}`;
}
