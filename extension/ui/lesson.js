// A task that the owner teaches: its steps as they are recorded, and then the form that makes a flow of them.

import { button, byId, failureLine, KeyedList, make, say, setText } from './dom.js';
import { clipped, describeFlowStep } from './flow-steps.js';
import { refreshFlows } from './flows.js';
import { holdStill } from './steady.js';
import { request, send } from './worker-port.js';

/** @import { StepView, LessonView } from '../shared/core-types.js' */

/** As the hub will spell it. @param {string} label */
function keyOf(label) {
  return (label.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join('_');
}

function recordingCard() {
  const steps = make('ol', { className: 'bounded' });
  const finish = button('finish', () => send(undefined, { do: 'finish_teaching' }), 'primary');
  const element = make(
    'article',
    { className: 'card lesson', ariaLabel: say('recording') },
    make('div', { className: 'row spread' }, make('h3', {}, say('recording')), finish),
    make('p', { className: 'quiet' }, say('recordingHelp')),
    steps,
  );
  const update = (/** @type {LessonView} */ lesson) => {
    steps.replaceChildren(...lesson.steps.map((step) => make('li', {}, describeFlowStep(step))));
    steps.scrollTop = steps.scrollHeight;
  };
  return { element, update };
}

/** A row for each text that may differ from run to run. @param {StepView[]} steps */
function variableRows(steps) {
  const taken = new Set();
  return [...new Set(steps.flatMap(({ variables }) => variables))].map((text) => {
    const field = steps.find(({ value }) => value === text)?.subject;
    const base = keyOf(field ?? '').slice(0, 30) || 'item';
    let suggested = base;
    for (let number = 2; taken.has(suggested); number++) suggested = `${base}_${number}`;
    taken.add(suggested);
    const key = make('input', { type: 'text', value: suggested, ariaLabel: say('parameterName', clipped(text)) });
    const box = make('input', { type: 'checkbox' });
    key.oninput = () => (box.checked = true);
    const element = make(
      'p',
      { className: 'row spread' },
      make('label', {}, box, make('span', {}, clipped(text))),
      key,
    );
    return { element, text, box, key };
  });
}

/** @param {LessonView} lesson */
function reviewCard({ steps }) {
  const boxes = steps.map(() => make('input', { type: 'checkbox', checked: true }));
  const items = steps.map((step, index) =>
    make('li', {}, make('label', {}, boxes[index], make('span', {}, describeFlowStep(step)))),
  );
  const variables = variableRows(steps);
  const isUsed = (/** @type {string} */ text) =>
    steps.some((step, index) => boxes[index]?.checked && step.variables.includes(text));
  const onchange = () => {
    for (const { text, box, key } of variables) box.disabled = key.disabled = !isUsed(text);
  };
  const name = make('input', { type: 'text', required: true, maxLength: 64, spellcheck: false });
  const problem = failureLine();
  const onsubmit = async (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    const marked = variables.filter(({ text, box }) => box.checked && isUsed(text));
    const params = Object.fromEntries(marked.map(({ text, key }) => [keyOf(key.value), text]));
    const hasNames = Object.keys(params).filter(Boolean).length === marked.length;
    const removed = boxes.flatMap(({ checked }, index) => (checked ? [] : index));
    const flowName = name.value.trim().replace(/\s+/g, '-');
    const { Err } = hasNames
      ? await request(undefined, { do: 'save_lesson', name: flowName, removed, params })
      : { Err: { message: say('parametersNeedNames') } };
    holdStill(() => setText(problem, Err ? say('notDone', Err.message) : ''));
    if (Err) problem.scrollIntoView({ block: 'nearest' });
    else refreshFlows();
  };
  const discard = button('discard', () => send(undefined, { do: 'discard_lesson' }), 'danger');
  const element = make(
    'form',
    { className: 'card lesson', ariaLabel: say('taughtTitle'), onsubmit, onchange },
    make('h3', {}, say('taughtTitle')),
    make('fieldset', {}, make('legend', {}, say('keptSteps')), make('ol', {}, ...items)),
    variables.length > 0 &&
      make('fieldset', {}, make('legend', {}, say('markParameters')), ...variables.map(({ element }) => element)),
    make('label', { className: 'row' }, make('span', { className: 'quiet' }, say('flowName')), name),
    make('p', { className: 'row spread' }, make('button', { className: 'primary' }, say('saveFlow')), discard),
    problem,
  );
  return { element };
}

/** @type {KeyedList<LessonView>} */
const cards = new KeyedList(
  byId('lesson'),
  ({ began_ms, is_recording }) => `${began_ms} ${is_recording}`,
  (lesson) => (lesson.is_recording ? recordingCard() : reviewCard(lesson)),
);

/** @param {LessonView | null} lesson */
export function showLesson(lesson) {
  cards.show(lesson ? [lesson] : []);
}
