// @ts-check
// Turns the trace of `tabwarden task` into what Online-Mind2Web's judge reads: result.json and trajectory/.

import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** @type {Record<string, string>} */
const NAVIGATIONS = { open: 'NAVIGATE', back: 'GO_BACK', forward: 'GO_FORWARD', reload: 'REFRESH' };
/** Any other verb is a WAIT. @type {Record<string, string>} */
const INPUTS = {
  click: 'CLICK',
  drag: 'CLICK',
  dialog: 'CLICK',
  type: 'TYPE',
  select: 'SELECT',
  press: 'PRESS_KEY',
  hover: 'HOVER',
  scroll: 'SCROLL',
};

/**
 * @typedef {object} TracedStep
 * @property {{ do: string, go?: string, target?: string | null, text?: string | null }} action
 * @property {boolean} ok
 * @property {string} text
 * @property {string | null} url
 * @property {string | null} screenshot
 * @property {string | null} thought
 */

/** Without the action line's own separators. @param {string} text */
const inline = (text) => text.replace(/\s+/g, ' ').replaceAll('->', '→').replaceAll('|', '¦').slice(0, 300);

/** @param {TracedStep} step @param {string} status */
function actionLine({ action, ok, text }, status) {
  // A success starts with the tab's name, which tells a judge nothing.
  const said = ok ? text.replace(/^[^:]*: /, '') : text;
  const words = inline(action.do === 'type' ? `${said}: ${JSON.stringify(action.text)}` : said);
  const navigation = NAVIGATIONS[action.go ?? action.do];
  if (navigation) return `page -> ${navigation} -> ${words} | ${status}`;
  return `${INPUTS[action.do] ?? 'WAIT'} ${inline(action.target ?? 'page')} -> ${words} | ${status}`;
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
  const steps = traced.map((step) => {
    const status = step.ok ? 'SUCCESS' : 'FAILED';
    return { ...step, line: actionLine(step, status), status: /** @type {string | null} */ (status) };
  });
  const last = steps.at(-1);
  if (last)
    steps.push({ ...last, line: `TASK_COMPLETE -> ANSWER: ${answer ?? ''}`.trim(), status: null, thought: null });

  mkdirSync(join(dir, 'trajectory'), { recursive: true });
  // The judge opens a file for every step, so one whose page gave no picture gets its neighbour's.
  let picture = steps.find(({ screenshot }) => screenshot)?.screenshot;
  const history = [];
  for (const [step, { line, status, url, thought, screenshot: own }] of steps.entries()) {
    picture = own ?? picture;
    if (!picture) break;
    const screenshot = `${`${step}`.padStart(4, '0')}.jpg`;
    copyFileSync(join(traceDir, picture), join(dir, 'trajectory', screenshot));
    history.push({ step, screenshot, url, action: line, action_status: status, thought });
  }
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
