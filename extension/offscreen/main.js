// Chrome restarts a stopped service worker only for an event. Connecting to it again is one.

import { serveSandboxes } from './sandboxes.js';

const RETRY_MS = 200;

function connectToWorker() {
  const worker = chrome.runtime.connect({ name: 'offscreen' });
  serveSandboxes(worker);
  worker.onDisconnect.addListener(() => {
    void chrome.runtime.lastError;
    setTimeout(connectToWorker, RETRY_MS);
  });
}

connectToWorker();
