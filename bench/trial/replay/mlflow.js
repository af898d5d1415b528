// @ts-check
// MLflow's tasks as flows. Each round has an experiment of 40 runs, or a model, of its own.

import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { seededRandom } from '../../../tests/support/util.js';
import { api, seedExperiment, seedModel } from '../apps/mlflow.js';
import { refIn } from './agent.js';
import { entries, firstRowHas, merged, person, pick } from './rounds.js';

const TOPICS = `retention fraud demand routing ranking upsell returns credit defects energy intent leads margin outage
  quality renewal sentiment stock tariff uplift wear`.split(/\s+/);

/** @param {import('../site.js').Site} site @param {string} name @param {number} round @returns {Promise<any[]>} its runs */
async function freshRuns(site, name, round) {
  const id = await seedExperiment(site, name, 40, seededRandom(100 + round));
  // The newest experiment is the first in the list, which this one should not always be.
  if (round % 2 === 1) await api(site, 'experiments/create', { name: `${name}-old` });
  return (await api(site, 'runs/search', { experiment_ids: [id], order_by: ['metrics.accuracy DESC'] })).runs;
}

/** @type {import('./rounds.js').Replays} */
export const mlflow = {
  // This notice is shown once in a browser's life.
  prepare: (site, agent) => agent.do(`open ${site.url}/#/models`, 'click "Try it now"'),

  // Its store is a folder, with a file for each value and a meta.yaml for each record.
  state(site) {
    const store = join(site.dir, 'mlruns');
    const files = readdirSync(store, { recursive: true, withFileTypes: true }).filter((it) => it.isFile());
    const parts = files.map(({ parentPath, name }) => {
      const [record, text] = [relative(store, parentPath), readFileSync(join(parentPath, name), 'utf8')];
      if (name !== 'meta.yaml') return entries(record, { [name]: text });
      // Times, and the copies that a model's records keep of their aliases, follow from the other entries.
      const fields = [...text.matchAll(/^(?!last_update|deleted_time|aliases)(\w+): (.*)/gm)];
      return entries(record, Object.fromEntries(fields.map(([, field, value]) => [field, value])));
    });
    return merged(parts);
  },

  tasks: [
    {
      flow: 'best-run',
      async seed(site, round) {
        const [experiment, optimizer] = [pick(TOPICS, round), pick(['sgd', 'adam', 'rmsprop'], round)];
        const runs = await freshRuns(site, experiment, round);
        const best = runs.find(({ data }) => data.params.some((/** @type {any} */ it) => it.value === optimizer));
        const answered = firstRowHas(/\b[a-z]+-\d\d\b/, best.info.run_name);
        return { values: { experiment, optimizer }, changes: {}, answered };
      },
      record: (site, agent, { experiment, optimizer }) =>
        agent.do(
          `open ${site.url}/`,
          `click ${experiment}`,
          `type metrics.rmse "params.optimizer = '${optimizer}'" --submit`,
          'click Sort',
          'click accuracy',
          'table --max-rows 3',
        ),
    },
    {
      flow: 'delete-run',
      async seed(site, round) {
        const experiment = `${pick(TOPICS, round)}-tuning`;
        const run = `${experiment}-${String(1 + ((4 + round * 17) % 40)).padStart(2, '0')}`;
        const { info } = (await freshRuns(site, experiment, round)).find(({ info }) => info.run_name === run);
        const changes = entries(`${info.experiment_id}/${info.run_id}`, { lifecycle_stage: 'deleted' });
        return { values: { experiment, run }, changes };
      },
      async record(site, agent, { experiment, run }) {
        await agent.do(`open ${site.url}/`, `click ${experiment}`);
        const box = refIn(await agent.ambiguous(`check ${run}`), /\[(e\d+) checkbox "Press Space/);
        return agent.do(`check ${box}`, 'click Delete', 'click "role=dialog >> Delete"');
      },
    },
    {
      flow: 'approve-version',
      async seed(site, round) {
        const [model, version] = [`${pick(TOPICS, round)}-model`, pick([3, 1, 4, 2], round)];
        const alias = pick(['champion', 'challenger', 'canary', 'shadow'], round);
        const [tag, value] = [pick(['approved_by', 'checked_by', 'owner'], round), person(round).handle];
        await seedModel(site, model);
        const changes = {
          ...entries(`models/${model}/aliases`, { [alias]: version }),
          ...entries(`models/${model}/version-${version}/tags`, { [tag]: value }),
        };
        // A value of under three characters must be a whole text, so the number alone can't be the parameter.
        return { values: { model, version: `Version ${version}`, alias, tag, value }, changes };
      },
      async record(site, agent, { model, version, alias, tag, value }) {
        const steps = [
          `open ${site.url}/#/models`,
          `click ${model}`,
          `click "${version}"`,
          'click "in=Aliases >> Add"',
        ];
        return agent.do(
          `type ${refIn(await agent.do(...steps), /dialog[\s\S]*\[(e\d+) combobox/)} ${alias} --submit`,
          'click "Save aliases"',
          'click Tags',
          `type Name ${tag}`,
          `type Value ${value}`,
          'click Add',
        );
      },
    },
  ],
};
