// Real agents' command lines, from tests/agents/, with no network, no model key and no one's settings.

import { execFile, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { ROOT } from './util.js';

const PROGRAMS = {
  claude: '@anthropic-ai/claude-code/cli-wrapper.cjs',
  codex: '@openai/codex/bin/codex.js',
  gemini: '@google/gemini-cli/bundle/gemini.js',
  mcpb: '@anthropic-ai/mcpb/dist/cli/cli.js',
};

const DEAD_PROXY = 'http://127.0.0.1:9';
const QUIET = {
  ...Object.fromEntries(['HTTP_PROXY', 'HTTPS_PROXY', 'ALL_PROXY'].map((name) => [name, DEAD_PROXY])),
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  DISABLE_AUTOUPDATER: '1',
  DISABLE_TELEMETRY: '1',
};

/** Codex and Gemini CLI take these only from their settings. */
export const QUIET_SETTINGS = {
  '.codex/config.toml': 'check_for_update_on_startup = false\n\n[analytics]\nenabled = false\n',
  '.gemini/settings.json': JSON.stringify({
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    privacy: { usageStatisticsEnabled: false },
    // It starts no server in a folder that is not trusted.
    security: { folderTrust: { enabled: false } },
  }),
};

// A container may forbid namespaces, and there the proxy has to do.
const UNSHARE = ['/usr/bin/unshare', '--map-root-user', '--net'];
const OFFLINE = spawnSync(UNSHARE[0], [...UNSHARE.slice(1), 'true']).status === 0 ? UNSHARE : [];

/** Gives all that it printed, and throws if it fails. */
export async function runAgent({ HOME, PATH, TABWARDEN_HOME }, name, ...args) {
  const [program, ...rest] = [...OFFLINE, process.execPath, join(ROOT, 'tests/agents/node_modules', PROGRAMS[name])];
  const env = { HOME, PATH, TABWARDEN_HOME, TMPDIR: HOME, ...QUIET };
  const running = promisify(execFile)(program, [...rest, ...args], { env, cwd: HOME });
  running.child.stdin.end();
  const { stdout, stderr } = await running;
  return stdout + stderr;
}
