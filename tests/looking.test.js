// Looking closer: tables, requests, the console, devices, pictures, PDFs and a page's own tools, with `eval` off.

import { test } from 'node:test';
import { certificateChecks } from './looking/certificates.js';
import { consoleChecks } from './looking/console.js';
import { deviceChecks } from './looking/devices.js';
import { jobs } from './looking/jobs.js';
import { networkChecks } from './looking/network.js';
import { pdfChecks } from './looking/pdfs.js';
import { tableChecks } from './looking/tables.js';
import { toolChecks } from './looking/tools.js';
import { checkPages } from './support/pages.js';

test('looking closer', (t) =>
  checkPages(t, {
    ...tableChecks,
    ...networkChecks,
    ...consoleChecks,
    ...deviceChecks,
    ...pdfChecks,
    ...toolChecks,
    ...certificateChecks,
    ...jobs,
  }));
