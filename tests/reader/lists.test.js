// A seeded property test: however a list is redrawn, sorted, filtered and recycled, a ref never reaches another row.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { seededRandom } from '../support/util.js';
import { open } from './support/reader.js';

const SEEDS = Number(process.env.LIST_SEEDS ?? 36);
const CHANGES = 12;
const NAMES = ['Ann', 'Ann Lee', 'Bob', 'Row 1', 'Row 10', 'Row 11', 'Row 2', 'Lee'];
const BUTTONS = ['Delete', '<svg width="9" height="9"></svg>'];
/** The list's tag, a row's tag, and a row's content, in which `#` stands for its position. */
const LAYOUTS = [
  ['ul', 'li', '<span>NAME</span> <b>COUNT</b> BUTTON'],
  ['table', 'tr', '<td>#<td>Customer<td>NAME<td>COUNT<td>BUTTON'],
  ['div', 'div', '<div><h3>NAME</h3><p>COUNT</p></div><div>BUTTON</div>'],
  ['section', 'p', 'NAME BUTTON'],
  ['ol', 'li', '<input value="NAME"> BUTTON'],
  ['div', 'article', '<i>Fruit</i> <i>NAME</i> BUTTON'],
];

/** Runs in the page. A button's id is its record's name, which the reader never looks at. */
function render({ rows, tag, content, label, recycles }) {
  const list = document.getElementById('list');
  if (!recycles) list.replaceChildren();
  while (list.children.length > rows.length) list.lastChild.remove();
  rows.forEach(({ name, count }, index) => {
    const row = list.children[index] ?? list.appendChild(document.createElement(tag));
    const button = row.querySelector('button') ?? Object.assign(document.createElement('button'), { innerHTML: label });
    row.innerHTML = content
      .replace('#', index + 1)
      .replace('NAME', name)
      .replace('COUNT', count)
      .replace('BUTTON', '<u></u>');
    row.querySelector('u').replaceWith(Object.assign(button, { id: name, className: 'action' }));
  });
}

test('a ref reaches its own row or none', async () => {
  let [reached, refused] = [0, 0];
  for (let seed = 0; seed < SEEDS; seed++) {
    const next = seededRandom(seed * 2654435761);
    const random = (limit) => Math.floor(next() * limit);
    const [listTag, tag, content] = LAYOUTS[seed % LAYOUTS.length];
    const label = BUTTONS[random(BUTTONS.length)];
    const page = await open(`<input id="filter" aria-label="Filter"><${listTag} id="list"></${listTag}>`);
    const records = NAMES.map((name) => ({ name, count: 0 }));
    const owners = new Map();
    const history = [];
    let [filter, start] = ['', 0];
    const draw = (recycles) => {
      const rows = records.filter(({ name }) => name.includes(filter)).slice(start, start + 5);
      history.push(`${recycles ? 'recycled' : 'redrawn'}: ${rows.map(({ name }) => name)}`);
      return page.inPage(render, { rows, tag, content, label, recycles });
    };
    const look = async (shown) => {
      history.push(shown ? 'shown' : 'read');
      for (const control of (await page.controls({ shown })).filter(({ role }) => role === 'button')) {
        if (!owners.has(control.ref)) owners.set(control.ref, await page.idOf(control));
      }
    };
    const changes = [
      () => {},
      () => records.reverse(),
      () => records.push(...records.splice(random(records.length), 1)),
      () => records[random(records.length)].count++,
      () => (start = random(2)),
      () => {
        [filter, start] = [['Lee', 'Ann', '1', '0', 'Bob', 'R', 'e'][random(7)], 0];
        history.push(`typed ${filter}`);
        return page.type('#filter', filter);
      },
      () => (filter = ''),
    ];
    await draw(false);
    await look(true);
    for (let step = 0; step < CHANGES; step++) {
      await changes[random(changes.length)]();
      await draw(random(2) === 0);
      if (random(2) === 0) await look(random(3) > 0);
      for (const [ref, owner] of [...owners].slice(-8)) {
        const control = await page
          .resolve({ ref })
          .catch((error) => (error.reason?.kind === 'threw' ? Promise.reject(error) : null));
        if (control) assert.equal(await page.idOf(control), owner, `seed ${seed}, e${ref}:\n${history.join('\n')}`);
        if (control) reached++;
        else refused++;
      }
    }
  }
  assert.ok(reached > SEEDS * CHANGES && refused > SEEDS * CHANGES, `${reached} reached, ${refused} refused`);
});
