// @ts-check
// Runs the shop's tasks on one surface, and prints the scorecard beside a baseline's.

import { writeFileSync } from 'node:fs';
import { startSite } from '../../tests/support/site.js';
import { startWarden } from '../../tests/support/warden.js';
import { markdownTable, scoped } from '../harness.js';
import { Refusal, readText } from './input.js';
import { serveShop } from './shop.js';
import { ANSWER_FORMAT, passes, TASKS } from './shop-tasks.js';

const FIGURES = /** @type {const} */ (['steps', 'turns', 'tokens', 'seconds']);

/** @typedef {{ id: string, passed: boolean, said: string } & Record<typeof FIGURES[number], number>} Score */
/** @typedef {{ surface: string, scores: Score[] }} Scorecard */

/** @param {string} path @returns {Scorecard} */
function readBaseline(path) {
  const text = readText(path);
  try {
    const card = JSON.parse(text);
    if (TASKS.every(({ id }, index) => card.scores[index].id === id)) return card;
  } catch {}
  throw new Refusal(`${path} is not a scorecard of these tasks. Make one with --out.`);
}

/** @param {string} surface @param {string[]} taskFlags @returns {Promise<Score[]>} */
function score(surface, taskFlags) {
  return scoped(async (scope) => {
    const [site, warden] = [await startSite(scope), startWarden(scope).as('rig')];
    /** @type {Score[]} */
    const scores = [];
    const shop = serveShop(site);
    await warden.ok('config', 'set', 'surface', surface);
    // So that the first task's time has no launch in it.
    await warden.ok('profile', 'start', 'default');
    for (const task of TASKS) {
      site.requests.length = 0;
      const start = performance.now();
      const flags = ['--url', shop, '--without', 'handoff', ...taskFlags];
      const { ok, code, text, steps, turns, usage } = await warden.run(
        'task',
        `${task.goal} ${ANSWER_FORMAT}`,
        ...flags,
      );
      const seconds = (performance.now() - start) / 1000;
      // No model was there to be scored.
      if (code === 'bad_request' || (code === 'unavailable' && !turns)) throw new Refusal(text);
      const posts = site.hits('/order').filter(({ method }) => method === 'POST');
      const orders = posts.map(({ body }) => Object.fromEntries(new URLSearchParams(body)));
      const [passed, tokens] = [ok && passes(task, text, orders), usage.input_tokens + usage.output_tokens];
      scores.push({ id: task.id, passed, steps, turns, tokens, seconds, said: text });
      console.error(`${task.id}: ${passed ? 'passed' : 'failed'}`);
      for (const { name } of (await warden.ok('tabs')).tabs) await warden.run('close', '--tab', name);
    }
    return scores;
  });
}

/** @param {Score[]} scores */
function cells(scores) {
  const total = (/** @type {typeof FIGURES[number]} */ name) => scores.reduce((sum, it) => sum + it[name], 0);
  const passed = scores.filter(({ passed }) => passed).length;
  return [`${passed} of ${scores.length}`, ...FIGURES.map((name) => total(name).toFixed(name === 'seconds' ? 1 : 0))];
}

/** @param {{ surface: string, out?: string, baseline?: string }} options @param {string[]} taskFlags */
export async function runScorecard({ surface, out, baseline }, taskFlags) {
  const base = baseline ? readBaseline(baseline) : null;
  const scores = await score(surface, taskFlags);
  /** @param {string} label @param {(scores: Score[]) => Score[]} pick */
  const row = (label, pick) => {
    const before = base && cells(pick(base.scores));
    return [label, ...cells(pick(scores)).map((cell, index) => (before ? `${cell} (${before[index]})` : cell))];
  };
  const rows = TASKS.map(({ id }, index) => row(id, (all) => all.slice(index, index + 1)));
  console.log(`Surface: ${surface}${base ? `. In brackets: the baseline, on ${base.surface}` : ''}.\n`);
  console.log(markdownTable(['task', 'passed', ...FIGURES], [...rows, row('all', (all) => all)]));
  if (out) writeFileSync(out, JSON.stringify({ surface, scores }, null, 2));
}
