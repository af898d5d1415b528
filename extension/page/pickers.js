// A list or a date picker opens in a window of Chrome's, which no picture of the tab has. While the owner drives a
// managed tab, each is reported in place of opening, and the panel's answer is put into its field.

import { SHOW_PICKER_EVENT } from '../shared/tracker-events.js';
import { elementAt, focusedElement } from './dom.js';
import { dispatchChangeEvents } from './fields.js';
import { tellWorker } from './owner-input.js';

/** @import { Choice, Chooser } from '../shared/core-types.js' */
/** @typedef {HTMLSelectElement | HTMLInputElement} PickerField */

const PICKER_TYPES = /^(date|datetime-local|month|week|time|color)$/;
const MOST_LISTED_OPTIONS = 3000;
const MOST_LABEL_CHARS = 200;

/** @type {{ id: string, field: PickerField } | null} */
let openPicker = null;

/** @param {Element | null} element @returns {PickerField | null} */
function pickerFieldOf(element) {
  if (!element || element.matches(':disabled')) return null;
  if (element instanceof HTMLInputElement) return PICKER_TYPES.test(element.type) && !element.readOnly ? element : null;
  if (!(element instanceof HTMLSelectElement) || element.multiple || element.size > 1) return null;
  // Such a list is drawn in the page.
  return getComputedStyle(element).appearance === 'base-select' ? null : element;
}

/** @param {PickerField} field @returns {Chooser} */
function chooserOf(field) {
  if (field instanceof HTMLInputElement) {
    const { type, value, min, max, step } = field;
    return { kind: 'value', input_type: type, value, min, max, step };
  }
  const listed = [...field.options].filter((option) => getComputedStyle(option).display !== 'none');
  const options = listed.slice(0, MOST_LISTED_OPTIONS).map((option) => ({
    index: option.index,
    label: [option.closest('optgroup')?.label, option.label].filter(Boolean).join(': ').slice(0, MOST_LABEL_CHARS),
    selected: option.selected,
    disabled: option.matches(':disabled'),
  }));
  return { kind: 'list', options };
}

/** @param {PickerField} field */
function reportPicker(field) {
  field.focus();
  openPicker = { id: `${Math.random()}`, field };
  tellWorker({ type: 'picker', id: openPicker.id, chooser: chooserOf(field) });
}

/** A page's own button may call `showPicker`, which the worker has made announce itself. @param {Event} event */
function interceptShowPicker(event) {
  const field = pickerFieldOf(/** @type {Element} */ (event.composedPath()[0]));
  if (!field || !navigator.userActivation.isActive) return;
  event.preventDefault();
  reportPicker(field);
}

/** @param {Event} event @param {PickerField} field */
function wouldOpenPicker(event, field) {
  const isList = field instanceof HTMLSelectElement;
  if (event instanceof MouseEvent) return event.button === 0 && event.type === (isList ? 'mousedown' : 'click');
  const { key, altKey } = /** @type {KeyboardEvent} */ (event);
  const opensOnEnter = isList || field.type === 'color';
  return key === ' ' || key === 'F4' || (altKey && /^Arrow(Up|Down)$/.test(key)) || (key === 'Enter' && opensOnEnter);
}

/** @param {Event} event */
function interceptPicker(event) {
  if (!event.isTrusted) return;
  const field = pickerFieldOf(event instanceof MouseEvent ? elementAt(event.x, event.y) : focusedElement());
  if (!field || !wouldOpenPicker(event, field)) return;
  event.preventDefault();
  reportPicker(field);
}

/** @param {{ on: boolean }} relay */
export function relayPickers({ on }) {
  const listen = on ? addEventListener : removeEventListener;
  for (const type of ['mousedown', 'click', 'keydown']) listen(type, interceptPicker, true);
  listen(SHOW_PICKER_EVENT, interceptShowPicker, true);
  if (!on) openPicker = null;
}

/** Every frame is told, and the one that asked takes it. @param {{ id: string, choice: Choice }} answer */
export function answerPicker({ id, choice }) {
  if (openPicker?.id !== id) return;
  const { field } = openPicker;
  openPicker = null;
  if (field instanceof HTMLSelectElement && choice.kind === 'list') {
    if (field.selectedIndex === choice.index) return;
    field.selectedIndex = choice.index;
  } else if (choice.kind === 'value') {
    if (field.value === choice.value) return;
    field.value = choice.value;
  }
  dispatchChangeEvents(field);
}
