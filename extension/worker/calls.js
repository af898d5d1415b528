// What the core may call: Chrome's own APIs, and helpers for mechanics that take several of them.

import * as image from './image.js';
import * as marks from './marks.js';
import * as reader from './reader.js';
import * as sandbox from './sandbox.js';
import * as session from './session-storage.js';
import { pushes as ui } from './ui.js';
import * as windows from './windows.js';

const MANAGED_VIEWPORT = { width: 1280, height: 800 };

let rulesSet = Promise.resolve();

const rules = {
  /** @param {chrome.declarativeNetRequest.Rule[]} addRules */
  replace(addRules) {
    rulesSet = rulesSet.catch(console.error).then(async () => {
      const removeRuleIds = (await chrome.declarativeNetRequest.getSessionRules()).map(({ id }) => id);
      await chrome.declarativeNetRequest.updateSessionRules({ removeRuleIds, addRules });
    });
    return rulesSet;
  },
  /** Resolves once Chrome enforces the rules last asked for. */
  settled: () => rulesSet,
};

const self = {
  /** Sets up a managed browser. */
  furnish: () => windows.sizeViewport(MANAGED_VIEWPORT),

  /** Loads the newer files that the hub has put in this extension's folder. */
  async update() {
    await chrome.storage.local.set({ carried: { at: Date.now(), session: await chrome.storage.session.get(null) } });
    chrome.runtime.reload();
  },
};

/**
 * @param {string} name such as `tabs.get` or `image.fit`
 * @param {unknown[]} parameters
 */
export async function callChrome(name, parameters) {
  const path = name.split('.');
  const method = path.pop() ?? '';
  /** @type {Record<string, any>} */
  const helpers = { image, marks, reader, rules, sandbox, self, 'storage.session': session, ui, windows };
  const owner = helpers[path.join('.')] ?? path.reduce((/** @type {any} */ api, part) => api[part], chrome);
  return owner[method](...parameters);
}
