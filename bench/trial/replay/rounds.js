// @ts-check
// What an application's file describes, how a round is judged, and values for the rounds.

/**
 * @typedef {import('../site.js').Site} Site
 * @typedef {import('./agent.js').Agent} Agent
 * @typedef {Record<string, string>} State all that a user can change, with an entry for each field that is not empty
 *
 * @typedef {object} Round
 * @property {Record<string, string>} values the flow's parameters
 * @property {Record<string, string | RegExp | undefined>} changes the entries that the job changes, and to what
 * @property {(reply: string) => boolean} [answered] for a question: whether the reply gives the right answer
 *
 * @typedef {object} Replay
 * @property {string} flow its name
 * @property {(site: Site, round: number, agent: Agent) => Round | Promise<Round>} seed round 0 is the recording
 * @property {(site: Site, agent: Agent, values: Record<string, string>) => Promise<unknown>} record does the job
 *
 * @typedef {object} Replays
 * @property {(site: Site, agent: Agent) => Promise<unknown>} [prepare] what is done once, such as a login
 * @property {(site: Site) => State | Promise<State>} state
 * @property {Replay[]} tasks in the order of the application's own
 */

/** The lists of values, and the mailbox, have enough for this many runs. */
export const MOST_RUNS = 20;

/**
 * What is still to do, and what has changed that should not have, or to something that it should not be.
 * @param {Round['changes']} changes @param {State} before @param {State} after
 */
export function compare(changes, before, after) {
  /** @param {string} key */
  const asWanted = (key) => {
    const [wanted, found] = [changes[key], after[key]];
    return wanted instanceof RegExp ? found !== undefined && wanted.test(found) : key in changes && found === wanted;
  };
  const changed = Object.keys({ ...before, ...after }).filter((key) => before[key] !== after[key]);
  /** @param {string} key */
  const describe = (key) => `${key}: ${JSON.stringify(before[key])} → ${JSON.stringify(after[key])}`;
  return {
    missing: Object.keys(changes).filter((key) => !asWanted(key)),
    stray: changed.filter((key) => !asWanted(key)).map(describe),
  };
}

/** A record's entries in a state. @param {string} record @param {Record<string, unknown>} fields @returns {State} */
export function entries(record, fields) {
  const filled = Object.entries(fields).filter(([, value]) => (value ?? '') !== '');
  return Object.fromEntries(filled.map(([field, value]) => [`${record} / ${field}`, `${value}`]));
}

/** @param {State[]} parts @returns {State} */
export const merged = (parts) => Object.fromEntries(parts.flatMap(Object.entries));

/** The first item is the recording's alone, and the runs go through the others. @template T @param {T[]} list @param {number} round */
export const pick = (list, round) => /** @type {T} */ (list[round && 1 + ((round - 1) % (list.length - 1))]);

/** A table's rows in a reply are CSV, so the answer is the first text of its kind. @param {RegExp} kind @param {string} right */
export const firstRowHas = (kind, right) => (/** @type {string} */ reply) =>
  kind.exec(reply.slice(reply.indexOf('<page')))?.[0] === right;

const PEOPLE =
  `Maya Okafor, Tomás Ribeiro, Niamh O'Brien, Wei Zhang, Anne-Marie Dubois, Jonas Müller, Priya Nair, Li Na,
  Omar Haddad, Sofia Rossi, Piet van Dijk, Aiko Tanaka, Lars Nyström, Zoë Clarke, Kwame Mensah, Elena Petrova, Noah Katz,
  Marta Nowak, Diego Vargas, Ruth Bekele, Emre Yilmaz`.split(/,\s+/);

/** Someone else in each round. @param {number} round @param {number} [family] the round whose surname they have */
export function person(round, family = round) {
  const [[first], [, ...rest]] = [round, family].map((it) => pick(PEOPLE, it).split(' '));
  const last = rest.join(' ');
  const letters = `${first}.${last}`.normalize('NFD').replace(/[^\w.]/g, '');
  return { first, last, handle: letters.toLowerCase() };
}
