// A loopback web site that answers for every test host, and logs its requests.

import { createReadStream, existsSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { defer } from './util.js';

const TYPES = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
  '.wasm': 'application/wasm',
};

export async function startSite(t) {
  const routes = new Map();
  const folders = new Map();
  const requests = [];
  const server = createServer(async (request, response) => {
    const url = new URL(request.url, `http://${request.headers.host}`);
    if (url.pathname === '/favicon.ico') return response.writeHead(204).end();
    const entry = {
      host: url.hostname,
      method: request.method,
      path: url.pathname,
      query: url.searchParams,
      headers: request.headers,
    };
    entry.body = await text(request).catch(() => '');
    requests.push(entry);
    const [, top, ...rest] = url.pathname.split('/');
    const file = folders.has(top) && join(folders.get(top).dir, decodeURIComponent(rest.join('/')));
    if (file && existsSync(file) && statSync(file).isFile()) {
      const type = TYPES[extname(file)];
      return createReadStream(file).pipe(
        response.writeHead(200, {
          ...(type && { 'content-type': `${type}; charset=utf-8` }),
          ...folders.get(top).headers,
        }),
      );
    }
    response.setHeader('content-type', 'text/html; charset=utf-8');
    const route = routes.get(url.pathname);
    if (route === undefined) return response.writeHead(404).end('<h1>Not here</h1>');
    const body = typeof route === 'function' ? await route(entry, response) : route;
    if (typeof body === 'string') response.end(body);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  defer(t, () => server.close().closeAllConnections());

  const { port } = server.address();
  const url = (path, host = 'site.test') => `http://${host}:${port}${path}`;
  const route = (path, handler, host) => routes.set(path, handler) && url(path, host);
  return {
    port,
    url,
    requests,
    route,
    /** Serves `html` at an address of its own. */
    page: (html, host) => route(`/page-${routes.size}`, `<!doctype html><title>Test</title>${html}`, host),
    /** A request for its `path` is answered once the test calls `give`. */
    cue() {
      const cue = { path: `/cue-${routes.size}` };
      const given = new Promise((resolve) => {
        cue.give = () => resolve('');
      });
      routes.set(cue.path, () => given);
      return cue;
    },
    /** `answer` gets each text that comes over a WebSocket, and a `send` that says whether the socket is still open. */
    async onSocket(answer) {
      // Imported only here, so that the rig needs no npm packages.
      const { WebSocketServer } = await import('ws');
      const sockets = new WebSocketServer({ server }).on('connection', (socket) => {
        const send = (text) => socket.readyState === socket.OPEN && !socket.send(text);
        socket.on('error', () => {}).on('message', (data) => answer(`${data}`, send));
      });
      defer(t, () => {
        for (const socket of sockets.clients) socket.terminate();
      });
    },
    folder: (name, dir, headers) => folders.set(name, { dir, headers }),
    requestsTo: (host) => requests.filter((request) => request.host.replace(/\.$/, '').endsWith(host)),
    hits: (path) => requests.filter((request) => request.path === path),
  };
}
