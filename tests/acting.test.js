// Input that is real, lands where it should, and is never reported as more than it was.

import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { BOTH } from './support/owner.js';
import { checkPages } from './support/pages.js';
import { has, lacks, refOf, until } from './support/util.js';

const SAYS = 'onclick="document.title = \'hit\'"';

test('targets', (t) =>
  checkPages(t, {
    async 'a click waits until its target is visible, still and enabled'({ agent, show }) {
      await show(`<button id="b" hidden disabled ${SAYS} style="position: relative">Late</button><button onclick="setTimeout(go, 1100)">Start</button>
        <script>async function go() { b.hidden = false; await b.animate({ left: ['600px', '0px'] }, 300).finished; b.disabled = false }</script>`);
      await agent.ok('click', 'text=Start');
      has(await agent.ok('click', 'css=#b'), 'title="hit"');
    },
    async 'text goes in key by key wherever the page could tell'({ agent, show }) {
      const typeInto = (html) =>
        show(`<output id="o"></output><p>${html}`).then(() => agent.ok('type', 'css=input >> nth=0', '1234'));
      const count = "() => o.value += 'k'";
      has(await typeInto(`<input value="old" oninput="o.value += 'i'">`), 'value="1234"', ' ii\n');
      has(await typeInto(`<input onkeyup="(${count})()">`), 'kkkk');
      has(await typeInto(`<input><script>addEventListener('keydown', ${count})</script>`), 'kkkk');
      has(await typeInto(`<input onfocus="parentNode.addEventListener('keypress', ${count})">`), 'kkkk');
      has(await typeInto('<input size="1" oninput="nextSibling.focus()"><input>'), 'value="1"', 'value="234"');
      has(await typeInto('<input oninput="if (value[3]) o.value += value + 0, value = 0">'), '12340\n');
      const slot = `<i onkeyup="o.value += 'k'"><slot></slot></i>`;
      has(
        await typeInto(
          `<span id="h"><input></span><script>h.attachShadow({ mode: 'closed' }).innerHTML = \`${slot}\`</script>`,
        ),
        'kkkk',
      );
      has(
        await typeInto('<input maxlength="2" oninput="value[1] && nextSibling.focus()"><input>'),
        'value="12"',
        'value="34"',
      );
    },
    async 'a disabled or hidden target is refused'({ agent, show }) {
      await show('<button disabled>Off</button><button id="h" hidden>Gone</button>');
      has(await agent.fails('not_actionable', 'click', 'e1'), 'is disabled');
      has(await agent.fails('not_actionable', 'click', 'css=#h'), 'is not visible');
    },
    async 'a covered target is refused, naming the cover and its ref'({ agent, show }) {
      await show(
        `<button ${SAYS}>Buy</button><input aria-label="Name"><div style="position: fixed; inset: 0; background: #fff8">We use cookies <button onclick="parentNode.remove()">OK</button></div>`,
      );
      assert.match(
        (await agent.fails('covered', 'click', 'e1')).text,
        /covered by \[e\d+ generic "We use cookies OK"\]/,
      );
      await agent.fails('covered', 'type', 'e2', 'x');
      lacks(await agent.ok('click', 'e3'), 'title="hit"');
      has(await agent.ok('click', 'e1'), 'title="hit"');
    },
    async 'a cover that appears under the pointer gets no click'({ agent, show }) {
      await show(
        `<button onmouseover="trap.hidden = false">Buy</button><div id="trap" hidden ${SAYS} style="position: fixed; inset: 0">Offer</div>`,
      );
      lacks(await agent.fails('covered', 'click', 'e1'), 'title="hit"');
    },
    async 'a stale ref is refused with the page, and never matched again'({ agent, show }) {
      const html = `<p id="p"><button ${SAYS}>Save</button></p><button onclick="p.innerHTML += p.innerHTML">Redraw</button>`;
      await show(html);
      await agent.ok('click', 'e2');
      lacks(has(await agent.fails('stale_ref', 'click', 'e1'), '[e3 button "Save"]'), 'title="hit"');
      lacks(await show(html), '[e1 ', '[e2 ', '[e3 ');
      await agent.fails('stale_ref', 'click', 'e3');
      await agent.fails('not_found', 'click', 'e999');
    },
    async 'a ref goes stale when its row is recycled, but not when its row is edited'({ agent, show, site }) {
      let recycle;
      site.route('/recycle', () => new Promise((resolve) => (recycle = () => resolve(''))));
      const row = (name) =>
        `<li><span>${name}</span> <b>0</b> <button onclick="previousElementSibling.textContent++">Add</button>`;
      await show(
        `<ul>${row('Ann')}${row('Bob')}</ul><script>setTimeout(async () => { await fetch('/recycle'); document.querySelector('span').textContent = 'Cy'; fetch('/done') }, 1100)</script>`,
      );
      await agent.ok('click', 'e1');
      has(await agent.ok('click', 'e1'), 'Ann 2 [e1');
      (await until('the page to ask', () => recycle))();
      await until('the row to change', () => site.hits('/done').length);
      has(await agent.fails('stale_ref', 'click', 'e1'), 'row that has changed', 'Cy 2 [e3');
    },
    async 'locators are strict'({ agent, show }) {
      await show(`<button>Save</button><button ${SAYS}>Save</button><button>Save all</button>`);
      has(
        await agent.fails('ambiguous', 'click', 'role=button[name="Save"]'),
        'matches 2 elements',
        '[e2 button "Save"]',
      );
      has(await agent.ok('click', 'text="Save" >> nth=1'), 'title="hit"');
      await agent.fails('not_found', 'click', 'text=Cancel');
      await agent.fails('bad_request', 'click', 'css=a[');
    },
    async "a reload doesn't submit a form again"({ agent, show, site }) {
      site.route('/pay', 'Paid');
      await show('<form method="post" action="/pay"><button>Pay</button></form>');
      await agent.ok('click', 'e1');
      has(await agent.fails('not_actionable', 'reload'), 'submit the form again');
      assert.equal(site.hits('/pay').length, 1);
    },
    async 'buttons, counts and hover'({ agent, show }) {
      await show(
        '<style>#m { display: none } nav:hover #m { display: block }</style><nav>Menu<a id="m" href="/">Item</a></nav><p oncontextmenu="this.append(1); return false" ondblclick="this.append(2)">Box</p>',
      );
      has(await agent.ok('hover', 'text=Menu'), 'link "Item"');
      await agent.ok('hover', 'text=Box');
      has(await agent.ok('click', 'text=Box', '--button', 'right'), 'Box1');
      has(await agent.ok('click', 'text=Box', '--count', 2), 'Box12');
    },
    async 'a pointer drag and an HTML drag and drop'({ agent, show }) {
      await show(`<p draggable="true" ondragstart="event.dataTransfer.setData('text', 'card')">Card</p><p ondragover="return false" ondrop="this.append(event.dataTransfer.getData('text')); return false">Bin </p>
        <p onpointerdown="window.held = true">Knob</p><p style="margin-top: 2000px" onpointerup="this.append(held)">Slot </p>`);
      has(await agent.ok('drag', 'text=Card', 'text=Bin'), 'Bin card');
      has(await agent.ok('drag', 'text=Knob', 'text=Slot'), 'Slot true');
    },
  }));

