// @ts-check
// The applications, and their tasks in the order in which they are numbered.

import { datasette } from './apps/datasette.js';
import { django } from './apps/django.js';
import { mediawiki } from './apps/mediawiki.js';
import { mlflow } from './apps/mlflow.js';
import { roundcube } from './apps/roundcube.js';
import { Site } from './site.js';

export const APPLICATIONS = [mediawiki, roundcube, django, datasette, mlflow];

export const TASKS = APPLICATIONS.flatMap((application) =>
  application.tasks.map((task) => ({ ...task, application })),
).map((task, index) => ({ ...task, number: index + 1 }));

/** @param {string} dir @param {import('./run.js').Run} run @param {import('./site.js').Application} application */
export const siteOf = (dir, run, { name }) => new Site(dir, name, run.ports[name] ?? []);
