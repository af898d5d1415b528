// Keeps the panel still under the pointer. What the pointer is on stays where it is while the rest changes around it,
// and a button that has just appeared or moved ignores clicks.

import { ARMING_MS } from '../shared/arming.js';
import { byId, make } from './dom.js';

/** What must not move while the pointer is on it. A gap stands for something that has gone from under it. */
const HELD_STILL = 'button, select, input, .driven, .pointing, .gap';
/** The layout closes up once the pointer has rested this long on nothing. */
const SETTLE_MS = 800;

/** When each shown button appeared, where it is, and since when. @type {WeakMap<Element, { shownAt: number, place: string, placedAt: number }>} */
const sightings = new WeakMap();
let pressedAt = 0;
/** @type {{ x: number, y: number } | null} */
let pointer = null;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let settleTimer;
let isShifted = false;

const underPointer = () => pointer && document.elementFromPoint(pointer.x, pointer.y);

function noteButtons() {
  const now = performance.now();
  for (const button of document.querySelectorAll('button')) {
    const { left, top, width } = button.getBoundingClientRect();
    // The owner's own scrolling is no surprise.
    const place = [left, top + (button.closest('.scrolls')?.scrollTop ?? 0)].map(Math.round).join();
    const before = sightings.get(button);
    if (width === 0) sightings.delete(button);
    else if (before?.place !== place) sightings.set(button, { shownAt: before?.shownAt ?? now, place, placedAt: now });
  }
}

/** @param {MouseEvent} event */
function guardClick(event) {
  const button = /** @type {Element} */ (event.target).closest('button');
  if (!button || !event.isTrusted) return;
  const seen = sightings.get(button);
  const byKey = event.detail === 0;
  if (seen && (byKey ? event.timeStamp - seen.shownAt : pressedAt - seen.placedAt) > ARMING_MS) return;
  // Enter in a form's field clicks its button too, and that is no slip of the hand.
  if (byKey && document.activeElement !== button) return;
  event.preventDefault();
  event.stopPropagation();
}

/** In Full view a picture fills the room that is left, so it would change size with whatever comes and goes. */
function keepPictureSize() {
  const frame = underPointer()?.closest('.single .frame');
  if (!(frame instanceof HTMLElement) || frame.style.height) return;
  frame.style.height = `${frame.getBoundingClientRect().height}px`;
  isShifted = true;
}

function releasePictures() {
  for (const frame of document.querySelectorAll('.frame')) frame.removeAttribute('style');
}

/** The requests and banners that are up. */
const notices = () => [...document.querySelectorAll('.need, .note:not([hidden])')];

/** @param {Element[]} gaps */
function closeUp(gaps) {
  for (const gap of gaps) gap.remove();
  for (const content of document.querySelectorAll('.shifts')) content.removeAttribute('style');
  byId('needs').removeAttribute('style');
}

/** Makes a change to the page. @param {() => void} change */
export function holdStill(change) {
  const anchor = underPointer()?.closest(HELD_STILL);
  const before = anchor?.getBoundingClientRect();
  const item = anchor?.closest('.card, .note, li');
  const [itemTop, content] = [item?.getBoundingClientRect().top, anchor?.closest('.shifts')];
  const restTop = byId('rest').getBoundingClientRect().top;
  const known = notices();
  const staleGaps = [...document.querySelectorAll('.gap')].filter((gap) => gap !== anchor);
  keepPictureSize();
  change();
  // What was kept for the pointer's earlier places would hide what is new.
  if (notices().some((notice) => !known.includes(notice))) closeUp(staleGaps);
  if (before && content instanceof HTMLElement) {
    const gap = item && !item.isConnected ? content.querySelector('.gap') : null;
    // What needs the owner may grow down to the pointer, and scrolls if it needs more.
    const room = Math.max(before.top - 4, restTop) - byId('needs').getBoundingClientRect().top;
    if (content.id === 'content') byId('needs').style.setProperty('--room', `${room}px`);
    if (gap) shift(content, (itemTop ?? 0) - gap.getBoundingClientRect().top);
    else if (anchor?.checkVisibility()) shift(content, before.top - anchor.getBoundingClientRect().top);
    else if (item?.checkVisibility()) shift(content, (itemTop ?? 0) - item.getBoundingClientRect().top);
    isShifted = true;
  }
  noteButtons();
}

/** @param {HTMLElement} content @param {number} by */
function shift(content, by) {
  if (by !== 0) content.style.marginTop = `${(Number.parseFloat(content.style.marginTop) || 0) + by}px`;
}

/** Removes an element. If the pointer is on it, a gap keeps the next one from sliding there. @param {HTMLElement} element */
export function removeSteadily(element) {
  if (!element.contains(underPointer())) return element.remove();
  for (const gap of document.querySelectorAll('.gap')) gap.remove();
  const gap = make(element.localName === 'li' ? 'li' : 'div', { className: 'gap', ariaHidden: 'true' });
  gap.style.height = `${element.getBoundingClientRect().height}px`;
  element.replaceWith(gap);
  isShifted = true;
}

/** Closes the gaps, and puts everything where it belongs. */
export function settle() {
  if (!isShifted) return;
  isShifted = false;
  closeUp([...document.querySelectorAll('.gap')]);
  releasePictures();
  noteButtons();
}

function settleOnceAtRest() {
  clearTimeout(settleTimer);
  settleTimer = setTimeout(() => underPointer()?.closest(HELD_STILL) || settle(), SETTLE_MS);
}

export function startHoldingStill() {
  const notePointer = (/** @type {PointerEvent} */ { x, y }) => {
    pointer = { x, y };
    keepPictureSize();
    settleOnceAtRest();
  };
  const notePress = (/** @type {PointerEvent} */ event) => {
    notePointer(event);
    pressedAt = event.timeStamp;
  };
  // The rest of a double click on a button that has gone would select the text nearest to it.
  let beganOnButton = false;
  const guardSelection = (/** @type {MouseEvent} */ event) => {
    if (event.detail < 2) beganOnButton = /** @type {Element} */ (event.target).closest('button') !== null;
    else if (beganOnButton) event.preventDefault();
  };
  addEventListener('mousedown', guardSelection, true);
  addEventListener('pointermove', notePointer, true);
  addEventListener('pointerdown', notePress, true);
  addEventListener('click', guardClick, true);
  addEventListener('wheel', (event) => event.target instanceof Element && !event.target.closest('.driven') && settle());
  addEventListener('resize', () => {
    releasePictures();
    noteButtons();
  });
  document.documentElement.addEventListener('pointerleave', () => {
    pointer = null;
    settle();
  });
  noteButtons();
}
