// Flows: saved from an agent's steps or taught by the owner, and run with no model.

import { test } from 'node:test';
import { ownerChecks } from './flows/owner.js';
import { runningChecks } from './flows/running.js';
import { savingChecks } from './flows/saving.js';
import { checkPages } from './support/pages.js';
import { withPanel } from './unattended/support.js';

test('an agent’s flows', (t) => checkPages(t, { ...savingChecks, ...runningChecks }));

test('the owner’s flows', (t) => checkPages(t, ownerChecks, { where: 'owner', prepare: withPanel }));
