// @ts-check
// MediaWiki's tasks as flows. Each round has a page, an account or a file of its own.

import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32, deflateSync } from 'node:zlib';
import { DATABASE, HANDBOOK, SOURCE } from '../apps/mediawiki.js';
import { PASSWORD } from '../site.js';
import { refIn } from './agent.js';
import { entries, merged, person, pick } from './rounds.js';

const ZONES = `Europe/Lisbon, Asia/Tokyo, America/New York, Africa/Nairobi, Europe/Berlin, Australia/Sydney,
  America/Lima, Asia/Kolkata, Europe/Dublin, Africa/Addis Ababa, Asia/Seoul`.split(/,\s+/);

const PAGES = `SELECT page_namespace AS namespace, page_title AS title, CAST(old_text AS TEXT) AS text,
    CAST(comment_text AS TEXT) AS summary, rev_minor_edit AS minor
  FROM page JOIN revision ON rev_id = page_latest
  JOIN revision_comment_temp ON revcomment_rev = rev_id JOIN comment ON comment_id = revcomment_comment_id
  JOIN slots ON slot_revision_id = rev_id JOIN content ON content_id = slot_content_id
  JOIN text ON content_address = 'tt:' || old_id`;
const PREFERENCES = `SELECT user_name AS user, up_property AS name, CAST(up_value AS TEXT) AS value
  FROM user_properties JOIN user ON user_id = up_user`;

/** @param {import('../site.js').Site} site @param {string} script @param {string[]} args */
function maintain(site, script, ...args) {
  const env = { MW_CONFIG_FILE: join(site.dir, 'LocalSettings.php') };
  return site.run(['php', join(SOURCE, 'maintenance', script), ...args], env);
}

/** @param {import('../site.js').Site} site @param {import('./agent.js').Agent} agent @param {string} user */
function logIn(site, agent, user) {
  const form = `open ${site.url}/index.php?title=Special:UserLogin`;
  return agent.do(form, `type Username ${user}`, `type Password ${PASSWORD} --submit`, 'close');
}

/** A PNG of one grey pixel. The wiki warns of a file that it has already. @param {number} shade */
function picture(shade) {
  /** @param {string} type @param {Iterable<number>} data */
  const chunk = (type, data) => {
    const body = Buffer.from([...Buffer.from(type), ...data]);
    const framed = Buffer.concat([Buffer.alloc(4), body, Buffer.alloc(4)]);
    framed.writeUInt32BE(body.length - 4);
    framed.writeUInt32BE(crc32(body), body.length + 4);
    return framed;
  };
  const head = chunk('IHDR', [0, 0, 0, 1, 0, 0, 0, 1, 8, 0, 0, 0, 0]);
  const pixels = chunk('IDAT', deflateSync(Buffer.from([0, shade])));
  return Buffer.concat([Buffer.from('89504e470d0a1a0a', 'hex'), head, pixels, chunk('IEND', [])]);
}

/** @type {import('./rounds.js').Replays} */
export const mediawiki = {
  state: (site) =>
    merged([
      ...site.query(DATABASE, PAGES).map(({ namespace, title, minor, ...fields }) => {
        return entries(`page ${namespace}:${title}`, { ...fields, minor: minor || '' });
      }),
      ...site.query(DATABASE, PREFERENCES).map(({ user, name, value }) => entries(`user ${user}`, { [name]: value })),
      ...site.query(DATABASE, 'SELECT * FROM image').map((it) => entries(`file ${it.img_name}`, { sha1: it.img_sha1 })),
    ]),

  tasks: [
    {
      flow: 'parking',
      async seed(site, round, agent) {
        if (round === 0) await logIn(site, agent, 'Dana');
        const page = `${person(round).last} House handbook`
          .replaceAll(' ', '_')
          .replace(/^./, (it) => it.toUpperCase());
        const values = {
          page,
          spaces: `${118 + round * 7}`,
          summary: pick(['More parking', 'New car park', 'Recount'], round),
        };
        // The section is at another place from page to page, and has another number.
        const notices = Array.from({ length: round % 3 }, (_, index) => `== Notice ${index + 1} ==\nNone today.\n\n`);
        /** @param {string | number} spaces */
        const text = (spaces) =>
          HANDBOOK.replace('12 spaces', `${spaces} spaces`).replace('== Parking', `${notices.join('')}$&`);
        await maintain(site, 'importTextFiles.php', site.write(`${page}.txt`, text(12 + round)));
        const fields = { text: text(values.spaces), summary: values.summary };
        return { values, changes: entries(`page 0:${page}`, fields) };
      },
      record: (site, agent, { page, spaces, summary }) =>
        agent.do(
          `open "${site.url}/index.php?title=${page}"`,
          'click "in=Parking >> edit"',
          `type "Wikitext source editor" "== Parking ==\nThere are ${spaces} spaces for visitors behind the building. Ask reception for a permit."`,
          `type Summary "${summary}"`,
          'click "Save changes"',
        ),
    },
    {
      flow: 'preferences',
      async seed(site, round, agent) {
        const [user, zone] = [`Colleague${round}`, pick(ZONES, round)];
        await maintain(site, 'createAndPromote.php', user, PASSWORD);
        // Every other account has chosen a zone before.
        if (round % 2 === 1) {
          const sql = "INSERT INTO user_properties SELECT user_id, 'timecorrection', ? FROM user WHERE user_name = ?";
          site.insert(DATABASE, sql, [['ZoneInfo|0|Atlantic/Reykjavik', user]]);
        }
        await logIn(site, agent, user);
        const changes = {
          [`user ${user} / timecorrection`]: new RegExp(`\\|${zone.replace(' ', '_')}$`),
          [`user ${user} / hideminor`]: '1',
        };
        return { values: { zone }, changes };
      },
      async record(site, agent, { zone }) {
        await agent.do(`open ${site.url}/`, 'click Preferences', 'click Appearance', `select "Time zone" ${zone}`);
        const tab = refIn(await agent.ambiguous('click "Recent changes"'), /\[(e\d+) tab /);
        return agent.do(`click ${tab}`, 'check "Hide minor edits from recent changes"', 'click Save');
      },
    },
    {
      flow: 'upload',
      async seed(site, round, agent) {
        if (round === 0) await logIn(site, agent, 'Dana');
        const [file, content] = [
          join(site.runDir, 'work', round ? `scan-${round}.png` : 'floor-plan.png'),
          picture(round),
        ];
        writeFileSync(file, content);
        const name = round ? `Room ${100 + round}.png` : 'Second floor.png';
        const summary = round ? `The desk of ${person(round).first}` : 'Desks on the second floor';
        const [title, digest] = [name.replace(' ', '_'), createHash('sha1').update(content).digest('hex')];
        const changes = {
          ...entries(`file ${title}`, { sha1: BigInt(`0x${digest}`).toString(36).padStart(31, '0') }),
          ...entries(`page 6:${title}`, { text: `== Summary ==\n${summary}`, summary }),
        };
        return { values: { file, name, summary }, changes };
      },
      record: (site, agent, { file, name, summary }) =>
        agent.do(
          `open ${site.url}/index.php?title=Special:Upload`,
          `upload "Source filename" "${file}"`,
          `type "Destination filename" "${name}"`,
          `type Summary "${summary}"`,
          'click "Upload file"',
        ),
    },
  ],
};
