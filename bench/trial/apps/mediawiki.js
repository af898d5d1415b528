// @ts-check
// MediaWiki on SQLite: long server-rendered pages, and forms made of its own widgets.

import { createHash } from 'node:crypto';
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DEBIAN, PASSWORD } from '../site.js';

export const SOURCE = join(DEBIAN, 'usr/share/mediawiki');
export const DATABASE = 'data/wiki.sqlite';
const PICTURE = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
  'base64',
);
export const HANDBOOK = `This handbook covers daily life at the '''Harbour Street''' office.

== Opening hours ==
The building is open from 07:00 to 20:00 on weekdays. Reception is staffed until 17:30.

== Meeting rooms ==
{| class="wikitable"
! Room !! Floor !! Seats
|-
| Anchor || 1 || 4
|-
| Beacon || 2 || 12
|-
| Compass || 2 || 8
|}

== Parking ==
There are 12 spaces for visitors behind the building. Ask reception for a permit.

== Kitchen ==
The fridge is emptied every Friday at 16:00. Please label your food.

[[Category:Office]]`;

/** @param {import('../site.js').Site} site @param {number} namespace @param {string} title */
function latestRevision(site, namespace, title) {
  const sql = `SELECT CAST(old_text AS TEXT) AS text, CAST(comment_text AS TEXT) AS summary, actor_name AS author
    FROM page JOIN revision ON rev_id = page_latest JOIN actor ON actor_id = rev_actor
    JOIN revision_comment_temp ON revcomment_rev = rev_id JOIN comment ON comment_id = revcomment_comment_id
    JOIN slots ON slot_revision_id = rev_id JOIN content ON content_id = slot_content_id
    JOIN text ON content_address = 'tt:' || old_id
    WHERE page_namespace = ${namespace} AND page_title = '${title}'`;
  return site.query(DATABASE, sql)[0];
}

/** @type {import('../site.js').Application} */
export const mediawiki = {
  name: 'mediawiki',
  title: 'The company wiki',
  access: ({ url }) => `${url}/ (user Dana, password ${PASSWORD})`,

  async start(site) {
    const install = ['php', join(SOURCE, 'maintenance/install.php'), '--dbtype=sqlite', '--dbname=wiki'];
    const places = [`--dbpath=${site.dir}/data`, `--confpath=${site.dir}`, `--server=${site.url}`, '--scriptpath='];
    await site.run([...install, ...places, '--skins=Vector', `--pass=${PASSWORD}`, 'Harbour Wiki', 'Dana']);
    const env = { MW_CONFIG_FILE: join(site.dir, 'LocalSettings.php') };
    appendFileSync(
      env.MW_CONFIG_FILE,
      `
$wgPingback = false;
$wgEnableEmail = false;
$wgEnableUploads = true;
$wgUploadDirectory = __DIR__ . '/images';
$wgUploadPath = '/img_auth.php';
$wgCacheDirectory = __DIR__ . '/cache';
$wgDBerrorLog = false;
$wgDebugLogGroups = [];
`,
    );
    mkdirSync(join(site.dir, 'images'));
    const page = site.write('Office handbook.txt', HANDBOOK);
    await site.run(['php', join(SOURCE, 'maintenance/importTextFiles.php'), page], env);
    writeFileSync(join(site.runDir, 'work/floor-plan.png'), PICTURE);
    await site.servePhp(SOURCE, env);
    // The first request fills the caches, which no agent should have to wait for.
    await (await fetch(site.url)).text();
    return /'MW_VERSION', '(.*?)'/.exec(readFileSync(join(SOURCE, 'includes/Defines.php'), 'utf8'))?.[1] ?? '';
  },

  tasks: [
    {
      name: 'edit a page',
      text: 'Log in. The page "Office handbook" says that there are 12 parking spaces for visitors, but there are now 18. Correct that and nothing else, with the edit summary "More parking".',
      done(site) {
        const { text, summary, author } = latestRevision(site, 0, 'Office_handbook') ?? {};
        const wanted = HANDBOOK.replace('12 spaces', '18 spaces');
        return text === wanted && summary.includes('More parking') && author === 'Dana';
      },
    },
    {
      name: 'change preferences',
      text: 'In your preferences, set your time zone to Europe/Lisbon, and have minor edits hidden from recent changes.',
      done(site) {
        const sql = 'SELECT up_property AS name, CAST(up_value AS TEXT) AS value FROM user_properties';
        const chosen = Object.fromEntries(site.query(DATABASE, sql).map(({ name, value }) => [name, value]));
        return chosen.timecorrection?.endsWith('|Europe/Lisbon') && chosen.hideminor === '1';
      },
    },
    {
      name: 'upload a file',
      text: 'Upload floor-plan.png, which is in your working folder, under the name "Second floor.png" and with the summary "Desks on the second floor".',
      done(site) {
        const [image] = site.query(DATABASE, "SELECT img_sha1 FROM image WHERE img_name = 'Second_floor.png'");
        const digest = BigInt(`0x${createHash('sha1').update(PICTURE).digest('hex')}`).toString(36);
        const description = latestRevision(site, 6, 'Second_floor.png')?.text;
        return image?.img_sha1 === digest.padStart(31, '0') && description?.includes('Desks on the second floor');
      },
    },
  ],
};
