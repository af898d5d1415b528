// Fields whose values never leave the page: passwords, one-time codes and cards.

const SECRET_AUTOCOMPLETE = /\b(current-password|new-password|one-time-code|cc-(number|csc|exp))/i;
const SECRET_WORD =
  /\b(pass(word|wd|code|phrase)?\d?|pwd|t?otp|[2m]fa|pin|cv[vc]2?|csc|(card|cc) ?(number|num|no)|(one time|security|verification) code)\b/;
const SHORTEST_REMEMBERED_SECRET = 4;

/** Once secret, always secret: "show password" only changes the field's type. @type {WeakSet<Node>} */
const secretFields = new WeakSet();
/** So that a field which the page swaps in to reveal a secret is known too. @type {Set<string>} */
const secretValues = new Set();

/** @param {Element} field */
function looksSecret(field) {
  if (field.getAttribute('type')?.toLowerCase() === 'password') return true;
  if (SECRET_AUTOCOMPLETE.test(field.getAttribute('autocomplete') ?? '')) return true;
  if (!(field instanceof HTMLInputElement)) return false;
  const clues = ['name', 'id', 'aria-label', 'placeholder'].map((name) => field.getAttribute(name));
  const words = [...clues, field.labels?.[0]?.textContent].join(' | ').replace(/([a-z])([A-Z])/g, '$1 $2');
  if (SECRET_WORD.test(words.toLowerCase().replace(/[-_]/g, ' '))) return true;
  return !['', 'none'].includes(getComputedStyle(field).getPropertyValue('-webkit-text-security'));
}

/** @param {Element} field */
export function isSecret(field) {
  if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)) return false;
  if (/^(checkbox|radio|button|submit|reset|image|file|range|color)$/.test(field.type)) return false;
  const repeatsSecret = secretValues.has(field.value) && !fieldsSeenPlain.has(field);
  if (!secretFields.has(field) && !repeatsSecret && !looksSecret(field)) {
    fieldsSeenPlain.add(field);
    return false;
  }
  secretFields.add(field);
  if (field.value.length >= SHORTEST_REMEMBERED_SECRET && secretValues.size < 1000) secretValues.add(field.value);
  return true;
}

/** A user name that equals the password is still a user name. @type {WeakSet<Node>} */
const fieldsSeenPlain = new WeakSet();

/** Notices a password field that is revealed before any snapshot has seen it. */
export function watchSecrets() {
  const observer = new MutationObserver((records) => {
    for (const { target, oldValue } of records) if (oldValue === 'password') secretFields.add(target);
  });
  observer.observe(document, { subtree: true, attributeFilter: ['type'], attributeOldValue: true });
}
