// The network rules by which Chrome itself blocks denied sites.

import { warn } from './to-core.js';

/** @import { BlockCondition, ReplaceBlockRules } from '../shared/core-types.js' */

/** Changes are made in turn. */
let lastChange = Promise.resolve();

/** @param {BlockCondition[]} conditions */
async function setRules(conditions) {
  const removeRuleIds = (await chrome.declarativeNetRequest.getSessionRules()).map(({ id }) => id);
  /** @type {chrome.declarativeNetRequest.Rule[]} */
  const addRules = conditions.map((condition, index) => ({ id: index + 1, action: { type: 'block' }, condition }));
  await chrome.declarativeNetRequest.updateSessionRules({ removeRuleIds, addRules });
}

/** @param {ReplaceBlockRules} params */
export function replaceBlockRules({ conditions }) {
  lastChange = lastChange
    .then(() => setRules(conditions))
    .catch((error) => warn(`Chrome refused the deny list's network rules: ${error}`));
}

export function awaitBlockRules() {
  return lastChange;
}
