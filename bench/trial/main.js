// @ts-check
// The command line of scripts/trial.

import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { start, stop } from './lifecycle.js';
import { replay } from './replay/driver.js';
import { Refusal, readRun, readTurns } from './run.js';
import { describe, score } from './score.js';

const USAGE = `scripts/trial start tabwarden|playwright|agent-browser DIR
scripts/trial score DIR [--json]
scripts/trial transcript DIR
scripts/trial stop DIR
scripts/trial replay DIR [--times N] [--only NUMBERS]`;

/** @param {string} dir */
function transcript(dir) {
  readRun(dir);
  const turns = readTurns(dir).map(({ script, output, status, seconds }, index) => {
    const heading = `=== turn ${index + 1}: exit ${status}, ${seconds.toFixed(1)} s, ${[...output].length} characters`;
    return [heading, script.trimEnd().replace(/^/gm, '$ '), output.trimEnd()].join('\n');
  });
  return turns.join('\n\n');
}

/** @param {string} dir */
async function scoreAndStop(dir) {
  try {
    // Some of the state ends with its server. A run whose start was cut short has no brief, and nothing to score.
    return existsSync(join(dir, 'brief.md')) ? describe(await score(dir)) : 'Stopped.';
  } finally {
    await stop(dir);
  }
}

/** @param {string[]} args */
async function main(args) {
  const [command, first, second, ...rest] = args;
  if (command === 'replay') return replay(args.slice(1));
  if (!first || rest.length > 0) throw new Refusal(USAGE);
  if (command === 'start' && second) return start(first, resolve(second));
  const dir = resolve(first);
  if (command === 'score' && second === '--json') return JSON.stringify(await score(dir), null, 2);
  if (command === 'score' && !second) return describe(await score(dir));
  if (command === 'transcript' && !second) return transcript(dir);
  if (command === 'stop' && !second) return scoreAndStop(dir);
  throw new Refusal(USAGE);
}

try {
  console.log(await main(process.argv.slice(2)));
} catch (error) {
  if (!(error instanceof Refusal)) throw error;
  console.error(error.message);
  process.exitCode = 64;
}
