// Crops and shrinks a screenshot.

/** @import { FitImage, Picture } from '../shared/core-types.js' */

/** @param {Blob} blob @returns {Promise<string>} */
function toBase64(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(`${reader.result}`.replace(/^[^,]*,/, ''));
    reader.onerror = reject;
    reader.readAsDataURL(blob);
  });
}

/** @param {FitImage} params @returns {Promise<Picture>} */
export async function fitImage({ jpeg, crop, maxSide, maxBytes, qualities }) {
  const data = Uint8Array.from(atob(jpeg), (char) => char.charCodeAt(0));
  const source = await createImageBitmap(new Blob([data]));
  const [left, top, right, bottom] = crop ?? [0, 0, 1, 1];
  const [width, height] = [(right - left) * source.width, (bottom - top) * source.height];
  let scale = Math.min(1, maxSide / Math.max(width, height));
  if (!crop && scale === 1 && data.length <= maxBytes) return { jpeg, width, height };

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
    for (const quality of qualities) {
      const blob = await canvas.convertToBlob({ type: 'image/jpeg', quality: quality / 100 });
      if (blob.size <= maxBytes) return { jpeg: await toBase64(blob), width: canvas.width, height: canvas.height };
    }
  }
}
