// Finds what `read` gives: an article without what is around it, or else the page's main content.

import { isMatch, isSeen } from './dom.js';
import { ASIDES, isComments, isIntruder, isNamedFurniture, isNamedMenu, PAGE_MENUS } from './furniture.js';
import { linkShare, measureParts, pathUp } from './prose.js';
import { fold } from './words.js';

/** @import { Part } from './prose.js' */

/** @typedef {{ root: Element, leavesOut: (element: Element) => boolean }} Content */

const SHORTEST_ARTICLE = 500;
/** The body of an article is the innermost part with this share of the page's running text. */
const BODY_SHARE = 0.7;
/** What stands beside a body and is one of these goes on with it. */
const TEXT_TAGS = 'p, h2, h3, h4, h5, h6, pre, blockquote, figure, table, ul, ol, dl';

/** @param {string} selector */
function onlyShown(selector) {
  const found = [...document.querySelectorAll(selector)].filter(isSeen);
  return found.length === 1 ? found[0] : null;
}

/** For each part, its running text that is not in furniture or comments. @param {Part[]} parts */
function ownProseOf(parts) {
  const total = parts[0]?.prose ?? 0;
  const own = new Map(parts.map((part) => [part, part.prose]));
  // A wrapper of the whole page may be named after its sidebar.
  const isWrapper = (/** @type {Part} */ part) =>
    part.element.querySelector('main, [itemprop=articleBody]') !== null ||
    (part.element.querySelector('h1') !== null && part.prose > total / 5);
  const isApart = (/** @type {Part} */ part) =>
    (isComments(part) || (isNamedFurniture(part) && part.prose < total / 2)) && !isWrapper(part);
  for (const part of parts.slice(1).reverse()) {
    const lost = part.prose > 0 && isApart(part) ? (own.get(part) ?? 0) : 0;
    if (lost > 0) for (const around of pathUp(part)) own.set(around, (own.get(around) ?? 0) - lost);
  }
  return (/** @type {Part} */ part) => own.get(part) ?? 0;
}

/** @param {Part} root @param {(part: Part) => number} proseOf */
function bodyIn(root, proseOf) {
  for (let body = root; ; ) {
    const next = body.children.find((child) => proseOf(child) >= BODY_SHARE * proseOf(root));
    // Text that stands directly in an element has no part of its own to be kept as.
    const loose = body.text - body.children.reduce((sum, child) => sum + child.text, 0);
    if (!next || isMatch(next.element, 'p, pre, blockquote, ul, ol, dl') || loose > 100) return body;
    body = next;
  }
}

/** @param {Part[]} parts @param {Part} body */
function titleOf(parts, body) {
  const start = parts.find((part) => part.order >= body.order && part.prose > 0 && part.element.localName === 'p');
  const before = parts
    .slice(0, start?.order ?? body.order + 20)
    .filter(({ element, text }) => text > 0 && /^h[1-3]$/.test(element.localName));
  // The name of the site is often a heading too, and also in the tab's title.
  const own = before.filter(({ element }) => element.closest('main, [role=main], article')?.contains(body.element));
  const headings = own.some(({ element }) => element.localName === 'h1') ? own : before;
  const isInTabTitle = (/** @type {Part} */ { element, text }) =>
    text > document.title.length / 3 && fold(document.title).includes(fold(element.textContent ?? ''));
  return headings.findLast(isInTabTitle) ?? headings.findLast(({ element }) => element.localName === 'h1');
}

/** A list of results or of posts, or a thread, is made of like entries that all matter. @param {Part} body */
function isListing(body) {
  const isEntry = (/** @type {Part} */ { element, prose }) =>
    prose < SHORTEST_ARTICLE &&
    element.querySelector(':is(h2, h3, h4) a[href]:not([href^="#"]), a[href] :is(h2, h3, h4)') !== null;
  const lists = [body, ...body.children].map(({ children }) => children.filter(isEntry));
  return lists.some(
    (entries) => entries.length > 2 && entries.reduce((sum, { prose }) => sum + prose, 0) > body.prose / 2,
  );
}

