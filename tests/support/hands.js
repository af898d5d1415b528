// The owner's real mouse on a page, a strip or the panel, wherever on the screen that is.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ARMING_MS } from '../../extension/shared/arming.js';
import { ROOT, until } from './util.js';

/** Waits as long as a button that has just appeared ignores clicks. */
export const untilArmed = () => sleep(ARMING_MS + 50);

export async function checkAccessibility(page) {
  await page.eval(readFileSync(join(ROOT, 'node_modules/axe-core/axe.min.js'), 'utf8'));
  for (const value of ['dark', 'light']) {
    await page.send('Emulation.setEmulatedMedia', { features: [{ name: 'prefers-color-scheme', value }] });
    const violations = await page.eval(
      'axe.run().then(({ violations }) => violations.map(({ id, nodes }) => [id, nodes[0].html]))',
    );
    assert.deepEqual(violations, [], value);
  }
}

/** The strip's text, and the middle of each of its buttons. The debugger sees into its closed root. */
export async function readStrip(owner, url) {
  const page = await owner.page(url);
  const { nodes } = await page.send('Accessibility.getFullAXTree');
  const strip = { text: nodes.map(({ name }) => name?.value).join(' ') };
  for (const { name, backendDOMNodeId } of nodes.filter(({ role }) => role?.value === 'button')) {
    // It may have gone meanwhile.
    const box = await page.send('DOM.getBoxModel', { backendNodeId: backendDOMNodeId }).catch(() => null);
    const [left, top, , , right, bottom] = box?.model.content ?? [];
    if (box) strip[name.value] = [(left + right) / 2, (top + bottom) / 2];
  }
  await page.detach();
  return strip;
}

export function stripShows(owner, url, text) {
  return until(`${text} on the strip`, async () => (await readStrip(owner, url)).text.includes(text));
}

/** `clicks` are xdotool's arguments. */
export async function pressOnStrip(owner, url, name, clicks = ['click', 1]) {
  await owner.pointAt(url, ...(await until(`${name} on the strip`, async () => (await readStrip(owner, url))[name])));
  await untilArmed();
  await owner.xdotool(...clicks);
}

export const DOUBLE_CLICK = ['click', '--repeat', 2, '--delay', 250, 1];

/** The real mouse in one page. */
export class Hand {
  /** `inside` is a point of the screen that lies in the page. */
  constructor(owner, page, inside) {
    Object.assign(this, { owner, page, inside });
  }

  async moveTo([x, y]) {
    await this.page.eval(() => {
      window.pointerAt = null;
      window.notePointer ??= ({ clientX, clientY, screenX, screenY }) => {
        window.pointerAt = { at: [clientX, clientY], corner: [screenX - clientX, screenY - clientY] };
      };
      addEventListener('mousemove', notePointer, true);
    });
    let jiggle = 0;
    await until('the pointer to arrive', async () => {
      const corner = this.corner;
      const [left, top] = corner ? [corner[0] + x, corner[1] + y] : this.inside;
      await this.owner.xdotool('mousemove', Math.round(left) + (jiggle++ % 2), Math.round(top));
      const seen = await this.page.eval('pointerAt');
      this.corner = seen?.corner ?? corner;
      // The page may still tell of where the pointer was, which counts only if this move was aimed there too.
      const wasAimed = seen && corner?.every((edge, axis) => Math.abs(edge - seen.corner[axis]) < 2);
      return wasAimed && Math.abs(seen.at[0] - x) < 3 && Math.abs(seen.at[1] - y) < 3;
    });
  }

  /** The middle of the button or option of that name, if it is on screen with nothing over it. */
  placeOf(name, scope = 'body') {
    const find = (name, scope) => {
      for (const control of document.querySelectorAll(`${scope} :is(button, option)`)) {
        const { x, y, width, height } = control.getBoundingClientRect();
        const middle = [x + width / 2, y + height / 2];
        const isNamed = (control.ariaLabel ?? control.textContent).startsWith(name) && !control.disabled;
        if (isNamed && control.contains(document.elementFromPoint(...middle))) return middle;
      }
    };
    return this.page.eval(find, name, scope);
  }

  /** Rests the pointer on a button until that takes clicks, and gives its place. */
  hover(name, scope) {
    return until(`the button ${name}`, async () => {
      const place = await this.placeOf(name, scope);
      if (!place) return this.leave();
      await this.moveTo(place);
      await untilArmed();
      return `${await this.placeOf(name, scope)}` === `${place}` && place;
    });
  }

  async press(name, scope, clicks = ['click', 1]) {
    const place = await this.hover(name, scope);
    await this.owner.xdotool(...clicks);
    return place;
  }

  /** Returns only once the page has had the click, which would otherwise undo a later `focus()`. */
  async clickOn(place) {
    await this.moveTo(place);
    await this.page.eval(() => {
      window.isClicked = false;
      addEventListener('mouseup', () => (window.isClicked = true), { capture: true, once: true });
    });
    await this.owner.xdotool('click', 1);
    await until('the click', () => this.page.eval('isClicked'));
  }

  /** Presses again, as a person would, if the card has shifted at the last moment and so ignored the click. */
  async pressUntilHeard(name) {
    await this.page.eval(() => addEventListener('click', (event) => (window.heard = !event.cancelBubble), true));
    await until(`${name} to take the click`, async () => {
      await this.page.eval('window.heard = null');
      await this.press(name);
      await until('the click', () => this.page.eval('heard !== null'));
      return this.page.eval('heard');
    });
  }

  /** What is at a point: a button's name, or null. */
  buttonAt(place) {
    return this.page.eval((place) => document.elementFromPoint(...place).closest('button')?.textContent ?? null, place);
  }

  /** Clicks in the open picture, at a point of the tab's 1280 pixels wide viewport. */
  async clickInPicture(x, y) {
    const scaled = (x, y) => {
      const { left, top, width } = document
        .querySelector('.details:not([hidden]) .picture img')
        .getBoundingClientRect();
      return width > 0 && [left + (x * width) / 1280, top + (y * width) / 1280];
    };
    await until('the pointer to be in the picture', async () => {
      const place = await this.page.eval(scaled, x, y);
      if (place) await this.moveTo(place);
      return place && `${await this.page.eval(scaled, x, y)}` === `${place}`;
    });
    await this.owner.xdotool('click', 1);
  }

  /** Off the browser's window. */
  async leave() {
    await this.owner.xdotool('mousemove', 1399, 999);
  }
}

/** Chrome's own side panel, in the owner's window. */
export async function openSidePanel(owner) {
  const { windowId } = await owner.tabAt(owner.ownPage);
  const expression = `chrome.sidePanel.open({ windowId: ${windowId} })`;
  await owner.optionsPage.send('Runtime.evaluate', { expression, userGesture: true, awaitPromise: true });
  const panel = await owner.cdp.attach(({ url }) => url === owner.url('ui/panel.html'), 'the side panel');
  await until('the panel to load', () => panel.eval('document.querySelector("#profiles li") !== null'));
  return { panel, hand: new Hand(owner, panel, [1150, 600]) };
}
