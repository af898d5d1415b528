// However a page brings a download about, a reply names it, and names the step that it belongs to.

import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { writeFlow } from './flows/shop.js';
import { checkPages } from './support/pages.js';
import { has, lacks } from './support/util.js';

/** Chrome holds back a download over plain http from any other kind of host. */
const HOST = 'files.localhost';

function attachment(name, afterMs = 0) {
  const headers = { 'content-disposition': `attachment; filename=${name}` };
  return (_, response) => void setTimeout(() => response.writeHead(200, headers).end('a,b'), afterMs);
}

const redirect = (location) => (_, response) => void response.writeHead(302, { location }).end();

async function waitForDownload(agent) {
  return lacks(await agent.ok('wait', '--timeout', 40), 'waited 40');
}

const checks = {
  async 'a link with `download` is waited for, however its server answers'({ agent, show, site }) {
    site.route('/slow.csv', (_, response) => void setTimeout(() => response.end('a,b'), 500));
    site.route('/gone.csv', (_, response) => void response.writeHead(404).end('No'));
    site.route('/never.csv', () => {});
    site.route('/moved.csv', redirect(site.page('Elsewhere', 'other.test')));
    const links = ['slow', 'gone', 'never', 'moved'].map((name) => `<a href="/${name}.csv" download>${name}</a>`);
    const files = `${links.join(' ')} <a href="/idle.csv" download>idle</a> <a href="/routed.csv" download>routed</a>
            <script>navigation.onnavigate = (event) => {
              if (event.destination.url.endsWith('idle.csv')) event.preventDefault();
              if (event.destination.url.endsWith('routed.csv')) event.intercept();
            }</script>
            <button onclick="Object.assign(document.createElement('a'), { download: 'made.txt',
              href: window.URL.createObjectURL(new Blob(['x'])) }).click()">make</button>`;
    await show(files, HOST);
    has(await agent.ok('click', 'slow'), 'Downloaded "slow.csv"');
    has(await agent.ok('click', 'make'), 'Downloaded "made.txt"');
    has(await agent.ok('click', 'gone'), 'The download of "gone', 'failed. Chrome says SERVER_BAD_CONTENT');
    for (const link of ['idle', 'routed']) lacks(await agent.ok('click', link), 'pending', 'Downloaded');
    has(await agent.ok('click', 'never'), 'a download that the page asked for has not begun');
    lacks(has(await agent.ok('click', 'moved'), 'Elsewhere'), 'pending');
  },

  async 'one that outlasts its step ends a wait, and is not taken for a later one'({ agent, show, site }) {
    let answer;
    site.route('/late.csv', (...exchange) => {
      answer = () => attachment('late.csv', 1000)(...exchange);
    });
    await show('<a href="/late.csv" download>Late</a>', HOST);
    has(await agent.ok('click', 'Late'), 'has not begun');
    answer();
    has(await waitForDownload(agent), 'From an earlier step: Downloaded "late.csv"');
    site.route('/late.csv', attachment('late.csv'));
    lacks(has(await agent.ok('click', 'Late'), 'Downloaded'), 'earlier');
  },

  async 'one in a new tab or a popup is reported in the opener, where a chain goes on'({ agent, show, site }) {
    site.route('/now', attachment('now.csv'));
    site.route('/soon', redirect('/blob'));
    site.route('/blob', attachment('soon.csv', 700));
    const { tab } = await show(
      `<a href="/now" target="_blank">Now</a> <button onclick="window.open('/soon')">Soon</button>
      <button onclick="this.after('Pressed')">Next</button>`,
      HOST,
    );
    for (const control of ['Now', 'Soon']) {
      const reply = lacks(await agent.ok('do', `click ${control}`, 'click Next'), 'current tab', 'denied');
      const [, path] = has(reply, 'Pressed').text.match(/Downloaded "\w+.csv" to (\S+)/);
      assert.deepEqual([reply.tab, readFileSync(path, 'utf8')], [tab, 'a,b']);
      has(path, `downloads/${agent.flags[1]}/`);
    }
  },

  async 'one in a window of its own is reported too'({ agent, show, site }) {
    site.route('/apart', attachment('apart.csv'));
    await show(`<button onclick="window.open('/apart', '', 'width=400,height=400')">Export</button>`, HOST);
    has(await agent.ok('click', 'Export'), 'Downloaded "apart.csv"');
  },

  async 'one in a popup that then closes itself is reported in the opener'({ agent, show, site }) {
    let answer;
    site.route('/parting.csv', (_, response) => {
      response.writeHead(200, { 'content-type': 'application/octet-stream' }).write('a,'.repeat(2000));
      answer = () => response.end('b');
    });
    const popup = site.page(
      '<a href="/parting.csv" download>Get</a><button onclick="window.close()">Done</button>',
      HOST,
    );
    await show(`<button onclick="window.open('${popup}')">Report</button>`, HOST);
    has(await agent.ok('do', 'click Report', 'click Get'), 'Still pending: the download of "parting.csv"');
    has(await agent.ok('click', 'Done'), 'you are back in');
    answer();
    has(await waitForDownload(agent), 'Downloaded "parting.csv"');
  },

  async 'a popup that closes at once leaves the agent in the opener, with its page'({ agent, show, site }) {
    const popup = site.page('<script>opener.document.body.append("Signed in"); window.close()</script>', HOST);
    const { tab } = await show(`<button onclick="window.open('${popup}')">Flash</button>`, HOST);
    assert.equal(lacks(await agent.ok('click', 'Flash'), 'current tab', "can't be shown").tab, tab);
    await agent.ok('wait', '--text', 'Signed in');
  },
};

