// What an action has done in this frame, besides what a snapshot shows.

import { takeCopiedByScript } from './clipboard.js';
import { focusedElement } from './dom.js';
import { takeDownloadRequests } from './download-requests.js';
import { messagesSoFar, noteStandingMessages, onlyNewText, sampleMessages } from './messages.js';
import { onlyNewButton } from './new-buttons.js';
import { roleOf, TOGGLE_ROLES } from './roles.js';
import { hasReacted } from './settle.js';
import { socketState, takePrompts } from './tracker-client.js';

/** @import { EndState, FrameEffects } from '../shared/core-types.js' */

/** A page may stop some of these before they get here, but hardly all. */
const INPUT_EVENTS = [
  'pointerdown',
  'pointerup',
  'mousedown',
  'mouseup',
  'click',
  'keydown',
  'keyup',
  'input',
  'change',
];
/** These take input without the document hearing of it. */
const DEAF = 'embed, object, select:open, input:open';

let heardInput = false;

export function watchInput() {
  const note = (/** @type {Event} */ event) => {
    heardInput ||= event.isTrusted;
  };
  for (const type of INPUT_EVENTS) addEventListener(type, note, { capture: true, passive: true });
}

function isDeaf() {
  return document.contentType === 'application/pdf' || focusedElement()?.matches(DEAF) === true;
}

export function expectInput() {
  heardInput = isDeaf();
}

/** @param {Element} element @returns {EndState | null} */
function endStateOf(element) {
  const control = element.closest('label')?.control ?? element;
  if (control instanceof HTMLInputElement && /^(checkbox|radio)$/.test(control.type)) {
    if (control.indeterminate) return 'mixed';
    return control.checked ? 'checked' : 'unchecked';
  }
  const checked = control.getAttribute('aria-checked');
  if (checked === 'mixed') return 'mixed';
  if (TOGGLE_ROLES.has(roleOf(control))) return checked === 'true' ? 'checked' : 'unchecked';
  if (control.hasAttribute('aria-pressed'))
    return control.getAttribute('aria-pressed') === 'true' ? 'pressed' : 'released';
  const details = control.localName === 'summary' ? control.closest('details') : null;
  const expanded = details ? `${details.open}` : control.getAttribute('aria-expanded');
  if (expanded === null) return null;
  return expanded === 'true' ? 'expanded' : 'collapsed';
}

/**
 * @param {Element | null} clicked
 * @param {boolean} standing whether the messages that a new document came with count too
 * @returns {Omit<FrameEffects, 'busy'>}
 */
export function effectsSoFar(clicked, standing) {
  if (standing) noteStandingMessages();
  sampleMessages();
  return {
    heardInput: heardInput || isDeaf(),
    // What is drawn on a canvas leaves no trace that could be checked.
    reacted: hasReacted() || clicked?.localName === 'canvas',
    messages: messagesSoFar(),
    newText: onlyNewText() ?? onlyNewButton(),
    prompts: takePrompts(),
    copied: takeCopiedByScript(),
    downloadRequests: takeDownloadRequests(),
    socket: socketState(),
    endState: clicked && endStateOf(clicked),
  };
}
