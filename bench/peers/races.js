// @ts-check
// What is timed and counted side by side.

import { EventEmitter, once } from 'node:events';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { ADMIN } from '../../tests/support/django.js';
import { timed } from '../figures.js';
import { refIn } from './contenders.js';

/** @typedef {import('./contenders.js').Contender} Contender */
/** @typedef {{ samples: number[], stale: number }} Times */

const ROUNDS = 30;
const LARGE_ROUNDS = 10;
const FIRST_READING_ROUNDS = 5;
const LOAD_MS = 60_000;
const WARM_UPS = 2;
const FETCH_MS = 300;

/**
 * Gives each contender a turn in each round, starting with another each time.
 * @param {Contender[]} contenders
 * @param {number} rounds
 * @param {(contender: Contender, round: number) => Promise<{ ms: number, stale?: boolean }>} turn
 * @returns {Promise<Times[]>}
 */
async function interleave(contenders, rounds, turn) {
  const lanes = contenders.map((contender) => ({ contender, samples: /** @type {number[]} */ ([]), stale: 0 }));
  for (let round = 0; round < WARM_UPS + rounds; round++) {
    const first = round % lanes.length;
    for (const lane of [...lanes.slice(first), ...lanes.slice(0, first)]) {
      const { ms, stale } = await turn(lane.contender, round);
      if (round < WARM_UPS) continue;
      lane.samples.push(ms);
      lane.stale += Number(stale ?? false);
    }
  }
  return lanes;
}

/** @param {import('../harness.js').Site} site */
export function serveSmallPages(site) {
  site.route('/slow', async () => new Promise((resolve) => setTimeout(resolve, FETCH_MS, 'ok')));
  return site.route('/small', (/** @type {{ query: URLSearchParams }} */ { query }) => {
    const number = Number(query.get('n'));
    return `<!doctype html><title>Small</title><h1>Page ${number}.</h1><a href="?n=${number + 1}">Next</a>
      <label>Name <input oninput="echo.textContent = 'Hello ' + value"></label><p id="echo"></p>
      <label>Search <input onkeyup="keyed.textContent = 'Keyed ' + value.slice(-15)" autofocus></label><p id="keyed"></p>
      <button onclick="sum.textContent = 'Sum ' + ++adds + '.'">Add</button><p id="sum"></p>
      <button onclick="fetch('/slow').then((it) => it.text()).then(() => got.textContent = 'Got ' + ++loads + '.')">Load</button><p id="got"></p>
      <script>let adds = 0, loads = 0</script>`;
  });
}

/**
 * @typedef {object} Action
 * @property {string} control
 * @property {(n: number) => string} proof the text that the nth such action leaves on the page
 * @property {(contender: Contender, ref: string, n: number) => Promise<string>} act
 */

/** @type {Action['act']} */
const click = (contender, ref) => contender.click(ref);
/** Fifteen characters. @param {number} n */
const textFor = (n) => `Ada Lovelace ${n + 10}`;

/** @type {Record<'click' | 'type' | 'keys' | 'navigate' | 'fetch', Action>} */
export const ACTIONS = {
  click: { control: 'button "Add"', proof: (n) => `Sum ${n}.`, act: click },
  type: {
    control: 'textbox "Name',
    proof: (n) => `Hello ${textFor(n)}`,
    act: (it, ref, n) => it.type(ref, textFor(n)),
  },
  keys: {
    control: 'textbox "Search',
    proof: (n) => `Keyed ${textFor(n)}`,
    act: (it, ref, n) => it.typeKeys(ref, textFor(n)),
  },
  navigate: { control: 'link "Next"', proof: (n) => `Page ${n}.`, act: click },
  fetch: { control: 'button "Load"', proof: (n) => `Got ${n}.`, act: click },
};

/**
 * Times an action until the client holds a view that proves it.
 * @param {Contender[]} contenders
 * @param {string} url
 * @param {Action} action
 */
export async function raceAction(contenders, url, { control, proof, act }) {
  const refs = new Map();
  for (const contender of contenders) refs.set(contender, refIn(contender, await contender.open(url), control));
  return interleave(contenders, ROUNDS, async (contender, round) => {
    const [ref, wanted, start] = [refs.get(contender), proof(round + 1), performance.now()];
    let view = await act(contender, ref, round + 1);
    const stale = !view.includes(wanted);
    if (stale) view = await contender.waitFor(wanted);
    const ms = performance.now() - start;
    if (!view.includes(wanted)) throw new Error(`${contender.name} never showed ${wanted}:\n${view}`);
    refs.set(contender, contender.refPattern(control).exec(view)?.[1] ?? ref);
    return { ms, stale };
  });
}

/** @param {Contender[]} contenders @param {string} url */
export async function raceSnapshot(contenders, url) {
  for (const contender of contenders) await contender.open(url);
  return interleave(contenders, LARGE_ROUNDS, async (contender) => ({ ms: await timed(contender.snapshot) }));
}

