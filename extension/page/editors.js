// What an editor shows besides its text: how that is formatted, and what is selected.

import { truncate } from './cuts.js';
import { collapseSpaces } from './dom.js';

const MOST_RUNS = 10;
const LONGEST_RUN = 40;
const LONGEST_SELECTION = 80;
const MOST_EDITOR_PARTS = 2000;
const FORMAT_TAGS = new Map(
  Object.entries({ a: 'link', code: 'code', pre: 'code', blockquote: 'quote', ul: 'bullets', ol: 'numbers' }),
);

/** @type {Record<string, (style: CSSStyleDeclaration) => boolean>} */
const FORMAT_STYLES = {
  bold: ({ fontWeight }) => Number(fontWeight) >= 600,
  italic: ({ fontStyle }) => fontStyle !== 'normal',
  underlined: ({ textDecorationLine }) => textDecorationLine.includes('underline'),
  struck: ({ textDecorationLine }) => textDecorationLine.includes('line-through'),
  raised: ({ verticalAlign }) => verticalAlign === 'super',
  lowered: ({ verticalAlign }) => verticalAlign === 'sub',
  centered: ({ textAlign }) => textAlign === 'center',
  'right-aligned': ({ textAlign }) => textAlign === 'right',
};

/** Those that begin at the element. @param {Element} element */
function formatsOf(element) {
  const tag = element.localName;
  const byTag = /^h[1-6]$/.test(tag) ? `heading ${tag[1]}` : FORMAT_TAGS.get(tag);
  if (byTag) return [byTag];
  if (tag === 'sup' || tag === 'sub') return [tag === 'sup' ? 'raised' : 'lowered'];
  const [own, outer] = [getComputedStyle(element), getComputedStyle(element.parentElement ?? element)];
  return Object.entries(FORMAT_STYLES).flatMap(([format, applies]) => (applies(own) && !applies(outer) ? format : []));
}

/** As in `bold: red; link: our shop`. @param {HTMLElement} host */
export function formattingOf(host) {
  // In a code editor, bold and italics only highlight the syntax.
  if (/monospace/.test(getComputedStyle(host).fontFamily)) return '';
  const runs = [];
  for (const element of host.querySelectorAll('*').values().take(MOST_EDITOR_PARTS)) {
    const formats = element instanceof HTMLElement && element.checkVisibility() ? formatsOf(element) : [];
    const text = formats.length > 0 ? collapseSpaces(/** @type {HTMLElement} */ (element).innerText) : '';
    if (text && runs.length === MOST_RUNS) return `${runs.join('; ')}; …`;
    if (text) runs.push(`${formats.join(', ')}: ${truncate(text, LONGEST_RUN)}`);
  }
  return runs.join('; ');
}

/** @param {HTMLElement} editor an editing host, or a field that holds no secret */
export function selectionIn(editor) {
  if (editor instanceof HTMLInputElement || editor instanceof HTMLTextAreaElement) {
    const selected = editor.value.slice(editor.selectionStart ?? 0, editor.selectionEnd ?? 0);
    // The Tab key selects all of a field, which is no news.
    return selected === editor.value ? '' : truncate(selected, LONGEST_SELECTION);
  }
  const selection = /** @type {Document} */ (editor.getRootNode()).getSelection?.();
  if (!selection || !editor.contains(selection.anchorNode) || !editor.contains(selection.focusNode)) return '';
  return truncate(`${selection}`, LONGEST_SELECTION);
}
