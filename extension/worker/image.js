// Crops, shrinks and labels a screenshot.

import { toBase64 } from '../shared/base64.js';
import { drawLabels } from './labels.js';

/** @import { FitImage, Picture, PictureLabel } from '../shared/core-types.js' */

/** @param {FitImage} params @returns {Promise<Picture>} */
export async function fitImage({ jpeg, crop, labels, maxSide, maxBytes, qualities }) {
  const data = Uint8Array.from(atob(jpeg), (char) => char.charCodeAt(0));
  const source = await createImageBitmap(new Blob([data]));
  const [left, top, right, bottom] = crop ?? [0, 0, 1, 1];
  const [width, height] = [(right - left) * source.width, (bottom - top) * source.height];
  let scale = Math.min(1, maxSide / Math.max(width, height));
  if (!crop && labels.length === 0 && scale === 1 && data.length <= maxBytes) return { jpeg, width, height };

  for (; ; scale *= 0.8) {
    const canvas = new OffscreenCanvas(Math.max(1, Math.round(width * scale)), Math.max(1, Math.round(height * scale)));
    const context = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext('2d'));
    context.imageSmoothingQuality = 'high';
    context.drawImage(
      source,
      left * source.width,
      top * source.height,
      width,
      height,
      0,
      0,
      canvas.width,
      canvas.height,
    );
    const inCanvas = (/** @type {PictureLabel} */ { text, edges }) => {
      const [x, y] = [(edges[0] - left) * source.width * scale, (edges[1] - top) * source.height * scale];
      const size = [(edges[2] - edges[0]) * source.width * scale, (edges[3] - edges[1]) * source.height * scale];
      return { text, box: new DOMRect(x, y, ...size) };
    };
    drawLabels(context, labels.map(inCanvas));
    for (const quality of qualities) {
      const blob = await canvas.convertToBlob({ type: 'image/jpeg', quality: quality / 100 });
      if (blob.size <= maxBytes) return { jpeg: await toBase64(blob), width: canvas.width, height: canvas.height };
    }
  }
}
