// Runs in the page's own world, where alone its timers and listeners can be seen. It holds no secret and no
// authority: a page that tampers with it only spoils replies about itself. page/tracker-client.js is the other end.
// The build joins this module and those it imports into the script tracker.js.

import { LOCATION_EVENT, sendToTracker, TRACKER_EVENT } from '../shared/tracker-events.js';
import { endClipboardGuardSoon, forgetClips, guardClipboard, reportCopied, trackClipboard } from './clipboard.js';
import { limitConsole } from './console.js';
import { guardForms, setFormConfirmed, trackForms } from './forms.js';
import { trackHistory } from './history.js';
import { focusedFieldIgnoresKeys, reportPointerListeners, trackListeners } from './listeners.js';
import { hasLocation, setLocation } from './location.js';
import { reportPrompts, setAgents, trackPrompts } from './prompts.js';
import { takeNewRootsFlag, trackShadowRoots } from './shadow-roots.js';
import { awaitsAnswer, forgetSent, hasSent, trackSockets, wasAnswered } from './sockets.js';
import { hasPendingTimers, hasSetTimers, setActionRunning, trackTimers } from './timers.js';

/** @param {import('../shared/tracker-events.js').TrackerMessage} message @returns {boolean | void} */
function answer(message) {
  switch (message) {
    case 'present':
      return true;
    case 'arm':
      setAgents(true);
      forgetSent();
      forgetClips();
      return setActionRunning(true);
    case 'disarm':
      forgetSent();
      forgetClips();
      setFormConfirmed(false);
      return setActionRunning(false);
    case 'standDown':
      endClipboardGuardSoon();
      guardForms(false);
      setLocation(null);
      return setAgents(false);
    case 'guardClipboard':
    case 'freeClipboard':
      return guardClipboard(message === 'guardClipboard');
    case 'guardForms':
    case 'freeForms':
      return guardForms(message === 'guardForms');
    case 'formConfirmed':
      return setFormConfirmed(true);
    case 'hasLocation':
      return hasLocation();
    case 'copied':
      return reportCopied();
    case 'prompts':
      return reportPrompts();
    case 'sentToSocket':
      return hasSent();
    case 'awaitsSocket':
      return awaitsAnswer();
    case 'socketAnswered':
      return wasAnswered();
    case 'timers':
      return hasPendingTimers();
    case 'anyTimers':
      return hasSetTimers();
    case 'listeners':
      return reportPointerListeners();
    case 'ignoresKeys':
      return focusedFieldIgnoresKeys();
    case 'hasNoNewRoots':
      return !takeNewRootsFlag();
  }
}

// The script may be run again in a document that has it, so no module changes the page as it loads.
if (!sendToTracker('present')) {
  limitConsole();
  trackTimers();
  trackListeners();
  trackShadowRoots();
  trackPrompts();
  trackSockets();
  trackClipboard();
  trackForms();
  trackHistory();
  addEventListener(LOCATION_EVENT, (event) => setLocation(/** @type {CustomEvent} */ (event).detail));
  addEventListener(TRACKER_EVENT, (event) => {
    if (answer(/** @type {CustomEvent} */ (event).detail)) event.preventDefault();
  });
}
sendToTracker(guards.clipboard ? 'guardClipboard' : 'freeClipboard');
sendToTracker(guards.forms ? 'guardForms' : 'freeForms');
dispatchEvent(new CustomEvent(LOCATION_EVENT, { detail: guards.location }));
