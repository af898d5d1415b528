// Sixteen agents at work in the owner's Chrome while things go wrong around them. Each types a token of its own into
// its page, which reports it to the server; the server's log and the audit log are then held against the replies.
// They do so by single calls, chains, flows and with a secret, and half of them have a pass.

import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { addSecretAsOwner } from '../unattended/support.js';
import { setUp } from './owner.js';
import { lacks, residentMegabytes, seededRandom, until } from './util.js';

const AGENTS = 16;
const LONGEST_CALL_MS = 51_000;
const SECRET = 'correct-horse-battery';
const DESK = `<!doctype html><title>Desk</title><form><input aria-label="Token" id="token"></form>
  <input type="password" aria-label="Key" id="key" oninput="echo.textContent = value"><p id="echo"></p><output></output><script>
  onsubmit = (event) => { event.preventDefault(); const sent = token.value;
    fetch('/token?is=' + sent + '&key=' + key.value).then(() => document.querySelector('output').value = 'Sent ' + sent) }</script>`;
const FLOW = `type css=#token '\${token}' --submit\nsnapshot --find Sent\n`;

/** Each way to send a token, as a verb and its parameters. */
const WAYS = {
  call: (token) => ['type', { target: 'css=#token', text: token, submit: true }],
  chain: (token) => ['do', { steps: `type Token ${token}\npress Enter` }],
  flow: (token) => ['flow', { command: 'run', name: 'send', params: [`token=${token}`] }],
  secret: (token) => ['do', { steps: `type Key --secret key\ntype Token ${token} --submit` }],
};

class Worker {
  tries = 0;
  confirmed = [];
  /** Tokens whose reply was a plain success. */
  claimed = [];
  /** Calls that the hub may never have heard of. */
  unheard = 0;
  longestMs = 0;

  constructor(name, agent, url, way) {
    Object.assign(this, { name, agent, url, way });
  }

  async call(verb, parameters) {
    const start = performance.now();
    const reply = await this.agent.call(verb, parameters);
    this.longestMs = Math.max(this.longestMs, performance.now() - start);
    lacks(reply, SECRET);
    if (reply.ok) this.tab = reply.tab;
    return reply;
  }

  async step() {
    const token = `${this.name}-${++this.tries}`;
    const { ok, code, text } = await this.call(...WAYS[this.way](token));
    if (ok && /pressed Enter/.test(text) && !/Still pending|may not have arrived/.test(text)) this.claimed.push(token);
    if (ok && text.includes(`Sent ${token}`)) this.confirmed.push(token);
    else if (code === 'human_control') await this.call('acquire', { wait: true });
    else if (!ok && code !== 'read_first') await this.call('open', { url: this.url });
    if (code === 'outcome_unknown' || code === 'unavailable') this.unheard++;
    if (this.outside && this.tries % 20 === 1) assert.ok(!(await this.call('open', { url: this.outside })).ok);
  }
}

function faultsOf({ warden, owner }, random) {
  const pick = (list) => list[Math.floor(random() * list.length)];
  const command = (command) => {
    const port = chrome.runtime.connect({ name: 'panel' });
    port.postMessage({ id: 1, profile: null, command });
    return new Promise((resolve) => port.onMessage.addListener(({ id, result }) => id && resolve(result))).finally(() =>
      port.disconnect(),
    );
  };
  return {
    async 'take-over'(workers) {
      const take = async ({ tab }) => !(await owner.chrome(command, { do: 'take_control', tab })).Err && tab;
      const tab = await until('a tab to take', () => take(pick(workers)));
      await sleep(500 * random());
      await owner.chrome(command, { do: 'return_to_agents', tab });
    },
    async 'tab close'() {
      const tab = pick(await owner.tabs({ url: '*://*/desk' }));
      await owner.chrome((id) => chrome.tabs.remove(id).catch(() => {}), tab.id);
    },
    'renderer kill'() {
      try {
        process.kill(pick(owner.browserPids(/--type=renderer(?!.*--(extension-process|top-chrome-webui))/)), 'SIGKILL');
      } catch (error) {
        if (error.code !== 'ESRCH') throw error;
      }
    },
    'relay kill': () => warden.kill('host'),
    'hub kill': () => warden.kill('hub'),
    'worker kill': () => owner.killWorker(),
  };
}

async function memoryOf({ warden, owner }) {
  const worker = await owner.cdp.attach(({ url }) => url === owner.url('worker/main.js'));
  await worker.send('HeapProfiler.collectGarbage');
  const { usedSize } = await worker.send('Runtime.getHeapUsage');
  await worker.detach();
  const process = residentMegabytes(owner.browserPids(/--extension-process/));
  return { hub: residentMegabytes(warden.pids('hub')), heap: usedSize / 1e6, process };
}

