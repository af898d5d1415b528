// Chrome restarts a stopped service worker only for an event. Connecting to it again is one.

const RETRY_MS = 200;

function watchWorker() {
  chrome.runtime.connect({ name: 'watchdog' }).onDisconnect.addListener(() => {
    void chrome.runtime.lastError;
    setTimeout(watchWorker, RETRY_MS);
  });
}

watchWorker();
