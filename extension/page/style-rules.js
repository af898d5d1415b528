// Which elements the style sheets may give some rare style. Asking each element of a large page is far slower.

/** The parts of a selector in which no sign has its meaning. */
export const ESCAPED_OR_QUOTED = /\\.|"(?:[^"\\]|\\.)*"/g;
/** Those parts are matched too, so that an `&` in one is passed over. */
const NESTING_MARK = new RegExp(`${ESCAPED_OR_QUOTED.source}|&`, 'g');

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
