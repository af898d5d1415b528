// A new tab's first request leaves before any gate sees it. So under `confirm` or a pass, a form that has had no yes is sent
// in its own frame instead, where it can be held.

import { intercept } from './intercept.js';

let areFormsGuarded = false;
let isFormConfirmed = false;

/** @param {boolean} guarded */
export function guardForms(guarded) {
  areFormsGuarded = guarded;
}

/** @param {boolean} confirmed */
export function setFormConfirmed(confirmed) {
  isFormConfirmed = confirmed;
}

/** @param {any} parent a window, maybe of another origin @param {string} name @returns {boolean} */
function hasFrameNamed(parent, name) {
  const children = Array.from({ length: parent.length }, (_, index) => parent[index]);
  try {
    if (children.includes(parent[name])) return true;
  } catch {
    // Another origin's window throws for a name that is not one of its frames'.
  }
  return children.some((child) => hasFrameNamed(child, name));
}

/** @param {HTMLFormElement} form @param {Element | null | undefined} submitter */
function keepFormInTab(form, submitter) {
  if (!areFormsGuarded || isFormConfirmed) return;
  const [holder, attribute] = submitter?.hasAttribute('formtarget') ? [submitter, 'formtarget'] : [form, 'target'];
  const own = holder.getAttribute(attribute);
  const target = own || document.querySelector('base[target]')?.getAttribute('target');
  if (!target || /^_(self|top|parent)$/i.test(target) || hasFrameNamed(top, target)) return;
  holder.setAttribute(attribute, '_self');
  setTimeout(() => (own === null ? holder.removeAttribute(attribute) : holder.setAttribute(attribute, own)));
}

/** @param {Event} event */
function onSubmit(event) {
  keepFormInTab(/** @type {HTMLFormElement} */ (event.target), /** @type {SubmitEvent} */ (event).submitter);
}

export function trackForms() {
  for (const name of ['submit', 'requestSubmit']) {
    intercept(HTMLFormElement.prototype, name, (original, form, args) => {
      keepFormInTab(form, name === 'submit' ? null : args[0]);
      return Reflect.apply(original, form, args);
    });
  }
  guardFormsIn(window);
  // The event doesn't leave a shadow root.
  intercept(Element.prototype, 'attachShadow', (original, host, args) => {
    const root = Reflect.apply(original, host, args);
    guardFormsIn(root);
    return root;
  });
}

/** @param {EventTarget} root */
function guardFormsIn(root) {
  // In both phases, since a listener may stop the event, or set the target.
  for (const capture of [true, false]) root.addEventListener('submit', onSubmit, capture);
}
