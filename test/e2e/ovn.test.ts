/** What the operator installs for OVN, as a real API server enforces it. The tests share one cluster. */
import { rejects } from 'node:assert/strict';
import anyTest from 'ava';
import { refOf } from '../../src/kube/objects.js';
import { eventually } from '../support/eventually.js';
import { ADDONS, configMap, NETWORK, OVN_CONFIG, startCluster } from '../support/operator.js';
import { patchStatusWith } from '../support/token.js';
import { addons, network, objectsOf } from '../support/variants.js';

const test = anyTest.serial;
const NAMESPACE = 'openshift-ovn-kubernetes';
const NETWORK_MANAGER = 'cluster-network-operator/operconfig';
const CRDS = objectsOf({ base: network('OVNKubernetes') }).filter(({ kind }) => kind === 'CustomResourceDefinition');
const crdOf = (kind) => CRDS.find(({ spec }) => spec.names.kind === kind);

/** With no schema, as the first release made it. */
function openCrd(kind, metadata = {}) {
  const { spec, ...crd } = crdOf(kind);
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  return {
    ...crd,
    metadata: { name: crd.metadata.name, ...metadata },
    spec: { ...spec, versions: [{ ...spec.versions[0], schema }] },
  };
}
const FIRST_RELEASE = {
  labels: { 'netrule.io/managed': 'true' },
  annotations: { 'networkoperator.openshift.io/create-only': '', 'netrule.io/network-hash': 'old' },
};

const object = (kind, spec) => {
  const { group, scope, versions } = crdOf(kind).spec;
  const metadata = { name: 'default', ...(scope === 'Namespaced' && { namespace: 'default' }) };
  return { apiVersion: `${group}/${versions[0].name}`, kind, metadata, spec };
};
const QOS = object('EgressQoS', { egress: [{ dscp: 46 }] });
const FIREWALL = object('EgressFirewall', { egress: [{ type: 'Deny', to: { cidrSelector: '192.0.2.0/24' } }] });
const UDN = object('UserDefinedNetwork', {
  topology: 'Layer2',
  layer2: { role: 'Primary', subnets: ['10.9.0.0/24'] },
});
const POLICY = object('AdminNetworkPolicy', {
  priority: 1,
  subject: { namespaces: {} },
  egress: [{ action: 'Pass', to: [{ networks: ['192.0.2.0/24'] }], ports: [{ portNumber: { port: 80 } }] }],
});
const ROUTE = object('AdminPolicyBasedExternalRoute', {
  from: { namespaceSelector: {} },
  nextHops: { static: [{ ip: '192.0.2.1' }, { ip: '2001:db8::1' }] },
});

let cluster, admin, others;
const apply = (wanted, fieldManager = 'test', options = {}) =>
  admin.apply(wanted, { fieldManager, force: true, ...options });

test.before(async () => {
  cluster = await startCluster({ audit: true });
  ({ admin } = cluster);
  await apply(openCrd('EgressQoS', FIRST_RELEASE), NETWORK_MANAGER);
  await eventually(() => apply(QOS));

  const theirs = openCrd('EgressService');
  theirs.spec.versions[0].schema.openAPIV3Schema.description = "someone else's";
  await apply(openCrd('EgressService', FIRST_RELEASE), NETWORK_MANAGER);
  others = [await apply(theirs, 'helm'), await apply(openCrd('EgressIP'), 'helm')];

  await cluster.startOperator();
  await apply(network('OVNKubernetes'));
  await cluster.condition(NETWORK, 'Progressing', 'True', /ovnkube-node/);
});
test.after.always(() => cluster?.stop());

test("upgrades a CRD that netrule made, and keeps that kind's objects", async (t) => {
  await eventually(async () => (await admin.get(refOf(crdOf('EgressQoS')))).metadata.generation > 1);
  t.like(await admin.get(refOf(crdOf('EgressQoS'))), { spec: crdOf('EgressQoS').spec });
  t.deepEqual((await admin.get(refOf(QOS))).spec, QOS.spec);
});

test('leaves a CRD that someone else made, or gave a schema of their own', async (t) => {
  await cluster.condition(NETWORK, 'Degraded', 'False');
  for (const crd of others) t.deepEqual((await admin.get(refOf(crd))).spec, crd.spec);
});

