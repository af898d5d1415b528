// @ts-check
// How fast the owner's input and switches take effect, and how fast an agent is back after a part has died.

import { until } from '../tests/support/util.js';
import { summary, timed } from './figures.js';
import { setUp } from './harness.js';

const ROUNDS = 20;
const ESSAY = `<textarea aria-label="Essay" onkeydown="" oninput="window.typedAt = Date.now(); if (value.length === 20) fetch('/begun')"></textarea>
  <button onclick="this.nextSibling.value++">Add</button><output>0</output><script>onpointerdown = () => { window.pressedAt = Date.now() }</script>`;

/** @param {import('./harness.js').Scope} scope */
export async function* measureOwner(scope) {
  const { site, warden, owner } = await setUp(scope, 'owner');
  const [agent, url] = [await warden.mcp(), site.page(ESSAY)];
  await agent.ok('open', { url });

  const panel = await owner.openPanel();
  /** @param {() => Promise<number>} take gives the time at which the owner acted */
  const lastInputAfter = async (take) => {
    const samples = [];
    for (let round = 0; round < ROUNDS; round++) {
      const begun = site.hits('/begun').length;
      const typing = agent.call('type', { target: 'e1', text: 'x'.repeat(3000) });
      await until('typing', () => site.hits('/begun').length > begun);
      const takenAt = await take();
      await typing;
      await panel.press('Return to agents');
      await agent.ok('acquire', { wait: true });
      samples.push(Math.max(0, (await owner.inPage(url, 'typedAt')) - takenAt));
    }
    return summary(samples);
  };
  const pressButton = () => {
    const at = Date.now();
    /** @type {HTMLElement} */ (document.querySelector('.card .first')).click();
    return at;
  };
  yield ["from Take control to the agent's last input", await lastInputAfter(() => panel.eval(pressButton))];
  await owner.showTab(url);
  const realClick = async () => {
    await owner.clickAt(url, 600, 400);
    return until('the click', () => owner.inPage(url, 'window.pressedAt')).finally(() =>
      owner.inPage(url, 'pressedAt = 0'),
    );
  };
  yield ["from a real click to the agent's last input", await lastInputAfter(realClick)];

  const kills = { worker: () => owner.killWorker(), relay: () => warden.kill('host'), hub: () => warden.kill('hub') };
  for (const [part, kill] of Object.entries(kills)) {
    const samples = [];
    for (let round = 0; round < ROUNDS / 4; round++)
      samples.push(await timed(() => kill().then(() => agent.ok('snapshot'))));
    yield [`from killing the ${part} to the next reply`, summary(samples)];
  }

  const waiting = agent.call('wait', { text: 'never' });
  const switchOff = await timed(() => Promise.all([owner.optionsPage.press('Let agents use this browser'), waiting]));
  yield ['from the master switch to the end of a running call', `${Math.round(switchOff)} ms`];
}
