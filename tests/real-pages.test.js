// Third-party pages and libraries, through the public verbs alone.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { serveApp, serveRustDocs, serveShoelace } from './support/apps.js';
import { ADMIN, startDjango } from './support/django.js';
import { setUp } from './support/owner.js';
import { checkPages } from './support/pages.js';
import { has, lacks, refOf } from './support/util.js';

const lastSaved = (site) => site.hits('/saved').at(-1).body;

test('libraries and documentation', (t) =>
  checkPages(
    t,
    {
      async "the Rust documentation's search"({ agent, site }) {
        const page = await agent.ok('open', serveRustDocs(site)('std/index.html'));
        const search = await agent.ok('click', refOf(page, 'link "Search"'));
        const results = await agent.ok('type', refOf(search, 'searchbox'), 'swap_remove');
        has(await agent.ok('click', refOf(results, 'link "method std::vec::Vec::swap_remove')), 'struct.Vec.html');
        has(
          await agent.ok('snapshot', '--find', 'The removed element is replaced'),
          'by the last element of the vector',
        );
      },
      async 'ProseMirror, Lexical and CodeMirror'({ agent, site }) {
        const page = await agent.ok('open', serveApp(site, 'editors.js'));
        const text = 'if (a) {\n  日本語 "quoted" 😀\n} end';
        for (const editor of ['ProseMirror', 'Lexical', 'CodeMirror']) {
          for (const args of [['first draft'], [text], [' more', '--append']]) {
            lacks(await agent.ok('type', refOf(page, `textbox "${editor}"`), ...args), 'not what was typed');
          }
        }
        await agent.ok('click', 'text=Save');
        assert.deepEqual(Object.values(JSON.parse(lastSaved(site))), Array(3).fill(`${text} more`));
      },
      async 'a React form with controlled inputs and a mask'({ agent, site }) {
        const page = await agent.ok('open', serveApp(site, 'react-form.jsx'));
        await agent.ok('type', refOf(page, 'textbox "Name"'), 'Ada');
        has(await agent.ok('type', refOf(page, 'textbox "Code"'), 'x1'), 'it holds "X1"');
        has(await agent.ok('type', refOf(page, 'textbox "Phone"'), '5551234567'), 'it holds "(555) 123-4567"');
        await agent.ok('type', refOf(page, 'textbox "Day"'), '2025-12-31');
        await agent.ok('type', refOf(page, 'slider "Level"'), '70');
        await agent.ok('select', refOf(page, 'combobox "Size"'), 'L');
        for (const control of ['checkbox "Gift"', 'clickable "Five stars"'])
          await agent.ok('click', refOf(page, control));
        has(await agent.ok('click', refOf(page, 'button "Order"')), 'Thanks, Ada');
        assert.deepEqual(JSON.parse(lastSaved(site)), {
          name: 'Ada',
          code: 'X1',
          day: '2025-12-31',
          level: '70',
          size: 'L',
          gift: true,
          rating: 5,
          phone: '(555) 123-4567',
        });
      },
      async "Shoelace's web components"({ agent, site }) {
        const page = lacks(await agent.ok('open', serveShoelace(site)), 'Panel two', 'Small print', 'Send');
        await agent.ok('type', refOf(page, 'textbox "Name"'), 'Ada');
        await agent.ok('type', 'css=sl-textarea', 'Hello');
        await agent.ok('select', refOf(page, 'combobox "Pet"'), 'Dog');
        for (const control of ['checkbox "Gift"', 'switch "News"', 'radio "Large"'])
          has(await agent.ok('click', refOf(page, control)), `${control} checked`);
        has(await agent.ok('click', refOf(page, 'tab "Second"')), 'Panel two');
        has(await agent.ok('click', refOf(page, 'button "More"')), 'Small print');
        const dialog = has(await agent.ok('click', refOf(page, 'button "Review"')), 'dialog "Sure?"');
        await agent.ok('click', refOf(dialog, 'button "Send"'));
        assert.equal(lastSaved(site).split('&').sort().join(' '), 'gift=on name=Ada news=on note=Hello pet=dog size=l');
      },
    },
    { prepare: ({ site }) => site.route('/saved', 'Saved') },
  ));

