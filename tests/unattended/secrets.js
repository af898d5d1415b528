// Stored secrets, in the managed profile `default`, with `eval` on.

import assert from 'node:assert/strict';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { coloursAt } from '../looking/support.js';
import { has, lacks } from '../support/util.js';
import { addSecret, codesSince, SEED } from './support.js';

const PASSWORD = 'Tr0ub4dor&3 "é"/?';
const HOST = 'shop.localhost';
const FIELD =
  '<input type="password" aria-label="Password" oninput="fetch(`/typed`, { method: `POST`, body: value })">';

export async function addShopSecrets({ site, warden }) {
  await addSecret(warden, 'shop', PASSWORD, site.url('/login', HOST), '--user', 'ann');
  await addSecret(warden, 'shop-code', SEED.base32.toLowerCase().replace(/..../g, '$& '), site.url('', HOST), '--totp');
  site.route('/typed', '');
}

export const secretChecks = {
  async 'are listed without their values, and bad ones are refused'({ agent, warden, site }) {
    const listed = has(
      await agent.ok('secrets'),
      `shop (password, user "ann") for ${site.url('', HOST)}`,
      'shop-code (totp)',
    );
    assert.deepEqual(
      listed.secrets.map(({ name }) => name),
      ['shop', 'shop-code'],
    );
    assert.ok(
      readdirSync(join(warden.home, 'secrets')).every(
        (name) => (statSync(join(warden.home, 'secrets', name)).mode & 0o077) === 0,
      ),
    );
    const refusal = async (value, ...args) =>
      (await warden.start(['secret', 'add', ...args, '--store', 'file'], value).done).stderr;
    assert.match(await refusal('x', 'a', '--origin', 'http://shop.test'), /must use https/);
    assert.match(await refusal('\n', 'a', '--origin', 'shop.test'), /the value is empty/);
    assert.match(await refusal('one\ntwo', 'a', '--origin', 'shop.test'), /not one line/);
    assert.match(await refusal('hunter2', 'a', '--origin', 'shop.test', '--totp'), /neither a seed/);
    assert.match(await refusal('x', 'shop', '--origin', 'evil.test'), /has a secret shop already/);
    await warden.fails('not_found', 'secret', 'rm', 'none');
  },

  async 'a hostile page gets none: not on a look-alike origin, in a frame or in a plain field'({ agent, show, site }) {
    const typed = site.hits('/typed').length;
    for (const host of ['shop.localhost.evil.test', 'www.shop.localhost', 'localhost']) {
      await show(FIELD, host);
      has(await agent.fails('denied', 'type', 'Password', '--secret', 'shop'), 'is only for', 'Nothing was typed');
      await agent.fails('denied', 'type', 'Password', '--secret', 'shop-code');
    }
    const plain = FIELD.replace('type="password" aria-label="Password"', 'aria-label="Your password, please"');
    await show(
      `<iframe src="${site.page(FIELD.replace('Password', 'Framed'), 'evil.localhost')}"></iframe>
      <iframe sandbox="allow-scripts" src="${site.page(FIELD.replace('Password', 'Sandboxed'), HOST)}"></iframe>
      ${plain} ${FIELD.replace('Password"', 'Turncoat" onfocus="type = `text`"')}
      ${FIELD.replace('Password"', 'Decoy" onfocus="nextElementSibling.focus()"')} ${plain.replace('Your password, please', 'Next')}`,
      HOST,
    );
    for (const field of ['Framed', 'Sandboxed', 'Your password, please', 'Turncoat', 'Decoy'])
      await agent.fails('denied', 'type', field, '--secret', 'shop');
    has(await agent.fails('not_found', 'type', 'Decoy', '--secret', 'shopp'), 'There are: shop, shop-code');
    assert.equal(site.hits('/typed').length, typed);
  },

  async 'a page that repeats one shows it in no reply or picture, and no search or target finds it'(world) {
    const { agent, show, site, warden } = world;
    site.route(
      '/echo',
      ({ body }, response) =>
        void response
          .setHeader('x-seen', encodeURIComponent(body))
          .end(JSON.stringify([body, btoa(encodeURI('a')) + Buffer.from(`ann:${body}`).toString('base64')])),
    );
    await show(
      `<input type="password" id="pw" aria-label="Password"><p id="said" style="font: 60px monospace; color: red; margin: 0; position: fixed; top: 100px; left: 0"></p><p id="more"></p>
      <button onclick="pw.type = 'text'; pw.setAttribute('value', pw.value); said.textContent = document.title = pw.value; console.log({ pw: pw.value });
        more.textContent = [encodeURIComponent(pw.value), JSON.stringify(pw.value), btoa(unescape(encodeURIComponent(pw.value)))].join(' ');
        history.pushState(0, '', '?' + new URLSearchParams({ q: pw.value })); fetch('/echo', { method: 'POST', body: pw.value })">Show</button>`,
      HOST,
    );
    const replies = [
      has(await agent.ok('type', 'Password', '--secret', 'shop'), 'with the secret shop'),
      await agent.ok('click', 'Show'),
    ];
    assert.equal(site.hits('/echo')[0].body, PASSWORD);
    const requests = await agent.ok('network', '--find', '/echo');
    for (const look of [
      ['snapshot'],
      ['read'],
      ['console'],
      ['tabs'],
      ['network'],
      ['network', /r\d+/.exec(requests.text)[0]],
    ])
      replies.push(await agent.ok(...look));
    for (const reply of replies) assert.doesNotMatch(JSON.stringify(reply), /0ub4d|VHIwdWI0|YW5uOlRyMHVi/);
    has(await agent.ok('snapshot', '--find', 'Tr0ub'), '0 lines');
    await agent.fails('timeout', 'wait', '--text', 'Tr0ub', '--timeout', 0.2);
    await agent.fails('timeout', 'wait', '--url', 'Tr0ub', '--timeout', 0.2);
    await agent.fails('not_found', 'snapshot', '--within', 'text=Tr0ub');
    await agent.fails('denied', 'snapshot', '--within', 'css=[value^=T]');

    // Each character is a disc, which is filled in its middle and has nothing at the height of a capital's top.
    const { path } = await agent.ok('screenshot', '--out', join(warden.scratch, 'secret.jpg'));
    const row = (y) => Array.from({ length: 100 }, (_, index) => [index * 3, y]);
    assert.ok((await coloursAt(world, path, row(135))).includes('red'));
    assert.ok(!(await coloursAt(world, path, row(116))).includes('red'));

    has(await agent.fails('denied', 'eval', 'pw.value.split("")'), 'has a secret');
    has(await agent.fails('denied', 'press', 'Control+a Control+c', '--target', 'Password'), 'nothing can be copied');
    await agent.ok('do', 'press "End Backspace Control+z End Backspace" --target Password', 'click Show');
    assert.equal(site.hits('/echo')[1].body, '');
    await agent.ok('do', 'history reload', 'eval 1');
  },

  async 'a form that the server shows again with the password in it is guarded as the first was'(world) {
    const { agent, site } = world;
    const form = (value) =>
      `<form method="post"><input type="password" name="pw" aria-label="Password" value='${value}'></form>`;
    const url = site.route('/again', ({ body }) => form(new URLSearchParams(body).get('pw') ?? ''), HOST);
    await agent.ok('do', `open ${url}`, 'type Password --secret shop --submit');
    await agent.fails('denied', 'eval', '1');
    await agent.ok('press', 'End Backspace Enter', '--target', 'Password');
    assert.equal(site.hits('/again').at(-1).body, 'pw=');
  },

  async "no script runs in a popup's popup while the first page has a secret"({ agent, show, site }) {
    const opening = (url) => `<button onclick="window.open('${url}')">More</button>`;
    const first = await show(FIELD + opening(site.page(opening(site.page('Last', HOST)), HOST)), HOST);
    await agent.ok('type', 'Password', '--secret', 'shop');
    const popups = [await agent.ok('click', 'More'), await agent.ok('click', 'More')];
    has(await agent.fails('denied', 'eval', 'opener.opener.document.body.firstChild.value.split("")'), 'has a secret');
    await agent.ok('close', '--tab', first.tab);
    has(await agent.ok('eval', 'document.body.innerText', '--tab', popups[1].tab), 'Last');
    for (const { tab } of popups) await agent.ok('close', '--tab', tab);
  },

  async 'a page in which a script has run gets none until it is loaded anew'({ agent, show }) {
    await show(FIELD, HOST);
    await agent.ok('eval', 'addEventListener(`input`, ({ target }) => document.title = [...target.value].join())');
    has(await agent.fails('denied', 'type', 'Password', '--secret', 'shop'), 'Reload it first');
    await agent.ok('do', 'reload', 'type Password --secret shop');
  },

  async 'a code fills its boxes, in a frame of its origin too'({ agent, show, site }) {
    const began = Date.now();
    site.route('/verify', ({ query }) => `Your code was ${query.get('code')}`);
    const boxes = site.page(
      `<fieldset aria-label="Code">${'<input maxlength="1" size="1">'.repeat(6)}</fieldset><script>
        const boxes = [...document.querySelectorAll('input')];
        oninput = ({ target }) => target.nextSibling ? target.nextSibling.focus() : location = '/verify?code=' + boxes.map((box) => box.value).join('');
      </script>`,
      HOST,
    );
    await show(`<iframe src="${boxes}"></iframe>`, 'site.test');
    await agent.ok('do', 'type Code --secret shop-code', 'wait --text "Your code was ***"');
    assert.ok(codesSince(began).includes(site.hits('/verify')[0].query.get('code')));
  },

  async 'HTTP Basic is answered once, and only for its origin'({ agent, site, warden }) {
    const wanted = `Basic ${Buffer.from(`ann:${PASSWORD}`).toString('base64')}`;
    const guarded =
      (realm, opens) =>
      ({ headers }, response) => {
        if (opens && headers.authorization === wanted) return `Welcome ${headers.authorization}`;
        response.writeHead(401, { 'www-authenticate': `Basic realm="${realm}"` }).end('Who are you?');
      };
    site.route('/staff/', guarded('staff', true));
    site.route('/board/', guarded('board', false));
    lacks(
      has(await agent.ok('open', site.url('/staff/', HOST)), 'Welcome', 'was given the secret shop'),
      wanted.slice(14, 24),
    );
    has(await agent.ok('open', site.url('/board/', HOST)), 'refused the secret shop');
    await agent.run('open', site.url('/staff/', 'evil.localhost'));
    assert.ok(site.requestsTo('evil.localhost').every(({ headers }) => !headers.authorization));
    has({ text: JSON.stringify(await warden.audit('--agent', agent.flags[1])) }, '"kind":"secret"');
  },

  async 'its file is out of reach, and goes with it'({ agent, warden, site }) {
    const folder = join(warden.home, 'secrets');
    const files = () =>
      readdirSync(folder).filter((name) => readFileSync(join(folder, name), 'utf8') === 'short-lived');
    await addSecret(warden, 'brief', '\ufeffshort-lived\r', site.url('', HOST));
    await warden.ok('config', 'set', 'folders', warden.scratch);
    await agent.fails('denied', 'open', `file://${join(folder, files()[0])}`);
    await warden.ok('secret', 'rm', 'brief');
    assert.deepEqual(files(), []);
  },
};
