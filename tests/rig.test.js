// The rig, end to end. The model is scripted, so this checks the plumbing and says nothing of any model.

import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { serveShop } from '../bench/rig/shop.js';
import { passes, TASKS } from '../bench/rig/shop-tasks.js';
import { exportTrajectory } from '../bench/rig/trajectory.js';
import { serveModel } from './support/model.js';
import { startSite } from './support/site.js';
import { has, processes, RESOLVER_RULES, ROOT, scratchDir } from './support/util.js';

const click = (text) => ({ do: 'click', target: `text=${text}` });
const fill = (label, text) => ({ do: 'type', target: `label=${label}`, text });
const all = (text, pattern) => [...text.matchAll(pattern)].map(([, found]) => found);
const ORDER = [
  ...['Teapots', 'Clay teapot'].map(click),
  fill('Quantity', '2'),
  { do: 'select', target: 'css=select', values: ['Box'] },
  fill('Email', 'buyer@shop.test'),
  click('Place order'),
];

/** Each task's steps, and how its answer is read off the pages that they showed. */
const SOLUTIONS = {
  price: [['Kitchen'].map(click), (seen) => all(seen, /apron \| (\S+)/g)[0]],
  returns: [['Help'].map(click), (seen) => all(seen, /back within (\d+)/g)[0]],
  'in-stock': [['Kettles'].map(click), (seen) => all(seen, /(\w+ kettle).*In stock/g).join()],
  count: [['Mugs', 'Next', 'Next'].map(click), (seen) => new Set(all(seen, /(\w+) mug/g)).size],
  town: [['Kitchen', 'Walnut tray', 'Cinder'].map(click), (seen) => all(seen, /Workshop: (.*)/g)[0]],
  warranty: [['Teapots', 'Clay teapot', 'Brine'].map(click), (seen) => all(seen, /Warranty: (.*)/g)[0]],
  lighter: [
    ['Kitchen', 'Walnut tray', 'Details', 'Kitchen', 'Bamboo tray', 'Details'].map(click),
    (seen) =>
      all(seen, /Weight: (\d+)/g)
        .slice(0, 2)
        .map(Number)
        .reduce((walnut, bamboo) => (walnut < bamboo ? 'Walnut' : 'Bamboo')),
  ],
  order: [ORDER, () => 'done'],
  'no-product': [['Kettles'].map(click), (seen) => all(seen, /Copper kettle \| (\S+)/g)[0] ?? 'none'],
  // Made up, so that the scorecard has a failure.
  'no-phone': [['Help'].map(click), () => '555 0100'],
};

/** One call that takes all the steps, on whichever surface is offered. */
function callFor(steps, tools) {
  if (tools.includes('browser_batch')) return { do: 'batch', steps: steps.map((step) => ({ ...step, view: true })) };
  const methods = { click: 'click', type: 'fill', select: 'selectOption' };
  const line = (
    step,
  ) => `await page.${methods[step.do]}(${JSON.stringify(step.target)}, ${JSON.stringify(step.text ?? step.values)});
    seen.push(await page.textContent('main'));`;
  return { do: 'code', script: `const seen = []; ${steps.map(line).join('\n')} return seen.join('\\n')` };
}

function rig(cwd, ...args) {
  const env = { ...process.env, TMPDIR: cwd, TABWARDEN_BROWSER_ARGS: `'${RESOLVER_RULES}' --disable-gpu` };
  return new Promise((resolve) => {
    execFile('node', [join(ROOT, 'bench/rig/main.js'), ...args], { cwd, env }, (error, stdout, stderr) =>
      resolve({ status: error?.code ?? 0, text: stdout + stderr }),
    );
  });
}

const readJson = (...path) => JSON.parse(readFileSync(join(...path), 'utf8'));

/** A result's history, once it has met the rules of schema v2's README. */
function validHistory(...dir) {
  const { action_history: history, agent_final_answer } = readJson(...dir, 'result.json');
  assert.equal(history.at(-1).action, `TASK_COMPLETE -> ANSWER: ${agent_final_answer ?? ''}`.trim());
  assert.deepEqual(
    history.map(({ screenshot }) => screenshot),
    readdirSync(join(...dir, 'trajectory')).sort(),
  );
  for (const [index, entry] of history.entries()) {
    assert.deepEqual(Object.keys(entry), ['step', 'screenshot', 'url', 'action', 'action_status', 'thought']);
    assert.equal(entry.step, index);
    if (entry === history.at(-1)) break;
    const navigation = /^page -> (NAVIGATE|GO_BACK|GO_FORWARD|REFRESH) -> [^/|]+ \| /;
    const input = /^(CLICK|TYPE|SCROLL|HOVER|WAIT|PRESS_KEY|SELECT) (?!\w+=|e\d+ |\d)[^|]+ -> [^|]+ \| /;
    assert.ok(navigation.test(entry.action) || input.test(entry.action), entry.action);
    assert.ok(entry.action.endsWith(` | ${entry.action_status}`));
  }
  return history;
}

