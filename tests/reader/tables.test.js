// Finding tables, reading their cells, and collecting their rows while scrolling.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { open } from './support/reader.js';

async function rowsOf(html, options) {
  return (await (await open(html)).table(options)).rows;
}

test('a merged cell fills each place that it covers, and stacked headers are joined', async () => {
  const rows = await rowsOf(`<table>
    <thead><tr><th rowspan="2">Region<th colspan="2">2025<tr><th>Q1<th>Q2</thead>
    <tfoot><tr><th>All<td colspan="2">9</tfoot>
    <tbody><tr><th rowspan="0">North<td>1<td rowspan="9">2<tr><td>3</tbody>
    <tbody><tr><td>South<td>4<tr hidden><td>Gone<td>0<td>0</tbody></table>`);
  assert.deepEqual(rows, [
    ['Region', '2025 / Q1', '2025 / Q2'],
    ['North', '1', '2'],
    ['North', '3', '2'],
    ['South', '4', ''],
    ['All', '9', '9'],
  ]);
});

test('a cell has what it shows, as it is written', async () => {
  const cells = {
    '  a \n <b>b</b>c ': 'a bc',
    'one<br>two<p>three</p>': 'one\ntwo\nthree',
    '<pre> a  b</pre>': ' a  b',
    '<span style="text-transform: uppercase">iPad</span>': 'iPad',
    'seen<span hidden>no</span><span style="opacity: 0">no</span><span style="color: transparent">no</span>': 'seen',
    '<div style="display: flex"><span>Edit</span><span>Delete</span></div>': 'Edit Delete',
    '&nbsp;': '',
    '1&nbsp;200': '1\u00a0200',
    '<input value="typed"><input type="password" value="secret">': 'typed ***',
    '<select><option>A<option selected>B</select>': 'B',
    '<input type="checkbox" checked>': 'checked',
    '<input type="checkbox" style="opacity: 0">': 'unchecked',
    '<svg role="img" width="9" height="9"><title>yes</title></svg>': 'yes',
    '10<sup>3</sup>': '10^{3}',
    '$24<span style="vertical-align: super; font-size: 0.6em">99</span>': '$24^{99}',
    '<s> $30 </s>$24': '~~$30~~ $24',
    '<style>.loss::before { content: "-" }</style><span class="loss">5.00</span>': '-5.00',
    '<style>.yes::after { content: "✓"; display: block }</style><span class="yes"></span>': '✓',
    '<style>[data-th]::before { content: attr(data-th) }</style><span data-th="Name">Ann</span>': 'Ann',
    '<style>.more::before { content: "+"; display: inline-block }</style><span class="more">1001</span>': '1001',
    '<style>.kg::after { content: " kg" }</style><span class="kg">3</span>': '3 kg',
    '<img alt="True" width="9" height="9">': 'True',
  };
  const rows = await rowsOf(
    `<table><tr>${Object.keys(cells)
      .map((html) => `<td>${html}`)
      .join('')}</table>`,
  );
  assert.deepEqual([rows[0][1], rows[1]], ['column 2', Object.values(cells)]);
});

test('a line that says that there are no rows is no row', async () => {
  const rowsWith = (cells) => rowsOf(`<table><thead><tr><th>Name<th>Sum</thead><tr>${cells}</table>`);
  assert.equal((await rowsWith('<td colspan="2">No data available')).length, 1);
  for (const cells of ['<td>No name<td>7', '<td colspan="2">No permission to see these records'])
    assert.equal((await rowsWith(cells)).length, 2);
});

test('words near a table say how many rows it has', async () => {
  for (const [words, count] of [
    ['<p>Showing 1 of 250</p>', 250],
    ['<p>1 out of 1,250 results</p>', 1250],
    ['<button>Show all 40 rows</button>', 40],
    ['<button>View all (40)</button>', 40],
    ['<p>1 of 250 rows selected</p>', null],
    ['<p>Storage: 3 of 100 items used</p>', null],
    ['<a href="/">See all 40 reviews</a>', null],
  ]) {
    const page = await open(`<table><tr><th>Name<tr><td>Ann</table>${words}`);
    assert.equal((await page.table()).statedCount, count, words);
  }
});

test('an ARIA grid is put together from its pinned parts, in the order of its indexes', async () => {
  const row = (index, column, role, text) =>
    `<div role="row" aria-rowindex="${index}"><div role="${role}" aria-colindex="${column}">${text}</div></div>`;
  const page =
    await open(`<div role="grid" aria-rowcount="50">${row(1, 1, 'columnheader', 'Id')}${row(1, 2, 'columnheader', 'Name')}
    ${row(3, 1, 'gridcell', 2)}${row(2, 1, 'gridcell', 1)}${row(3, 2, 'gridcell', 'Bo')}${row(2, 2, 'gridcell', 'Ann')}</div>`);
  const { rows, statedCount } = await page.table();
  assert.deepEqual(
    [rows, statedCount],
    [
      [
        ['Id', 'Name'],
        ['1', 'Ann'],
        ['2', 'Bo'],
      ],
      49,
    ],
  );
});

test('a header that is a table of its own belongs to the rows below it', async () => {
  const page = await open(`<div><div><table><thead><tr><th>Id<th>Name</table></div>
    <div><table><tr aria-hidden="true"><td><td><tr><td>1<td>Ann</table></div></div>`);
  assert.deepEqual(
    [(await page.tables()).length, (await page.table()).rows],
    [
      1,
      [
        ['Id', 'Name'],
        ['1', 'Ann'],
      ],
    ],
  );
});

