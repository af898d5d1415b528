// @ts-check
// Datasette's task as a flow. Each run asks about the orders of a country that has just been added.

import { seededRandom } from '../../../tests/support/util.js';
import { refIn } from './agent.js';
import { entries, firstRowHas, merged, pick } from './rounds.js';

const DATABASE = 'sales.db';
const STATUSES = ['returned', 'delivered', 'shipped', 'pending'];
const COUNTRIES =
  `Portugal, Austria, New Zealand, Côte d'Ivoire, Belgium, Chile, Denmark, Estonia, Finland, Ghana, Hungary,
  Iceland, Japan, Kenya, Latvia, Mexico, Norway, Peru, South Africa, Trinidad & Tobago, Uruguay`.split(/,\s+/);

/** @type {import('./rounds.js').Replays} */
export const datasette = {
  state: (site) => merged(site.query(DATABASE, 'SELECT * FROM orders').map((it) => entries(`order ${it.id}`, it))),

  tasks: [
    {
      flow: 'largest-order',
      seed(site, round) {
        const [country, status, random] = [pick(COUNTRIES, round), pick(STATUSES, round), seededRandom(round)];
        const orders = Array.from({ length: round && 60 }, (_, index) => {
          return [
            `SO-${100000 + round * 100 + index}`,
            country,
            STATUSES[index % 4],
            Math.round(random() * 500000) / 100,
          ];
        });
        site.insert(DATABASE, "INSERT INTO orders VALUES (NULL, ?, '2026-01-05', 'Alder Ltd', ?, ?, ?)", orders);
        const all = site.query(DATABASE, 'SELECT * FROM orders ORDER BY total DESC');
        const largest = all.find((it) => it.country === country && it.status === status);
        return { values: { country, status }, changes: {}, answered: firstRowHas(/SO-\d+/, largest?.reference) };
      },
      async record(site, agent, { country, status }) {
        await agent.do(`open ${site.url}/sales/orders`);
        for (const [column, value] of Object.entries({ country, status })) {
          // The filters' controls have no names, and a brief view leaves out the empty row of them.
          const page = await agent.do('snapshot');
          const list = refIn(page, /\[(e\d+) combobox value="- column -"/);
          const field = refIn(page, /\[(e\d+) textbox hint="_filter_value"/);
          await agent.do(`select ${list} ${column}`, `type ${field} "${value}" --submit`);
        }
        return agent.do('click total', 'click total', 'table --max-rows 3');
      },
    },
  ],
};
