/** What admission costs the API server, beside one that has the same objects and no netrule. */
import { admitted, BINDING, POLICY, POLICY_LABEL } from '../../src/admission/policy.js';
import { WEBHOOKS } from '../../src/admission/webhook.js';
import { apiVersionOf } from '../../src/engine/rules.js';
import { loadRules } from '../../src/index.js';
import { CONFIG_MAP, refOf } from '../../src/kube/objects.js';
import { spawnOperator } from '../../tools/local-cluster.js';
import { admissionOn, cilium, crowd, pool } from '../support/admission.js';
import { installOpenCrd } from '../support/cluster.js';
import { eventually } from '../support/eventually.js';
import { ADDONS_RECORD, startCluster } from '../support/operator.js';
import { medians, repeat, report, timed } from './measure.js';

const POOL = pool('edited', { cidr: '10.1.0.0/16' });
const UNRELATED = { ...CONFIG_MAP, metadata: { namespace: 'default', name: 'unrelated' } };
const NODE = { apiVersion: 'v1', kind: 'Node', metadata: { name: 'cordoned' } };
const NO_NETRULE = 'no netrule';

/** A cluster that serves every guarded kind. */
async function startScene() {
  const cluster = await startCluster();
  for (const resource of admitted(await loadRules()).filter(({ guarded, group }) => guarded && group))
    await installOpenCrd(cluster.admin, { apiVersion: apiVersionOf(resource), kind: resource.kind }, resource);
  for (const object of [POOL, UNRELATED, NODE, cilium({ ipam: 'kubernetes' })]) await cluster.admin.create(object);
  await cluster.kubectl(['apply', '-k', 'manifests/guard']);
  await cluster.kubectl(['apply', '-f', 'manifests/samples']);
  return cluster;
}

async function published({ admin }) {
  const lists = [POLICY, BINDING, WEBHOOKS].map((kind) => admin.list({ ...kind, labelSelector: POLICY_LABEL }));
  return (await Promise.all(lists)).flat();
}

const kilobytesOf = (objects) =>
  JSON.stringify(objects.map(({ metadata: { name }, spec, webhooks }) => ({ name, spec, webhooks }))).length / 1000;

const writeUnrelated = ({ admin }, round) => admin.patch(refOf(UNRELATED), { data: { round: `${round}` } });
const editPool = ({ admin }, round) => admin.patch(refOf(POOL), { spec: { disabled: round % 2 === 0 } });

async function cpuToFirstWrite(cluster, round) {
  await cluster.restartApiServer();
  await eventually(() => writeUnrelated(cluster, `restart ${round}`));
  const [, seconds] = /^process_cpu_seconds_total (.*)/m.exec(await cluster.kubectl(['get', '--raw', '/metrics']))!;
  return 1000 * Number(seconds);
}

/** The two servers take turns, so that both meet the same load. */
const inTurns = async ([ours, bare], times, measure) =>
  medians(await repeat(times, async (round) => [await measure(ours, round), await measure(bare, round)]));

async function reportJudgedWrite(what, both) {
  const [ours, value] = await inTurns(both, 60, (each, round) => timed(() => editPool(each, round)));
  report(what, ours, 'ms', { baseline: { name: NO_NETRULE, value }, most: value + 20 });
}

export async function run() {
  const both = [await startScene(), await startScene()];
  const [cluster] = both;
  const { inForce, policiesInForce } = admissionOn(cluster);
  const account = { namespace: 'netrule-guard', name: 'netrule' };
  let netrule = spawnOperator(await cluster.kubeconfigFor({ serviceAccount: account }), { args: ['--guard-only'] });
  try {
    await inForce('warn', 'guarded.cilium.ipam');
    report('all that the guard publishes', kilobytesOf(await published(cluster)), 'kB', { most: 100 });
    await netrule.stop();
    await cluster.kubectl(['delete', 'validatingadmissionpolicybinding,validatingadmissionpolicy', '-l', POLICY_LABEL]);

    netrule = spawnOperator(cluster.operatorKubeconfig, { args: ['--admission=deny'] });
    await cluster.exists(ADDONS_RECORD);
    for (const rule of ['ovn.overlay.genevePort', 'addons.imagePullPolicy']) await inForce('deny', rule);
    const before = await published(cluster);
    report('all that the operator publishes', kilobytesOf(before), 'kB', { most: 150 });

    const [write, bareWrite] = await inTurns(both, 400, (each, round) => timed(() => writeUnrelated(each, round)));
    report('an unrelated ConfigMap write', write, 'ms', {
      baseline: { name: NO_NETRULE, value: bareWrite },
      most: 1.1 * bareWrite,
    });
    await reportJudgedWrite('a judged write', both);
    for (const unschedulable of [true, false]) await cluster.admin.patch(refOf(NODE), { spec: { unschedulable } });
    await cluster.admin.create(pool('added', { cidr: '10.2.0.0/16' }));
    await policiesInForce();
    // The controller manager's type check would write a policy's status, so the generation is what counts.
    const versions = (objects) => objects.map(({ metadata: { uid, generation } }) => `${uid} ${generation}`);
    const republished = versions(await published(cluster)).filter((each) => !versions(before).includes(each));
    report('republished after pool edits and cordons', republished.length, '', { most: 0 });

    const [cpu, bareCpu] = await inTurns(both, 3, cpuToFirstWrite);
    report('CPU to the first write after a restart', cpu, 'ms', {
      baseline: { name: NO_NETRULE, value: bareCpu },
      most: 1.5 * bareCpu,
    });

    await netrule.stop();
    await crowd(cluster.admin);
    netrule = spawnOperator(cluster.operatorKubeconfig, { args: ['--admission=deny'] });
    await inForce('deny');
    await reportJudgedWrite('a judged write, 1,000 pools and 5,000 nodes', both);
  } finally {
    await netrule.stop();
    for (const each of both) await each.stop();
  }
}
