// `do`, plain targets, `check`, wrong guesses and the brief view, from the command line and over MCP.

import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { checkPages } from './support/pages.js';
import { has, lacks, refOf } from './support/util.js';

const item = (name) => `<tr><td>${name}<td><button onclick="cart.append('${name};')">Add</button>`;
const SHOP = `<table>${item('Steel kettle')}${item('Glass kettle')}</table><p id="cart">Cart: </p>
  <form method="post" action="/order"><textarea name="note" placeholder="Note"></textarea>
  <label>Country <select name="country"><option>Chile<option>France</select></label>
  <label><input type="checkbox" name="gift"> Gift wrap</label> <button>Pay now</button></form>`;
const TOPICS = ['Kettles', 'Teapots', 'Strainers', 'Cosies', 'Spoons', 'Saucers', 'Caddies'];
const firstLine = ({ text }) => ({ text: text.split('\n')[0] });

function framed(site, content) {
  const links = TOPICS.map((topic) => `<a href="${site.page(`<h1>All ${topic}</h1>`)}">${topic}</a>`);
  return `<nav>${links.join('<br>')}</nav><main>${content}</main><footer>${'<p>Small print of some length'.repeat(5)}</footer>`;
}

test('chains', (t) =>
  checkPages(t, {
    async 'lines as people save them fill in a form by its names, and each is on record'({ agent, site, warden }) {
      site.route('/order', ({ body }) => `<h1>Thanks</h1>${body}`);
      const lines = [
        `\ufefftabwarden open ${site.page(SHOP)}`,
        '# A comment',
        '',
        'click "in=Glass kettle >> Add"',
        `type note "It's $HOME`,
        'at 5"',
        'select Country France',
        'check "Gift wrap"',
        'click Pay',
      ];
      const reply = JSON.parse((await agent.start(['--json', 'do', '-'], lines.join('\r\n')).done).stdout);
      has(reply, 'ran 6 steps', 'now at /order', 'note=It%27s+%24HOME%0D%0Aat+5&country=France&gift=on');
      assert.deepEqual(
        reply.steps.map(({ ok, code }) => [ok, code]),
        Array(6).fill([true, null]),
      );
      has(reply.steps[4], 'checked [e', 'checkbox "Gift wrap"]');
      const intents = (await warden.audit('--tab', reply.tab)).filter(({ kind }) => kind === 'intent');
      assert.equal(intents.map(({ verb }) => verb).join(), 'open,click,type,select,check,click');
    },
    async 'over MCP the steps are one text, or a list, and write no files'({ site, warden }) {
      const client = await warden.mcp();
      const steps = [`open ${site.page(SHOP)}`, 'click "in=Steel >> Add"', 'snapshot --find Cart'];
      for (const form of [steps.join('\n'), steps]) has(await client.ok('do', { steps: form }), 'Cart: Steel kettle;');
      has(await client.call('do', { steps: 'screenshot --out x.jpg' }), 'bad_request: line 1');
      assert.equal((await client.ok('do', { steps: 'screenshot' })).content[1].type, 'image');
    },
    async 'each screenshot of a chain is saved'({ agent, show, warden }) {
      await show(SHOP);
      const { path } = await agent.ok('do', 'screenshot "Pay now" --out one.jpg', 'screenshot');
      assert.ok(existsSync(join(warden.scratch, 'one.jpg')) && existsSync(path));
    },
    async 'a bad line is named, and nothing runs'({ agent, show }) {
      await show(SHOP);
      has(await agent.fails('bad_request', 'do', 'check Gift', '# so', 'select Country'), 'line 3', 'No step was run');
      has(await agent.fails('bad_request', 'do', 'type Note "one', 'check Gift', 'type Note two"'), 'line 1');
      lacks(await agent.ok('snapshot'), 'checked');
    },
    async 'a wrong guess does nothing, and its first line has the way on'({ agent, show }) {
      const pay = refOf(await show(SHOP), 'button "Pay');
      const missed = await agent.fails('not_found', 'do', 'check Gift', 'click "Pay nwo"', 'click "in=Steel >> Add"');
      has(firstLine(missed), 'step 2 of 3 failed, after 1 ran', `Nearest: [${pay} button "Pay now"]`);
      has(missed, 'Not run: step 3', '"Gift wrap" checked');
      has(firstLine(await agent.fails('not_found', 'click', 'text=Pay nwo')), `[${pay} button "Pay now"]`);
      has(await agent.fails('ambiguous', 'click', 'Add'), '"Add"] in "Steel kettle"', '"Add"] in "Glass kettle"');
      lacks(await agent.ok('snapshot'), 'kettle;');
    },
    async 'a covered control is told the cover, and a renamed one its new name'({ agent, show }) {
      await show(`<input aria-label="Comment" oninput="end.textContent = 'Close with comment'"><button id="end">Close</button>
        <div id="tour"><div style="position: fixed; inset: 0"></div>
        <div style="position: fixed; top: 50%">Welcome tour <button onclick="tour.remove()">Skip</button></div></div>`);
      has(firstLine(await agent.fails('covered', 'click', 'Close')), 'Welcome tour', '[e3 button "Skip"]');
      const renamed = await agent.fails('stale_ref', 'do', 'click Skip', 'type Comment Done', 'click e2');
      const [, ref] = /is now \[(e\d+) button "Close with comment"\]/.exec(firstLine(renamed).text);
      await agent.ok('click', ref);
    },
    async 'a whole name in a frame comes before a part of one outside it'({ agent, show, site }) {
      const frame = site.page('<button onclick="this.append(`d`)">Save</button>', 'other.test');
      await show(`<button>Save all</button><iframe src="${frame}"></iframe>`);
      has(await agent.ok('click', 'Save'), 'button "Saved"');
    },
    async 'a locator may say what a target is inside'({ agent, show }) {
      await show('<button>Delete</button><div role="dialog"><button onclick="this.append(`d`)">Delete</button></div>');
      has(await agent.ok('do', 'click "role=dialog >> Delete"'), 'button "Deleted"');
    },
    async 'a ref outlasts the redraw that typing causes'({ agent, show }) {
      await show(
        `<input oninput="w.innerHTML = w.innerHTML"><span id="w"><button onclick="document.title = 'Added'">Add</button></span>`,
      );
      has(
        await agent.ok('batch', '[{"do":"type","target":"e1","text":"a"},{"do":"click","target":"e2"}]'),
        'title="Added"',
      );
      await agent.ok('type', 'e1', 'b');
      await agent.ok('click', 'e2');
    },
    async 'check sets a state whatever it was, and reads it back'({ agent, show }) {
      await show(`<label><input type="checkbox" checked> A</label><label><input type="radio" checked> B</label>
        <label><input type="checkbox" onclick="return false"> C</label><label><input type="checkbox" id="d" checked> D</label>
        <p id="p"><button role="switch" aria-checked="false" onclick="this.ariaChecked = true; p.innerHTML += ''">E</button></p>
        <label><input type="checkbox" onclick="parentNode.remove()"> F</label><script>d.indeterminate = true</script>`);
      has(await agent.ok('check', 'A'), 'was checked already');
      lacks(has(await agent.ok('check', 'A', '--off'), 'unchecked ['), '"A" checked');
      has(await agent.fails('not_actionable', 'check', 'B', '--off'), 'another of its group');
      has(await agent.fails('not_actionable', 'check', 'C'), 'did not leave it checked');
      has(await agent.ok('check', 'D'), '"D" checked');
      lacks(has(await agent.ok('check', 'E'), 'switch "E" checked'), 'removed');
      has(await agent.ok('check', 'F'), 'the page then removed it');
    },
    async 'a chain reports its net change'({ agent, show }) {
      const html = `<button onclick="menu.hidden = !menu.hidden">Menu</button><p id="menu" hidden>Paste</p>`;
      for (const chain of [
        ['do', 'click Menu', 'click Menu'],
        ['batch', JSON.stringify(Array(2).fill({ do: 'click', target: 'Menu' }))],
      ]) {
        await show(html);
        lacks(await agent.ok(...chain), 'Paste', 'nothing changed');
      }
    },
    async 'what was shown shrinks only in a brief view, and stays reachable by name'({ agent, site, warden }) {
      const pageOf = (content) => site.page(framed(site, content));
      has(await agent.ok('do', `open ${pageOf('First')}`), 'link "Cosies"');
      const client = await warden.mcp('brief', ['--brief', ...agent.flags]);
      for (const open of [
        (url) => agent.ok('do', `open ${url}`),
        (url) => agent.ok('open', url, '--brief'),
        (url) => agent.as(agent.flags[1], { TABWARDEN_BRIEF: '1' }).ok('open', url),
        (url) => client.ok('open', { url }),
      ])
        lacks(has(await open(pageOf('Second')), 'Second', '(7 lines as before', '`snapshot` shows all'), 'Cosies');
      has(await client.ok('open', { url: pageOf('Third'), brief: false }), 'link "Cosies"');
      has(await agent.ok('open', pageOf('Third')), 'link "Cosies"');
      has(await agent.ok('snapshot', '--brief'), 'link "Cosies"');
      has(await agent.ok('do', 'click Cosies'), '# All Cosies');
    },
    async 'a long page is brief, and keeps its message'({ agent, site }) {
      const squares = '<div style="width: 9px; height: 9px; cursor: pointer; background: green"></div>'.repeat(335);
      const url = site.page(`${squares}${'<p>A paragraph that goes on.'.repeat(900)}<p role="alert">Card declined`);
      const { text } = has(
        await agent.ok('do', `open ${url}`),
        '(333 more like these)',
        'lines left out)',
        'Card declined',
      );
      assert.ok(text.length < 4400, `${text.length}`);
    },
    async 'a look at the end of a chain hides no message'({ agent, show, site }) {
      await show(`<a href="${site.page('<p>Total 5</p><p>a<p>b<p>Other text<p role="alert">Card declined')}">Pay</a>`);
      lacks(has(await agent.ok('do', 'click Pay', 'snapshot --find Total'), 'Total 5', 'Card declined'), 'Other text');
      has(await agent.ok('do', 'hover Total'), 'Other text');
    },
    async 'a message that the last look has found is not shown twice'({ agent, site }) {
      const url = site.page('<p role="status">Saved successfully</p><p>a<p>b');
      const { text } = await agent.ok('do', `open ${url}`, 'snapshot --find successfully');
      assert.equal(text.match(/^Saved successfully$/gm).length, 1, text);
    },
    async 'a dialog comes with what changed behind it, and leaves only what it changed'({ agent, show }) {
      await show(`<a href="/">Home</a><p id="state">Idle</p><button onclick="state.append('!'); d.showModal()">Rename</button>
        <dialog id="d"><button onclick="state.append('?'); d.close()">Sure</button></dialog>`);
      lacks(has(await agent.ok('do', 'click Rename'), 'dialog has opened', 'button "Sure"', 'Idle!'), 'Home');
      lacks(has(await agent.ok('do', 'click Sure'), 'dialog has closed', '~ Idle!?'), 'Rename');
    },
    async 'find shows a match with the rest of its card'({ agent, show }) {
      const cell = (code, output) =>
        `<div class="cell"><div><p>${code}<p>Icons<p>More icons</div><pre>${output}</pre></div>`;
      await show(cell('one()', 'Uno') + cell('two()', 'Dos') + cell('three()', 'Tres'));
      lacks(has(await agent.ok('snapshot', '--find', 'two()'), 'Dos'), 'Uno', 'three');
    },
  }));
