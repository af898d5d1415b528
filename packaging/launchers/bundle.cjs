// The MCP bundle's server. A bundle's manifest can choose a binary by system, but not by processor.

const { spawn } = require('node:child_process');
const { accessSync, chmodSync, constants } = require('node:fs');
const { join } = require('node:path');

const file = process.platform === 'win32' ? 'tabwarden.exe' : 'tabwarden';
const binary = join(__dirname, `${process.platform}-${process.arch}`, file);
try {
  accessSync(binary, constants.X_OK);
} catch {
  // Claude Desktop unpacks a bundle without its modes.
  chmodSync(binary, 0o755);
}

// Piped, since in a client's built-in Node these streams need not be the process's own descriptors.
const child = spawn(binary, process.argv.slice(2), { windowsHide: true });
process.stdin.pipe(child.stdin).on('error', () => {});
child.stdout.pipe(process.stdout);
child.stderr.pipe(process.stderr);
child.on('close', (status) => process.exit(status ?? 1));
