// One `select` in a list that the page draws itself: where its menu is, whether it is open, and the search for an option.

import { allElements, encloses, focusedElement, hasBox, isSeen, parentOf, selfAndAncestors } from './dom.js';
import { attachedMenuOf, isFloating, OPTION_ROLES, optionsIn, spellingsOfOption } from './dropdowns.js';
import { matchOption, noSuchOption } from './fields.js';
import { describe } from './refs.js';
import { Refusal } from './refusal.js';
import { DIALOGS, TEXT_FIELDS } from './roles.js';
import { nextFrame } from './settle.js';
import { isDisabled } from './states.js';

/** @import { Menu, Sweep } from '../shared/core-types.js' */

/** One call scrolls for this long, so that the core can end the step between calls. */
const SWEEP_MS = 1000;

/**
 * @typedef {object} Choosing
 * @property {Element} widget
 * @property {WeakSet<Element>} shownBefore
 * @property {Element | null} attachedBefore a menu in the page's flow is known only while it is hidden
 * @property {Element[]} menus in which options were last looked for
 * @property {Set<string>} labels of the options seen so far
 */

/** @type {Choosing | null} */
let choosing = null;

/** @param {Element} element */
function isDisplayed(element) {
  return element.checkVisibility({ visibilityProperty: true, opacityProperty: true }) && element.clientHeight > 1;
}

/** @param {Element} widget */
export function beginChoosing(widget) {
  const shownBefore = new WeakSet(allElements().filter(isDisplayed));
  choosing = { widget, shownBefore, attachedBefore: attachedMenuOf(widget), menus: [], labels: new Set() };
}

export function endChoosing() {
  choosing = null;
}

function currentChoosing() {
  if (!choosing) throw new Refusal({ kind: 'removed' });
  return choosing;
}

/** The widget, or the part of it that has the attribute. @param {Element} widget @param {string} selector */
function partWith(widget, selector) {
  return widget.matches(selector) ? widget : widget.querySelector(selector);
}

/** Whether its options are always shown. @param {Element} widget */
function isListBox(widget) {
  return widget.matches('[role=listbox]:not([aria-expanded])');
}

/** The lists that the widget says are its own, shown or not. @param {Element} widget */
function declaredMenus(widget) {
  if (isListBox(widget)) return [widget];
  const owner = partWith(widget, '[aria-controls], [aria-owns]');
  const ids = `${owner?.getAttribute('aria-controls') ?? ''} ${owner?.getAttribute('aria-owns') ?? ''}`.split(/\s+/);
  const root = /** @type {Document | ShadowRoot} */ (widget.getRootNode());
  return [...new Set(ids)].flatMap((id) => root.getElementById(id) ?? []);
}

/** The box that shows a list: itself, or the popup around one that is only there for screen readers. @param {Element} list @param {Element} widget */
function shownBoxOf(list, widget) {
  if (isSeen(list)) return [list];
  const around = parentOf(list);
  return list.checkVisibility() && around && !encloses(around, widget) && isSeen(around) ? [around] : [];
}

/** @param {Choosing} state @returns {Element[]} */
function openMenus({ widget, shownBefore, attachedBefore }) {
  const declared = declaredMenus(widget);
  const shown = declared.flatMap((list) => shownBoxOf(list, widget));
  const attached = attachedMenuOf(widget);
  if (shown.length > 0) return shown;
  if (attached && isSeen(attached)) return [attached];
  if (declared.some((list) => list.matches('[role=listbox], [role=menu]'))) return [];

  const elements = allElements();
  const fresh = new Set(elements.filter((at) => !shownBefore.has(at) && isDisplayed(at) && !encloses(at, widget)));
  const outermost = [...fresh].filter((at) => !selfAndAncestors(parentOf(at)).some((around) => fresh.has(around)));
  const isExpanded = partWith(widget, '[aria-expanded=true]') !== null;
  const withRoles = elements.filter(
    (at) => at.matches(OPTION_ROLES) && (fresh.has(at) || isExpanded || encloses(widget, at)) && isSeen(at),
  );
  const news = withRoles.filter((option) => fresh.has(option));
  const listOf = (/** @type {Element} */ option) =>
    selfAndAncestors(option).find((at) => at.matches('[role=listbox], [role=menu], [role=tree]')) ?? parentOf(option);
  const ofOpenList = news.length > 0 ? news : withRoles.filter((option) => option.matches('[role=option]'));
  if (ofOpenList.length > 0) return [...new Set(ofOpenList.flatMap((option) => listOf(option) ?? []))];
  // What has appeared over the page, and not a chip in the widget or a message beside it.
  const isOver = (/** @type {Element} */ box) =>
    selfAndAncestors(box).some((around) => !encloses(around, widget) && isFloating(around));
  const over = outermost.filter((box) => /\S/.test(box.textContent ?? '') && isOver(box) && isSeen(box));
  return over.length === 0 && attachedBefore && isSeen(attachedBefore) ? [attachedBefore] : over;
}

/** The field that filters the options. @param {Element} widget @param {Element[]} menus */
function searchFieldOf(widget, menus) {
  const focused = focusedElement();
  const popups = menus.map(
    (menu) => selfAndAncestors(menu).find((at) => isFloating(at) && !encloses(at, widget)) ?? menu,
  );
  const holders = [widget, ...popups];
  const fields = holders.flatMap((holder) => [holder, ...holder.querySelectorAll('input')]);
  if (focused && holders.some((holder) => encloses(holder, focused))) fields.unshift(focused);
  return fields.find((field) => field.matches(TEXT_FIELDS) && field.matches(':read-write') && hasBox(field)) ?? null;
}

