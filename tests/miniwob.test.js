// MiniWoB++ (Farama Foundation, from PyPI), judged by its own reward. The solvers see only replies.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { PYTHON_PACKAGES } from './support/django.js';
import { setUp } from './support/owner.js';
import { refOf } from './support/util.js';

const HTML = join(PYTHON_PACKAGES, 'miniwob/html');
const SEEDS = Array.from({ length: Number(process.env.MINIWOB_SEEDS ?? 1) }, (_, index) => index + 1);

/** The verbs, on controls named as a snapshot shows them. */
function player(agent) {
  const play = {
    text: '',
    look: async () => Object.assign(play, { text: (await agent.ok('snapshot')).text }),
    refs: (start) =>
      [...play.text.matchAll(/\[(e\d+) ([^\]]*)/g)]
        .filter((match) => match[2].startsWith(start))
        .map((match) => match[1]),
    shows: (control) => play.refs(control).length > 0,
    act: async (verb, control, more) => {
      await agent.ok(verb, { target: /^(e\d+$|text=)/.test(control) ? control : refOf(play, control), ...more });
      return play.look();
    },
    click: (control) => play.act('click', control),
    type: (control, text) => play.act('type', control, { text }),
    submit: () => play.click('button "Submit"'),
    answer: async (text) =>
      (
        await play.type(
          play.refs('textbox').find((ref) => !play.refs('textbox value').includes(ref)),
          text,
        )
      ).submit(),
    agent,
  };
  return play;
}

const quoted = (goal) => [...goal.matchAll(/"([^"]*)"/g)].map((match) => match[1]);
const listed = (goal) =>
  goal
    .match(/^Select (.*?) (?:from|and click)/)[1]
    .split(', ')
    .filter((item) => item !== 'nothing');
