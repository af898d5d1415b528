// Sixteen agents at work in the owner's Chrome while things go wrong around them. Each types a token of its own into
// its page, which reports it to the server; the server's log and the audit log are then held against the replies.

import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { setUp } from './owner.js';
import { residentMegabytes, seededRandom, until } from './util.js';

const AGENTS = 16;
const LONGEST_CALL_MS = 51_000;
const DESK = `<!doctype html><title>Desk</title><form><input aria-label="Token"></form><output></output><script>
  onsubmit = (event) => { event.preventDefault(); const token = document.querySelector('input').value;
    fetch('/token?is=' + token).then(() => document.querySelector('output').value = 'Sent ' + token) }</script>`;

class Worker {
  tries = 0;
  confirmed = [];
  /** Tokens whose reply was a plain success. */
  claimed = [];
  /** Calls that the hub may never have heard of. */
  unheard = 0;
  longestMs = 0;

  constructor(name, agent, url) {
    Object.assign(this, { name, agent, url });
  }

  async call(verb, parameters) {
    const start = performance.now();
    const reply = await this.agent.call(verb, parameters);
    this.longestMs = Math.max(this.longestMs, performance.now() - start);
    if (reply.ok) this.tab = reply.tab;
    return reply;
  }

  async step() {
    const token = `${this.name}-${++this.tries}`;
    const { ok, code, text } = await this.call('type', { target: 'css=input', text: token, submit: true });
    if (ok && /pressed Enter/.test(text) && !/Still pending|may not have arrived/.test(text)) this.claimed.push(token);
    if (ok && text.includes(`Sent ${token}`)) this.confirmed.push(token);
    else if (code === 'human_control') await this.call('acquire', { wait: true });
    else if (!ok && code !== 'read_first') await this.call('open', { url: this.url });
    if (code === 'outcome_unknown' || code === 'unavailable') this.unheard++;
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
    assert.equal(`${token.replace(/-\d+$/, '')}.test`, host, `${token} landed in another's tab`);
    assert.ok(!landed.has(token), `${token} landed twice`);
    landed.add(token);
  }
  for (const { name, tries, confirmed, claimed, unheard, longestMs } of workers) {
    const typed = (await warden.audit('--agent', name)).filter(({ verb }) => verb === 'type');
    const count = (fits) => typed.filter(fits).length;
    const calls = new Set(typed.map(({ id }) => id.split('/')[0])).size;
    assert.ok(longestMs < LONGEST_CALL_MS, `a call of ${name} took ${longestMs} ms`);
    assert.deepEqual(
      [...confirmed, ...claimed].filter((token) => !landed.has(token)),
      [],
      'claimed, but never landed',
    );
    assert.ok(calls <= tries && calls >= tries - unheard, `${name} made ${tries} calls, and ${calls} are on record`);
    assert.ok(
      count(({ kind }) => kind === 'intent') >=
        site.requestsTo(`${name}.test`).filter(({ query }) => query.has('is')).length,
    );
    assert.ok(count(({ outcome }) => outcome === 'ok') >= confirmed.length, `${name} lacks an outcome`);
  }
  await warden.ok('audit', 'verify');
}

/** A kill would hide a leak, so the hub and the worker are spared for the first half, while their memory is sampled. */
export async function soak(t, { seconds, pauseMs }) {
  const world = await setUp(t, 'owner');
  const workers = [];
  for (let index = 0; index < AGENTS; index++) {
    const name = `agent-${String.fromCharCode(97 + index)}`;
    workers.push(new Worker(name, await world.warden.mcp(name), world.site.route('/desk', DESK, `${name}.test`)));
    await workers[index].call('open', { url: workers[index].url });
  }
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
    const [before, last] = [worker.confirmed.length, worker.tries + 5];
    while (worker.confirmed.length === before && worker.tries < last) await worker.step();
    assert.ok(worker.confirmed.length > before, `${worker.name} did not recover`);
  };
  await Promise.all([trouble().finally(() => (isOver = true)), ...workers.map(work)]);
  await checkRecords(world, workers);
  const actions = workers.reduce((sum, { confirmed }) => sum + confirmed.length, 0);
  return { actions, suffered, memory, longestMs: Math.max(...workers.map(({ longestMs }) => longestMs)) };
}
