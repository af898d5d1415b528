// While the owner teaches a task, reports what they do in this frame. A password's text never leaves the page.

import { ANSWERED_EVENT } from '../shared/tracker-events.js';
import { focusedElement, isMatch, isSeen, ownElements } from './dom.js';
import { durableOf, frameAddresses } from './durable.js';
import { fieldValue } from './fields.js';
import { nameOf, textOf } from './names.js';
import { tellWorker } from './owner-input.js';
import { controlUnder, isBackdropToClick, revealerOf, sliderAt } from './pressed.js';
import { CONTROL_ROLES, isEditingHost, roleOf, shownRoleOf, TEXT_FIELDS, TOGGLE_ROLES } from './roles.js';
import { isSecret } from './secrets.js';

/** @import { Act, DeedTarget, Usage } from '../shared/core-types.js' */

/** An element as it was before the page could answer. @typedef {{ element: Element, aim: DeedTarget }} Aimed */

const NATIVE_TOGGLES = 'input[type=checkbox], input[type=radio]';
const LEAST_DRAG_PIXELS = 12;
const SLIDER_MS = 100;
/** They only move the focus, or the view. */
const IDLE_KEYS = /^(Tab|Shift|Control|Alt|AltGraph|Meta|CapsLock|Page(Up|Down)|F\d+|Dead|Process|Unidentified)$/;
const BROWSERS_SHORTCUTS = /^[-+=0-9fhjlnrtw]$/i;

const MOST_ANSWERS = 3;

let isRecording = false;
let answersLeft = 0;
/** @type {(Aimed & { x: number, y: number, wasChecked: boolean, revealer: Aimed | null }) | null} */
let pressed = null;
/** What the last deed was done to. @type {Aimed | null} */
let lastAimed = null;
/** @type {Aimed | null} */
let heldSlider = null;
/** @type {Aimed | null} */
let releasedSlider = null;
/** The control whose click has opened a file chooser. @type {Aimed | null} */
let chooserOpener = null;
/** @type {Aimed | null} */
let typedIn = null;

/** @param {Element} element @param {Usage} usage @returns {Aimed} */
function aimedAt(element, usage) {
  const durable = durableOf(element, { usage, given: null, byPoint: usage === 'point' });
  const name = nameOf(element, shownRoleOf(element)) || textOf(element).slice(0, 80);
  const id = element === lastAimed?.element ? lastAimed.aim.id : `${Math.random()}`;
  return { element, aim: { id, name, durable } };
}

/** @param {Act} act @param {Aimed | null} aimed */
function reportDeed(act, aimed) {
  lastAimed = aimed;
  const frame = window === top ? null : (frameElement && nameOf(frameElement, 'document')) || frameAddresses()[0];
  tellWorker({ type: 'deed', deed: { act, aim: aimed?.aim ?? null, frame } });
}

/** @param {Element} element */
function isTyped(element) {
  return isMatch(element, TEXT_FIELDS) || isEditingHost(element);
}

function reportSlider() {
  if (releasedSlider) reportDeed({ is: 'type', text: releasedSlider.element.ariaValueNow ?? '' }, releasedSlider);
  releasedSlider = null;
}

/** @param {PointerEvent} event */
function onTaughtPress(event) {
  reportSlider();
  const element = event.button === 0 ? controlUnder(event) : null;
  const slider = element && sliderAt(element);
  heldSlider = slider && aimedAt(slider, 'type');
  pressed = null;
  // These tell by themselves what has been chosen.
  if (!element || slider || isMatch(element, `${NATIVE_TOGGLES}, select, option, input[type=range]`)) return;
  if (isBackdropToClick(element)) return reportDeed({ is: 'press', keys: 'Escape' }, null);
  const revealer = revealerOf(element);
  const wasChecked = element.ariaChecked === 'true';
  pressed = {
    ...aimedAt(element, 'point'),
    x: event.x,
    y: event.y,
    wasChecked,
    revealer: revealer && aimedAt(revealer, 'point'),
  };
}

/** @param {Aimed} aimed @param {boolean} wasChecked */
function reportActivation(aimed, wasChecked) {
  const role = roleOf(aimed.element);
  const on = !wasChecked || role.endsWith('radio');
  reportDeed(TOGGLE_ROLES.has(role) ? { is: 'check', on } : { is: 'click', count: 1 }, aimed);
}

/** @param {MouseEvent} event */
function onTaughtRelease(event) {
  const from = pressed;
  const slider = heldSlider;
  [pressed, heldSlider] = [null, null];
  // The page has yet to move it.
  releasedSlider = slider;
  if (slider) setTimeout(reportSlider, SLIDER_MS);
  if (!from) return;
  if (from.revealer) reportDeed({ is: 'hover' }, from.revealer);
  const hasMoved = Math.hypot(event.x - from.x, event.y - from.y) > LEAST_DRAG_PIXELS;
  const onto = hasMoved ? controlUnder(event) : from.element;
  if (onto === from.element) return reportActivation(from, from.wasChecked);
  const hasSelectedText = event.type !== 'drop' && (isTyped(from.element) || getSelection()?.type === 'Range');
  if (onto && !hasSelectedText) reportDeed({ is: 'drag', onto: aimedAt(onto, 'point').aim }, from);
}

/** @param {DragEvent} event */
function onTaughtDrop(event) {
  const names = [...(event.dataTransfer?.files ?? [])].map(({ name }) => name);
  const zone = pressed ? null : controlUnder(event);
  if (zone && names.length > 0) reportDeed({ is: 'upload', names }, aimedAt(zone, 'upload'));
  else onTaughtRelease(event);
}

