/** Rollouts on a real API server, scheduler and controller manager. Only the kubelets and the agents are stand-ins. */
import { readFileSync } from 'node:fs';
import anyTest from 'ava';
import uniq from 'lodash/uniq.js';
import { refOf } from '../../src/kube/objects.js';
import { POD } from '../../src/operator/rollout/pods.js';
import { readProgress } from '../../src/operator/rollout/progress.js';
import { contentIn, packedContent } from '../../src/operator/runtime/packed.js';
import { findProgram } from '../../tools/control-plane/programs.js';
import { ACCOUNT, answerProbe } from '../../tools/local-cluster.js';
import { runNetrule } from '../support/command.js';
import { eventually } from '../support/eventually.js';
import { addNode, runKubelets, standInTraffic } from '../support/kubelets.js';
import { configMap, daemonSet, NETWORK, startCluster } from '../support/operator.js';

const canRun = (await findProgram('kube-controller-manager')) && (await findProgram('kube-scheduler'));
const test = canRun ? anyTest.serial : anyTest.serial.skip;
const cluster = canRun && (await startCluster({ controllerManager: true, scheduler: true }));
const { admin } = cluster || {};
const stopKubelets = canRun && runKubelets(admin);
anyTest.after.always(async () => canRun && (await stopKubelets(), cluster.stop()));

const traffic = standInTraffic();
const PASSING = traffic.state;
const ROUTED = daemonSet('netrule-routed', 'routed');
const CONTROL_PLANE = { 'node-role.kubernetes.io/control-plane': '' };
const NODE = { apiVersion: 'v1', kind: 'Node' };

const nameOf = (at) => `node-${String(at).padStart(4, '0')}`;
const netrule = (line) => runNetrule('.', line, { KUBECONFIG: cluster.kubeconfig });
const annotate = (mode) => admin.patch(NETWORK, { metadata: { annotations: { 'netrule.io/rollout': mode } } });
const edit = (routedConfig) => admin.patch(NETWORK, { spec: { defaultNetwork: { routedConfig } } });
const reaches = (isThere) =>
  eventually(
    async () => {
      const { content } = await readProgress(admin, ACCOUNT.namespace, 'network');
      if (await isThere(content)) return content;
      throw new Error(`${content.state}: ${content.message} ${content.failure ?? ''}`);
    },
    { timeoutMs: 240_000 },
  );
const settingOf = (name) => (pod) => pod.spec.containers[0].env.find((each) => each.name === name).value;
const agentsHave = async (name) => (await admin.list({ ...POD, namespace: ROUTED.namespace })).map(settingOf(name));
const allHave = (name, value) => eventually(async () => uniq(await agentsHave(name)).join() === value);

test('a rollout that release 0.1.0 began is finished, and its history goes on', async (t) => {
  const [network, ...stored] = JSON.parse(readFileSync('test/data/rollout-0.1.0.json', 'utf8')).items;
  for (const at of [0, 1, 2]) await addNode(admin, nameOf(at), CONTROL_PLANE);
  await cluster.kubectl(['apply', '-f', '-'], netrule('pack examples/routed').stdout);
  const { metadata } = await admin.create(network);
  // The stored objects name the Network by a uid, which a new one cannot be given.
  for (const object of stored) {
    const content = contentIn(object);
    await admin.create(content?.owner ? { ...object, ...packedContent({ ...content, owner: metadata.uid }) } : object);
  }
  const { apiVersion, kind } = network;
  const ownerReferences = [{ apiVersion, kind, name: metadata.name, uid: metadata.uid }];
  await admin.patch(configMap('applied-cluster'), { metadata: { ownerReferences } });
  t.regex(netrule('status').stdout, /network\.operator/);

  await cluster.startOperator({ options: { traffic } });
  await reaches(({ finished, stage }) => finished === 1 && stage === 'apply');
  await reaches(async ({ stage }) => stage !== 'apply' || void (await answerProbe(cluster, 1500)));
  t.like(await reaches(({ steps }) => steps.length === 0), { state: 'done', finished: 2 });
  t.deepEqual(await agentsHave('MTU'), ['1300', '1300', '1300']);
  t.regex(netrule('history').stdout, /step: start a migration from 1450 to 1300[^]*step: end the migration/);
});

test('with no agent nothing is changed, the wait says how to go on, and a revert or a word ends it', async (t) => {
  await annotate(null);
  traffic.state = { ...PASSING, state: 'unchecked' };
  await edit({ mode: 'VXLAN' });
  await cluster.condition(NETWORK, 'Progressing', 'True', /nothing is changed.*agent is not deployed.*netrule resume/);
  await edit({ mode: 'Direct' });
  await reaches(({ state }) => state === 'done');
  await edit({ mode: 'VXLAN' });
  await reaches(({ state }) => state === 'waiting');
  t.notRegex(JSON.stringify((await admin.get(ROUTED)).spec.template.spec.containers[0].env), /VXLAN/);
  t.is(netrule('resume').status, 0);
  await reaches(({ state }) => state === 'done');
  await allHave('MODE', 'VXLAN');

  await annotate('immediate');
  await edit({ mode: 'Direct' });
  await allHave('MODE', 'Direct');
  await annotate(null);
});

