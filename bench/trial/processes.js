// @ts-check
// The processes of a run. Each is recorded with its start time, so that an id which was used again is left alone.

import { spawn } from 'node:child_process';
import { appendFileSync, closeSync, existsSync, openSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

/** A file of lines from /proc/PID/stat. @param {string} dir */
export const recordOf = (dir) => join(dir, 'processes');

/** @param {string} stat */
function parse(stat) {
  const fields = stat.slice(stat.lastIndexOf(') ') + 2).split(' ');
  return { pid: Number.parseInt(stat, 10), dead: fields[0] === 'Z', parent: Number(fields[1]), started: fields[19] };
}

function living() {
  const all = readdirSync('/proc').flatMap((name) => {
    try {
      return parse(readFileSync(`/proc/${Number(name)}/stat`, 'utf8'));
    } catch {
      return [];
    }
  });
  return all.filter(({ dead }) => !dead);
}

/** @typedef {ReturnType<typeof parse>} Process */

/** @param {Process[]} wanted */
const stillLiving = (wanted) =>
  living().filter((it) => wanted.some(({ pid, started }) => pid === it.pid && started === it.started));

/**
 * Starts a server that outlives this process.
 * @param {string} dir the run's folder
 * @param {string[]} line
 * @param {{ cwd: string, env: NodeJS.ProcessEnv }} options its output goes to server.log in `cwd`
 */
export function startDetached(dir, [command = '', ...args], options) {
  const log = openSync(join(options.cwd, 'server.log'), 'a');
  const child = spawn(command, args, { ...options, detached: true, stdio: ['ignore', log, log] });
  closeSync(log);
  appendFileSync(recordOf(dir), readFileSync(`/proc/${child.pid}/stat`));
  child.unref();
}

/** Ends the recorded processes and their descendants. @param {string} dir */
export async function endRecorded(dir) {
  if (!existsSync(recordOf(dir))) return;
  const all = living();
  /** @param {Process} root @returns {Process[]} */
  const family = (root) => [root, ...all.filter(({ parent }) => parent === root.pid).flatMap(family)];
  const ours = stillLiving(readFileSync(recordOf(dir), 'utf8').trim().split('\n').map(parse)).flatMap(family);
  for (const signal of ['SIGTERM', 'SIGKILL']) {
    for (const { pid } of stillLiving(ours)) {
      try {
        process.kill(pid, signal);
      } catch {
        // It ended with its parent.
      }
    }
    for (let tries = 0; tries < 50 && stillLiving(ours).length > 0; tries++) await sleep(100);
  }
}
