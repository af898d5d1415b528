// `in=TEXT >> TARGET`: the target in the smallest row, card, section or dialog that also has the text.
// A row that has the text and no such target gives nothing. Its neighbour's button is never taken instead.

import { childrenOf, elementsIn, encloses, isMatch, selfAndAncestors } from './dom.js';
import { columnOf, showersOfWhole } from './exact-texts.js';
import { nameOf, textOf } from './names.js';
import { DIALOGS, HEADINGS, ROWS, roleOf } from './roles.js';
import { Places } from './rows.js';
import { isSecret } from './secrets.js';
import { innermostWithText, isReachable } from './shown-text.js';
import { bare, fold, hasWords } from './words.js';

const SECTIONS = `${ROWS}, article, section, fieldset, form, nav, aside, [role=navigation]`;
const MOST_ANCHORS = 200;
/** Records that may hold others of their own kind, as a comment holds its replies. */
const NESTING_RECORDS = ['li, [role=listitem], [role=treeitem]', 'article, [role=article]'];

/** @typedef {{ text: string, column: string | null, exact: boolean }} Scope */
/** An element that shows the text: all of its own, or a part. @typedef {{ element: Element, whole: boolean }} Anchor */

/** @param {string} wanted @param {Element[]} elements @returns {Anchor[]} */
function anchorsOf(wanted, elements) {
  const fits = (/** @type {string} */ text) => hasWords(text, wanted);
  const shown = innermostWithText(elements, wanted.length, fits).filter(({ element }) => isReachable(element));
  const named = elements.flatMap((element) => {
    const isValue = element instanceof HTMLInputElement && element.closest(ROWS) && !isSecret(element);
    const name = isMatch(element, '[aria-label], img[alt]') ? nameOf(element, '') : '';
    const text = [name, isValue ? element.value : ''].find(fits);
    return text && isReachable(element) ? { element, text } : [];
  });
  const anchors = [...shown, ...named].map(({ element, text }) => ({ element, whole: bare(text) === bare(wanted) }));
  // Where one row says "Kettle", the row that says "Kettle XL" is not meant.
  const places = new Places();
  const taken = new Set(anchors.filter(({ whole }) => whole).map(({ element }) => places.of(element)));
  return anchors.filter(({ element, whole }) => whole || !taken.has(places.of(element))).slice(0, MOST_ANCHORS);
}

/** @param {Scope} scope @param {Element[]} elements @returns {Anchor[]} */
function exactAnchorsOf({ text, column }, elements) {
  // Where there are no headers any more, as in a list of cards, any place will do.
  const isInColumn = (/** @type {Element} */ element) => !column || fold(columnOf(element) ?? column) === fold(column);
  const showers = showersOfWhole(text, elements).slice(0, MOST_ANCHORS).filter(isInColumn);
  return showers.map((element) => ({ element, whole: true }));
}

/** @param {Element} heading */
function levelOf(heading) {
  return Number(heading.getAttribute('aria-level') ?? heading.localName[1]) || 2;
}

/** @param {Node} one @param {Node} other */
function precedes(one, other) {
  return (one.compareDocumentPosition(other) & Node.DOCUMENT_POSITION_FOLLOWING) !== 0;
}

/** @param {Element} heading @param {Element} container @returns {(target: Element) => boolean} whether it is under it */
function sectionTest(heading, container) {
  const peers = [...container.querySelectorAll(HEADINGS)].filter(
    (other) => other !== heading && levelOf(other) <= levelOf(heading) && other.checkVisibility(),
  );
  const next = peers.find((other) => precedes(heading, other));
  const isFirst = !peers.some((other) => precedes(other, heading));
  return (target) => (isFirst || precedes(heading, target)) && !(next && precedes(next, target));
}

/**
 * Whether `branch` is another card: it has a text of its own in the place where the anchor's card has the anchor.
 * @param {Element} branch
 * @param {Element[]} path from the anchor's card down to the anchor
 * @returns {boolean}
 */
function isOtherCard(branch, [step, ...rest]) {
  if (branch.localName !== step?.localName || isMatch(branch, 'button, label, [role=button]')) return false;
  const children = childrenOf(branch);
  if (rest.length > 0) return children.some((child) => child instanceof Element && isOtherCard(child, rest));
  const hasOwnText = children.some((child) => child instanceof Text && child.data.trim());
  return hasOwnText && branch.classList[0] === step.classList[0];
}

/** Whether the two are siblings of one class, and the second says something besides its target. @param {Element} side @param {Element} branch @param {Element} target */
function isFellowOf(side, branch, target) {
  const sharesClass =
    side.localName === branch.localName && [...side.classList].some((name) => branch.classList.contains(name));
  return (
    sharesClass &&
    textOf(branch)
      .replace(nameOf(target, roleOf(target)), '')
      .trim() !== ''
  );
}

