// What a managed tab asks of the owner who drives it: a dialog, a list, a date, files or a login. It covers the
// picture, so that a click meant for it can't land in the page.

import { toBase64 } from '../shared/base64.js';
import { button, failureLine, make, say, setText } from './dom.js';
import { holdStill } from './steady.js';

/** @import { Choice, Chooser, ChosenFile, OwnerInput, ViewerUpdate } from '../shared/core-types.js' */

/** They travel in one message. */
const MOST_FILE_MEGABYTES = 16;
const MOST_LIST_ROWS = 10;

/**
 * `answer` throws what the owner should be told.
 * @typedef {{ parts: HTMLElement[], answer: () => OwnerInput | Promise<OwnerInput>, cancel: OwnerInput, yes?: string }} Prompt
 */

/** @param {Choice} choice @returns {OwnerInput} */
const choose = (choice) => ({ kind: 'choose', choice });

/** @param {string} key @param {HTMLElement} field */
const labelled = (key, field) => make('label', {}, say(key), field);

/** @param {File} file @returns {Promise<ChosenFile>} */
async function readFile(file) {
  return { name: file.name, media_type: file.type, base64: await toBase64(file) };
}

/** @param {Extract<ViewerUpdate, { kind: 'dialog' }>} dialog @returns {Prompt} */
function dialogPrompt({ message, prompt, answer, leaving }) {
  const field = make('input', { type: 'text', value: answer });
  return {
    parts: [make('p', {}, leaving ? say('leavePage') : message), ...(prompt ? [labelled('dialogAnswer', field)] : [])],
    answer: () => ({ kind: 'dialog', accept: true, text: field.value }),
    cancel: { kind: 'dialog', accept: false },
    yes: leaving ? 'leave' : 'ok',
  };
}

/** @param {Extract<Chooser, { kind: 'list' }>['options']} options */
function listOf(options) {
  const rows = options.map(({ index, label, disabled }) => make('option', { value: `${index}`, disabled }, label));
  const list = make('select', { size: Math.max(2, Math.min(options.length, MOST_LIST_ROWS)) }, ...rows);
  list.selectedIndex = options.findIndex(({ selected }) => selected);
  // Not the second half of the double click that opened it.
  list.onclick = ({ target, detail }) => {
    if (target instanceof HTMLOptionElement && !target.disabled && detail < 2) list.form?.requestSubmit();
  };
  list.onkeydown = (event) => {
    if (event.key !== 'Enter') return;
    event.preventDefault();
    list.form?.requestSubmit();
  };
  return list;
}

/** @param {Chooser} chooser @returns {Omit<Prompt, 'cancel'>} */
function chooserPrompt(chooser) {
  switch (chooser.kind) {
    case 'list': {
      const list = listOf(chooser.options);
      const answer = () => choose(list.value ? { kind: 'list', index: Number(list.value) } : { kind: 'cancel' });
      return { parts: [labelled('chooseOption', list)], answer };
    }
    case 'value': {
      const { input_type: type, min, max, step, value } = chooser;
      const field = make('input', { type, min, max, step, value });
      return { parts: [labelled('chooseValue', field)], answer: () => choose({ kind: 'value', value: field.value }) };
    }
    case 'files': {
      const field = make('input', { type: 'file', multiple: chooser.multiple, required: true });
      const answer = async () => {
        const files = [...(field.files ?? [])];
        if (files.reduce((sum, { size }) => sum + size, 0) > MOST_FILE_MEGABYTES * 1e6)
          throw new Error(say('filesTooLarge', MOST_FILE_MEGABYTES));
        return choose({ kind: 'files', files: await Promise.all(files.map(readFile)) });
      };
      return { parts: [labelled('chooseFiles', field)], answer };
    }
    case 'sign_in': {
      const [user, password] = [
        make('input', { type: 'text', spellcheck: false }),
        make('input', { type: 'password' }),
      ];
      return {
        parts: [
          make('p', {}, say('signInTo', chooser.origin)),
          labelled('userName', user),
          labelled('password', password),
        ],
        answer: () => choose({ kind: 'sign_in', user: user.value, password: password.value }),
      };
    }
  }
}

export class Prompts {
  element = make('div', { className: 'prompt', hidden: true });
  /** The last word on each. @type {{ dialog?: ViewerUpdate, chooser?: ViewerUpdate }} */
  open = {};
  active = false;
  /** What is on show, so that a repeated update leaves what the owner has typed. */
  shown = '';

  /** @param {(input: OwnerInput) => void} drive @param {() => void} focusPage */
  constructor(drive, focusPage) {
    this.drive = drive;
    this.focusPage = focusPage;
  }

  /** @param {boolean} active */
  setActive(active) {
    this.active = active;
    this.render();
  }

  /** @param {ViewerUpdate} update */
  show(update) {
    if (update.kind !== 'dialog' && update.kind !== 'chooser') return;
    this.open[update.kind] = (update.kind === 'dialog' ? update.message : update.chooser) === null ? undefined : update;
    holdStill(() => this.render());
  }

  render() {
    const update = this.active ? (this.open.dialog ?? this.open.chooser) : undefined;
    const shown = JSON.stringify(update) ?? '';
    if (shown === this.shown) return;
    this.shown = shown;
    const hadFocus = this.element.closest('.card')?.contains(document.activeElement);
    this.element.replaceChildren();
    if (update?.kind === 'dialog') this.element.append(this.formOf(dialogPrompt(update)));
    if (update?.kind === 'chooser' && update.chooser)
      this.element.append(this.formOf({ ...chooserPrompt(update.chooser), cancel: choose({ kind: 'cancel' }) }));
    this.element.hidden = !update;
    if (!hadFocus) return;
    if (update) /** @type {HTMLElement} */ (this.element.querySelector('input, select, button')).focus();
    else this.focusPage();
  }

  /** @param {Prompt} prompt */
  formOf({ parts, answer, cancel, yes = 'ok' }) {
    const problem = failureLine();
    const buttons = [make('button', { className: 'primary' }, say(yes)), button('cancel', () => this.drive(cancel))];
    const form = make('form', {}, ...parts, make('div', { className: 'row' }, ...buttons), problem);
    form.onkeydown = ({ key }) => key !== 'Escape' || this.drive(cancel);
    form.onsubmit = async (event) => {
      event.preventDefault();
      try {
        this.drive(await answer());
      } catch (error) {
        holdStill(() => setText(problem, /** @type {Error} */ (error).message));
      }
    };
    return form;
  }
}
