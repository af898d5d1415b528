// Scrolls the page, or the box around an element.

import { allElements, isSeen, selfAndAncestors } from './dom.js';
import { openModal } from './snapshot.js';

/** @import { Direction } from '../shared/core-types.js' */

/** @param {Element} box @param {boolean} across */
function scrollRange(box, across) {
  return across ? box.scrollWidth - box.clientWidth : box.scrollHeight - box.clientHeight;
}

/** @param {Element} box @param {boolean} across */
function canScroll(box, across) {
  if (scrollRange(box, across) <= 1) return false;
  if (box === document.scrollingElement) return true;
  if (box === document.body && getComputedStyle(document.documentElement).overflow === 'visible') return false;
  return /auto|scroll/.test(getComputedStyle(box)[across ? 'overflowX' : 'overflowY']);
}

/** In an application, the page itself often stands still and its largest box scrolls. @param {boolean} across */
function mainScroller(across) {
  const [page, modal] = [document.scrollingElement, openModal()];
  if (page && !modal && canScroll(page, across)) return page;
  const boxes = allElements().filter((box) => canScroll(box, across) && isSeen(box));
  const inModal = boxes.filter((box) => modal?.contains(box));
  const area = (/** @type {Element} */ box) => box.clientWidth * box.clientHeight;
  return (inModal.length > 0 ? inModal : boxes).sort((one, other) => area(other) - area(one))[0];
}

/** @param {Element | null} element @param {Direction} direction */
export function scrollBox(element, direction) {
  const across = direction === 'left' || direction === 'right';
  const box = element ? selfAndAncestors(element).find((around) => canScroll(around, across)) : mainScroller(across);
  if (!box) return null;
  const position = () => (across ? box.scrollLeft : box.scrollTop);
  const before = position();
  const pageSize = across ? box.clientWidth : box.clientHeight;
  const step = direction === 'top' || direction === 'bottom' ? box.scrollHeight : 0.85 * pageSize;
  const distance = /^(up|left|top)$/.test(direction) ? -step : step;
  box.scrollBy({ [across ? 'left' : 'top']: distance, behavior: 'instant' });
  return { moved: position() !== before, percent: Math.round((100 * Math.abs(position())) / scrollRange(box, across)) };
}
