// Keeps out of a snapshot what a person would not count as a control of its own.

import { isMatch, shadowOf } from './dom.js';
import { TOGGLE_ROLES } from './roles.js';

/** @import { Control } from '../shared/core-types.js' */

/** An element with more parts than this is taken to show something. */
const MOST_BLANK_PARTS = 4;

/**
 * Makes one control of a wrapper and the button in it, if that is what they are.
 * @param {[Element, Control]} wrapper
 * @param {Element} element
 * @param {Control} control
 */
export function mergeInto(wrapper, element, [, role, name, states]) {
  const [outer, merged] = wrapper;
  const widthOf = (/** @type {Element} */ box) => box.getBoundingClientRect().width;
  // The part of a list that shows its choice.
  if (merged[1] === 'combobox') return role === 'textbox' && states.readonly === true && !('value' in element);
  if (name !== merged[2] || (!name && widthOf(element) < 0.8 * widthOf(outer))) return false;
  if (merged[1] === 'clickable') {
    wrapper[0] = element;
    merged[1] = role;
    merged[3] = states;
    return true;
  }
  // Any other role is a control with a state of its own, such as the checkbox of a tree's item.
  const isLinkInButton = role === 'link' && /^(button|menuitem)$/.test(merged[1]);
  if (!['button', 'clickable', merged[1]].includes(role) && !isLinkInButton) return false;
  merged[3] = { ...states, ...merged[3] };
  return true;
}

/** Whether the element is the drawn box of the checkbox before it. @param {Element} element @param {[Element, Control]} [before] */
export function isBoxOf(element, before) {
  if (!before || !TOGGLE_ROLES.has(before[1][1]) || element.textContent?.trim()) return false;
  const [drawn, real] = [element.getBoundingClientRect(), before[0].getBoundingClientRect()];
  const [x, y] = [drawn.left + drawn.width / 2, drawn.top + drawn.height / 2];
  return x >= real.left && x <= real.right && y >= real.top && y <= real.bottom;
}

/** @param {Element} element */
function paints(element) {
  if (
    isMatch(element, 'img, svg, canvas, video, i, slot, [title], [aria-label], [draggable=true]') ||
    shadowOf(element)
  )
    return true;
  const { backgroundColor, backgroundImage, borderWidth, boxShadow, content } = getComputedStyle(element);
  const hasPseudo = ['::before', '::after'].some((which) =>
    /^(?!none|normal|"")/.test(getComputedStyle(element, which).content),
  );
  const isClear = /^rgba\(.*, 0\)$/.test(backgroundColor) && backgroundImage === 'none' && content === 'normal';
  return !isClear || borderWidth !== '0px' || boxShadow !== 'none' || hasPseudo;
}

/** Whether nothing is to be seen of the element, so that only its listener tells of it. @param {Element} element */
export function looksBlank(element) {
  if (element instanceof SVGElement || element.textContent?.trim()) return false;
  const parts = [element, ...element.querySelectorAll('*')];
  return parts.length <= MOST_BLANK_PARTS && !parts.some(paints);
}
