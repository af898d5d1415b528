// Each agent copies and pastes within a clipboard of its own, and the owner's is neither read nor overwritten.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { checkPages } from './support/pages.js';
import { has, lacks, until } from './support/util.js';

const OWNERS = 'the owner’s words';
const FIELDS = '<input aria-label="From" id="from" value="parcel 42"><input aria-label="To" id="to">';
/** The asynchronous clipboard needs a secure context, which plain http gives only there. */
const SECURE = 'app.localhost';
const button = (script) => `<button onclick="${script}">Go</button><p id="out"></p>${FIELDS}`;

/** With real keys, in the owner's own page. Gives what the field then holds. */
async function ownerPresses(owner, value, keys) {
  await owner.showTab(owner.ownPage);
  await owner.clickAt(owner.ownPage, 40, 88);
  const page = await owner.page(owner.ownPage);
  await page.eval((value) => {
    Object.assign(window.note, { value, onkeyup: () => Object.assign(window, { isDone: true }) }).select();
    window.isDone = false;
  }, value);
  await owner.xdotool('key', keys);
  await until('the keys to arrive', () => page.eval('isDone'));
  return page.eval('note.value').finally(() => page.detach());
}

const leavesOwnersAlone = (check) => async (world) => {
  await check(world);
  assert.equal(await ownerPresses(world.owner, '', 'ctrl+v'), OWNERS);
};

test('the clipboard', (t) =>
  checkPages(
    t,
    {
      async "no key or button pastes the owner's"({ agent, show }) {
        await show(`${FIELDS}<iframe srcdoc="<input aria-label=Inner>"></iframe>`);
        for (const keys of ['Control+v', 'Control+Shift+v', 'Meta+v', 'Shift+Insert', 'Tab Control+v'])
          lacks(has(await agent.ok('press', keys, '--target', 'To'), 'clipboard is empty'), OWNERS);
        for (const field of ['To', 'Inner']) await agent.ok('click', field, '--button', 'middle');
        await agent.fails('not_actionable', 'click', 'css=iframe', '--button', 'middle');
        lacks(await agent.ok('snapshot'), OWNERS);
      },
      'keys copy, cut and paste across sites, for that agent alone': leavesOwnersAlone(
        async ({ agent, show, warden, site }) => {
          for (const [copy, paste, left] of [
            ['Control+c', 'Control+v', 'value="parcel 42"'],
            ['Control+Insert', 'Shift+Insert', 'value="parcel 42"'],
            ['Control+x', 'Control+Shift+v', '"From" focused'],
            ['Shift+Delete', 'Meta+v', '"From" focused'],
          ]) {
            await show(FIELDS);
            has(await agent.ok('press', `Control+a ${copy}`, '--target', 'From'), 'Copied 9 characters');
            has(await agent.ok('snapshot'), left);
            await show('<input aria-label="To">', 'other.test');
            has(await agent.ok('press', paste, '--target', 'To'), 'value="parcel 42"');
          }
          const url = site.page('<input aria-label="To">');
          lacks(await warden.as('other').ok('do', `open ${url}`, 'press Control+v --target To'), 'parcel');
        },
      ),
      async 'formatting is kept, and scripts are not'({ agent, show }) {
        const copy = `event.clipboardData.setData('text/html', '<b>Bold</b><img src=x onerror=document.title=1>'); return false`;
        await show(`<input aria-label="From" oncopy="${copy}">`);
        await agent.ok('press', 'Control+c', '--target', 'From');
        await show('<div contenteditable role="textbox" aria-label="To"></div>', 'other.test');
        has(await agent.ok('press', 'Control+v', '--target', 'To'), 'formatting="bold: Bold"', 'title="Test"');
      },
      async 'a page that prevents the key gets no paste, and a secret field gives no copy'({ agent, show }) {
        await show(`${FIELDS}<input aria-label="Locked" onkeydown="return false">
          <input aria-label="Card" autocomplete="cc-number" value="4242424242424242">`);
        await agent.ok('press', 'Control+a Control+c', '--target', 'From');
        lacks(await agent.ok('press', 'Control+a Control+c', '--target', 'Card'), 'Copied');
        await agent.ok('do', 'press Control+v --target Locked', 'press Control+v --target To');
        lacks(has(await agent.ok('snapshot'), '"To" value="parcel 42"'), '"Locked" value');
      },
      "a script copies to the agent's": leavesOwnersAlone(async ({ agent, show }) => {
        const item = "new ClipboardItem({ 'text/plain': new Blob([from.value], { type: 'text/plain' }) })";
        for (const [index, script] of [
          'navigator.clipboard.writeText(from.value)',
          `navigator.clipboard.write([${item}])`,
          "from.select(); document.execCommand('copy')",
        ].entries()) {
          await show(button(`from.value += ${index}; ${script}`), SECURE);
          has(await agent.ok('click', 'Go'), 'Copied 10 characters');
          has(await agent.ok('press', 'Control+v', '--target', 'To'), `"To" value="parcel 42${index}"`);
        }
        const frame = "document.body.appendChild(document.createElement('iframe')).contentWindow";
        await show(button(`const inner = ${frame}; inner.focus(); inner.navigator.clipboard.writeText('x')`), SECURE);
        await agent.ok('click', 'Go');
      }),
      async "a script reads the agent's, if Chrome would let it read, and never the owner's"({
        agent,
        show,
        site,
        owner,
      }) {
        const read = button(
          'navigator.clipboard.readText().then((text) => out.append(`Got ` + text), () => out.append(`Refused`))',
        );
        await owner.cdp.send('Browser.grantPermissions', {
          origin: site.url('', SECURE),
          permissions: ['clipboardReadWrite'],
        });
        await show(read, SECURE);
        lacks(await agent.ok('click', 'Go'), OWNERS);
        await show(read, 'source.localhost');
        has(await agent.ok('do', 'press "Control+a Control+c" --target From', 'click Go'), 'Got parcel 42');
        await show(read, 'stranger.localhost');
        has(await agent.ok('click', 'Go'), 'Refused');
        await show(read, SECURE);
        has(await agent.ok('click', 'Go'), 'Got parcel 42');
      },
      async "a page's Copy button works for the owner, once the tab is theirs"({ owner, site, agent }) {
        const url = site.page(
          `<button style="height: 200px" onclick="navigator.clipboard.writeText('by hand').then(() => document.title = 'Done')">Copy</button>`,
          'owners.localhost',
        );
        await agent.ok('open', url);
        await agent.run('handoff', 'Please copy');
        await owner.showTab(url);
        await owner.clickAt(url, 30, 150);
        await until('the copy', async () => (await owner.tabAt(url)).title === 'Done');
        assert.equal(await ownerPresses(owner, '', 'ctrl+v'), 'by hand');
      },
      async "`shared` gives agents the system's"({ agent, show, owner }) {
        await ownerPresses(owner, OWNERS, 'ctrl+c');
        await owner.set('clipboard', 'shared');
        await show(FIELDS);
        has(await agent.ok('press', 'Control+v', '--target', 'To'), OWNERS);
      },
    },
    { where: 'owner', prepare: ({ owner }) => ownerPresses(owner, OWNERS, 'ctrl+c') },
  ));
