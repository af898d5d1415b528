// Tells which elements may have another style than at the last look, though nothing has changed in them or around them:
// by a pointer, the focus, a sibling, a child or an animation.

import { ESCAPED_OR_QUOTED, selectorsIn } from './style-rules.js';

/** Its matches can change with no change to an attribute of the element or of one around it. */
const VARYING = /[+~](?!=)|:(?!(not|is|where)\(|(root|link|any-link|visited)\b)/;
/** Those of Chrome's own style sheet. */
const BUILT_IN_SELECTORS = [':popover-open', ':modal', ':fullscreen'];
const COLOR_SCHEME = '(prefers-color-scheme: dark)';

/**
 * @typedef {object} Selectors
 * @property {string[]} varying
 * @property {string} inContainers those in a container query, whose condition can't be asked
 * @property {string[]} media the media queries
 */

/**
 * @typedef {object} Styling
 * @property {string} text of all the style sheets
 * @property {Selectors} selectors
 * @property {string} environment what every style may depend on
 * @property {Element[][]} matches of each varying selector
 * @property {Element[]} inDoubt those whose style may change with no sign
 * @property {Map<Animation, { target: Element | null, state: string }>} animations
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
function isInContainerQuery(rule) {
  return rule !== null && (rule instanceof CSSContainerRule || isInContainerQuery(rule.parentRule));
}

/** @param {CSSStyleSheet[]} sheets @param {string} text @returns {Selectors} */
function selectorsOf(sheets, text) {
  const owners = (/** @type {import('./style-rules.js').RuleTest} */ fits) => [
    ...new Set(sheets.flatMap(({ cssRules }) => selectorsIn(cssRules, '', fits)).flatMap(ownersIn)),
  ];
  const varying = owners(() => true).filter((selector) => VARYING.test(selector.replace(ESCAPED_OR_QUOTED, '_')));
  return {
    varying: [...BUILT_IN_SELECTORS, ...varying],
    inContainers: text.includes('@container') ? owners((style) => isInContainerQuery(style.parentRule)).join() : '',
    media: [COLOR_SCHEME, ...new Set(text.match(/(?<=@media )[^{]+/g))],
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

/** @param {Animation} animation @returns {[Animation, { target: Element | null, state: string }]} */
function withState(animation) {
  const effect = animation.effect instanceof KeyframeEffect ? animation.effect : null;
  const state = JSON.stringify([`${animation.currentTime}`, effect?.getKeyframes()]);
  return [animation, { target: effect?.target ?? null, state }];
}

/**
 * @param {Styling | null} last
 * @param {number} deadline by `performance.now()`
 * @returns {Styling | null} null if it takes longer, or if the rules can't be followed
 */
export function readStyling(last, deadline) {
  const matchesOf = (/** @type {string} */ selector) =>
    performance.now() > deadline ? [] : [...document.querySelectorAll(selector)];
  const sheets = [...document.styleSheets, ...document.adoptedStyleSheets].filter(({ disabled }) => !disabled);
  try {
    // This throws for a sheet from another origin, before any time has gone into the others.
    for (const sheet of sheets) void sheet.cssRules;
    const text = sheets.map(textOfSheet).join('');
    if (text.includes('@scope') || performance.now() > deadline) return null;
    const selectors = last?.text === text ? last.selectors : selectorsOf(sheets, text);
    const fonts = [...document.fonts].map(({ status }) => status);
    const media = selectors.media.map((query) => matchMedia(query).matches);
    const svgAnimations = /** @type {SVGAnimationElement[]} */ (matchesOf('set, animate'));
    const styling = {
      text,
      selectors,
      environment: [innerWidth, innerHeight, devicePixelRatio, fonts, media].join(),
      matches: selectors.varying.map(matchesOf),
      inDoubt: [
        ...(selectors.inContainers ? matchesOf(`:is(${selectors.inContainers})`) : []),
        ...svgAnimations.flatMap(({ targetElement }) => targetElement ?? []),
      ],
      animations: new Map(document.getAnimations().map(withState)),
    };
    return performance.now() > deadline ? null : styling;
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
  if (before.text !== now.text || before.environment !== now.environment) return null;
  const animated = [...before.animations, ...now.animations]
    .filter(([animation]) => before.animations.get(animation)?.state !== now.animations.get(animation)?.state)
    .flatMap(([, { target }]) => target ?? []);
  return [
    ...now.matches.flatMap((matches, index) => differenceOf(before.matches[index] ?? [], matches)),
    ...now.inDoubt,
    ...animated,
  ];
}
