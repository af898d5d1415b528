// Accessible names, by the steps of the W3C's name computation that real pages rely on.

import { truncate } from './cuts.js';
import { childrenOf, collapseSpaces, ELEMENT_NODE, TEXT_NODE, UNRENDERED } from './dom.js';
import { generatedName, mayGenerateText } from './generated.js';
import { keptForNow } from './kept-for-now.js';
import { marksIn, NO_MARKS, withMarks } from './marks.js';
import { NAMED_BY_CONTENT } from './roles.js';
import { noteUnwatchedReading } from './unwatched.js';

export const LONGEST_NAME = 150;
const LONGEST_NAME_WITH_PSEUDO_TEXT = 40;
const DEEPEST_NAME = 40;
const LONGEST_HINT = 40;
const LABELABLE = new Set(['button', 'input', 'meter', 'output', 'progress', 'select', 'textarea']);
const DEVELOPERS_NAMES = ['data-icon', 'data-testid', 'data-test-id'];
const NAMED_BY_TEXT = new Set([
  ...NAMED_BY_CONTENT,
  ...'clickable heading cell gridcell columnheader rowheader row listitem'.split(' '),
]);

/**
 * @typedef {object} Naming
 * @property {Element} subject
 * @property {boolean} withHidden
 * @property {'likely' | 'all' | 'tooltips'} generated where to look for generated text, and whether to take what is hidden
 * @property {boolean} [marked] with the marks of raised, lowered and struck text
 */

