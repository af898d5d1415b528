const WORKER = `oninstall = () => skipWaiting(); onactivate = (event) => event.waitUntil(clients.claim());
  onfetch = (event) => event.respondWith(event.request.url.includes('/made') ? new Response('Made by the worker') : fetch(event.request));`;

/** Opens `html` under a service worker, which answers `/made` itself. The host must be under `localhost`. */
export async function installServiceWorker(site, agent, host, html = '') {
  site.route('/worker.js', (_, response) => response.setHeader('content-type', 'text/javascript') && WORKER);
  const page = `${html}<script>navigator.serviceWorker.register('/worker.js');
    navigator.serviceWorker.oncontrollerchange = () => document.body.append('Installed')</script>`;
  const url = site.page(page, host);
  await agent.ok('open', url);
  await agent.ok('wait', '--text', 'Installed');
  return { url };
}
