// A small shop whose markup and stock a test can change, and which logs what was really done in it.

import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const escaped = (text) => text.replace(/[&<"]/g, (sign) => `&#${sign.charCodeAt(0)};`);

/** `restyled` changes every id, class and wrapper, and the order of the rows and fields. */
export function startShop(site, host = 'shop.test') {
  const base = `/shop-${crypto.randomUUID().replace(/[\d-]/g, '')}`;
  const shop = { items: ['Mug', 'Steel kettle', 'Steel kettle XL', 'Teapot'], add: 'Add', restyled: false, orders: [] };
  const inOrder = (list) => (shop.restyled ? list.toReversed() : list);
  const rows = () =>
    inOrder(shop.items).map((item, index) => {
      const button = `<button id="${shop.restyled ? 'x' : 'add'}${index}" name="item" value="${escaped(item)}">${shop.add}</button>`;
      return shop.restyled
        ? `<div class="tile"><div><h3><span>${escaped(item)}</span></h3></div><footer><span>${button}</span></footer></div>`
        : `<tr class="line"><td>${escaped(item)}</td><td>${5 + index} €</td><td>${button}</td></tr>`;
    });
  const list = () => (shop.restyled ? `<section>${rows().join('')}</section>` : `<table>${rows().join('')}</table>`);
  shop.url = site.route(base, () => `<title>Shop</title><form action="${base}/checkout">${list()}</form>`, host);
  site.route(`${base}/checkout`, ({ query }) => {
    const fields = [
      `<label>Note <input name="note" class="${shop.restyled}"></label>`,
      '<label>Country <select name="country"><option>Spain<option>France</select></label>',
      '<label><input type="checkbox" name="gift"> Gift wrap</label>',
    ];
    return `<form method="post" action="${base}/order"><input type="hidden" name="item" value="${escaped(query.get('item'))}">
      ${inOrder(fields).join(shop.restyled ? '<hr>' : '')}<button>Order</button></form>`;
  });
  site.route(`${base}/order`, async ({ body }, response) => {
    const order = Object.fromEntries(new URLSearchParams(body));
    if (order.note === 'bad') return '<p role="alert">That note is not allowed.</p>';
    const number = shop.orders.push(order);
    await shop.beforeAnswer?.(order);
    const receipt = `<p role="status">Order ${number} was placed.</p><ul><li>Total: ${order.item.length} €<li>Card on file: 4242</ul>`;
    response.writeHead(303, { location: site.route(`${base}/orders/${number}`, receipt, host) }).end();
  });
  shop.log = () => shop.orders.map(({ item, note }) => `${item}/${note}`);
  return shop;
}

/** Keeps the shop from answering the orders that `fits`, until the function that it gives is called. */
export function stall(shop, fits) {
  let resume;
  const resumed = new Promise((resolve) => {
    resume = resolve;
  });
  shop.beforeAnswer = (order) => fits(order) && resumed;
  return resume;
}

const pathOf = (warden, name) => join(warden.home, 'flows', `${name}.flow`);
export const textOfFlow = (warden, name) => readFileSync(pathOf(warden, name), 'utf8');

export function writeFlow(warden, name, ...lines) {
  mkdirSync(join(warden.home, 'flows'), { recursive: true });
  writeFileSync(pathOf(warden, name), `${lines.join('\n')}\n`);
}

/** A parameter, as a flow has it. */
export const param = (key) => `$\{${key}}`;

export function writeOrderFlow(warden, name, shop) {
  const add = `click 'in=="${param('item')}" >> role=button[name=="Add"]'`;
  const order = "click Order --expect-text 'was placed'";
  writeFlow(warden, name, `open ${shop.url}`, add, `type Note ${param('note')}`, order, 'snapshot --find Total');
}
