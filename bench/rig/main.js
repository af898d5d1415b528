// @ts-check
// The command line of scripts/rig.

import { parseArgs } from 'node:util';
import { Refusal } from './input.js';
import { runMind2Web } from './mind2web.js';
import { runScorecard } from './scorecard.js';

const USAGE = `scripts/rig shop [--surface tools|code] [--out FILE] [--baseline FILE] -- FLAGS
scripts/rig mind2web TASKS --out DIR [--surface tools|code] [--deadline SECONDS] [--set KEY=VALUE] -- FLAGS
FLAGS go to \`tabwarden task\`, and choose the model.`;

/** @param {string[]} args */
function parse(args) {
  const text = /** @type {const} */ ({ type: 'string' });
  const options = {
    surface: text,
    out: text,
    baseline: text,
    deadline: text,
    set: { ...text, multiple: /** @type {const} */ (true) },
  };
  try {
    return parseArgs({ args, options, allowPositionals: true });
  } catch (error) {
    throw new Refusal(`${/** @type {Error} */ (error).message.split('. ')[0]}.\n${USAGE}`);
  }
}

/** @param {string[]} args */
function main(args) {
  const split = args.includes('--') ? args.indexOf('--') : args.length;
  const { values, positionals } = parse(args.slice(0, split));
  const { surface = 'tools', out, baseline, deadline = '600', set = [] } = values;
  const [[command, file], taskFlags] = [positionals, args.slice(split + 1)];
  if (surface !== 'tools' && surface !== 'code') throw new Refusal('--surface is tools or code.');
  if (!/^[1-9]\d*$/.test(deadline)) throw new Refusal('--deadline is a whole number of seconds.');
  if (command === 'shop' && !file) return runScorecard({ surface, out, baseline }, taskFlags);
  if (command !== 'mind2web' || !file || !out) throw new Refusal(USAGE);
  return runMind2Web(file, { surface, out, deadline: Number(deadline), set }, taskFlags);
}

try {
  await main(process.argv.slice(2));
} catch (error) {
  if (!(error instanceof Refusal)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
