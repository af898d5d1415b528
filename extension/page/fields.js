// Prepares fields for input, sets those that take no keystrokes, and reads them back.

import { allElements, collapseSpaces, encloses, focusedElement, hasBox } from './dom.js';
import { drawnEditorOf, drawnInputFor, drawnText, editContextOf } from './drawn-editors.js';
import { firstCodeBoxIn, guardKeys, isInCodeRow, selectForNextKey, spreadValue } from './key-guard.js';
import { Refusal } from './refusal.js';
import { isEditingHost, roleOf, TEXT_FIELDS, TOGGLE_ROLES } from './roles.js';
import { isSecret } from './secrets.js';
import { nextFrame } from './settle.js';
import { editorText, FORMATTED_TYPES, isDisabled } from './states.js';
import { isStepper, segmentsOf, stepperValue } from './steppers.js';
import { focusedFieldIgnoresKeys } from './tracker-client.js';
import { transferOf } from './uploads.js';

/** @import { FieldKind, FileLabel, Gesture, OtherVerb, ToggleState } from '../shared/core-types.js' */

const FRAMES_TO_STEP = 6;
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
  const control = element instanceof HTMLLabelElement ? (element.control ?? element) : element;
  const segments = segmentsOf(control);
  if (segments.length > 0) return /** @type {HTMLElement} */ (segments.includes(control) ? control : segments[0]);
  const editor = element instanceof HTMLElement && element.isContentEditable && element.closest('[contenteditable]');
  const takesText = (/** @type {Element} */ at) =>
    at.matches(TEXT_FIELDS) || isEditingHost(at) || editContextOf(at) !== null;
  const field =
    editor ||
    fieldIn(element, takesText) ||
    drawnInputFor(element) ||
    firstCodeBoxIn(element) ||
    fieldIn(element, isStepper);
  if (field) return /** @type {HTMLElement} */ (field);
  throw new Refusal({ kind: 'takes_no_text', instead: verbFor(element) });
}

/** @param {Element} element one that takes no text @returns {OtherVerb} */
function verbFor(element) {
  if (element.matches('select, [role=combobox], [role=listbox], [aria-haspopup=listbox]')) return 'select';
  if (element.matches('[type=file]')) return 'upload';
  return 'click';
}

/** @param {Element} field @returns {FieldKind} */
function fieldKind(field) {
  if (field instanceof HTMLInputElement) return FORMATTED_TYPES.test(field.type) ? 'formatted' : 'line';
  if (drawnEditorOf(field)) return 'drawn';
  if (isStepper(field)) return 'stepped';
  if (segmentsOf(field).length > 0) return 'segments';
  return field instanceof HTMLTextAreaElement ? 'lines' : 'editor';
}

/** @param {Element} field */
export function inspectField(field) {
  // A dropdown without a search has such an input.
  if (field.matches('[readonly][role=combobox]')) throw new Refusal({ kind: 'takes_no_text', instead: 'select' });
  if (field.matches('[readonly], [aria-readonly=true]')) throw new Refusal({ kind: 'read_only' });
  return { kind: fieldKind(field), secret: isSecret(field), value: fieldValue(field) };
}

/** @param {Element} field */
export function fieldValue(field) {
  if (field instanceof HTMLInputElement) return spreadValue(field) ?? field.value;
  const editor = drawnEditorOf(field);
  if (editor) return drawnText(editor);
  if (field instanceof HTMLTextAreaElement) return field.value;
  if (isStepper(field)) return `${stepperValue(field) ?? ''}`;
  return editContextOf(field)?.text ?? editorText(/** @type {HTMLElement} */ (field));
}

/**
 * Selects all of a field's text, or goes to its end, without the shortcut, which a page may block.
 * @param {Element} field
 * @param {boolean} toEnd
 * @returns {boolean} whether that is sure to have worked
 */
export function ensureSelection(field, toEnd) {
  const context = editContextOf(field);
  if (context) {
    context.updateSelection(toEnd ? context.text.length : 0, context.text.length);
  } else if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) {
    // The caret of an address or a number can't be placed by a script.
    if (toEnd && field.selectionStart === null) return false;
    if (toEnd) field.setSelectionRange(field.value.length, field.value.length);
    else selectForNextKey(field);
    return true;
  } else if (!toEnd && getSelection()?.isCollapsed && field.getRootNode() === document) {
    getSelection()?.selectAllChildren(field);
  }
  return false;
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
  guardKeys(field, length);
  if (isInCodeRow()) return false;
  selectForNextKey(field);
  return true;
}

/** @param {Element} field */
export function dispatchChangeEvents(field) {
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
export function matchOption(options, spellingsOf, wanted) {
  // A snapshot shows a bar inside a label as a broken one.
  const text = collapseSpaces(wanted).replaceAll('¦', '|');
  const spellings = options.map(spellingsOf);
  /** @type {((spelled: string[]) => boolean)[]} */
  const tests = [
    (spelled) => spelled[0] === text,
    (spelled) => spelled.includes(text),
    (spelled) => spelled.some((spelling) => spelling.toLowerCase() === text.toLowerCase()),
  ];
  return tests.map((test) => options[spellings.findIndex(test)]).find(Boolean);
}

/** @param {string[]} all the labels that there are @param {string} wanted @param {boolean} complete */
export function noSuchOption(all, wanted, complete) {
  const near = all.filter((label) => label.toLowerCase().includes(collapseSpaces(wanted).toLowerCase()));
  const labels = (near.length > 0 && all.length > 20 ? near : all).slice(0, 300);
  return new Refusal({ kind: 'no_such_option', wanted, labels, partial: !complete || labels.length < all.length });
}

/** @param {HTMLSelectElement} select @param {string[]} values */
export function chooseOptions(select, values) {
  if (values.length > 1 && !select.multiple) throw new Refusal({ kind: 'one_option_only' });
  const options = [...select.options];
  const labelOf = (/** @type {HTMLOptionElement} */ option) => collapseSpaces(option.label);
  const chosen = values.map((value) => {
    const found = matchOption(options, (option) => [labelOf(option), option.value], value);
    if (!found) throw noSuchOption(options.map(labelOf), value, true);
    return found;
  });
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

/** @param {HTMLInputElement} input @param {FileLabel[]} files */
export function giveFiles(input, files) {
  if (isDisabled(input)) throw new Refusal({ kind: 'disabled' });
  if (files.length > 1 && !input.multiple) throw new Refusal({ kind: 'one_file_only' });
  input.files = transferOf(files).files;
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

/** The value, once the page has had time to move it from `before`. @param {Element} stepper @param {number} before */
export async function valueAfterStep(stepper, before) {
  await nextFrame();
  for (let frames = 1; frames < FRAMES_TO_STEP && stepperValue(stepper) === before; frames++) await nextFrame();
  return stepperValue(stepper) ?? before;
}
