// Fields whose values never leave the page: passwords, one-time codes and cards.

import { labelsOf } from './names.js';

const SECRET_AUTOCOMPLETE = /\b(current-password|one-time-code|cc-(number|csc|exp))/i;
const PLAIN_AUTOCOMPLETE = /\b(username|email|name|postal-code|address|country|organization|url|bday)\b/i;
const SECRET_WORD =
  /\b(pass(word|wd|code|phrase)?\d?|pwd|t?otp|[2m]fa|pin|cv[vc]2?|csc|(card|cc) ?(number|num|no)|(one time|security|verification) code)\b/;
/** Phrases in which one of those words names no secret. */
const HARMLESS_PHRASE =
  /\b((boarding|season|day|bus|rail|ski|guest|parking) pass|pass (type|holder|rate|mark)|password (hint|length|policy)|(map|gpio) pin|pin (name|title|label|colou?r|count))\b/g;
/** Words that are enough beside `autocomplete=new-password`. */
const NEW_PASSWORD_WORD =
  /pass|secret|token|key|code|confirm|repeat|again|retype|kennwort|contraseña|senha|wachtwoord|hasło|heslo|lösenord|şifre|parol|пароль|密[码碼]|パスワード|비밀번호/;
/** Fields that show what is typed by their nature. */
const OPEN_FIELDS = `[role=combobox], [role=searchbox], [list], [aria-autocomplete=list], [aria-autocomplete=both],
  [type=search], [type=email], [type=url], [type=date], [type=time]`;
const SHORTEST_REMEMBERED_SECRET = 4;
const MOST_REMEMBERED_SECRETS = 1000;

/** Once secret, always secret: "show password" only changes the field's type. @type {WeakSet<Node>} */
const secretFields = new WeakSet();
/** So that a field which the page swaps in to reveal a secret is known too. @type {Set<string>} */
const secretValues = new Set();
/** A user name that equals the password is still a user name. @type {WeakSet<Node>} */
const fieldsSeenPlain = new WeakSet();

/** Of a row of boxes for a one-time code, often only one says what it is. @param {Element} field */
function isBoxOfCode(field) {
  if (!(field instanceof HTMLInputElement) || field.maxLength !== 1) return false;
  const rows = [field.parentElement, field.parentElement?.parentElement];
  return rows.some((row) => row?.querySelector('input[autocomplete~=one-time-code i]'));
}

/** @param {Element} field */
function looksSecret(field) {
  if (field.getAttribute('type')?.toLowerCase() === 'password') return true;
  const autocomplete = field.getAttribute('autocomplete') ?? '';
  if (SECRET_AUTOCOMPLETE.test(autocomplete) || isBoxOfCode(field)) return true;
  const asksForNewPassword = /\bnew-password/i.test(autocomplete);
  if (!(field instanceof HTMLInputElement) && !asksForNewPassword) return false;
  if (!['', 'none'].includes(getComputedStyle(field).getPropertyValue('-webkit-text-security'))) return true;
  if (field.matches(OPEN_FIELDS) || PLAIN_AUTOCOMPLETE.test(autocomplete)) return false;
  const label = labelsOf(field)[0]?.textContent;
  const shown = [field.getAttribute('aria-label'), field.getAttribute('placeholder'), label];
  const words = [field.getAttribute('name'), field.id, ...shown]
    .join(' | ')
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .replace(/[-_]/g, ' ')
    .replace(HARMLESS_PHRASE, '');
  if (SECRET_WORD.test(words)) return true;
  // Pages also put `new-password` on ordinary fields, to keep autofill away. Their labels say what they are.
  return asksForNewPassword && (NEW_PASSWORD_WORD.test(words) || !/\p{L}{2}/u.test(shown.join(' ')));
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
  if (field.value.length >= SHORTEST_REMEMBERED_SECRET && secretValues.size < MOST_REMEMBERED_SECRETS)
    secretValues.add(field.value);
  return true;
}

/** @param {Element} field */
export function markSecret(field) {
  secretFields.add(field);
}

/** Whether it is for searching, or for text that is meant to be seen. @param {Element} field */
export function isOpenField(field) {
  return field.matches(OPEN_FIELDS);
}

/** Notices a password field that is revealed before any snapshot has seen it. */
export function watchSecrets() {
  const observer = new MutationObserver((records) => {
    for (const { target, oldValue } of records) if (oldValue === 'password') secretFields.add(target);
  });
  observer.observe(document, { subtree: true, attributeFilter: ['type'], attributeOldValue: true });
}
