// Pages that nobody here wrote, from their registries.

import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { ROOT } from './util.js';

/** Serves one of tests/apps, bundled with its libraries. */
export function serveApp(site, name, head = '') {
  const options = { bundle: true, write: false, jsx: 'automatic', define: { 'process.env.NODE_ENV': '"production"' } };
  const [{ text }] = buildSync({ entryPoints: [join(ROOT, 'tests/apps', name)], ...options }).outputFiles;
  site.route(`/${name}`, (_, response) => response.setHeader('content-type', 'text/javascript') && text);
  return site.page(`${head}<body><script src="/${name}"></script>`);
}

/** Serves a package's files, and gives the path of their folder. */
export function servePackage(site, name) {
  const top = name.replace(/\W/g, '');
  site.folder(top, join(ROOT, 'node_modules', name));
  return `/${top}`;
}

/** Rust's own documentation, as rustup installs it. Gives the address of a page in it. */
export function serveRustDocs(site) {
  site.folder(
    'rust',
    join(execFileSync('rustc', ['--print', 'sysroot'], { encoding: 'utf8' }).trim(), 'share/doc/rust/html'),
  );
  return (path) => site.url(`/rust/${path}`);
}

export function serveShoelace(site) {
  site.folder('shoelace', join(ROOT, 'node_modules/@shoelace-style/shoelace/cdn'));
  return site.page(`<link rel="stylesheet" href="/shoelace/themes/light.css"><script type="module" src="/shoelace/shoelace.js"></script>
    <form method="post" action="/saved">
      <sl-input name="name" label="Name"></sl-input> <sl-textarea name="note" label="Note"></sl-textarea>
      <sl-select name="pet" label="Pet"><sl-option value="cat">Cat</sl-option><sl-option value="dog">Dog</sl-option></sl-select>
      <sl-checkbox name="gift">Gift</sl-checkbox> <sl-switch name="news">News</sl-switch>
      <sl-radio-group name="size" label="Size"><sl-radio value="s">Small</sl-radio><sl-radio value="l">Large</sl-radio></sl-radio-group>
      <sl-tab-group><sl-tab slot="nav" panel="a">First</sl-tab><sl-tab slot="nav" panel="b">Second</sl-tab>
        <sl-tab-panel name="a">Panel one</sl-tab-panel><sl-tab-panel name="b">Panel two</sl-tab-panel></sl-tab-group>
      <sl-details summary="More">Small print</sl-details>
      <sl-button onclick="nextElementSibling.show()">Review</sl-button>
      <sl-dialog label="Sure?"><sl-button slot="footer" type="submit">Send</sl-button></sl-dialog>
    </form>`);
}
