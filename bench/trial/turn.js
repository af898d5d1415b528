// @ts-check
// DIR/sh: runs one script for the agent, prints its output and logs the turn.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, closeSync, openSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { linesOf, readRun } from './run.js';

const LIMIT_SECONDS = 300;

const [dir = '', ...words] = process.argv.slice(2);
const { env, scratch, stopped } = readRun(dir);
if (stopped) {
  console.error('This run has been stopped.');
  process.exit(69);
}

const script = words.length > 0 ? words.join(' ') : await text(process.stdin);
const countCommands = () => linesOf(join(dir, 'commands')).length;
const [start, commandsBefore] = [new Date(), countCommands()];

// A file keeps both streams in order, and a daemon that inherits it can't hold the turn open as it would a pipe.
const outputFile = join(scratch, `output-${process.pid}`);
const sink = openSync(outputFile, 'a');
const line = ['--kill-after=5', `${LIMIT_SECONDS}`, 'bash', '-c', script];
const shell = spawn('timeout', line, { cwd: join(dir, 'work'), env, stdio: ['ignore', sink, sink] });
// A turn that the agent's own tool gives up on is still logged.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => shell.kill());
const status = (await once(shell, 'exit'))[0] ?? 143;
closeSync(sink);
const output = readFileSync(outputFile, 'utf8');
rmSync(outputFile);

/** @type {import('./run.js').Turn} */
const turn = {
  at: start.toISOString(),
  script,
  output,
  status,
  seconds: (Date.now() - start.getTime()) / 1000,
  commands: countCommands() - commandsBefore,
};
appendFileSync(join(dir, 'log.jsonl'), `${JSON.stringify(turn)}\n`);
process.stdout.write(output);
process.exitCode = status;
