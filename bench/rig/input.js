// @ts-check
// Reads the files that users hand the rig.

import { readFileSync, statSync } from 'node:fs';

const MAX_FILE_BYTES = 16 << 20;

/** A failure that the user can mend, and so needs no stack. */
export class Refusal extends Error {}

/** @typedef {{ id: string, goal: string, website: string, referenceLength: number }} WebTask */

/** UTF-8, or UTF-16 with a byte order mark. @param {string} path */
export function readText(path) {
  const file = statSync(path, { throwIfNoEntry: false });
  if (!file?.isFile()) throw new Refusal(`There is no file ${path}.`);
  if (file.size > MAX_FILE_BYTES) throw new Refusal(`${path} is larger than ${MAX_FILE_BYTES >> 20} MiB.`);
  const bytes = readFileSync(path);
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)] ?? 'utf-8';
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new Refusal(`${path} is not UTF-8 or UTF-16 text. Save it as UTF-8.`);
  }
}

/** A JSON array, or one object on each line. @param {string} path @returns {any[]} */
function readRecords(path) {
  const text = readText(path).trim();
  /** @param {string} json @param {string} place */
  const parse = (json, place) => {
    try {
      return json.trim() ? JSON.parse(json) : [];
    } catch (error) {
      throw new Refusal(`${place} is not JSON (${error}). Give an array of tasks, or one task on each line.`);
    }
  };
  if (!/^\{.*\}[ \t]*[\r\n]/.test(text)) return [parse(text, path)].flat();
  return text.split(/\r\n|\r|\n/).flatMap((line, index) => parse(line, `Line ${index + 1} of ${path}`));
}

/** Online-Mind2Web's task file. @param {string} path @returns {WebTask[]} */
export function readTasks(path) {
  const seen = new Set();
  const tasks = readRecords(path).map((record, index) => {
    const refusal = (/** @type {string} */ why) => new Refusal(`Task ${index + 1} of ${path} ${why}.`);
    const field = (/** @type {string[]} */ ...names) => {
      const value = names.map((name) => record?.[name]).find((value) => /^(string|number)$/.test(typeof value));
      if (!`${value ?? ''}`.trim()) throw refusal(`has no ${names[0]}`);
      // An argument of a command can't hold a NUL.
      return `${value}`.replaceAll('\0', '').trim();
    };
    const [id, goal, website] = [field('task_id'), field('confirmed_task', 'task'), field('website')];
    const referenceLength = Number(field('reference_length'));
    // It names a folder, and the schema allows no dot.
    if (!/^\w[\w-]{0,99}$/.test(id)) throw refusal('has a task_id with more than letters, digits, "-" and "_"');
    if (seen.has(id.toLowerCase())) throw refusal(`repeats the task_id ${id}`);
    if (!Number.isInteger(referenceLength)) throw refusal('has a reference_length that is not a whole number');
    if (!URL.canParse(website.includes('://') ? website : `https://${website}`))
      throw refusal('has a website that is not an address');
    seen.add(id.toLowerCase());
    return { id, goal, website, referenceLength };
  });
  if (tasks.length === 0) throw new Refusal(`${path} has no tasks.`);
  return tasks;
}
