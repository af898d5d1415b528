// The saved flows in the panel, each with a form that runs it.

import { button, byId, failureLine, KeyedList, make, say, setText } from './dom.js';
import { holdStill, removeSteadily } from './steady.js';
import { mayLoosen, request } from './worker-port.js';

/** @import { FlowSummary, ListedFlow, PanelRun } from '../shared/core-types.js' */
/** @import { Profile } from '../shared/types.js' */

/** The files can change at any time, and nothing tells of that. */
const POLL_MS = 1500;

/** Those in which this panel may run a flow, its own first. @type {Profile[]} */
let profiles = [];
let isAsking = false;

/** @param {PanelRun | null} run @param {number} steps */
function describeRun(run, steps) {
  if (!run) return '';
  if (run.is === 'finished') return say('flowFinished');
  return run.is === 'running' ? say('flowRunning', run.step, steps) : say('flowStopped', run.step, steps, run.why);
}

/** @param {FlowSummary} flow @param {() => void} close */
function runForm({ name, params }, close) {
  const fields = params.map((key) => make('input', { type: 'text', name: key }));
  const options = profiles.map((profile) => make('option', { value: profile.name }, profile.name));
  const where = make('select', {}, ...options);
  const problem = failureLine();
  const onsubmit = async (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    const values = Object.fromEntries(fields.map((field) => [field.name, field.value]));
    const profile = profiles.find(({ name }) => name === where.value);
    const { Err } = await request(profile, { do: 'run_flow', name, values });
    holdStill(() => (Err ? setText(problem, say('notDone', Err.message)) : close()));
    refreshFlows();
  };
  return make(
    'form',
    { className: 'fields', ariaLabel: name, onsubmit },
    ...fields.map((field) => make('label', {}, make('span', { className: 'quiet' }, field.name), field)),
    options.length > 1 && make('label', {}, make('span', { className: 'quiet' }, say('profile')), where),
    make('p', { className: 'row' }, make('button', { className: 'primary' }, say('runFlow')), button('cancel', close)),
    problem,
  );
}

/** @param {ListedFlow} listed */
function flowRow({ flow }) {
  const slot = make('div');
  const show = (/** @type {HTMLElement[]} */ ...form) =>
    holdStill(() => {
      slot.replaceChildren(...form);
      open.style.visibility = form.length > 0 ? 'hidden' : '';
    });
  const open = button('openFlowForm', () => {
    show(runForm(flow, () => show()));
    /** @type {HTMLElement | null} */ (slot.querySelector('input, button'))?.focus();
  });
  open.ariaLabel = `${say('runFlow')}: ${flow.name}`;
  const status = make('p', { role: 'status' });
  const outputs = make('pre', { className: 'bounded', tabIndex: 0 });
  const about = flow.problem ?? flow.about ?? flow.sites.join(', ');
  const element = make(
    'li',
    { className: 'flow' },
    make('p', { className: 'row spread' }, make('strong', { className: 'clipped' }, flow.name), open),
    make('p', { className: flow.problem ? 'failure' : 'quiet' }, about),
    slot,
    status,
    outputs,
  );
  const update = (/** @type {ListedFlow} */ { run }) => {
    open.disabled = flow.problem !== null || run?.is === 'running';
    status.className = run?.is === 'stopped' ? 'failure' : 'quiet';
    setText(status, describeRun(run, flow.steps));
    setText(outputs, run?.is === 'finished' ? run.outputs : '');
  };
  return { element, update };
}

/** @type {KeyedList<ListedFlow>} */
const flows = new KeyedList(byId('flows'), ({ flow }) => JSON.stringify(flow), flowRow, removeSteadily);

export async function refreshFlows() {
  if (isAsking || document.hidden || profiles.length === 0) return;
  isAsking = true;
  const { Ok } = await request(undefined, { do: 'list_flows' });
  isAsking = false;
  if (Ok instanceof Object && 'flows' in Ok) holdStill(() => flows.show(Ok.flows));
}

/** @param {Profile[]} all */
export function offerFlowsIn(all) {
  const wasEmpty = profiles.length === 0;
  profiles = all.filter((profile) => profile.name && mayLoosen(profile));
  if (wasEmpty) refreshFlows();
}

setInterval(refreshFlows, POLL_MS);
