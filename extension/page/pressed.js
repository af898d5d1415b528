// What a person means by a press of the mouse.

import { elementAt, ownElements, selfAndAncestors } from './dom.js';
import { wholeTextsIn } from './exact-texts.js';
import { controlAround } from './locators.js';
import { nameOf, textOf } from './names.js';
import { CONTROL_ROLES, isEditingHost, ROWS, roleOf, shownRoleOf } from './roles.js';
import { RuleFinder } from './style-rules.js';

const MOST_LEVELS_TO_CONTROL = 6;
const MOST_LEVELS_TO_SLIDER = 3;

const hoverRules = new RuleFinder(
  (style, selector) => /:hover\s*[\s>+~]\s*\S/.test(selector) && Boolean(style.display || style.visibility),
);

/** @param {MouseEvent} event */
export function controlUnder({ clientX, clientY }) {
  const hit = elementAt(clientX, clientY);
  if (!hit || ownElements.has(hit) || hit === document.body || hit === document.documentElement) return null;
  const around = [...selfAndAncestors(hit).take(MOST_LEVELS_TO_CONTROL)];
  const control = around.find((element) => CONTROL_ROLES.has(roleOf(element)) || isEditingHost(element));
  const clickable = around.find((element) => shownRoleOf(element) === 'clickable');
  // A part of a control that only has its own cursor is that control.
  const isOwn = clickable && control?.contains(clickable) && textOf(clickable) !== nameOf(control, roleOf(control));
  return hit.closest('label')?.control ?? (isOwn ? clickable : (control ?? clickable)) ?? controlAround(hit);
}

/** Whether it lies behind a menu or a dialog, to close that. @param {Element} element */
export function isBackdropToClick(element) {
  const { width, height } = element.getBoundingClientRect();
  const fills = width > 0.9 * innerWidth && height > 0.9 * innerHeight;
  return (
    fills && textOf(element) === '' && element.localName === 'div' && getComputedStyle(element).position === 'fixed'
  );
}

/** The slider that it is, or whose track it is part of. @param {Element} element */
export function sliderAt(element) {
  if (element.matches('[role=slider]')) return element;
  // A name would have the label of the slider in it.
  const showsWords = (/** @type {Element} */ box) => box instanceof HTMLElement && /\p{L}/u.test(box.innerText);
  if (CONTROL_ROLES.has(roleOf(element)) || showsWords(element)) return null;
  const box = selfAndAncestors(element)
    .take(MOST_LEVELS_TO_SLIDER)
    .find((around) => around.querySelector('[role=slider]'));
  const sliders = box && !showsWords(box) ? box.querySelectorAll('[role=slider]') : [];
  return sliders.length === 1 ? (sliders[0] ?? null) : null;
}

/** What the pointer must be over for a style rule to show the element. @param {Element} element */
export function revealerOf(element) {
  const { selectors } = hoverRules.find(element.getRootNode());
  const isRevealed = (/** @type {Element} */ around) => selectors.some((selector) => around.matches(selector));
  const revealed = selfAndAncestors(element).take(MOST_LEVELS_TO_CONTROL).find(isRevealed);
  if (!revealed?.parentElement) return null;
  const texts = wholeTextsIn(revealed.parentElement.closest(ROWS) ?? revealed.parentElement);
  const shown = texts.find((text) => !revealed.contains(text.element))?.element;
  return shown ? controlAround(shown) : (revealed.previousElementSibling ?? null);
}
