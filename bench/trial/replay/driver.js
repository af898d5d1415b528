// @ts-check
// scripts/trial replay: does each task once, saves it as a flow, and runs that flow with other values on fresh data.

import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { start, stop } from '../lifecycle.js';
import { Refusal, readRun } from '../run.js';
import { siteOf, TASKS } from '../tasks.js';
import { Agent, Setback } from './agent.js';
import { datasette } from './datasette.js';
import { django } from './django.js';
import { mediawiki } from './mediawiki.js';
import { mlflow } from './mlflow.js';
import { roundcube } from './roundcube.js';
import { compare, MOST_RUNS } from './rounds.js';

const USAGE = `scripts/trial replay DIR [--times N] [--only NUMBERS]
N is from 1 to ${MOST_RUNS}, and NUMBERS are tasks from 1 to ${TASKS.length}, such as 4,5.`;

/** @type {Record<string, import('./rounds.js').Replays>} */
const REPLAYS = { mediawiki, roundcube, django, datasette, mlflow };

/**
 * @typedef {object} Outcome
 * @property {Record<string, string>} values
 * @property {boolean} complete
 * @property {boolean} wrong
 * @property {string[]} faults
 * @property {number} seconds
 * @property {number} characters
 *
 * @typedef {object} Result
 * @property {number} number
 * @property {string} name
 * @property {number} steps
 * @property {string} flow its text
 * @property {Outcome[]} runs
 * @property {string} [unsaved] why there is no flow
 */

/** @param {string[]} args */
function parse(args) {
  try {
    const options = /** @type {const} */ ({ times: { type: 'string' }, only: { type: 'string' } });
    const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
    const [times, only] = [Number(values.times ?? MOST_RUNS), values.only?.split(',').map(Number)];
    const tasks = TASKS.filter(({ number }) => only?.includes(number) ?? true);
    const valid =
      Number.isInteger(times) && times >= 1 && times <= MOST_RUNS && tasks.length === (only ?? TASKS).length;
    if (valid && positionals.length === 1) return { dir: resolve(...positionals), times, tasks };
  } catch {
    // An unknown option, or one without its value.
  }
  throw new Refusal(USAGE);
}

/** @param {Record<string, string>} values */
const pairs = (values) => Object.entries(values).map(([key, value]) => `${key}=${value}`);

/**
 * Has a round played, and judges it by its reply and by what changed in the application.
 * @param {import('./rounds.js').Round} round
 * @param {() => import('./rounds.js').State | Promise<import('./rounds.js').State>} state
 * @param {() => Promise<{ ok: boolean, reply: string, seconds: number }>} play
 * @returns {Promise<Outcome>}
 */
async function judge({ values, changes, answered }, state, play) {
  const before = await state();
  const { ok, reply, seconds } = await play();
  const { missing, stray } = compare(changes, before, await state());
  const misanswered = ok && answered?.(reply) === false;
  const faults = [
    ...(ok ? [] : reply.split('\n', 1)),
    ...(ok ? missing.map((key) => `not done: ${key}`) : []),
    ...(misanswered ? ['the reply does not give the right answer'] : []),
    ...stray.map((change) => `changed: ${change}`),
  ];
  const wrong = misanswered || stray.length > 0;
  return { values, complete: faults.length === 0, wrong, faults, seconds, characters: [...reply].length };
}

/** @param {string} dir @param {(typeof TASKS)[number]} task @param {number} times @returns {Promise<Result>} */
async function measure(dir, { number, name, application }, times) {
  const run = readRun(dir);
  const [site, replays] = [siteOf(dir, run, application), REPLAYS[application.name]];
  const task = replays.tasks[application.tasks.findIndex((it) => it.name === name)];
  const [owner, teacher, runner] = ['set-up', 'teacher', 'runner'].map(
    (role) => new Agent(dir, run, `${role}-${number}`),
  );
  const state = () => replays.state(site);
  /** @type {Result} */
  const result = { number, name, steps: 0, flow: '', runs: [] };

  try {
    const round = await task.seed(site, 0, owner);
    const { faults } = await judge(round, state, async () => {
      return { ok: true, reply: `${await task.record(site, teacher, round.values)}`, seconds: 0 };
    });
    if (faults.length > 0) throw new Setback(faults.join('; '));
    const saved = await teacher.must([
      'flow',
      'save',
      task.flow,
      ...pairs(round.values).flatMap((it) => ['--param', it]),
    ]);
    result.steps = Number(/saved (\d+) step/.exec(saved)?.[1]);
    result.flow = await teacher.must(['flow', 'show', task.flow]);
  } catch (error) {
    if (!(error instanceof Setback)) throw error;
    console.error(`task ${number}: no flow: ${error.message}`);
    return { ...result, unsaved: error.message };
  } finally {
    await teacher.call(['close']);
  }

  for (let index = 1; index <= times; index++) {
    const round = await task.seed(site, index, owner);
    const outcome = await judge(round, state, () => runner.call(['flow', 'run', task.flow, ...pairs(round.values)]));
    // So that a run which stopped half way leaves nothing to the next.
    await runner.call(['close']);
    console.error(`task ${number}, run ${index}: ${outcome.faults.join('\n  ') || 'complete'}`);
    result.runs.push(outcome);
  }
  return result;
}

/** @param {number[]} numbers */
function median(numbers) {
  const [sorted, middle] = [numbers.toSorted((a, b) => a - b), (numbers.length - 1) / 2];
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

/** A task that could not be saved counts as so many runs that did not complete. @param {Result[]} results @param {number} times */
function describe(results, times) {
  /** @param {Outcome[]} runs @param {'complete' | 'wrong'} kind */
  const count = (runs, kind) => runs.filter((it) => it[kind]).length;
  const rows = results.map(({ number, name, steps, runs, unsaved }) => {
    if (unsaved) return [`${number}. ${name}`, 'not saved', 0, '', '', ''];
    const [seconds, characters] = [median(runs.map((it) => it.seconds)), median(runs.map((it) => it.characters))];
    const counts = [steps, count(runs, 'complete'), count(runs, 'wrong')];
    return [`${number}. ${name}`, ...counts, seconds.toFixed(1), Math.round(characters)];
  });
  const heads = [
    'task',
    'steps',
    `complete, of ${times}`,
    'wrong elements',
    'median seconds',
    'median reply characters',
  ];
  const table = [heads, heads.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`);
  const [all, planned] = [results.flatMap(({ runs }) => runs), results.length * times];
  const share = ((100 * count(all, 'complete')) / planned).toFixed(1);
  return `${table.join('\n')}

${count(all, 'complete')} of ${planned} runs complete (${share}%), ${count(all, 'wrong')} with a wrong element`;
}

/** Gives the table. @param {string[]} args */
export async function replay(args) {
  const { dir, times, tasks } = parse(args);
  await start('tabwarden', dir);
  // The applications are detached, so they would outlive an interruption.
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => stop(dir).finally(() => process.exit(130)));
  try {
    const [run, results] = [readRun(dir), /** @type {Result[]} */ ([])];
    for (const [application, its] of Map.groupBy(tasks, (task) => task.application)) {
      const owner = new Agent(dir, run, 'set-up');
      await REPLAYS[application.name].prepare?.(siteOf(dir, run, application), owner);
      await owner.call(['close']);
      for (const task of its) results.push(await measure(dir, task, times));
    }
    writeFileSync(join(dir, 'replay.json'), `${JSON.stringify({ versions: run.versions, results }, null, 2)}\n`);
    return describe(results, times);
  } finally {
    await stop(dir);
  }
}