/** Chrome's own names are in the case that the page displays. @param {string} text @param {string} transform */
function asDisplayed(text, transform) {
  if (transform === 'uppercase') return text.toUpperCase();
  if (transform === 'capitalize') return text.replace(/(?<![\p{L}'’])\p{L}/gu, (letter) => letter.toUpperCase());
  return transform === 'lowercase' ? text.toLowerCase() : text;
}

/**
 * @param {Element} element
 * @param {Naming} naming
 * @param {number} depth
 */
function contentText(element, naming, depth) {
  let text = '';
  /** @type {string | undefined} */
  let transform;
  for (const child of depth < DEEPEST_NAME ? childrenOf(element) : []) {
    const type = child.nodeType;
    if (type === TEXT_NODE) {
      transform ??= getComputedStyle(element).textTransform;
      text += asDisplayed(child.nodeValue ?? '', transform);
    } else if (type === ELEMENT_NODE) text += descendantText(/** @type {Element} */ (child), naming, depth + 1);
    if (text.length > 4 * LONGEST_NAME && collapseSpaces(text).length > LONGEST_NAME) break;
  }
  if (naming.generated === 'likely' && !mayGenerateText(element)) return text;
  const withTooltips = naming.generated === 'tooltips';
  return generatedName(element, '::before', withTooltips) + text + generatedName(element, '::after', withTooltips);
}

/**
 * @param {Element} element
 * @param {Naming} naming
 * @param {number} depth
 * @returns {string}
 */
function descendantText(element, naming, depth) {
  const tag = element.localName;
  if (element === naming.subject || UNRENDERED.has(tag)) return '';
  if (tag === 'br' || tag === 'input' || tag === 'select' || tag === 'textarea') return ' ';
  const style = getComputedStyle(element);
  const display = style.display;
  const hidden = display === 'none' || style.visibility !== 'visible' || element.getAttribute('aria-hidden') === 'true';
  if (hidden && !naming.withHidden) return '';
  if (element.getAttribute('role') === 'group' && naming.subject.getAttribute('role') === 'treeitem') return '';
  const label = element.getAttribute('aria-label')?.trim() || alternativeText(element);
  if (label) return ` ${label} `;
  const content = contentText(element, naming, depth);
  const isBareIcon = !content.trim() && element.matches('img, svg, i');
  let text = isBareIcon ? (element.getAttribute('title') ?? content) : content;
  if (naming.marked) text = withMarks(text, marksIn(element, style, display, NO_MARKS));
  return display === 'inline' || display === 'contents' ? text : ` ${text} `;
}

/** @param {Element} element */
function alternativeText(element) {
  if (element instanceof SVGElement) return element.querySelector(':scope > title')?.textContent ?? '';
  return element.localName === 'img' || element.localName === 'area' ? (element.getAttribute('alt') ?? '') : '';
}

/** @param {Element} element */
function labellersOf(element) {
  noteUnwatchedReading();
  const ids = element.getAttribute('aria-labelledby')?.split(/\s+/) ?? [];
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  return ids.flatMap((id) => root.getElementById(id) ?? []);
}

/** A control's own `labels` searches its whole root, which a table of controls can't afford. */
const labelsIn = keptForNow((root) =>
  Map.groupBy(
    /** @type {Document} */ (root).querySelectorAll('label'),
    (label) => /** @type {Element | null} */ (label.control),
  ),
);

/** @param {Element} element @returns {HTMLLabelElement[]} */
export function labelsOf(element) {
  const labels = LABELABLE.has(element.localName) ? labelsIn(element.getRootNode()).get(element) : undefined;
  if (labels) noteUnwatchedReading();
  return labels ?? [];
}

/** Those outside shadow roots. */
export function labelledControls() {
  return [...labelsIn(document).keys()];
}

/** @param {Element} subject @param {Element[]} sources @param {boolean} referenced */
function textOfAll(subject, sources, referenced) {
  const texts = sources.map((source) => {
    const withHidden = referenced && !source.checkVisibility();
    return (
      source.getAttribute('aria-label') ||
      alternativeText(source) ||
      contentText(source, { subject, withHidden, generated: 'all' }, 0)
    );
  });
  return collapseSpaces(texts.join(' '));
}

/** @param {Element} element */
function nativeName(element) {
  const labels = labelsOf(element);
  const labelled = labels.length > 0 ? textOfAll(element, labels, false) : '';
  if (labelled) return labelled;
  if (!(element instanceof HTMLInputElement)) return alternativeText(element);
  const { type, value, alt } = element;
  if (type === 'image') return alt || value || element.title || 'Submit';
  if (type === 'file') return element.multiple ? 'Choose Files' : 'Choose File';
  if (type === 'submit') return value || 'Submit';
  if (type === 'reset') return value || 'Reset';
  return type === 'button' ? value : '';
}

/** The text in an element, as a name would have it. @param {Element} element @param {Naming['generated']} [generated] */
export function textOf(element, generated = 'likely') {
  return collapseSpaces(contentText(element, { subject: element, withHidden: false, generated }, 0));
}

/** The same, with what is raised, lowered or struck in it marked. @param {Element} element */
export function markedTextOf(element) {
  const text = contentText(element, { subject: element, withHidden: false, generated: 'likely', marked: true }, 0);
  return truncate(collapseSpaces(text), LONGEST_NAME);
}

/** Without those that a tool has made up, and those that another only extends, as `icon-trash` does `icon`. @param {string[]} names */
function tellingClasses(names) {
  const isTelling = (/** @type {string} */ name) =>
    !/^(css|sc|jsx)-/.test(name) && !names.some((other) => other !== name && other.startsWith(name));
  const telling = names.filter(isTelling);
  // The particular ones come last.
  while (telling.length > 1 && telling.join(' ').length > LONGEST_HINT) telling.shift();
  return telling.join(' ');
}

/** What a developer called an icon that has no name: better than nothing to tell icons apart. @param {Element} element */
export function iconHint(element) {
  const icon = element.querySelector('use') ?? element.querySelector('img, svg, i') ?? element;
  const file = (icon.getAttribute('href') ?? icon.getAttribute('xlink:href') ?? icon.getAttribute('src') ?? '')
    .replace(/^data:.*/s, '')
    .split(/[/#]/)
    .at(-1);
  const styled = /([\w-]+)\.\w+"\)$/.exec(getComputedStyle(icon).content)?.[1];
  const sibling = element.nextElementSibling ?? element.previousElementSibling;
  const distinctive = [...element.classList].filter((name) => !sibling?.classList.contains(name));
  // An icon is told by its class, a field by its name.
  const own = [
    element.matches('input, textarea') ? '' : tellingClasses(distinctive),
    ...['name', 'id'].map((name) => element.getAttribute(name)),
    tellingClasses([...element.classList]),
  ];
  const hints = [
    element.querySelector('[title]')?.getAttribute('title'),
    file?.replace(/[.?].*/, ''),
    styled,
    ...[icon, element].flatMap((marked) => DEVELOPERS_NAMES.map((name) => marked.getAttribute(name))),
    icon === element ? '' : tellingClasses([...icon.classList]),
    ...own,
  ];
  return truncate(collapseSpaces(hints.find(Boolean) ?? ''), LONGEST_HINT);
}

/**
 * Generated content costs two style lookups an element, which a page of ten thousand links can't afford. So each
 * element is asked only where that may be much of the name.
 * @param {Element} element
 * @param {string} role
 */
function nameFromContent(element, role) {
  const text = textOf(element);
  if ((text && role === 'link') || text.length >= LONGEST_NAME_WITH_PSEUDO_TEXT) return text;
  return textOf(element, text ? 'all' : 'tooltips');
}

/** @param {Element} element @param {string} role */
export function nameOf(element, role) {
  const referenced = element.hasAttribute('aria-labelledby') ? textOfAll(element, labellersOf(element), true) : '';
  let name = referenced || element.getAttribute('aria-label')?.trim() || nativeName(element).trim();
  if (!name && NAMED_BY_TEXT.has(role)) name = nameFromContent(element, role);
  for (const attribute of ['title', 'placeholder', 'aria-placeholder']) name ||= element.getAttribute(attribute) ?? '';
  return truncate(collapseSpaces(name), LONGEST_NAME);
}
