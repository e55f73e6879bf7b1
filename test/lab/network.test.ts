/** netrule and examples/routed on three real nodes. The tests that change the port, the MTU and the nodes come last. */
import anyTest from 'ava';
import some from 'lodash/some.js';
import { CONFIG_MAP } from '../../src/kube/objects.js';
import { FAMILIES } from '../../tools/lab/addresses.js';
import { IMAGES } from '../../tools/lab/index.js';
import {
  editNetwork,
  installNetrule,
  killOperator,
  NETWORK,
  NETWORK_CONFIG,
  networkCondition,
  networkSettled,
  operatorPod,
  poolsOf,
  replaceOperator,
  runNetrule,
  setOperatorEnv,
} from '../../tools/lab/netrule.js';
import { isReady, NODE, POD } from '../../tools/lab/pods.js';
import { PodNetwork, PROBE_POD, probePods, startProbes } from '../../tools/lab/probes.js';
import { ROUTED_PACK } from '../../tools/lab/set-up.js';
import { HELM } from '../support/chart.js';
import { patchStatusWith } from '../support/token.js';
import { network, objectsOf } from '../support/variants.js';
import { guardAsPod, guardFromChart, webhookWarns } from './admission.js';
import { labTests, streamFor } from './support.js';
import { allReachable, assertNothingLost, assertServicesAnswer, unreachable } from './traffic.js';

/** Not 1500, which netrule assumes until it has measured. */
const HOST_MTU = 1480;
const POD_MTU = HOST_MTU - 50;
const OPERATOR = 'openshift-network-operator';
const ROUTED = 'netrule-routed';
const DIAGNOSTICS = 'openshift-network-diagnostics';

const test = await labTests({
  mtu: HOST_MTU,
  // As an installer does it: there is a pack and a Network.config, and nothing else.
  async setUp(lab) {
    await installNetrule(lab);
    // No node has a network yet.
    await webhookWarns(lab);
    const { name, ...kind } = NETWORK_CONFIG;
    const networkDiagnostics = { sourcePlacement: { nodeSelector: { 'kubernetes.io/hostname': 'node-1' } } };
    await lab.apply({
      ...kind,
      metadata: { name },
      spec: { networkType: 'Routed', ...poolsOf(FAMILIES), networkDiagnostics },
    });
    await networkSettled(lab);
    await lab.nodesReady();
    await startProbes(lab);
  },
});

const UPGRADE = { release: '1.0.1', image: 'docker.io/library/netrule-routed:1.0.1' };
const tagUpgrade = (node) =>
  node.run(['ctr', '--namespace=k8s.io', 'images', 'tag', '--force', IMAGES.routed, UPGRADE.image]);

const editRouted = (lab, routedConfig) => editNetwork(lab, { defaultNetwork: { routedConfig } });

async function useMode(lab, mode) {
  await editRouted(lab, { mode });
  await networkSettled(lab);
}

const agents = async (lab) => (await lab.pods(ROUTED)).map(({ metadata }) => metadata.uid).sort();

const agentsHave = (lab, variable) =>
  lab.until(`every agent to run with ${variable.name}=${variable.value}`, async () => {
    const ready = (await lab.pods(ROUTED)).filter(isReady);
    return ready.filter(({ spec }) => some(spec.containers[0].env, variable)).length === lab.nodes.length;
  });

const refusal = (lab) =>
  lab.until('the operator to refuse the edit', async () => {
    const degraded = await networkCondition(lab, 'Degraded');
    return degraded?.status === 'True' && degraded.message;
  });

test('Network.config and a pack alone bring up the network, and its status is published', async (t, lab) => {
  const { status } = await lab.until('the status', async () => {
    const config = await lab.admin.get(NETWORK_CONFIG);
    return config.status?.clusterNetworkMTU && config;
  });
  t.like(status, { networkType: 'Routed', clusterNetworkMTU: POD_MTU, ...poolsOf(FAMILIES) });
  t.deepEqual((await lab.admin.list(NODE)).map(isReady), [true, true, true]);
});

test('the operator runs as its own user on a read-only root, with the shipped RBAC', async (t, lab) => {
  const pod = await operatorPod(lab);
  t.is(await lab.inPod(pod, ['id', '-u']), '65532\n');
  await t.throwsAsync(lab.inPod(pod, ['touch', '/tmp/file']), { message: /Read-only file system/ });
  t.notRegex(await lab.kubectl(['logs', '--namespace', OPERATOR, pod.metadata.name]), /forbidden/i);
});

