// @ts-check
// A small shop on the loopback site. Its stock is made up.

const PAGE_SIZE = 6;

/** @type {Record<string, { town: string, warrantyYears: number }>} */
const MAKERS = {
  Alder: { town: 'Tromsø', warrantyYears: 2 },
  Brine: { town: 'Porto', warrantyYears: 7 },
  Cinder: { town: 'Gdańsk', warrantyYears: 4 },
};

const COLOURS = 'Amber Azure Coral Ebony Fern Ivory Jade Lilac Ochre Pearl Rust Sage Teal'.split(' ');

/** @type {[name: string, category: string, price: number, grams: number, maker: string, inStock?: boolean][]} */
const STOCK = [
  ['Gooseneck kettle', 'Kettles', 58, 910, 'Alder'],
  ['Whistling kettle', 'Kettles', 34, 1240, 'Cinder', false],
  ['Travel kettle', 'Kettles', 27.9, 480, 'Brine'],
  ['Glass kettle', 'Kettles', 41, 1130, 'Alder'],
  ['Enamel kettle', 'Kettles', 46, 1090, 'Cinder', false],
  ['Iron teapot', 'Teapots', 64, 1680, 'Cinder'],
  ['Clay teapot', 'Teapots', 22, 540, 'Brine'],
  ['Porcelain teapot', 'Teapots', 39, 620, 'Alder'],
  ['Linen apron', 'Kitchen', 24.5, 210, 'Alder'],
  ['Walnut tray', 'Kitchen', 31, 760, 'Cinder'],
  ['Bamboo tray', 'Kitchen', 18, 815, 'Brine'],
];
for (const [index, colour] of COLOURS.entries()) STOCK.push([`${colour} mug`, 'Mugs', 9 + index, 300 + index, 'Alder']);

const PRODUCTS = STOCK.map(([name, category, price, grams, maker, inStock = true], id) => {
  return { id, name, category, price: `$${price.toFixed(2)}`, grams, maker, inStock };
});
const CATEGORIES = [...new Set(PRODUCTS.map(({ category }) => category))];

/** @param {string} title @param {string} body */
function page(title, body) {
  const links = CATEGORIES.map((name) => `<a href="/category?name=${name}">${name}</a>`).join(' ');
  return `<!doctype html><title>${title}</title><nav><a href="/">Home</a> ${links} <a href="/help">Help</a>
    <form action="/search"><input type="search" name="q" aria-label="Search"> <button>Find</button></form></nav>
    <main><h1>${title}</h1>${body}</main>`;
}

/** @param {typeof PRODUCTS} products */
function table(products) {
  const rows = products.map(
    ({ id, name, price, inStock }) =>
      `<tr><td><a href="/product?id=${id}">${name}</a><td>${price}<td>${inStock ? 'In stock' : 'Sold out'}`,
  );
  return rows.length > 0 ? `<table>${rows.join('')}</table>` : '<p>Nothing was found.';
}

/** @type {Record<string, (query: URLSearchParams) => string | undefined>} */
const PAGES = {
  '/': () => page('The Tea Cupboard', '<p>Kettles, teapots and what goes with them.'),
  '/help': () =>
    page(
      'Help',
      `<h2>Delivery</h2><p>Parcels leave within 3 days, and most arrive within 10.
      <h2>Returns</h2><p>Send anything back within 45 days. The refund takes up to 14 days more.
      <h2>Contact</h2><p>Write to help@shop.test.`,
    ),
  '/search'(query) {
    const words = (query.get('q') ?? '').toLowerCase().split(/\s+/);
    return page('Results', table(PRODUCTS.filter(({ name }) => words.every((it) => name.toLowerCase().includes(it)))));
  },
  '/category'(query) {
    const [name, from] = [CATEGORIES.find((name) => name === query.get('name')), Number(query.get('from')) || 0];
    const all = PRODUCTS.filter(({ category }) => category === name);
    const next = from + PAGE_SIZE < all.length ? `<a href="?name=${name}&from=${from + PAGE_SIZE}">Next</a>` : '';
    return name && page(name, table(all.slice(from, from + PAGE_SIZE)) + next);
  },
  '/product'(query) {
    const product = PRODUCTS[Number(query.get('id'))];
    if (!product) return;
    const form = `<form method="post" action="/order"><input type="hidden" name="product" value="${product.name}">
      <label>Quantity <input type="number" name="quantity" value="1" min="1"></label>
      <label>Wrapping <select name="wrapping"><option>None<option>Paper<option>Box</select></label>
      <label>Email <input type="email" name="email" required></label> <button>Place order</button></form>`;
    return page(
      product.name,
      `<p>Price: ${product.price}<p>Made by <a href="/maker?name=${product.maker}">${product.maker}</a>
      <details><summary>Details</summary>Weight: ${product.grams} g</details>${product.inStock ? form : '<p>Sold out'}`,
    );
  },
  '/maker'(query) {
    const [name, maker] = Object.entries(MAKERS).find(([name]) => name === query.get('name')) ?? [];
    return name && page(name, `<p>Workshop: ${maker?.town}<p>Warranty: ${maker?.warrantyYears} years`);
  },
  '/order': () => page('Thank you', '<p>Your order is placed.'),
};

/** @param {import('../harness.js').Site} site @returns {string} the shop's address */
export function serveShop(site) {
  for (const [path, render] of Object.entries(PAGES))
    site.route(path, (/** @type {{ query: URLSearchParams }} */ { query }) => render(query) ?? page('Not here', ''));
  return site.url('/', 'shop.test');
}
