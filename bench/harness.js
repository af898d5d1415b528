// @ts-check
// Lets a benchmark use the tests' helpers, and prints its tables.

import { setUp as setUpForTest } from '../tests/support/owner.js';

/** @typedef {{ after: (cleanup: () => unknown) => void }} Scope */
/** @typedef {Awaited<ReturnType<typeof import('../tests/support/site.js').startSite>>} Site */

/** The tests' helpers have no types. @type {(scope: Scope, where?: string) => Promise<{ site: Site, warden: any, owner: any }>} */
export const setUp = setUpForTest;

/**
 * Ends what the helpers have started once `work` is done, or on Ctrl+C.
 * @template T
 * @param {(scope: Scope) => Promise<T>} work
 */
export async function scoped(work) {
  /** @type {(() => unknown)[]} */
  const cleanups = [];
  const cleanUp = async () => {
    for (const cleanup of cleanups.splice(0)) await cleanup();
  };
  const interrupt = () => cleanUp().finally(() => process.exit(130));
  process.once('SIGINT', interrupt);
  try {
    return await work({ after: (cleanup) => cleanups.push(cleanup) });
  } finally {
    process.off('SIGINT', interrupt);
    await cleanUp();
  }
}

/** @param {string[]} cells */
export function tableRow(cells) {
  return `| ${cells.join(' | ')} |`;
}

/** @param {string[]} header @param {string[][]} rows */
export function markdownTable(header, rows) {
  return [header, header.map(() => '---'), ...rows].map(tableRow).join('\n');
}
