// @ts-check
// Runs Online-Mind2Web's tasks on live sites, in a headless profile of its own, and resumes where it stopped.

import { appendFileSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { startWarden } from '../../tests/support/warden.js';
import { scoped } from '../harness.js';
import { Refusal, readTasks } from './input.js';
import { exportTrajectory } from './trajectory.js';

/** With the start page and the answer. */
const MAX_STEPS = 25;
const MAX_MISHAPS_IN_A_ROW = 3;
const JUDGE_WORKERS = 60;

/**
 * The judge fails with its default mode, and with more workers than tasks.
 * @param {string} out
 * @param {number} count
 */
const judgeCommand = (out, count) =>
  `python src/run.py --mode WebJudge_Online_Mind2Web_eval --num_worker ${Math.min(count, JUDGE_WORKERS)} ` +
  `--trajectories_dir "${resolve(out, 'results')}" --output_path "${resolve(out, 'judged')}" --api_key KEY`;

/**
 * The tasks without a result. Those that were tried come last, so that they can't keep a run from the others.
 * @param {import('./input.js').WebTask[]} tasks
 * @param {string} results
 * @param {string} log
 */
function stillOpen(tasks, results, log) {
  const wasTried = (/** @type {{ id: string }} */ { id }) => Number(log.includes(`"task_id":"${id}"`));
  return tasks.filter(({ id }) => !existsSync(join(results, id))).sort((one, other) => wasTried(one) - wasTried(other));
}

/**
 * @param {string} file
 * @param {{ surface: string, out: string, deadline: number, set: string[] }} options
 * @param {string[]} taskFlags
 */
export async function runMind2Web(file, { surface, out, deadline, set }, taskFlags) {
  const tasks = readTasks(file);
  const [results, unfinished, log] = [resolve(out, 'results'), resolve(out, 'unfinished'), resolve(out, 'log.jsonl')];
  const logged = existsSync(log) ? readFileSync(log, 'utf8') : '';
  const earlier = /"surface":"(\w+)"/.exec(logged)?.[1] ?? surface;
  if (earlier !== surface) throw new Refusal(`${log} is of a run on ${earlier}. Choose another --out.`);
  mkdirSync(results, { recursive: true });
  const open = stillOpen(tasks, results, logged);
  console.log(`${tasks.length - open.length} of ${tasks.length} tasks are done already.`);

  await scoped(async (scope) => {
    // The user's own flags for the browser, in place of those that keep tests on loopback.
    const warden = startWarden(scope, { env: { TABWARDEN_BROWSER_ARGS: process.env.TABWARDEN_BROWSER_ARGS ?? '' } });
    const agent = warden.as('rig');
    for (const setting of [`surface=${surface}`, ...set]) {
      const { ok, text } = await warden.run('config', 'set', ...setting.split(/=(.*)/s, 2));
      if (!ok) throw new Refusal(text);
    }
    let mishaps = 0;
    for (const task of open) {
      rmSync(unfinished, { recursive: true, force: true });
      await warden.ok('profile', 'start', 'default');
      const [trace, start] = [join(unfinished, 'trace'), performance.now()];
      const limits = ['--max-steps', MAX_STEPS - 1, '--timeout', deadline, '--without', 'handoff'];
      const flags = [`--url=${task.website}`, '--trace', trace, ...limits, ...taskFlags];
      const { ok, code, text, limit, steps, turns, usage } = await agent.run('task', ...flags, '--', task.goal);
      if (code === 'bad_request' && !steps) throw new Refusal(`${task.id}: ${text}`);
      // The model never had its chance, so the task stays open for the next run.
      const isVoid = !turns || (code === 'unavailable' && !limit);
      if (!isVoid) {
        exportTrajectory(task, ok ? text : null, trace, join(unfinished, 'result'));
        renameSync(join(unfinished, 'result'), join(results, task.id));
      }
      rmSync(unfinished, { recursive: true, force: true });
      const [ended, seconds] = [limit ? `${limit} limit` : (code ?? 'answered'), (performance.now() - start) / 1000];
      appendFileSync(log, `${JSON.stringify({ task_id: task.id, surface, ended, steps, turns, usage, seconds })}\n`);
      console.log(`${task.id}: ${isVoid ? `left open. ${text}` : `${ended}, after ${steps} steps`}`);

      mishaps = limit === 'time' || (isVoid && code !== 'denied') ? mishaps + 1 : 0;
      if (mishaps === MAX_MISHAPS_IN_A_ROW)
        throw new Refusal(
          `${mishaps} tasks in a row ran out of time or could not run. Mend that, then run this again.`,
        );
      if (limit === 'time') await warden.ok('profile', 'stop', 'default');
      for (const { name } of (await agent.ok('tabs')).tabs) await agent.run('close', '--tab', name);
    }
  });
  const left = stillOpen(tasks, results, '').length;
  if (left < tasks.length) console.log(`To judge, in Online-Mind2Web:\n${judgeCommand(out, tasks.length - left)}`);
  if (left > 0) console.log(`The judge won't see the ${left} left open. Run this again, or count them as failed.`);
}
