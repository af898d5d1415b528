// @ts-check
// Each product as its own instructions set it up, and pointed at the run's Chromium.

import { execFileSync } from 'node:child_process';
import { chmodSync, copyFileSync, cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../../tests/support/util.js';

const MODULES = join(ROOT, 'bench/peers/node_modules');

/**
 * @typedef {object} Setup
 * @property {string[]} line what its command runs
 * @property {Record<string, string>} env
 * @property {string} skill
 *
 * @typedef {object} Product
 * @property {string} command
 * @property {string[]} quit the arguments that close its browsers
 * @property {(dir: string, browser: string) => Setup} setUp
 */

/** @type {Record<string, Product>} */
export const PRODUCTS = {
  tabwarden: {
    command: 'tabwarden',
    quit: ['quit'],
    setUp(dir, browser) {
      // A copy, so that a build during the run changes nothing.
      const binary = join(dir, 'product/tabwarden');
      copyFileSync(process.env.TABWARDEN_BINARY ?? '', binary);
      const env = { TABWARDEN_HOME: join(dir, 'product/home'), TABWARDEN_BROWSER: browser };
      // The others may upload from their working folder as they come. Here that is the owner's to allow.
      execFileSync(binary, ['config', 'set', 'folders', join(dir, 'work')], { env });
      execFileSync(binary, ['quit'], { env });
      return { line: [binary], env, skill: execFileSync(binary, ['skill'], { env, encoding: 'utf8' }) };
    },
  },

  playwright: {
    command: 'playwright-cli',
    quit: ['close-all'],
    setUp(dir, browser) {
      const skill = join(MODULES, '@playwright/cli/skills/playwright-cli');
      // The skill links to these by relative paths.
      cpSync(join(skill, 'references'), join(dir, 'work/references'), { recursive: true });
      return {
        line: [process.execPath, join(MODULES, '@playwright/cli/playwright-cli.js')],
        env: { PLAYWRIGHT_MCP_EXECUTABLE_PATH: browser, NO_UPDATE_NOTIFIER: '1' },
        skill: readFileSync(join(skill, 'SKILL.md'), 'utf8'),
      };
    },
  },

  'agent-browser': {
    command: 'agent-browser',
    quit: ['close', '--all'],
    setUp(_, browser) {
      // Its install script would have set the mode, and linked the command to this binary.
      const binary = join(MODULES, `agent-browser/bin/agent-browser-${process.platform}-${process.arch}`);
      chmodSync(binary, 0o755);
      return {
        line: [binary],
        env: { AGENT_BROWSER_EXECUTABLE_PATH: browser, AGENT_BROWSER_NO_VERSION_CHECK: '1' },
        // The skill that it installs only tells the agent to load this one.
        skill: readFileSync(join(MODULES, 'agent-browser/skill-data/core/SKILL.md'), 'utf8'),
      };
    },
  },
};
