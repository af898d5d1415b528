// Finds what only a real wheel can scroll, and tells whether one did.

import { hitAt } from './aim.js';
import { allElements, isSeen, selfAndAncestors } from './dom.js';
import { drawnEditorOf } from './drawn-editors.js';
import { describe } from './refs.js';
import { canScroll, isAcross, mainScroller, scrollerFor, scrollRange } from './scrolling.js';
import { nextFrame } from './settle.js';

/** @import { Direction, ScrollPlan } from '../shared/core-types.js' */

/** A page that is one large frame or box often overflows by its margins. */
const SLACK_PIXELS = 60;
const MOST_WATCHED = 500;
const FRAMES_TO_ANSWER = 12;

/** @type {{ box: Element, before: string, event: Event | null, taken: boolean } | null} */
let wheeling = null;

/** Whether there may be more than it shows, though it has no scroll bar. @param {Element} box @param {boolean} across */
function hidesMore(box, across) {
  if (box.matches('canvas, [onwheel]')) return true;
  if (box.clientHeight < 40 || !/hidden|clip/.test(getComputedStyle(box)[across ? 'overflowX' : 'overflowY']))
    return false;
  // Content that is moved by a transform leaves no range at its end.
  const edge = across ? 'left' : 'top';
  const start = box.firstElementChild?.getBoundingClientRect()[edge] ?? Number.POSITIVE_INFINITY;
  return scrollRange(box, across) > 4 || start < box.getBoundingClientRect()[edge] - 4;
}

/** The share of the viewport that a box takes. @param {Element} box */
function shareOf(box) {
  return (box.clientWidth * box.clientHeight) / (innerWidth * innerHeight);
}

/** @param {Element[]} boxes */
function largestSeen(boxes) {
  return boxes.filter(isSeen).sort((one, other) => shareOf(other) - shareOf(one))[0];
}

/** @param {Element} box @param {boolean} clipped @param {boolean} across @returns {ScrollPlan} */
function planFor(box, clipped, across) {
  if (box.matches('iframe, frame')) return { by: 'frame', holder: describe(box) };
  const size = across ? Math.min(box.clientWidth, innerWidth) : Math.min(box.clientHeight, innerHeight);
  return { by: 'wheel', box: describe(box), pixels: 0.85 * (size || innerHeight), clipped };
}

/** @param {Element | null} element @param {Direction} direction @returns {ScrollPlan} */
export function planScroll(element, direction) {
  const across = isAcross(direction);
  if (element) {
    const start = drawnEditorOf(element)?.sheet ?? element;
    const scroller = scrollerFor(element, across);
    if (scroller && element.contains(scroller)) return { by: 'script' };
    // A table or a list may be named by the wrapper of the box that scrolls.
    const fills = (/** @type {Element} */ at) => at.clientHeight > element.clientHeight / 2 && hidesMore(at, across);
    const box =
      largestSeen([...element.querySelectorAll('*')].filter(fills)) ??
      selfAndAncestors(start).find((around) => around === scroller || hidesMore(around, across));
    return box && box === scroller ? { by: 'script' } : planFor(box ?? element, box !== undefined, across);
  }
  const main = mainScroller(across);
  const isPage = main === document.scrollingElement;
  if (main && isPage && scrollRange(main, across) > SLACK_PIXELS) return { by: 'script' };
  const others = allElements().filter(
    (box) => box.matches('iframe, frame') || (box !== main && hidesMore(box, across)),
  );
  const box = largestSeen(others.filter((other) => !main || isPage || !other.contains(main)));
  const toBeat = !main ? 0 : isPage ? 0.5 : shareOf(main);
  if (box && shareOf(box) > toBeat) return planFor(box, true, across);
  if (main) return { by: 'script' };
  const middle = hitAt({ x: innerWidth / 2, y: innerHeight / 2 });
  return middle ? planFor(middle, false, across) : { by: 'script' };
}

/** The box or frame that holds most of the page, with more in it than a picture would show. */
export function innerScroller() {
  const holdsMore = (/** @type {Element} */ box) =>
    box !== document.scrollingElement && shareOf(box) > 0.3 && (box.matches('iframe, frame') || canScroll(box, false));
  return largestSeen(allElements().filter(holdsMore));
}

/** @param {Element} box */
function appearanceOf(box) {
  const places = box
    .querySelectorAll('*')
    .values()
    .take(MOST_WATCHED)
    .map((element) => element.getBoundingClientRect())
    .map(({ x, y }) => `${Math.round(x)},${Math.round(y)}`);
  return `${[...places]} ${box.textContent?.slice(0, 100_000)}`;
}

/** What no script takes is scrolled exactly, and at once, by `scrollBox`. @param {Event} event */
function holdBackWheel(event) {
  if (!wheeling) return;
  wheeling.taken = event.defaultPrevented;
  wheeling.event = null;
  event.preventDefault();
}

/** @param {Event} event */
function noteWheel(event) {
  if (wheeling) wheeling.event = event;
}

/** @param {Element} box */
export function watchWheel(box) {
  const watched = hidesMore(box, false) || hidesMore(box, true) ? box : document.documentElement;
  wheeling = { box: watched, before: appearanceOf(watched), event: null, taken: false };
  addEventListener('wheel', noteWheel, { capture: true, passive: true });
  addEventListener('wheel', holdBackWheel, { passive: false });
}

export function stopWatchingWheel() {
  wheeling = null;
  removeEventListener('wheel', noteWheel, true);
  removeEventListener('wheel', holdBackWheel);
}

/** Whether anything has moved since `watchWheel`. A canvas shows nothing of that, so it counts if it took the event. */
export async function wheelMoved() {
  const state = wheeling;
  let moved = false;
  for (let frames = 0; state && !moved && frames < FRAMES_TO_ANSWER; frames++) {
    await nextFrame();
    const taken = state.taken || state.event?.defaultPrevented === true;
    moved = appearanceOf(state.box) !== state.before || (taken && state.box.matches('canvas'));
  }
  stopWatchingWheel();
  return moved;
}
