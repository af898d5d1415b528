// Widgets from npm, operated by plain names and checked in the page's own state.

import { test } from 'node:test';
import { serveApp, servePackage } from './support/apps.js';
import { has, lacks } from './support/util.js';
import { checkWidgets, holds } from './support/widgets.js';

/** Opens a page, and gives a function that makes a subtest of some steps and the state that they must lead to. */
async function openKit(t, agent, url) {
  await agent.ok('open', url);
  await agent.ok('wait', '--text', 'Review', '--timeout', 40);
  return (steps, key, wanted) =>
    t.test(steps.join('; '), async () => {
      lacks(await agent.ok('do', ...steps), 'not what was typed');
      await holds(agent, `state.${key}`, wanted);
    });
}

/** A wrong option gets the right ones, and leaves the menu closed, but not the dialog around it. */
function checkDialog(t, agent) {
  return t.test('a dialog with a select, and a toast', async () => {
    await agent.ok('click', 'Review');
    has(await agent.fails('not_found', 'select', 'Gift', 'Mango'), '"Apple", "Banana", "Cherry"');
    await holds(agent, '[state.open, document.querySelector("[role=combobox][aria-expanded=true]")]', [true, null]);
    await agent.ok('select', 'Gift', 'Cherry');
    has(await agent.ok('click', 'OK'), 'Order saved');
    await holds(agent, '[state.open, Boolean(state.gift)]', [false, true]);
  });
}

async function checkMonaco({ agent, show, site }, editContext) {
  const monaco = `${servePackage(site, 'monaco-editor')}/min/vs`;
  await show(`<meta charset="utf-8"><div id="box" style="height: 200px"></div><script src="${monaco}/loader.js"></script><script>
    require.config({ paths: { vs: '${monaco}' } });
    require(['vs/editor/editor.main'], () => {
      window.editor = monaco.editor.create(box, { value: 'one\\n\\n  two', language: 'rust', ariaLabel: 'Source', editContext: ${editContext} });
      document.body.append('Ready');
    })</script>`);
  await agent.ok('wait', '--text', 'Ready', '--timeout', 40);
  await holds(agent, 'document.querySelector("[role=textbox]").localName', editContext ? 'div' : 'textarea');
  has(await agent.ok('snapshot'), 'textbox "Source" value="one\\n\\n  two"]\nReady');
  const long = Array.from({ length: 60 }, (_, line) => `line ${line}`).join('\n');
  for (const text of ['fn main() {\n  call("日本語", [1]);\n}', '', 'x', long]) {
    lacks(await agent.ok('type', 'Source', text), 'not what was typed');
    await holds(agent, 'editor.getValue()', text);
  }
  lacks(await agent.ok('type', 'Source', ' (end', '--append'), 'not what was typed');
  await holds(agent, 'editor.getValue()', `${long} (end`);
  has(await agent.ok('scroll', 'top', '--target', 'Source'), 'line 0');
  await agent.ok('click', 'Source');
}

test('kits', (t) =>
  checkWidgets(t, {
    'Monaco with a textarea': (world) => checkMonaco(world, false),
    'Monaco with an EditContext': (world) => checkMonaco(world, true),

    async 'Ant Design'({ t, agent, site }) {
      const leadsTo = await openKit(t, agent, serveApp(site, 'ant-design.jsx'));
      await leadsTo(['select Fruit Banana', 'select Fruit Cherry'], 'fruit', 2);
      await leadsTo(['select City "City 120"', 'select City "City 3"'], 'city', 3);
      await leadsTo(['select Home "City 250"'], 'home', 250);
      await leadsTo(['select Toppings Apple', 'select Toppings Apple Cherry'], 'toppings.toSorted()', [0, 2]);
      await leadsTo(['select Snack Cherry'], 'snack', 'Cherry');
      await leadsTo(['type Day 2025-03-09 --submit'], 'day.format("D/M/YYYY")', '9/3/2025');
      await leadsTo(['type Volume 40'], 'volume', 40);
      await leadsTo(['type Guests 4'], 'guests', 4);
      await leadsTo(['type Code 481526'], 'code', '481526');
      await leadsTo(['click "in=Documents >> caret-down"', 'click Taxes'], 'folder', 'tax');
      await leadsTo(['check Taxes'], 'ticked.includes("tax")', true);
      await leadsTo(['upload "Drop a receipt here" note.txt'], 'file', 'note.txt');
      await leadsTo(['scroll bottom --target "Person 1"', 'click "in=Person 499 >> Edit"'], 'row', 499);
      await checkDialog(t, agent);
    },

    async MUI({ t, agent, site }) {
      const leadsTo = await openKit(t, agent, serveApp(site, 'mui.jsx'));
      await leadsTo(['select Fruit Banana', 'select Fruit Cherry'], 'fruit', 'Cherry');
      await leadsTo(['select Toppings Apple', 'select Toppings Apple Cherry'], 'toppings', ['Apple', 'Cherry']);
      await leadsTo(['select City "City 250"'], 'city', 'City 250');
      await t.test('a search in vain keeps the value', async () => {
        await agent.fails('not_found', 'select', 'City', 'Oz');
        await holds(agent, '[state.city, document.querySelector("[role=listbox]")]', ['City 250', null]);
      });
      await leadsTo(['type Arrival 03/09/2025'], 'day', '2025-03-09');
      await leadsTo(['type Arrival 2026-12-31'], 'day', '2026-12-31');
      await leadsTo(['type Volume 40'], 'volume', 40);
      await leadsTo(['click Documents', 'click Taxes'], 'folder', 'tax');
      await leadsTo(['upload "Add receipt" note.txt'], 'file', 'note.txt');
      await leadsTo(['scroll bottom --target People', 'click "Person 99"'], 'row', 99);
      await checkDialog(t, agent);
    },

    async Radix({ t, agent, site }) {
      const styles = `<link rel="stylesheet" href="${servePackage(site, '@radix-ui/themes')}/styles.css">`;
      const leadsTo = await openKit(t, agent, serveApp(site, 'radix.jsx', styles));
      await leadsTo(['select Fruit Banana', 'select Fruit Cherry'], 'fruit', 'Cherry');
      await leadsTo(['select City "City 55"'], 'city', 'City 55');
      await leadsTo(['select Home "City 42"'], 'home', 'City 42');
      await leadsTo(['select Sort Newest'], 'sort', 'new');
      await leadsTo(['click Day', 'click "March 9th"'], 'day', 9);
      await leadsTo(['type Volume 40'], 'volume', 40);
      await leadsTo(['type Code 481526'], 'code', '481526');
      await leadsTo(['click Documents', 'click Taxes'], 'folder', 'tax');
      await leadsTo(['upload "Drop a receipt here" note.txt'], 'file', 'note.txt');
      await leadsTo(['scroll bottom --target "Person 1"', 'click "Person 499"'], 'row', 499);
      await checkDialog(t, agent);
    },
  }));