const CONTROL_ROLES =
  'button checkbox combobox link listbox menuitem radio searchbox slider spinbutton switch tab textbox'.split(' ');
/** Chrome's tree has the owner's strip, which no agent sees. */
const STRIP_BUTTONS = ['Takecontrol', 'Stopagent'];
/** Chrome has roles of its own for a few controls. */
const ARIA_ROLES = {
  DisclosureTriangle: 'button',
  DisclosureTriangleGrouped: 'button',
  Date: 'textbox',
  InputTime: 'textbox',
};

test("roles and names agree with Chrome's accessibility tree for at least 98% of controls", async (t) => {
  const { site, warden, owner } = await setUp(t, 'owner');
  const [admin, rust] = [await startDjango(t), serveRustDocs(site)];
  const squeeze = (text) => text.replace(/[\s\p{Co}\0\ufffd]+/gu, '');
  const tally = { agreed: 0, ours: 0, chromes: 0 };
  const compare = async (address) => {
    const { url } = await warden.ok('open', address);
    const { text } = await warden.ok('snapshot', '--all');
    const page = await owner.page(url);
    const { nodes } = await page.send('Accessibility.getFullAXTree');
    await page.detach();
    const chromes = nodes
      .filter(({ ignored }) => !ignored)
      .map(({ role, name }) => ({ role: ARIA_ROLES[role.value] ?? role.value, name: squeeze(name?.value ?? '') }))
      .filter(({ role, name }) => CONTROL_ROLES.includes(role) && !STRIP_BUTTONS.includes(name));
    const ours = [...text.matchAll(/\[e\d+ (\w+)(?: ("(?:[^"\\]|\\.)*"))?/g)]
      .map(([, role, name]) => ({ role, name: squeeze(JSON.parse(name ?? '""')) }))
      .filter(({ role }) => CONTROL_ROLES.includes(role));
    tally.ours += ours.length;
    tally.chromes += chromes.length;
    const differing = ours.filter(({ role, name }) => {
      const index = chromes.findIndex(
        (other) =>
          other.role === role && (name.endsWith('…') ? other.name.startsWith(name.slice(0, -1)) : other.name === name),
      );
      return index < 0 || !chromes.splice(index, 1);
    });
    tally.agreed += ours.length - differing.length;
    const some = (controls) =>
      controls
        .slice(0, 6)
        .map(({ role, name }) => `${role} ${name.slice(0, 40)}`)
        .join(', ');
    if (differing.length + chromes.length > 0)
      t.diagnostic(
        `${url}: ours alone ${differing.length} (${some(differing)}); Chrome's alone ${chromes.length} (${some(chromes)})`,
      );
  };

  await compare(admin);
  await warden.ok('type', 'css=#id_username', ADMIN.name);
  await warden.ok('type', 'css=#id_password', ADMIN.password, '--submit');
  for (const path of ['', 'auth/user/', 'auth/user/1/change/', 'auth/group/add/']) await compare(admin + path);
  for (const path of ['std/index.html', 'std/option/index.html', 'book/ch04-01-what-is-ownership.html'])
    await compare(rust(path));
  for (const url of [serveApp(site, 'editors.js'), serveApp(site, 'react-form.jsx'), serveShoelace(site)])
    await compare(url);
  t.diagnostic(`${tally.agreed} agree, of ${tally.ours} controls in snapshots and ${tally.chromes} in Chrome's tree`);
  assert.ok(tally.agreed / tally.ours >= 0.98, 'too many controls are wrong');
  assert.ok(tally.agreed / tally.chromes >= 0.98, 'too many controls are missing');
});
