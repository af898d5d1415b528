// Finds elements by CSS, text, label or role, among those that a person could see.

import {
  allElements,
  childrenOf,
  collapseSpaces,
  encloses,
  hasBox,
  isSeen,
  liveRoots,
  ownElements,
  selfAndAncestors,
} from './dom.js';
import { labelsOf, nameOf } from './names.js';
import { Refusal } from './refusal.js';
import { CONTROL_ROLES, roleOf, shownRoleOf } from './roles.js';
import { openModal } from './snapshot.js';
import { updateListeners } from './tracker-client.js';

/** @import { Query } from '../shared/core-types.js' */

/**
 * The candidates whose text is `wanted`; failing that and unless `exact`, those whose text contains it.
 * @param {Element[]} candidates
 * @param {(element: Element) => string} textFor
 * @param {string} wanted
 * @param {boolean} exact
 */
function byText(candidates, textFor, wanted, exact) {
  const fold = (/** @type {string} */ text) => text.toLowerCase().replace(/[‘’]/g, "'").replace(/[“”]/g, '"');
  const needle = collapseSpaces(wanted);
  const near = candidates.filter((element) => fold(textFor(element)).includes(fold(needle)));
  return exact ? near.filter((element) => textFor(element) === needle) : near;
}

/** @param {Element[]} elements in document order @param {string} text @param {boolean} exact */
function innermostWithText(elements, text, exact) {
  const limit = text.length + 2000;
  /** @type {Map<Node, string>} */
  const texts = new Map();
  /** @param {Element} element @returns {string} */
  const shownText = (element) => {
    let shown = texts.get(element);
    if (shown !== undefined) return shown;
    const isInputButton = element.matches('input[type=submit], input[type=button], input[type=reset]');
    shown = isInputButton ? nameOf(element, 'button') : '';
    const rendered = element.checkVisibility() || getComputedStyle(element).display === 'contents';
    const showsChildren = rendered && !element.matches('textarea, select, script, style');
    for (const child of showsChildren ? childrenOf(element) : []) {
      if (child instanceof Text) shown += child.data;
      // A long child has matched already, if it matches at all.
      else if (child instanceof Element) shown += shownText(child).length > limit ? '\0' : shownText(child);
    }
    texts.set(element, shown);
    return shown;
  };
  // From the leaves up, so that deep nesting needs no deep stack.
  for (const element of elements.toReversed()) shownText(element);
  const matches = byText(elements, (element) => collapseSpaces(shownText(element)), text, exact);
  const outer = new Set(matches.flatMap((match) => [...selfAndAncestors(match).drop(1)]));
  const innermost = matches.filter((match) => !outer.has(match));
  const whole = innermost.filter((match) => collapseSpaces(shownText(match)).length === collapseSpaces(text).length);
  return whole.some(isReachable) ? whole : innermost;
}

/** @param {Query} query @param {Element[]} elements */
function matching(query, elements) {
  if (query.by === 'css') {
    try {
      const found = new Set(liveRoots().flatMap((root) => [...root.querySelectorAll(query.selector)]));
      return elements.filter((element) => found.has(element));
    } catch {
      throw new Refusal({ kind: 'bad_selector' });
    }
  }
  if (query.by === 'role') {
    const hasRole = (/** @type {Element} */ element) =>
      (query.role === 'clickable' ? shownRoleOf : roleOf)(element) === query.role;
    const candidates = elements.filter(hasRole).filter(isReachable);
    if (query.name === null) return candidates;
    const named = (/** @type {boolean} */ exact) =>
      byText(candidates, (element) => nameOf(element, query.role), query.name ?? '', exact);
    const near = named(false);
    const whole = near.filter(
      (element) => nameOf(element, query.role).length === collapseSpaces(query.name ?? '').length,
    );
    return [named(true), whole].find((found) => found.length > 0) ?? near;
  }
  const withText = query.by === 'text' ? innermostWithText(elements, query.text, query.exact) : [];
  // A snapshot prints names too, so text that is nowhere on the page may be a label.
  if (withText.length > 0) return withText;
  const labelled = elements.filter(
    (element) => labelsOf(element).length > 0 || element.matches('[aria-label], [aria-labelledby]'),
  );
  return byText(labelled, (element) => nameOf(element, ''), query.text, query.exact);
}

/** @param {Element} element */
function isReachable(element) {
  return isSeen(element) || labelsOf(element).some(hasBox);
}

/** @param {Query} query */
export function findElements(query) {
  const elements = allElements();
  updateListeners();
  const found = matching(query, elements).filter((element) => !ownElements.has(element));
  // A selector means what it says, hidden elements too: a hidden file input can still take files.
  if (query.by === 'css') return found;
  const modal = openModal();
  const usable = found.filter(
    (element) => isReachable(element) && (!modal?.matches(':modal') || encloses(modal, element)),
  );
  return [...new Set(usable.map(controlAround))];
}

/** The control that a piece of text or an icon belongs to, or else the element itself. @param {Element} element */
export function controlAround(element) {
  if (CONTROL_ROLES.has(roleOf(element)) || !element.matches('span, b, i, em, strong, slot, svg, svg *, img'))
    return element;
  return (
    selfAndAncestors(element)
      .take(5)
      .find((around) => /^(button|link|tab|option|menuitem)$/.test(roleOf(around))) ?? element
  );
}
