// Tells which elements may have another style than at the last look, though nothing has changed in them or around them:
// by a pointer, the focus, a sibling, a child or an animation.

import { selectorsIn } from './style-rules.js';

/** Its matches can change with no change to an attribute of the element or of one around it. */
const VARYING = /[+~](?!=)|:(?!(not|is|where)\(|(root|link|any-link|visited)\b)/;
const ESCAPED_OR_QUOTED = /\\.|"(?:[^"\\]|\\.)*"/g;
/** Those of Chrome's own style sheet. */
const BUILT_IN_SELECTORS = [':popover-open', ':modal', ':fullscreen'];
/** With more, asking for each one's matches would cost about as much as reading the whole page. */
const MOST_SELECTORS = 2000;

/**
 * @typedef {object} Selectors
 * @property {string[]} varying
 * @property {string[]} conditional in a container query or a scope, whose condition can't be asked
 * @property {string[]} media the media queries
 */

/**
 * @typedef {object} Styling
 * @property {string} text of all the style sheets
 * @property {Selectors} selectors
 * @property {string} setting what every style may depend on
 * @property {Element[][]} matches of each varying selector
 * @property {Map<Animation, { target: Element | null, time: string }>} animations
 */

/** The selectors of a list, each without its pseudo-element. @param {string} list */
function ownersIn(list) {
  const bare = list.replace(ESCAPED_OR_QUOTED, (text) => '_'.repeat(text.length));
  const owners = [];
  let [depth, start, end] = [0, 0, list.length];
  for (const { 0: mark, index } of `${bare},`.matchAll(/[(),]|::/g)) {
    if (mark === '(' || mark === ')') depth += mark === '(' ? 1 : -1;
    else if (depth === 0 && mark === '::') end = Math.min(end, index);
    else if (depth === 0) {
      const owner = list.slice(start, Math.min(end, index)).trimStart();
      owners.push(/(^|\s)$/.test(owner) ? `${owner}*` : owner);
      [start, end] = [index + 1, list.length];
    }
  }
  return owners;
}

/** @param {CSSRule | null} rule @returns {boolean} */
function isConditional(rule) {
  return (
    rule !== null &&
    (rule instanceof CSSContainerRule || rule instanceof CSSScopeRule || isConditional(rule.parentRule))
  );
}

/** @param {CSSStyleSheet[]} sheets @param {string} text @returns {Selectors} */
function selectorsOf(sheets, text) {
  const owners = (/** @type {import('./style-rules.js').RuleTest} */ fits) => [
    ...new Set(sheets.flatMap(({ cssRules }) => selectorsIn(cssRules, '', fits)).flatMap(ownersIn)),
  ];
  const varying = owners(() => true).filter((selector) => VARYING.test(selector.replace(ESCAPED_OR_QUOTED, '_')));
  return {
    varying: [...BUILT_IN_SELECTORS, ...varying],
    conditional: /@(container|scope)/.test(text) ? owners((style) => isConditional(style.parentRule)) : [],
    media: [...new Set(text.match(/(?<=@media )[^{]+/g))],
  };
}

/** @param {CSSStyleSheet} sheet @returns {string} */
function textOfSheet({ media, cssRules }) {
  const textOfRule = (/** @type {CSSRule} */ rule) =>
    rule instanceof CSSImportRule && rule.styleSheet
      ? `@media ${rule.media} {${textOfSheet(rule.styleSheet)}}`
      : rule.cssText;
  return `@media ${media} {${Array.from(cssRules, textOfRule).join('')}}`;
}

/** @param {string} selector */
function matchesIn(selector) {
  return [...document.querySelectorAll(selector)];
}

/**
 * @param {Styling | null} last
 * @returns {Styling | null} null if the style sheets are too many, or can't be read, as one from another origin can't
 */
export function readStyling(last) {
  try {
    const sheets = [...document.styleSheets, ...document.adoptedStyleSheets].filter(({ disabled }) => !disabled);
    const text = sheets.map(textOfSheet).join('');
    const selectors = last?.text === text ? last.selectors : selectorsOf(sheets, text);
    if (selectors.varying.length + selectors.conditional.length > MOST_SELECTORS) return null;
    const fonts = [...document.fonts].map(({ status }) => status);
    const media = selectors.media.map((query) => matchMedia(query).matches);
    const animations = document.getAnimations().map((animation) => {
      const target = animation.effect instanceof KeyframeEffect ? animation.effect.target : null;
      return /** @type {const} */ ([animation, { target, time: `${animation.currentTime}` }]);
    });
    return {
      text,
      selectors,
      setting: [innerWidth, innerHeight, devicePixelRatio, fonts, media].join(),
      matches: selectors.varying.map(matchesIn),
      animations: new Map(animations),
    };
  } catch {
    return null;
  }
}

/** Those that are in just one of the lists. @param {Element[]} before @param {Element[]} now */
export function differenceOf(before, now) {
  if (before.length === now.length && before.every((element, index) => element === now[index])) return [];
  return [...new Set(before).symmetricDifference(new Set(now))];
}

/**
 * @param {Styling} before
 * @param {Styling} now
 * @returns {Element[] | null} null if any element may have another style
 */
export function restyledBetween(before, now) {
  if (before.text !== now.text || before.setting !== now.setting) return null;
  const animated = [...before.animations, ...now.animations]
    .filter(([animation]) => before.animations.get(animation)?.time !== now.animations.get(animation)?.time)
    .flatMap(([, { target }]) => target ?? []);
  return [
    ...now.matches.flatMap((matches, index) => differenceOf(before.matches[index] ?? [], matches)),
    ...now.selectors.conditional.flatMap((selector) => matchesIn(`:is(${selector})`)),
    ...animated,
  ];
}
