// The real binary, in a TABWARDEN_HOME of its own.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { defer, descendantsOf, processes, RESOLVER_RULES, ROOT, scratchDir, until } from './util.js';

export const BINARY =
  process.env.TABWARDEN_BINARY ?? join(ROOT, `target/debug/tabwarden${process.platform === 'win32' ? '.exe' : ''}`);

class Cli {
  constructor(env, flags, binary) {
    this.env = env;
    this.flags = flags;
    this.binary = binary;
  }

  /** The same command line for another agent, or with more in its environment. */
  as(agent, env = {}) {
    return new Cli({ ...this.env, ...env }, agent ? ['--agent', agent] : [], this.binary);
  }

  /** Gives the process, whose `done` resolves to its status and output. */
  start(args, input) {
    const child = spawn(this.binary, [...this.flags, ...args.map(String)], { env: this.env, cwd: this.env.TMPDIR });
    child.stdin.on('error', () => {}).end(input);
    const status = new Promise((resolve) => child.on('close', resolve));
    child.done = Promise.all([status, text(child.stdout), text(child.stderr)]).then(([status, stdout, stderr]) => ({
      status,
      stdout,
      stderr,
    }));
    return child;
  }

  async run(...args) {
    const { status, stdout, stderr } = await this.start(['--json', ...args]).done;
    assert.ok(stdout.startsWith('{'), `${args.join(' ')} printed: ${stdout}${stderr}`);
    return { ...JSON.parse(stdout), status };
  }

  async ok(...args) {
    const reply = await this.run(...args);
    assert.ok(reply.ok && reply.status === 0, `${args.join(' ').slice(0, 200)} failed: ${reply.text}`);
    return reply;
  }

  async fails(code, ...args) {
    const reply = await this.run(...args);
    assert.equal(reply.code, code, `${args.join(' ').slice(0, 200)} gave: ${reply.text}`);
    return reply;
  }

  async tab(name) {
    return (await this.ok('tabs')).tabs.find((tab) => tab.name === name);
  }
}

class Warden extends Cli {
  constructor(t, { home, env = {}, browserArgs = '', binary = BINARY }) {
    const scratch = scratchDir(t);
    const { DISPLAY: _, ...inherited } = process.env;
    const root = join(scratch, home ?? 'home');
    const TABWARDEN_BROWSER_ARGS = `'${RESOLVER_RULES}' --disable-gpu ${browserArgs}`;
    super({ ...inherited, TMPDIR: scratch, TABWARDEN_HOME: root, TABWARDEN_BROWSER_ARGS, ...env }, [], binary);
    Object.assign(this, { t, scratch, home: root });
    defer(t, async () => {
      await this.start(['quit']).done;
      const log = join(root, 'hub.log');
      assert.doesNotMatch(existsSync(log) ? readFileSync(log, 'utf8') : '', /panicked|could not read an event/);
    });
  }

  /** This home's own `hub` or `host` processes. */
  pids(role) {
    const isOurs = (pid) => {
      try {
        // An installed copy knows its home by where it is.
        if (readFileSync(`/proc/${pid}/cmdline`, 'utf8').startsWith(`${this.home}/`)) return true;
        return readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0').includes(`TABWARDEN_HOME=${this.home}`);
      } catch {
        return false;
      }
    };
    const runs = new RegExp(
      `^(${this.binary}|${this.home}/(bin|versions/[^/]+)/tabwarden) ${role === 'host' ? '(host|chrome-extension:.*)' : role}$`,
    );
    return processes().flatMap(({ pid, command }) => (runs.test(command) && isOurs(pid) ? pid : []));
  }

  /** The processes of the managed browsers whose command line fits. */
  browserPids(pattern) {
    const all = this.pids('hub').flatMap((hub) => descendantsOf(hub));
    return all.filter(({ command }) => command.includes('chrom') && pattern.test(command)).map(({ pid }) => pid);
  }

  async kill(role) {
    const isKilled = (pid) => {
      try {
        return process.kill(pid, 'SIGKILL');
      } catch (error) {
        // It has ended by itself meanwhile.
        if (error.code !== 'ESRCH') throw error;
        return false;
      }
    };
    const pid = await until(`a ${role} to kill`, () => this.pids(role).find(isKilled));
    await until(`the ${role} to die`, () => !this.pids(role).includes(pid));
  }

  async audit(...filters) {
    return (await this.as().ok('audit', ...filters)).records;
  }

  /** A client from the official SDK, whose `call` gives what the CLI's `run` gives. */
  async mcp(name = 'test-client', args = []) {
    // Imported only here, so that the rig, which has no use for it, needs no npm packages.
    const { Client } = await import('@modelcontextprotocol/sdk/client/index.js');
    const { StdioClientTransport } = await import('@modelcontextprotocol/sdk/client/stdio.js');
    const client = new Client({ name, version: '1.0.0' });
    await client.connect(new StdioClientTransport({ command: this.binary, args: ['mcp', ...args], env: this.env }));
    defer(this.t, () => client.close());
    client.call = async (verb, parameters = {}, options = {}) => {
      const result = await client.callTool({ name: `browser_${verb}`, arguments: parameters }, undefined, options);
      const { text } = result.content[0];
      const [lead] = text.split(':');
      return { ...result, text, ok: !result.isError, ...(result.isError ? { code: lead } : { tab: lead }) };
    };
    client.ok = async (verb, parameters) => {
      const reply = await client.call(verb, parameters);
      assert.ok(reply.ok, `${verb} failed: ${reply.text}`);
      return reply;
    };
    return client;
  }
}

export function startWarden(t, options = {}) {
  assert.ok(existsSync(options.binary ?? BINARY), 'build the binary first: cargo build');
  return new Warden(t, options);
}

/** For a test of `install`, which must find none of this machine's own agents or settings. It has these folders. */
export function withHomeFolder(t, ...folders) {
  const HOME = scratchDir(t);
  for (const folder of folders) mkdirSync(join(HOME, folder), { recursive: true });
  const unset = ['XDG_CONFIG_HOME', 'XDG_DATA_HOME', 'CLAUDE_CONFIG_DIR', 'CODEX_HOME', 'GEMINI_CLI_HOME'];
  const env = { HOME, PATH: join(HOME, 'bin'), ...Object.fromEntries(unset.map((name) => [name, ''])) };
  return { HOME, warden: startWarden(t, { home: "it's a home", env }) };
}
