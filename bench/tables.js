// @ts-check
// How long `table` takes, beside the clicks that it saves an agent.

import assert from 'node:assert/strict';
import { quantile, timed } from './figures.js';
import { setUp } from './harness.js';

const PAGES = 10;
const ROUNDS = 5;

/** @param {number} from @param {number} count */
function tableOf(from, count) {
  const row = (/** @type {number} */ id) =>
    `<tr><td>${id}<td><a href="/people/${id}">Person ${id}</a><td>${id * 7}.50<td>Open`;
  const rows = Array.from({ length: count }, (_, index) => row(from + index));
  return `<!doctype html><table><tr><th>Id<th>Name<th>Sum<th>State${rows.join('')}</table>`;
}

/** @param {import('./harness.js').Scope} scope */
export async function* measureTables(scope) {
  const { site, warden } = await setUp(scope);
  const url = site.route('/people', (/** @type {{ query: URLSearchParams }} */ { query }) => {
    const page = Number(query.get('page'));
    return tableOf(100 * page, 100) + (page + 1 < PAGES ? `<a href="?page=${page + 1}">Next</a>` : '');
  });
  const [collecting, clicking] = /** @type {number[][]} */ ([[], []]);
  for (let round = 0; round < ROUNDS; round++) {
    await warden.ok('open', url);
    collecting.push(
      await timed(async () => assert.equal((await warden.ok('table', '--next', 'Next')).rows.length, 1001)),
    );
    await warden.ok('open', url);
    clicking.push(await timed(() => warden.ok('do', ...Array(PAGES - 1).fill('click Next'))));
  }
  const [collected, clicked] = [quantile(collecting, 0.5), quantile(clicking, 0.5)];
  const ratio = (collected / clicked).toFixed(1);
  yield [
    '`table` of 1,000 rows on ten pages (target: under 3 s)',
    `${(collected / 1000).toFixed(1)} s, ${ratio} times the clicks alone`,
  ];

  await warden.ok('open', site.page(`<style>table { table-layout: fixed; width: 100% }</style>${tableOf(0, 20_000)}`));
  const large = await timed(async () => assert.equal((await warden.ok('table')).rows.length, 20_001));
  yield ['`table` of 20,000 rows on one page', `${(large / 1000).toFixed(1)} s`];
}
