import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { has, refOf, until } from '../support/util.js';
import { answering, under } from './support.js';

const html = (rows) =>
  `<table><thead><tr><th>Name<th>Sum</thead><tbody id="rows">${rows.map((row) => `<tr><td>${row.join('<td>')}`).join('')}</table>`;
const HEADER = ['Name', 'Sum'];
const numbered = (count) => Array.from({ length: count }, (_, index) => [`Row ${index}`, `${index}`]);

/** A page whose script turns the pages. `turn` runs in it, with `page` and `draw`. */
function scripted(pages, turn) {
  return `${html([])}<nav><span id="where"></span> <button id="next">Next</button></nav><script>
    const pages = ${JSON.stringify(pages)};
    let page = 0;
    const draw = (keep) => {
      rows.innerHTML = (keep ? rows.innerHTML : '') + pages[page].map((row) => '<tr><td>' + row.join('<td>')).join('');
      where.textContent = 'Page ' + (page + 1) + ' of 3';
    };
    draw();
    next.onclick = async () => { ${turn} }</script>`;
}

export const tableChecks = {
  async 'values are exact in JSON and in files, and no cell of a CSV is a formula'({ agent, show, warden }) {
    const rows = [
      ['=1+1', '-5'],
      ['say "hi", </page>', '1,200.50'],
    ];
    await show(html(rows.map((row) => row.map((cell) => cell.replace('<', '&lt;')))));
    const reply = has(await agent.ok('table'), '2 rows of 2 columns; complete', '&lt;/page>');
    assert.deepEqual([reply.rows, reply.complete], [[HEADER, ...rows], true]);
    const saved = async (name) =>
      readFileSync((await agent.ok('table', '--out', join(warden.scratch, name))).path, 'utf8');
    assert.equal(await saved('rows.csv'), `Name,Sum\n'=1+1,-5\n"say ""hi"", </page>","1,200.50"\n`);
    assert.deepEqual(JSON.parse(await saved('rows.json')), [HEADER, ...rows]);
  },

  async 'several tables are listed, and one is chosen by its ref, its heading or a cell'({ agent, show, site }) {
    const frame = site.page(`<h2>Refunds</h2>${html([['Bo', '2']])}`, 'other.test');
    await show(
      `<a href="#">Orders</a><h2>Orders</h2>${html([['Ann', '1']])}<iframe src="${frame}"></iframe><p>Other</p>`,
    );
    await agent.ok('wait', '--text', 'Refunds');
    const list = has(await agent.ok('table'), 'table "Orders"] 1 row: Name, Sum', 'table "Refunds"]');
    assert.equal(list.rows, undefined);
    for (const [target, name] of [
      [refOf(list, 'table "Refunds"'), 'Bo'],
      ['orders', 'Ann'],
      ['text=Bo', 'Bo'],
    ])
      assert.equal((await agent.ok('table', target)).rows[1][0], name);
    await agent.fails('not_found', 'table', 'Other');
    await agent.fails('ambiguous', 'table', '--scroll');
  },

  async 'pages are followed to the last, and a limit is resumed with no row lost or doubled'({ agent, site, warden }) {
    const all = numbered(35);
    const url = site.route('/paged', ({ query }) => {
      const from = Number(query.get('from'));
      const links = [
        from > 0 && `<a href="?from=${from - 10}">Previous</a>`,
        from < 30 && `<a href="?from=${from + 10}">Next</a>`,
      ];
      return html(all.slice(from, from + 10)) + links.filter(Boolean).join(' ');
    });
    const next = refOf(await agent.ok('open', url), 'link "Next"');
    assert.equal(has(await agent.ok('table'), `[${next} link "Next"] leads to more`).complete, false);
    await under(warden, 'read-only', true, () => agent.fails('denied', 'table', '--next', 'Next'));
    const first = has(await agent.ok('table', '--next', next, '--max-rows', 14), 'not complete', '`resume`');
    const rest = has(await agent.ok('table', '--next', 'Next', '--resume'), '21 more rows', 'from 3 pages; complete');
    assert.deepEqual([...first.rows, ...rest.rows.slice(1)], [HEADER, ...all]);
    has(await agent.ok('table'), 'not its first page');
  },

  async 'a Next that starts over, adds rows, rests between turns or fails is seen through'({ agent, show, site }) {
    const all = numbered(6);
    const pages = [all.slice(0, 2), all.slice(2, 4), all.slice(4)];
    for (const turn of [
      'page = (page + 1) % 3; draw()',
      'page++; draw(true); next.hidden = page === 2',
      'page++; draw(); next.disabled = true; if (page < 2) setTimeout(() => (next.disabled = false), 2100)',
    ]) {
      await show(scripted(pages, turn));
      const { rows, complete } = await agent.ok('table', '--next', 'Next');
      assert.deepEqual([rows, complete], [[HEADER, ...all], true], turn);
    }
    const more = site.route(
      '/more',
      answering(500, 'text/plain', '', { 'access-control-allow-origin': '*' }),
      'api.test',
    );
    await show(scripted(pages, `next.disabled = true; await fetch('${more}'); fetch('/paged')`));
    assert.deepEqual(has(await agent.ok('table', '--next', 'Next'), 'not complete', '/more').rows, [
      HEADER,
      ...pages[0],
    ]);
  },

  async 'a Next that throws or brings only a message is no last page'({ agent, show }) {
    for (const [handler, told] of [
      ['null.rows', 'TypeError'],
      ["note.textContent = 'Rate limit exceeded'", 'Rate limit exceeded'],
    ]) {
      await show(`${html(numbered(1))}<p id="note" role="alert"></p><button onclick="${handler}">Next</button>`);
      assert.equal(has(await agent.ok('table', '--next', 'Next'), 'not complete', told).complete, false);
    }
  },

  async "another table's Next is never clicked"({ agent, show }) {
    for (const atLastPage of ['this.disabled = true', 'this.remove()']) {
      const section = (name) => `<section><h2>${name}</h2>${html([[`${name} 1`, 1]])}<button
        onclick="this.previousSibling.tBodies[0].innerHTML = '<tr><td>${name} 2<td>2'; ${atLastPage}">Next</button></section>`;
      await show(section('Buyers') + section('Sellers'));
      has(await agent.ok('table', 'Sellers', '--next', 'Next'), 'from 2 pages; complete', 'Sellers 2');
      has(await agent.ok('table', 'Buyers'), 'Buyers 1');
    }
  },

  async 'its own Next is kept to when a second table comes between them'({ agent, show }) {
    const notes = `next.before(Object.assign(document.createElement('table'), { innerHTML: '<tr><td>A note<tr><td>Another' }))`;
    const all = numbered(3);
    await show(
      scripted(
        all.map((row) => [row]),
        `page++; draw(); ${notes}; next.disabled = page === 2`,
      ),
    );
    assert.deepEqual(has(await agent.ok('table', '--next', 'Next'), '; complete').rows, [HEADER, ...all]);
  },

  async 'equal pages are kept, but not a last page that the server gives for every later number'({ agent, site }) {
    const [same, other] = [
      [
        ['Same', '1'],
        ['Same', '1'],
      ],
      numbered(2),
    ];
    const url = site.route('/clamped', ({ query }) => {
      const page = Number(query.get('page'));
      return `${html(page < 2 ? same : other)}<a href="?page=${page + 1}">Next</a>`;
    });
    await agent.ok('open', url);
    const reply = has(
      await agent.ok('table', '--next', 'Next'),
      'from 3 pages; not complete',
      'kept giving the same rows',
    );
    assert.deepEqual(reply.rows, [HEADER, ...same, ...same, ...other]);
  },

  async 'a pager of numbers is followed, and a link in a row is not taken for the Next'({ agent, site }) {
    const all = [...numbered(5), ['<a href="/elsewhere">Next Generation</a>', '5']];
    for (const [next, pager] of [
      [
        '2',
        (page) => [1, 2, 3].map((to) => (to === page ? `<b>${to}</b>` : `<a href="?page=${to}">${to}</a>`)).join(' '),
      ],
      ['Next', (page) => (page < 3 ? `<a href="?page=${page + 1}">Next</a>` : '')],
    ]) {
      const pageOf = (page) => `${html(all.slice(2 * page - 2, 2 * page))}<p>${pager(page)}</p>`;
      await agent.ok(
        'open',
        site.route('/numbers', ({ query }) => pageOf(Number(query.get('page') ?? 1))),
      );
      has(await agent.ok('table', '--next', next), '6 rows of 2 columns, from 3 pages; complete');
    }
  },

  async 'a table that was asked for just before the call is waited for'({ agent, show, site }) {
    const cue = site.cue();
    site.route('/report', () => new Promise((resolve) => setTimeout(resolve, 1500, html([['Ann', 7]]))));
    await show(`<div id="box">${html([])}</div><script>setTimeout(async () => {
      await fetch('${cue.path}');
      box.innerHTML = await (await fetch('/report')).text();
    }, 1200)</script>`);
    cue.give();
    await until('the request', () => site.hits('/report').length);
    has(await agent.ok('table'), '1 row of 2 columns; complete');
  },

  async 'an empty table is complete only if no request for its rows has failed or is pending'({ agent, show, site }) {
    const asking = (path) =>
      show(`${html([])}<button onclick="fetch('${path}')">Again</button><script>fetch('${path}')</script>`);
    site.route('/unanswered', () => {});
    await asking('/unanswered');
    assert.equal(has(await agent.ok('table'), 'is still pending (GET', '/unanswered)').complete, false);

    site.route('/unsteady', (_, response) => response.writeHead(500).end());
    await asking('/unsteady');
    await until('the refusal', async () => (await agent.ok('network', '--page')).text.includes(' 500'));
    assert.equal(has(await agent.ok('table'), 'for its rows has failed (GET', '/unsteady)').complete, false);
    site.route('/unsteady', '[]');
    await agent.ok('click', 'Again');
    has(await agent.ok('table'), '0 rows of 2 columns; complete');
  },

  async 'a list that loads as it scrolls is waited for, and a long reply comes in parts'({ agent, show, site }) {
    const all = numbered(1500);
    site.route(
      '/feed',
      ({ query }) =>
        new Promise((resolve) => setTimeout(resolve, 100, JSON.stringify(all.slice(query.get('from')).slice(0, 500)))),
    );
    await show(`${html([])}<p id="end">End</p><script>
      new IntersectionObserver(async ([{ isIntersecting }]) => {
        const more = isIntersecting ? await (await fetch('/feed?from=' + rows.rows.length)).json() : [];
        rows.insertAdjacentHTML('beforeend', more.map((row) => '<tr><td>' + row.join('<td>')).join(''));
      }).observe(end)</script>`);
    const reply = has(await agent.ok('table', '--scroll'), '1500 rows of 2 columns; complete', 'part 1 of 2');
    assert.deepEqual(reply.rows, [HEADER, ...all]);
    has(await agent.ok('table', '--scroll', '--part', 2), 'Name,Sum\nRow ', 'Row 1499,1499');
  },
};