test('a fix for a network that is down waits for no proof', async (t) => {
  const failures = [{ node: nameOf(0), peer: nameOf(1), probe: 'pod' }];
  traffic.state = { ...PASSING, state: 'failing', failures, causes: [{ probe: 'pod', scope: 'cluster', nodes: [] }] };
  await edit({ mode: 'VXLAN' });
  await allHave('MODE', 'VXLAN');
  t.like(await reaches(({ steps }) => steps.length === 0), { state: 'done', unproved: 'down' });
  traffic.state = PASSING;
});

const podSpec = (more) => ({ containers: [{ name: 'a', image: 'a' }], ...more });

/** A replica on each of these nodes that can run nowhere else, under a budget that lets one be missing. */
async function pinnedReplicas(app, nodes) {
  for (const node of nodes) {
    const labels = { app, node };
    const template = { metadata: { labels }, spec: podSpec({ nodeSelector: { 'kubernetes.io/hostname': node } }) };
    const metadata = { namespace: 'default', name: `${app}-${node}` };
    await admin.create({
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata,
      spec: { selector: { matchLabels: labels }, template },
    });
  }
  const spec = { minAvailable: nodes.length - 1, selector: { matchLabels: { app } } };
  const metadata = { namespace: 'default', name: app };
  const budget = await admin.create({ apiVersion: 'policy/v1', kind: 'PodDisruptionBudget', metadata, spec });
  await eventually(async () => (await admin.get(refOf(budget))).status.disruptionsAllowed === 1);
}

test('30 nodes are drained past pinned replicas, zone by zone, and the control plane one at a time', async (t) => {
  const zoneOf = (name) => (name < nameOf(3) ? name : `zone-${Number(name.slice(-2)) % 2}`);
  const workers = Array.from({ length: 27 }, (_, at) => nameOf(at + 3));
  for (const name of workers) await addNode(admin, name, { 'topology.kubernetes.io/zone': zoneOf(name) });
  await addNode(admin, 'windows', { 'kubernetes.io/os': 'windows' });
  // Nodes of one batch each hold a replica of both, so each can wait for the other.
  for (const app of ['a', 'b'])
    await pinnedReplicas(app, workers.filter((name) => zoneOf(name) === 'zone-0').slice(2, 8));
  await cluster.kubectl(['create', 'namespace', 'openshift-etcd']);
  const spec = podSpec({ nodeName: nameOf(0) });
  const guard = await admin.create({
    ...POD,
    metadata: { namespace: 'openshift-etcd', name: 'guard', labels: { app: 'guard' } },
    spec,
  });
  const { uid } = (await admin.get({ ...NODE, name: nameOf(0) })).metadata;
  const ownerReferences = [{ ...NODE, name: nameOf(0), uid, controller: true }];
  await admin.create({ ...POD, metadata: { namespace: 'kube-system', name: 'static', ownerReferences }, spec });
  const replicas = async () => (await admin.list({ ...POD, namespace: 'default' })).map(({ metadata }) => metadata.uid);
  const before = await replicas();

  await annotate('staged');
  await admin.patch(NETWORK, {
    spec: {
      defaultNetwork: { routedConfig: { mtu: null } },
      migration: { mtu: { network: { from: 1300, to: 1400 }, machine: { to: 1500 } } },
    },
  });
  await reaches(({ walk }) => walk);
  const batches = [];
  const { state } = await reaches(
    ({ walk, steps }) => batches.push(walk?.batch.map(({ name }) => name) ?? []) && steps.length === 0,
  );
  t.is(state, 'done');
  t.is(Math.max(...batches.map(({ length }) => length)), 3);
  t.deepEqual(
    batches.filter((batch) => uniq(batch.map(zoneOf)).length > 1),
    [],
  );
  t.deepEqual(await agentsHave('MTU'), Array(30).fill('1400'));
  t.deepEqual(
    (await replicas()).filter((each) => before.includes(each)),
    [],
  );
  t.falsy(await admin.get(refOf(guard)));
  t.regex(await cluster.kubectl(['get', 'events']), /StaticPodsKept.*kube-system\/static/);
  t.deepEqual(
    (await admin.list(NODE)).filter(({ spec }) => spec.unschedulable),
    [],
  );
});

test('a gate says at once that a quota forbids its probes, and does not wait for Windows nodes', async (t) => {
  const hard = { pods: '0' };
  const metadata = { namespace: ACCOUNT.namespace, name: 'none' };
  const quota = refOf(await admin.create({ apiVersion: 'v1', kind: 'ResourceQuota', metadata, spec: { hard } }));
  await admin.patch(quota, { status: { hard, used: hard } }, { subresource: 'status' });
  await admin.patch(NETWORK, { spec: { defaultNetwork: { routedConfig: { mtu: 1400 } }, migration: null } });
  t.regex((await reaches(({ message }) => /cannot be measured/.test(message))).message, /exceeded quota: none/);
  await admin.delete(quota);
  await reaches(({ stage }) => stage === 'apply');
});
