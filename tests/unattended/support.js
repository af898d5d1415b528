import assert from 'node:assert/strict';
import { createHmac } from 'node:crypto';
import { openSidePanel } from '../support/hands.js';
import { until } from '../support/util.js';

/** The seed of RFC 6238's examples. */
export const SEED = { base32: 'GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ', bytes: Buffer.from('12345678901234567890') };

/** The codes of that seed from `sinceMs` until just after now. */
export function codesSince(sinceMs) {
  const first = Math.floor(sinceMs / 30_000);
  return Array.from({ length: Math.floor(Date.now() / 30_000) - first + 2 }, (_, index) => {
    const counter = Buffer.alloc(8);
    counter.writeBigUInt64BE(BigInt(first + index));
    const digest = createHmac('sha1', SEED.bytes).update(counter).digest();
    return `${(digest.readUInt32BE(digest[19] & 15) & 0x7fffffff) % 1e6}`.padStart(6, '0');
  });
}

export async function withPanel(world) {
  Object.assign(world, await openSidePanel(world.owner));
}

/** By the command line, in the managed profile `default`. */
export async function addSecret(warden, name, value, origin, ...flags) {
  const store = flags.includes('--store') ? [] : ['--store', 'file'];
  const { status, stdout, stderr } = await warden.start(
    ['secret', 'add', name, '--origin', origin, ...store, ...flags],
    `${value}\n`,
  ).done;
  assert.equal(status, 0, stdout + stderr);
}

/** Fills in the options page's form, for the owner's own Chrome, and presses its button. */
export async function submitSecretForm(owner, fields, button = 'Add secret') {
  await owner.chrome((fields) => {
    const picker = document.getElementById('profile');
    Object.assign(picker, { value: '' }).dispatchEvent(new Event('change'));
    for (const [name, value] of Object.entries(fields)) {
      const field = document.getElementById('secretForm').elements.namedItem(name);
      Object.assign(field, field.type === 'checkbox' ? { checked: value } : { value }).dispatchEvent(
        new Event('change'),
      );
    }
  }, fields);
  await owner.optionsPage.press(button);
}

export async function addSecretAsOwner(owner, fields) {
  await submitSecretForm(owner, { store: 'file', ...fields });
  const listed = () =>
    owner.chrome(() => [...document.querySelectorAll('#secrets strong')].map((it) => it.textContent));
  await until(`the secret ${fields.name}`, async () => (await listed()).includes(fields.name));
}

/** Asks for a pass, which the owner approves as it is. */
export async function getPass(agent, panel, ...args) {
  const reply = agent.ok('pass', 'For a test', ...args);
  await panel.press('Approve', `${agent.flags[1]} asks for a pass`);
  return reply;
}

export const questionsOf = (panel) => panel.eval(() => document.querySelectorAll('.need').length);
