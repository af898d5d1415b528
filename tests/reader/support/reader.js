// The only file of these tests that knows the reader's methods, and the shapes of its results and refusals.

import assert from 'node:assert/strict';
import { load } from './browser.js';

export { VIEWPORT } from './browser.js';

/** Each kind of refusal, by its words. A named group becomes a field of the reason. */
const REASONS = {
  hidden: /^is not visible$/,
  disabled: /^is disabled$/,
  moving: /^keeps moving$/,
  outside_viewport: /^is outside the viewport/,
  frame_outside_viewport: /^is in a frame that is outside the viewport$/,
  ignores_pointer: /^ignores the pointer$/,
  covered: /^is covered by$/,
  removed: /^is no longer on the page$/,
  renamed: /^has changed its role or name$/,
  row_changed: /^is in a row that has changed$/,
  bad_selector: /^is not a valid CSS selector$/,
  read_only: /^is read-only$/,
  takes_no_text: /^takes no text; use `(?<verb>\w+)`/,
  bad_format: /^takes a value like (?<example>\S+),/,
  one_option_only: /^takes one option only$/,
  one_file_only: /^takes one file only$/,
  option_disabled: /^has the option "(?<option>.*)" disabled$/,
  no_such_option: /^has no option .*\. (Its (nearest )?options are (?<options>.*)|It shows no options)$/,
};

/** Why the reader refused, as data. */
function reasonOf({ why, culprit }) {
  const [kind, pattern] = Object.entries(REASONS).find(([, pattern]) => pattern.test(why)) ?? assert.fail(why);
  const reason = { kind, ...pattern.exec(why).groups };
  if (kind === 'no_such_option') reason.options = JSON.parse(`[${reason.options ?? ''}]`);
  if (kind === 'covered') reason.cover = `${toControl(culprit)}`;
  return reason;
}

class Refused extends Error {
  constructor(method, refusal) {
    super(`${method} was refused: ${JSON.stringify(refusal)}`);
    this.refusal = refusal;
  }
}

/** Asserts that a call is refused with this code, for a reason of this kind with these details. */
export async function refuses(call, code, kind, details = {}) {
  await assert.rejects(call, (error) => {
    if (!(error instanceof Refused)) throw error;
    assert.deepEqual({ code: error.refusal.code, ...reasonOf(error.refusal) }, { code, kind, ...details });
    return true;
  });
}

/** As a string, a control is `[role "name" states]`, with its states in alphabetical order. */
function toControl(control) {
  if (!control) return null;
  const [ref, role, name, states] = control;
  const stateWords = Object.keys(states)
    .sort()
    .map((key) => (states[key] === true ? key : `${key}=${JSON.stringify(states[key])}`));
  const words = [role, name && JSON.stringify(name), ...stateWords].filter(Boolean);
  return { ref, role, name, states, toString: () => `[${words.join(' ')}]` };
}

function toLine([zone, heading, ...rawPieces]) {
  const pieces = rawPieces.map((piece) => (typeof piece === 'string' ? piece : toControl(piece)));
  const words = pieces.map((piece) => (typeof piece === 'string' ? piece : ` ${piece} `)).join('');
  return {
    zone,
    text: `${'#'.repeat(heading)} ${words}`.replace(/\s+/g, ' ').trim(),
    controls: pieces.filter((piece) => typeof piece !== 'string'),
  };
}

function toCut(cut) {
  if (!cut) return null;
  if (cut.includes('nested more than')) return 'too_deep';
  assert.match(cut, /too large/);
  return 'too_large';
}

/** Takes `{ css }`, `{ text, exact }`, `{ label, exact }` or `{ role, name }`. */
function toQuery({ css, text, label, exact = false, role, name = null }) {
  if (css) return { by: 'css', selector: css };
  if (role) return { by: 'role', role, name };
  return label ? { by: 'label', text: label, exact } : { by: 'text', text, exact };
}

/** A `target` is a CSS selector, or a control from an earlier result. */
class Page {
  #nextRef = 1;

  constructor(loaded) {
    Object.assign(this, loaded);
  }

  async #call(method, argument = null) {
    const call = (...args) => globalThis.tabwarden.call(...args);
    const { value, refusal, next } = JSON.parse(await this.inReader(call, method, argument, this.#nextRef));
    this.#nextRef = next;
    if (refusal) throw new Refused(method, refusal);
    return value;
  }

  async #ref(target) {
    return (typeof target === 'string' ? await this.control(target) : target).ref;
  }

