import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setUp } from './support/owner.js';
import { until } from './support/util.js';

test('with no display, the demo runs both agents up to the handoff', async (t) => {
  const { warden } = await setUp(t);
  const { status, stderr } = await warden.start(['demo']).done;
  assert.equal(status, 0, stderr);
  for (const line of [
    /scout +.*typed into/,
    /scout +(busy|human_control)/,
    /shopper +.*clicked/,
    /shopper +human_control/,
  ])
    assert.match(stderr, line);
});

test('with a display, the owner signs in through the panel and the shopper finishes', async (t) => {
  const { warden, owner } = await setUp(t, 'owner');
  const demo = warden.as('', { DISPLAY: owner.display }).start(['demo']);
  const panel = await owner.page(owner.url('ui/panel.html'));
  await until('the handoff', () => panel.eval('document.querySelector(".driven textarea") !== null'), 60);
  await panel.eval('document.querySelector(".driven textarea").focus()');
  await panel.eval(() => addEventListener('keyup', ({ key }) => (window.lastKey = key), true));
  await owner.xdotool('key', '--delay', 100, 'Tab', 'x', 'Return');
  await until('the keys to reach the panel', () => panel.eval('window.lastKey === "Enter"'));
  await panel.press('Return to agents');
  const { status, stderr } = await demo.done;
  assert.equal(status, 0, stderr);
  assert.match(stderr, /shopper +.*clicked \[e\d+ button "Place order"\]/);
});
