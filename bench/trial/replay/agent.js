// @ts-check
// The command line as an agent has it. Every call goes into DIR/replay.log, with its reply.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';

const LIMIT_SECONDS = 300;

/** A step that did not go as its script expects. */
export class Setback extends Error {}

export class Agent {
  /** @param {string} dir @param {import('../run.js').Run} run @param {string} name */
  constructor(dir, run, name) {
    this.dir = dir;
    this.name = name;
    this.env = { ...run.env, TABWARDEN_AGENT: name, TABWARDEN_BRIEF: '1' };
  }

  /** One call, whatever comes of it. @param {string[]} args */
  async call(args, input = '') {
    const start = performance.now();
    const options = { cwd: join(this.dir, 'work'), env: this.env, timeout: LIMIT_SECONDS * 1000 };
    const child = spawn(join(this.dir, 'bin/tabwarden'), args, options);
    child.stdin.on('error', () => {}).end(input);
    const [output, errors, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
    const [reply, seconds] = [output + errors, (performance.now() - start) / 1000];
    const heading = `=== ${this.name}: exit ${status}, ${seconds.toFixed(1)} s`;
    appendFileSync(join(this.dir, 'replay.log'), `${heading}\n$ tabwarden ${args.join('  ')}\n${reply}\n`);
    return { ok: status === 0, reply, seconds };
  }

  /** A call that must succeed. @param {string[]} args */
  async must(args, input = '') {
    const { ok, reply } = await this.call(args, input);
    if (!ok) throw new Setback(reply.split('\n')[0]);
    return reply;
  }

  /** @param {string[]} steps */
  do(...steps) {
    return this.must(['do', ...steps]);
  }

  /** A name that several controls have: gives the reply's first line, which lists them. @param {string} step */
  async ambiguous(step) {
    const [line = ''] = (await this.call(['do', step])).reply.split('\n');
    if (!line.startsWith('ambiguous')) throw new Setback(`\`${step}\` was to be ambiguous: ${line}`);
    return line;
  }
}

/** The ref that an agent would take from a reply. @param {string} reply @param {RegExp} pattern its group is the ref */
export function refIn(reply, pattern) {
  const ref = pattern.exec(reply)?.[1];
  if (!ref) throw new Setback(`the reply has nothing like ${pattern}`);
  return ref;
}