test('fields', (t) =>
  checkPages(t, {
    async 'a mask, whose result the reply gives'({ agent, show }) {
      await show(
        `<input aria-label="Phone" oninput="value = value.replace(/\\D/g, '').replace(/(...)(?=.)/g, '$1-')"><input aria-label="Short" maxlength="3">`,
      );
      has(await agent.ok('type', 'e1', '555123'), 'it holds "555-123", not what was typed');
      has(await agent.ok('type', 'e2', 'abcdef'), 'it holds "abc"');
    },
    async 'a field that takes nothing is a failure, and is not submitted'({ agent, show, site }) {
      await show(
        '<form action="/sent"><input type="number" aria-label="Age"></form><input readonly aria-label="Fixed"><button>No field</button>',
      );
      has(await agent.fails('not_actionable', 'type', 'e1', 'abc', '--submit'), 'did not take the text');
      has(await agent.fails('not_actionable', 'type', 'e2', 'x'), 'read-only');
      has(await agent.fails('not_actionable', 'type', 'e3', 'x'), 'takes no text');
      assert.equal(site.hits('/sent').length, 0);
    },
    async 'a key-driven autocomplete'({ agent, show }) {
      await show(
        '<input aria-label="City" onkeyup="if (event.isTrusted && event.keyCode) hint.textContent = value + `bon`"><p id="hint"></p>',
      );
      has(await agent.ok('type', 'e1', 'Lis'), 'Lisbon');
    },
    async 'dates, times and ranges'({ agent, show }) {
      await show(
        '<input type="date" aria-label="Day"><input type="time" aria-label="At"><input type="range" step="10" aria-label="Level" oninput="document.title = value">',
      );
      has(await agent.ok('type', 'e1', '2025/3/9'), 'value="2025-03-09"');
      has(await agent.fails('not_actionable', 'type', 'e1', '03/09/2025'), 'like 2025-12-31');
      has(await agent.ok('type', 'e2', '6:30 pm'), 'value="18:30"');
      has(await agent.ok('type', 'e3', '72'), 'it holds "70"', 'title="70"');
    },
    async 'CJK, emoji, lines, clearing and appending'({ agent, show }) {
      await show('<textarea aria-label="Text">old</textarea><input type="email" aria-label="Mail" value="a@b">');
      lacks(
        has(await agent.ok('type', 'e1', '- 日本語 👩‍💻\n\tÜ'), 'value="- 日本語 👩‍💻\\n\\tÜ"'),
        'not what was typed',
      );
      lacks(await agent.ok('type', 'e1', ''), 'value="-');
      assert.match((await agent.ok('snapshot')).text, /\[e1 textbox "Text"( focused)?\]/);
      has(await agent.ok('type', 'e2', '.test', '--append'), 'value="a@b.test"');
    },
    async 'an unknown option is refused with the list'({ agent, show }) {
      await show(
        '<select aria-label="Size"><option value="s">Small<option value="m">Medium<option disabled>Huge</select>',
      );
      has(await agent.fails('not_found', 'select', 'e1', 'Tiny'), '"Small", "Medium"');
      await agent.fails('not_actionable', 'select', 'e1', 'Huge');
      has(await agent.ok('select', 'e1', 'm'), 'selected "Medium"');
    },
    async 'a list that the page draws itself'({ agent, show }) {
      await show(`<div role="combobox" id="c" aria-label="Pet" aria-controls="l" onclick="l.hidden = false">Choose</div>
        <ul role="listbox" id="l" hidden onclick="c.textContent = event.target.textContent; hidden = true"><li role="option">Cat<li role="option">Dog</ul>`);
      has(await agent.ok('select', 'e1', 'dog'), 'selected "Dog"', 'value="Dog"');
    },
  }));

