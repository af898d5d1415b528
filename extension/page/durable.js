// Makes the queries that find an element again in a new document, for a flow. Each is tried before it is given out.

import { allElements, elementsIn, encloses, isMatch, selfAndAncestors } from './dom.js';
import { columnOf, wholeTextsIn } from './exact-texts.js';
import { listControls } from './listing.js';
import { bestMatches, innermostOf } from './locators.js';
import { labelsOf, nameOf, textOf } from './names.js';
import { CONTROL_ROLES, DIALOGS, ROWS, roleOf, shownRoleOf, TITLES, TOGGLE_ROLES } from './roles.js';
import { addressOf } from './rows.js';
import { selectorByPosition, selectorsByAttribute, selectorWith } from './selectors.js';
import { AND_MORE, ANY_COUNT, COUNT, hasLetter } from './words.js';

/** @import { Durable, Query, Usage } from '../shared/core-types.js' */

const LONGEST_TEXT = 80;
const LONGEST_SHORT_ROW = 300;
const MOST_ROW_TEXTS = 6;
const MOST_BOXES = 12;
/** Each query is a search of the whole page, and the step waits for them all. */
const NAMING_MS = 2000;
const LANDMARKS = /^(navigation|main|complementary|banner|contentinfo|form|search|region|group|toolbar|menu|tablist)$/;
/** Where on one of these the pointer was matters, and no query says that. */
const SURFACES = 'canvas, video, input[type=range], [role=slider]';
/** What says when, and so is another text tomorrow. */
const TIME = /\d:\d\d|\bago\b|\bjust now\b/i;

/** A long text is given by its start. @param {string} text */
function lasting(text) {
  if (text.length <= LONGEST_TEXT) return text;
  const end = text.lastIndexOf(' ', LONGEST_TEXT);
  return end > 0 ? text.slice(0, end) + AND_MORE : text;
}

/** @param {{ element: Element, text: string }} shown @param {Query} inner @returns {Query} */
function inRowWith({ element, text }, inner) {
  return { by: 'in', text: lasting(text), column: columnOf(element), exact: true, inner };
}

/** @param {string} role @param {string} name @returns {Query} */
function byRoleAndName(role, name) {
  return { by: 'role', role, name: name ? lasting(name).replace(COUNT, ANY_COUNT) : null, exact: name !== '' };
}

/** The names of the boxes around a field, the nearest first. @param {Element} field */
function labelsAround(field) {
  const boxes = selfAndAncestors(field).drop(1).take(MOST_BOXES);
  return boxes.filter((box) => isMatch(box, '[aria-label], [aria-labelledby]')).map((box) => nameOf(box, ''));
}

/**
 * What a control without a name may be called. A count and a list's present choice are `passing`.
 * @param {Element} element
 */
function textsNear(element) {
  const { names = [], captions = [] } = listControls().find((control) => control.element === element) ?? {};
  const choice = element instanceof HTMLSelectElement ? element.selectedOptions[0]?.label : undefined;
  const isPassing = (/** @type {string} */ text) => /^\d[\d,.]* /.test(text) || text === choice;
  const texts = [...new Set([...captions, ...names, textOf(element)])].filter(Boolean);
  return { firm: texts.filter((text) => !isPassing(text)), passing: texts.filter(isPassing) };
}

/** The query with another element inside its scopes. @param {Query} query @param {Query} own @param {boolean} exact @returns {Query} */
function rescoped(query, own, exact) {
  if (!('inner' in query)) return own;
  const inner = rescoped(query.inner, own, exact);
  if (query.by === 'frame') return inner;
  return query.by === 'in' ? { ...query, exact: exact || query.exact, inner } : { ...query, inner };
}

/** The search for one element's queries. */
class Naming {
  #elements = allElements();
  #deadline = performance.now() + NAMING_MS;
  /** Some queries were not tried, so a worse one must not stand in for them. */
  isCutShort = false;

  /** @param {Element} element @param {Usage} usage @param {Query | null} given */
  constructor(element, usage, given) {
    this.element = element;
    this.usage = usage;
    this.given = given;
    this.role = shownRoleOf(element);
    this.name = nameOf(element, this.role);
  }

  /** @param {Query} query */
  #matchesOf(query) {
    this.isCutShort ||= performance.now() > this.#deadline;
    return this.isCutShort ? [] : bestMatches(query, this.usage, this.#elements).found;
  }

