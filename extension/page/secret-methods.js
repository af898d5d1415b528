// Fills in a stored secret. wasm-core/src/chrome/secrets.rs describes these methods.

import { focusedElement } from './dom.js';
import { hideSpellings, withoutHidden } from './hidden-text.js';
import { codeBoxesFrom, commitValue } from './key-guard.js';
import { elementOf } from './refs.js';
import { commitDocumentTo, isSealed } from './seal.js';
import { isOpenField, markSecret } from './secrets.js';
import { nextFrame } from './settle.js';

/** @import { Filling, SecretMethods, SecretPlace } from '../shared/core-types.js' */
/** @import { Implementation } from '../shared/types.js' */

/** Those that hold a secret as it was filled in. @type {WeakSet<EventTarget>} */
const filledFields = new WeakSet();
let hasFilled = false;

/** @param {Element} field @returns {SecretPlace} */
function placeOfSecret(field) {
  const type = field instanceof HTMLInputElement ? field.type : '';
  const isLine = /^(text|tel|number)$/.test(type) && !isOpenField(field);
  if (type === 'password') return { origin: self.origin, field: 'password' };
  return { origin: self.origin, field: isLine ? 'line' : 'other' };
}

/** A part of a secret, or an altered one, would get past the masks. So an edit replaces all of it. @param {Event} event */
function keepSecretWhole(event) {
  const [field] = event.composedPath();
  const { inputType = '' } = /** @type {InputEvent} */ (event);
  // Undo is the whole document's, and would bring a part of it back.
  if (inputType.startsWith('history') && hasFilled) return event.preventDefault();
  if (!(field instanceof HTMLInputElement) || inputType === 'insertLineBreak') return;
  if (!filledFields.has(field) && withoutHidden(field.value) === field.value) return;
  if (event.type === 'dragstart') return event.preventDefault();
  field.select();
  filledFields.delete(field);
}

function guardEdits() {
  for (const type of ['beforeinput', 'dragstart']) addEventListener(type, keepSecretWhole, true);
}

/**
 * No script of the page runs between the last check and the write.
 * @param {HTMLInputElement} field @param {SecretPlace} place @param {string} text @returns {Filling}
 */
function writeSecret(field, place, text) {
  field.focus();
  field.select();
  const now = placeOfSecret(field);
  if (focusedElement() !== field || now.origin !== place.origin || now.field !== place.field) return 'field_changed';
  // Chrome would cut it.
  if (field.maxLength >= 0 && field.maxLength < text.length) return 'not_taken';
  markSecret(field);
  filledFields.add(field);
  if (!document.execCommand('insertText', false, text)) return 'not_taken';
  const isKept = !field.isConnected || field.value.replace(/[\s-]/g, '') === text.replace(/[\s-]/g, '');
  // For a page that looks at its fields only when a key comes up.
  field.dispatchEvent(new KeyboardEvent('keyup', { key: 'Unidentified', bubbles: true, composed: true }));
  return isKept ? 'filled' : 'not_taken';
}

/** @type {Implementation<SecretMethods>} */
export const secretMethods = {
  secretPlace: ({ number }) => placeOfSecret(elementOf(number)),
  seal: () => commitDocumentTo('sealed'),
  isSealed,
  admitScript: () => commitDocumentTo('scripted'),
  hideSecrets({ spellings }) {
    hideSpellings(spellings);
    guardEdits();
  },
  async fillSecret({ number, place, value, commit }) {
    const field = /** @type {HTMLInputElement} */ (elementOf(number));
    commitDocumentTo('sealed');
    guardEdits();
    hasFilled = true;
    const row = /** @type {HTMLInputElement[]} */ (codeBoxesFrom(field, value.length));
    if (row.length > 0 && row.length < value.length) return 'not_taken';
    const boxes = row.length > 0 ? row.slice(0, value.length) : [field];
    for (const [index, box] of boxes.entries()) {
      // The page must have drawn one digit before it hears of the next.
      if (index > 0) await nextFrame();
      const filling = writeSecret(box, place, row.length > 0 ? value.charAt(index) : value);
      if (filling !== 'filled') return filling;
      if (commit && index === boxes.length - 1 && focusedElement() === box) commitValue(box);
    }
    return 'filled';
  },
};
