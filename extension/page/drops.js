// Drops files on a zone, as if they had been dragged in from the desktop.

import { hitAt } from './aim.js';
import { selfAndAncestors } from './dom.js';
import { nextFrame } from './settle.js';
import { transferOf } from './uploads.js';

/** @import { DropZone, FileLabel } from '../shared/core-types.js' */

/** @param {Element} element */
function middleOf(element) {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  return {
    x: (Math.max(left, 0) + Math.min(right, innerWidth)) / 2,
    y: (Math.max(top, 0) + Math.min(bottom, innerHeight)) / 2,
  };
}

/** @param {Element} target @param {string} type @param {DataTransfer} dataTransfer @returns {boolean} whether the page took it */
function sendDragEvent(target, type, dataTransfer) {
  const { x, y } = middleOf(target);
  const options = { dataTransfer, clientX: x, clientY: y, bubbles: true, cancelable: true, composed: true };
  return !target.dispatchEvent(new DragEvent(type, options));
}

/** @param {Element} element */
function takesDrops(element) {
  const transfer = transferOf([{ name: 'file', type: '' }], []);
  sendDragEvent(element, 'dragenter', transfer);
  const taken = sendDragEvent(element, 'dragover', transfer);
  sendDragEvent(element, 'dragleave', transfer);
  return taken || selfAndAncestors(element).some((around) => around.hasAttribute('ondrop'));
}

/** @param {Element} element @returns {DropZone} */
export function probeDropZone(element) {
  const isButton = element.closest('button, a[href], [role=button], [role=menuitem]') !== null;
  if (!takesDrops(element)) return 'none';
  // Many pages take every drop, only so that a file that misses isn't opened.
  if (takesDrops(document.body)) return isButton ? 'none' : 'perhaps';
  return isButton ? 'perhaps' : 'surely';
}

/** @param {Element} zone @param {FileLabel[]} files */
export async function dropFiles(zone, files) {
  const transfer = transferOf(files);
  const point = middleOf(zone);
  const before = hitAt(point);
  sendDragEvent(zone, 'dragenter', transfer);
  await nextFrame();
  // A layer that says "Drop here" may have come up to take them.
  const hit = hitAt(point);
  const target = hit && (hit !== before || zone.contains(hit)) ? hit : zone;
  if (target !== zone && hit !== before) sendDragEvent(target, 'dragenter', transfer);
  sendDragEvent(target, 'dragover', transfer);
  sendDragEvent(target, 'drop', transfer);
}