/** The owner's Chrome asks them before a second download from one click. */
const managedChecks = {
  async 'the slower of two is waited for too'({ agent, show, site }) {
    site.route('/one.csv', attachment('one.csv'));
    site.route('/two.csv', attachment('two.csv', 1500));
    await show(
      `<a href="/one.csv" download></a><a href="/two.csv" download></a>
      <button onclick="for (const link of document.links) link.click()">Both</button>`,
      HOST,
    );
    has(await agent.ok('click', 'Both'), 'Downloaded "one.csv"', 'Downloaded "two.csv"');
  },

  async 'a flow waits for a slow one, and stops at one that fails'({ agent, site, warden }) {
    site.route('/report.csv', attachment('report.csv', 7000));
    const page = site.page(
      `<a href="/report.csv" download>Export</a> <button onclick="fetch('/archive')">Archive</button>`,
      HOST,
    );
    writeFlow(warden, 'export', `open ${page}`, 'click Export', 'click Archive');
    lacks(has(await agent.ok('flow', 'run', 'export'), '2. Downloaded "report.csv"'), 'pending');
    site.route('/report.csv', (_, response) => void response.writeHead(500).end('No'));
    has(await agent.fails('not_found', 'flow', 'run', 'export'), 'step 2 of 3', 'has not arrived', 'SERVER_FAILED');
    assert.equal(site.hits('/archive').length, 1);
  },

  async 'a flow stops at one that Chrome holds back'({ agent, site, warden }) {
    site.route('/held.zip', attachment('held.zip'));
    const page = site.page(`<a href="/held.zip">Export</a> <button onclick="fetch('/erase')">Erase</button>`);
    writeFlow(warden, 'held', `open ${page}`, 'click Export', 'click Erase');
    has(await agent.fails('not_found', 'flow', 'run', 'held'), 'step 2 of 3', 'holds back the download of "held.zip"');
    assert.deepEqual(site.hits('/erase'), []);
  },
};

test('managed: downloads', (t) => checkPages(t, { ...checks, ...managedChecks }));

const ownerChecks = {
  async "a popup's download from a site that is not allowed yet stays out of the agent's folder"(world) {
    const { agent, show, site, owner, warden } = world;
    const file = site.route('/statement', attachment('statement.csv'), 'bank.localhost');
    await owner.set('mode', 'ask');
    const opened = show(`<a href="${file}" target="_blank">Statement</a>`, HOST);
    await (await owner.openPanel()).press('Always allow');
    await opened;
    lacks(has(await agent.ok('click', 'Statement'), 'so it is not yours'), 'Downloaded');
    lacks(await agent.ok('wait', '--timeout', 1), 'Downloaded');
    assert.ok(!existsSync(join(warden.home, 'downloads', agent.flags[1])));
  },
};

test('owner: downloads', (t) => checkPages(t, { ...checks, ...ownerChecks }, { where: 'owner' }));
