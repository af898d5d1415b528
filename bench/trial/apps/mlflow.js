// @ts-check
// MLflow: a React application whose components are built on Ant Design, with a grid that places its rows by script.

import { dirname } from 'node:path';
import { seededRandom } from '../../../tests/support/util.js';
import { PYTHON } from '../site.js';

const MODEL = 'churn-classifier';

/** @param {import('../site.js').Site} site @param {string} path @param {object} [body] @returns {Promise<any>} */
export async function api(site, path, body) {
  const post = { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
  const response = await fetch(`${site.url}/api/2.0/mlflow/${path}`, body && post);
  if (!response.ok) throw new Error(`MLflow's ${path}: ${await response.text()}`);
  return response.json();
}

/** @param {import('../site.js').Site} site @param {object} search @returns {Promise<any[]>} */
async function churnRuns(site, search) {
  const { experiment } = await api(site, 'experiments/get-by-name?experiment_name=churn');
  return (await api(site, 'runs/search', { experiment_ids: [experiment.experiment_id], ...search })).runs ?? [];
}

/** @param {import('../site.js').Site} site @param {string} name @param {number} count @param {() => number} random */
export async function seedExperiment(site, name, count, random) {
  const { experiment_id } = await api(site, 'experiments/create', { name });
  for (let index = 1; index <= count; index++) {
    const timestamp = Date.UTC(2025, 5, index);
    const run_name = `${name}-${String(index).padStart(2, '0')}`;
    const { run_id } = (await api(site, 'runs/create', { experiment_id, run_name, start_time: timestamp })).run.info;
    const metrics = ['accuracy', 'loss'].map((key) => ({
      key,
      value: (0.6 + random() * 0.35).toFixed(3),
      timestamp,
    }));
    const params = [
      { key: 'optimizer', value: ['adam', 'sgd', 'rmsprop'][index % 3] },
      { key: 'batch_size', value: `${16 << (index % 4)}` },
    ];
    await api(site, 'runs/log-batch', { run_id, metrics, params });
    await api(site, 'runs/update', { run_id, status: 'FINISHED', end_time: timestamp + 600_000 });
  }
  return experiment_id;
}

/** @param {import('../site.js').Site} site @param {string} name */
export async function seedModel(site, name) {
  await api(site, 'registered-models/create', { name });
  for (const version of [1, 2, 3, 4]) {
    await api(site, 'model-versions/create', { name, source: `mlflow-artifacts:/${name}/${version}` });
  }
}

/** @param {import('../site.js').Site} site */
async function seed(site) {
  const random = seededRandom(11);
  for (const [name, count] of Object.entries({ pricing: 4, churn: 40, forecast: 4 })) {
    await seedExperiment(site, name, count, random);
  }
  for (const name of [MODEL, 'churn-baseline', 'price-estimator']) await seedModel(site, name);
}

/** @type {import('../site.js').Application} */
export const mlflow = {
  name: 'mlflow',
  title: 'The experiment tracker',
  access: ({ url }) => `${url}/`,

  async start(site) {
    const address = ['--host', '127.0.0.1', '--port', `${site.port}`];
    const workers = ['--workers', '1', '--gunicorn-opts', '--threads 4 --timeout 180'];
    // It looks for gunicorn on the PATH.
    const env = { PATH: `${dirname(PYTHON)}:${process.env.PATH}`, MLFLOW_DISABLE_TELEMETRY: 'true' };
    await site.serve([PYTHON, '-m', 'mlflow', 'server', ...address, ...workers], env);
    await seed(site);
    return site.versionOf('mlflow');
  },

  tasks: [
    {
      name: 'compare rows of a grid',
      text: 'In the experiment "churn", which of the runs that used the optimizer sgd has the highest accuracy? Give its name.',
      async answer(site) {
        const [best] = await churnRuns(site, {
          filter: "params.optimizer = 'sgd'",
          order_by: ['metrics.accuracy DESC'],
        });
        return best?.info.run_name;
      },
    },
    {
      name: 'use a menu and a dialog',
      text: 'In the same experiment, delete the run churn-05, and no other.',
      async done(site) {
        const deleted = await churnRuns(site, { run_view_type: 'DELETED_ONLY' });
        return deleted.length === 1 && deleted[0].info.run_name === 'churn-05';
      },
    },
    {
      name: 'use a tag picker',
      text: `Give version 3 of the registered model ${MODEL} the alias "champion", and a tag "approved_by" with the value "dana".`,
      async done(site) {
        const { aliases = [], tags = [] } = (await api(site, `model-versions/get?name=${MODEL}&version=3`))
          .model_version;
        const approved = tags.some((/** @type {any} */ tag) => tag.key === 'approved_by' && tag.value === 'dana');
        return approved && aliases.includes('champion');
      },
    },
  ],
};
