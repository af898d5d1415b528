// gnome-keyring and `pass`, each with a bus, a home and keys that are the test's own.

import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stop } from './owner.js';
import { defer, scratchDir, until } from './util.js';

const SECRET_SERVICE = ['--dest=org.freedesktop.secrets', '/org/freedesktop/secrets'];
const LOGIN_KEYRING = 'array:objpath:/org/freedesktop/secrets/collection/login';

/** It starts no service by itself. */
async function startBus(t, dir) {
  const address = `unix:path=${join(dir, 'bus')}`;
  const rules =
    '<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>';
  writeFileSync(
    join(dir, 'bus.conf'),
    `<busconfig><type>session</type><listen>${address}</listen>${rules}</busconfig>`,
  );
  const bus = spawn('dbus-daemon', ['--nofork', '--print-address', `--config-file=${join(dir, 'bus.conf')}`], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  defer(t, () => stop(bus));
  await once(bus.stdout, 'data');
  return address;
}

/** `env` is for the hub. */
export async function startSecretStores(t) {
  const dir = scratchDir(t);
  const bin = join(dir, 'bin');
  const env = {
    DBUS_SESSION_BUS_ADDRESS: await startBus(t, dir),
    GNUPGHOME: join(dir, 'gnupg'),
    PASSWORD_STORE_DIR: join(dir, 'pass'),
    PATH: `${bin}:${process.env.PATH}`,
  };
  for (const folder of [env.GNUPGHOME, bin]) mkdirSync(folder, { mode: 0o700 });
  const own = { ...env, HOME: dir, XDG_RUNTIME_DIR: dir };
  const run = (program, args, input = '') =>
    execFileSync(program, args, { env: own, input, stdio: 'pipe', encoding: 'utf8' });
  const ask = (method, ...args) =>
    run('dbus-send', [
      '--session',
      '--print-reply',
      ...SECRET_SERVICE,
      `org.freedesktop.Secret.Service.${method}`,
      ...args,
    ]);

  const keyring = spawn('gnome-keyring-daemon', ['--foreground', '--unlock', '--components=secrets'], {
    env: own,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  defer(t, () => stop(keyring));
  keyring.stdin.end('the keyring’s own password');
  await until('the keyring', async () => {
    try {
      return ask('ReadAlias', 'string:default').includes('login');
    } catch {
      return false;
    }
  });

  defer(t, () => run('gpgconf', ['--kill', 'all']));
  run('gpg', [
    '--batch',
    '--passphrase',
    '',
    '--quick-generate-key',
    'owner@own.test',
    'future-default',
    'default',
    'never',
  ]);
  run('pass', ['init', 'owner@own.test']);
  return {
    env,
    lockKeyring: () => ask('Lock', LOGIN_KEYRING),
    addToPass: (name, lines) => run('pass', ['insert', '--multiline', name], lines),
    /** For a password manager that needs an account. */
    standIn: (program, script) => writeFileSync(join(bin, program), `#!/bin/sh\n${script}\n`, { mode: 0o755 }),
  };
}
