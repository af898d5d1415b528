// The only file of these tests that knows the reader's methods, and the shapes of its results and refusals.

import assert from 'node:assert/strict';
import { load } from './browser.js';

export { VIEWPORT } from './browser.js';

class Refused extends Error {
  constructor(method, reason) {
    super(`${method} was refused: ${JSON.stringify(reason)}`);
    this.reason = { ...reason };
    for (const field of ['by', 'now']) if (reason[field]) this.reason[field] = `${toControl(reason[field])}`;
    if (reason.buttons) this.reason.buttons = reason.buttons.map((button) => toControl(button).name);
  }
}

/** Asserts that a call is refused for a reason of this kind, with these details. */
export async function refuses(call, kind, details = {}) {
  await assert.rejects(call, (error) => {
    if (!(error instanceof Refused)) throw error;
    assert.deepEqual(error.reason, { kind, ...(kind === 'covered' && { text: '', buttons: [] }), ...details });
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

function toLine([zone, heading, rawPieces]) {
  const pieces = rawPieces.map((piece) => (typeof piece === 'string' ? piece : toControl(piece)));
  const words = pieces.map((piece) => (typeof piece === 'string' ? piece : ` ${piece} `)).join('');
  return {
    zone,
    text: `${'#'.repeat(heading)} ${words}`.replace(/\s+/g, ' ').trim(),
    controls: pieces.filter((piece) => typeof piece !== 'string'),
  };
}

/** Takes `{ css }`, `{ text, exact }`, `{ label, exact }`, `{ role, name }`, a plain name, or `SCOPE >> NAME`. `==` makes one exact. */
function toQuery(query) {
  if (typeof query === 'string') {
    const [text, inner] = query.split(/ >> (.*)/);
    const [words, exact] = [text.replace(/^==/, ''), text.startsWith('==')];
    return inner ? { by: 'in', text: words, exact, inner: toQuery(inner) } : { by: 'plain', text: words, exact };
  }
  const { css, text, label, exact = false, role, name = null } = query;
  if (query.scope) return { by: 'in', ...query.scope, exact: true, inner: toQuery({ role }) };
  if (css) return { by: 'css', selector: css };
  if (role) return { by: 'role', role, name, exact };
  return label ? { by: 'label', text: label, exact } : { by: 'text', text, exact };
}

/** A `target` is a CSS selector, or a control from an earlier result. */
class Page {
  #nextRef = 1;

  constructor(loaded) {
    Object.assign(this, loaded);
  }

  async #call(method, params = {}) {
    const answer = (...args) => globalThis.tabwarden.answer(...args);
    const { result, nextRef } = JSON.parse(await this.inReader(answer, method, params, this.#nextRef, 0));
    this.#nextRef = nextRef;
    if (result.Err) throw new Refused(method, result.Err);
    return result.Ok;
  }

  async #ref(target) {
    return (typeof target === 'string' ? await this.control(target) : target).ref;
  }

  async #callOn(method, target, params) {
    return this.#call(method, { ref: await this.#ref(target), ...params });
  }

  // Reading

  async snapshot({ within, shown = true, anew = false } = {}) {
    const result = await this.#call('snapshot', { within: within ? await this.#ref(within) : null, shown, anew });
    const lines = result.lines.map(toLine);
    return {
      lines: lines.map(({ text }) => text),
      zones: lines.map(({ zone }) => zone),
      controls: lines.flatMap(({ controls }) => controls),
      blocks: result.blocks.map(([start, end]) => lines.slice(start, end).map(({ text }) => text)),
      cut: result.cut?.kind ?? null,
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

  tables() {
    return this.#call('findTables', { like: null });
  }

  /** The first table's `rows`, the header first, with what the reader says of them. */
  async table({ scroll = false } = {}) {
    const [{ control }] = await this.tables();
    await this.#call('beginTable', { number: toControl(control).ref, agent: 'test', afterNext: false });
    await this.beginAction();
    let progress;
    do {
      if (progress?.stage === 'waits_for_page') await this.untilQuiet(2000);
      progress = await this.#call(scroll ? 'sweepRows' : 'readRows', { most: 1000 });
    } while (progress.stage !== 'ended');
    const { columns, rows, footer } = await this.#call('takeRows', { most: 1000, maxBytes: 1e6 });
    return { ...progress, next: toControl(progress.next), rows: [columns, ...rows, ...footer] };
  }

  // Finding

  /** The ways to find it again, as a flow would write them. */
  async durable(target, usage = 'point') {
    const { queries } = await this.#callOn('durable', target, { usage, given: null, byPoint: false });
    const written = ({ by, text, column, role, name, selector, outer, inner }) => {
      if (inner) return `${outer ? written(outer) : `in${column ? `[${column}]` : ''}==${text}`} >> ${written(inner)}`;
      return { css: `css=${selector}`, plain: `name==${text}`, role: name ? `${role} ${name}` : role }[by];
    };
    return queries.map(written);
  }

  async control(css) {
    const control = toControl(await this.#call('findNth', { query: toQuery({ css }), usage: 'point', index: 0 }));
    return control ?? assert.fail(`nothing matches ${css}`);
  }

  /** Each match has its `row`, if there are several. */
  async find(query, usage = 'point') {
    const { first, rows } = await this.#call('find', { query: toQuery(query), usage, most: 100 });
    return first.map((control, index) => ({ ...toControl(control), row: rows[index] }));
  }

  async nearest(query, usage = 'point') {
    const candidates = await this.#call('nearest', { query: toQuery(query), usage });
    return candidates.map(({ control, row }) => ({ ...toControl(control), row }));
  }

  /** The `id` of the element behind a ref. */
  idOf({ ref }) {
    return this.inReader((ref) => globalThis.tabwarden.elementOf(ref).id, ref);
  }

  /** The control as it is now; null if its ref is unknown. */
  async resolve(target) {
    return toControl(await this.#call('resolve', { number: await this.#ref(target) }));
  }

  async at(point) {
    return toControl(await this.#call('elementAt', point));
  }

  async focused() {
    return toControl(await this.#call('focused'));
  }

  // Pointing

  async aim(target, purpose = 'click') {
    const { x, y, scrolled } = await this.#callOn('aim', target, { purpose });
    return { x, y, scrolled };
  }

  async aimThrough(frame, point) {
    const { x, y, scrolled } = await this.#callOn('aimThrough', frame, point);
    return { x, y, scrolled };
  }

  clickLanded() {
    return this.#call('clickLanded');
  }

  async scroll(direction, target) {
    return this.#call('scroll', { around: target ? await this.#ref(target) : null, direction });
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
    return this.#callOn('selectIfKeysAreIgnored', target, { length });
  }

  setFormatted(target, text) {
    return this.#callOn('setFormatted', target, { text });
  }

  choose(target, ...values) {
    return this.#callOn('chooseOptions', target, { values });
  }

  async toggleState(target) {
    return this.#callOn('toggleState', toControl(await this.#callOn('toggle', target)));
  }

  async dropdown(target) {
    return toControl(await this.#callOn('dropdown', target));
  }

  beginChoosing(target) {
    return this.#callOn('beginChoosing', target);
  }

  /** The option in the menu of the dropdown that `beginChoosing` was given. */
  async option(label) {
    return toControl((await this.#call('menu', { label })).option?.control);
  }

  /** @param texts the text of each file, by its name */
  async giveFiles(target, texts) {
    for (const [file, text] of Object.values(texts).entries())
      for (const [part, letter] of [...text].entries())
        await this.#call('stageFilePart', { file, part, base64: btoa(letter) });
    const files = Object.keys(texts).map((name) => ({ name, type: 'text/plain' }));
    return this.#call('giveFiles', { input: await this.#ref(target), files });
  }

  submission(target, gesture = 'click') {
    return this.#callOn('submission', target, { gesture });
  }

  // Around an action

  /** Gives whether the page has changed since it was last read. */
  beginAction() {
    return this.#call('startWatching', { clip: null });
  }

  endAction() {
    return this.#call('endStep');
  }

  /** Gives what is still going on: `timer`, `animation`, `changes` or null. */
  async untilQuiet(limitMs) {
    return (await this.effects({ limitMs })).busy;
  }

  /** Waits as `untilQuiet` does. */
  effects({ limitMs = 20_000, clicked, standingMessages = false } = {}) {
    return this.#call('untilQuiet', { limitMs, clicked: clicked?.ref ?? null, standingMessages });
  }

  rest() {
    return this.#call('rest');
  }

  async maskForScreenshot(...frames) {
    const refs = [];
    for (const frame of frames) refs.push(await this.#ref(frame));
    return this.#call('mask', { frames: refs });
  }

  keepForeignFramesOut() {
    return this.#call('removeForeignFrames');
  }

  showStrip(content) {
    return this.#call('showStrip', { content: content && { held: false, buttons: [], ...content } });
  }

  // What the browser and the worker would do

  async clickAt({ x, y }) {
    for (const type of ['mousePressed', 'mouseReleased'])
      await this.tab.send('Input.dispatchMouseEvent', { type, x, y, button: 'left', clickCount: 1 });
  }

  async type(css, text) {
    await this.inPage(`(field => { field.focus(); field.select() })(document.querySelector(${JSON.stringify(css)}))`);
    await this.tab.send('Input.insertText', { text });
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
