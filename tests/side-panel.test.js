// Chrome's real side panel and the strip, under the owner's real mouse and keys. The tests share one browser.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  checkAccessibility,
  DOUBLE_CLICK,
  Hand,
  openSidePanel,
  pressOnStrip,
  readStrip,
  stripShows,
  untilArmed,
} from './support/hands.js';
import { setUp } from './support/owner.js';
import { has, lacks, until } from './support/util.js';

const NEEDS = '#needs';
const card = (tab) => `[aria-label="${tab}"]`;
/** A control with its top left corner at 20, `top`. */
const at = (top) => `style="position: absolute; left: 20px; top: ${top}px; width: 200px; height: 40px"`;

test('the owner, at the side panel', async (t) => {
  const { site, warden, owner } = await setUp(t, 'owner');
  const { panel, hand } = await openSidePanel(owner);
  const [ann, bob] = [warden.as('ann'), warden.as('bob')];
  const driverOf = async (tab) => (await warden.tab(tab))?.driver;
  const driverBecomes = (tab, name) => until(`${name} to drive ${tab}`, async () => (await driverOf(tab)) === name);
  const changesOf = async (tab) =>
    (await warden.audit('--tab', tab)).map(({ verb }) => verb).filter((verb) => /^(taken|returned)$/.test(verb));
  const needs = () => panel.eval('questions.innerText');
  const needsShow = (text) => until(`the request ${text}`, async () => (await needs()).includes(text));
  const notifications = () => owner.chrome(async () => Object.keys(await chrome.notifications.getAll()));

  async function openOwnTab(html, host = 'own.test') {
    const url = site.page(html, host);
    await owner.chrome((url) => chrome.tabs.create({ url }), url);
    await until('the page', async () => (await owner.tabAt(url)).status === 'complete');
    return url;
  }

  t.afterEach(async () => {
    await hand.leave();
    const closeOthers = async (kept) => {
      for (const { id, url } of await chrome.tabs.query({})) if (!kept.includes(url)) await chrome.tabs.remove(id);
    };
    await owner.chrome(closeOthers, [owner.ownPage, owner.url('ui/options.html')]);
    await owner.showTab(owner.ownPage);
    await panel.eval('for (const close of cards.querySelectorAll("[aria-label=\'Close tab\']")) close.click()');
    await until('the cards to go', () => panel.eval('cards.querySelector(".card") === null'));
  });

  await t.test('five agents fit, and a handoff is on top without moving the button under the pointer', async () => {
    const agents = ['ann', 'bob', 'constructor', 'dee', 'eve'];
    for (const agent of agents) await warden.as(agent).ok('open', site.page(agent), '--name', `of-${agent}`);
    for (const agent of agents)
      await until(`${agent}'s buttons`, () => hand.placeOf('Stop agent', card(`of-${agent}`)));

    const place = await hand.hover('Stop agent', card('of-constructor'));
    await warden.as('eve').fails('human_control', 'handoff', 'Please sign in');
    await needsShow('eve needs you');
    assert.match(await needs(), /Please sign in\s+site\.test/);
    assert.ok(await hand.placeOf('Return to agents', NEEDS));
    assert.deepEqual(await hand.placeOf('Stop agent', card('of-constructor')), place);
    await owner.xdotool('click', 1);
    await panel.shows('constructor is stopped');
    assert.equal(await hand.buttonAt(place), null);
    await hand.press('Resume agent', card('of-constructor'));
    await driverBecomes('of-constructor', 'constructor');

    await hand.press('Test', card('of-bob'));
    await owner.xdotool('click', '--repeat', 10, '--delay', 1, 5);
    await until('the list to scroll', () => panel.eval('rest.scrollTop > 0'));
    assert.ok(await hand.placeOf('Return to agents', NEEDS));
    await checkAccessibility(panel);
    await warden.as('eve').ok('release');
    await until('the request to go with its agent', async () => (await needs()) === '');
  });

  await t.test('a double click answers one question, and the notifications stay until then', async () => {
    await owner.set('mode', 'ask');
    const worker = await owner.cdp.attach(({ url }) => url === owner.url('worker/main.js'));
    await worker.eval(() => {
      const { create } = chrome.notifications;
      globalThis.lasting = [];
      chrome.notifications.create = (id, options) => lasting.push(options.requireInteraction) && create(id, options);
    });
    const first = ann.ok('open', site.route('/cart', 'Cart', 'one.test'));
    await needsShow('To open a page · one.test/cart');
    const second = bob.run('open', site.page('Two', 'two.test'));
    await needsShow('bob wants to use two.test');
    await until('two notifications', async () => (await notifications()).length === 2);
    assert.deepEqual(await worker.eval('lasting'), [true, true]);
    await worker.detach();

    const place = await hand.press('Always allow', NEEDS, DOUBLE_CLICK);
    await first;
    assert.equal(await hand.buttonAt(place), null);
    assert.equal(await panel.eval('getSelection().toString()'), '');
    await until('one notification', async () => (await notifications()).length === 1);
    await hand.press('Deny', NEEDS);
    assert.equal((await second).code, 'denied');

    // The gap that an answer has left gives way to the next question, and a stop puts that aside.
    const onCard = await hand.hover('Take control');
    const third = bob.run('open', site.page('Three', 'three.test'));
    await needsShow('three.test');
    assert.equal(await panel.eval('questions.querySelector(".gap") !== null || questions.style.marginTop'), '');
    assert.deepEqual(await hand.placeOf('Take control'), onCard);
    await panel.press('Stop all');
    await until('the banner', () => hand.placeOf('Resume all'));
    await until('nothing to wait', async () => (await needs()) === '' && (await notifications()).length === 0);
    await third;
    await hand.press('Resume all');
    await hand.press('Deny', NEEDS);
    await owner.set('mode', 'auto');
  });

  await t.test('a button ignores a press made as it appears, in the panel and on the strip', async () => {
    const url = site.page('Desk');
    await ann.ok('open', url, '--name', 'fresh');
    await owner.showTab(url);
    // Each press is dated to before its button appeared, however slowly this test runs.
    const pressAsOf = async (page, timestamp, [x, y]) => {
      for (const type of ['mousePressed', 'mouseReleased'])
        await page.send('Input.dispatchMouseEvent', { type, x, y, timestamp, button: 'left', clickCount: 1 });
    };
    const before = Date.now() / 1000;
    await panel.press('Take control');
    await pressAsOf(panel, before, await until('the button', () => hand.placeOf('Return to agents')));
    const onStrip = await until('the strip', async () => (await readStrip(owner, url))['Return to agents']);
    await pressAsOf(await owner.page(url), before, onStrip);
    await untilArmed();
    assert.equal(await driverOf('fresh'), 'human');
  });

  await t.test('a double click takes control and keeps it, on the strip over a modal dialog too', async () => {
    const url = site.page(
      '<button onclick="box.showModal()">Open</button><dialog id="box" onclick="close()"><button>Close</button></dialog>',
    );
    await ann.ok('open', url, '--name', 'desk');
    await owner.showTab(url);
    const place = await hand.press('Take control', card('desk'), DOUBLE_CLICK);
    await until('its opposite', () => hand.placeOf('Return to agents', card('desk')));
    assert.equal(await hand.buttonAt(place), null);
    await hand.press('Return to agents', card('desk'), DOUBLE_CLICK);
    await driverBecomes('desk', 'ann');
    await ann.ok('snapshot');
    lacks(has(await ann.ok('click', 'Open'), 'button "Close"'), 'Take control');
    await pressOnStrip(owner, url, 'Take control', DOUBLE_CLICK);
    await driverBecomes('desk', 'human');
    await pressOnStrip(owner, url, 'Return to agents', DOUBLE_CLICK);
    await driverBecomes('desk', 'ann');
    assert.deepEqual(await changesOf('desk'), ['taken', 'returned', 'taken', 'returned']);
    assert.equal(await owner.inPage(url, 'box.open'), true);
    await owner.inPage(url, 'box.remove()');
    await stripShows(owner, url, 'ann is using this tab');
  });

  await t.test('banners and strips say who is stopped now', async () => {
    const [anns, bobs] = [site.page('Ann'), site.page('Bob')];
    await ann.ok('open', anns, '--name', 'anns');
    await bob.ok('open', bobs, '--name', 'bobs');
    await ann.ok('open', site.page('Spare'), '--new', '--name', 'spare');
    await ann.ok('release', '--tab', 'spare');
    await ann.fails('human_control', 'handoff', 'Please sign in', '--tab', 'anns');
    await owner.showTab(bobs);
    await until("Share to be off for an agent's tab", () => panel.eval('share.disabled'));
    await hand.press('Stop all');
    await panel.shows('All agents are stopped.');
    await panel.shows('Free once agents are resumed');
    await panel.shows('ann is stopped');
    await hand.press('Resume agent', card('anns'));
    await panel.shows('Agents are stopped, except ann.');
    await panel.shows('Free for ann');
    await needsShow('ann needs you');
    await stripShows(owner, bobs, 'bob is stopped');
    lacks(await readStrip(owner, bobs), 'Return to agents');
    await hand.press('Resume all');
    await stripShows(owner, bobs, 'bob is using this tab');
  });

  await t.test('a card opens by keyboard to its steps, as each really ended', async () => {
    const html =
      '<select aria-label="Size"><option>S</select><input aria-label="Code" oninput="value = value.toUpperCase()">';
    await ann.ok('open', site.page(html), '--name', 'steps');
    await ann.run('select', 'Size', 'XXL');
    await panel.shows('✕ Could not choose an option (“Size”)');
    await ann.run('type', 'Code', 'abc');
    await ann.ok('press', 'End');
    await panel.shows('✓ Pressed a key in “Code”');
    await ann.fails('denied', 'open', 'chase.com');
    const waiting = ann.fails('human_control', 'type', 'Code', 'X'.repeat(3000));
    await panel.shows('… Trying to type');
    await panel.press('Take control');
    await waiting;
    await hand.clickOn([180, 14]);
    await panel.eval('document.querySelector(".opener").focus()');
    await owner.xdotool('key', 'space');
    await panel.shows('✓ Opened');
    const ends = await panel.eval('[...document.querySelectorAll(".steps .step")].map(({ dataset }) => dataset.end)');
    assert.deepEqual(ends, ['cut_off', 'refused', 'done', 'altered', 'failed', 'done']);
    await until('the picture', () => panel.eval('document.querySelector(".picture img").checkVisibility()'));
  });

  await t.test('a shared tab is marked, shows who read it, and warns before it closes on unsaved work', async () => {
    const url = await openOwnTab(
      `<input id="draft" ${at(20)}><script>onbeforeunload = (event) => event.preventDefault()</script>`,
    );
    await owner.clickAt(url, 100, 40);
    await owner.xdotool('type', 'draft');
    await hand.press('Share this tab');
    await stripShows(owner, url, 'Shared with agents');
    const groupOf = async () => (await owner.chrome(() => chrome.tabGroups.query({})))[0]?.title;
    await until('the group', async () => (await groupOf()) === '◆ Shared with agents');
    await until('Share to be off', () => panel.eval('share.disabled'));
    const [{ name }] = (await ann.ok('tabs')).tabs;
    await ann.ok('snapshot', '--tab', name);
    await panel.shows('✓ Read the page · ann');
    await stripShows(owner, url, 'Last used by ann');

    const page = await owner.page(url);
    await page.send('Page.enable');
    for (const accept of [false, true]) {
      await hand.press('Close tab');
      await until("the page's warning", () => page.send('Page.handleJavaScriptDialog', { accept }).catch(() => null));
      if (!accept) assert.equal(await page.eval('draft.value'), 'draft');
    }
    await until('the tab to close', async () => !(await warden.tab(name)));
  });

  await t.test("a link that the owner opens during a handoff is the owner's own tab", async () => {
    const help = site.page('Help');
    const url = site.page(`<a href="${help}" target="_blank" ${at(20)}>Help</a>`);
    await ann.ok('open', url, '--name', 'login');
    await ann.fails('human_control', 'handoff', 'Please sign in');
    await hand.press('Show', NEEDS);
    await owner.clickAt(url, 100, 40);
    await owner.tabAt(help);
    await hand.press('Return to agents', NEEDS);
    await until('nothing to wait', async () => (await needs()) === '' && (await notifications()).length === 0);
    assert.deepEqual(
      (await ann.ok('tabs')).tabs.map(({ name, driver }) => [name, driver]),
      [['login', 'ann']],
    );
  });

  await t.test('no failure covers the New profile form', async () => {
    await panel.eval('profileName.value = "no good!"');
    await hand.press('New profile');
    await panel.shows('Not done');
    await panel.eval(async () => (await import('./worker-port.js')).send(undefined, { do: 'show', tab: 'gone' }));
    await panel.eval('rest.scrollTop = rest.scrollHeight');
    assert.ok(await hand.placeOf('New profile'));
    await panel.eval(async () => (await import('./worker-port.js')).send(undefined, { do: 'resume_all' }));
  });

  await t.test('a profile is renamed and removed in its row, and a double click removes nothing', async () => {
    const names = async () => (await warden.ok('profile', 'ls')).profiles.map(({ name }) => name);
    async function reveal(name) {
      const row = `#profiles ${card(name)}`;
      await until(`the row of ${name}`, () => panel.eval((row) => document.querySelector(row) !== null, row));
      await panel.eval((row) => void document.querySelector(row).scrollIntoView({ block: 'center' }), row);
    }
    await warden.ok('profile', 'new', 'spare');
    await reveal('spare');
    await hand.press('Rename', card('spare'));
    await panel.shows('New name');
    await checkAccessibility(panel);
    await owner.xdotool('type', 'lab\n');
    await reveal('lab');
    await hand.press('Remove', card('lab'), DOUBLE_CLICK);
    await panel.shows('Delete the profile lab');
    assert.ok((await names()).includes('lab'));
    await hand.press('Yes, remove', card('lab'));
    await until('the profile to go', async () => !(await names()).includes('lab'));
  });

  await t.test('borrow gives one agent the tab that the owner chooses, and nothing of the others', async () => {
    await openOwnTab('<script>document.title = "Invoice"</script>Total 42', 'bills.test');
    await openOwnTab('<script>document.title = "Diary"</script>Private');
    const refused = warden.as('newcomer').fails('denied', 'borrow', 'To read <b>it</b>');
    await needsShow('To read <b>it</b>');
    await checkAccessibility(panel);
    await hand.press('Deny', NEEDS);
    lacks(await refused, 'Diary', 'Invoice');

    const borrowed = ann.ok('borrow', 'To read your invoice');
    await needsShow('Diary');
    await hand.hover('Share this tab', NEEDS);
    await panel.eval('questions.querySelector("select").focus()');
    await owner.xdotool('type', 'Inv');
    await until('the choice', () =>
      panel.eval('questions.querySelector("select").selectedOptions[0].text.startsWith("Inv")'),
    );
    await hand.press('Share this tab', NEEDS);
    const { tab } = lacks(has(await borrowed, 'Total 42'), 'Diary');
    lacks(await ann.ok('tabs'), 'own.test');
    lacks(await bob.ok('tabs'), tab);
    has(await ann.ok('close'), 'no longer shared');
  });

  await t.test('pick gives the ref of what the owner points at, in a frame too, and presses nothing', async () => {
    const framed = site.page(`<button ${at(20)}>Inner</button>`, 'other.test');
    const url = site.page(
      `<button ${at(20)} onclick="document.title = 'Pressed'"><b>Pay</b></button>
       <iframe src="${framed}" style="position: absolute; left: 0; top: 100px; border: 0"></iframe>`,
    );
    await ann.ok('open', url);
    await owner.showTab(url);
    const pointAt = async (y) => {
      await stripShows(owner, url, 'ann asks you to point');
      await owner.clickAt(url, 120, y);
    };
    let picked = ann.ok('pick', 'Which button?');
    await pointAt(40);
    await hand.hover('Send', NEEDS);
    await checkAccessibility(panel);
    await hand.clickOn([180, 14]);
    await panel.eval('questions.querySelector("input").focus()');
    await owner.xdotool('type', 'too small\n');
    const [, ref] = /pointed at \[(e\d+) button "Pay"\], and says "too small"/.exec((await picked).text);
    assert.equal(await owner.inPage(url, 'document.title'), 'Test');
    has(await ann.ok('click', ref), 'Pressed');

    picked = ann.ok('pick', 'And now?');
    await pointAt(140);
    await pressOnStrip(owner, url, 'Send');
    has(await picked, 'button "Inner"');
    const refused = ann.fails('denied', 'pick', 'Any other?');
    await pressOnStrip(owner, url, 'Cancel');
    await refused;
  });

  await t.test('a login in a managed profile is finished in Full view', async () => {
    const popup = site.page(
      `<button ${at(20)} onclick="opener.form.token.value = prompt('Code?', '1'); window.close()">Allow</button>`,
    );
    const framed = site.page(
      `<select ${at(0)} onchange="parent.postMessage(value, '*')"><option>No<option>Yes</select>`,
      'other.test',
    );
    const form = `<!doctype html><form id="form" method="post" action="/done" enctype="multipart/form-data">
      <select name="country" ${at(20)}><option>Chile<option hidden>Mu<option>France</select>
      <input name="born" type="date" ${at(80)}> <input name="id" type="file" ${at(140)}>
      <button type="button" ${at(200)} onclick="window.open('${popup}')">Provider</button>
      <iframe src="${framed}" style="position: absolute; left: 0; top: 260px; height: 50px; border: 0"></iframe>
      <button type="button" ${at(320)} onclick="form.until.showPicker()">Calendar</button>
      <input name="until" type="month" ${at(440)}> <input name="token" hidden> <input name="framed" hidden>
      <button style="position: absolute; inset: 0 0 0 300px; width: 980px">Under the list</button>
      <button ${at(380)}>Go</button></form><script>onmessage = ({ data }) => { form.framed.value = data }</script>`;
    const url = site.route('/guarded', ({ headers }, response) => {
      if (headers.authorization === `Basic ${btoa('ada:pw')}`) return form;
      response.writeHead(401, { 'www-authenticate': 'Basic realm="Staff"' });
      return 'Who are you?';
    });
    const welcome = '<h1>Welcome</h1><script>onbeforeunload = (event) => event.preventDefault()</script>';
    site.route('/done', 'Signed in');
    await ann.run('open', url, '--new', '--profile', 'work', '--name', 'remote');
    await ann.fails('human_control', 'handoff', 'Please sign in');
    await hand.press('Full view', NEEDS);
    const view = await owner.page(owner.url('ui/panel.html?tab=remote'));
    const inView = new Hand(owner, view, [400, 600]);
    const isPrompted = (text) =>
      view.eval((text) => document.activeElement.closest('.prompt')?.innerText.includes(text), text);
    const prompted = (text) => until(`the prompt ${text}`, () => isPrompted(text));
    /** A new document relays its lists only a moment after it is first drawn. */
    const openList = (y, text) =>
      until(
        `the list with ${text}`,
        async () => (await isPrompted(text)) || inView.clickInPicture(100, y).then(untilArmed),
      );
    const answered = () =>
      until('the prompt to go', () => view.eval('document.querySelector(".prompt form") === null'));
    const picture = () => view.eval('document.querySelector(".picture img").src');

    await view.shows('Sign in to http://site.test');
    await checkAccessibility(view);
    await inView.hover('OK');
    await view.eval('document.querySelector(".prompt input").focus()');
    await owner.xdotool('type', 'ada\tpw\n');
    await answered();

    await openList(40, 'France');
    await checkAccessibility(view);
    await inView.press('France', 'body', DOUBLE_CLICK);
    await answered();
    await inView.clickInPicture(205, 100);
    await prompted('Choose a value');
    await owner.xdotool('type', '12311990\n');
    await answered();
    await inView.clickInPicture(60, 152);
    await prompted('asks for a file');
    const { result } = await view.send('Runtime.evaluate', { expression: 'document.activeElement' });
    await view.send('DOM.setFileInputFiles', { objectId: result.objectId, files: [import.meta.filename] });
    await inView.press('OK');
    await answered();
    await openList(280, 'Yes');
    await owner.xdotool('key', 'Down', 'key', 'Return');
    await answered();
    await inView.clickInPicture(100, 340);
    await prompted('Choose a value');
    await owner.xdotool('key', 'Escape');
    await answered();

    await inView.clickInPicture(260, 220);
    const pictureBox = () => view.eval('JSON.stringify(document.querySelector(".picture").getBoundingClientRect())');
    const box = await pictureBox();
    const asked = bob.fails('denied', 'borrow', 'To read it');
    await view.shows('To read it');
    assert.equal(await pictureBox(), box);
    await view.press('Deny');
    await asked;

    await inView.clickInPicture(100, 220);
    await view.shows(`popup of remote · ${popup.replace('http://', '')}`);
    await until(
      "the popup's picture",
      async () => (await view.eval('document.querySelector(".address input").value')) === popup && picture(),
    );
    assert.equal((await needs()).match(/needs you/g).length, 1);
    await inView.clickInPicture(100, 40);
    await prompted('Code?');
    await owner.xdotool('key', 'End', 'type', '23\n');
    await until('the popup to close', async () => !(await view.text()).includes('popup of'));
    await inView.clickInPicture(100, 400);
    const [{ body }] = await until('the login', () => site.hits('/done').length > 0 && site.hits('/done'));
    has(
      { text: body },
      '\r\nFrance\r\n',
      '\r\n1990-12-31\r\n',
      'filename="side-panel.test.js"',
      'The tests share one browser',
      '\r\n123\r\n',
      '\r\nYes\r\n',
    );
    await until('its page', () => view.eval('document.querySelector(".address input").value.endsWith("/done")'));
    await inView.press('Reload');
    assert.equal((await until('the reload', () => site.hits('/done')[1])).method, 'GET');
    await view.eval(
      (url) => {
        const address = document.querySelector('.address input');
        address.value = url;
        address.form.requestSubmit();
      },
      site.page(welcome, 'other.test'),
    );
    await needsShow('other.test · remote');
    await view.shows('work · other.test');
    lacks(await ann.ok('tabs'), 'other.test');
    await inView.press('Return to agents', NEEDS);
    await ann.ok('acquire', '--wait');
    await ann.ok('wait', '--text', 'Welcome');

    const picked = ann.ok('pick', 'Which heading?');
    await view.shows('Which heading?');
    await inView.clickInPicture(60, 40);
    await inView.press('Send', NEEDS);
    has(await picked, 'heading "Welcome"');

    // A page warns only once it has been touched.
    await ann.ok('click', 'Welcome');
    await inView.press('Close tab');
    await view.shows('Leave this page?');
    await inView.press('Leave');
    await until('the tab to close', async () => !(await ann.tab('remote')));
  });
});
