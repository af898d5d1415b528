// The main content of a page as Markdown.

import { childrenOf, collapseSpaces, isHiddenByStyle, isSeen, ownElements, showsText, UNRENDERED } from './dom.js';
import { DEEPEST_NESTING } from './walk.js';

const NOT_MAIN_CONTENT =
  'nav, aside, [role=navigation], [role=complementary], [role=banner], [role=contentinfo], body > header, body > footer';
const NOT_PROSE = 'input, select, textarea, svg, iframe, canvas, video, audio, [inert]';
const BREAK = '\n\n';

/** @param {string} text */
function tidy(text) {
  return text
    .replace(/[ \t]+\n/g, '\n')
    .replace(/\n{3,}/g, BREAK)
    .replace(/\n\n (?! )/g, BREAK)
    .trim();
}

/** @param {string} mark @param {string} text */
function marked(mark, text) {
  return text.trim()
    ? text.replace(/^(\s*)(.*?)(\s*)$/s, (_, before, core, after) => before + mark + core + mark + after)
    : text;
}

/** @param {HTMLTableElement} table @param {number} depth */
function tableMarkdown(table, depth) {
  const rows = [...table.rows].filter((row) => row.checkVisibility());
  const cells = rows.map((row) =>
    [...row.cells].map((cell) => collapseSpaces(markdownOf(cell, depth + 1)).replaceAll('|', '\\|')),
  );
  cells.splice(
    1,
    0,
    (cells[0] ?? []).map(() => '---'),
  );
  const caption = table.caption ? markdownOf(table.caption, depth + 1) : '';
  return `${caption}${BREAK}${cells.map((row) => `| ${row.join(' | ')} |`).join('\n')}${BREAK}`;
}

/** @param {Element} item @param {string} text */
function itemMarkdown(item, text) {
  const list = item.parentElement;
  const numbered = list instanceof HTMLOListElement && list.childElementCount < 5000;
  const bullet = numbered ? `${list.start + [...list.children].indexOf(item)}. ` : '- ';
  return `\n${bullet}${tidy(text).replace(/\n+/g, `\n${' '.repeat(bullet.length)}`)}`;
}

/** @param {Element} element @param {number} depth @returns {string} */
function markdownOf(element, depth) {
  const tag = element.localName;
  if (UNRENDERED.has(tag) || ownElements.has(element) || element.matches(NOT_PROSE)) return '';
  if (depth > DEEPEST_NESTING) return ' (more, nested too deep to read) ';
  const style = getComputedStyle(element);
  const display = style.display;
  if (
    display === 'none' ||
    isHiddenByStyle(element, style, display) ||
    (depth > 0 && element.matches(NOT_MAIN_CONTENT))
  )
    return '';
  if (tag === 'br') return '\n';
  if (tag === 'hr') return `${BREAK}---${BREAK}`;
  if (element instanceof HTMLImageElement) return element.alt ? `![${collapseSpaces(element.alt)}]` : '';
  if (element instanceof HTMLPreElement) return `${BREAK}\`\`\`\n${element.innerText.trimEnd()}\n\`\`\`${BREAK}`;
  if (element instanceof HTMLTableElement && !element.querySelector('table, pre')) return tableMarkdown(element, depth);

  let text = '';
  for (const child of childrenOf(element)) {
    if (child instanceof Element) text += markdownOf(child, depth + 1);
    else if (child instanceof Text && style.visibility === 'visible' && showsText(style))
      text += child.data.replace(/\s+/g, ' ');
  }
  if (element instanceof HTMLAnchorElement && /^(https?|mailto|file):/.test(element.href) && text.trim()) {
    text = `[${collapseSpaces(text)}](${element.href.replaceAll(')', '%29')})`;
  }
  if (/^h[1-6]$/.test(tag)) return `${BREAK}${'#'.repeat(Number(tag[1]))} ${collapseSpaces(text)}${BREAK}`;
  if (tag === 'li') return itemMarkdown(element, text);
  if (tag === 'blockquote') return `${BREAK}${tidy(text).replace(/^/gm, '> ')}${BREAK}`;
  const mark = { code: '`', strong: '**', b: '**', em: '*' }[tag];
  if (typeof mark === 'string') text = marked(mark, text);
  return display.startsWith('inline') || display === 'contents' ? text : BREAK + text + BREAK;
}

export function readMarkdown() {
  const only = (/** @type {string} */ selector) => {
    const found = [...document.querySelectorAll(selector)].filter(isSeen);
    return found.length === 1 ? found[0] : null;
  };
  const root = only('main, [role=main]') ?? only('article') ?? document.body ?? document.documentElement;
  return tidy(markdownOf(root, 0));
}
