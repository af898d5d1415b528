// The least of a DevTools client. An automation library would attach to every tab and emulate its focus, and so
// hide the very faults that these tests look for.

import assert from 'node:assert/strict';
import { until } from './util.js';

export class Cdp {
  waiting = new Map();
  lastId = 0;

  /** @param browser a process started with --remote-debugging-pipe */
  constructor(browser) {
    this.commands = browser.stdio[3].on('error', () => {});
    let buffered = '';
    browser.stdio[4]
      .on('error', () => {})
      .setEncoding('utf8')
      .on('data', (data) => {
        const messages = (buffered + data).split('\0');
        buffered = messages.pop();
        for (const message of messages.map((json) => JSON.parse(json))) this.waiting.get(message.id)?.(message);
      });
  }

  send(method, params = {}, sessionId = undefined) {
    const id = ++this.lastId;
    this.commands.write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => reject(new Error(`no answer to ${method}`)), 60_000).unref();
      this.waiting.set(id, ({ result, error }) => {
        clearTimeout(timer);
        this.waiting.delete(id);
        return error ? reject(new Error(`${method}: ${error.message}`)) : resolve(result);
      });
    });
  }

  async targets() {
    return (await this.send('Target.getTargets')).targetInfos;
  }

  async attach(fits, what = 'a target') {
    const { targetId } = await until(what, async () => (await this.targets()).find(fits));
    const { sessionId } = await this.send('Target.attachToTarget', { targetId, flatten: true });
    return new Target(this, targetId, sessionId);
  }
}

class Target {
  constructor(cdp, targetId, sessionId) {
    Object.assign(this, { cdp, targetId, sessionId });
  }

  send(method, params) {
    return this.cdp.send(method, params, this.sessionId);
  }

  /** Runs a function, or a script's text. */
  eval(code, ...args) {
    return this.evalIn(undefined, code, ...args);
  }

  async evalIn(contextId, code, ...args) {
    const expression = typeof code === 'string' ? code : `(${code})(...${JSON.stringify(args)})`;
    const { result, exceptionDetails } = await this.send('Runtime.evaluate', {
      expression,
      contextId,
      awaitPromise: true,
      returnByValue: true,
    });
    assert.ok(!exceptionDetails, exceptionDetails?.exception?.description);
    return result.value;
  }

  text() {
    return this.eval('document.body?.innerText ?? ""');
  }

  shows(text) {
    return until(`the text ${text}`, async () => (await this.text()).includes(text));
  }

  /** Presses the visible button or checkbox of that name, in the card of that name if one is given. */
  press(name, card) {
    const click = (name, card) => {
      const scope = card ? document.querySelector(`[aria-label="${card}"]`) : document;
      const nameOf = (control) => control.ariaLabel ?? (control.labels?.[0] ?? control).textContent.trim();
      const found = [...(scope?.querySelectorAll('button, input') ?? [])].find(
        (it) => nameOf(it) === name && it.checkVisibility() && !it.disabled,
      );
      found?.click();
      return Boolean(found);
    };
    return until(`the button ${name}`, () => this.eval(click, name, card));
  }

  detach() {
    return this.cdp.send('Target.detachFromTarget', { sessionId: this.sessionId });
  }

  close() {
    return this.cdp.send('Target.closeTarget', { targetId: this.targetId });
  }
}
