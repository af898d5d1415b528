// @ts-check
// The tasks in Django's admin as flows. Each round has a new user, or three new namesakes.

import { pbkdf2Sync } from 'node:crypto';
import { PASSWORD } from '../site.js';
import { refIn } from './agent.js';
import { entries, merged, person, pick } from './rounds.js';

const DATABASE = 'db.sqlite3';
const FIRST_PASSWORD = 'plum-river-204';
const PLACES = ['depot', 'harbour', 'studio', 'works'];
const GROUPS = [
  ['Editors', 'Support'],
  ['Accounts', 'Sales'],
  ['Support leads', 'Warehouse'],
  ['Sales', 'Support leads'],
  ['Warehouse', 'Accounts'],
];

const USERS = `SELECT username, password, first_name, last_name, email, nullif(is_active, 0) AS active,
    nullif(is_staff, 0) AS staff, nullif(is_superuser, 0) AS superuser,
    (SELECT group_concat(name, ', ' ORDER BY name) FROM auth_user_groups JOIN auth_group ON auth_group.id = group_id
      WHERE user_id = auth_user.id) AS groups,
    (SELECT group_concat(permission_id) FROM auth_user_user_permissions WHERE user_id = auth_user.id) AS permissions
  FROM auth_user`;
const ADD_USER = `INSERT INTO auth_user (username, first_name, last_name, email, password, is_active, is_staff, is_superuser,
  date_joined) VALUES (?, ?, ?, ?, '', 1, 0, 0, '2025-01-01 09:00:00')`;

/** By hash, since each takes a million rounds. @type {Map<string, string>} */
const passwords = new Map([['', '']]);

/** The first password if that is what was hashed, and otherwise the hash. @param {string} hash */
function readPassword(hash) {
  if (!passwords.has(hash)) {
    const [, rounds, salt, digest] = hash.split('$');
    const same = digest && pbkdf2Sync(FIRST_PASSWORD, salt, Number(rounds), 32, 'sha256').toString('base64') === digest;
    passwords.set(hash, same ? FIRST_PASSWORD : hash);
  }
  return passwords.get(hash);
}

/** @type {import('./rounds.js').Replays} */
export const django = {
  async prepare(site, agent) {
    await agent.do(`open ${site.url}/admin/`, 'type Username dana', `type Password ${PASSWORD} --submit`);
    // A password can't be a parameter, so all new users get the same first one.
    await agent.must(['secret', 'add', 'first-password', '--origin', site.url, '--store', 'file'], FIRST_PASSWORD);
  },

  state: (site) =>
    merged([
      ...site.query(DATABASE, USERS).map(({ username, password, ...fields }) => {
        return entries(`user ${username}`, { ...fields, password: readPassword(password) });
      }),
      ...site
        .query(DATABASE, 'SELECT id, name FROM auth_group')
        .map(({ id, name }) => entries(`group ${id}`, { name })),
    ]),

  tasks: [
    {
      flow: 'new-user',
      seed(_, round) {
        const [{ first, last, handle }, groups] = [person(round), pick(GROUPS, round)];
        const [user, email] = [handle.replace(/(?<=.).*\./, ''), `${handle}@harbour.test`];
        const about = { first_name: first, last_name: last, email, password: FIRST_PASSWORD };
        return {
          values: { user, first, last, email, group: groups[0], other_group: groups[1] },
          changes: entries(`user ${user}`, { ...about, active: 1, staff: 1, groups: groups.toSorted().join(', ') }),
        };
      },
      record: (site, agent, { user, first, last, email, group, other_group }) =>
        agent.do(
          `open ${site.url}/admin/auth/user/add/`,
          `type Username ${user}`,
          'type Password --secret first-password',
          'type "Password confirmation" --secret first-password',
          'click Save',
          `type "First name" "${first}"`,
          `type "Last name" "${last}"`,
          `type Email ${email}`,
          'check "Staff status"',
          `select "Available groups" "${group}" "${other_group}"`,
          'click "Choose selected groups"',
          'click Save',
        ),
    },
    {
      flow: 'deactivate',
      seed(site, round) {
        const { first, last, handle } = person(round, round + 1);
        const users = [0, 1, 2].map((index) => {
          return [`u${2000 + round * 10 + index}`, first, last, `${handle}@${PLACES[(round + index) % 4]}.test`];
        });
        site.insert(DATABASE, ADD_USER, users);
        const [user, , , email] = users[round % 3];
        return { values: { name: `${first} ${last}`, email }, changes: { [`user ${user} / active`]: undefined } };
      },
      async record(site, agent, { name, email }) {
        const list = await agent.do(`open ${site.url}/admin/auth/user/`, `type Search "${name}" --submit`);
        const link = refIn(list, new RegExp(`\\[(e\\d+) link "\\w+"\\] \\| ${email}`));
        return agent.do(`click ${link}`, 'check Active --off', 'click Save');
      },
    },
  ],
};