  /** @param {Element} match */
  #isIt(match) {
    return match === this.element || (addressOf(match) !== null && addressOf(match) === addressOf(this.element));
  }

  findsIt = (/** @type {Query} */ query) => {
    const [match, ...others] = this.#matchesOf(query);
    return match !== undefined && others.length === 0 && this.#isIt(match);
  };

  /** The ways to call the element itself, the most lasting first. @returns {Generator<Query>} */
  *byWords() {
    const { element, role, name } = this;
    const hasRole = role === roleOf(element);
    const named = (/** @type {string} */ text) =>
      /** @type {Query} */ ({ by: 'plain', text: lasting(text), exact: true });
    // A list that is named by its choice has another name as soon as the flow has run.
    const isNamedByChoice = role === 'combobox' && name !== '' && name === textOf(element);
    if (isNamedByChoice) yield* labelsAround(element).map(named);
    if (name && hasRole) yield byRoleAndName(role, name);
    if (name) return yield named(name);
    if (TOGGLE_ROLES.has(role) && element.closest(ROWS)) yield byRoleAndName(role, '');
    const { firm, passing } = textsNear(element);
    yield* firm.map(named);
    if (element.getAttribute('name')) yield { by: 'css', selector: selectorWith(element, 'name') };
    yield* passing.map(named);
    if (hasRole) yield byRoleAndName(role, '');
  }

  /** @param {Query} own @returns {Query[]} none if no scope tells the element from its look-alikes */
  scoped(own) {
    const matches = this.#matchesOf(own);
    if (!matches.some((match) => this.#isIt(match))) return [];
    const rivals = matches.filter((match) => !this.#isIt(match));
    const givenWith = (/** @type {boolean} */ exact) =>
      this.given && 'inner' in this.given ? [rescoped(this.given, own, exact)].filter(this.findsIt) : [];
    const chosen = givenWith(true);
    const { first, later } = this.#byRow(own, rivals);
    const best = [...chosen, ...first];
    // A button of the page behind must not be taken for that of a dialog which has not opened.
    const dialog = this.element.closest(DIALOGS);
    if (best.length === 0 && dialog) best.push(...this.#byArea(own, [dialog]));
    if (best.length === 0 && rivals.length === 0) best.push(own);
    if (best.length === 0) best.push(...this.#byArea(own, [...selfAndAncestors(this.element).drop(1)]));
    const loose = chosen.length === 0 ? givenWith(false) : [];
    return best.length + loose.length > 0 ? [...best, ...loose, ...later] : [];
  }

  /**
   * `first` are better than the element's name alone, and `later` serve only if their text is a parameter's.
   * @param {Query} own
   * @param {Element[]} rivals
   */
  #byRow(own, rivals) {
    const { element } = this;
    const row = this.#rowAmong(rivals);
    const all = row ? [...wholeTextsIn(row).take(3 * MOST_ROW_TEXTS)].filter(({ text }) => !TIME.test(text)) : [];
    const title = all.find(({ text }) => hasLetter(text));
    const others = all.filter((one) => one !== title && !encloses(element, one.element));
    const texts = [...new Map(others.map((one) => [one.text, one])).values()].slice(0, MOST_ROW_TEXTS);
    if (title && encloses(element, title.element) && rivals.length === 0) {
      // Its name is the record's, so another record's is found by its role alone.
      const unnamed = texts.map((text) => inRowWith(text, byRoleAndName(this.role, '')));
      return { first: [], later: unnamed.filter(this.findsIt) };
    }
    const leads = title && !encloses(element, title.element) ? [title] : [];
    const singles = [...leads, ...texts].map((text) => inRowWith(text, own)).filter(this.findsIt);
    const hasLead = singles[0]?.by === 'in' && singles[0].text === lasting(leads[0]?.text ?? '');
    const pairs = hasLead ? [] : leads.flatMap((lead) => texts.map((text) => inRowWith(lead, inRowWith(text, own))));
    const queries = [...Iterator.from(pairs).filter(this.findsIt).take(1), ...singles];
    // Today's only row may be another record tomorrow.
    const isRecordsControl = row && title && labelsOf(element).length === 0 && textOf(row).length <= LONGEST_SHORT_ROW;
    return rivals.length > 0 || isRecordsControl ? { first: queries, later: [] } : { first: [], later: queries };
  }

  /** Its row, or else the largest box that holds none of its rivals. @param {Element[]} rivals */
  #rowAmong(rivals) {
    const shared = new Set(rivals.flatMap((rival) => [...selfAndAncestors(rival)]));
    const around = [...selfAndAncestors(this.element).take(MOST_BOXES)].filter((box) => !shared.has(box));
    const saysMore = (/** @type {Element} */ box) =>
      wholeTextsIn(box).some(({ element }) => !encloses(this.element, element));
    const row = around.find((box) => isMatch(box, ROWS) && saysMore(box));
    if (row || rivals.length === 0) return row;
    const widest = around.at(-1);
    // A section of another kind has no record's texts: a heading or a landmark tells it better.
    const isCard = elementsIn(widest?.parentElement).some(
      (other) => other !== widest && shared.has(other) && other.localName === widest?.localName,
    );
    return isCard ? widest : undefined;
  }

  /** By the nearest of the boxes that has a title or a role of its own. @param {Query} own @param {Element[]} boxes */
  #byArea(own, boxes) {
    const queriesIn = (/** @type {Element} */ box) => {
      const role = roleOf(box);
      const title = box.querySelector(TITLES);
      const titled = title && textOf(title) ? [inRowWith({ element: title, text: textOf(title) }, own)] : [];
      if (!LANDMARKS.test(role) && !isMatch(box, DIALOGS)) return titled;
      const inside = ['', nameOf(box, role)].map(
        (name) => /** @type {Query} */ ({ by: 'inside', outer: byRoleAndName(role, name), inner: own }),
      );
      return [...inside, ...titled];
    };
    const queries = new Map(boxes.flatMap(queriesIn).map((query) => [JSON.stringify(query), query]));
    return [...queries.values().take(MOST_BOXES).filter(this.findsIt).take(1)];
  }
}

/**
 * @param {Element} element
 * @param {{ usage: Usage, given: Query | null, byPoint: boolean }} how it was found
 * @returns {Durable}
 */
export function durableOf(element, { usage, given, byPoint }) {
  const naming = new Naming(element, usage, given);
  const firstOf = (/** @type {Iterable<Query>} */ ways) =>
    Iterator.from(ways)
      .map((own) => naming.scoped(own))
      .find((queries) => queries.length > 0);
  const query = (/** @type {string} */ selector) => /** @type {Query} */ ({ by: 'css', selector });
  // With its words kept, the entry of a menu can still be a parameter, and is refused if it has gone.
  const byWordsInBox = () => {
    const [own] = naming.name ? naming.byWords() : [];
    if (!own) return undefined;
    const found = selfAndAncestors(element)
      .drop(1)
      .take(MOST_BOXES)
      .flatMap(selectorsByAttribute)
      .map((selector) => /** @type {Query} */ ({ by: 'inside', outer: query(selector), inner: own }))
      .find(naming.findsIt);
    return found && [found];
  };
  const bySelector = () => {
    // The middle of a box that is no control may be far from the point.
    if (byPoint && naming.role !== 'clickable' && !CONTROL_ROLES.has(naming.role)) return [];
    const ways = given && innermostOf(given).by === 'css' ? [innermostOf(given)] : [];
    const byAttribute = firstOf([...ways, ...selectorsByAttribute(element).map(query)]);
    return byAttribute ?? [query(selectorByPosition(element))].filter(naming.findsIt);
  };
  const field = element.closest('label')?.control ?? element;
  const isOnSurface = byPoint && isMatch(element, SURFACES);
  const queries = isOnSurface ? [] : (firstOf(naming.byWords()) ?? byWordsInBox() ?? bySelector());
  return {
    queries: naming.isCutShort ? [] : queries,
    isPassword: isMatch(field, 'input[type=password]:not([autocomplete~=new-password i])'),
  };
}

/** What `frame=` may call this frame: its address with `*` for each part that has a digit, and its host. */
export function frameAddresses() {
  if (!location.hostname) return [location.protocol + location.pathname.slice(0, LONGEST_TEXT)];
  return [location.hostname + location.pathname.replace(/[^/]*\d[^/]*/g, '*'), location.hostname];
}
