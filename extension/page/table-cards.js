// A list of alike cards as a table. Each column is named as the page's markup names that field.

import { childrenOf, collapseSpaces, elementsIn } from './dom.js';
import { cellText } from './table-cells.js';

/** @import { Row, Table } from './table-finding.js' */

const SAMPLE = 12;
const DEEPEST_IN_CARD = 12;
const MOST_FIELDS = 60;
/** A longer card is a section of the page. */
const LONGEST_CARD = 3000;
const PRICE = /^\s*(\p{Sc}\s?[\d.,]+|[\d.,]+\s?\p{Sc})\s*$/u;
const NOT_CARDS = /^(tr|td|th|option|script|style|br|input|button|label|path|g|p|span|h[1-6])$/;

/** @param {Element} element */
function ownName(element) {
  if (/^h[1-6]$/.test(element.localName)) return 'title';
  const term =
    element.localName === 'dd' && element.previousElementSibling?.localName === 'dt'
      ? element.previousElementSibling
      : null;
  if (term) return collapseSpaces(term.textContent ?? '').replace(/:$/, '');
  return element.getAttribute('itemprop') ?? element.classList[0];
}

/** The outermost elements with words of their own, each by its name. @param {Element} card */
function fieldsOf(card) {
  /** @type {Map<string, Element>} */
  const fields = new Map();
  /** @param {Element} element @param {string | undefined} inherited @param {number} depth */
  const visit = (element, inherited, depth) => {
    if (depth > DEEPEST_IN_CARD || fields.size >= MOST_FIELDS || /^(dt|script|style|svg)$/.test(element.localName))
      return;
    const children = childrenOf(element);
    const elements = children.filter((child) => child instanceof Element);
    const name = inherited === 'title' ? inherited : ((element === card ? undefined : ownName(element)) ?? inherited);
    const hasWords = children.some((child) => child instanceof Text && /[\p{L}\p{N}]/u.test(child.data));
    if (
      hasWords ||
      /^(input|select|textarea)$/.test(element.localName) ||
      (elements.length === 0 && element.textContent?.trim())
    ) {
      const base = name ?? (PRICE.test(element.textContent ?? '') ? 'price' : 'text');
      let key = base;
      for (let count = 2; fields.has(key); count++) key = `${base} ${count}`;
      fields.set(key, element);
    } else for (const child of elements) visit(child, elements.length === 1 ? name : undefined, depth + 1);
  };
  visit(card, undefined, 0);
  return fields;
}

/** @param {Element} element */
function kindOf(element) {
  return `${element.localName}.${element.classList[0] ?? ''}`;
}

/** The children with the tag that most have. @param {Element} box */
function alikeChildren(box) {
  const children = childrenOf(box).filter((child) => child instanceof Element);
  const byTag = Map.groupBy(children, (child) => child.localName);
  return [...byTag.values()].sort((one, other) => other.length - one.length)[0] ?? [];
}

/** The fields that most of the cards have. @param {Element[]} cards */
function sharedFields(cards) {
  const sample = cards.slice(0, SAMPLE).filter((card) => (card.textContent?.length ?? 0) < LONGEST_CARD);
  const names = Map.groupBy(
    sample.flatMap((card) => [...fieldsOf(card).keys()]),
    (name) => name,
  );
  return [...names].filter(([, all]) => all.length > 0.6 * Math.min(cards.length, SAMPLE)).map(([name]) => name);
}

/** In a grid of lines, the cards are the children of its lines. @param {Element} box */
function cardsIn(box) {
  const children = alikeChildren(box);
  const inner = children.slice(0, SAMPLE).flatMap((line) => elementsIn(line));
  const areLines = inner.length >= 1.5 * Math.min(children.length, SAMPLE) && new Set(inner.map(kindOf)).size === 1;
  return areLines && sharedFields(inner).length >= 2 ? children.flatMap((line) => elementsIn(line)) : children;
}

/** It tells a list from others on the page, and is the same on its other pages. @param {Element} box */
export function shapeOfList(box) {
  return `cards ${kindOf(box)} ${alikeChildren(box)[0]?.localName}`;
}

/**
 * @param {Element} box
 * @param {{ cards: number, fields: number }} least
 * @returns {Table | null}
 */
export function readCards(box, least) {
  if (box.matches('table, thead, tbody, tr, select, svg, head, html')) return null;
  const first = cardsIn(box).filter((card) => card.checkVisibility());
  if (first.length < least.cards || (least.fields > 1 && NOT_CARDS.test(first[0]?.localName ?? ''))) return null;
  const shared = sharedFields(first);
  if (shared.length < least.fields) return null;
  /** @type {string[]} */
  const columns = [];
  /** How many fields without a name each card has had. @type {Set<number>} */
  const unnamedCounts = new Set();
  /** @type {WeakSet<Element>} */
  const known = new WeakSet();
  /** An advertisement or a heading between the cards has other fields. @param {Element} card */
  const isCard = (card) => {
    if (known.has(card)) return true;
    const fields = fieldsOf(card);
    if (2 * shared.filter((name) => fields.has(name)).length >= shared.length) known.add(card);
    return known.has(card);
  };
  /** @param {Element} element @returns {Row} */
  const readCard = (element) => {
    const values = [...fieldsOf(element)].map(([name, field]) => [
      name,
      field.checkVisibility({ opacityProperty: true }) ? cellText(field) : '',
    ]);
    unnamedCounts.add(values.filter(([name]) => /^text\b/.test(name ?? '')).length);
    const link = element.matches('a[href]') ? element : element.querySelector('a[href]');
    if (link instanceof HTMLAnchorElement && /^https?:/.test(link.href)) values.push(['link address', link.href]);
    /** @type {Row['cells']} */
    const cells = [];
    for (const [name = '', text] of values.filter(([, text]) => text)) {
      if (!columns.includes(name) && columns.length < MOST_FIELDS) columns.push(name);
      if (columns.includes(name)) cells[columns.indexOf(name)] = text;
    }
    return { element, cells, index: null };
  };
  // One that is sold out may have another tag, and be a card all the same.
  const candidates = () => (first[0]?.parentElement === box ? elementsIn(box) : cardsIn(box));
  const list = () => candidates().filter((card) => card.checkVisibility({ visibilityProperty: true }) && isCard(card));
  list().slice(0, SAMPLE).forEach(readCard);
  return {
    root: box,
    isCards: true,
    shape: shapeOfList(box),
    columns: () => columns,
    list,
    read: (cards) => cards.values().map(readCard),
    footer: () => [],
    statedRows: () => Number(first[0]?.getAttribute('aria-setsize') ?? Number.NaN),
    isUneven: () => unnamedCounts.size > 1,
    statedColumns: () => Number.NaN,
  };
}
