import assert from 'node:assert/strict';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** Test hosts lead to loopback, and every other name fails. */
export const RESOLVER_RULES =
  '--host-resolver-rules=MAP *.test 127.0.0.1, MAP *.test. 127.0.0.1, MAP *.localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1';

const cleanups = new WeakMap();

/** Runs `cleanup` when the test ends, after those that were added later, even if one of them fails. */
export function defer(t, cleanup) {
  if (!cleanups.has(t)) {
    cleanups.set(t, []);
    t.after(async () => {
      const failures = [];
      for (const step of cleanups.get(t).reverse()) {
        try {
          await step();
        } catch (error) {
          failures.push(error);
        }
      }
      if (failures.length > 0) throw failures[0];
    });
  }
  cleanups.get(t).push(cleanup);
}

export function scratchDir(t) {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'tw-')));
  defer(t, () => removeFolder(dir));
  return dir;
}

/** A browser's helpers outlive it, and may write a last file. The retries of `rmSync` don't list the folder again. */
export function removeFolder(dir) {
  return until(`${dir} to stay empty`, () => {
    try {
      rmSync(dir, { recursive: true, force: true });
      return true;
    } catch (error) {
      if (error.code !== 'ENOTEMPTY') throw error;
      return false;
    }
  });
}

export async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}

/** Polls until `check` gives something. */
export async function until(what, check, seconds = 20) {
  const deadline = Date.now() + seconds * 1000;
  for (;;) {
    const value = await check();
    if (value) return value;
    assert.ok(Date.now() < deadline, `gave up waiting for ${what}`);
    await sleep(25);
  }
}

/** The ref of the one control in a reply that starts with `control`, such as `button "Save"`. */
export function refOf({ text }, control) {
  const page = text.slice(text.indexOf('<page'));
  const refs = [...page.matchAll(/\[(e\d+) /g)].filter(({ index, 0: start }) =>
    page.startsWith(control, index + start.length),
  );
  assert.ok(refs.length > 0, `no ${control} in:\n${text}`);
  return refs[0][1];
}

export function has(reply, ...wanted) {
  const text = reply.text ?? reply;
  for (const part of wanted) assert.ok(text.includes(part), `no ${JSON.stringify(part)} in:\n${text}`);
  return reply;
}

export function lacks(reply, ...unwanted) {
  const text = reply.text ?? reply;
  for (const part of unwanted) assert.ok(!text.includes(part), `${JSON.stringify(part)} is in:\n${text}`);
  return reply;
}

/** Every live process, with its parent and command line. */
export function processes() {
  return readdirSync('/proc').flatMap((pid) => {
    try {
      const stat = readFileSync(`/proc/${Number(pid)}/stat`, 'utf8')
        .split(') ')[1]
        .split(' ');
      const command = readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ').trim();
      return stat[0] === 'Z'
        ? []
        : { pid: Number(pid), parent: Number(stat[1]), command, cpuTicks: Number(stat[11]) + Number(stat[12]) };
    } catch {
      return [];
    }
  });
}

/** Summed, so pages that the processes share count once for each. */
export function residentMegabytes(pids, kind = 'VmRSS') {
  const kibibytes = (pid) =>
    Number(new RegExp(`${kind}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]);
  return pids.reduce((sum, pid) => sum + (kibibytes(pid) * 1024) / 1e6, 0);
}

export function descendantsOf(root, all = processes()) {
  return all.filter(({ parent }) => parent === root).flatMap((child) => [child, ...descendantsOf(child.pid, all)]);
}

/** A seeded generator of numbers from 0 up to 1. */
export function seededRandom(seed) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}