for (const where of BOTH) {
  test(`${where}: what an action sets off`, (t) =>
    checkPages(
      t,
      {
        async 'an alert is reported and closed'({ agent, show }) {
          await show('<button onclick="alert(`Saved!`); document.title = `after`">Go</button>');
          has(await agent.ok('click', 'e1'), 'alert, now closed: "Saved!"', 'title="after"');
        },
        async 'a confirm and a prompt wait for an answer'({ agent, show }) {
          await show('<button onclick="document.title = confirm(`Sure?`) + prompt(`Name?`)">Go</button>');
          has(await agent.ok('click', 'e1'), 'confirm dialog is open: "Sure?"');
          await agent.fails('dialog_open', 'snapshot');
          has(await agent.ok('dialog', 'dismiss'), 'prompt dialog is open');
          has(await agent.ok('dialog', 'accept', '--text', 'Ada'), 'title="falseAda"');
          await agent.fails('not_found', 'dialog', 'accept');
        },
        async 'a leave-page question'({ agent, show, site }) {
          await show(
            `<a href="${site.page('<h1>Left</h1>')}">Leave</a><script>onbeforeunload = (event) => event.preventDefault()</script>`,
          );
          has(await agent.ok('click', 'e1'), 'asks whether to leave');
          lacks(await agent.ok('dialog', 'dismiss'), 'Left');
          await agent.ok('click', 'e1');
          has(await agent.ok('dialog', 'accept'), '# Left');
        },
        async 'a tab that would ask before leaving closes without asking'({ agent, show, owner, site }) {
          const url = site.page(
            '<input aria-label="Draft"><script>onbeforeunload = (event) => event.preventDefault()</script>',
          );
          await agent.ok('open', url);
          await agent.ok('type', 'e1', 'x');
          await agent.ok('close');
          if (owner) assert.equal(await owner.activeUrl(), owner.ownPage);
          await until('the tab to go', async () => !(await owner?.tabs())?.some((tab) => tab.url === url), 5);
          await show('Next');
        },
        async "a popup joins its opener's agent, and leaves the owner where they were"({ agent, show, site, owner }) {
          const opener = await show(
            `<a target="_blank" href="${site.page('<button>In popup</button>', 'other.test')}">More</a>`,
          );
          const popup = has(await agent.ok('click', 'e1'), 'opened the popup', 'button "In popup"');
          assert.notEqual(popup.tab, opener.tab);
          assert.equal((await agent.tab(popup.tab)).driver, (await agent.tab(opener.tab)).driver);
          await agent.fails('stale_ref', 'click', 'e1');
          if (owner) assert.equal(await owner.activeUrl(), owner.ownPage);
        },
        async 'a sign-in popup that closes itself returns the agent to its opener'({ agent, show, site }) {
          const signIn = site.page(
            '<button onclick="opener.postMessage(`Ada`, `*`); window.close()">Allow</button>',
            'login.test',
          );
          const opener = await show(
            `<button onclick="window.open('${signIn}', '', 'width=400,height=400')">Sign in</button><script>onmessage = ({ data }) => document.body.append('Hello ' + data)</script>`,
          );
          await agent.ok('click', 'e1');
          assert.equal(has(await agent.ok('click', 'text=Allow'), 'you are back in', 'Hello Ada').tab, opener.tab);
          assert.equal((await agent.ok('snapshot')).tab, opener.tab);
        },
        async 'a download is reported with its path, and can be uploaded again'({ agent, show, site, warden }) {
          const report = site.route(
            '/report',
            (_, response) => response.setHeader('content-disposition', 'attachment; filename=report.csv') && 'a,b',
          );
          await show(
            `<a href="${report}">Report</a><input type="file" onchange="files[0].text().then((text) => { document.title = text })">`,
          );
          const [, path] = (await agent.ok('click', 'e1')).text.match(/Downloaded "report.csv" to (.*)/);
          assert.ok(path.startsWith(join(warden.home, 'downloads/agent-')));
          assert.equal(readFileSync(path, 'utf8'), 'a,b');
          has(await agent.ok('upload', 'e2', path), 'title="a,b"');
          await warden.as('other').ok('open', site.page('<input type="file">'));
          await warden.as('other').fails('denied', 'upload', 'e1', path);
          has(await agent.ok('open', report), 'stayed at', 'Downloaded');
        },
        async 'a file chooser is reported, and upload works through its button'({ agent, show, warden }) {
          writeFileSync(join(warden.scratch, 'note.txt'), 'hello');
          await show(`<button onclick="const input = document.createElement('input'); input.type = 'file';
            input.onchange = async () => { document.title = input.files[0].type + await input.files[0].text() }; input.click()">Attach</button>`);
          has(await agent.ok('click', 'e1'), 'file chooser');
          has(await agent.ok('upload', 'e1', 'note.txt'), 'title="text/plainhello"');
        },
        async 'console and network, without credentials'({ agent, show }) {
          await show(
            '<button onclick="console.warn(`Careful`, { n: 1 }); fetch(`/api?q=1&token=abc123`); null.x">Go</button>',
          );
          await agent.ok('click', 'e1');
          has(await agent.ok('console'), 'warning: Careful {n: 1}', 'TypeError');
          lacks(has(await agent.ok('network', '--find', 'api'), '1 request', 'q=1&token=*** fetch 404'), 'abc123');
        },
      },
      {
        where,
        async prepare({ owner, warden }) {
          if (!owner) return warden.ok('config', 'set', 'folders', warden.scratch);
          await owner.set('folders', warden.scratch);
          await owner.denyFileAccess();
        },
      },
    ));
}

