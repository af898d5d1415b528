// Recognizes a list that the page draws itself, and the options in it, by ARIA or else by their shape.

import { allElements, elementsIn, encloses, hasBox, isSeen, selfAndAncestors } from './dom.js';
import { nameOf, textOf } from './names.js';
import { zoneOf } from './regions.js';
import { hasPointerCursor, roleOf } from './roles.js';
import { hasPointerListener } from './tracker-client.js';

const DECLARED_DROPDOWNS =
  '[role=combobox], [role=listbox], [aria-haspopup]:not([aria-haspopup=false]), [aria-autocomplete]:not([aria-autocomplete=none])';
export const OPTION_ROLES =
  '[role=option], [role=menuitem], [role=menuitemradio], [role=menuitemcheckbox], [role=treeitem]';
const ITEM_TAGS = 'a, li, button, label, [aria-selected], [data-value]';

/** @param {Element} element */
export function isFloating(element) {
  return /absolute|fixed/.test(getComputedStyle(element).position);
}

/** The menu, shown or not, in or just after a control that has no ARIA. @param {Element} element */
export function attachedMenuOf(element) {
  const hasItems = (/** @type {Element | null} */ box) =>
    box !== null && new Set(elementsIn(box).map((child) => child.localName)).size < box.childElementCount;
  const isMenu = (/** @type {Element | null} */ box) =>
    box !== null &&
    !box.matches('select, script, style, template, svg, form, dialog') &&
    [box, box.firstElementChild, box.lastElementChild].some(hasItems) &&
    zoneOf(box, roleOf(box), 'text') !== 'message' &&
    /\S/.test(box.textContent ?? '') &&
    (isFloating(box) || !box.checkVisibility());
  return [...elementsIn(element), element.nextElementSibling].find(isMenu) ?? null;
}

/** @param {Element} element */
function looksLikeDropdown(element) {
  const menu = attachedMenuOf(element);
  if (!menu || element.matches('a[href]:not([href^="#"]), body, html')) return false;
  // A click on one of these does something, whatever follows it.
  if (element instanceof HTMLButtonElement && element.form && element.type !== 'button') return false;
  // What is hidden after a button is more often what it leads to, unless it is a list or lies over the page.
  if (element.localName === 'button' && !menu.matches('ul, menu') && !isFloating(menu)) return false;
  return (
    element.matches('button, input, [tabindex]') ||
    hasPointerListener(element) ||
    hasPointerCursor(getComputedStyle(element))
  );
}

/** The dropdown that the element is, holds, or is a part of. @param {Element} element @returns {Element | null} */
export function dropdownOf(element) {
  const control = element instanceof HTMLLabelElement ? (element.control ?? element) : element;
  if (control.matches(DECLARED_DROPDOWNS)) return control;
  const inside = allElements().filter((at) => at.matches(DECLARED_DROPDOWNS) && encloses(control, at) && hasBox(at));
  if (inside.length > 0) return inside.length === 1 ? (inside[0] ?? null) : control;
  const around = [...selfAndAncestors(control).take(control.matches('a[href], button') ? 1 : 3)];
  const isOwn = (/** @type {Element} */ at) => attachedMenuOf(at)?.parentElement === at;
  const shaped = around.filter(looksLikeDropdown);
  // A field that turns the browser's suggestions off may well have its own.
  const suggests = control.matches('input[autocomplete=off]:is([type=text], [type=search], :not([type]))');
  const found = around.find((at) => at.matches(DECLARED_DROPDOWNS)) ?? shaped.find(isOwn) ?? shaped[0];
  return found ?? (suggests ? control : null);
}

/** The dropdown that a text is in, or is the caption of. @param {Element} text */
export function dropdownNear(text) {
  const next = text.nextElementSibling;
  return dropdownOf(text) ?? (next && dropdownOf(next));
}

/** The smallest box around a text that could be clicked as one item. @param {Element} holder @param {Element} menu */
function itemAround(holder, menu) {
  const path = [...selfAndAncestors(holder)];
  const inMenu = path.slice(0, Math.max(1, path.indexOf(menu)));
  const isBlock = (/** @type {Element} */ box) => !getComputedStyle(box).display.startsWith('inline');
  return inMenu.find((box) => box.matches(ITEM_TAGS)) ?? inMenu.find(isBlock) ?? holder;
}

/** @param {Element} element */
function hasOwnText(element) {
  return [...element.childNodes].some((node) => node instanceof Text && /\S/.test(node.data));
}

/** @param {Element[]} menus */
export function optionsIn(menus) {
  if (menus.length === 0) return [];
  const elements = allElements();
  return menus.flatMap((menu) => {
    const inside = elements.filter((element) => element !== menu && encloses(menu, element));
    // A virtual list may keep its roles in a box of no size, for screen readers, and show plain items.
    const declared = inside.filter((element) => element.matches(OPTION_ROLES) && isSeen(element));
    if (declared.length > 0 || menu.matches('[role=listbox]:empty')) return declared;
    return [...new Set(inside.filter((at) => hasOwnText(at) && isSeen(at)).map((at) => itemAround(at, menu)))];
  });
}

/** What an agent might call an option, its label first. @param {Element} option */
export function spellingsOfOption(option) {
  const attributes = ['value', 'data-value', 'title'].map((name) => option.getAttribute(name) ?? '');
  // Of an option with a description, the title alone will do.
  const title = [...option.querySelectorAll('*')].find(hasOwnText);
  return [nameOf(option, 'option'), textOf(option), ...attributes, title ? textOf(title) : ''].filter(Boolean);
}
