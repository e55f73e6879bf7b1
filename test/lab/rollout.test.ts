/** Staged rollouts on three real nodes, under a stream of small and full-size packets. */
import { ACCOUNT } from '../../tools/local-cluster.js';
import {
  editNetwork,
  NETWORK,
  networkCondition,
  networkSettled,
  operatorPod,
  runNetrule,
} from '../../tools/lab/netrule.js';
import { isReady, NODE } from '../../tools/lab/pods.js';
import { PodNetwork, PROBE_POD, probePods } from '../../tools/lab/probes.js';
import { readProgress } from '../../src/operator/rollout/progress.js';
import { labTests, routedCluster, streamFor } from './support.js';
import { allReachable, assertNothingLost } from './traffic.js';

const test = await labTests({
  async setUp(lab) {
    await routedCluster(lab, { disableNetworkDiagnostics: true });
    await lab.kubectl(['annotate', 'network.operator', 'cluster', 'netrule.io/rollout=staged']);
  },
});

const edit = (lab, routedConfig) => editNetwork(lab, { defaultNetwork: { routedConfig } });
const progress = async (lab) => (await readProgress(lab.admin, ACCOUNT.namespace, 'network')).content;
const reaches = (lab, what, isThere) =>
  lab.until(what, async () => {
    const now = await progress(lab);
    if (!now || !isThere(now)) throw new Error(`${now?.state}: ${now?.message}`);
    return now;
  });
const says = (lab, type, pattern) =>
  lab.until(`${type} to say ${pattern}`, async () => {
    const { message = '' } = (await networkCondition(lab, type)) ?? {};
    if (!pattern.test(message)) throw new Error(message);
    return message;
  });
const podMtus = async (lab) =>
  Promise.all((await probePods(lab)).map(async (pod) => (await PodNetwork.of(lab, pod)).interfaceMtu()));
const agents = async (lab) =>
  Object.fromEntries((await lab.pods('netrule-routed')).map(({ spec, metadata }) => [spec.nodeName, metadata.uid]));
const status = (lab) => runNetrule(lab, ['status']).catch(({ message }) => message);

/** With no grace, so that it has no time to tidy up. */
async function killOperator(lab) {
  const { metadata } = await operatorPod(lab);
  await lab.kubectl([
    'delete',
    'pod',
    `--namespace=${metadata.namespace}`,
    metadata.name,
    '--force',
    '--grace-period=0',
  ]);
}

async function assertSettled(t, lab, mtu) {
  await networkSettled(lab);
  t.deepEqual(
    await podMtus(lab),
    lab.nodes.filter((node) => node.isRunning).map(() => mtu),
  );
  await allReachable(lab);
  t.deepEqual(
    (await lab.admin.list(NODE)).filter(({ spec }) => spec.unschedulable),
    [],
  );
  await lab.until(
    'the probe pods to go',
    async () => (await lab.pods(ACCOUNT.namespace, 'netrule.io/probe')).length === 0,
  );
}

test('a move to VXLAN where its port is dropped reaches one node, and is rolled back', async (t, lab) => {
  const [one, two] = lab.nodes;
  const repair = await lab.dropPort(one, two, { protocol: 'udp', port: 4789 });
  t.teardown(repair);
  const before = await agents(lab);
  const started = performance.now();
  await edit(lab, { mode: 'VXLAN' });
  t.regex(
    await says(lab, 'Degraded', /was rolled back/),
    /on node-1, the probe "pod to pod on node-2 over IPv[46]" failed: no answer/,
  );
  t.log(`rolled back ${Math.round((performance.now() - started) / 1000)} s after the edit`);
  const after = await agents(lab);
  t.deepEqual(
    lab.nodes.map(({ name }) => after[name] === before[name]),
    [false, true, true],
  );
  await allReachable(lab);

  // Neither a new leader nor the lack of the annotation tries it again.
  await killOperator(lab);
  await lab.kubectl(['annotate', 'network.operator', 'cluster', 'netrule.io/rollout-']);
  await lab.kubectl(['delete', 'serviceaccount', '--namespace=netrule-routed', 'routed']);
  await lab.until('a pass', () => lab.kubectl(['get', 'serviceaccount', '--namespace=netrule-routed', 'routed']));
  t.regex(
    await runNetrule(lab, ['history']),
    /mode: "?Direct"? -> "?VXLAN"?\n.* rollback .*\n.*mode: "?VXLAN"? -> "?Direct"?\n$/,
  );
  t.regex(await status(lab), /Degraded \(RolledBack\)/);
  await lab.kubectl(['annotate', 'network.operator', 'cluster', 'netrule.io/rollout=staged']);
  await edit(lab, { mode: null });
  await networkSettled(lab);
});