/**
 * Whether a part beside the way down to the body goes on with the article.
 * @param {Part} part
 * @param {Part} way its sibling, which holds the body
 * @param {boolean} inArticle they are inside the element that holds all of the article
 */
function continues(part, way, inArticle) {
  const { element } = part;
  const isAlike = element.localName === way.element.localName && element.classList[0] === way.element.classList[0];
  if (isAlike && part.prose > 0 && (inArticle || element.classList.length > 0) && linkShare(part) < 0.3) return true;
  if (!inArticle) return false;
  if (isAlike && isMatch(element, 'section')) return true;
  if (isMatch(element, TEXT_TAGS)) return true;
  if (element.querySelector('table, pre, dl, [role^=doc-]')) return true;
  if (linkShare(part) >= 0.3) return false;
  // Where no markup says that it is an article, a short text may be a price or a total.
  if (!element.closest('article')) return true;
  return part.prose > 0 || part.text === 0 || element.querySelector('li, figure') !== null;
}

/** @param {Part[]} parts @returns {Set<Element> | null} what is around the article and intrudes on it; null if there is none */
function apartFromArticle(parts) {
  const [root] = parts;
  if (!root || root.prose < SHORTEST_ARTICLE) return null;
  const proseOf = ownProseOf(parts);
  const declared = parts.filter(
    ({ element, prose }) => prose > 0 && element.getAttribute('itemprop') === 'articleBody',
  );
  const body = declared.length === 1 && declared[0] ? declared[0] : bodyIn(root, proseOf);
  if (proseOf(body) < SHORTEST_ARTICLE || isListing(body)) return null;

  const title = titleOf(parts, body);
  const [toBody, toTitle] = [pathUp(body), pathUp(title ?? null)];
  const joint = toBody.find((part) => toTitle.includes(part)) ?? body.parent ?? body;
  const article = toBody.find(({ element }) => isMatch(element, 'article, main, [role=main]'));
  const bound = article && article.order < joint.order ? article : joint;
  /** @type {Set<Element>} */
  const left = new Set();
  /** @param {Part} part */
  const prune = (part) => {
    const holdsMuch = proseOf(part) > proseOf(body) / 2 || toTitle.includes(part);
    if (!holdsMuch && isIntruder(part)) left.add(part.element);
    else part.children.forEach(prune);
  };
  /** @param {Part} part @param {Part} way */
  const sift = (part, way) => {
    if (part === title) return;
    if (toTitle.includes(part)) return part.children.forEach((child) => void sift(child, way));
    const isLead = title !== undefined && part.order > title.order && part.order < body.order;
    const inArticle = way.order > bound.order && (!title || part.order > title.order || part.prose > 0);
    const belongs = isLead ? linkShare(part) < 0.6 : continues(part, way, inArticle);
    const isFurniture = isComments(part) || (isNamedFurniture(part) && !isMatch(part.element, '[role^=doc-]'));
    if (belongs && !(isFurniture && (!inArticle || isIntruder(part)))) prune(part);
    else left.add(part.element);
  };
  body.children.forEach(prune);
  for (const way of toBody) for (const part of way.parent?.children ?? []) if (part !== way) sift(part, way);
  return left;
}

/** The menus of a page whose markup doesn't say where its main content is. @param {Part[]} parts */
function menusIn(parts) {
  const isMenu = (/** @type {Part} */ part) =>
    linkShare(part) > 0.6 &&
    part.text < (parts[0]?.text ?? 0) / 2 &&
    isNamedMenu(part) &&
    !part.element.closest('li, tr');
  return new Set(parts.filter(isMenu).map(({ element }) => element));
}

/** @returns {Content} */
export function findContent() {
  const page = document.body ?? document.documentElement;
  const parts = measureParts(page);
  const apart = apartFromArticle(parts);
  if (apart) return { root: page, leavesOut: (element) => apart.has(element) };
  const root = onlyShown('main, [role=main]') ?? onlyShown('article') ?? page;
  const menus = root === page ? menusIn(parts) : new Set();
  const isAround = (/** @type {Element} */ element) =>
    menus.has(element) || isMatch(element, `${PAGE_MENUS}, ${ASIDES}`);
  return { root, leavesOut: (element) => element !== root && isAround(element) };
}
