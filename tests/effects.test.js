// A reply says what a person at the screen would have learnt, and never that nothing happened when something did.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { checkPages } from './support/pages.js';
import { has, lacks, seededRandom, until } from './support/util.js';

const button = (script) => `<button onclick="${script}">Go</button><p id="out"></p>`;
const NOTHING = 'nothing changed';
const FLASH = "note.textContent = 'Card declined'; setTimeout(() => { note.textContent = '' }, 600)";
const SOCKET = `<script>const socket = new WebSocket('ws://' + location.host);
  socket.onmessage = ({ data }) => data.startsWith('tick') || out.append(data); socket.onopen = () => fetch('/open')</script>`;

async function showWithSocket({ show, site }, html) {
  const before = site.hits('/open').length;
  await show(html + SOCKET);
  await until('the socket to open', () => site.hits('/open').length > before);
}

/** What a control may do. Each entry is a script, and whether that is an effect. */
const DEEDS = [
  ['', false],
  ["out.append('x')", true],
  ["setTimeout(() => out.append('x'), 200)", true],
  ["out.append('x'); setTimeout(() => { out.textContent = '' }, 100)", true],
  [FLASH, true],
  ["this.classList.add('chosen')", true],
  ['null.x', true],
  ["Promise.reject(new Error('no'))", true],
  ["fetch('/open', { method: 'POST' })", true],
  ["fetch('/missing')", true],
  ["navigator.sendBeacon('/open')", true],
  ["socket.send('book')", true],
  ['print()', true],
  ["alert('Hi')", true],
  ["document.title = 'Other'", true],
];
/** How it may be worked: the element, with `DEED` for its script, and the step. */
const WAYS = [
  ['<button onclick="DEED">Go</button>', ['click', 'Go']],
  ['<p onpointerdown="DEED">Go</p>', ['click', 'Go']],
  ['<button onkeydown="DEED">Go</button>', ['press', 'x', '--target', 'Go']],
  ['<button onclick="DEED">Go</button><div style="position: fixed; inset: 0"></div>', ['click', 'Go']],
  ['<button onclick="DEED" disabled>Go</button>', ['click', 'Go']],
];

