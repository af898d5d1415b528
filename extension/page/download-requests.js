// The debugger hears nothing of a link with `download` until its server has answered, but the page does.

/** @type {{ event: Event, atMs: number } | null} */
let request = null;

export function watchDownloadRequests() {
  navigation.addEventListener('navigate', (event) => {
    if (event.downloadRequest !== null) request = { event, atMs: Date.now() };
  });
  // The page's router has taken the link.
  navigation.addEventListener('currententrychange', ({ navigationType }) => {
    if (navigationType !== null && navigation.transition) request = null;
  });
}

/** When the page last asked for a download, if it has since this was last called. */
export function takeDownloadRequest() {
  const atMs = request && !request.event.defaultPrevented ? request.atMs : null;
  request = null;
  return atMs;
}
