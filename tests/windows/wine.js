// A Windows of the tests' own, with the .exe in it.

import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { basename, join } from 'node:path';
import { defer, processes, ROOT } from '../support/util.js';
import { startWarden } from '../support/warden.js';

export const EXE = 'C:\\Downloads\\tabwarden.exe';
export const STAND_IN = 'C:\\Downloads\\stand-in.exe';
export const USER = `C:\\users\\${userInfo().username}`;
export const LOCAL = `${USER}\\AppData\\Local`;
const PATIENCE_MS = 300_000;

const prefix = realpathSync(mkdtempSync(join(tmpdir(), 'tw-wine-')));
const ENV = {
  PATH: process.env.PATH,
  HOME: prefix,
  TMPDIR: prefix,
  LANG: 'C.UTF-8',
  WINEPREFIX: prefix,
  WINEDEBUG: '-all',
  // Or Wine would download .NET and a browser engine, and add to the desktop's menus.
  WINEDLLOVERRIDES: 'mscoree,mshtml,winemenubuilder.exe=',
};

/** The Linux path of a Windows one. */
export const outside = (path) => join(prefix, 'drive_c', path.slice(3).replaceAll('\\', '/'));

export function write(path, content) {
  mkdirSync(join(outside(path), '..'), { recursive: true });
  writeFileSync(outside(path), content);
}

export const read = (path) => readFileSync(outside(path), 'utf8');

export function startWindows() {
  assert.ok(process.env.TABWARDEN_EXE, 'run scripts/check-windows');
  const run = (program, ...args) => execFileSync(program, args, { env: ENV, stdio: 'ignore', timeout: PATIENCE_MS });
  run('wineserver', '-p');
  run('wine', 'wineboot', '--init');
  mkdirSync(outside('C:\\Downloads'));
  run('x86_64-w64-mingw32-strip', process.env.TABWARDEN_EXE, '-o', outside(EXE));
  const compile = (source, to, ...flags) =>
    run('x86_64-w64-mingw32-gcc', join(ROOT, 'tests/windows', source), '-o', outside(to), ...flags);
  compile('stand-in.c', STAND_IN);
  compile('prng.c', 'C:\\windows\\system32\\bcryptprimitives.dll', '-shared');
}

/** Ends the processes of this Windows alone. */
export function stopWindows() {
  for (const flag of ['--kill', '--wait']) spawnSync('wineserver', [flag], { env: ENV, timeout: PATIENCE_MS });
  rmSync(prefix, { recursive: true, force: true, maxRetries: 10 });
}

/** Whether a process of this Windows has such a command line. */
export function isRunning(pattern) {
  const isOurs = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0').includes(`WINEPREFIX=${prefix}`);
    } catch {
      return false;
    }
  };
  return processes().some(({ pid, command }) => pattern.test(command) && isOurs(pid));
}

export function reg(...args) {
  const options = { env: ENV, encoding: 'utf8', stdio: ['ignore', 'pipe', 'ignore'], timeout: PATIENCE_MS };
  return spawnSync('wine', ['reg', ...args], options).stdout;
}

/** The manifest that a browser with this key finds. */
export function manifestOf(vendor) {
  const key = `HKCU\\Software\\${vendor}\\NativeMessagingHosts\\com.tabwarden.host`;
  const file = join(prefix, 'key.reg');
  rmSync(file, { force: true });
  // What `reg query` prints is not Unicode.
  reg('export', key, `Z:${file}`, '/y');
  const path = existsSync(file) && /^@=(".*")/m.exec(readFileSync(file, 'utf16le'))?.[1];
  return path ? JSON.parse(read(JSON.parse(path))) : null;
}

/** A Linux program that runs this under Wine. A hub would keep a pipe for its errors open. */
export function script(dir, name, command, env = {}) {
  const assignments = Object.entries({ ...ENV, ...env }).map(([name, value]) => `${name}='${value}'`);
  writeFileSync(join(dir, name), `#!/bin/sh\n${assignments.join(' ')} exec wine ${command} 2>/dev/null\n`, {
    mode: 0o755,
  });
  return join(dir, name);
}

/** The .exe, with a home of its own. `through` gives the same for another program. */
export function startExe(t) {
  const dir = mkdtempSync(join(prefix, 'test-'));
  const home = `C:\\Homes\\José & co ${basename(dir)}`;
  defer(t, () => {
    for (const key of ['Google', 'Microsoft\\Edge', 'Policies']) reg('delete', `HKCU\\Software\\${key}`, '/f');
  });
  const binary = script(dir, 'tabwarden', `'${EXE}' "$@"`);
  // A variable that is undefined isn't passed on.
  const unset = Object.fromEntries(Object.keys(process.env).map((name) => [name, undefined]));
  const warden = startWarden(t, { binary, env: { ...unset, ...ENV, TABWARDEN_HOME: home, TMPDIR: dir } });
  let scripts = 0;
  const through = (command, env) => Object.assign(warden.as('', env), { binary: script(dir, `${++scripts}`, command) });
  return { warden, home, dir, through };
}
