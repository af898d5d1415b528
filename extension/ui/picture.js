// A tab's live picture, with the agent's cursor on it.

import { make, say } from './dom.js';

/** @import { ViewerUpdate } from '../shared/core-types.js' */

export class Picture {
  image = make('img', { alt: '', hidden: true, draggable: false });
  cursor = make('span', { className: 'cursor', hidden: true });
  placeholder = make('span', { className: 'placeholder' }, say('noPicture'));
  element = make('div', { className: 'picture' }, this.placeholder, this.image, this.cursor);
  /** The size of the viewport that the picture shows. */
  size = { width: 1, height: 1 };

  /** @param {string} tab */
  constructor(tab) {
    this.image.alt = say('pictureOf', tab);
  }

  /** @param {ViewerUpdate} update */
  show(update) {
    if (update.kind === 'picture') {
      this.image.src = `data:image/jpeg;base64,${update.jpeg}`;
      this.size = update;
      [this.image.hidden, this.placeholder.hidden] = [false, true];
    }
    if (update.kind !== 'cursor') return;
    const place = { left: `${100 * update.x}%`, top: `${100 * update.y}%` };
    this.cursor.hidden = false;
    Object.assign(this.cursor.style, place);
    if (!update.click) return;
    const ring = this.element.appendChild(make('span', { className: 'ring' }));
    Object.assign(ring.style, place);
    setTimeout(() => ring.remove(), 1000);
  }
}
