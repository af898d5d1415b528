// @ts-check
// Roundcube's tasks as flows. No two rounds have the same message, or the same contact.

import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { invoice, MESSAGES, MONTHS, SENDERS, USER, withMailbox } from '../apps/roundcube.js';
import { PASSWORD } from '../site.js';
import { refIn } from './agent.js';
import { entries, MOST_RUNS, merged, person, pick } from './rounds.js';

const FOLDERS = ['Disputed', 'Paid', 'Overdue', 'To check'];

const MORE_FOLDERS = `
for folder in ['"Overdue"', '"To check"']:
    imap.create(folder)
    imap.subscribe(folder)`;

const LIST = `
found = []
for folder in ${JSON.stringify(['INBOX', 'Drafts', 'Sent', 'Trash', ...FOLDERS])}:
    if int(imap.select(f'"{folder}"', readonly=True)[1][0]):
        for number in imap.search(None, "UNDELETED")[1][0].split():
            flags = imap.fetch(number, "(FLAGS)")[1][0].decode()
            text = imap.fetch(number, "(BODY.PEEK[])")[1][0][1].decode()
            found.append({"folder": folder, "flags": flags, "text": text})
print(json.dumps(found))`;

/** @typedef {{ sender: string, month: string }} Invoice */

/** Every invoice, in an order that goes through senders and months alike. */
const INVOICES = MESSAGES.map((_, index) => ({ sender: SENDERS[index % 5], month: MONTHS[index % 12] }));

/** The recording's invoice, and then those that share nothing with it. @param {Invoice} first @param {Invoice[]} taken */
function invoicesAfter(first, taken) {
  const free = INVOICES.filter((it) => !taken.some(({ sender, month }) => sender === it.sender && month === it.month));
  return [first, ...free.filter((it) => it.sender !== first.sender && it.month !== first.month).slice(0, MOST_RUNS)];
}

const FIRST_MOVED = { sender: 'Kestrel Energy', month: 'September' };
const READ = invoicesAfter({ sender: 'Northwind Paper', month: 'February' }, [FIRST_MOVED]);
const MOVED = invoicesAfter(FIRST_MOVED, READ);

/** @param {Invoice} wanted */
const textOf = ({ sender, month }) => MESSAGES.find(invoice(sender, month))?.text ?? '';

/** @param {string} text */
const messageOf = (text) => `message ${/^Message-ID: (\S+)/m.exec(text)?.[1]}`;

/** @param {import('../site.js').Site} site @param {Record<string, string>} values */
const openMessage = (site, { sender, month }) => [
  `open ${site.url}/?_task=mail&_mbox=INBOX`,
  `type Search ${month} --submit`,
  `click "in=${sender} >> Your invoice for ${month}"`,
];

/** @type {import('./rounds.js').Replays} */
export const roundcube = {
  async prepare(site, agent) {
    await withMailbox(site, MORE_FOLDERS);
    // After a move it would open the next message, which would look like a wrong click.
    appendFileSync(join(site.dir, 'config.inc.php'), "$config['display_next'] = false;\n");
    await agent.do(`open ${site.url}/`, `type Username ${USER}`, `type Password ${PASSWORD} --submit`);
  },

  async state(site) {
    /** @type {{ folder: string, flags: string, text: string }[]} */
    const messages = JSON.parse(await withMailbox(site, LIST));
    const mail = [...Map.groupBy(messages, ({ text }) => messageOf(text))].map(([message, copies]) => {
      const flags = copies.flatMap(({ flags }) => flags.match(/\\(?!Recent)\w+/g) ?? []);
      const folder = copies.map(({ folder }) => folder).join(', ');
      return entries(message, { folder, ...Object.fromEntries(flags.map((flag) => [flag.slice(1), 'yes'])) });
    });
    const contacts = site.query('roundcube.sqlite', 'SELECT name, vcard FROM contacts WHERE del = 0');
    const cards = [...Map.groupBy(contacts, ({ name }) => name)].map(([name, copies]) => {
      const lines = copies.flatMap(({ vcard }) => vcard.split(/\r?\n/));
      return entries(`contact ${name}`, {
        card: lines
          .filter((it) => !/^(BEGIN|VERSION|FN|END):/.test(it))
          .sort()
          .join(' '),
      });
    });
    return merged([...mail, ...cards]);
  },

  tasks: [
    {
      flow: 'invoice',
      seed(_, round) {
        const text = textOf(READ[round]);
        return {
          values: READ[round],
          changes: entries(messageOf(text), { Seen: 'yes' }),
          answered: (reply) => `${[...new Set(reply.match(/EUR \d+\.\d+/g))]}` === /EUR \d+\.\d+/.exec(text)?.[0],
        };
      },
      record: (site, agent, values) => agent.do(...openMessage(site, values), 'snapshot --find EUR'),
    },
    {
      flow: 'dispute',
      seed(_, round) {
        const folder = pick(FOLDERS, round);
        const changes = entries(messageOf(textOf(MOVED[round])), { folder, Seen: 'yes', Flagged: 'yes' });
        return { values: { ...MOVED[round], folder }, changes };
      },
      async record(site, agent, values) {
        await agent.do(
          ...openMessage(site, values),
          'click Mark',
          'click "As flagged"',
          'click More',
          'click "Move to"',
        );
        // The list of folders has it too, and comes before the menu.
        const matches = await agent.ambiguous(`click ${values.folder}`);
        return agent.do(`click ${refIn(matches, /; \[(e\d+) /)}`);
      },
    },
    {
      flow: 'contact',
      seed(_, round) {
        const { first, last, handle } = person(round);
        const organization = pick(SENDERS, round);
        const [email, phone] = [`${handle}@post.test`, `555-0${142 + round}`];
        const card = `EMAIL;TYPE=work:${email} N:${last};${first};;; ORG:${organization} TEL;TYPE=cell:${phone}`;
        return {
          values: { first, last, organization, email, phone },
          changes: entries(`contact ${first} ${last}`, { card }),
        };
      },
      async record(site, agent, { first, last, organization, email, phone }) {
        const form = await agent.do(
          `open ${site.url}/?_task=addressbook`,
          'click Create',
          `type "First Name" "${first}"`,
          `type "Last Name" "${last}"`,
        );
        return agent.do(
          `select ${refIn(form, /\[(e\d+) combobox [^\]]*\|Organization/)} Organization`,
          `type Organization "${organization}"`,
          'select "Email Type" Work',
          `type Email ${email}`,
          'select "Phone Type" Mobile',
          `type Phone ${phone}`,
          'click Save',
        );
      },
    },
  ],
};
