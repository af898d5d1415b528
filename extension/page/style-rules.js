// Which elements the style sheets may give some rare style. Asking each element of a large page is far slower.

import { isMatch, shadowRoots } from './dom.js';

/** What is escaped or quoted is matched too, so that an `&` in it is passed over. */
const NESTING_MARK = /\\.|"(?:[^"\\]|\\.)*"|&/g;
/** One query of a root is faster than more matches than these. */
const MOST_MATCHED = 1000;

/** @typedef {(style: CSSStyleDeclaration, selector: string) => boolean} RuleTest */

/** @param {CSSRuleList} rules @param {string} parent the selector that they are nested in @param {RuleTest} fits @returns {string[]} */
export function selectorsIn(rules, parent, fits) {
  return [...rules].flatMap((rule) => {
    if (rule instanceof CSSImportRule) return rule.styleSheet ? selectorsIn(rule.styleSheet.cssRules, '', fits) : [];
    const { style, selectorText, cssRules } = /** @type {Partial<CSSStyleRule>} */ (rule);
    const outer = parent ? `:is(${parent})` : '*';
    const selector = selectorText?.replace(NESTING_MARK, (text) => (text === '&' ? outer : text)) ?? parent;
    const nested = cssRules?.length ? selectorsIn(cssRules, selector, fits) : [];
    if (!style || !selector || !fits(style, selector)) return nested;
    // Outside its `@scope` rule, `:scope` would mean another element.
    return [selector.replaceAll(':scope', ':is(*)'), ...nested];
  });
}

export class RuleFinder {
  /** @type {WeakMap<CSSStyleSheet, { rules: number, first: CSSRule | undefined, selectors: string[] }>} */
  #scanned = new WeakMap();
  #fits;

  /** @param {RuleTest} fits */
  constructor(fits) {
    this.#fits = fits;
  }

  /** The selectors of the rules that fit. A sheet from another origin can't be read. @param {Node} root */
  find(root) {
    const { styleSheets = [], adoptedStyleSheets = [] } = /** @type {Document} */ (root);
    const found = [...styleSheets, ...adoptedStyleSheets].map((sheet) => this.#scan(sheet));
    return { selectors: found.flatMap((selectors) => selectors ?? []), isComplete: !found.includes(null) };
  }

  /** @param {CSSStyleSheet} sheet */
  #scan(sheet) {
    try {
      const [known, rules] = [this.#scanned.get(sheet), sheet.cssRules];
      if (known?.rules === rules.length && known.first === rules[0]) return known.selectors;
      const selectors = selectorsIn(rules, '', this.#fits);
      // An imported sheet may still be on its way.
      if (document.readyState === 'complete')
        this.#scanned.set(sheet, { rules: rules.length, first: rules[0], selectors });
      return selectors;
    } catch {
      return null;
    }
  }
}

/**
 * Remembers each answer until the page's scripts can run again.
 * @template T
 * @template [Key=Node]
 * @param {(key: Key) => T} compute
 * @returns {(key: Key) => T}
 */
export function keptForNow(compute) {
  /** @type {Map<Key, T>} */
  const answers = new Map();
  return (key) => {
    const known = answers.get(key);
    if (known !== undefined) return known;
    if (answers.size === 0) queueMicrotask(() => answers.clear());
    const answer = compute(key);
    answers.set(key, answer);
    return answer;
  };
}

/**
 * Makes a test of whether an element matches a selector, which may be asked of a few elements or of all.
 * @param {(root: Node) => string} selectorFor the selector for one root: '' for no element
 * @returns {(element: Element) => boolean}
 */
export function selectorTest(selectorFor) {
  const testFor = keptForNow((root) => {
    const selector = selectorFor(root);
    let asked = 0;
    /** @type {Set<Element> | undefined} */
    let all;
    return (/** @type {Element} */ element) => {
      if (selector === '' || selector === '*') return selector === '*';
      if (++asked > MOST_MATCHED) all ??= new Set(/** @type {Document} */ (root).querySelectorAll(selector));
      return all ? all.has(element) : isMatch(element, selector);
    };
  });
  return (element) => testFor(shadowRoots.size > 0 ? element.getRootNode() : document)(element);
}
