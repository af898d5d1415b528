// Runs every test of this folder in one process, so that they share one browser.

import { readdirSync } from 'node:fs';
import { describe } from 'node:test';
// Before any suite, or the browser would end with the first one.
import './support/browser.js';

for (const name of readdirSync(new URL('.', import.meta.url)).filter((name) => name.endsWith('.test.js')))
  describe(name, () => import(`./${name}`));
