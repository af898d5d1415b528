// Puts files together from the parts in which they arrive. The page sees none of it until it is given them.

/** @import { FileLabel } from '../shared/core-types.js' */

/** The parts of each file. @type {Blob[][]} */
let staged = [];

/** @param {{ file: number, part: number, base64: string }} arrived */
export function stageFilePart({ file, part, base64 }) {
  const earlier = (staged[file] ?? []).slice(0, part);
  if (earlier.length < part) throw new Error('a part of the file was lost on its way');
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  staged[file] = [...earlier, new Blob([bytes])];
}

export function forgetStagedFiles() {
  staged = [];
}

/** Even an empty file has a part, so one with none was lost. @param {FileLabel[]} labels */
function stagedPartsOf(labels) {
  if (!labels.every((_, index) => staged[index])) throw new Error('a file was lost on its way');
  return staged;
}

/** Bytes go in through a DataTransfer, which needs no file access for the extension. @param {FileLabel[]} labels */
export function transferOf(labels, parts = stagedPartsOf(labels)) {
  const transfer = new DataTransfer();
  for (const [index, { name, type }] of labels.entries())
    transfer.items.add(new File(parts[index] ?? [], name, { type }));
  return transfer;
}
