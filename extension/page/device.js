// The device as the page finds it, and how the page fits it.

import { sendToTracker } from '../shared/tracker-events.js';
import { truncate } from './cuts.js';
import { allElements, isSeen, parentOf, selfAndAncestors } from './dom.js';
import { ownShownText } from './shown-text.js';
import { measureViewport } from './viewport.js';

/** @import { Device, Layout } from '../shared/core-types.js' */

const MOST_OVERFLOWING = 3;

/** @returns {Device} */
export function readDevice() {
  const { width, height, density } = measureViewport();
  const shrink = density / devicePixelRatio;
  return {
    width: Math.round(width * shrink),
    height: Math.round(height * shrink),
    scale: devicePixelRatio,
    mobile: navigator.maxTouchPoints > 0 && navigator.userAgent.includes('Mobile'),
    dark: matchMedia('(prefers-color-scheme: dark)').matches,
    locale: navigator.language,
    timezone: Intl.DateTimeFormat().resolvedOptions().timeZone,
    located: sendToTracker('hasLocation'),
    offline: !navigator.onLine,
    layout: readLayout(),
  };
}

/** @returns {Layout} */
function readLayout() {
  const { clientWidth: width, scrollWidth: contentWidth } = document.scrollingElement ?? document.documentElement;
  const overflowing = contentWidth > width + 1 ? findOverflowing(width) : [];
  return { width, contentWidth, overflowing };
}

/** The outermost boxes that reach past `width`, or else the texts that do. @param {number} width */
function findOverflowing(width) {
  const rightOf = (/** @type {Element} */ element) => {
    const range = new Range();
    range.selectNodeContents(element);
    const ownText = element.childElementCount === 0 && !clips(element) ? range.getBoundingClientRect().right : 0;
    return Math.round(Math.max(element.getBoundingClientRect().right, ownText) + scrollX);
  };
  const wide = new Set(allElements().filter((element) => rightOf(element) > width + 1));
  const isCause = (/** @type {Element} */ element) => {
    const parent = parentOf(element);
    return !(parent && wide.has(parent)) && !selfAndAncestors(parent).some(clips) && isSeen(element);
  };
  const causes = [...wide].filter(isCause).map((element) => ({ element, right: rightOf(element) }));
  return causes
    .sort((one, other) => other.right - one.right)
    .slice(0, MOST_OVERFLOWING)
    .map(({ element, right }) => ({
      selector: truncate(selectorOf(element), 60),
      text: truncate(
        ownShownText(element, () => false),
        40,
      ),
      right,
    }));
}

/** @param {Element} element */
function clips(element) {
  return !element.matches('html, body') && getComputedStyle(element).overflowX !== 'visible';
}

/** @param {Element} element */
function selectorOf(element) {
  const id = element.getAttribute('id');
  return [element.localName + (id ? `#${id}` : ''), ...[...element.classList].slice(0, 2)].join('.');
}