  async #callOn(method, target) {
    return this.#call(method, await this.#ref(target));
  }

  async #callWith(method, target, more) {
    return this.#call(method, { ref: target ? await this.#ref(target) : null, ...more });
  }

  // Reading

  async snapshot({ within, shown = true } = {}) {
    const result = await this.#call('snapshot', { within: within ? await this.#ref(within) : null, shown });
    const lines = result.lines.map(toLine);
    return {
      lines: lines.map(({ text }) => text),
      zones: lines.map(({ zone }) => zone),
      controls: lines.flatMap(({ controls }) => controls),
      cut: toCut(result.cut),
    };
  }

  async lines(options) {
    return (await this.snapshot(options)).lines;
  }

  async controls(options) {
    return (await this.snapshot(options)).controls;
  }

  async markdown() {
    return (await this.#call('markdown')).text;
  }

  async identity() {
    const { url, title, document } = await this.#call('identify');
    return { url, title, document };
  }

  text(target) {
    return this.#callOn('text', target);
  }

  isShown(target) {
    return this.#callOn('isShown', target);
  }

  async frames() {
    return (await this.#call('frames')).map(toControl);
  }

  // Finding

  async control(css) {
    const control = toControl(await this.#call('pick', { query: toQuery({ css }), index: 0 }));
    return control ?? assert.fail(`nothing matches ${css}`);
  }

  async find(query) {
    return (await this.#call('find', { query: toQuery(query), most: 100 })).controls.map(toControl);
  }

  /** The control as it is now; null if its ref is unknown. */
  async resolve(target) {
    return toControl(await this.#callOn('resolve', target));
  }

  async at(point) {
    return toControl(await this.#call('at', point));
  }

  async focused() {
    return toControl(await this.#call('focused'));
  }

  // Pointing

  async aim(target, { click = false, enabled = true, throughDecoration = false } = {}) {
    const { x, y, scrolled } = await this.#callWith('aim', target, { click, enabled, skinned: throughDecoration });
    return { x, y, scrolled };
  }

  async aimThrough(frame, point) {
    const { x, y, scrolled } = await this.#callWith('aimThrough', frame, { point });
    return { x, y, scrolled };
  }

  clickLanded() {
    return this.#call('landed');
  }

  scroll(direction, target) {
    return this.#callWith('scroll', target, { direction });
  }

  // Fields

  async textField(target) {
    const { kind, secret, value, control } = await this.#callOn('textField', target);
    return { kind, secret, value, name: toControl(control).name };
  }

  value(target) {
    return this.#callOn('value', target);
  }

  focus(target) {
    return this.#callOn('focus', target);
  }

  selectIfKeysAreIgnored(target, length) {
    return this.#callWith('selectIfDeaf', target, { length });
  }

  setFormatted(target, text) {
    return this.#callWith('setFormatted', target, { text });
  }

  choose(target, ...values) {
    return this.#callWith('choose', target, { values });
  }

  offersOptions(target) {
    return this.#callOn('offersOptions', target);
  }

  async option(target, label) {
    return toControl(await this.#callWith('option', target, { label }));
  }

  /** @param texts the text of each file, by its name */
  giveFiles(target, texts) {
    const files = Object.entries(texts).map(([name, text]) => ({ name, type: 'text/plain', base64: btoa(text) }));
    return this.#callWith('giveFiles', target, { files });
  }

  submission(target, how = 'click') {
    return this.#callWith('submission', target, { how });
  }

  // Around an action

  /** Gives whether the page has changed since it was last read. */
  beginAction() {
    return this.#call('arm');
  }

  endAction() {
    return this.#call('disarm');
  }

  /** Gives what is still going on: `timer`, `animation`, `changes` or null. */
  async untilQuiet(limitMs = 20_000) {
    return (await this.#call('untilQuiet', limitMs))?.replace(/^an? /, '') ?? null;
  }

  rest() {
    return this.#call('rest');
  }

  async maskForScreenshot(...frames) {
    const refs = [];
    for (const frame of frames) refs.push(await this.#ref(frame));
    return this.#call('curtain', refs);
  }

  keepForeignFramesOut() {
    return this.#call('clearForeignFrames');
  }

  showStrip(content) {
    return this.#call('strip', content && { held: false, buttons: [], ...content });
  }

  // What the browser and the worker would do

  async clickAt({ x, y }) {
    for (const type of ['mousePressed', 'mouseReleased'])
      await this.tab.send('Input.dispatchMouseEvent', { type, x, y, button: 'left', clickCount: 1 });
  }

  async press(key) {
    for (const type of ['keyDown', 'keyUp']) await this.tab.send('Input.dispatchKeyEvent', { type, key });
  }

  /** Stands in for the worker. Gives a function that lists the presses reported since: `key`, `pointer` or a button. */
  async recordPresses() {
    await this.inReader(() => {
      globalThis.sent = [];
      globalThis.chrome = { runtime: { id: 'test', sendMessage: async (message) => sent.push(message) } };
    });
    return async () => (await this.inReader('sent')).map(({ key, button }) => button ?? (key ? 'key' : 'pointer'));
  }

  /** From now on the reader's clock moves only when it is read, so that its deadlines don't depend on the machine. */
  fakeClock(stepMs = 0) {
    return this.inReader((stepMs) => {
      let now = performance.now();
      performance.now = () => (now += stepMs);
    }, stepMs);
  }
}

/** The page replaces the one before it. */
export async function open(html, options) {
  return new Page(await load(html, options));
}

export async function linesOf(html) {
  return (await open(html)).lines();
}

/** Each control of the page's snapshot, as a string. */
export async function controlsOf(html) {
  return (await (await open(html)).controls()).map(String);
}