const fieldValue = (text) => JSON.parse(text.match(/textbox value=("[^"]*")/)[1]);

async function findUnder(play, goal, headers) {
  const link = `clickable "${quoted(goal)[0]}"`;
  for (const header of play.refs(headers)) if (!play.shows(link)) await play.click(header);
  await play.click(link);
}

async function tickAll(play, role, names) {
  for (const name of names) await play.click(`${role} "${name}"`);
  await play.submit();
}

async function fillTwo(play, texts, button) {
  for (const [index, ref] of play.refs('textbox').entries()) await play.type(ref, texts[index]);
  await play.click(`button "${button}"`);
}

const SOLVERS = {
  'click-button': (play, goal) => play.click(`button "${quoted(goal)[0]}"`),
  'click-link': (play, goal) => play.click(`clickable "${quoted(goal)[0]}"`),
  'click-checkboxes': (play, goal) => tickAll(play, 'checkbox', listed(goal)),
  'click-option': (play, goal) => tickAll(play, 'radio', listed(goal)),
  'choose-list': async (play, goal) => (await play.act('select', 'combobox', { values: listed(goal) })).submit(),
  'click-scroll-list': async (play, goal) => (await play.act('select', 'listbox', { values: listed(goal) })).submit(),
  'click-dialog': (play) => play.click('button "Close'),
  'click-tab-2': (play, goal) => findUnder(play, goal, 'link "Tab'),
  'click-collapsible-2': (play, goal) => findUnder(play, goal, 'tab "Section'),
  'enter-text': (play, goal) => play.answer(quoted(goal)[0]),
  'enter-password': (play, goal) => fillTwo(play, [quoted(goal)[0], quoted(goal)[0]], 'Submit'),
  'login-user': (play, goal) => fillTwo(play, quoted(goal), 'Login'),
  'enter-date': (play, goal) => play.answer(goal.replace(/.*(\d\d)\/(\d\d)\/(\d{4}).*/, '$3-$1-$2')),
  'enter-time': (play, goal) => play.answer(goal.match(/\d+:\d\d [AP]M/)[0]),
  'read-table': (play, goal) =>
    play.answer(play.text.split(`\n${goal.match(/value of (.*) into/)[1]} | `)[1].split('\n')[0]),
  'copy-paste': (play) => play.answer(fieldValue(play.text)),
  'scroll-text': (play) => play.answer(fieldValue(play.text).trim().split(' ').at(-1).replace('.', '')),
  'simple-arithmetic'(play) {
    const [, left, sign, right] = play.text.match(/(\d+) ([-+x]) (\d+) =/);
    return play.answer({ '+': Number(left) + Number(right), '-': left - right, x: left * right }[sign]);
  },
  async 'use-autocomplete'(play, goal) {
    const [start, end = ''] = quoted(goal);
    await play.type('textbox', start);
    await (await play.click(play.text.match(new RegExp(`\\[(e\\d+) \\w+ "(?=${start})[^"]*${end}"\\]`))[1])).submit();
  },
  async 'use-spinner'(play, goal) {
    const wanted = Number(goal.match(/-?\d+/)[0]);
    const arrow = play.refs('button hint')[wanted > 0 ? 0 : 1];
    for (let step = 0; step < Math.abs(wanted); step++) await play.click(arrow);
    await play.submit();
  },
  async 'navigate-tree'(play, goal) {
    const wanted = `text="${quoted(goal)[0]}"`;
    while (!play.text.includes(`clickable "${quoted(goal)[0]}"`))
      await play.click('clickable hint="hitarea expandable');
    await play.click(wanted);
  },
  async 'search-engine'(play, goal) {
    const index = Number(goal.match(/(\d+)\w\w search result/)[1]) - 1;
    await (await play.type('textbox', quoted(goal)[0])).click('button "Search"');
    if (index >= 3) await play.click(`link "${Math.floor(index / 3) + 1}"`);
    await play.click(play.refs('link')[index % 3]);
  },
  async 'email-inbox-delete'(play, goal) {
    const row = play.text.split('\n').find((line) => line.includes(`clickable "${goal.match(/email by (\w+)/)[1]} `));
    await play.click(row.match(/\[(e\d+) clickable hint="delete"/)[1]);
  },
  'click-button-sequence': async (play) => {
    for (const number of ['ONE', 'TWO']) await play.click(`button "${number}"`);
  },
  async 'choose-date'(play, goal) {
    const [month, day] = goal.match(/\d+/g).map(Number);
    await play.click('textbox');
    for (let shown = 12; shown > month; shown--) await play.click('text=Prev');
    await (await play.click(`link "${day}"`)).submit();
  },
  async 'guess-number'(play) {
    for (let guess = 0; !play.text.includes('START'); guess++) await (await play.type('spinbutton', guess)).submit();
  },
  async 'drag-box'(play) {
    await play.agent.ok('drag', { from: 'text="s"', to: 'text="L"' });
    await play.submit();
  },
};

test('scripted solvers win every episode', async (t) => {
  const { site, warden } = await setUp(t);
  site.folder('wob', HTML);
  const play = player(await warden.mcp());
  for (const [task, solve] of Object.entries(SOLVERS)) {
    await t.test(task, async () => {
      for (const seed of SEEDS) {
        // The clock is lengthened so that a busy machine can't fail the test; the reward is taken before its discount.
        const settings = `<script>Math.seedrandom('${seed}'); core.EPISODE_MAX_TIME = 60000</script>`;
        const url = site.route(
          `/wob/miniwob/${task}-${seed}`,
          readFileSync(join(HTML, `miniwob/${task}.html`), 'utf8') + settings,
        );
        await play.agent.ok('open', { url });
        await play.click('text=START');
        const goal = play.text.split('\n').find((_, index, lines) => lines[index - 1]?.startsWith('<page'));
        await solve(play, goal);
        assert.match(
          (await play.agent.ok('console', { find: 'reward' })).text,
          /\(raw: 1\)\n<\/page>/,
          `seed ${seed}: ${play.text}`,
        );
      }
    });
  }
});
