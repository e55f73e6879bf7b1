import assert from 'node:assert';
import { readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import groupBy from 'lodash/groupBy.js';
import { parse } from 'yaml';
import { phaseOf } from '../../src/render/manifest.js';
import { eventually } from '../support/eventually.js';
import { ADDONS, NETWORK, OVN_CONFIG, OVN_NODE, startCluster } from '../support/operator.js';
import { eightAtOnce, follow, isJudged, onNewCluster, startOperator } from './cluster.js';
import { library } from './engine.js';
import { median, repeat, report, timed } from './measure.js';

const SAMPLES = ['network', 'addons'].map((name) => parse(readFileSync(`manifests/samples/${name}.yaml`, 'utf8')));

const rawInstallTime = (objects) => (cluster) =>
  timed(async () => {
    for (const phase of Object.values(groupBy(objects, phaseOf)))
      await eightAtOnce(phase, (object) => cluster.admin.apply(object, { fieldManager: 'raw' }));
  });

/** From spawning the operator until the API server has stored the last of the objects, and until both have status. */
const installTimes = (objects) => async (cluster) => {
  for (const sample of SAMPLES) await cluster.admin.create(sample);
  const [network, addons] = await Promise.all([NETWORK, ADDONS].map((ref) => follow(cluster.admin, ref)));
  const started = Date.now();
  const operator = startOperator(cluster);
  try {
    await Promise.all([network.until(isJudged), addons.until(([object]) => object.status?.containers)]);
    const reported = Date.now() - started;
    const applies = cluster
      .writes()
      .filter(({ verb, responseStatus }) => verb === 'patch' && responseStatus.code < 300);
    const stored = [];
    for (const object of objects) {
      const { plural } = await cluster.admin.discovery.find(object);
      const { name, namespace = name } = object.metadata;
      const isIt = ({ objectRef: ref }) =>
        ref.resource === plural && ref.name === name && (ref.namespace ?? name) === namespace;
      assert(applies.some(isIt), `${object.kind} ${name} was not applied`);
      stored.push(Date.parse(applies.find(isIt).stageTimestamp));
    }
    return { applied: Math.max(...stored) - started, reported };
  } finally {
    for (const watch of [network, addons]) watch.stop();
    await operator.stop();
  }
};

async function reportInstall() {
  const rules = await library.loadRules();
  const objects = SAMPLES.flatMap((config) =>
    library.render(rules, library.evaluate(rules, { config, facts: { hostMTU: 1500, network: {} } }), {}),
  );
  const runs = await repeat(3, async () => ({
    raw: await onNewCluster(rawInstallTime(objects), { audit: true }),
    ...(await onNewCluster(installTimes(objects), { audit: true })),
  }));
  const [raw, applied, reported] = ['raw', 'applied', 'reported'].map((key) => median(runs.map((each) => each[key])));
  const baseline = { name: 'sent raw', value: raw };
  report(`process start to all ${objects.length} objects applied`, applied, 'ms', { baseline, most: 2 * raw + 1000 });
  report('process start to both statuses written', reported, 'ms', { baseline });
}

const spread = (times) => ({ note: `median of ${times.length}; slowest ${Math.max(...times).toFixed(0)} ms` });

export async function run() {
  await reportInstall();
  const cluster = await startCluster({ audit: true });
  const { admin } = cluster;
  for (const sample of SAMPLES) await admin.create(sample);
  const watches = await Promise.all([NETWORK, ADDONS, OVN_NODE, OVN_CONFIG].map((ref) => follow(admin, ref)));
  const [network, addons, node, config] = watches;
  let operator;
  try {
    operator = startOperator(cluster);
    await Promise.all([network.until(isJudged), addons.until(([object]) => object.status?.containers)]);
    for (const name of ['ovn-cert', 'signer-cert']) await cluster.exists({ ...OVN_CONFIG, kind: 'Secret', name });
    await cluster.rollOutAll();

    const edit = async (rateLimit) => {
      const { generation } = (await admin.get(OVN_NODE)).metadata;
      const spec = { defaultNetwork: { ovnKubernetesConfig: { policyAuditConfig: { rateLimit } } } };
      const time = await timed(() =>
        Promise.all([admin.patch(NETWORK, { spec }), node.until(([live]) => live.metadata.generation > generation)]),
      );
      await network.until(
        (objects) =>
          isJudged(objects) &&
          objects[0].spec.defaultNetwork.ovnKubernetesConfig?.policyAuditConfig.rateLimit === rateLimit,
      );
      return time;
    };
    const edits = await repeat(21, (round) => edit(100 + round));
    report('safe edit to workload changed', median(edits), 'ms', { ...spread(edits), most: 300 });

    const repair = (damage) => async () => {
      const { metadata, data } = await admin.get(OVN_CONFIG);
      const isBack = ([live]) =>
        live &&
        live.metadata.resourceVersion !== metadata.resourceVersion &&
        live.data['ovnkube.conf'] === data['ovnkube.conf'];
      await config.until(([live]) => live?.metadata.resourceVersion === metadata.resourceVersion);
      return timed(() => Promise.all([damage(), config.until(isBack)]));
    };
    const damages = {
      deleted: () => admin.delete(OVN_CONFIG),
      edited: () => admin.patch(OVN_CONFIG, { data: { 'ovnkube.conf': '' } }),
    };
    for (const [name, damage] of Object.entries(damages)) {
      const times = await repeat(21, repair(damage));
      report(`${name} object repaired`, median(times), 'ms', { ...spread(times), most: 500 });
    }

    const writesDuring = async (action) => {
      // The policies follow the last edit by some seconds.
      await eventually(async () => {
        const before = cluster.writes().length;
        await setTimeout(5000);
        return cluster.writes().length === before;
      });
      await repeat(10, () => operator.idlePass());
      const before = cluster.writes().length;
      await action();
      // Long enough for the admission controller, which waits a second before it looks.
      await setTimeout(3000);
      await repeat(10, () => operator.idlePass());
      return cluster.writes().slice(before);
    };
    report('API writes in ten idle passes', (await writesDuring(() => {})).length, 'writes', { most: 0 });

    const first = await operator.passes();
    const memory = [operator.residentMiB()];
    let rateLimit = 1000;
    for (let goal = 250; goal <= 1000; goal += 250) {
      await eventually(
        async () => (await repeat(10, () => edit(rateLimit++))) && (await operator.passes()) - first >= goal,
        { timeoutMs: 600_000 },
      );
      memory.push(operator.residentMiB());
    }
    report('resident memory, both resources deployed', Math.max(...memory), 'MiB', {
      most: 110,
      note: `each 250 passes: ${memory.map(Math.round).join(', ')}`,
    });

    const restart = async () => {
      await operator.stop();
      await (operator = startOperator(cluster)).started();
    };
    const writes = await writesDuring(restart);
    const note = [...new Set(writes.map(({ objectRef }) => objectRef.resource))].join(', ');
    report('API writes after a restart', writes.length, 'writes', { most: 0, note });
  } finally {
    for (const watch of watches) watch.stop();
    await operator?.stop();
    await cluster.stop();
  }
}
