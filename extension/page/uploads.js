// Puts files together from the parts in which they arrive. The page sees none of it until it is given them.

/** @import { FileLabel } from '../shared/core-types.js' */

/** The parts of each file. @type {Blob[][]} */
let staged = [];

/** @param {{ file: number, part: number, base64: string }} arrived */
export function stageFilePart({ file, part, base64 }) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  staged[file] = [...(staged[file] ?? []).slice(0, part), new Blob([bytes])];
}

export function forgetStagedFiles() {
  staged = [];
}

/** Bytes go in through a DataTransfer, which needs no file access for the extension. @param {FileLabel[]} labels */
export function transferOf(labels, parts = staged) {
  const transfer = new DataTransfer();
  for (const [index, { name, type }] of labels.entries())
    transfer.items.add(new File(parts[index] ?? [], name, { type }));
  return transfer;
}
