/** OVN-Kubernetes and Multus on two nodes, from images that you supply. See docs/lab.md. */
import { findCondition } from '../../src/kube/conditions.js';
import { CONFIG_MAP, refOf } from '../../src/kube/objects.js';
import { editNetwork, networkSettled } from '../../tools/lab/netrule.js';
import { askCommand, PodNetwork, probePods, PROBES } from '../../tools/lab/probes.js';
import { patchStatusWith } from '../support/token.js';
import { attachPod, MULTUS_IMAGES, unlessGiven } from './operands.js';
import { OVN, ovnCluster, SWITCHED_NODES } from './ovn-nodes.js';
import { labTests } from './support.js';

const test = await labTests({
  ...SWITCHED_NODES,
  skip: unlessGiven('OVN_IMAGE', ...MULTUS_IMAGES),
  setUp: ovnCluster,
});

test('pods on two nodes reach each other at the full MTU, with UDP aggregation off', async (t, lab) => {
  const { data } = await lab.admin.get({ ...CONFIG_MAP, namespace: OVN, name: 'ovnkube-config' });
  t.regex(data['ovnkube.conf'], /enable-udp-aggregation=false/);
  const [from, to] = await probePods(lab);
  const network = await PodNetwork.of(lab, from);
  t.true(await lab.until('an answer', async () => network.reaches(to, 4, await network.interfaceMtu())));
});

test('a Service answers, until a NetworkPolicy forbids it', async (t, lab) => {
  const { namespace, name } = PROBES;
  const { spec } = await lab.admin.get({ apiVersion: 'v1', kind: 'Service', namespace, name });
  const [from, to] = await probePods(lab);
  const network = await PodNetwork.of(lab, from);
  await lab.until('node-2 to answer', async () => /node-2/.test(await network.run(askCommand(spec.clusterIP))));

  const metadata = { namespace, name: 'deny' };
  const policy = { apiVersion: 'networking.k8s.io/v1', kind: 'NetworkPolicy', metadata, spec: { podSelector: {} } };
  await lab.apply(policy);
  await lab.until('the policy to be enforced', async () => !(await network.reaches(to, 4, 100)));
  await lab.admin.delete(refOf(policy));
  t.true(await lab.until('an answer again', () => network.reaches(to, 4, 100)));
});

/** Creates an object, and waits until a list in its status has an entry from each node. Returns those nodes. */
async function reportingNodes(t, lab, object, list) {
  await lab.apply(object);
  t.teardown(() => lab.admin.delete(refOf(object)));
  return lab.until(`two ${list} in the ${object.kind}`, async () => {
    const entries = (await lab.admin.get(refOf(object))).status?.[list] ?? [];
    return entries.length === 2 && entries.map((entry) => /node-\d/.exec(entry.type ?? entry)[0]).sort();
  });
}

const ovnObject = (kind, name, spec) => ({
  apiVersion: 'k8s.ovn.org/v1',
  kind,
  metadata: { namespace: 'default', name },
  spec,
});

test('each node keeps its own entry in a status, and none writes again', async (t, lab) => {
  const qos = ovnObject('EgressQoS', 'default', { egress: [{ dscp: 46 }] });
  const firewall = ovnObject('EgressFirewall', 'default', {
    egress: [{ type: 'Deny', to: { cidrSelector: '192.0.2.0/24' } }],
  });
  const policy = {
    apiVersion: 'policy.networking.k8s.io/v1alpha1',
    kind: 'AdminNetworkPolicy',
    metadata: { name: 'pass' },
    spec: { priority: 10, subject: { namespaces: {} }, ingress: [{ action: 'Pass', from: [{ namespaces: {} }] }] },
  };
  const nodes = ['node-1', 'node-2'];
  t.deepEqual(await reportingNodes(t, lab, qos, 'conditions'), nodes);
  // ovnkube applies each condition a second time, without its timestamp.
  const settled = await lab.until('the summary, and the second writes', async () => {
    const live = await lab.admin.get(refOf(qos));
    return live.status.status && !live.status.conditions.some((each) => each.lastTransitionTime) && live;
  });
  t.deepEqual(await reportingNodes(t, lab, firewall, 'messages'), nodes);
  t.deepEqual(await reportingNodes(t, lab, policy, 'conditions'), nodes);
  t.deepEqual(await lab.admin.get(refOf(qos)), settled);
});

test('a UserDefinedNetwork is created, and a pod joins it', async (t, lab) => {
  const layer2 = { role: 'Secondary', subnets: ['198.51.100.0/24'] };
  const network = ovnObject('UserDefinedNetwork', 'second', { topology: 'Layer2', layer2 });
  await lab.apply(network);
  await lab.until('NetworkCreated', async () => {
    const { status } = await lab.admin.get(refOf(network));
    return findCondition(status?.conditions, 'NetworkCreated')?.status === 'True';
  });
  const interfaces = await attachPod(lab, 'joined', 'second');
  t.deepEqual(await interfaces(), ['lo', 'eth0', 'net1']);
});

test('ovnkube’s token can write to its own node, and to no other', async (t, lab) => {
  const pod = (await lab.pods(OVN, 'app=ovnkube-node')).find(({ spec }) => spec.nodeName === 'node-1');
  const token = await lab.inPod(pod, ['cat', '/var/run/secrets/kubernetes.io/serviceaccount/token']);
  const annotate = (name) =>
    patchStatusWith(token, lab, { kind: 'Node', name }, { annotations: { 'k8s.ovn.org/test': 'written' } });
  await t.throwsAsync(annotate('node-2'), { message: /node-1 may not change another node/ });
  await t.notThrowsAsync(annotate('node-1'));
});

test('Multus does not exit while ovnkube-node rolls, and pods still reach each other', async (t, lab) => {
  const multus = async () =>
    (await lab.pods('openshift-multus', 'app=multus')).map(({ status }) => status.containerStatuses[0].containerID);
  const agents = async () => (await lab.pods(OVN, 'app=ovnkube-node')).map(({ metadata }) => metadata.uid);
  const [before, old] = [await multus(), await agents()];
  await lab.kubectl(['annotate', 'network.operator', 'cluster', 'netrule.io/rollout=immediate']);
  await editNetwork(lab, { logLevel: 'Debug' });
  await lab.until('new ovnkube-node pods', async () => !(await agents()).some((uid) => old.includes(uid)));
  await networkSettled(lab);
  await lab.nodesReady();
  t.deepEqual(await multus(), before);
  const [from, to] = await probePods(lab);
  t.true(await (await PodNetwork.of(lab, from)).reaches(to, 4, 1400));
});
