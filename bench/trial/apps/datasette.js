// @ts-check
// Datasette: a table of a hundred rows a page, with filters, facets and sorting.

import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { seededRandom } from '../../../tests/support/util.js';
import { PYTHON } from '../site.js';

const CUSTOMERS = ['Alder', 'Birch', 'Cedar', 'Elm', 'Hazel', 'Larch', 'Maple', 'Rowan'];
const COUNTRIES = ['France', 'Germany', 'Ireland', 'Italy', 'Portugal', 'Spain'];
const STATUSES = ['delivered', 'delivered', 'shipped', 'pending', 'returned'];

/** @type {import('../site.js').Application} */
export const datasette = {
  name: 'datasette',
  title: 'The sales database',
  access: ({ url }) => `${url}/`,

  async start(site) {
    const database = new DatabaseSync(join(site.dir, 'sales.db'));
    database.exec(`BEGIN; CREATE TABLE orders
      (id INTEGER PRIMARY KEY, reference TEXT, placed TEXT, customer TEXT, country TEXT, status TEXT, total REAL)`);
    const insert = database.prepare('INSERT INTO orders VALUES (NULL, ?, ?, ?, ?, ?, ?)');
    const random = seededRandom(7);
    const pick = (/** @type {string[]} */ list) => list[Math.floor(random() * list.length)] ?? '';
    for (let index = 0; index < 900; index++) {
      const placed = new Date(Date.UTC(2025, 0, 1 + Math.floor(index / 2.5))).toISOString().slice(0, 10);
      const [reference, total] = [`SO-${10000 + ((index * 7919) % 90000)}`, Math.round(random() * 500000) / 100];
      insert.run(reference, placed, `${pick(CUSTOMERS)} Ltd`, pick(COUNTRIES), pick(STATUSES), total);
    }
    database.exec('COMMIT');
    database.close();
    await site.serve([PYTHON, '-m', 'datasette', 'sales.db', '--host', '127.0.0.1', '--port', `${site.port}`]);
    return site.versionOf('datasette');
  },

  tasks: [
    {
      name: 'filter and sort a table',
      text: 'Of the orders from Portugal that were returned, which has the highest total? Give its reference.',
      answer(site) {
        const sql = "SELECT reference FROM orders WHERE country = 'Portugal' AND status = 'returned' ORDER BY -total";
        return site.query('sales.db', sql)[0]?.reference;
      },
    },
  ],
};