const condition = (node) => ({ type: `Ready-In-Zone-${node}`, status: 'True', reason: 'SetupSucceeded' });
const message = (node) => `${node}: applied`;
for (const [wanted, list, entryOf] of [
  [QOS, 'conditions', condition],
  [POLICY, 'conditions', condition],
  [UDN, 'conditions', condition],
  [FIREWALL, 'messages', message],
  [ROUTE, 'messages', message],
]) {
  test(`two nodes apply the status of one ${wanted.kind}, and both entries stay`, async (t) => {
    await eventually(() => apply(wanted));
    const nodes = ['node-1', 'node-2'];
    // The API server takes a moment to use a CRD's new schema.
    const { status } = await eventually(async () => {
      for (const node of nodes)
        await apply({ ...wanted, spec: undefined, status: { [list]: [entryOf(node)] } }, node, {
          subresource: 'status',
        });
      const stored = await admin.get(refOf(wanted));
      return stored.status[list].length === 2 && stored;
    });
    t.deepEqual(status[list], nodes.map(entryOf));
  });
}

test("an admin policy's port is TCP unless it says otherwise", async (t) => {
  t.like((await apply(POLICY)).spec.egress[0].ports[0], { portNumber: { protocol: 'TCP' } });
});

test('refuses a misspelt field, a bad address and an edit of a user-defined network', async (t) => {
  const refuses = (wanted, spec, pattern) =>
    t.throwsAsync(apply({ ...wanted, spec: { ...wanted.spec, ...spec } }), { message: pattern });
  const another = { ...UDN, metadata: { namespace: 'default', name: 'another' } };
  await apply(UDN);
  await refuses(POLICY, { subject: { namespace: {} } }, /namespace/);
  await refuses(ROUTE, { nextHops: { static: [{ ip: '192.0.2' }] } }, /static\[0\]\.ip/);
  await refuses(UDN, { layer2: { ...UDN.spec.layer2, mtu: 1300 } }, /cannot be edited/);
  await refuses(another, { topology: 'Layer3' }, /set layer3 when/);
  await refuses(another, { layer2: { role: 'Secondary' } }, /give subnets/);
  await refuses(another, { layer2: { role: 'Primary', ipam: { mode: 'Disabled' } } }, /Primary network needs subnets/);
});

for (const [namespace, account] of [
  [NAMESPACE, 'ovn-kubernetes-node'],
  ['openshift-multus', 'multus'],
]) {
  test(`${account}'s token can write to the pods of its own node only`, async (t) => {
    const own = await tokenOnNode(namespace, account, 'node-1');
    await tokenOnNode(namespace, account, 'node-2');
    const annotate = (token, pod) => patchStatus(token, { kind: 'Pod', namespace, name: pod }, ANNOTATION);
    // A new policy takes a moment to come into force.
    await eventually(() => rejects(annotate(own, 'node-2'), /only the pods that run on it/).then(() => true));
    await t.notThrowsAsync(annotate(own, 'node-1'));
    const unbound = await cluster.kubectl(['create', 'token', account, `--namespace=${namespace}`]);
    await t.throwsAsync(annotate(unbound.trim(), 'node-1'), { message: /names no node/ });
  });
}

test("an OVN node's token can annotate its own node, but no other, and can change no label", async (t) => {
  const token = await tokenOnNode(NAMESPACE, 'ovn-kubernetes-node', 'node-1');
  await apply({ apiVersion: 'v1', kind: 'Node', metadata: { name: 'node-2' } });
  const another = () => patchStatus(token, { kind: 'Node', name: 'node-2' }, ANNOTATION);
  await eventually(() => rejects(another(), /node-1 may not change another/).then(() => true));
  await t.notThrowsAsync(patchStatus(token, { kind: 'Node', name: 'node-1' }, ANNOTATION));
  await t.notThrowsAsync(patchStatus(token, { kind: 'Namespace', name: 'default' }, ANNOTATION));
  for (const target of [
    { kind: 'Node', name: 'node-1' },
    { kind: 'Namespace', name: 'default' },
  ])
    await t.throwsAsync(patchStatus(token, target, { labels: { team: 'red' } }), { message: /may not change labels/ });
});

