// Secrets that the owner adds for their own Chrome, in each kind of store.

import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ADMIN, startDjango } from '../support/django.js';
import { has, lacks, until } from '../support/util.js';
import { addSecretAsOwner, codesSince, questionsOf, SEED, submitSecretForm } from './support.js';

const HOST = 'mail.localhost';
const FIELD =
  '<input type="password" aria-label="Password" onchange="document.body.append(`It is ` + value); fetch(`/filled?` + encodeURIComponent(value))">';
const lastFilled = (site) => site.hits('/filled').at(-1)?.query.keys().next().value;

function filesWith(folder, pattern) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files
    .map((file) => join(file.parentPath ?? file.path, file.name))
    .filter((path) => pattern.test(readFileSync(path, 'latin1')));
}

export const storeChecks = {
  async "an agent logs in to Django's admin with a password from the keychain and a code from pass"(world) {
    const { agent, warden, owner, stores, t } = world;
    const url = await startDjango(t, SEED.bytes.toString('hex'));
    stores.addToPass('web/admin', `an old password\notpauth://totp/Admin:admin?secret=${SEED.base32}\n`);
    await addSecretAsOwner(owner, {
      name: 'admin',
      origins: url,
      user: ADMIN.name,
      store: 'keychain',
      value: ADMIN.password,
    });
    await addSecretAsOwner(owner, {
      name: 'admin-code',
      origins: url,
      kind: 'totp',
      store: 'pass',
      value: 'web/admin',
    });

    const began = Date.now();
    const steps = [
      `open ${url}`,
      'type Username admin',
      'type Password --secret admin --submit',
      'type css=[name=otp_token] --secret admin-code --submit',
    ];
    const replies = [
      await agent.ok('secrets'),
      has(await agent.ok('do', ...steps), 'Site administration'),
      await agent.ok('network'),
    ];
    replies.push(has(await agent.ok('network', /(r\d+) POST/.exec(replies[2].text)[1]), 'username=admin'));

    const codes = codesSince(began).map((code) => `(?<![\\w.])${code}(?!\\w)`);
    const either = new RegExp([ADMIN.password, btoa(ADMIN.password).slice(0, 16), SEED.base32, ...codes].join('|'));
    const stored = await owner.chrome(() => Promise.all([chrome.storage.local.get(), chrome.storage.session.get()]));
    assert.doesNotMatch(JSON.stringify([replies, stored, await warden.audit()]), either);
    assert.deepEqual(filesWith(warden.home, either), []);
    assert.deepEqual(filesWith(join(owner.dir, 'Default/Local Extension Settings'), either), []);
  },

  async 'a secret is for the agents that it names, may ask, and stays masked when the worker restarts'(world) {
    const { agent, show, site, owner, panel, warden } = world;
    const fields = {
      name: 'mail',
      origins: site.url('', HOST),
      agents: agent.flags[1],
      asks: true,
      value: 'open-sesame-77',
    };
    await addSecretAsOwner(owner, fields);
    lacks(await warden.as('stranger').ok('secrets'), 'mail');
    await show(FIELD, HOST);
    for (const [answer, code] of [
      ['Deny', 'denied'],
      ['Allow once', undefined],
    ]) {
      const call = agent.run('type', 'Password', '--secret', 'mail');
      await panel.shows('wants to use the secret “mail”');
      await panel.press(answer);
      assert.equal((await call).code, code);
      assert.equal(lastFilled(site), code ? undefined : fields.value);
      await until('the card to go', async () => (await questionsOf(panel)) === 0);
    }
    await owner.killWorker();
    has(await agent.ok('snapshot'), 'It is ***');
    await agent.ok('close');
    await owner.killWorker();
    has(await show(`${FIELD} It was ${fields.value}`, HOST), 'It was ***');

    await owner.optionsPage.press('Edit: mail');
    await submitSecretForm(owner, { origins: 'http://mail.test' }, 'Save changes');
    await owner.optionsPage.shows('must use https');
    await submitSecretForm(owner, { origins: 'mail.test' }, 'Save changes');
    await until('the change', async () => (await agent.ok('secrets')).text.includes('https://mail.test'));
    await agent.fails('denied', 'type', 'Password', '--secret', 'mail');
    has(await warden.fails('denied', 'secret', 'rm', 'mail', '--profile', owner.profile), "owner's own Chrome");
    await owner.optionsPage.press('Remove: mail');
    await owner.optionsPage.press('Remove for good: mail');
    await until('it to go', async () => !(await agent.ok('secrets')).text.includes('mail'));
  },

  async "1Password's and Bitwarden's programs get fixed arguments"({ agent, show, site, owner, stores }) {
    for (const [store, program, value, expected] of [
      ['one_password', 'op', '"op://Home/My $(mail)/password"', '<read><--no-newline><op://Home/My $(mail)/password>'],
      ['bitwarden', 'bw', 'Mail; exit', '<--nointeraction><get><password><Mail; exit>'],
    ]) {
      stores.standIn(program, 'printf "<%s>" "$@"');
      await addSecretAsOwner(owner, { name: program, origins: site.url('', HOST), store, value });
      await show(FIELD, HOST);
      await agent.ok('type', 'Password', '--secret', program);
      assert.equal(lastFilled(site), expected);
    }
  },

  async 'a locked store or a missing entry is named, and nothing is typed'({ agent, show, site, owner, stores }) {
    const origins = site.url('', HOST);
    await addSecretAsOwner(owner, { name: 'locked', origins, store: 'keychain', value: 'never-typed-1' });
    await addSecretAsOwner(owner, { name: 'gone', origins, store: 'pass', value: 'web/gone' });
    stores.lockKeyring();
    stores.standIn('bw', 'echo "Vault is locked." >&2; exit 1');
    await show(FIELD, HOST);
    const before = site.hits('/filled').length;
    for (const [name, why] of [
      ['locked', 'keychain is locked'],
      ['gone', 'not in the password store'],
      ['bw', 'Vault is locked'],
    ])
      has(await agent.fails('unavailable', 'type', 'Password', '--secret', name), why);
    assert.equal(site.hits('/filled').length, before);
  },
};