test('the MTU probe measures the hosts, and pods get that less the tunnel', async (t, lab) => {
  t.like(await lab.admin.get({ ...CONFIG_MAP, namespace: OPERATOR, name: 'mtu' }), { data: { mtu: String(HOST_MTU) } });
  for (const pod of await probePods(lab)) t.is(await (await PodNetwork.of(lab, pod)).interfaceMtu(), POD_MTU);
});

test('direct routes carry full-size packets in both IP families, with no tunnel', async (t, lab) => {
  await useMode(lab, 'Direct');
  t.teardown(await lab.dropPort(lab.node('node-1'), lab.node('node-2'), { protocol: 'udp', port: 4789 }));
  t.deepEqual(await unreachable(lab), []);
  t.is((await unreachable(lab, POD_MTU + 1)).length, 12);
});

test('ClusterIP, NodePort and cluster DNS work over direct routes', async (t, lab) => {
  await useMode(lab, 'Direct');
  await assertServicesAnswer(t, lab);
});

test('a move from direct routes to VXLAN loses no packet', async (t, lab) => {
  await useMode(lab, 'Direct');
  const stream = await streamFor(t, lab);
  await useMode(lab, 'VXLAN');
  await assertNothingLost(t, stream);
  t.is(stream.count().flows.filter(({ size }) => size === POD_MTU).length, 12);
});

test('VXLAN carries full-size packets in both IP families, through its port', async (t, lab) => {
  await useMode(lab, 'VXLAN');
  t.deepEqual(await unreachable(lab), []);
  t.teardown(await lab.dropPort(lab.node('node-1'), lab.node('node-2'), { protocol: 'udp', port: 4789 }));
  t.deepEqual(await unreachable(lab), [
    'node-1>node-2 IPv4',
    'node-1>node-2 IPv6',
    'node-2>node-1 IPv4',
    'node-2>node-1 IPv6',
  ]);
});

test('ClusterIP, NodePort and cluster DNS work over VXLAN', async (t, lab) => {
  await useMode(lab, 'VXLAN');
  await assertServicesAnswer(t, lab);
});

test('a connectivity check fails while a link is cut, and then recovers', async (t, lab) => {
  const kind = { apiVersion: 'controlplane.operator.openshift.io/v1alpha1', kind: 'PodNetworkConnectivityCheck' };
  const checks = () => lab.admin.list({ ...kind, namespace: DIAGNOSTICS });
  const reachable = ({ status }) => status?.conditions?.find(({ type }) => type === 'Reachable')?.status;
  const checksOf = async (node) => (await checks()).filter(({ metadata }) => metadata.name.includes(`-target-${node}`));
  const becomes = (node, status) =>
    lab.until(`both checks of ${node} to be Reachable=${status}`, async () => {
      const found = await checksOf(node);
      return found.length === 2 && found.every((check) => reachable(check) === status) && found;
    });
  // A checker probes when it starts, and then only once a minute.
  const checkAgain = () =>
    lab.kubectl(['delete', 'pod', '--namespace', DIAGNOSTICS, '--selector=app=network-check-source']);

  await Promise.all([becomes('node-2', 'True'), becomes('node-3', 'True')]);
  const repair = await lab.cutLink(lab.node('node-1'), lab.node('node-3'));
  try {
    await checkAgain();
    await becomes('node-3', 'False');
    t.deepEqual((await checksOf('node-2')).map(reachable), ['True', 'True']);
  } finally {
    await repair();
  }
  await checkAgain();
  for (const { status } of await becomes('node-3', 'True')) t.truthy(status.outages[0].end);
  await lab.until('every check to pass', async () => (await checks()).every((check) => reachable(check) === 'True'));
});

test('no packet is lost when the operator is killed, and no agent restarts', async (t, lab) => {
  const before = await agents(lab);
  const restarts = async () => (await operatorPod(lab)).status.containerStatuses[0].restartCount;
  const restartsBefore = await restarts();
  const stream = await streamFor(t, lab);
  await killOperator(lab);
  await lab.until('the operator to restart', async () => (await restarts()) > restartsBefore);
  // An edit that changes no pod, to see that the new process leads.
  const { spec } = await lab.admin.get(NETWORK);
  await editNetwork(lab, { operatorLogLevel: spec.operatorLogLevel === 'Debug' ? 'Normal' : 'Debug' });
  await networkSettled(lab);
  await assertNothingLost(t, stream);
  t.deepEqual(await agents(lab), before);
});

