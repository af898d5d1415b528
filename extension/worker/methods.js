// What the core may call. wasm-core/src/chrome/worker.rs describes each method.

import { awaitBlockRules, replaceBlockRules } from './block-rules.js';
import { findHeldDownloads } from './downloads.js';
import { showFleet, showLesson, showOwnProfile } from './fleet.js';
import { fitImage } from './image.js';
import { groupTab, showStrip } from './marks.js';
import { finishCommand, openPanel, showToViewers } from './panels.js';
import { answerPicker, relayPickers } from './pickers.js';
import { ensureReader, injectReader, removeForeignFrames, tellReader } from './reader.js';
import { endScript, exchangeWithScript } from './sandbox.js';
import { reloadExtension } from './startup.js';
import { store } from './storage.js';
import { recordDeeds } from './teaching.js';
import {
  askToCloseTab,
  closeTab,
  getTab,
  keepInBackground,
  keepLoaded,
  openBlankTab,
  showTab,
  sizeViewport,
  undoActivation,
} from './windows.js';

/** @import { WorkerMethods } from '../shared/core-types.js' */
/** @import { Implementation } from '../shared/types.js' */

const CDP_VERSION = '1.3';

/** @type {Implementation<WorkerMethods>} */
const methods = {
  attachDebugger: ({ tabId }) => {
    keepLoaded(tabId, true);
    return chrome.debugger.attach({ tabId }, CDP_VERSION);
  },
  detachDebugger: ({ tabId }) => chrome.debugger.detach({ tabId }),
  sendCommand: ({ target, method, params }) => chrome.debugger.sendCommand(target, method, params),

  getTab: ({ tabId }) => getTab(tabId),
  openBlankTab,
  navigateTab: ({ tabId, url }) => chrome.tabs.update(tabId, { url }),
  closeTab: ({ tabId }) => closeTab(tabId),
  askToCloseTab: ({ tabId }) => askToCloseTab(tabId),
  leavePage: ({ tabId }) => chrome.tabs.update(tabId, { url: 'about:blank' }),
  showTab: ({ tabId }) => showTab(tabId),
  keepInBackground: ({ popupId, openerId }) => keepInBackground(popupId, openerId),
  undoActivation: ({ tabId }) => undoActivation(tabId),
  sizeViewport,

  injectReader: ({ tabId, frameId }) => injectReader(tabId, frameId),
  ensureReader: ({ tabId }) => ensureReader(tabId),
  removeForeignFrames: ({ tabId }) => removeForeignFrames(tabId),

  showStrip: ({ tabId, strip }) => showStrip(tabId, strip),
  groupTab: ({ tabId, group }) => {
    // It is the owner's alone again.
    if (!group) keepLoaded(tabId, false);
    return groupTab(tabId, group);
  },
  pointInTab: async ({ tabId, ...pointing }) => (await tellReader({ tabId }, 'point', pointing)) && !pointing.scroll,
  relayPickers,
  answerPicker,
  recordDeeds,
  replaceBlockRules,
  awaitBlockRules,
  findHeldDownloads,
  fitImage,

  startScript: ({ id, script }) => exchangeWithScript(id, { script }),
  answerScript: ({ id, answer }) => exchangeWithScript(id, { answer }),
  endScript: ({ id }) => endScript(id),

  store,
  reloadExtension,

  showOwnProfile,
  showFleet,
  showLesson,
  showToViewers,
  finishCommand,
  openPanel,
};

/** @param {string} name @param {any} params the core's types hold it to those of the method */
export async function callMethod(name, params) {
  if (!Object.hasOwn(methods, name)) throw new Error(`the worker has no method ${name}`);
  return methods[/** @type {keyof WorkerMethods} */ (name)](params);
}