async function checkRecords({ site, warden }, workers) {
  const landed = new Set();
  for (const { host, query } of site.hits('/token')) {
    const token = query.get('is');
    assert.equal(`${token.replace(/-\d+$/, '')}.localhost`, host, `${token} landed in another's tab`);
    assert.ok(!landed.has(token), `${token} landed twice`);
    landed.add(token);
    const hasSecret = workers.some(({ name, way }) => way === 'secret' && host === `${name}.localhost`);
    assert.ok(hasSecret || !query.get('key'), `${host} got the secret`);
  }
  assert.deepEqual(site.requestsTo('outside.test'), []);
  for (const { name, way, tries, confirmed, claimed, unheard, longestMs } of workers) {
    const typed = (await warden.audit('--agent', name)).filter(({ verb }) => verb === 'type');
    const count = (fits) => typed.filter(fits).length;
    const calls = new Set(typed.map(({ id }) => id.split('/')[0])).size;
    // A secret takes a second `type`, and a flow repeats a step that was refused only for want of a look at the page.
    const mostCalls = way === 'secret' || way === 'flow' ? 2 * tries : tries;
    assert.ok(longestMs < LONGEST_CALL_MS, `a call of ${name} took ${longestMs} ms`);
    assert.deepEqual(
      [...confirmed, ...claimed].filter((token) => !landed.has(token)),
      [],
      'claimed, but never landed',
    );
    assert.ok(
      calls <= mostCalls && calls >= tries - unheard,
      `${name} made ${tries} calls, and ${calls} are on record`,
    );
    assert.ok(
      count(({ kind }) => kind === 'intent') >=
        site.requestsTo(`${name}.localhost`).filter(({ query }) => query.has('is')).length,
    );
    assert.ok(count(({ outcome }) => outcome === 'ok') >= confirmed.length, `${name} lacks an outcome`);
  }
  await warden.ok('audit', 'verify');
}

async function hireWorkers({ site, warden, owner }) {
  const [workers, ways] = [[], Object.keys(WAYS)];
  for (let index = 0; index < AGENTS; index++) {
    const name = `agent-${String.fromCharCode(97 + index)}`;
    const url = site.route('/desk', DESK, `${name}.localhost`);
    workers.push(new Worker(name, await warden.mcp(name), url, ways[index % ways.length]));
  }
  mkdirSync(join(warden.home, 'flows'), { recursive: true });
  writeFileSync(join(warden.home, 'flows/send.flow'), FLOW);
  const origins = workers.filter(({ way }) => way === 'secret').map(({ url }) => new URL(url).origin);
  await addSecretAsOwner(owner, { name: 'key', origins: origins.join(', '), value: SECRET });

  const panel = await owner.openPanel();
  for (const worker of workers.slice(AGENTS / 2)) {
    const secrets = worker.way === 'secret' ? ['key'] : [];
    const asked = worker.agent.ok('pass', { reason: 'Send tokens', act: [new URL(worker.url).hostname], secrets });
    await panel.press('Approve', `${worker.name} asks for a pass`);
    await asked;
    worker.outside = site.url('/desk', 'outside.test');
  }
  await owner.chrome((id) => chrome.tabs.remove(id), (await owner.tabAt(owner.url('ui/panel.html'))).id);
  for (const worker of workers) await worker.call('open', { url: worker.url });
  return workers;
}

/** A kill would hide a leak, so the hub and the worker are spared for the first half, while their memory is sampled. */
export async function soak(t, { seconds, pauseMs }) {
  const world = await setUp(t, 'owner');
  const workers = await hireWorkers(world);
  const start = performance.now();
  const progress = () => (performance.now() - start) / 1000 / seconds;
  const [random, memory, suffered] = [seededRandom(1), [], {}];
  const faults = Object.entries(faultsOf(world, random));
  let isOver = false;
  const trouble = async () => {
    for (const [end, some] of [
      [0.5, faults.slice(0, -2)],
      [1, faults],
    ]) {
      do {
        for (const [name, fault] of some) {
          await sleep(pauseMs * (0.5 + random()));
          await fault(workers);
          suffered[name] = (suffered[name] ?? 0) + 1;
        }
        if (some !== faults) memory.push(await memoryOf(world));
      } while (progress() < end);
    }
  };
  const work = async (worker) => {
    while (!isOver) await worker.step();
    // With the trouble over, every agent must get going again.
    await until('the browser to be back', async () =>
      (await world.warden.ok('profile', 'ls')).profiles.some(({ managed, state }) => !managed && state === 'running'),
    );
    const [before, last] = [worker.confirmed.length, worker.tries + 5];
    while (worker.confirmed.length === before && worker.tries < last) await worker.step();
    assert.ok(worker.confirmed.length > before, `${worker.name} did not recover`);
  };
  await Promise.all([trouble().finally(() => (isOver = true)), ...workers.map(work)]);
  await checkRecords(world, workers);
  const actions = workers.reduce((sum, { confirmed }) => sum + confirmed.length, 0);
  return { actions, suffered, memory, longestMs: Math.max(...workers.map(({ longestMs }) => longestMs)) };
}