test('one edit takes the MTU down, past a disruption budget and an operator that is killed at each step', async (t, lab) => {
  const metadata = { namespace: 'default', name: 'shop' };
  const labels = { app: 'shop' };
  const spec = { ...PROBE_POD.spec, nodeSelector: { 'kubernetes.io/hostname': 'node-2' } };
  await lab.apply(
    {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata,
      spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
    },
    {
      apiVersion: 'policy/v1',
      kind: 'PodDisruptionBudget',
      metadata,
      spec: { minAvailable: 1, selector: { matchLabels: labels } },
    },
  );
  await lab.kubectl(['rollout', 'status', 'deployment/shop']);
  const stream = await streamFor(t, lab);
  await edit(lab, { mtu: 1300 });
  const { metadata: written } = await lab.admin.get(NETWORK);

  await says(
    lab,
    'Progressing',
    /step 1 of 2.*1 of 3 nodes are done\nnode-2: a disruption budget blocks the eviction of pod default\/shop/,
  );
  t.is((await networkCondition(lab, 'Upgradeable')).status, 'False');
  t.regex(await status(lab), /node-2: a disruption budget/);
  await killOperator(lab);
  await lab.kubectl(['delete', 'poddisruptionbudget,deployment', 'shop']);
  await reaches(
    lab,
    'the second step',
    ({ finished, walk }) => finished === 1 && walk?.batch.some(({ stage }) => stage !== 'baseline'),
  );
  await killOperator(lab);

  await assertSettled(t, lab, 1300);
  await assertNothingLost(t, stream);
  t.is((await lab.admin.get(NETWORK)).metadata.generation, written.generation);
});

test('reverting the edit in mid-route takes back the nodes that it reached, and no others', async (t, lab) => {
  const stream = await streamFor(t, lab);
  const before = await agents(lab);
  await edit(lab, { mtu: 1400 });
  await reaches(lab, 'the first node', ({ state, walk }) => state === 'running' && walk?.batch[0]?.name === 'node-1');
  await runNetrule(lab, ['pause']);
  const { walk } = await reaches(lab, 'the pause', ({ state }) => state === 'paused');
  await edit(lab, { mtu: 1300 });
  await runNetrule(lab, ['resume']);
  await assertSettled(t, lab, 1300);
  await assertNothingLost(t, stream);
  t.is(walk.cursor, 'node-1');
  t.is((await agents(lab))['node-3'], before['node-3']);
});

test('one edit takes the MTU up, and waits by name for a host that has no room', async (t, lab) => {
  const [one, two, three] = lab.nodes;
  for (const node of [one, three]) await node.setMtu(9000);
  const stream = await streamFor(t, lab);
  await edit(lab, { mtu: 8950 });
  await says(lab, 'Progressing', /step 2 of 2.*MTU of at least 9000; node-2 has 1500$/);
  await two.setMtu(9000);
  await assertSettled(t, lab, 8950);
  await assertNothingLost(t, stream);
});

test('a node that was already down neither holds a rollout nor has it rolled back', async (t, lab) => {
  await lab.node('node-3').stop();
  await lab.until('node-3 to be seen down', async () => !isReady(await lab.admin.get({ ...NODE, name: 'node-3' })));
  const { wanted } = await progress(lab);
  await edit(lab, { mode: 'VXLAN' });
  const { state } = await reaches(lab, 'the end', (now) => now.wanted !== wanted && now.steps.length === 0);
  t.is(state, 'done');
  t.regex(await lab.node('node-1').run('ip route'), /dev routed0/);
  await lab.node('node-3').start();
  await lab.nodesReady();
  await assertSettled(t, lab, 8950);
});
