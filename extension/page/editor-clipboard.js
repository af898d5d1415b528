// Pastes into and copies from an editor that draws its own lines. The events carry the text: no real clipboard is used.

import { sendClipboardEvent } from '../shared/copying.js';
import { drawnEditorOf, drawnText } from './drawn-editors.js';
import { nextFrame } from './settle.js';

/** Typed text would get indents and closing brackets; pasted text doesn't. @param {Element} input @param {string} text */
export async function pasteInto(input, text) {
  const editor = drawnEditorOf(input);
  if (!editor) return false;
  await nextFrame();
  const before = drawnText(editor);
  const data = new DataTransfer();
  data.setData('text/plain', text);
  const taken = sendClipboardEvent(input, 'paste', data);
  await nextFrame();
  return taken || drawnText(editor) !== before;
}

/** What is selected, with the lines that are out of view. @param {Element} input */
export async function copyFrom(input) {
  await nextFrame();
  const data = new DataTransfer();
  sendClipboardEvent(input, 'copy', data);
  return data.types.includes('text/plain') ? data.getData('text/plain').replaceAll('\r\n', '\n') : null;
}
