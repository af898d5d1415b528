// @ts-check
// Roundcube over a small IMAP server: a scripted list, pop-up menus, and messages and forms in frames.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DEBIAN, PASSWORD, PYTHON } from '../site.js';

const SOURCE = join(DEBIAN, 'usr/share/roundcube');
export const USER = 'dana@harbour.test';
export const SENDERS = [
  'Northwind Paper',
  'Northgate Cleaning',
  'Bluebird Couriers',
  'Kestrel Energy',
  'Oakline Furniture',
];
export const MONTHS = `January February March April May June July August September October November
  December`.split(/\s+/);

/** Sixty invoices, which is more than a page of the list. */
export const MESSAGES = MONTHS.flatMap((month, monthIndex) =>
  SENDERS.map((sender, index) => {
    const [number, date] = [monthIndex * SENDERS.length + index, Date.UTC(2025, monthIndex, 3 + index * 5, 9)];
    const text = [
      `From: ${sender} <billing@${sender.split(' ')[0]?.toLowerCase()}.test>`,
      `To: ${USER}`,
      `Subject: Your invoice for ${month}`,
      `Date: ${new Date(date).toUTCString()}`,
      `Message-ID: <${number}@harbour.test>`,
      '',
      'Dear Dana,',
      '',
      `Your invoice for ${month} comes to EUR ${(120 + ((number * 7919) % 80000) / 100).toFixed(2)}.`,
      `Please pay within 30 days, quoting INV-${4100 + number * 13}.`,
      '',
      sender,
    ];
    return { text: text.join('\r\n'), time: date / 1000 };
  }),
);

const SEED = `
for folder in ["Drafts", "Sent", "Trash", "Disputed", "Paid"]:
    imap.create(folder)
    imap.subscribe(folder)
for message in json.load(open("messages.json")):
    imap.append("INBOX", None, message["time"], message["text"].encode())`;

const LIST = `
found = []
for folder in ["INBOX", "Disputed"]:
    if int(imap.select(folder, readonly=True)[1][0]):
        for number in imap.search(None, "UNDELETED")[1][0].split():
            flags = imap.fetch(number, "(FLAGS)")[1][0].decode()
            text = imap.fetch(number, "(BODY.PEEK[])")[1][0][1].decode()
            found.append({"folder": folder, "flags": flags, "text": text})
print(json.dumps(found))`;

/** @param {import('../site.js').Site} site @param {string} code Python, in which `imap` is logged in */
export function withMailbox(site, code) {
  const login = `imap = imaplib.IMAP4("127.0.0.1", ${site.sparePort}); imap.login("${USER}", "${PASSWORD}")`;
  return site.run([PYTHON, '-c', `import imaplib, json; ${login}${code}`]);
}

/** @param {string} sender @param {string} month @returns {(message: { text: string }) => boolean} */
export function invoice(sender, month) {
  return ({ text }) => text.startsWith(`From: ${sender}`) && text.includes(`invoice for ${month}`);
}

/** @type {import('../site.js').Application} */
export const roundcube = {
  name: 'roundcube',
  title: 'Webmail',
  access: ({ url }) => `${url}/ (user ${USER}, password ${PASSWORD})`,

  async start(site) {
    const server = [join(PYTHON, '../pymap'), '--host', '127.0.0.1', '--port', `${site.sparePort}`, '--no-tls'];
    const backend = ['dict', '--demo-user', USER, '--demo-password', PASSWORD];
    await site.serve([...server, '--no-service', 'managesieve', ...backend], {}, site.sparePort);
    site.write('messages.json', JSON.stringify(MESSAGES));
    await withMailbox(site, SEED);

    for (const name of ['defaults.inc.php', 'mimetypes.php']) {
      site.write(name, readFileSync(join(DEBIAN, 'etc/roundcube', name)));
    }
    site.write(
      'config.inc.php',
      `<?php
$config['db_dsnw'] = 'sqlite:///' . __DIR__ . '/roundcube.sqlite';
$config['imap_host'] = '127.0.0.1:${site.sparePort}';
// Nothing can be sent: the only server that this run has is not a mail relay.
$config['smtp_host'] = '127.0.0.1:${site.sparePort}';
$config['des_key'] = 'only-for-this-trial-0123';
$config['log_dir'] = $config['temp_dir'] = __DIR__;
$config['session_lifetime'] = 600;
$config['enable_spellcheck'] = false;
$config['plugins'] = [];
`,
    );
    // Debian's build expects to be under /var/lib unless it is told otherwise.
    const prelude = site.write('prelude.php', `<?php define('INSTALL_PATH', $_SERVER['DOCUMENT_ROOT'] . '/');`);
    const settings = [`auto_prepend_file="${prelude}"`, `include_path=".:${DEBIAN}/usr/share/php"`];
    await site.servePhp(SOURCE, { ROUNDCUBE_CONFIG_DIR: site.dir }, settings);
    // The first request makes the database.
    await (await fetch(site.url)).text();
    const constants = readFileSync(join(SOURCE, 'program/include/iniset.php'), 'utf8');
    return /'RCMAIL_VERSION', '(.*?)'/.exec(constants)?.[1] ?? '';
  },

  tasks: [
    {
      name: 'find a message',
      text: "How many euros was Northwind Paper's invoice for February?",
      async answer(site) {
        const messages = JSON.parse(readFileSync(join(site.dir, 'messages.json'), 'utf8'));
        return Number(/EUR (\d+\.\d+)/.exec(messages.find(invoice('Northwind Paper', 'February')).text)?.[1]);
      },
    },
    {
      name: 'flag and move a message',
      text: "Flag Kestrel Energy's invoice for September, and move it to the folder Disputed.",
      async done(site) {
        /** @type {{ folder: string, flags: string, text: string }[]} */
        const messages = JSON.parse(await withMailbox(site, LIST));
        const [moved, ...others] = messages.filter(({ folder }) => folder === 'Disputed');
        if (!moved || others.length > 0 || messages.length !== MESSAGES.length) return false;
        return invoice('Kestrel Energy', 'September')(moved) && moved.flags.includes('\\Flagged');
      },
    },
    {
      name: 'add a contact',
      text: 'Add Ines Carvalho to your contacts. Her organization is Bluebird Couriers, her work email is ines@bluebird.test, and her mobile phone is 555-0142.',
      done(site) {
        const fields = [
          /^N:Carvalho;Ines;/m,
          /^ORG:Bluebird Couriers/m,
          /^EMAIL.*WORK.*:ines@bluebird\.test/im,
          /^TEL.*CELL.*:555-0142/im,
        ];
        const contacts = site.query('roundcube.sqlite', 'SELECT vcard FROM contacts WHERE del = 0');
        return contacts.some(({ vcard }) => fields.every((field) => field.test(vcard)));
      },
    },
  ],
};