/**
 * Each turn reads a document that its contender has not seen: the page reloads itself on cue, and reports when it is done.
 * @param {Contender[]} contenders
 * @param {import('../harness.js').Site} site
 * @param {string} url
 */
export async function raceFirstReading(contenders, site, url) {
  const [cues, { pathname }] = [new EventEmitter(), new URL(url)];
  site.route('/loaded', async (/** @type {{ query: URLSearchParams }} */ { query }) => {
    cues.emit(`loaded ${query.get('by')}`);
    await once(cues, `reload ${query.get('by')}`);
    return '';
  });
  const html = await (await fetch(`http://127.0.0.1:${site.port}${pathname}`)).text();
  const loaded = (/** @type {Contender} */ { name }) =>
    once(cues, `loaded ${name}`, { signal: AbortSignal.timeout(LOAD_MS) });
  for (const [index, contender] of contenders.entries()) {
    const report = `fetch('/loaded?by=${encodeURIComponent(contender.name)}')`;
    const script = `onload = () => setTimeout(() => ${report}.then(() => location.reload()), 1500)`;
    const reloading = site.route(`${pathname}.${index}`, `${html}<script>${script}</script>`);
    await Promise.all([loaded(contender), contender.open(reloading)]);
  }
  return interleave(contenders, FIRST_READING_ROUNDS, async (contender) => {
    cues.emit(`reload ${contender.name}`);
    await loaded(contender);
    return { ms: await timed(contender.snapshot) };
  });
}

/** @param {Contender[]} contenders @param {import('../harness.js').Site} site */
export async function raceForm(contenders, site) {
  const labels = Array.from({ length: 10 }, (_, index) => `Field ${'ABCDEFGHIJ'[index]}`);
  const url = site.page(`<form>${labels.map((label) => `<p><label>${label} <input name="f"></label>`).join('')}
    <p><button>Send</button></form><p id="sent"></p><script>onsubmit = (event) => { event.preventDefault();
    sent.textContent = 'Sent ' + new FormData(event.target).getAll('f').map((text) => text.slice(-2)).join('') }</script>`);
  const views = new Map();
  for (const contender of contenders) views.set(contender, await contender.open(url));
  return interleave(contenders, LARGE_ROUNDS, async (contender, round) => {
    const refOf = (/** @type {string} */ control) => refIn(contender, views.get(contender), control);
    const fields = labels.map((label) => ({ ref: refOf(`textbox "${label}`), text: textFor(round) }));
    const [wanted, start] = [`Sent ${textFor(round).slice(-2).repeat(labels.length)}`, performance.now()];
    const stale = !(await contender.submit(fields, { ref: refOf('button "Send"') })).includes(wanted);
    if (stale) await contender.waitFor(wanted);
    const ms = performance.now() - start;
    views.set(contender, await contender.snapshot());
    return { ms, stale };
  });
}

/**
 * The tokens of a whole snapshot, and how many of the page's visible words it lacks.
 * @param {Contender} contender
 * @param {string} visibleText
 */
export async function weighSnapshot(contender, visibleText) {
  const view = await contender.snapshot();
  const wordsIn = (/** @type {string} */ text) => new Set(text.toLowerCase().match(/[\p{L}\d]+/gu));
  // Markup may split a word, so the letters alone are searched too.
  const [shown, letters] = [wordsIn(view), view.toLowerCase().replace(/\[e\d+ \w+|[^\p{L}\d]/gu, '')];
  const missing = [...wordsIn(visibleText)].filter((word) => !shown.has(word) && !letters.includes(word));
  return { view, tokens: countTokens(view), missing };
}

/**
 * Logs in to Django's admin and adds a user. A view is taken only where the job needs one.
 * @param {Contender} contender
 * @param {string} url
 * @returns {Promise<number>} the tokens of all ten replies
 */
export async function tokensOfAdminJob(contender, url) {
  const replies = [await contender.open(url)];
  let view = replies.join();
  /** @param {string} label @param {string} text */
  const type = async (label, text) =>
    replies.push(await contender.type(refIn(contender, view, `textbox "${label}`), text, true));
  const click = async (/** @type {string} */ control, /** @type {string} */ proof) => {
    view = await contender.click(refIn(contender, view, control));
    replies.push(view);
    if (view.includes(proof)) return;
    view = await contender.waitFor(proof);
    replies.push(view);
  };
  await type('Username:', ADMIN.name);
  await type('Password:', ADMIN.password);
  await click('button "Log in"', 'Site administration');
  await click('link "Users"', 'Select user to change');
  await click('link "Add user', 'Password confirmation');
  await type('Username:', 'grace');
  await type('Password:', 'a-long-secret-77');
  await type('Password confirmation:', 'a-long-secret-77');
  await click('button "Save"', 'was added successfully');
  return countTokens(replies.join('\n'));
}
