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
const MAX_TIMEOUTS_IN_A_ROW = 3;

/** Two arms in one folder would be judged as one. @param {string} log @param {string} surface */
function checkSameSurface(log, surface) {
  const earlier = existsSync(log) && /"surface":"(\w+)"/.exec(readFileSync(log, 'utf8'))?.[1];
  if (earlier && earlier !== surface) throw new Refusal(`${log} is of a run on ${earlier}. Choose another --out.`);
}

/**
 * @param {string} file
 * @param {{ surface: string, out: string, deadline: number, set: string[] }} options
 * @param {string[]} taskFlags
 */
export async function runMind2Web(file, { surface, out, deadline, set }, taskFlags) {
  const tasks = readTasks(file);
  const [results, unfinished, log] = [resolve(out, 'results'), resolve(out, 'unfinished'), resolve(out, 'log.jsonl')];
  checkSameSurface(log, surface);
  mkdirSync(results, { recursive: true });
  const open = tasks.filter(({ id }) => !existsSync(join(results, id)));
  console.log(`${tasks.length - open.length} of ${tasks.length} tasks are done already.`);

  await scoped(async (scope) => {
    // The user's own flags for the browser, in place of those that keep tests on loopback.
    const warden = startWarden(scope, { env: { TABWARDEN_BROWSER_ARGS: process.env.TABWARDEN_BROWSER_ARGS ?? '' } });
    const agent = warden.as('rig');
    for (const setting of [`surface=${surface}`, ...set]) {
      const { ok, text } = await warden.run('config', 'set', ...setting.split(/=(.*)/s, 2));
      if (!ok) throw new Refusal(text);
    }
    let timeouts = 0;
    for (const task of open) {
      rmSync(unfinished, { recursive: true, force: true });
      await warden.ok('profile', 'start', 'default');
      const [trace, start] = [join(unfinished, 'trace'), performance.now()];
      const limits = ['--max-steps', MAX_STEPS - 1, '--timeout', deadline, '--without', 'handoff'];
      const flags = [`--url=${task.website}`, '--trace', trace, ...limits, ...taskFlags];
      const { ok, code, text, limit, steps, turns, usage } = await agent.run('task', ...flags, '--', task.goal);
      // Not the task's fault, so it stays open for the next run.
      if (code === 'bad_request' || (code === 'unavailable' && !limit)) throw new Refusal(`${task.id}: ${text}`);
      exportTrajectory(task, ok ? text : null, trace, join(unfinished, 'result'));
      const [ended, seconds] = [limit ? `${limit} limit` : (code ?? 'answered'), (performance.now() - start) / 1000];
      appendFileSync(log, `${JSON.stringify({ task_id: task.id, surface, ended, steps, turns, usage, seconds })}\n`);
      renameSync(join(unfinished, 'result'), join(results, task.id));
      rmSync(unfinished, { recursive: true });
      console.log(`${task.id}: ${ended}, after ${steps} steps`);

      timeouts = limit === 'time' ? timeouts + 1 : 0;
      if (timeouts === MAX_TIMEOUTS_IN_A_ROW)
        throw new Refusal(`${timeouts} tasks in a row ran out of time. Check the network, then run this again.`);
      if (timeouts > 0) await warden.ok('profile', 'stop', 'default');
      else
        for (const { name, state } of (await agent.ok('tabs')).tabs)
          if (state !== 'saved') await agent.run('close', '--tab', name);
    }
  });
  console.log(`Give the judge ${results} as its --trajectories_dir.`);
}
