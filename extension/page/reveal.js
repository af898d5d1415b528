// Content that a page keeps transparent until it is scrolled to.

import { zoneOf } from './regions.js';
import { noteUnwatchedReading } from './unwatched.js';

/** Pages start the fade when the top of the content is about this far down the viewport. */
const REVEAL_LINE = 0.75;
const LOWEST_SECTION = 48;
const SHORTEST_PASSAGE = 40;

/** Whether a transparent element is a part of the page's flow that has yet to come into view. @param {Element} element @param {CSSStyleDeclaration} style */
export function awaitsScroll(element, style) {
  if (/absolute|fixed/.test(style.position) || style.visibility !== 'visible') return false;
  if (/^(inline|contents|table-)/.test(style.display)) return false;
  noteUnwatchedReading();
  const { top, bottom, width, height } = element.getBoundingClientRect();
  if (width <= 1 || height <= 1 || (top < REVEAL_LINE * innerHeight && bottom > 0)) return false;
  if (bottom <= innerHeight && bottom > 0 && document.documentElement.scrollHeight <= innerHeight) return false;
  // A slide that is not in front, or a message that waits for its occasion.
  if (element.getAttribute('aria-hidden') === 'true' || (height < LOWEST_SECTION && element.closest('form')))
    return false;
  if (zoneOf(element, element.getAttribute('role') ?? '', 'text') === 'message') return false;
  // The buttons that come with the pointer are transparent too, but small.
  return isSection(element) || /^(p|h[1-6])$/.test(element.localName);
}

/** @param {Element} element */
function isSection(element) {
  const isLong = (element.textContent ?? '').trim().length >= SHORTEST_PASSAGE;
  return isLong || element.localName === 'section' || element.getBoundingClientRect().height >= LOWEST_SECTION;
}

/** Whether its style shows that a fade is prepared. Text that is merely hidden has no such sign. @param {Element} element @param {CSSStyleDeclaration} style */
export function isSetToFadeIn(element, style) {
  const fades = /opacity|all/.test(style.transitionProperty) && /[1-9]/.test(style.transitionDuration);
  const isOffset = style.transform !== 'none' || style.translate !== 'none';
  const isAnimated = fades || style.animationName !== 'none' || style.willChange.includes('opacity');
  // A short line that only fades is as likely to be a status that waits for its occasion.
  return isOffset || (isAnimated && isSection(element));
}