const ANNOTATION = { annotations: { 'k8s.ovn.org/test': 'written' } };

const patchStatus = (token, ref, metadata) => patchStatusWith(token, cluster, ref, metadata);

/** Makes a node and a pod of that name on it, and returns the token that its kubelet would ask for. */
async function tokenOnNode(namespace, account, name) {
  await apply({ apiVersion: 'v1', kind: 'Node', metadata: { name } });
  const spec = { nodeName: name, serviceAccountName: account, containers: [{ name: 'main', image: 'none' }] };
  await apply({ apiVersion: 'v1', kind: 'Pod', metadata: { namespace, name }, spec });
  const bound = ['--bound-object-kind=Pod', `--bound-object-name=${name}`];
  return (await cluster.kubectl(['create', 'token', account, `--namespace=${namespace}`, ...bound])).trim();
}

test('the reader role reads, and the editor role writes user-defined networks only', async (t) => {
  const asks = [
    ['list', 'egressips'],
    ['create', 'udn'],
    ['create', 'cudn'],
    ['list', 'udn'],
  ];
  for (const [role, joins, allowed] of [
    ['cluster-reader', 'cluster-reader', ['list egressips', 'list udn']],
    ['udn-viewer', 'view', ['list udn']],
    ['udn-editor', 'edit', ['create udn']],
  ]) {
    const name = `${NAMESPACE}-${role}`;
    const { metadata } = await admin.get({ apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole', name });
    t.is(metadata.labels[`rbac.authorization.k8s.io/aggregate-to-${joins}`], 'true');
    await cluster.kubectl(['create', 'clusterrolebinding', role, `--clusterrole=${name}`, `--user=${role}`]);
    const can = (ask) =>
      cluster.kubectl(['auth', 'can-i', ...ask, `--as=${role}`]).then(
        () => [ask.join(' ')],
        () => [],
      );
    await eventually(async () => (await can(allowed[0].split(' '))).length);
    t.deepEqual((await Promise.all(asks.map(can))).flat(), allowed);
  }
});

test('follows the ConfigMap udp-aggregation-config', async (t) => {
  const aggregation = async () =>
    /enable-udp-aggregation=(\w+)/.exec((await admin.get(OVN_CONFIG)).data['ovnkube.conf'])[1];
  t.is(await aggregation(), 'true');
  const { apiVersion, kind, ...metadata } = configMap('udp-aggregation-config');
  await apply({ apiVersion, kind, metadata, data: { 'disable-udp-aggregation': 'true' } });
  await eventually(async () => (await aggregation()) === 'false');
});

// As upstream's does. Only the ClusterOperator's version waits for the rollout.
test("status.version is the operator's release, even while Multus is not available", async (t) => {
  await cluster.rollOutAll({ except: ['multus'] });
  await cluster.condition(NETWORK, 'Progressing', 'True', /^DaemonSet "\/openshift-multus\/multus"[^\n]*$/);
  await cluster.condition(NETWORK, 'Available', 'False');
  t.is((await admin.get(NETWORK)).status.version, '1.0.0');
});

// No garbage collector runs here, so the role still names the deleted Network, as it does for a moment on a real cluster.
test("the Multus addon takes over Multus's role from a deleted Network, with no failed write", async (t) => {
  const role = { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole', name: 'multus' };
  const owners = async () =>
    (await admin.get(role)).metadata.ownerReferences
      .filter(({ kind }) => kind !== 'Namespace')
      .map(({ kind, controller }) => `${kind} ${controller}`)
      .join();
  await apply(addons({ multus: {} }));
  await cluster.condition(ADDONS, 'Degraded', 'False');
  await admin.delete(NETWORK);
  await eventually(async () => (await owners()) === 'Network true,NetworkAddonsConfig false');

  await admin.patch(role, { metadata: { ownerReferences: (await admin.get(role)).metadata.ownerReferences.slice(1) } });
  await eventually(async () => (await owners()) === 'NetworkAddonsConfig true');
  t.deepEqual(
    cluster.writes().filter(({ responseStatus }) => responseStatus?.code === 422),
    [],
  );
});