/** Whether the container is one of several cards. @param {Element} container @param {Element[]} path from its child down to the anchor */
function isCard(container, path) {
  const neighbours = [container.nextElementSibling, container.previousElementSibling];
  return neighbours.some((neighbour) => neighbour && isOtherCard(neighbour, [container, ...path]));
}

/** The first term of the entry that a `dt` or `dd` is part of. @param {Element} part */
function firstTermOf(part) {
  let first = part;
  while (first.previousElementSibling && !first.matches('dd + dt')) first = first.previousElementSibling;
  return first;
}

/** Whether the two are in different entries of one description list. @param {Element} anchor @param {Element} target */
function isInOtherEntry(anchor, target) {
  const [own, other] = [anchor.closest('dt, dd'), target.closest('dt, dd')];
  if (!own || !other || own.closest('dl') !== other.closest('dl')) return false;
  // Inside a record, the list has that record's fields, and any of their values names it.
  if (own.localName === 'dd' && own.closest(`${ROWS}, article`)) return false;
  return firstTermOf(own) !== firstTermOf(other);
}

/** Whether the record has a text of its own, so that it is more than an item in a list of actions. @param {Element} record @param {Element} target */
function saysMoreThan(record, target) {
  const [text, role] = [textOf(record), roleOf(target)];
  const name = nameOf(target, role) || textOf(target);
  // The target is the record's title.
  if (role !== 'button' && name && text.startsWith(name)) return false;
  const buttons = [...record.querySelectorAll('button, [role=button]')].filter((button) => button !== target);
  const parts = [name, textOf(target), ...buttons.map((button) => textOf(button))];
  return /[\p{L}\p{N}]/u.test(parts.reduce((rest, part) => rest.replace(part, ''), text));
}

/** Whether the target belongs to a record inside the anchor's own. @param {Element} anchor @param {Element} target */
function isInNestedRecord(anchor, target) {
  const own = anchor.closest(NESTING_RECORDS.join());
  const kind = own?.contains(target) && NESTING_RECORDS.find((selector) => own.matches(selector));
  if (!kind) return false;
  // An item with a heading is a group of rows, unless they have such headings too.
  const heading = kind === NESTING_RECORDS[0] ? anchor.closest(HEADINGS) : null;
  const isRowOfGroup = (/** @type {Element} */ record) =>
    heading && [...record.querySelectorAll(HEADINGS)].every((other) => levelOf(other) > levelOf(heading));
  return selfAndAncestors(target).some(
    (around) =>
      isMatch(around, kind) && !encloses(around, anchor) && !isRowOfGroup(around) && saysMoreThan(around, target),
  );
}

/**
 * The rows of a CSS grid have no elements. Another row is told by a text that is like one of this row's, in the same column.
 * @param {Element} container
 * @param {Element} side its child that has the anchor
 * @returns {(branch: Element) => boolean} whether a child is in another row
 */
function otherGridRowTest(container, side) {
  if (!getComputedStyle(container).display.endsWith('grid')) return () => false;
  const areLevel = (/** @type {DOMRect} */ one, /** @type {DOMRect} */ other) =>
    one.top < other.bottom - 1 && other.top < one.bottom - 1;
  const ownBox = side.getBoundingClientRect();
  const cells = elementsIn(container)
    .filter((cell) => cell.textContent?.trim() && !isMatch(cell, 'button, [role=button]'))
    .map((cell) => ({ cell, box: cell.getBoundingClientRect() }));
  const ownRow = cells.filter(({ box }) => areLevel(box, ownBox));
  const rivals = cells.filter(({ cell, box }) =>
    ownRow.some(
      (own) =>
        own.cell.localName === cell.localName &&
        own.cell.classList[0] === cell.classList[0] &&
        own.box.left < box.right &&
        box.left < own.box.right,
    ),
  );
  return (branch) => {
    const branchBox = branch.getBoundingClientRect();
    return !areLevel(branchBox, ownBox) && rivals.some(({ cell, box }) => cell !== branch && areLevel(box, branchBox));
  };
}

/**
 * Those of the targets in `container` that go with the anchor.
 * @param {Element[]} targets
 * @param {Element} container
 * @param {Element[]} path from the container's child down to the anchor
 */
