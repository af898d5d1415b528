// Decides which of the controls that are on the page now are ones that an agent already has a ref to.

import { gainedEcho, wasTypedIn, wordsAroundEcho } from './echoes.js';
import { hasLookAlikes, titleAround } from './rows.js';
import { hasLetter, hasWords } from './words.js';

/** @import { Entry, Sighting } from './refs.js' */

/** @typedef {[Entry, Sighting]} Pair */

/**
 * @typedef {object} Look
 * @property {boolean} whole it takes in all of the page's controls
 * @property {boolean} shown the agent will see them
 * @property {Entry} [clicked] the agent has just clicked it, so what has changed around it is the agent's doing
 */

/** @param {Entry} entry @param {Sighting} sighting */
function hasOtherClocks(entry, { clocks, needsClocks }) {
  return (entry.needsClocks || needsClocks) && entry.clocks !== clocks;
}

/** @param {Entry} entry @param {Sighting} sighting */
export function hasRowChanged(entry, sighting) {
  // Found alone, by its name, it had no look-alikes to show that it is in a card.
  if (!entry.wasListed && !entry.inRow && sighting.inRow) return entry.texts.join() !== titleAround(sighting).join();
  const hasOtherTexts = entry.texts.join('\n') !== sighting.texts.join('\n');
  return (entry.inRow || sighting.inRow) && (hasOtherTexts || hasOtherClocks(entry, sighting));
}

/** @param {Entry} entry */
function isRemoved(entry) {
  // A frame's ref stands for its document, which a redraw replaces.
  return !entry.element.deref()?.isConnected && entry.role !== 'document';
}

/**
 * Pairs those that are alone with their key on both sides.
 * @param {Entry[]} entries
 * @param {Sighting[]} sightings
 * @param {(control: Entry | Sighting) => string} keyOf
 * @returns {Pair[]}
 */
function pairUnique(entries, sightings, keyOf) {
  const now = Map.groupBy(sightings, keyOf);
  return [...Map.groupBy(entries, keyOf)].flatMap(([key, [entry, ...more]]) => {
    const [sighting, ...others] = now.get(key) ?? [];
    return entry && sighting && more.length + others.length === 0 ? [/** @type {Pair} */ ([entry, sighting])] : [];
  });
}

/** @param {Entry | Sighting} control */
function twinKey({ kind, icon, route, texts, clocks, needsClocks }) {
  return [kind, icon, route, needsClocks ? clocks : '', ...texts].join('\n');
}

/**
 * Makes a test of whether a row still has its title: the first words that none of the other rows has.
 * @param {Entry[]} known the controls of one kind, as they were
 * @param {boolean} isOnlyChange if other rows have changed too, only figures may have
 * @returns {(before: string[], now: string[]) => boolean}
 */
