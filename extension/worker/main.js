// The service worker. Listeners are registered here, at the top level, so that any event can start it again.
// Each only passes its event on: all decisions are the core's.

import { startCore } from './core.js';
import { onDownloadChange } from './downloads.js';
import { onFleetChange } from './fleet.js';
import { addMenu, onMenuClick, onNotificationClick, showNotices } from './notices.js';
import { openPanel, runCommand, servePanel, showInPanels } from './panels.js';
import { adoptOffscreen } from './sandbox.js';
import { tellCore } from './to-core.js';
import { onCommit, onMoveInDocument } from './transitions.js';
import { noteActivation, noteFocus } from './windows.js';

chrome.debugger.onEvent.addListener(({ tabId, sessionId = null }, method, params = {}) => {
  if (tabId !== undefined) tellCore({ type: 'cdp', tab_id: tabId, session: sessionId, event: { method, params } });
});
chrome.debugger.onDetach.addListener(({ tabId }, reason) => {
  if (tabId !== undefined) tellCore({ type: 'detached', tab_id: tabId, by_owner: reason === 'canceled_by_user' });
});

chrome.tabs.onRemoved.addListener((tab_id, { isWindowClosing }) => {
  tellCore({ type: 'tab_removed', tab_id, window_closing: isWindowClosing });
});
chrome.tabs.onReplaced.addListener((tab_id, old_id) => tellCore({ type: 'tab_replaced', tab_id, old_id }));
chrome.tabs.onUpdated.addListener((tab_id, change, { url = '', title = '' }) => {
  if (change.url || change.title) tellCore({ type: 'tab_updated', tab_id, url, title });
});
chrome.tabs.onActivated.addListener(noteActivation);
chrome.windows.onFocusChanged.addListener(noteFocus);

chrome.webNavigation.onCommitted.addListener(onCommit);
chrome.webNavigation.onHistoryStateUpdated.addListener(onMoveInDocument);
chrome.webNavigation.onReferenceFragmentUpdated.addListener(onMoveInDocument);
chrome.webNavigation.onErrorOccurred.addListener(({ tabId, frameId, url, error }) => {
  // Any other error leaves an error page, which is a new document too.
  if (error !== 'net::ERR_ABORTED')
    tellCore({ type: 'committed', tab_id: tabId, frame_id: frameId, url, typed: false, failed: true });
});
chrome.webNavigation.onCreatedNavigationTarget.addListener(({ sourceTabId, tabId, url }) => {
  tellCore({ type: 'popup', opener_id: sourceTabId, tab_id: tabId, url });
});

chrome.downloads.onChanged.addListener(onDownloadChange);

// From a page's process, so only a press, a picker, a deed or a step in history is taken, and only for the sender's own tab.
chrome.runtime.onMessage.addListener(({ type, key, at_ms, button = null, id, chooser, deed }, { tab, origin = '' }) => {
  if (tab?.id === undefined) return;
  if (type === 'press') tellCore({ type, tab_id: tab.id, key, at_ms, button });
  if (type === 'picker') tellCore({ type, tab_id: tab.id, id, chooser });
  if (type === 'deed') tellCore({ type, tab_id: tab.id, origin, deed });
  if (type === 'traversal_asked') tellCore({ type, tab_id: tab.id });
});

chrome.runtime.onConnect.addListener((port) => {
  if (port.sender?.origin !== location.origin) port.disconnect();
  else if (port.name === 'panel') servePanel(port);
  else adoptOffscreen(port);
});

chrome.commands.onCommand.addListener(() => runCommand(null, { do: 'stop_all' }));
// Only a browser without a side panel passes the click on.
chrome.action.onClicked.addListener(openPanel);
chrome.contextMenus.onClicked.addListener(onMenuClick);
chrome.notifications.onClicked.addListener(onNotificationClick);
// Having a listener is what makes Chrome start the worker with the browser.
chrome.runtime.onStartup.addListener(() => {});
chrome.runtime.onInstalled.addListener(({ reason }) => {
  addMenu();
  chrome.sidePanel?.setPanelBehavior({ openPanelOnActionClick: true });
  if (reason === 'install') chrome.storage.session.set({ justInstalled: true });
});

onFleetChange(showInPanels);
onFleetChange(showNotices);
startCore();
