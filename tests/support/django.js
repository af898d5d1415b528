// Django's admin, as installed from PyPI, with one superuser.

import { execFileSync, spawn } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { stop } from './owner.js';
import { defer, freePort, ROOT, scratchDir, until } from './util.js';

export const PYTHON_PACKAGES = join(ROOT, '.tools/python');
export const ADMIN = { name: 'admin', password: 'correct-horse-9' };

/** With `seed`, in hexadecimal, django-otp has the login ask for a one-time code too. */
export async function startDjango(t, seed) {
  const options = {
    cwd: scratchDir(t),
    env: { ...process.env, PYTHONPATH: PYTHON_PACKAGES, DJANGO_SUPERUSER_PASSWORD: ADMIN.password },
  };
  const python = (...args) => execFileSync('python3', args, options);
  python('-m', 'django', 'startproject', 'demo', '.');
  if (seed) {
    const extend = (file, ...lines) => appendFileSync(join(options.cwd, 'demo', file), `${lines.join('\n')}\n`);
    extend(
      'settings.py',
      'INSTALLED_APPS += ["django_otp", "django_otp.plugins.otp_totp"]',
      'MIDDLEWARE += ["django_otp.middleware.OTPMiddleware"]',
    );
    extend('urls.py', 'from django_otp.admin import OTPAdminSite', 'admin.site.__class__ = OTPAdminSite');
  }
  python('manage.py', 'migrate');
  python('manage.py', 'createsuperuser', '--noinput', '--username', ADMIN.name, '--email', 'admin@site.test');
  if (seed) python('manage.py', 'shell', '-c', `TOTPDevice.objects.create(user=User.objects.get(), key='${seed}')`);
  const address = `127.0.0.1:${await freePort()}`;
  const server = spawn('python3', ['manage.py', 'runserver', '--noreload', address], { ...options, stdio: 'ignore' });
  defer(t, () => stop(server));
  const url = `http://${address}/admin/`;
  await until('Django', () => fetch(url).catch(() => false));
  return url;
}