test('clicks and screenshots are right at any zoom and device pixel ratio', (t) =>
  checkPages(
    t,
    Object.fromEntries(
      [0.67, 1, 1.75].map((zoom) => [
        `zoom ${zoom} at ratio 1.5`,
        async ({ agent, site, owner }) => {
          const url = site.page(
            `<body style="margin: 0"><div style="position: fixed; left: 70vw; top: 60vh; width: 4vw; height: 4vh; background: #f00" onclick="document.title += '!'"></div>
            <iframe src="${site.page('<button onclick="this.remove()">Framed</button>', 'frame.test')}"></iframe><p style="height: 300vh"></p>`,
            `zoom${zoom * 100}.test`,
          );
          await agent.ok('open', url);
          await owner.chrome((id, zoom) => chrome.tabs.setZoom(id, zoom), (await owner.tabAt(url)).id, zoom);
          const page = await agent.ok('snapshot');
          has(await agent.ok('click', refOf(page, 'clickable')), 'title="Test!"');
          has(await agent.ok('click', refOf(page, 'button "Framed"')), '- [button "Framed"]');

          const redPixels = async (...args) => {
            const bytes = readFileSync((await agent.ok('screenshot', ...args)).path);
            assert.ok(bytes.length <= 180_000);
            return owner.chrome(async (base64) => {
              const image = await createImageBitmap(
                new Blob([Uint8Array.from(atob(base64), (char) => char.charCodeAt(0))]),
              );
              const { width, height } = image;
              const context = new OffscreenCanvas(width, height).getContext('2d');
              context.drawImage(image, 0, 0);
              const { data } = context.getImageData(0, 0, width, height);
              const red = [...Array(width * height).keys()].filter((at) => data[4 * at] > 200 && data[4 * at + 1] < 60);
              const mean = (of) => Math.round(red.reduce((sum, at) => sum + of(at), 0) / red.length);
              return {
                width,
                height,
                share: red.length / (width * height),
                x: mean((at) => at % width),
                y: mean((at) => at / width),
              };
            }, bytes.toString('base64'));
          };
          const viewport = await redPixels();
          assert.equal(viewport.width, 1280);
          has(await agent.ok('click', `${viewport.x},${viewport.y}`), 'title="Test!!"');
          assert.ok((await redPixels('--target', refOf(page, 'clickable'))).share > 0.85);
          const whole = await redPixels('--full');
          assert.ok(whole.height >= 1279 && whole.height <= 1280 && whole.width < 1000 && whole.share > 0);
        },
      ]),
    ),
    { where: 'owner', args: ['--force-device-scale-factor=1.5'] },
  ));
