// A tab's live picture, small and large, with the agent's cursor on it. Both have their size before it comes.

import { make, say } from './dom.js';

/** @import { ViewerUpdate } from '../shared/core-types.js' */

export class Picture {
  thumbnail = make('img', { alt: '', hidden: true, draggable: false });
  image = make('img', { alt: '', hidden: true, draggable: false });
  cursor = make('span', { className: 'cursor', hidden: true });
  placeholder = make('span', { className: 'quiet' }, say('noPicture'));
  element = make('div', { className: 'picture', hidden: true }, this.image, this.cursor);
  frame = make('div', { className: 'frame' }, this.placeholder, this.element);
  /** The size of the viewport that the picture shows. */
  size = { width: 1, height: 1 };

  /** @param {string} tab */
  constructor(tab) {
    this.image.alt = say('pictureOf', tab);
  }

  /** Where a mouse event is in the tab's viewport. @param {MouseEvent} event */
  pointOf({ clientX, clientY }) {
    const { left, top, width, height } = this.image.getBoundingClientRect();
    return { x: ((clientX - left) / width) * this.size.width, y: ((clientY - top) / height) * this.size.height };
  }

  /** @param {ViewerUpdate} update */
  show(update) {
    if (update.kind === 'picture') {
      this.image.src = this.thumbnail.src = `data:image/jpeg;base64,${update.jpeg}`;
      this.size = update;
      this.element.style.setProperty('--ratio', `${update.width / update.height}`);
      this.element.hidden = this.image.hidden = this.thumbnail.hidden = false;
      this.placeholder.hidden = true;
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
