#!/usr/bin/env node
// The npm package's command. It runs the binary of the optional dependency that npm chose for this platform.

const { spawn } = require('node:child_process');
const { constants } = require('node:os');

const dependency = `tabwarden-${process.platform}-${process.arch}`;

/**
 * @param {string} why
 * @returns {never}
 */
function fail(why) {
  console.error(`tabwarden: ${why}`);
  process.exit(69);
}

function findBinary() {
  if (!(dependency in require(`${__dirname}/package.json`).optionalDependencies))
    fail(`this package has no binary for ${process.platform} on ${process.arch}. Build Tabwarden from its source.`);
  try {
    return require.resolve(`${dependency}/tabwarden${process.platform === 'win32' ? '.exe' : ''}`);
  } catch {
    const libc = process.platform === 'linux' ? ' It needs glibc, which Alpine lacks.' : '';
    fail(`the package ${dependency} is missing. Install Tabwarden again, with --include=optional.${libc}`);
  }
}

const child = spawn(findBinary(), process.argv.slice(2), { stdio: 'inherit' });
for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP'])) {
  // On Windows the console tells the child itself, and `kill` would leave it no time to release its tab.
  process.on(signal, () => process.platform === 'win32' || child.kill(signal));
}
child.on('error', (error) => fail(error.message));
child.on('exit', (status, signal) => process.exit(signal ? 128 + constants.signals[signal] : status));