test('no packet is lost when the operator is upgraded, and replaces every agent', async (t, lab) => {
  const { release, image } = UPGRADE;
  await Promise.all(lab.nodes.map(tagUpgrade));
  const before = await agents(lab);
  const stream = await streamFor(t, lab);
  await setOperatorEnv(lab, { RELEASE_VERSION: release, ROUTED_IMAGE: image });
  await lab.kubectl(['rollout', 'restart', '--namespace', OPERATOR, 'deployment/netrule']);
  await lab.until('the new release', async () => (await lab.admin.get(NETWORK)).status.version === release);
  await networkSettled(lab);
  await assertNothingLost(t, stream);
  t.deepEqual(
    (await agents(lab)).filter((uid) => before.includes(uid)),
    [],
  );
});

test('a change of the VXLAN port is refused; by force, it cuts old nodes off from new ones', async (t, lab) => {
  await useMode(lab, 'VXLAN');
  const portOf = async (node) => Number(/dstport (\d+)/.exec(await node.run('ip -details link show routed0'))[1]);
  const ports = () => Promise.all(lab.nodes.map(portOf));

  const stream = await streamFor(t, lab);
  await editRouted(lab, { port: 8472 });
  t.regex(await refusal(lab), /routed\.port.*nodes on different ports cannot reach each other/);
  await assertNothingLost(t, stream);
  t.deepEqual(await ports(), [4789, 4789, 4789]);

  // While node-3's kubelet is stopped it keeps its old pod, which holds the cluster half-way through the change.
  const old = await lab.pods(ROUTED);
  const signalKubelet = (signal) => lab.node('node-3').run(`kill -${signal} $(pidof kubelet)`);
  await signalKubelet('STOP');
  try {
    await lab.kubectl(['delete', 'configmap', '-n', OPERATOR, 'applied-cluster']);
    await lab.until('the DaemonSet to change', async () => {
      const { metadata, spec, status } = await lab.admin.get({
        apiVersion: 'apps/v1',
        kind: 'DaemonSet',
        namespace: ROUTED,
        name: 'routed',
      });
      return JSON.stringify(spec).includes('"8472"') && status.observedGeneration === metadata.generation;
    });
    await lab.kubectl([
      'delete',
      'pod',
      '-n',
      ROUTED,
      '--ignore-not-found',
      '--wait=false',
      ...old.map(({ metadata }) => metadata.name),
    ]);
    await lab.until('two nodes to have the new port', async () => String(await ports()) === '8472,8472,4789');
    await lab.until(
      'those two to reach each other',
      async () => !String(await unreachable(lab, 100)).includes('1>node-2'),
    );
    const cut = ['node-1>node-3', 'node-2>node-3', 'node-3>node-1', 'node-3>node-2'];
    t.deepEqual(
      await unreachable(lab, 100),
      cut.flatMap((pair) => [`${pair} IPv4`, `${pair} IPv6`]),
    );
  } finally {
    await signalKubelet('CONT');
  }
  await networkSettled(lab);
  t.deepEqual(await unreachable(lab), []);
});

test('an MTU migration loses no packet between old, migrating and new pods', async (t, lab) => {
  const to = 1300;
  // The DaemonSet rolls by itself here. rollout.test.ts has the operator take the same steps.
  await lab.kubectl(['annotate', 'network.operator', 'cluster', 'netrule.io/rollout=immediate']);
  const stream = await streamFor(t, lab);
  const recreate = async (...nodes) => {
    const pods = (await probePods(lab)).filter(({ spec }) => nodes.includes(spec.nodeName));
    await lab.kubectl(['delete', 'pod', ...pods.map(({ metadata }) => metadata.name)]);
    const networks = await Promise.all((await probePods(lab)).map((pod) => PodNetwork.of(lab, pod)));
    await stream.catchUp();
    return Promise.all(
      networks.map(
        async (each) => `${await each.interfaceMtu()}/${await each.sendingMtu(4)}/${await each.sendingMtu(6)}`,
      ),
    );
  };
  const [old, migrating, done] = [`${POD_MTU}/${POD_MTU}/${POD_MTU}`, `${POD_MTU}/${to}/${to}`, `${to}/${to}/${to}`];

  await editNetwork(lab, { migration: { mtu: { network: { from: POD_MTU, to }, machine: { to: HOST_MTU } } } });
  await agentsHave(lab, { name: 'ROUTE_MTU', value: String(to) });
  t.deepEqual(await recreate('node-1'), [migrating, old, old]);
  t.deepEqual(await recreate('node-2', 'node-3'), [migrating, migrating, migrating]);
  await editNetwork(lab, { migration: null });
  await agentsHave(lab, { name: 'MTU', value: String(to) });
  t.deepEqual(await recreate('node-1'), [done, migrating, migrating]);
  t.deepEqual(await recreate('node-2', 'node-3'), [done, done, done]);
  await assertNothingLost(t, stream);
});