function belonging(targets, container, path) {
  const [side, anchor] = [path[0], path.at(-1)];
  if (!side || !anchor || targets.length === 0 || isMatch(container, ROWS)) return targets;
  const heading = path.find((element) => isMatch(element, HEADINGS));
  const isUnderHeading = heading ? sectionTest(heading, container) : () => true;
  const isCardWithTitle = !heading && textOf(side) === textOf(anchor) && isCard(container, path);
  const isInRow = path.some((element) => isMatch(element, ROWS));
  const isInOtherGridRow = otherGridRowTest(container, side);
  return targets.filter((target) => {
    const around = [...selfAndAncestors(target)];
    const below = around.slice(0, around.indexOf(container));
    const branch = below.at(-1);
    if (!branch || branch === side) return !branch;
    if (!isUnderHeading(target) || (isInRow && below.some((element) => isMatch(element, ROWS)))) return false;
    if (isInOtherGridRow(branch)) return false;
    const headsBranch = heading !== undefined && textOf(side) === textOf(heading);
    return isCardWithTitle || !(isOtherCard(branch, path) || (!headsBranch && isFellowOf(side, branch, target)));
  });
}

/**
 * Climbs from the anchor to the first container that has a target for it.
 * @param {Element} anchor
 * @param {Map<Element, Element[]>} targetsIn each list has the best matches first
 * @param {Map<Element, number>} rankOf
 * @param {boolean} isRowChosen
 */
function scopeAround(anchor, targetsIn, rankOf, isRowChosen) {
  const isOwn = (/** @type {Element} */ target) =>
    !isInOtherEntry(anchor, target) && (isRowChosen || !isInNestedRecord(anchor, target));
  const around = [...selfAndAncestors(anchor)];
  const isInDialog = around.some((element) => isMatch(element, DIALOGS));
  const isHeading = anchor.closest(HEADINGS) !== null;
  /** @type {{ container: Element, targets: Element[], rank: number } | null} */
  let scope = null;
  for (const [depth, container] of around.entries()) {
    if (container === document.body && depth > 1 && !isHeading) break;
    const path = around.slice(0, depth).reverse();
    const isSection = isMatch(container, isInDialog ? DIALOGS : SECTIONS);
    // A header inside the section is not its scope, if the section has a better match.
    /** @type {Element[]} */
    const targets = scope && !isSection ? [] : belonging(targetsIn.get(container) ?? [], container, path).filter(isOwn);
    const rank = (targets[0] && rankOf.get(targets[0])) ?? Number.POSITIVE_INFINITY;
    if (rank < (scope?.rank ?? Number.POSITIVE_INFINITY)) scope = { container, targets, rank };
    if (isSection || (scope && (isMatch(container, ROWS) || isCard(container, path)))) break;
  }
  return scope;
}

/**
 * @param {Element[][]} ranks lists of matches, the best first
 * @param {Scope} wanted
 * @param {Element[]} elements
 * @param {boolean} [isRowChosen] an inner `in=` has named the matches' own row, which may then be a nested one
 * @returns {Element[][]} the same lists, with only what is in the scope
 */
export function narrowToScope(ranks, wanted, elements, isRowChosen = false) {
  /** @type {Map<Element, Element[]>} */
  const targetsIn = new Map();
  for (const target of new Set(ranks.flat())) {
    for (const around of selfAndAncestors(target)) {
      if (!targetsIn.get(around)?.push(target)) targetsIn.set(around, [target]);
    }
  }
  const rankOf = new Map(
    ranks.flatMap((rank, index) => rank.map((target) => /** @type {const} */ ([target, index]))).reverse(),
  );
  const { text, exact } = wanted;
  const anchors = (exact ? exactAnchorsOf(wanted, elements) : anchorsOf(text, elements)).map((anchor) => ({
    ...anchor,
    scope: scopeAround(anchor.element, targetsIn, rankOf, isRowChosen),
  }));
  const scopes = anchors.flatMap(({ element, whole, scope }) => {
    // Another row of the list has the text as well, and no target: that one may be meant.
    const list = element.closest(ROWS)?.parentElement;
    const isRival = (/** @type {(typeof anchors)[0]} */ other) =>
      !other.scope && other.whole >= whole && other.element.closest(ROWS)?.parentElement === list;
    // Of two exact texts, each may be other rows' too.
    const mayHaveRivals = list && !(exact && isRowChosen);
    return scope && !(mayHaveRivals && anchors.some(isRival)) ? { ...scope, whole } : [];
  });
  const smallest = scopes.filter(({ container }) =>
    scopes.every((other) => other.container === container || !encloses(container, other.container)),
  );
  const best = smallest.some(({ whole }) => whole) ? smallest.filter(({ whole }) => whole) : smallest;
  const kept = new Set(best.flatMap(({ targets }) => targets));
  return ranks.map((rank) => rank.filter((element) => kept.has(element)));
}
