// Chrome reports a script's step in history just as it does the owner's Back button, so the script's is announced.

import { TRAVERSAL_EVENT } from '../shared/tracker-events.js';
import { intercept } from './intercept.js';

export function trackHistory() {
  /** @type {Parameters<typeof intercept>[2]} */
  const announce = (original, self, args) => {
    dispatchEvent(new Event(TRAVERSAL_EVENT));
    return Reflect.apply(original, self, args);
  };
  for (const name of ['back', 'forward', 'go']) intercept(History.prototype, name, announce);
  const navigation = /** @type {any} */ (window).Navigation?.prototype;
  for (const name of navigation ? ['back', 'forward', 'traverseTo'] : []) intercept(navigation, name, announce);
}
