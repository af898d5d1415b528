import assert from 'node:assert/strict';
import { has, lacks, refOf, until } from '../support/util.js';
import { coloursAt, rest } from './support.js';

const REPORT = `<p id="out"></p><button onclick="navigator.geolocation.getCurrentPosition(({ coords }) => out.append(' at ', coords.latitude))">Locate</button>
  <script>out.textContent = [innerWidth, devicePixelRatio, matchMedia('(prefers-color-scheme: dark)').matches,
    (1234.5).toLocaleString(), new Date(0).getHours()].join(' ')</script>`;
const box = (colour, left, top) =>
  `<button aria-label="${colour}" onclick="document.title = 'hit ${colour}'"
    style="position: absolute; left: ${left}px; top: ${top}px; width: 60px; height: 60px; border: 0; background: ${colour}"></button>`;

export const deviceChecks = {
  async 'an emulation is read back, and lasts through navigation and rest until it is reset'({ agent, show, site }) {
    await show('Start');
    const wanted = '--size 400x700 --scale 2 --scheme dark --locale de_DE --timezone Asia/Tokyo --location -33.9,151.2';
    const told =
      'emulating size 400x700, scale 2, scheme dark, locale de-DE, timezone Asia/Tokyo, location -33.9,151.2';
    has(await agent.ok('emulate', ...wanted.split(' ')), told, 'Nothing overflows');
    has(
      await agent.fails('bad_request', 'emulate', '--size', '500x500', '--timezone', 'Mars/Base'),
      'Nothing was changed',
    );
    await rest(agent);
    has(await agent.ok('emulate'), told);
    has(await show(REPORT, 'other.test'), '400 2 true 1.234,5 9');
    assert.match(site.requests.at(-1).headers['accept-language'], /^de-DE/);
    lacks(has(await agent.ok('click', 'Locate'), 'at -33.9'), 'prompt');
    has(await agent.ok('emulate', '--offline'), 'offline');
    has(await agent.fails('navigation_failed', 'history', 'reload'), 'offline');
    lacks(has(await agent.ok('emulate', '--offline=false'), 'size 400x700'), 'offline');
    has(await agent.ok('emulate', '--reset'), 'nothing is emulated; the viewport is 1280x800');
    has(await show(REPORT), '1280 1 false 1,234.5');
  },

  async "points and pictures stay right on a phone's shrunk page, and on its panned one"(world) {
    const { agent, show, site } = world;
    await show(box('red', 700, 900));
    has(await agent.ok('emulate', '--size', '375x667', '--mobile'), 'size 375x667, mobile', 'laid out 980 pixels wide');
    const { path } = has(await agent.ok('screenshot'), '375 by 667');
    assert.deepEqual(
      await coloursAt(world, path, [
        [279, 356],
        [200, 356],
      ]),
      ['red', 'white'],
    );
    has(await agent.ok('do', 'click 279,356', 'snapshot'), 'hit red');

    await show(
      `<meta name="viewport" content="width=device-width, initial-scale=1">${box('blue', 900, 1000)}${box('lime', 0, 0)}`,
    );
    assert.match(site.requests.at(-1).headers['user-agent'], /Android.*Mobile/);
    has(await agent.ok('emulate'), 'it is 960 pixels wide, in 375');
    has(await agent.ok('do', 'click blue', 'snapshot'), 'hit blue');
    assert.deepEqual(
      await coloursAt(world, (await agent.ok('screenshot', 'blue')).path, [
        [5, 5],
        // The box is in the page's corner, where a phone's scrollbars fade slowly.
        [48, 48],
      ]),
      ['blue', 'blue'],
    );
    has(await agent.ok('do', 'click lime', 'snapshot'), 'hit lime');
  },

  async 'labels name the controls in view, in frames too, and leave the page as it was'(world) {
    const { agent, show, site } = world;
    const frame = site.page(box('white', 40, 40), 'other.test');
    await show(`<svg width="200" height="200"><circle cx="100" cy="100" r="30" fill="white" onclick="document.title = 'hit circle'"/></svg>
      <iframe src="${frame}" style="position: absolute; left: 400px; top: 100px; border: 0"></iframe>${box('red', 0, 3000)}`);
    await until('the frame', async () => (await agent.ok('snapshot')).text.includes('button "white"'));
    const shot = lacks(
      has(await agent.ok('screenshot', '--refs'), 'with 2 controls labelled', 'button "white"'),
      '"red"',
    );
    // A label sits on the top left corner of its control.
    const corner = [
      [441, 127],
      [441, 110],
    ];
    const [label, beside] = await coloursAt(world, shot.path, corner);
    assert.ok(label !== 'white' && beside === 'white', `${label} and ${beside}`);
    has(await agent.ok('do', `click ${refOf(shot, 'clickable')}`, 'snapshot'), 'hit circle');
  },

  async 'a tall page comes in parts that can be read'(world) {
    const { agent, show } = world;
    await show(`<body style="height: 4000px; margin: 0">${box('red', 100, 2600)}`);
    has(await agent.ok('screenshot', '--full'), 'too small to read', 'from 1 to 4');
    const part = has(
      await agent.ok('screenshot', '--part', 3, '--refs'),
      'part 3 of 4 of the page',
      'by 1280, with 1 control',
    );
    assert.deepEqual(
      await coloursAt(world, part.path, [
        [130, 75],
        [130, 200],
      ]),
      ['red', 'white'],
    );
    await agent.fails('bad_request', 'screenshot', '--part', 5);
  },
};
