import { setUp } from './owner.js';

/**
 * Runs small named checks against one browser. Each gets an agent of its own, whose `show(html)` opens a page.
 * @param checks a name, and an async function of `{ agent, show, site, warden, owner, t }`
 */
export async function checkPages(t, checks, { where = 'managed', prepare, ...options } = {}) {
  const world = await setUp(t, where, options);
  await prepare?.(world);
  for (const [index, [name, check]] of Object.entries(checks).entries()) {
    await t.test(name, async (t) => {
      const agent = world.warden.as(`agent-${index}`);
      const show = (html, host) => agent.ok('open', world.site.page(html, host));
      await check({ ...world, agent, show, t }).finally(() => agent.run('close'));
    });
  }
}
