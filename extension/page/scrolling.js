// Scrolls the page, or the box around an element.

import { allElements, isSeen, selfAndAncestors } from './dom.js';
import { openModal } from './snapshot.js';

/** @import { Direction } from '../shared/core-types.js' */

/** @param {Element} box @param {boolean} across */
export function scrollRange(box, across) {
  return across ? box.scrollWidth - box.clientWidth : box.scrollHeight - box.clientHeight;
}

/** @param {Element} box @param {boolean} across */
export function canScroll(box, across) {
  if (scrollRange(box, across) <= 1) return false;
  if (box === document.scrollingElement) return true;
  if (box === document.body && getComputedStyle(document.documentElement).overflow === 'visible') return false;
  return /auto|scroll/.test(getComputedStyle(box)[across ? 'overflowX' : 'overflowY']);
}

/** In an application, the page itself often stands still and its largest box scrolls. @param {boolean} across */
export function mainScroller(across) {
  const [page, modal] = [document.scrollingElement, openModal()];
  if (page && !modal && canScroll(page, across)) return page;
  const boxes = allElements().filter((box) => canScroll(box, across) && isSeen(box));
  const inModal = boxes.filter((box) => modal?.contains(box));
  const area = (/** @type {Element} */ box) => box.clientWidth * box.clientHeight;
  return (inModal.length > 0 ? inModal : boxes).sort((one, other) => area(other) - area(one))[0];
}

/** @param {Direction} direction */
export function isAcross(direction) {
  return direction === 'left' || direction === 'right';
}

/** The box that fills a wrapper, such as the rows of a grid. @param {Element} wrapper @param {boolean} across */
function scrollerInside(wrapper, across) {
  const fills = (/** @type {Element} */ box) =>
    box.clientHeight > wrapper.clientHeight / 2 && box.clientWidth > wrapper.clientWidth / 2;
  return [wrapper, ...wrapper.querySelectorAll('*')].find((box) => fills(box) && canScroll(box, across));
}

/** @param {Element} element @param {boolean} across */
export function scrollerFor(element, across) {
  return scrollerInside(element, across) ?? selfAndAncestors(element).find((around) => canScroll(around, across));
}

/** @param {Element | null} element @param {Direction} direction */
export function scrollBox(element, direction) {
  const across = isAcross(direction);
  const box = element ? scrollerFor(element, across) : mainScroller(across);
  if (!box) return null;
  const position = () => (across ? box.scrollLeft : box.scrollTop);
  const before = position();
  const pageSize = across ? box.clientWidth : box.clientHeight;
  const step = direction === 'top' || direction === 'bottom' ? box.scrollHeight : 0.85 * pageSize;
  const distance = /^(up|left|top)$/.test(direction) ? -step : step;
  box.scrollBy({ [across ? 'left' : 'top']: distance, behavior: 'instant' });
  return { moved: position() !== before, percent: Math.round((100 * Math.abs(position())) / scrollRange(box, across)) };
}