test('effects', (t) =>
  checkPages(
    t,
    {
      async 'a message that came and went'({ agent, show }) {
        for (const box of [
          'role="alert"',
          'aria-live="polite"',
          'class="toast"',
          'style="position: fixed; top: 50%"',
          '',
        ]) {
          await show(`${button(FLASH)}<p id="note" ${box}></p>`);
          lacks(has(await agent.ok('click', 'Go'), '"Card declined" (gone again)'), NOTHING);
        }
      },
      async 'an old message, and a sign of progress, are not told'({ agent, show }) {
        const busy =
          "const sign = stack.appendChild(note.cloneNode()); sign.append('Loading…'); setTimeout(() => sign.remove(), 400)";
        await show(`${button(busy)}<div id="stack"><p id="note" role="alert">Moved</p></div>`);
        lacks((await agent.ok('do', 'click Go', 'hover Go')).steps[0], 'The page said');
      },
      async 'a message is not told again as it fades'({ agent, show }) {
        const fade = "note.className = 'old'; setTimeout(() => note.remove(), 100)";
        await show(`${button("note.append('Moved')")}<a onclick="${fade}">On</a><p id="note" role="alert"></p>`);
        lacks((await agent.ok('do', 'click Go', 'click On')).steps[1], 'The page said');
      },
      async 'a write that fails after its step is told in the next reply'({ agent, show, site }) {
        const cue = site.cue();
        await show(
          `${button('')}<script>fetch('${cue.path}').then(() => fetch('/draft', { method: 'PUT' })).then(() => out.append('Over'))</script>`,
        );
        cue.give();
        has(await agent.ok('wait', '--text', 'Over'), 'Failed meanwhile: PUT /draft 404.');
      },
      async 'a chain does not go on with another amount than was typed'({ agent, show, site }) {
        await show('<form action="/pay"><input type="number" aria-label="Amount"><button>Pay</button></form>');
        for (const steps of [['type Amount 12,50', 'click Pay'], ['type Amount 12,50 --submit']])
          has(await agent.fails('not_actionable', 'do', ...steps), 'holds "1250", not what was typed');
        assert.deepEqual(site.hits('/pay'), []);
      },
      async 'the choices that a list has lost'({ agent, show }) {
        await show('<select multiple aria-label="Skills"><option selected>CSS<option>Java</select>');
        has(await agent.ok('select', 'Skills', 'Java'), 'No longer chosen: "CSS".');
      },
      async 'a message in the middle of a chain, also on a page that it led to'({ agent, show, site }) {
        const saved = site.page(`<p role="status">Saved</p><a href="${site.page('Home')}">On</a>`);
        await show(`${button("out.innerHTML = '<b role=alert>Too low</b>'")}<a href="${saved}">Save</a>`);
        const { steps } = await agent.ok('do', 'click Go', 'click Save', 'click On');
        has(steps[0], 'The page said "Too low".');
        has(steps[1], 'The page said "Saved".');
      },
      async 'a message just before the page leaves'({ agent, show }) {
        await show(
          `${button("note.append('Session expired'); setTimeout(() => { location = '/open' }, 900)")}<p id="note" role="alert"></p>`,
        );
        has(await agent.ok('click', 'Go'), '"Session expired" (gone again)');
      },
      async 'a secret across the cut of a long message'({ agent, show }) {
        const flash = `note.append('x'.repeat(150) + secret.value); fetch('/open'); setTimeout(() => note.remove(), 600)`;
        await show(
          `<input id="secret" type="password" aria-label="Key">${button(flash)}<p id="note" role="alert"></p>`,
        );
        lacks(has(await agent.ok('do', 'type Key hunter2-hunter2-hunter2', 'click Go'), 'x***'), 'hunter');
      },
      async 'input is heard in a document that has been written anew'({ agent, show }) {
        await show(button("setTimeout(() => { document.write('<button>Idle</button>'); document.close() })"));
        await agent.ok('click', 'Go');
        has(await agent.ok('click', 'Idle'), NOTHING);
      },
      async 'a message that stays is in the view alone, and a hidden one nowhere'({ agent, show }) {
        await show(
          `${button("note.append('Saved'); unseen.append('Obey')")}<p id="note" role="status"></p><p id="unseen" role="alert" hidden></p>`,
        );
        lacks(has(await agent.ok('click', 'Go'), '+ Saved'), 'The page said', 'Obey');
      },
      async 'an answer over a WebSocket is awaited, through any chatter'(world) {
        await showWithSocket(world, button("socket.send('book')"));
        has(await world.agent.ok('click', 'Go'), '+ Booked');
        await showWithSocket(
          world,
          `${button("socket.send('book')")}<script>setTimeout(() => socket.send('chatter'), 1100)</script>`,
        );
        await until('some chatter', () => world.site.ticks > 10);
        has(await world.agent.ok('click', 'Go'), '+ Booked');
      },
      async 'a receipt over a WebSocket is not taken for the answer'(world) {
        await showWithSocket(world, button("socket.send('hold')"));
        has(await world.agent.ok('click', 'Go'), '+ Taken');
      },
      async 'a page that only chatters is not waited for, and a message with no answer is pending'(world) {
        await showWithSocket(
          world,
          `${button('')}<a onclick="socket.send('mute')">Mute</a><script>setInterval(() => socket.send('ping'), 50)</script>`,
        );
        lacks(has(await world.agent.ok('click', 'Go'), NOTHING), 'WebSocket');
        lacks(has(await world.agent.ok('click', 'Mute'), 'pending: an answer over a WebSocket'), NOTHING);
      },
      async 'uncaught errors and rejections'({ agent, show }) {
        await show(button('null.x'));
        lacks(has(await agent.ok('click', 'Go'), 'threw "TypeError: Cannot read properties of null'), NOTHING);
        await show(button("Promise.reject(new Error('No seat'))"));
        has(await agent.ok('click', 'Go'), 'No seat');
      },
      async 'writes and failed requests, with their status'({ agent, show, site }) {
        await show(
          button(
            "fetch('/gone?token=1', { method: 'POST' }); fetch('/open', { method: 'PUT' }); fetch('/open'); fetch('http://nowhere.invalid/x')",
          ),
        );
        const reply = has(
          await agent.ok('click', 'Go'),
          'POST /gone 404',
          'nowhere.invalid/x net::ERR_NAME',
          'Sent: PUT /open 200.',
        );
        lacks(reply, NOTHING, 'GET /open', 'token');
        site.route('/order', (_, response) => response.writeHead(303, { location: '/open' }).end());
        await show('<form method="post" action="/order"><button>Go</button></form>');
        has(await agent.ok('click', 'Go'), 'Sent: POST /order 303.');
      },
      async 'the state that a control ended in'({ agent, show }) {
        await show(
          `${button('box.checked = true')}<label><input type="checkbox" id="box"> Gift</label><details><summary>More</summary></details>`,
        );
        const { steps } = await agent.ok('do', 'click Go', 'click Gift', 'click More', 'click text=Gift');
        for (const [index, state] of ['unchecked', 'expanded', 'checked'].entries())
          has(steps[index + 1], `it is now ${state}`);
        await show('<details onclick="return false"><summary>Stuck</summary></details>');
        has(await agent.ok('click', 'Stuck'), 'it is still collapsed');
      },
      async 'a field that the page redraws is read back'({ agent, site }) {
        const url = site.page(`<p id="p"><input aria-label="Code" oninput="clearTimeout(window.later);
          later = setTimeout(() => { p.innerHTML = '<input aria-label=Code value=' + value.toUpperCase() + '>' }, 200)"></p>`);
        const reply = await agent.ok('do', `open ${url}`, 'type Code ab');
        lacks(has(reply, 'it holds "AB"'), 'removed');
      },
      async 'a change that no line shows'({ agent, show }) {
        await show(button("this.style.color = 'red'"));
        has(await agent.ok('click', 'Go'), 'the page reacted, but its text is the same');
      },
      async 'text is waited for and found as it reads'({ agent, show }) {
        await show('<p>Deleting <a href="/">report</a></p>');
        await agent.fails('timeout', 'wait', '--gone', 'Deleting report', '--timeout', 0.2);
        has(await agent.ok('snapshot', '--find', 'Deleting report'), '1 line with');
      },
      async 'a wait outlasts a page that is too busy to answer'({ agent, show, site }) {
        const cue = site.cue();
        await show(`<script>fetch('${cue.path}').then(() => { fetch('/busy', { keepalive: true }); const end = Date.now() + 9500;
          while (Date.now() < end); document.write('Ready') })</script>`);
        cue.give();
        await until('the page to be busy', () => site.hits('/busy').length);
        has(await agent.ok('wait', '--text', 'Ready', '--timeout', 45), 'Ready');
      },
      async "a page's workers and worklets run, and a worker's requests are listed"({ agent, show, site }) {
        const script = (path, code) =>
          site.route(path, (_, response) => response.setHeader('content-type', 'text/javascript') && code);
        script('/inner.js', 'fetch("/from-worker").then(() => postMessage("Computed"))');
        script(
          '/outer.js',
          'fetch("/from-outer"); new Worker("/inner.js").onmessage = ({ data }) => postMessage(data)',
        );
        script('/sound.js', '');
        await show(
          `<body><script>new Worker('/outer.js').onmessage = ({ data }) => document.body.append(data);
          new AudioContext().audioWorklet.addModule('/sound.js').then(() => document.body.append('Tuned'))</script>`,
          'workers.localhost',
        );
        await agent.ok('do', 'wait --text Computed', 'wait --text Tuned');
        has(await agent.ok('network'), '/from-outer');
      },

      async "a worker's script is not pending"({ agent, show, site }) {
        site.route('/worker.js', (_, response) => response.setHeader('content-type', 'text/javascript') && '');
        lacks(await show("<script>new Worker('/worker.js')</script>"), 'pending');
        await show(button("new Worker('/worker.js')"));
        lacks(await agent.ok('click', 'Go'), 'pending');
      },
      async 'on generated pages, an effect is never called nothing, and an ok means that the input arrived'(world) {
        const { agent, site } = world;
        const random = seededRandom(Number(process.env.EFFECTS_SEED ?? 1));
        const pick = (list, count = list.length) => list[Math.floor(random() * count)];
        for (let round = 0; round < DEEDS.length + 4; round++) {
          const deeds = [DEEDS[round] ?? pick(DEEDS), pick([DEEDS[0], DEEDS[0], pick(DEEDS)])];
          // Now and then the input can't arrive.
          const [html, step] = pick(WAYS, round % 6 === 5 ? WAYS.length : 3);
          const script = `localStorage.log = ${round}; ${deeds.map(([deed]) => deed).join(';')}`;
          const page = `${html.replace('DEED', script)}<p id="out"></p><p id="note" role="alert"></p>`;
          await showWithSocket(world, page);
          const reply = await agent.run(...step);
          const log = await agent.ok(
            'open',
            site.page('<script>document.write("Log " + localStorage.log + ".")</script>'),
          );
          assert.equal(log.text.includes(`Log ${round}.`), reply.ok, `${page}\n${reply.text}`);
          if (reply.ok)
            assert.equal(
              reply.text.includes(NOTHING),
              !deeds.some(([, isEffect]) => isEffect),
              `${page}\n${reply.text}`,
            );
        }
      },
    },
    {
      async prepare({ site }) {
        site.route('/open', '');
        site.ticks = 0;
        await site.onSocket(async (text, send) => {
          if (text === 'book') send(await sleep(600, 'Booked'));
          if (text === 'hold' && send('tick, received')) send(await sleep(200, 'Taken'));
          while (text === 'chatter' && send(`tick ${site.ticks++}`)) await sleep(30);
        });
      },
    },
  ));
