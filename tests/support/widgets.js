import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkPages } from './pages.js';

/** Asserts what an expression comes to in the page itself. */
export async function holds(agent, expression, wanted) {
  const script = `(${expression}) === undefined ? 'unset' : JSON.stringify(${expression}) === ${JSON.stringify(JSON.stringify(wanted))} ? 'as' + 'wanted' : ${expression}`;
  const { text } = await agent.ok('eval', script);
  assert.ok(text.includes('aswanted'), `${expression} should be ${JSON.stringify(wanted)}: ${text}`);
}

/** As `checkPages`, with `eval` on, and a `note.txt` to upload. */
export function checkWidgets(t, checks) {
  return checkPages(t, checks, {
    async prepare({ warden }) {
      writeFileSync(join(warden.scratch, 'note.txt'), 'hello');
      await warden.ok('config', 'set', 'folders', warden.scratch);
      await warden.ok('config', 'set', 'eval', 'true');
    },
  });
}