/** @param {Event} event @returns {Element | null} */
function sourceOf(event) {
  const [source] = event.composedPath();
  return source instanceof Element ? source : null;
}

/** @param {Event} event */
function onTaughtClick(event) {
  const element = sourceOf(event);
  if (!(element instanceof HTMLInputElement)) return;
  // A script's click opens the chooser of a hidden input.
  if (element.type === 'file') chooserOpener = event.isTrusted && isSeen(element) ? null : lastAimed;
  if (event.isTrusted && element.matches(NATIVE_TOGGLES))
    reportDeed({ is: 'check', on: element.checked }, aimedAt(element, 'check'));
}

/** @param {Event} event */
function onTaughtInput(event) {
  const element = sourceOf(event);
  if (element instanceof HTMLSelectElement) {
    const values = [...element.selectedOptions].map(({ label }) => label);
    return reportDeed({ is: 'select', values }, aimedAt(element, 'select'));
  }
  if (element instanceof HTMLInputElement && element.type === 'file') {
    const names = [...(element.files ?? [])].map(({ name }) => name);
    const aimed = aimedAt(element, 'upload');
    return reportDeed({ is: 'upload', names }, chooserOpener?.aim.durable.queries[0] ? chooserOpener : aimed);
  }
  const field = [element, focusedElement()].find((one) => one && isTyped(one));
  if (field) reportTyping(field);
}

/** A field is named before its first key, since its text may then stand for its row. @param {Element} field */
function fieldAimedAt(field) {
  if (typedIn?.element !== field || (lastAimed !== null && lastAimed.element !== field))
    typedIn = aimedAt(field, 'type');
  return typedIn;
}

/** @param {Element} field */
function reportTyping(field) {
  reportDeed({ is: 'type', text: isSecret(field) ? null : fieldValue(field) }, fieldAimedAt(field));
}

/** An editor that writes the text itself sends no `input`. @param {KeyboardEvent} event */
function onTaughtKeyUp({ key }) {
  const field = focusedElement();
  const isEdit = key.length === 1 || /^(Backspace|Delete)$/.test(key);
  if (isEdit && field && isEditingHost(field)) reportTyping(field);
}

/** @param {KeyboardEvent} event */
function onTaughtKey({ key, ctrlKey, metaKey, altKey, shiftKey, isComposing }) {
  const focus = focusedElement();
  if (IDLE_KEYS.test(key) || isComposing || (focus && isMatch(focus, `${NATIVE_TOGGLES}, select`))) return;
  const isShortcut = ctrlKey || metaKey;
  const held = [ctrlKey && 'Control', metaKey && 'Meta', altKey && 'Alt', shiftKey && key.length > 1 && 'Shift'];
  const keys = [...held, key === ' ' ? 'Space' : key].filter(Boolean).join('+');
  if (focus && isTyped(focus)) {
    const suggests = isMatch(focus, '[role=combobox], [aria-autocomplete]');
    const sends = key === 'Enter' && (isShortcut || focus instanceof HTMLInputElement);
    if (sends || key === 'Escape' || (suggests && /^Arrow(Up|Down)$/.test(key)))
      reportDeed({ is: 'press', keys }, fieldAimedAt(focus));
  } else if (focus && /^(Enter|Space)$/.test(keys) && CONTROL_ROLES.has(roleOf(focus))) {
    reportActivation(aimedAt(focus, 'point'), focus.ariaChecked === 'true');
  } else {
    const scrolls = (!focus || focus === document.body) && /^(Arrow|Home$|End$|Space$)/.test(keys);
    const isBrowsers = (isShortcut && BROWSERS_SHORTCUTS.test(key)) || (altKey && key.startsWith('Arrow'));
    if (!scrolls && !isBrowsers) reportDeed({ is: 'press', keys }, null);
  }
}

/** A page can send this too, so it counts only a few times after each real input. @param {Event} event */
function onTaughtAnswer(event) {
  if (answersLeft-- <= 0) return;
  const [answer, question] = JSON.parse(/** @type {CustomEvent<string>} */ (event).detail);
  const text = typeof answer === 'string' ? answer : null;
  reportDeed({ is: 'dialog', accepts: answer === true || text !== null, text, question: `${question}` }, null);
}

/** @type {Record<string, (event: any) => void>} */
const TAUGHT_EVENTS = {
  pointerdown: onTaughtPress,
  pointerup: onTaughtRelease,
  drop: onTaughtDrop,
  dblclick: () => lastAimed && !isTyped(lastAimed.element) && reportDeed({ is: 'click', count: 2 }, lastAimed),
  input: onTaughtInput,
  keydown: onTaughtKey,
  keyup: onTaughtKeyUp,
};

/** @param {Event} event */
function onTaughtEvent(event) {
  if (event.isTrusted) answersLeft = MOST_ANSWERS;
  if (event.isTrusted && !ownElements.has(/** @type {Node} */ (event.target))) TAUGHT_EVENTS[event.type]?.(event);
}

/** @param {{ on: boolean }} recording */
export function recordDeeds({ on }) {
  if (on === isRecording) return;
  isRecording = on;
  const change = on ? addEventListener : removeEventListener;
  for (const type of Object.keys(TAUGHT_EVENTS)) change(type, onTaughtEvent, true);
  change('click', onTaughtClick, true);
  change(ANSWERED_EVENT, onTaughtAnswer, true);
}
