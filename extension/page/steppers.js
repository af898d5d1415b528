// Fields that the page draws itself: sliders and spin buttons, and dates and times made of a row of them.

import { hasBox, selfAndAncestors } from './dom.js';
import { Refusal } from './refusal.js';

const DRAWN_STEPPERS = ':is([role=slider], [role=spinbutton]):not(input)';
const SEGMENTS = '[role=spinbutton]:not(input)';

/** Whether it is set by arrow keys alone. @param {Element} element */
export function isStepper(element) {
  if (!element.matches(DRAWN_STEPPERS) || element.querySelector('input:not([type=hidden])')) return false;
  return !(element instanceof HTMLElement && element.isContentEditable);
}

/** @param {string | null} text */
function numberIn(text) {
  const found = /-?\d*\.?\d+/.exec(text?.replace(/,(?=\d{3})/g, '').replace('−', '-') ?? '');
  return found ? Number(found[0]) : null;
}

/** @param {Element} stepper */
export function stepperValue(stepper) {
  return numberIn(stepper.getAttribute('aria-valuenow') ?? stepper.textContent);
}

/** @param {Element} stepper @param {string} text */
export function planSteps(stepper, text) {
  const [min, max] = ['min', 'max'].map((end) => numberIn(stepper.getAttribute(`aria-value${end}`)));
  const [now, wanted] = [stepperValue(stepper) ?? min ?? 0, numberIn(text)];
  // A unit may go with it, but not what would make it another number, as in `2,5` or `5k`.
  const isPartial = /\d(?:[^\d.,]+|,(?!\d{3}))\d|\d[kKM]\b/.test(text);
  if (wanted === null || isPartial) throw new Refusal({ kind: 'wrong_format', example: `${now}` });
  return { now, wanted, min: min ?? null, max: max ?? null };
}

/** The segments of the date or time that the element is, is in, or is the hidden input of. @param {Element} element */
export function segmentsOf(element) {
  const isPart = element.matches(`${SEGMENTS}, input[aria-hidden=true]`);
  if (!isPart && !element.matches('[role=group]')) return [];
  const group = selfAndAncestors(element)
    .take(5)
    .find((around) => around.matches('[role=group]'));
  const segments = [...(group?.querySelectorAll(SEGMENTS) ?? [])].filter(hasBox);
  return segments.length > 1 && segments.every((segment) => !isStepper(segment)) ? segments : [];
}

/** @param {Element} segment */
function largestOf(segment) {
  return Number(segment.getAttribute('aria-valuemax'));
}

/** What to type into which segment. A date that begins with its year is put in the field's own order. @param {Element} field @param {string} text */
export function planSegments(field, text) {
  const all = segmentsOf(field);
  const segments = all.slice(Math.max(0, all.indexOf(field)));
  /** @type {string[]} */
  let parts = text.replace(/(?<=\d)T(?=\d)/, ' ').match(/\d+|\p{L}+/gu) ?? [];
  if (/^\d{5,}$/.test(text)) {
    const widths = segments.map((segment) => (largestOf(segment) > 99 ? '(\\d{4})?' : '(\\d\\d)?'));
    parts = new RegExp(`^${widths.join('')}$`).exec(text)?.slice(1).filter(Boolean) ?? parts;
  } else if (/^\d{4}\D\d\d?\D\d/.test(text)) {
    const [year = '', month = '', day = '', ...time] = parts;
    const partFor = (/** @type {number} */ largest) => (largest > 99 ? year : largest > 13 ? day : month);
    parts = [...segments.slice(0, 3).map(largestOf).map(partFor), ...time];
  }
  if (parts.length === 0 || parts.length > segments.length)
    throw new Refusal({ kind: 'wrong_format', example: segments.map((segment) => segment.textContent).join(' ') });
  return segments.slice(0, parts.length).map((segment, index) => ({ segment, text: parts[index] ?? '' }));
}
