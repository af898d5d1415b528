// The options page's list of secrets, and the form that adds or changes one.

import { button, byId, KeyedList, make, removeButton, say, setText } from './dom.js';
import { save, send } from './worker-port.js';

/** @import { Secret } from '../shared/core-types.js' */
/** @import { Profile } from '../shared/types.js' */

/** An example of a reference, for each password manager. @type {Record<string, string>} */
const REFERENCES = { one_password: 'op://Private/Shop/password', bitwarden: 'Shop', pass: 'web/shop' };

const form = /** @type {HTMLFormElement} */ (byId('secretForm'));
const field = (/** @type {string} */ name) => /** @type {HTMLInputElement} */ (form.elements.namedItem(name));
/** @type {Profile | undefined} */
let profile;
/** @type {Secret | undefined} */
let edited;

/** @param {Secret} secret */
function describeSecret({ kind, user, origins, agents, asks, store }) {
  const users = agents.length > 0 ? say('onlyFor', agents.join(', ')) : say('forAnyAgent');
  const parts = [
    say(`kind_${kind}`),
    user,
    origins.join(', '),
    users,
    asks && say('asksEachTime'),
    say(`store_${store}`),
  ];
  return parts.filter(Boolean).join(' · ');
}

/** @type {KeyedList<Secret>} */
const list = new KeyedList(byId('secrets'), JSON.stringify, (secret) => {
  const { name } = secret;
  // The page's own dialogs would freeze the side panel too, with its Stop all.
  const erase = removeButton('reallyRemove', name, () =>
    send(profile, { do: 'change_secrets', change: { to: 'remove', name } }),
  );
  const remove = removeButton('remove', name, () => {
    remove.replaceWith(erase);
    erase.focus();
  });
  erase.onblur = () => setTimeout(() => erase.replaceWith(remove));
  const edit = button('edit', () => startEditing(secret));
  edit.ariaLabel = `${say('edit')}: ${name}`;
  const words = make(
    'p',
    {},
    make('strong', {}, name),
    ' ',
    make('span', { className: 'quiet' }, describeSecret(secret)),
  );
  const buttons = make('div', { className: 'row' }, edit, remove);
  return { element: make('li', { className: 'row spread' }, words, buttons) };
});

/** A reference is no secret, and is shown as it is typed. */
function suitValueField() {
  const example = REFERENCES[field('store').value];
  const type = example ? 'text' : 'password';
  if (field('value').type !== type) field('value').value = '';
  Object.assign(field('value'), { type, placeholder: edited ? say('valueStays') : (example ?? '') });
  byId('secretValueLabel').textContent = say(example ? 'secretReference' : `value_${field('kind').value}`);
}

/** Without a secret, the form is for a new one. @param {Secret} [secret] */
function startEditing(secret) {
  edited = secret;
  const lastStore = field('store').value;
  form.reset();
  field('store').value = lastStore;
  if (secret) {
    const { name, user, kind, store, origins, agents } = secret;
    const values = { name, user: user ?? '', kind, store, origins: origins.join(', '), agents: agents.join(', ') };
    for (const [key, value] of Object.entries(values)) field(key).value = value;
    field('asks').checked = secret.asks;
    field('origins').focus();
  }
  for (const name of ['name', 'kind', 'store', 'value']) field(name).disabled = secret !== undefined;
  byId('saveSecret').textContent = say(secret ? 'saveChanges' : 'addSecret');
  byId('stopEditing').hidden = !secret;
  setText(byId('secretProblem'), '');
  suitValueField();
}

/** What is refused stays in the form. @param {SubmitEvent} event */
async function submit(event) {
  event.preventDefault();
  const saveButton = /** @type {HTMLButtonElement} */ (byId('saveSecret'));
  if (!profile || saveButton.disabled) return;
  const [name, user, kind, store, origins, agents, value = ''] = 'name user kind store origins agents value'
    .split(' ')
    .map((key) => field(key).value);
  const secret = /** @type {Secret} */ ({
    name,
    user,
    kind,
    store,
    origins: [origins],
    agents: [agents],
    asks: field('asks').checked,
  });
  saveButton.disabled = true;
  const why = await save(profile, {
    do: 'change_secrets',
    change: edited ? { to: 'edit', secret } : { to: 'add', secret, value },
  });
  saveButton.disabled = false;
  if (why) setText(byId('secretProblem'), why);
  else startEditing();
}

/** @param {Profile | undefined} chosen */
export function showSecrets(chosen) {
  profile = chosen;
  const secrets = chosen?.secrets ?? [];
  if (edited && !secrets.some((secret) => JSON.stringify(secret) === JSON.stringify(edited))) startEditing();
  list.show(secrets);
  byId('noSecrets').hidden = secrets.length > 0;
}

form.onsubmit = submit;
field('store').onchange = suitValueField;
field('kind').onchange = suitValueField;
byId('stopEditing').onclick = () => startEditing();
startEditing();
