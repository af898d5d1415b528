// @ts-check
// What an application's file describes, and the tools with which it sets up and inspects its copy in a run.

import { execFile } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { dirname, join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { ROOT } from '../../tests/support/util.js';
import { startDetached } from './processes.js';

/**
 * @typedef {object} Task
 * @property {string} name
 * @property {string} text
 * @property {(site: Site) => unknown} [done] for a change: whether the application's state shows it
 * @property {(site: Site) => string | number | Promise<string | number>} [answer] for a question: the right answer
 *
 * @typedef {object} Application
 * @property {string} name
 * @property {string} title
 * @property {(site: Site) => string} access its address and login, for the brief
 * @property {(site: Site) => Promise<string>} start seeds and starts it, and gives its version
 * @property {Task[]} tasks
 */

export const DEBIAN = join(ROOT, '.tools/trial/debian');
export const PYTHON = join(ROOT, '.tools/trial/python/bin/python');
export const PASSWORD = 'correct-horse-9';

export class Site {
  /** @param {string} runDir @param {string} name @param {number[]} ports the web server's, and a spare one */
  constructor(runDir, name, [port = 0, sparePort = 0]) {
    this.runDir = runDir;
    this.dir = join(runDir, 'apps', name);
    this.port = port;
    this.sparePort = sparePort;
    this.url = `http://127.0.0.1:${port}`;
  }

  /** @param {string} name @param {string | Buffer} content */
  write(name, content) {
    const file = join(this.dir, name);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content);
    return file;
  }

  /** @param {object} env */
  #options(env) {
    return { cwd: this.dir, env: { PATH: process.env.PATH, HOME: this.dir, LANG: 'C.UTF-8', TZ: 'UTC', ...env } };
  }

  /** @param {string[]} line */
  async run([command = '', ...args], env = {}) {
    return (await promisify(execFile)(command, args, this.#options(env))).stdout.trim();
  }

  /** Starts a server, and waits until it listens. @param {string[]} line */
  async serve(line, env = {}, port = this.port) {
    startDetached(this.runDir, line, this.#options(env));
    for (const deadline = Date.now() + 180_000; !(await listens(port)); await sleep(200)) {
      if (Date.now() > deadline) throw new Error(`a server did not start: see ${join(this.dir, 'server.log')}`);
    }
  }

  /** @param {string} documentRoot @param {object} env @param {string[]} settings */
  servePhp(documentRoot, env, settings = []) {
    const flags = ['opcache.enable_cli=1', ...settings].flatMap((setting) => ['-d', setting]);
    const line = ['php', ...flags, '-S', `127.0.0.1:${this.port}`, '-t', documentRoot];
    return this.serve(line, { PHP_CLI_SERVER_WORKERS: '4', ...env });
  }

  /** @param {string} name a Python package */
  versionOf(name) {
    return this.run([PYTHON, '-c', `from importlib.metadata import version; print(version("${name}"))`]);
  }

  /** @param {string} file @param {string} sql @returns {Record<string, any>[]} */
  query(file, sql) {
    const database = new DatabaseSync(join(this.dir, file), { readOnly: true, timeout: 5000 });
    try {
      return database.prepare(sql).all();
    } finally {
      database.close();
    }
  }

  /** Runs a statement once for each row of values. @param {string} file @param {string} sql @param {(string | number)[][]} rows */
  insert(file, sql, rows) {
    const database = new DatabaseSync(join(this.dir, file), { timeout: 5000 });
    try {
      for (const row of rows) database.prepare(sql).run(...row);
    } finally {
      database.close();
    }
  }
}

/** @param {number} port @returns {Promise<boolean>} */
function listens(port) {
  return new Promise((resolve) => {
    const socket = connect(port, '127.0.0.1', () => resolve(Boolean(socket.end())));
    socket.on('error', () => resolve(false)).resume();
  });
}
