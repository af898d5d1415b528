// The button that an action has brought, which a flow can expect where the page says nothing.

import { isMatch, isSeen } from './dom.js';
import { nameOf } from './names.js';

const BUTTONS = 'button, input[type=submit], input[type=button], [role=button]';
/** Of the elements that come and go. More are a new view, in which no one button is the answer. */
const MOST_MOVES = 20;

/** @type {{ added: Element[], removed: Element[] }} */
let moves = { added: [], removed: [] };

function hasTooManyMoves() {
  return moves.added.length + moves.removed.length > MOST_MOVES;
}

/** @param {Element[]} added @param {NodeList} removed */
export function noteMoves(added, removed) {
  if (hasTooManyMoves()) return;
  const gone = [...removed].filter((node) => node instanceof Element);
  moves = { added: moves.added.concat(added), removed: moves.removed.concat(gone) };
}

export function forgetMoves() {
  moves = { added: [], removed: [] };
}

/** @param {Element[]} boxes */
function buttonsIn(boxes) {
  return boxes.flatMap((box) => (isMatch(box, BUTTONS) ? box : [...box.querySelectorAll(BUTTONS)]));
}

/** Its name, if it has taken another's place. One that is merely added, or drawn anew, may depend on the data. */
export function onlyNewButton() {
  if (hasTooManyMoves()) return null;
  const [button, another] = new Set(buttonsIn(moves.added.filter((box) => box.isConnected)));
  if (!button || another || !isSeen(button)) return null;
  const oldTexts = buttonsIn(moves.removed).map((old) => old.textContent);
  if (oldTexts.length === 0 || oldTexts.includes(button.textContent)) return null;
  return nameOf(button, 'button') || null;
}