test('cards are rows, each field under its own column, and a menu is no list', async () => {
  const card = (name, extra = '') =>
    `<li><h3><a href="http://shop.test/${name}">${name}</a></h3>${extra}<span class="price">5 <b>€</b></span></li>`;
  const menu = '<li><b class="icon">x</b><a class="label" href="#">Home</a></li>'.repeat(4);
  const page = await open(`<nav><ul>${menu}</ul></nav><h2>Mugs</h2>
    <ul>${card('a')}${card('b', '<i class="badge">New</i>')}<li><p class="advert">Buy more</p></li>${card('c')}${card('d')}</ul>`);
  assert.deepEqual(
    (await page.tables()).map(({ title, rowCount }) => [title, rowCount]),
    [['Mugs', 4]],
  );
  const { rows } = await page.table();
  assert.deepEqual(rows.slice(0, 3), [
    ['title', 'price', 'link address', 'badge'],
    ['a', '5 €', 'http://shop.test/a', ''],
    ['b', '5 €', 'http://shop.test/b', 'New'],
  ]);
});

test('a pager is noticed by its name or its numbers, unless it is spent', async () => {
  const pagers = {
    '<a href="#" rel="next">Onwards</a>': 'Onwards',
    '<button aria-label="Go to next page">x</button>': 'Go to next page',
    '<p class="paginator"><span class="this-page">1</span> <a href="#">2</a> <a href="#">3</a></p>': '2',
    '<ul><li class="disabled"><a href="#">Next</a></ul>': undefined,
    '<a href="#">Next steps</a>': undefined,
    '<a href="#">Next 25</a><table><tr><td>a<tr><td>b</table>': 'Next 25',
    '<table><tr><td>a<tr><td>b</table><a href="#">Next</a>': undefined,
    '<table><tr><td><a href="#">Next</a></table>': 'Next',
    '<nav><b>1</b> <a href="#">2</a></nav>': '2',
  };
  for (const [pager, name] of Object.entries(pagers))
    assert.equal(
      (await (await open(`<table><tr><td>1<td><a href="#">Next</a><tr><td>2<td>x</table>${pager}`)).table()).next?.name,
      name,
      pager,
    );
});

test('rows that are not like the others keep their places', async () => {
  const page = await open(`<p>Showing 1 to 3 of 57 entries</p><table><thead><tr><th>A<th>B</thead>
    <tr aria-rowindex="2"><th colspan="2">Europe<tr aria-rowindex="3"><td>a<td>1<tr><td colspan="2">About a
    <tr><td colspan="2"><a href="#">Next</a></table>`);
  const { rows, next, statedCount } = await page.table();
  assert.deepEqual(rows, [
    ['A', 'B'],
    ['Europe', 'Europe'],
    ['a', '1'],
    ['About a', 'About a'],
  ]);
  assert.deepEqual([next.name, statedCount], ['Next', 57]);
});

const VALUES = Array.from({ length: 120 }, (_, index) => (index >= 30 && index < 90 ? 'same' : `row ${index >> 1}`));

/** A list of `VALUES` in rows of 20 pixels. `draw` runs in the page, and shows the eleven from `first` on. */
function virtual(draw, whenScrolled = 'draw()') {
  return `<div id="box" style="height: 200px; overflow: auto"><div role="table" id="list" style="height: 2400px; position: relative"></div></div>
    <script>
      const values = ${JSON.stringify(VALUES)};
      const place = (row, index, text = values[index]) => {
        row.role = 'row';
        row.style = 'position: absolute; height: 20px; top: ' + index * 20 + 'px';
        row.innerHTML = '<span role="cell">' + text + '</span>';
        return row;
      };
      const draw = (...args) => {
        const first = Math.min(109, Math.floor(box.scrollTop / 20));
        const indexes = Array.from({ length: 11 }, (_, offset) => first + offset);
        ${draw}
      };
      draw();
      box.scrollTop = 700;
      box.onscroll = () => { ${whenScrolled} };
    </script>`;
}

const REDRAWN = 'list.replaceChildren(...indexes.map((index) => place(document.createElement("div"), index, ...args)))';
const RECYCLED =
  'for (const index of indexes) place(list.children[index % 11] ?? list.appendChild(document.createElement("div")), index)';

for (const [name, html] of Object.entries({
  'redraws its rows': virtual(REDRAWN),
  'recycles its rows': virtual(RECYCLED),
  'draws late': virtual(REDRAWN, 'setTimeout(draw, 50)'),
  'shows placeholders first': virtual(REDRAWN, 'draw("Loading…"); setTimeout(draw, 30)'),
})) {
  test(`no row is lost or doubled, even among equal ones, in a list that ${name}`, async () => {
    const page = await open(html);
    assert.equal((await page.table()).lack, 'undrawn');
    const { rows, lack } = await page.table({ scroll: true });
    assert.deepEqual([rows.slice(1).flat(), lack], [VALUES, null]);
  });
}

test('rows that never load, or that jump, are owned up to', async () => {
  const stuck = await open(virtual(REDRAWN, 'box.scrollTop > 2000 ? draw("Loading…") : draw()'));
  assert.equal((await stuck.table({ scroll: true })).lack, 'unloaded');
  const jumpy = await open(virtual(REDRAWN, 'if (box.scrollTop > 200) box.scrollTop = 2200; draw()'));
  assert.equal((await jumpy.table({ scroll: true })).lack, 'lost_track');
});

test('a list that scrolling does not redraw is owned up to', async () => {
  const deaf = await open(virtual(REDRAWN, '').replace('2400px', '700px'));
  assert.equal((await deaf.table({ scroll: true })).lack, 'lost_track');
});
