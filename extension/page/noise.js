// Keeps out of a snapshot what a person would not count as a control of its own.

import { drawnTextOf, elementsIn, isLeftOut, isMatch, parentOf, selfAndAncestors, shadowOf } from './dom.js';
import { textOf } from './names.js';
import { TOGGLE_ROLES } from './roles.js';

/** @import { Control } from '../shared/core-types.js' */

/** An element with more parts than this is taken to show something. */
const MOST_BLANK_PARTS = 60;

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

/** @param {string} color */
function isClear(color) {
  return /^rgba\(.*, 0\)$/.test(color);
}

/** @param {Element} element */
function colorBehind(element) {
  const colors = selfAndAncestors(parentOf(element)).map((around) => getComputedStyle(around).backgroundColor);
  return colors.find((color) => !isClear(color)) ?? 'rgb(255, 255, 255)';
}

/** @param {CSSStyleDeclaration} style @param {Element} element that has it */
function paintsBox({ backgroundColor, backgroundImage, borderWidth, borderColor, boxShadow }, element) {
  if (backgroundImage !== 'none' || boxShadow !== 'none') return true;
  // A line along one side only divides the page.
  const isFramed = borderWidth !== '0px' && !(isClear(borderColor) && borderColor.lastIndexOf('rgb') === 0);
  if (isFramed && !/^(1px 0px 0px|0px 0px 1px|0px 1px 0px 0px|0px 0px 0px 1px)$/.test(borderWidth)) return true;
  return !isClear(backgroundColor) && backgroundColor !== colorBehind(element);
}

/** Whether anything is drawn for the element or its parts. @param {Element} element @returns {boolean} */
function paints(element) {
  const style = getComputedStyle(element);
  if (isLeftOut(element, style, style.display)) return false;
  if (
    isMatch(element, 'img, svg, canvas, video, i, slot, [title], [aria-label], [draggable=true]') ||
    shadowOf(element)
  )
    return true;
  const hasPseudo = ['::before', '::after'].some((which) => {
    const pseudo = getComputedStyle(element, which);
    return pseudo.content !== 'none' && (!/^" ?"$/.test(pseudo.content) || paintsBox(pseudo, element));
  });
  const paintsItself = hasPseudo || style.content !== 'normal' || paintsBox(style, element);
  return (paintsItself && style.visibility === 'visible') || elementsIn(element).some(paints);
}

/** Whether nothing is to be seen of the element, so that only its listener tells of it. @param {Element} element */
export function looksBlank(element) {
  if (element instanceof SVGElement || textOf(element)) return false;
  // A name leaves out the text that is hidden from screen readers.
  if (element instanceof HTMLElement && drawnTextOf(element).trim()) return false;
  return element.querySelectorAll('*').length <= MOST_BLANK_PARTS && !paints(element);
}