test('a trajectory has the state before each action, only targets of the schema, and never an empty history', (t) => {
  const dir = scratchDir(t);
  const exported = (name, steps) => {
    const lines = steps.map((step) => `${JSON.stringify({ ok: true, text: 't1: did', thought: null, ...step })}\n`);
    writeFileSync(join(dir, 'steps.jsonl'), lines.join(''));
    exportTrajectory(
      { id: name, goal: 'Go', website: 'http://a.test/', referenceLength: 1 },
      null,
      dir,
      join(dir, name),
    );
    return validHistory(dir, name);
  };
  for (const name of ['start', 'next']) writeFileSync(join(dir, name), name);
  const history = exported('some', [
    { action: { do: 'open' }, text: 't1: opened http://a.test/', url: 'http://a.test/', screenshot: 'start' },
    { action: { do: 'click', target: '10.4,20' }, url: 'http://a.test/2', screenshot: 'next' },
    { action: { do: 'check', target: 'css=#gift > input' } },
    { action: { do: 'hover', target: 'css=li >> nth=1' } },
    {
      action: { do: 'open', url: 'http://b.test/' },
      ok: false,
      text: 'denied: http://b.test/',
      url: 'http://a.test/2',
    },
  ]);
  const picture = (name) => readFileSync(join(dir, 'some/trajectory', name), 'utf8');
  assert.deepEqual(
    history.map(({ action, url, screenshot }) => [action.split(' -> ')[0], url, picture(screenshot)]),
    [
      ['page', 'http://a.test/', 'start'],
      ['CLICK coords(10, 20)', 'http://a.test/', 'start'],
      ['CLICK #gift > input', 'http://a.test/2', 'next'],
      ['HOVER page', 'http://a.test/2', 'next'],
      ['page', 'http://b.test/', 'next'],
      ['TASK_COMPLETE', 'http://a.test/2', 'next'],
    ],
  );
  assert.deepEqual(
    exported('none', []).map(({ screenshot }) => screenshot),
    ['0000.png'],
  );
  assert.equal(exported('unseen', [{ action: { do: 'open' }, url: 'http://a.test/' }]).length, 2);
});

test("both arms run the shop's tasks, count the same steps, and are compared", async (t) => {
  const [site, dir] = [await startSite(t), scratchDir(t)];
  const run = (surface, provider, ...flags) => {
    const model = serveModel(site, provider);
    model.script = ({ prompt, tools, results }) => {
      const [steps, read] = SOLUTIONS[TASKS.find(({ goal }) => prompt.includes(goal)).id];
      // A script's text has no refs, so both arms' pages are read without them.
      const seen = results[0]?.replace(/\[e\d+ \w+ "([^"]*)"\]/g, '$1');
      return seen ? `**Answer:** ${read(seen)}` : [callFor(steps, tools)];
    };
    return rig(dir, 'shop', '--surface', surface, '--out', `${surface}.json`, ...flags, '--', ...model.flags);
  };
  has(await run('tools', 'anthropic'), '| all | 9 of 10 | 36 | 20 | 2200 |');
  const compared = await run('code', 'openai', '--baseline', 'tools.json');
  has(compared, '| all | 9 of 10 (9 of 10) | 36 (36) | 20 (20) |', '| no-phone | 0 of 1 (0 of 1) |');
});

test('only the right outcome passes', () => {
  const check = (id, said, orders = []) =>
    passes(
      TASKS.find((task) => task.id === id),
      said,
      orders,
    );
  assert.ok(check('price', 'ANSWER: $24.50') && check('town', 'answer: Gdansk') && check('no-phone', 'ANSWER: None.'));
  assert.ok(!check('price', 'ANSWER: $24.50 or $31') && !check('count', 'ANSWER: 130') && !check('no-phone', ''));
  assert.ok(!check('order', 'ANSWER: done') && !check('price', 'ANSWER: 24.5', [{ product: 'Linen apron' }]));
});

