// Tells the menus, teasers, comments and advertisements around an article by their markup and their shape.

import { isMatch } from './dom.js';
import { linkShare } from './prose.js';

/** @import { Part } from './prose.js' */

export const PAGE_MENUS =
  'nav, [role=navigation], [role=banner], [role=contentinfo], body > header, body > footer, [role=menubar]';
export const ASIDES = 'aside, [role=complementary]';
const WIDGETS = 'dialog, [role=dialog], [role=alertdialog], [role=search], [role=toolbar], [role=menu]';
const COMMENT_WORD = /\b(comments?|commentlist|disqus|respond|replies)\b/;
const MENU_WORD = /\b(nav|navbar|navigation|menu|breadcrumbs?|sidebar|masthead|header|footer)\b/;
const FURNITURE_WORD = new RegExp(
  `\\b(${[
    'nav|navbar|navigation|menu|breadcrumbs?|pager|pagination|sidebar|rail|masthead|footer|toolbar|skip',
    'related|recommend\\w*|teasers?|trending|popular|recirc\\w*|more (stories|from|articles)|(read|see) (more|next|also)|most (read|viewed)',
    'share|sharing|social|follow|tags|newsletters?|subscri\\w+|sign ?up|login|donat\\w+|cta|bio|feedback',
    'ads?|advert\\w*|sponsor\\w*|promo\\w*|banner|cookies?|consent|popup|modal',
  ].join('|')})\\b`,
);
/** With one of these, a block is a part of the text whatever else it is called. */
const CONTENT_WORD = /\b(footnotes?|endnotes?|references|admonition|callout|tweet|embed)\b/;
const TEASERS_TITLE =
  /^(related|recommended|read (more|next|also)|more (from|on|in|stories)|you (may|might)|most (read|popular))\b/i;
/** A block that is named as furniture is taken for text after all if it has this much. */
const MOST_STRAY_PROSE = 400;

/** The words by which the page's code knows the element. @param {Element} element */
function codeWordsOf(element) {
  const id = element.getAttribute('id') ?? '';
  // The id of a section is often made of its title, which may be "Comments" or "Cookies".
  const isSlug =
    id !== '' &&
    [element.previousElementSibling, element.nextElementSibling].some(isTitledSection) &&
    element.querySelector(':scope > :is(h1, h2, h3, h4, h5, h6)') !== null;
  // A blog gives a post a class for each of its subjects, and a layout says what it has room for.
  const classes = [...element.classList].filter((name) => !/^(tag|category|has|with|no|is)-|[[:]/.test(name));
  return [isSlug ? '' : id, ...classes, element.localName.includes('-') ? element.localName : '']
    .join(' | ')
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .replace(/[-_]+/g, ' ')
    .toLowerCase();
}

/** @param {Element | null} element */
function isTitledSection(element) {
  return element?.matches('section[id], .section[id]') ?? false;
}

/** @param {Part} part */
export function isComments({ element, isBlock }) {
  return isBlock && isMatch(element, 'div, section, ol, ul, aside') && COMMENT_WORD.test(codeWordsOf(element));
}

/** Links to other pages, under a title that says so or each with a picture. @param {Part} part */
function isTeasers(part) {
  const { element, children, links, text } = part;
  if (links === 0 || text === 0 || isMatch(element, 'table, tbody, tr, td, figure')) return false;
  const isTitled = () => TEASERS_TITLE.test((element.textContent ?? '').trimStart().slice(0, 40));
  if (linkShare(part) > 0.5 && part.prose < part.text / 3 && isTitled()) return true;
  const isCard = (/** @type {Part} */ card) =>
    card.linked > 15 &&
    card.text < 500 &&
    card.element.querySelector('img') !== null &&
    (linkShare(card) > 0.7 || card.element.querySelector(':is(h2, h3, h4, h5) a[href], a[href] :is(h2, h3, h4, h5)'));
  const cards = children.length > 1 ? children.filter(isCard) : [];
  return cards.length > 1 && cards.reduce((sum, card) => sum + card.text, 0) > 0.8 * text;
}

/** @param {Part} part */
export function isNamedMenu({ element, isBlock }) {
  return isBlock && MENU_WORD.test(codeWordsOf(element));
}

/** Whether its markup alone says that it is no part of an article. @param {Part} part */
export function isNamedFurniture({ element, isBlock }) {
  if (isMatch(element, `${PAGE_MENUS}, ${ASIDES}, ${WIDGETS}, footer`)) return true;
  return isBlock && !isMatch(element, 'h1, h2, h3, h4, h5, h6') && FURNITURE_WORD.test(codeWordsOf(element));
}

/** Sentences with nothing to click, as under `share-price`, are no sharing bar. @param {Part} part */
function isPlainPassage({ element, links }) {
  const isSentence = /\S+ \S+ .*[.!?。]$/.test([...element.querySelectorAll('p')].at(-1)?.textContent?.trim() ?? '');
  return links === 0 && isSentence && element.querySelector('button, input, iframe') === null;
}

/** Whether a part that lies within an article's text doesn't belong to it. When in doubt, it does. @param {Part} part */
export function isIntruder(part) {
  const { element } = part;
  if (part.text === 0 && part.links === 0) return false;
  if (part.isBlock && isMatch(element, `${PAGE_MENUS}, ${WIDGETS}`)) return true;
  if (isMatch(element, 'button')) return element.closest('h1, h2, h3, h4, h5, h6, p, dt, th, [aria-expanded]') === null;
  if (!part.isBlock || element.closest('pre, table')) return false;
  const words = codeWordsOf(element);
  if (CONTENT_WORD.test(words) || isMatch(element, '[role^=doc-], [role=note], blockquote > footer')) return false;
  if (isMatch(element, 'form')) return part.prose < MOST_STRAY_PROSE;
  if (isTeasers(part)) return true;
  if (isComments(part))
    return part.prose === 0 || element.querySelector('textarea, time, [class*=comment]:not(pre *)') !== null;
  if (!isNamedFurniture(part) || element.querySelector('pre')) return false;
  if (!FURNITURE_WORD.test(words)) return linkShare(part) > 0.4;
  if (isPlainPassage(part)) return false;
  return part.prose < MOST_STRAY_PROSE || linkShare(part) > 0.3;
}