/** Whether the option is marked, or the widget shows it as its value. @param {Choosing} state @param {Element} option */
function isChosen({ widget, menus }, option) {
  if (option.matches('[aria-selected=true], [aria-checked=true]') || option.querySelector(':checked')) return true;
  const isOwn = (/** @type {Element} */ box) => box.querySelectorAll('input, [role=combobox]').length <= 1;
  const face = [...selfAndAncestors(widget).take(widget.matches('input') ? 4 : 1)].findLast(isOwn);
  const isChip = (/** @type {Element} */ at) =>
    at.textContent === option.textContent && !menus.some((menu) => encloses(menu, at)) && isSeen(at);
  return [...(face?.querySelectorAll('*') ?? [])].some(isChip);
}

/** @param {Choosing} state @param {Element[]} options @param {string} label */
function findAmong(state, options, label) {
  const option = matchOption(options, spellingsOfOption, label);
  if (!option) return null;
  const { cursor } = getComputedStyle(option);
  if (isDisabled(option) || cursor === 'not-allowed')
    throw new Refusal({ kind: 'option_disabled', label: spellingsOfOption(option)[0] ?? label });
  return { control: describe(option), label: spellingsOfOption(option)[0] ?? label, chosen: isChosen(state, option) };
}

/** @param {Choosing} state @param {Element[]} options */
function noteLabels({ labels }, options) {
  for (const option of options) {
    // "No results" is a text in the menu too, but takes no click.
    if (option.matches(`${OPTION_ROLES}, a, li, [aria-selected]`) || options.length > 1)
      labels.add(spellingsOfOption(option)[0] ?? '');
  }
}

/** @param {string | null} label @returns {Menu} */
export function inspectMenu(label) {
  const state = currentChoosing();
  const { widget } = state;
  // What appears once an option has been clicked, such as a dialog, is not the menu.
  const menus = label === null || !widget.isConnected ? state.menus.filter(isSeen) : openMenus(state);
  if (menus.length > 0) state.menus = menus;
  const options = optionsIn(menus);
  const says = partWith(widget, '[aria-expanded]')?.getAttribute('aria-expanded');
  const open = widget.isConnected && (says === 'true' || (says !== 'false' && menus.length > 0));
  const search = searchFieldOf(widget, menus);
  const box = options[0] && scrollerOfOptions(options[0], widget);
  noteLabels(state, options);
  return {
    open,
    closes: !isListBox(widget),
    hasOptions: options.length > 0,
    hasMore: box !== undefined && box.scrollTop + box.clientHeight < box.scrollHeight - 4,
    option: label === null ? null : findAmong(state, options, label),
    search: search && describe(search),
    // Unless the menu says that it is one, the key may go on to close a dialog around it.
    takesEscape: says === 'true' || !selfAndAncestors(widget).some((around) => around.matches(DIALOGS)),
    multiple: menus.some((menu) => partWith(menu, '[aria-multiselectable=true]')),
  };
}

/** The box that scrolls the options. A virtual list often hides its overflow, and draws a scroll bar. @param {Element} option @param {Element} widget */
function scrollerOfOptions(option, widget) {
  return selfAndAncestors(parentOf(option)).find(
    (box) =>
      (box === widget || !encloses(box, widget)) &&
      box.scrollHeight > box.clientHeight + 4 &&
      /auto|scroll|hidden/.test(getComputedStyle(box).overflowY),
  );
}

/** Scrolls through a list that draws only the options in view. @param {string} label @param {boolean} fromTop @returns {Promise<Sweep>} */
export async function sweepMenu(label, fromTop) {
  const state = currentChoosing();
  const deadline = performance.now() + SWEEP_MS;
  const menus = openMenus(state);
  let options = optionsIn(menus);
  const box = options[0] && scrollerOfOptions(options[0], state.widget);
  if (!box) return 'ended';
  const drawn = () => menus.map((menu) => menu.textContent).join();
  for (let first = fromTop; performance.now() < deadline; first = false) {
    const [before, text] = [box.scrollTop, drawn()];
    // The last option that is drawn goes to the top, so none is passed over.
    const last = Math.max(...options.map((option) => option.getBoundingClientRect().top));
    const step = Math.max(last - box.getBoundingClientRect().top, box.clientHeight / 2);
    box.scrollTo({ top: first ? 0 : before + step, behavior: 'instant' });
    const moved = Math.abs(box.scrollTop - before) >= 1;
    if (!moved && !first) return 'ended';
    for (let frames = 0; moved && frames < 4 && drawn() === text; frames++) await nextFrame();
    options = optionsIn(menus);
    noteLabels(state, options);
    if (matchOption(options, spellingsOfOption, label)) return 'found';
  }
  return 'unfinished';
}

/** @param {string} label @param {boolean} complete all of the list was seen @returns {never} */
export function refuseOption(label, complete) {
  throw noSuchOption([...currentChoosing().labels], label, complete);
}

export function blurWidget() {
  /** @type {HTMLElement | null} */ (focusedElement())?.blur();
}