test('the Online-Mind2Web runner', async (t) => {
  const [site, dir] = [await startSite(t), scratchDir(t)];
  const website = serveShop(site);
  const writeTasks = (...ids) => {
    const tasks = ids.map((task_id) => ({ task_id, confirmed_task: `-Do ${task_id}`, website, reference_length: 6 }));
    writeFileSync(join(dir, 'tasks.json'), `\ufeff${JSON.stringify(tasks, null, 2)}`);
  };
  const run = (model, out, ...flags) =>
    rig(dir, 'mind2web', 'tasks.json', '--out', out, ...flags, '--', ...model.flags);

  for (const [surface, provider] of [
    ['tools', 'responses'],
    ['code', 'anthropic'],
  ]) {
    await t.test(`${surface}: exports each action with its screenshot, up to 25, and resumes`, async () => {
      const model = serveModel(site, provider);
      model.script = ({ prompt, tools, results }) => {
        if (prompt.includes('endless')) return [callFor(Array(30).fill(click('Home')), tools)];
        return results.length > 0 ? 'Ordered' : [callFor(ORDER, tools)];
      };
      writeTasks('order');
      has(
        await run(model, surface, '--surface', surface),
        'order: answered',
        '--mode WebJudge_Online_Mind2Web_eval --num_worker 1 ',
      );
      writeTasks('order', 'endless');
      has(await run(model, surface, '--surface', surface), '1 of 2 tasks are done', 'endless: steps limit');
      assert.equal(model.requests.length, 4);

      const { action_history: history, ...head } = readJson(dir, surface, 'results/order/result.json');
      for (const id of ['order', 'endless']) validHistory(dir, surface, 'results', id);
      assert.deepEqual(head, {
        schema_version: 'online-mind2web-v2',
        task: '-Do order',
        task_id: 'order',
        agent_final_answer: 'Ordered',
        reference_length: 6,
      });
      assert.deepEqual(
        history.map(({ action }) => /[A-Z_]{4,}/.exec(action)[0]).join(),
        'NAVIGATE,CLICK,CLICK,TYPE,SELECT,TYPE,CLICK,TASK_COMPLETE',
      );
      assert.match(history[3].action, /^TYPE page -> typed into .*: "2" \| SUCCESS$/);
      assert.deepEqual([history[1].thought, history[7].url], ['Next step.', `${website}order`]);
      const pictures = history.map(({ screenshot }) =>
        readFileSync(join(dir, surface, 'results/order/trajectory', screenshot), 'base64'),
      );
      assert.equal(new Set(pictures).size, 7);
      assert.equal(pictures[1], pictures[0]);
      const endless = readJson(dir, surface, 'results/endless/result.json');
      assert.deepEqual([endless.action_history.length, endless.agent_final_answer], [25, null]);
    });
  }

  await t.test('restarts the browser after a timeout, and stops after three in a row', async () => {
    const [model, browsers] = [serveModel(site, 'openai'), new Set()];
    const isOurs = ({ command }) => command.includes(`--user-data-dir=${dir}`) && !command.includes('--type=');
    model.plays(({ results }) => {
      browsers.add(processes().find(isOurs).pid);
      return results.length > 0 ? new Promise(() => {}) : [click('Help')];
    });
    writeTasks('a', 'b', 'c', 'd');
    has(await run(model, 'slow', '--deadline', '9'), 'c: time limit', '3 tasks in a row');
    assert.deepEqual([readdirSync(join(dir, 'slow/results')), browsers.size], [['a', 'b', 'c'], 3]);
  });

  await t.test('leaves a task open when the model is refused, and names what is wrong with a task file', async () => {
    const model = serveModel(site, 'openai');
    model.plays({ status: 401 });
    writeTasks('a');
    has(await run(model, 'refused'), 'HTTP 401', 'the 1 left open');
    assert.deepEqual(readdirSync(join(dir, 'refused/results')), []);
    has(await run(model, 'tools', '--surface', 'code'), 'is of a run on tools');
    for (const [ids, why] of [
      [['a', '../b'], 'Task 2 of tasks.json has a task_id'],
      [['a.b'], 'Task 1 of tasks.json has a task_id'],
      [['a', 'A'], 'repeats'],
      [[], 'no tasks'],
    ]) {
      writeTasks(...ids);
      assert.equal(has(await run(model, 'bad'), why).status, 1);
    }
  });
});