test('a node that restarts has a new boot id, and its pods are reached again', async (t, lab) => {
  const bootId = async () => (await lab.admin.get({ ...NODE, name: 'node-2' })).status.nodeInfo.bootID;
  const before = await bootId();
  await lab.node('node-2').restart();
  await lab.nodesReady();
  t.not(await bootId(), before);
  await allReachable(lab);
});

test('the provider follows a node that joins and then leaves', async (t, lab) => {
  const [node] = await lab.addNodes(1);
  await tagUpgrade(node);
  await allReachable(lab);
  const { podCIDRs } = (await lab.admin.get({ ...NODE, name: node.name })).spec;
  const routed = async () => {
    const routes = await lab.node('node-1').run('ip -4 route; ip -6 route');
    return podCIDRs.filter((subnet) => routes.includes(`${subnet} via`));
  };
  t.is((await routed()).length, 2);
  await lab.removeNode(node);
  await lab.until('its routes to go', async () => (await routed()).length === 0);
  t.deepEqual(await unreachable(lab), []);
});

test('the guard denies from a pod, and its removal leaves no trace', guardAsPod);

(HELM ? test : anyTest.skip)(
  'helm installs the guard, upgrades it to deny with probes, and uninstalls it',
  guardFromChart,
);

test('a pool that is widened over the nodes is refused by the operator, and at kubectl apply', async (t, lab) => {
  // The example's pools cannot widen at all, which would be the first reason.
  const pack = await runNetrule(lab, ['pack', ROUTED_PACK]);
  await lab.kubectl(
    ['apply', '--server-side', '--filename=-'],
    pack.replace('type: "Routed",', 'type: "Routed", widensPools: true,'),
  );
  const { clusterNetwork } = poolsOf(FAMILIES);
  const setPool = (cidr, ...flags) => {
    const { name, ...kind } = NETWORK_CONFIG;
    const spec = { clusterNetwork: clusterNetwork.with(0, { ...clusterNetwork[0], cidr }) };
    const apply = ['apply', '--server-side', '--force-conflicts', '--field-manager=pools', '--filename=-', ...flags];
    return lab.kubectl(apply, JSON.stringify({ ...kind, metadata: { name }, spec }));
  };
  const covers = /pools\.cluster\.pods\.nodes.* covers 10\.132\.77\.11, the address of node node-1/;

  await setPool('10.128.0.0/13');
  t.regex(await refusal(lab), covers);
  t.notRegex(await refusal(lab), /pools\.change/);
  await setPool(clusterNetwork[0].cidr);
  await networkSettled(lab);

  await setOperatorEnv(lab, { NETRULE_ADMISSION: 'deny' });
  await replaceOperator(lab);
  const denial = () => setPool('10.128.0.0/13', '--dry-run=server').then(() => '', String);
  t.regex(await lab.until('the edit to be denied', denial), covers);
});

test('a pod’s real token can write to its own node, and to no other', async (t, lab) => {
  const namespace = 'openshift-ovn-kubernetes';
  const isAboutRights = ({ kind }) => /^(Namespace|ServiceAccount|ValidatingAdmission.*|.*Role(Binding)?)$/.test(kind);
  await lab.apply(...objectsOf({ base: network('OVNKubernetes') }).filter(isAboutRights));
  const own = { nodeName: 'node-1', serviceAccountName: 'ovn-kubernetes-node', automountServiceAccountToken: true };
  await lab.apply({ ...POD, metadata: { namespace, name: 'holder' }, spec: { ...PROBE_POD.spec, ...own } });
  const pod = await lab.until('the pod to run', async () => (await lab.pods(namespace)).find(isReady));
  const token = await lab.inPod(pod, ['cat', '/var/run/secrets/kubernetes.io/serviceaccount/token']);
  const annotate = (name) =>
    patchStatusWith(token, lab, { kind: 'Node', name }, { annotations: { 'k8s.ovn.org/test': 'written' } });
  const denial = await lab.until('the policy to be in force', () => annotate('node-2').then(() => '', String));
  t.regex(denial, /node-1 may not change another node/);
  await t.notThrowsAsync(annotate('node-1'));
});
