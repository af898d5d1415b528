// Decides which of the controls that are on the page now are ones that an agent already has a ref to.

import { gainedEcho, wasTypedIn, wordsAroundEcho } from './echoes.js';
import { hasLookAlikes } from './rows.js';
import { hasWords } from './words.js';

/** @import { Entry, Sighting } from './refs.js' */

/** @typedef {[Entry, Sighting]} Pair */

/** @param {Entry} entry @param {Sighting} sighting */
export function hasRowChanged(entry, { inRow, texts }) {
  return (entry.inRow || inRow) && entry.texts.join('\n') !== texts.join('\n');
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
function twinKey({ kind, icon, route, texts }) {
  return [kind, icon, route, ...texts].join('\n');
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
    const words = before.filter((text) => /\p{L}/u.test(text));
    const title = words.find((text) => rowsWith.get(text)?.length === 1);
    const lost = words.filter((text) => !now.includes(text));
    return known.length > 1 && title !== undefined && !lost.includes(title) && (isOnlyChange || lost.length === 0);
  };
}

/**
 * Of the pairs of one kind whose rows differ, those in which the row has been edited, and has not become another.
 * @param {Pair[]} pairs
 * @param {Entry[]} known all of that kind, as they were
 * @param {{ shown: boolean, restStayed: boolean }} facts `restStayed`: no control of the kind has come or gone
 */
function editedRows(pairs, known, { shown, restStayed }) {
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
  return pairs.filter(([{ inRow, texts: before }, { kind, row, texts: now }]) => {
    if (rows.has(now.join('\n'))) return false;
    if (onlyEchoes || (row && wasTypedIn(row, before, now))) return true;
    if (!hasLookAlikes(kind)) return inRow && before[0] === now[0];
    return shown && keepsTitle(before, now);
  });
}

/**
 * Gives each sighting that is a known control its entry.
 * @param {Sighting[]} sightings
 * @param {Entry[]} listed the page's controls at the last look at all of it
 * @param {{ whole: boolean, shown: boolean }} look `whole`: these are all its controls; `shown`: the agent will see them
 */
export function recognize(sightings, listed, { whole, shown }) {
  /** @type {Map<Sighting, Entry>} */
  const found = new Map();
  /** @type {Pair[]} */
  const differing = [];
  for (const sighting of sightings) {
    const { own, role, name } = sighting;
    if (own?.role !== role || own.name !== name) continue;
    if (hasRowChanged(own, sighting)) differing.push([own, sighting]);
    else found.set(sighting, own);
  }

  // An element that was found by name since the redraw has a ref of its own already, and may still be a twin.
  const newcomers = new Set(whole ? sightings.filter(({ own }) => !own?.wasListed) : []);
  const removed = new Set(whole ? listed.filter(isRemoved) : []);
  for (const [entry, sighting] of removed.size > 0 ? pairUnique(listed, sightings, twinKey) : []) {
    if (!removed.has(entry) || !newcomers.delete(sighting)) continue;
    removed.delete(entry);
    found.set(sighting, entry);
  }

  if (differing.length + removed.size === 0) return { found, renamed: [] };
  const byKind = (/** @type {{ kind: string }} */ { kind }) => kind;
  const [knownByKind, nowByKind] = [Map.groupBy(listed, byKind), Map.groupBy(sightings, byKind)];
  const [removedByKind, newByKind] = [Map.groupBy(removed, byKind), Map.groupBy(newcomers, byKind)];
  const differingByKind = Map.groupBy(differing, ([, { kind }]) => kind);
  for (const kind of new Set([...differingByKind.keys(), ...removedByKind.keys()])) {
    const [known, gone, come] = [knownByKind.get(kind) ?? [], removedByKind.get(kind) ?? [], newByKind.get(kind) ?? []];
    const redrawn =
      gone.length === come.length ? gone.map((entry, index) => /** @type {Pair} */ ([entry, come[index]])) : [];
    const pairs = [
      ...(differingByKind.get(kind) ?? []),
      ...redrawn.filter(([entry, { icon, route }]) => entry.icon === icon && entry.route === route),
    ];
    // What is left of a list says nothing of the rest.
    const restStayed =
      whole && known.length === nowByKind.get(kind)?.length && (known.length > 1 || !hasLookAlikes(kind));
    for (const [entry, sighting] of editedRows(pairs, known, { shown, restStayed })) {
      found.set(sighting, entry);
      removed.delete(entry);
      newcomers.delete(sighting);
    }
  }
  const renamed = pairUnique([...removed], [...newcomers], ({ place, role, texts }) =>
    [place, role, ...texts].join('\n'),
  );
  return { found, renamed: renamed.filter(([entry, { name }]) => entry.name !== name) };
}
