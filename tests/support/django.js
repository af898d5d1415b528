// Django's admin, as installed from PyPI, with one superuser.

import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { stop } from './owner.js';
import { defer, ROOT, scratchDir, until } from './util.js';

export const PYTHON_PACKAGES = join(ROOT, '.tools/python');
export const ADMIN = { name: 'admin', password: 'correct-horse-9' };

export async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}

export async function startDjango(t) {
  const options = {
    cwd: scratchDir(t),
    env: { ...process.env, PYTHONPATH: PYTHON_PACKAGES, DJANGO_SUPERUSER_PASSWORD: ADMIN.password },
  };
  const python = (...args) => execFileSync('python3', args, options);
  python('-m', 'django', 'startproject', 'demo', '.');
  python('manage.py', 'migrate');
  python('manage.py', 'createsuperuser', '--noinput', '--username', ADMIN.name, '--email', 'admin@site.test');
  const address = `127.0.0.1:${await freePort()}`;
  const server = spawn('python3', ['manage.py', 'runserver', '--noreload', address], { ...options, stdio: 'ignore' });
  defer(t, () => stop(server));
  const url = `http://${address}/admin/`;
  await until('Django', () => fetch(url).catch(() => false));
  return url;
}
