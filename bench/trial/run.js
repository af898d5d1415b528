// @ts-check
// A run's folder: what `start` settled, and the files that grow with each turn.

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/**
 * @typedef {object} Run
 * @property {string} product
 * @property {string} scratch a folder with a path short enough for sockets
 * @property {Record<string, string>} env the whole environment of the agent's shell
 * @property {Record<string, number[]>} ports by application
 * @property {Record<string, string>} versions
 * @property {boolean} [stopped]
 *
 * @typedef {object} Turn
 * @property {string} at
 * @property {string} script
 * @property {string} output
 * @property {number} status
 * @property {number} seconds
 * @property {number} commands how many times it ran the product
 */

/** A mistake in the command line, which needs no stack trace. */
export class Refusal extends Error {}

/** @param {string} dir @returns {Run} */
export function readRun(dir) {
  const file = join(dir, 'run.json');
  if (!existsSync(file)) throw new Refusal(`${dir} is not a folder that \`scripts/trial start\` made.`);
  return JSON.parse(readFileSync(file, 'utf8'));
}

/** @param {string} file */
export const linesOf = (file) => (existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : []);

/** @param {string} dir @returns {Turn[]} */
export const readTurns = (dir) => linesOf(join(dir, 'log.jsonl')).map((line) => JSON.parse(line));
