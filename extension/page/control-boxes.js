// Where the controls are, for labels in a picture.

import { hitAt, reaches } from './aim.js';
import { boxesOf, encloses, parentOf, selfAndAncestors } from './dom.js';
import { labelsOf } from './names.js';
import { refsFor } from './refs.js';
import { readLines, subjectsOf } from './snapshot.js';
import { visibleBox, visibleEdges } from './viewport.js';

/** @import { ControlBox } from '../shared/core-types.js' */

/** Whether some of the box is in view, with the element on top. @param {Element} element @param {DOMRect} box */
function showsOnTop(element, box) {
  const view = visibleBox();
  const [left, top] = [Math.max(box.left, view.left), Math.max(box.top, view.top)];
  const [width, height] = [Math.min(box.right, view.right) - left, Math.min(box.bottom, view.bottom) - top];
  if (width < 1 || height < 1) return false;
  return [0.5, 0.15, 0.85].some((share) => {
    const hit = hitAt({ x: left + width * share, y: top + height * share });
    // The controls that a canvas describes to screen readers are drawn on it.
    return reaches(element, hit) || encloses(element, hit) || Boolean(hit?.matches('canvas') && encloses(hit, element));
  });
}

/** Whether it is scrolled out of a box around it. @param {Element} element @param {DOMRect} box */
function isClipped(element, box) {
  return selfAndAncestors(parentOf(element)).some((around) => {
    if (around.matches('html, body') || getComputedStyle(around).overflow === 'visible') return false;
    const { left, top, right, bottom } = around.getBoundingClientRect();
    return box.right <= left || box.left >= right || box.bottom <= top || box.top >= bottom;
  });
}

/** @param {boolean} inView @returns {ControlBox[]} */
export function listControlBoxes(inView) {
  const { controls } = readLines(null);
  const refs = refsFor(subjectsOf(controls), { whole: true, shown: false });
  return controls.flatMap(([element, [, role, name, states]], index) => {
    const boxes = [element, ...labelsOf(element)].flatMap(boxesOf);
    const box = boxes.find((box) => (inView ? showsOnTop(element, box) : !isClipped(element, box)));
    if (!box || role === 'document' || states.hidden) return [];
    return { control: [refs[index] ?? 0, role, name, {}], edges: visibleEdges(box) };
  });
}
