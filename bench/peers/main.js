// @ts-check
// Tabwarden beside its peers: one table, with each row's target.

import { writeFileSync } from 'node:fs';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { serveRustDocs } from '../../tests/support/apps.js';
import { startDjango } from '../../tests/support/django.js';
import { quantile } from '../figures.js';
import { setUp } from '../harness.js';
import { drawChart } from './chart.js';
import { agentBrowser, devTools, playwright, tabwarden } from './contenders.js';
import {
  ACTIONS,
  raceAction,
  raceFirstReading,
  raceForm,
  raceSnapshot,
  serveSmallPages,
  tokensOfAdminJob,
  weighSnapshot,
} from './races.js';

const LARGEST_PAGE = 'std/vec/struct.Vec.html';
const LARGE_PAGES = ['std/index.html', 'book/ch04-01-what-is-ownership.html', LARGEST_PAGE];

/** Runs in the page: the text and the number of controls that a person could see, given a scroll. */
function whatIsVisible() {
  const isSeen = (/** @type {Element} */ element) => {
    const { width, height, right, bottom } = element.getBoundingClientRect();
    const isShown = element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
    return isShown && width > 1 && height > 1 && right > 0 && bottom + scrollY > 0;
  };
  const controls = [...document.querySelectorAll('a[href], button, input, select, textarea, summary')].filter(isSeen);
  const texts = [...document.querySelectorAll('body *')].filter(isSeen).flatMap((element) => [...element.childNodes]);
  return { text: texts.map((node) => (node instanceof Text ? node.data : '')).join(' '), controls: controls.length };
}

/**
 * How many times as much the best peer, or Playwright MCP, needs.
 * @param {number[]} figures Tabwarden's first, then Playwright MCP's
 * @param {{ best?: number, playwright?: number }} targets
 */
function ratios([own = 0, ...peers], { best, playwright }) {
  /** @param {string} whose @param {number} figure @param {number} [target] */
  const ratio = (whose, figure, target) =>
    target
      ? `${(figure / own).toFixed(2)}× ${whose} (target ${target}×${figure / own < target ? ', **missed**' : ''})`
      : [];
  return [ratio('the best peer', Math.min(...peers), best), ratio('Playwright MCP', peers[0] ?? 0, playwright)]
    .flat()
    .join('; ');
}

/** @param {import('../harness.js').Scope} scope @returns {AsyncGenerator<string[]>} */
export async function* measurePeers(scope) {
  const { site, warden, owner } = await setUp(scope, 'owner');
  const contenders = [
    tabwarden(await warden.mcp()),
    await playwright(scope, 'Playwright MCP'),
    await playwright(scope, 'Playwright MCP, no settling', '--timeout-settle', '0'),
    await devTools(scope),
    await agentBrowser(scope),
  ];
  const [small, docs, names] = [serveSmallPages(site), serveRustDocs(site), contenders.map(({ name }) => name)];
  yield ['', ...names, "Tabwarden's lead over"];

  /** @type {[string, number[]][]} */
  const charted = [];
  /** @param {string} what @param {import('./races.js').Times[]} lanes @param {Parameters<typeof ratios>[1]} targets */
  const timeRow = (what, lanes, targets) => {
    const medians = lanes.map(({ samples }) => quantile(samples, 0.5));
    charted.push([what, medians]);
    const cells = lanes.map(({ samples, stale }) => {
      const [median, tail] = [0.5, 0.95].map((fraction) => Math.round(quantile(samples, fraction)));
      return `${median} (${tail})${stale > 0 ? `, ${stale} stale` : ''}`;
    });
    return [`${what}, ms`, ...cells, ratios(medians, targets)];
  };
  /** @param {string} what @param {number[]} counts @param {string} verdict */
  const countRow = (what, counts, verdict) => [what, ...counts.map((count) => count.toLocaleString('en')), verdict];
  /** @template T @param {(contender: import('./contenders.js').Contender) => Promise<T>} measure */
  const inTurn = (measure) => Array.fromAsync(contenders, measure);

  yield timeRow('click', await raceAction(contenders, small, ACTIONS.click), { best: 2, playwright: 8 });
  yield timeRow('type', await raceAction(contenders, small, ACTIONS.type), { best: 1.25 });
  yield timeRow('type where keys are needed', await raceAction(contenders, small, ACTIONS.keys), { best: 1.25 });
  yield timeRow('click that navigates', await raceAction(contenders, small, ACTIONS.navigate), { best: 1.25 });
  yield timeRow('click with a 300 ms fetch', await raceAction(contenders, small, ACTIONS.fetch), { playwright: 2.5 });
  yield timeRow('ten fields and their submission', await raceForm(contenders, site), { best: 1.5 });
  const largest = docs(LARGEST_PAGE);
  yield timeRow('very large page, first reading', await raceFirstReading(contenders, site, largest), { best: 4 });
  yield timeRow('very large page, read again', await raceSnapshot(contenders, largest), { best: 3 });
  if (process.env.CHART) writeFileSync(process.env.CHART, drawChart(names, charted));

  let tokens = contenders.map(() => 0);
  for (const url of LARGE_PAGES.map(docs)) {
    await inTurn((contender) => contender.open(url));
    const visible = await owner.inPage(url, whatIsVisible);
    const weighed = await inTurn((contender) => weighSnapshot(contender, visible.text));
    tokens = weighed.map((it, index) => it.tokens + (tokens[index] ?? 0));
    const [{ view = '', missing = [] } = {}] = weighed;
    const refs = view.match(/\[e\d+ /g)?.length ?? 0;
    if (missing.length > 0 || refs < visible.controls)
      throw new Error(`Tabwarden's view of ${url} has ${refs} of ${visible.controls} controls, and lacks: ${missing}`);
  }
  yield countRow('snapshots of three large pages, tokens', tokens, ratios(tokens, { best: 2 }));

  const job = await inTurn(async (contender) => tokensOfAdminJob(contender, await startDjango(scope)));
  yield countRow("ten steps on Django's admin, tokens", job, ratios(job, { playwright: 3 }));
  const lists = await inTurn(async ({ client }) => countTokens(JSON.stringify((await client.listTools()).tools)));
  yield countRow('tool list, tokens', lists, `(target: at most 3,000${(lists[0] ?? 0) > 3000 ? ', **missed**' : ''})`);
}
