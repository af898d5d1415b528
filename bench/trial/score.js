// @ts-check
// Scores a run from the applications' state, and totals its log.

import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal, readRun, readTurns } from './run.js';
import { siteOf, TASKS } from './tasks.js';

/** A unit or a full stop may come with the value, but a second candidate may not. @param {string} given @param {string | number} right */
function matches(given, right) {
  const candidates = given.toLowerCase().match(typeof right === 'number' ? /\d+(\.\d+)?/g : /\w+(-\w+)+/g) ?? [];
  const [only = ''] = candidates;
  return candidates.length === 1 && (typeof right === 'number' ? Number(only) === right : only === right.toLowerCase());
}

/** @param {string} dir @param {import('./run.js').Run} run @param {(typeof TASKS)[number]} task */
async function check(dir, run, { number, name, application, done, answer }) {
  const [site, file] = [siteOf(dir, run, application), join(dir, 'answers', `${number}`)];
  const about = { number, application: application.name, name };
  try {
    if (!answer) return { ...about, passed: Boolean(await done?.(site)) };
    if (!existsSync(file)) return { ...about, passed: false };
    const given = readFileSync(file, 'utf8');
    return { ...about, passed: matches(given, await answer(site)), note: `answered ${JSON.stringify(given)}` };
  } catch (error) {
    return { ...about, passed: false, note: `could not be checked: ${/** @type {Error} */ (error).message}` };
  }
}

/** @param {string} dir @param {import('./run.js').Run} run */
async function measure(dir, run) {
  const [tasks, turns] = [await Promise.all(TASKS.map((task) => check(dir, run, task))), readTurns(dir)];
  /** @param {(turn: import('./run.js').Turn) => number} amount */
  const total = (amount) => Math.round(turns.reduce((sum, turn) => sum + amount(turn), 0));
  return {
    product: run.product,
    versions: run.versions,
    passed: tasks.filter(({ passed }) => passed).length,
    turns: turns.length,
    commands: total(({ commands }) => commands),
    characters: total(({ output }) => [...output].length),
    scriptCharacters: total(({ script }) => [...script].length),
    briefCharacters: [...readFileSync(join(dir, 'brief.md'), 'utf8')].length,
    seconds: total(({ seconds }) => seconds),
    tasks,
  };
}

/** @typedef {Awaited<ReturnType<typeof measure>>} Score */

/** A stopped run keeps the score that it had. @param {string} dir @returns {Promise<Score>} */
export async function score(dir) {
  const [run, file] = [readRun(dir), join(dir, 'score.json')];
  if (!run.stopped) writeFileSync(file, `${JSON.stringify(await measure(dir, run), null, 2)}\n`);
  if (!existsSync(file)) throw new Refusal('This run never started, so it has no score.');
  return JSON.parse(readFileSync(file, 'utf8'));
}

/** @param {Score} result */
export function describe(result) {
  const rows = result.tasks.map((task) => {
    const cells = [`${task.number}`.padStart(2), task.passed ? 'pass' : 'FAIL', task.application.padEnd(9), task.name];
    return cells.join('  ') + ('note' in task ? ` (${task.note})` : '');
  });
  return `${rows.join('\n')}

${result.product}: ${result.passed} of ${rows.length} tasks, ${result.turns} turns, ${result.commands} commands, ${result.seconds} s in the shell
characters: ${result.characters} printed, ${result.scriptCharacters} in scripts, ${result.briefCharacters} in the brief`;
}
