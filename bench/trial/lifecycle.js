// @ts-check
// Starts and stops a run: its folder, the applications, and the shell in which the agent finds the product.

import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { removeFolder } from '../../tests/support/util.js';
import { brief } from './brief.js';
import { endRecorded, recordOf } from './processes.js';
import { PRODUCTS } from './products.js';
import { Refusal, readRun } from './run.js';
import { APPLICATIONS, siteOf, TASKS } from './tasks.js';

const BROWSER_FLAGS = [
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-gpu',
  ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
];

/** @param {string[]} words */
const quote = (...words) => words.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(' ');

/** @param {string} file @param {string[]} lines */
function writeScript(file, ...lines) {
  writeFileSync(file, ['#!/bin/sh', ...lines, ''].join('\n'), { mode: 0o755 });
  return file;
}

/** @param {string} dir @param {import('./run.js').Run} run */
const saveRun = (dir, run) => writeFileSync(join(dir, 'run.json'), JSON.stringify(run, null, 2));

/** Two for each application. All are held at once, so that no two are the same. */
async function freePorts() {
  const probes = APPLICATIONS.flatMap(() => [0, 0].map((port) => createServer().listen(port, '127.0.0.1')));
  await Promise.all(probes.map((probe) => once(probe, 'listening')));
  const ports = probes.map((probe) => /** @type {import('node:net').AddressInfo} */ (probe.address()).port);
  await Promise.all(probes.map((probe) => once(probe.close(), 'close')));
  return Object.fromEntries(APPLICATIONS.map(({ name }) => [name, ports.splice(0, 2)]));
}

/** Every product gets the same flags this way, and the browser and its daemon get recorded. @param {string} dir */
function writeBrowser(dir) {
  const name = quote(process.env.TABWARDEN_BROWSER ?? 'chromium');
  const chromium = execFileSync('sh', ['-c', `command -v ${name}`], { encoding: 'utf8' }).trim();
  const record = quote(recordOf(dir));
  return writeScript(
    join(dir, 'product/chromium'),
    `cat /proc/$$/stat >>${record}`,
    `if grep -qszxF ${quote(`TRIAL_RUN=${dir}`)} /proc/$PPID/environ; then cat /proc/$PPID/stat >>${record}; fi`,
    `exec ${quote(chromium, ...BROWSER_FLAGS)} "$@"`,
  );
}

/** @param {string} dir @param {string} command @param {string[]} line */
function writeCommands(dir, command, line) {
  writeScript(join(dir, 'bin', command), `echo >>${quote(join(dir, 'commands'))}`, `exec ${quote(...line)} "$@"`);
  const questions = TASKS.flatMap(({ answer, number }) => (answer ? number : [])).join('|');
  writeScript(
    join(dir, 'bin/answer'),
    `case $1 in ${questions}) ;; *) echo 'usage: answer ${questions} TEXT' >&2; exit 64 ;; esac`,
    'number=$1; shift',
    `printf %s "$*" >${quote(join(dir, 'answers'))}/"$number"`,
  );
  writeScript(join(dir, 'sh'), `exec ${quote(process.execPath, join(import.meta.dirname, 'turn.js'), dir)} "$@"`);
}

/** Gives the brief. @param {string} name @param {string} dir */
export async function start(name, dir) {
  const product = Object.hasOwn(PRODUCTS, name) ? PRODUCTS[name] : undefined;
  if (!product) throw new Refusal(`PRODUCT is one of ${Object.keys(PRODUCTS).join(', ')}.`);
  if (existsSync(dir) && readdirSync(dir).length > 0) throw new Refusal(`${dir} is not empty. Each run needs its own.`);
  const folders = ['answers', 'bin', 'home', 'product', 'work', ...APPLICATIONS.map(({ name }) => `apps/${name}`)];
  for (const folder of folders) mkdirSync(join(dir, folder), { recursive: true });

  const browser = writeBrowser(dir);
  const { line, env, skill } = product.setUp(dir, browser);
  writeCommands(dir, product.command, line);
  const scratch = mkdtempSync(join(tmpdir(), 'trial-'));
  const PATH = [join(dir, 'bin'), dirname(process.execPath), '/usr/local/bin:/usr/bin:/bin'].join(':');
  const places = { PATH, HOME: join(dir, 'home'), TMPDIR: scratch, XDG_RUNTIME_DIR: scratch, TRIAL_RUN: dir };
  /** @type {import('./run.js').Run} */
  const run = {
    product: name,
    scratch,
    env: { ...places, LANG: 'C.UTF-8', ...env },
    ports: await freePorts(),
    versions: {},
  };
  saveRun(dir, run);

  /** @param {string[]} program */
  const versionOf = ([command = '', ...args]) =>
    /\d+(\.\d+)+/.exec(`${spawnSync(command, [...args, '--version'], { env: run.env }).stdout}`)?.[0] ?? '';
  // All settle first, so that a failure leaves none to start after the others were ended.
  const outcomes = await Promise.allSettled(APPLICATIONS.map((it) => it.start(siteOf(dir, run, it))));
  run.versions = { [name]: versionOf(line), chromium: versionOf([browser]) };
  for (const [index, outcome] of outcomes.entries()) {
    if (outcome.status === 'rejected') {
      await stop(dir);
      throw outcome.reason;
    }
    run.versions[APPLICATIONS[index]?.name ?? ''] = outcome.value;
  }
  saveRun(dir, run);

  const text = brief(dir, run, product.command, skill);
  writeFileSync(join(dir, 'brief.md'), text);
  return text;
}

/** @param {string} dir */
export async function stop(dir) {
  const run = readRun(dir);
  const product = PRODUCTS[run.product];
  if (product && !run.stopped) {
    const options = { cwd: join(dir, 'work'), env: run.env, timeout: 30_000 };
    spawnSync(join(dir, 'bin', product.command), product.quit, { ...options, stdio: 'ignore' });
  }
  await endRecorded(dir);
  await removeFolder(run.scratch);
  saveRun(dir, { ...run, stopped: true });
}
