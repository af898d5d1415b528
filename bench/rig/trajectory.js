// @ts-check
// Turns the trace of `tabwarden task` into what Online-Mind2Web's judge reads: result.json and trajectory/.

import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** @type {Record<string, string>} */
const NAVIGATIONS = { open: 'NAVIGATE', back: 'GO_BACK', forward: 'GO_FORWARD', reload: 'REFRESH' };
/** Any other verb is a WAIT. @type {Record<string, string>} */
const INPUTS = {
  click: 'CLICK',
  check: 'CLICK',
  upload: 'CLICK',
  drag: 'CLICK',
  dialog: 'CLICK',
  type: 'TYPE',
  select: 'SELECT',
  press: 'PRESS_KEY',
  hover: 'HOVER',
  scroll: 'SCROLL',
};

/** A white PNG, for the steps before a site has given any picture. */
const BLANK = 'iVBORw0KGgoAAAANSUhEUgAAAEAAAABAAQAAAACCEkxzAAAAEklEQVR42mP4DwUMo4xRBukMAOPT/hAC2mzjAAAAAElFTkSuQmCC';

/**
 * @typedef {object} TracedStep
 * @property {{ do: string, go?: string, url?: string, target?: string | null, text?: string | null }} action
 * @property {boolean} ok
 * @property {string} text
 * @property {string | null} url
 * @property {string | null} screenshot
 * @property {string | null} thought
 */

/** Without the action line's own separators. @param {string} text */
const inline = (text) => text.replace(/\s+/g, ' ').replaceAll('->', '→').replaceAll('|', '¦').slice(0, 300);

/** The schema has no targets by name or ref. The description names their element. @param {string} target */
function schemaTarget(target) {
  const point = /^([\d.]+), ?([\d.]+)$/.exec(target);
  if (point) return `coords(${Math.round(Number(point[1]))}, ${Math.round(Number(point[2]))})`;
  return (!/>>|->|\|/.test(target) && /^css=(.+)$/.exec(target)?.[1]) || 'page';
}

/** @param {TracedStep} step @param {string | null} urlBefore */
function describe({ action, ok, text, url, thought }, urlBefore) {
  const action_status = ok ? 'SUCCESS' : 'FAILED';
  const navigation = NAVIGATIONS[action.go ?? action.do];
  if (navigation) {
    // Its address goes only in `url`. Of a failure's text, that leaves the code.
    const words = ok ? 'the page loaded' : `the page did not load (${text.split(':')[0]})`;
    const destination = ok ? url : (action.url ?? url);
    return { url: destination, action: `page -> ${navigation} -> ${words} | ${action_status}`, action_status, thought };
  }
  // A success starts with the tab's name, which tells a judge nothing.
  const said = ok ? text.replace(/^[^:]*: /, '') : text;
  const words = inline(action.do === 'type' && action.text ? `${said}: ${JSON.stringify(action.text)}` : said);
  const input = INPUTS[action.do];
  const lead = input ? `${input} ${schemaTarget(action.target ?? '')}` : 'WAIT page';
  return { url: urlBefore, action: `${lead} -> ${words} | ${action_status}`, action_status, thought };
}

/**
 * @param {import('./input.js').WebTask} task
 * @param {string | null} answer
 * @param {string} traceDir
 * @param {string} dir
 */
export function exportTrajectory(task, answer, traceDir, dir) {
  const lines = readFileSync(join(traceDir, 'steps.jsonl'), 'utf8').split('\n');
  /** @type {TracedStep[]} */
  const traced = lines.slice(0, -1).map((line) => JSON.parse(line));
  mkdirSync(join(dir, 'trajectory'), { recursive: true });
  // The trace has the state after each step, and the schema wants the one before. The first gets the start page.
  let [picture, url] = [traced[0]?.screenshot, traced[0]?.url ?? task.website];
  const history = [...traced, null].map((taken, step) => {
    const screenshot = `${`${step}`.padStart(4, '0')}.${picture ? 'jpg' : 'png'}`;
    const bytes = picture ? readFileSync(join(traceDir, picture)) : Buffer.from(BLANK, 'base64');
    writeFileSync(join(dir, 'trajectory', screenshot), bytes);
    if (!taken) {
      const action = `TASK_COMPLETE -> ANSWER: ${answer ?? ''}`.trim();
      return { step, screenshot, url, action, action_status: null, thought: null };
    }
    const entry = { step, screenshot, ...describe(taken, url) };
    [picture, url] = [taken.screenshot ?? picture, taken.url ?? url];
    return entry;
  });
  const result = {
    schema_version: 'online-mind2web-v2',
    task: task.goal,
    task_id: task.id,
    agent_final_answer: answer,
    reference_length: task.referenceLength,
    action_history: history,
  };
  writeFileSync(join(dir, 'result.json'), JSON.stringify(result, null, 2));
}
