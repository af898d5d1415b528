import { readFileSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import PdfDocument from 'pdfkit';
import { until } from '../support/util.js';

/** Runs `check` under a setting of the managed profile. */
export async function under(warden, key, value, check) {
  const { value: before } = await warden.ok('config', 'get', key);
  await warden.ok('config', 'set', key, value);
  await check().finally(() => warden.ok('config', 'set', key, before));
}

export async function rest(agent) {
  const { tab } = await agent.ok('release');
  await until('the tab to rest', async () => (await agent.tab(tab)).state === 'resting');
}

export function answering(status, type, body, headers = {}) {
  return (_, response) => void response.writeHead(status, { 'content-type': type, ...headers }).end(body);
}

/** The id in the line of a `network` reply that has `text`. */
export function idOf(reply, text) {
  return reply.text
    .split('\n')
    .findLast((line) => line.includes(text))
    .split(' ')[0];
}

/** `draw` gets a PDFKit document. */
export function makePdf(draw, options = {}) {
  const document = new PdfDocument(options);
  draw(document);
  document.end();
  return buffer(document);
}

/** The colour at each point of a JPEG, as `red`, `white`, `black` and so on. Another tab decodes it. */
export async function coloursAt({ site, warden }, path, points) {
  const page = site.page(`<body><script type="module">
    const picture = await createImageBitmap(await (await fetch('data:image/jpeg;base64,${readFileSync(path, 'base64')}')).blob());
    const context = new OffscreenCanvas(picture.width, picture.height).getContext('2d');
    context.drawImage(picture, 0, 0);
    const names = ['black', 'blue', 'green', 'cyan', 'red', 'magenta', 'yellow', 'white'];
    const nameAt = ([x, y]) => names[context.getImageData(x, y, 1, 1).data.slice(0, 3).reduce((bits, part) => 2 * bits + (part > 160), 0)];
    document.body.append('Colours: ' + ${JSON.stringify(points)}.map(nameAt))</script>`);
  const { text } = await warden.as('decoder').ok('do', `open ${page}`, 'wait --text Colours', 'snapshot');
  return /Colours: (\S+)/.exec(text)[1].split(',');
}
