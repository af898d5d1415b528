// The owner's mouse and keyboard on a managed tab that they hold.

import { iconButton, make, say } from './dom.js';
import { Prompts } from './prompts.js';

/** @import { Go, OwnerInput, ViewerUpdate } from '../shared/core-types.js' */

const BUTTONS = ['left', 'middle', 'right'];
const MOVE_GAP_MS = 30;
/** @type {Record<string, string>} */
const EDITING_COMMANDS = { a: 'selectAll', c: 'copy', x: 'cut', z: 'undo' };

/** @param {MouseEvent | KeyboardEvent} event */
function modifiersOf({ altKey, ctrlKey, metaKey, shiftKey }) {
  return Number(altKey) + 2 * Number(ctrlKey) + 4 * Number(metaKey) + 8 * Number(shiftKey);
}

/** What a key types, if anything. @param {string} key */
function textOfKey(key) {
  if (key === 'Enter') return '\r';
  return [...key].length === 1 ? key : undefined;
}

export class RemoteInput {
  address = make('input', { type: 'text', spellcheck: false, ariaLabel: say('address') });
  /** Takes the keys, so that input methods and paste work as they do in any field. */
  keyboard = make('textarea', { className: 'keyboard', ariaLabel: say('typeInTab'), spellcheck: false, hidden: true });
  active = false;
  movedAt = 0;

  /**
   * @param {import('./picture.js').Picture} picture
   * @param {(input: OwnerInput) => void} drive
   */
  constructor(picture, drive) {
    this.picture = picture;
    this.drive = drive;
    const go = (/** @type {Go} */ go, /** @type {string} */ sign) =>
      iconButton(go, sign, () => drive({ kind: 'history', go }));
    this.bar = make(
      'form',
      { className: 'address row', hidden: true },
      go('back', '←'),
      go('forward', '→'),
      go('reload', '↻'),
      this.address,
    );
    this.bar.onsubmit = (event) => {
      event.preventDefault();
      drive({ kind: 'open', url: this.address.value });
      this.keyboard.focus();
    };
    this.prompts = new Prompts(drive, () => this.keyboard.focus({ preventScroll: true }));
    picture.frame.append(this.keyboard, this.prompts.element);
    this.listenToMouse(picture.image);
    this.listenToKeys(this.keyboard);
  }

  /** @param {boolean} active */
  setActive(active) {
    this.active = active;
    this.bar.hidden = this.keyboard.hidden = !active;
    this.picture.frame.classList.toggle('driven', active);
    this.prompts.setActive(active);
  }

  /** @param {ViewerUpdate} update */
  show(update) {
    if (update.kind === 'address' && document.activeElement !== this.address) this.address.value = update.url;
    this.prompts.show(update);
  }

  /** @param {HTMLImageElement} image */
  listenToMouse(image) {
    /** @param {string} type @param {MouseEvent} event @param {object} [more] */
    const mouse = (type, event, more) => {
      if (!this.active) return;
      event.preventDefault();
      const { x, y } = this.picture.pointOf(event);
      this.drive({
        kind: 'mouse',
        event: { type, x, y, buttons: event.buttons, modifiers: modifiersOf(event), ...more },
      });
    };
    const pressed = (/** @type {MouseEvent} */ event) => ({
      button: BUTTONS[event.button],
      clickCount: event.detail || 1,
    });
    image.addEventListener('pointerdown', (event) => this.active && image.setPointerCapture(event.pointerId));
    // The rest of a double click that began on a prompt is not for the page under it.
    let beganOnPrompt = false;
    this.prompts.element.addEventListener('mousedown', () => {
      beganOnPrompt = true;
    });
    image.addEventListener('mousedown', (event) => {
      beganOnPrompt &&= event.detail > 1;
      if (beganOnPrompt) return event.preventDefault();
      this.keyboard.focus({ preventScroll: true });
      mouse('mousePressed', event, pressed(event));
    });
    image.addEventListener('mouseup', (event) => beganOnPrompt || mouse('mouseReleased', event, pressed(event)));
    image.addEventListener('mousemove', (event) => {
      if (event.timeStamp - this.movedAt < MOVE_GAP_MS) return;
      this.movedAt = event.timeStamp;
      mouse('mouseMoved', event, { button: event.buttons & 1 ? 'left' : 'none' });
    });
    image.addEventListener(
      'wheel',
      (event) => mouse('mouseWheel', event, { deltaX: event.deltaX, deltaY: event.deltaY }),
      { passive: false },
    );
    image.addEventListener('contextmenu', (event) => this.active && event.preventDefault());
  }

  /** @param {HTMLTextAreaElement} keyboard */
  listenToKeys(keyboard) {
    const onKey = (/** @type {KeyboardEvent} */ event) => {
      const { key, code, keyCode } = event;
      const shortcut = (event.ctrlKey || event.metaKey) && !event.getModifierState('AltGraph');
      // Paste and composed text arrive as input, below.
      if (event.isComposing || key === 'Dead' || key === 'Process' || (shortcut && key.toLowerCase() === 'v')) return;
      event.preventDefault();
      if (key === 'Escape' && event.shiftKey) return this.address.focus();
      const text = shortcut ? undefined : textOfKey(key);
      const down = {
        type: text ? 'keyDown' : 'rawKeyDown',
        text,
        commands: shortcut && EDITING_COMMANDS[key] ? [EDITING_COMMANDS[key]] : [],
      };
      const common = { key, code, windowsVirtualKeyCode: keyCode, modifiers: modifiersOf(event) };
      this.drive({ kind: 'key', event: { ...common, ...(event.type === 'keydown' ? down : { type: 'keyUp' }) } });
    };
    const flush = () => {
      if (keyboard.value) this.drive({ kind: 'paste', text: keyboard.value });
      keyboard.value = '';
    };
    keyboard.addEventListener('keydown', onKey);
    keyboard.addEventListener('keyup', onKey);
    keyboard.addEventListener('input', (event) => /** @type {InputEvent} */ (event).isComposing || flush());
    keyboard.addEventListener('compositionend', flush);
  }
}
