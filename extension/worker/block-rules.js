// The network rules by which Chrome itself blocks denied sites, and the pause of its preloading.

import { warn } from './to-core.js';

/** @import { BlockCondition, ReplaceBlockRules } from '../shared/core-types.js' */

/** Changes are made in turn. @type {Promise<unknown>} */
let lastChange = Promise.resolve();

/** @param {BlockCondition[]} conditions */
async function setRules(conditions) {
  const removeRuleIds = (await chrome.declarativeNetRequest.getSessionRules()).map(({ id }) => id);
  /** @type {chrome.declarativeNetRequest.Rule[]} */
  const addRules = conditions.map((condition, index) => ({ id: index + 1, action: { type: 'block' }, condition }));
  await chrome.declarativeNetRequest.updateSessionRules({ removeRuleIds, addRules });
}

/** @param {ReplaceBlockRules} params */
export function replaceBlockRules({ conditions, stopPreloading }) {
  const preloading = chrome.privacy.network.networkPredictionEnabled;
  const setPreloading = () => (stopPreloading ? preloading.set({ value: false }) : preloading.clear({}));
  lastChange = lastChange
    .then(() => Promise.all([setRules(conditions), setPreloading()]))
    .catch((error) => warn(`Chrome refused the deny list's network rules: ${error}`));
}

export function awaitBlockRules() {
  return lastChange.then(() => null);
}