function titleTest(known, isOnlyChange) {
  const rowsWith = Map.groupBy(
    known.flatMap(({ texts }) => [...new Set(texts)]),
    (text) => text,
  );
  return (before, now) => {
    const words = before.filter(hasLetter);
    const title = words.find((text) => rowsWith.get(text)?.length === 1);
    const lost = words.filter((text) => !now.includes(text));
    // A whole number of some length may be the record's own.
    if (before.some((text) => /^#?\d{3,}$/.test(text) && !now.includes(text))) return false;
    return known.length > 1 && title !== undefined && !lost.includes(title) && (isOnlyChange || lost.length === 0);
  };
}

/**
 * Of the pairs of one kind whose rows differ, those in which the row has been edited, and has not become another.
 * @param {Pair[]} pairs
 * @param {Entry[]} known all of that kind, as they were
 * @param {Look & { restStayed: boolean }} facts `restStayed`: no control of the kind has come or gone
 */
function editedRows(pairs, known, { shown, clicked, restStayed }) {
  const rows = new Set(known.map(({ texts }) => texts.join('\n')));
  const isOnlyChange = pairs.length === 1 && known.length > 1;
  const keepsTitle = titleTest(known, isOnlyChange);
  // A filter puts the typed text into rows too, but it doesn't leave the rest of them as they were.
  const isEcho = (/** @type {Pair} */ [entry, { texts }]) => {
    const isOwn = (/** @type {string} */ word) =>
      known.every((other) => other === entry || !hasWords(other.texts.join(' '), word));
    return gainedEcho(entry.texts, texts) || (isOnlyChange && wordsAroundEcho(entry.texts, texts).some(isOwn));
  };
  const onlyEchoes = restStayed && pairs.every(isEcho);
  const withoutFigures = (/** @type {string[]} */ texts) => texts.join('\n').replace(/\d+/g, '');
  return pairs.filter(([entry, sighting]) => {
    const { element, kind, row, texts: now } = sighting;
    const before = entry.texts;
    if (rows.has(now.join('\n')) || hasOtherClocks(entry, sighting)) return false;
    if (onlyEchoes || (row && wasTypedIn(row, before, now))) return true;
    const isKnownToAgent = shown || entry === clicked;
    if (hasLookAlikes(kind)) return isKnownToAgent && keepsTitle(before, now);
    if (entry.element.deref() === element) return before.find(hasLetter) === now.find(hasLetter);
    // Outside a row, a figure is a count or a total.
    return isKnownToAgent && !entry.inRow && withoutFigures(before) === withoutFigures(now);
  });
}

/** @param {{ kind: string }} control */
function byKind({ kind }) {
  return kind;
}

/** Pairs the controls of the last look with those of this one, in three passes. */
class Matching {
  /** @type {Map<Sighting, Entry>} */
  found = new Map();
  /** On the same element, in a row whose texts differ. @type {Pair[]} */
  #differing = [];

  /** @param {Sighting[]} sightings @param {Entry[]} listed @param {Look} look */
  constructor(sightings, listed, look) {
    this.sightings = sightings;
    this.listed = listed;
    this.look = look;
    // An element that was found by name since the redraw has a ref of its own already, and may still be a twin.
    this.newcomers = new Set(look.whole ? sightings.filter(({ own }) => !own?.wasListed) : []);
    this.removed = new Set(look.whole ? listed.filter(isRemoved) : []);
  }

  /** @param {Pair} pair */
  #accept([entry, sighting]) {
    this.found.set(sighting, entry);
    this.removed.delete(entry);
    this.newcomers.delete(sighting);
  }

  bySameElement() {
    for (const sighting of this.sightings) {
      const { own, role, name } = sighting;
      if (own?.role !== role || own.name !== name) continue;
      if (hasRowChanged(own, sighting)) this.#differing.push([own, sighting]);
      else this.found.set(sighting, own);
    }
  }

  byTwin() {
    for (const pair of this.removed.size > 0 ? pairUnique(this.listed, this.sightings, twinKey) : []) {
      if (this.removed.has(pair[0]) && this.newcomers.has(pair[1])) this.#accept(pair);
    }
  }

  byEditedRow() {
    const come = Map.groupBy(this.removed.size > 0 ? this.newcomers : [], byKind);
    const redrawn = [...Map.groupBy(this.removed, byKind)].flatMap(([kind, gone]) =>
      pairInOrder(gone, come.get(kind) ?? []),
    );
    const pairs = [...this.#differing, ...redrawn];
    if (pairs.length === 0) return;
    const [knownByKind, nowByKind] = [Map.groupBy(this.listed, byKind), Map.groupBy(this.sightings, byKind)];
    for (const [kind, ofKind] of Map.groupBy(pairs, ([, sighting]) => sighting.kind)) {
      const known = knownByKind.get(kind) ?? [];
      // The last row that a filter has left says nothing of the rest.
      const isTelling = this.look.whole && (known.length > 1 || !hasLookAlikes(kind));
      const restStayed = isTelling && known.length === nowByKind.get(kind)?.length;
      for (const pair of editedRows(ofKind, known, { ...this.look, restStayed })) this.#accept(pair);
    }
  }

  /** Of those that are left, each that has given its place to one with another name. */
  renamed() {
    const keyOf = (/** @type {Entry | Sighting} */ { place, role, texts }) => [place, role, ...texts].join('\n');
    const pairs = this.removed.size > 0 ? pairUnique([...this.removed], [...this.newcomers], keyOf) : [];
    return pairs.filter(([entry, { name }]) => entry.name !== name);
  }
}

/** @param {Entry[]} gone @param {Sighting[]} come @returns {Pair[]} none, unless as many have come as have gone */
function pairInOrder(gone, come) {
  return gone.flatMap((entry, index) => {
    const sighting = gone.length === come.length ? come[index] : undefined;
    return sighting?.icon === entry.icon && sighting.route === entry.route
      ? [/** @type {Pair} */ ([entry, sighting])]
      : [];
  });
}

/**
 * Gives each sighting that is a known control its entry.
 * @param {Sighting[]} sightings
 * @param {Entry[]} listed the page's controls at the last look at all of it
 * @param {Look} look
 */
export function recognize(sightings, listed, look) {
  const matching = new Matching(sightings, listed, look);
  matching.bySameElement();
  matching.byTwin();
  matching.byEditedRow();
  return { found: matching.found, renamed: matching.renamed() };
}
