/** A cluster that the upstream operators ran is taken over, upgraded, and watched. Each test names the stage that it needs. */
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import anyTest from 'ava';
import once from 'lodash/once.js';
import { CLUSTER_OPERATOR } from '../../src/operator/manage/profiles.js';
import { Rules } from '../../src/engine/rules.js';
import { MINUTE } from '../../src/kube/time.js';
import { compile } from '../../src/language/compile.js';
import { readBuiltIn } from '../../src/rulebook/files.js';
import { answerProbe, NETRULE } from '../../tools/local-cluster.js';
import { TestClock } from '../support/clock.js';
import { createNamespace, installOpenCrd } from '../support/cluster.js';
import { eventually } from '../support/eventually.js';
import {
  ADDONS,
  ADDONS_RECORD,
  configMap,
  daemonSet,
  NETWORK,
  OVN_NODE,
  RECORD,
  startCluster,
} from '../support/operator.js';
import { createTenant, labelledDeployment } from '../support/tenant.js';

const test = anyTest.serial;
const VERSION = 'release.openshift.io/version';
const CONTROL_PLANE = { ...OVN_NODE, kind: 'Deployment', name: 'ovnkube-control-plane' };
const PREPULLER = { ...OVN_NODE, name: 'ovnkube-upgrades-prepuller' };
const ALERTER = daemonSet('openshift-network-operator', 'iptables-alerter');
const MARKER = daemonSet('cluster-network-addons', 'bridge-marker');
const POLICY = {
  apiVersion: 'networking.k8s.io/v1',
  kind: 'NetworkPolicy',
  namespace: MARKER.namespace,
  name: 'cnao-allow-passt',
};
const STRANGER = configMap('stranger', OVN_NODE.namespace);
const THEIR_RECORD = { ...ADDONS_RECORD, namespace: MARKER.namespace };
const SURVIVORS = [ALERTER, POLICY, STRANGER];

// As Go writes them: zero values, nulls, and none of the fields that came later.
const POOLS = { clusterNetwork: [{ cidr: '10.128.0.0/14', hostPrefix: 23 }], serviceNetwork: ['172.30.0.0/16'] };
const CNO_RECORD = {
  managementState: '',
  logLevel: 'Normal',
  observedConfig: null,
  ...POOLS,
  defaultNetwork: {
    type: 'OVNKubernetes',
    ovnKubernetesConfig: { mtu: 8901, genevePort: 6081, gatewayConfig: { ipv4: {}, ipv6: {} }, egressIPConfig: {} },
  },
  disableMultiNetwork: false,
  deployKubeProxy: false,
};
const RANGE = { rangeStart: '02:26:9f:00:00:00', rangeEnd: '02:26:9f:ff:ff:ff' };
const CNAO_RECORD = {
  linuxBridge: {},
  kubeMacPool: RANGE,
  imagePullPolicy: 'IfNotPresent',
  selfSignConfiguration: {
    caRotateInterval: '48h0m0s',
    caOverlapInterval: '24h0m0s',
    certRotateInterval: '24h0m0s',
    certOverlapInterval: '12h0m0s',
  },
};

let cluster, admin;
const clock = new TestClock();
const object = ({ namespace, name, ...kind }, rest, metadata = {}) => ({
  ...kind,
  metadata: { namespace, name, ...metadata },
  ...rest,
});
const pods = (labels) => ({
  spec: {
    selector: { matchLabels: labels },
    template: { metadata: { labels }, spec: { containers: [{ name: 'theirs', image: 'old' }] } },
  },
});
const ownedBy = ({ apiVersion, kind, metadata: { name, uid } }) => ({
  ownerReferences: [{ apiVersion, kind, name, uid, controller: true }],
});

test.before(async () => {
  cluster = await startCluster({ audit: true, hostMTU: false });
  ({ admin } = cluster);
  await installOpenCrd(admin, CLUSTER_OPERATOR, { namespaced: false });
  for (const { namespace } of [OVN_NODE, MARKER]) await createNamespace(admin, namespace);

  const network = await admin.create(
    object(NETWORK, { spec: { ...POOLS, defaultNetwork: { type: 'OVNKubernetes' } } }),
  );
  const theirs = {
    ...ownedBy(network),
    labels: { 'networkoperator.openshift.io/generates-operator-status': 'stand-alone' },
    annotations: { [VERSION]: '1.0.0' },
  };
  const asCno = { fieldManager: 'cluster-network-operator/operconfig' };
  await admin.apply(object(RECORD, { data: { applied: JSON.stringify(CNO_RECORD) } }, ownedBy(network)), asCno);
  for (const ref of [OVN_NODE, CONTROL_PLANE, ALERTER])
    await admin.apply(object(ref, pods({ app: ref.name }), theirs), asCno);
  await admin.create(object(CLUSTER_OPERATOR, { spec: {} }));
  const relatedObjects = [OVN_NODE, ALERTER].map(({ namespace, name }) => ({
    group: 'apps',
    resource: 'daemonsets',
    namespace,
    name,
  }));
  await admin.patch(CLUSTER_OPERATOR, { status: { relatedObjects } }, { subresource: 'status' });

  const addons = await admin.create(object(ADDONS, { spec: { linuxBridge: {}, kubeMacPool: {} } }));
  const labelled = { ...ownedBy(addons), labels: { 'networkaddonsoperator.network.kubevirt.io/version': '0.102.0' } };
  const asCnao = { fieldManager: 'cluster-network-addons-operator' };
  await admin.create(object(THEIR_RECORD, { data: { applied: JSON.stringify(CNAO_RECORD) } }, labelled), asCnao);
  await admin.create(object(MARKER, pods({ name: MARKER.name }), labelled), asCnao);
  await admin.create(object(POLICY, { spec: { podSelector: {} } }, labelled), asCnao);
  await admin.create(object(STRANGER, {}));
  const user = await createTenant(cluster, 'tenant');
  await user.create(labelledDeployment('tenant', 'lookalike'));
  user.close();
});
test.after.always(() => cluster?.stop());

const versionOf = async (ref) => (await admin.get(ref)).metadata.annotations[VERSION];
const reported = async () => (await admin.get(CLUSTER_OPERATOR)).status.versions?.[0].version;
const containersOf = async (ref) => (await admin.get(ref)).spec.template.spec.containers.map(({ name }) => name);

/** The next release: a new default for a carried field, a new frozen field, and a rule that the cluster breaks. */
function nextRules() {
  const more =
    '\nfield .newPort: int\ncarry .newPort else 9\nfreeze .newPort\n  because "new"\nrequire strict: .mtu <= 8000\n  message "too large"\n';
  const files = readBuiltIn().map((file) =>
    file.name.endsWith('ovn/overlay.rule')
      ? { ...file, text: file.text.replace('else 6081', 'else 6099') + more }
      : file,
  );
  return new Rules(compile(files).program);
}

const upgrade = () =>
  cluster.startOperator({ clock, rules: nextRules(), release: '2.0.0', env: { OVN_IMAGE: 'registry.example/ovn:2' } });

const takenOver = once(async () => {
  await cluster.startOperator({ clock });
  await cluster.condition(NETWORK, 'Degraded', 'False');
  await cluster.condition(ADDONS, 'Degraded', 'False');
});

const rolledOut = (version) =>
  eventually(async () => {
    await cluster.rollOutAll();
    return (await reported()) === version;
  }).then(() => cluster.condition(NETWORK, 'Progressing', 'False'));

const running = once(() => takenOver().then(() => rolledOut('1.0.0')));

const pulling = once(async () => {
  await running();
  await answerProbe(cluster, 1500);
  await upgrade();
  await cluster.exists(PREPULLER);
});

const oneNodeUpgraded = once(async () => {
  await pulling();
  await cluster.rollOutAll();
  await eventually(async () => (await versionOf(OVN_NODE)) === '2.0.0');
  await cluster.gone(PREPULLER);
  await cluster.rollOut(OVN_NODE, { updatedNumberScheduled: 1 });
  await cluster.condition(CLUSTER_OPERATOR, 'Progressing', 'True', /1 out of 3 updated/);
});

const upgraded = once(() => oneNodeUpgraded().then(() => rolledOut('2.0.0')));

test('a dry run says what a takeover would do, and writes nothing', async (t) => {
  const env = { KUBECONFIG: cluster.operatorKubeconfig, RELEASE_VERSION: '1.0.0' };
  const { stdout } = await promisify(execFile)(process.execPath, [NETRULE, 'operator', '--dry-run'], { env });
  t.regex(stdout, /network.operator cluster: accepted/);
  t.regex(stdout, /update +DaemonSet.apps openshift-ovn-kubernetes\/ovnkube-node \(its pods restart\)/);
  t.regex(stdout, /create +ConfigMap openshift-ovn-kubernetes\/ovnkube-config/);
  t.regex(stdout, /leave +DaemonSet.apps openshift-network-operator\/iptables-alerter/);
  t.regex(stdout, /leave +NetworkPolicy.*cnao-allow-passt/);
  t.notRegex(stdout, /lookalike/, 'a user’s object with upstream’s labels is not upstream’s');
  t.deepEqual(
    cluster.writes().filter(({ requestURI }) => !requestURI.includes('dryRun=All')),
    [],
  );
});

test('the takeover keeps carried values, replaces upstream’s fields, and leaves the rest running', async (t) => {
  await takenOver();
  const { mtu, gatewayConfig } = (await cluster.applied()).defaultNetwork.ovnKubernetesConfig;
  t.is(mtu, 8901, 'with no probe');
  t.is(gatewayConfig.ipv4.internalMasqueradeSubnet, '169.254.169.0/29', 'an old cluster keeps the subnet that it runs');
  t.deepEqual((await cluster.applied(THEIR_RECORD)).kubeMacPool, RANGE);
  t.is(await admin.get(ADDONS_RECORD), undefined, 'the record stays where upstream keeps it');
  for (const ref of [OVN_NODE, CONTROL_PLANE, MARKER]) t.false((await containersOf(ref)).includes('theirs'), ref.name);
  for (const ref of SURVIVORS) t.truthy(await admin.get(ref), ref.name);
  await eventually(async () => /TookOver.*iptables-alerter/.test(await cluster.kubectl(['get', 'events'])));
});

test('Available and the version wait for the pods', async (t) => {
  await takenOver();
  t.is((await cluster.condition(CLUSTER_OPERATOR, 'Available', 'False')).reason, 'Startup');
  await cluster.condition(NETWORK, 'Progressing', 'True', /DaemonSet "\/openshift-ovn-kubernetes\/ovnkube-node"/);
  t.is(await reported(), undefined);
  await cluster.rollOutAll();
  for (const ref of [NETWORK, CLUSTER_OPERATOR]) {
    await cluster.condition(ref, 'Available', 'True');
    await cluster.condition(ref, 'Progressing', 'False');
    await cluster.condition(ref, 'Upgradeable', 'True');
  }
  t.is(await reported(), '1.0.0');
  const { relatedObjects } = (await admin.get(CLUSTER_OPERATOR)).status;
  t.deepEqual(
    relatedObjects.find(({ name }) => name === 'ovnkube-node'),
    { group: 'apps', resource: 'daemonsets', namespace: OVN_NODE.namespace, name: OVN_NODE.name },
  );

  await admin.delete(CLUSTER_OPERATOR);
  await eventually(async () => (await reported()) === '1.0.0');
});

test('a node’s reboot is no rollout, but a crash loop degrades', async (t) => {
  await running();
  const pod = { apiVersion: 'v1', kind: 'Pod', namespace: OVN_NODE.namespace, name: 'ovnkube-node-a' };
  const spec = {
    serviceAccountName: 'ovn-kubernetes-node',
    initContainers: [{ name: 'init', image: 'x' }],
    containers: [{ name: 'main', image: 'x' }],
  };
  await admin.create(object(pod, { spec }, { labels: { app: 'ovnkube-node' } }));
  const crashing = {
    name: 'init',
    image: 'x',
    imageID: '',
    ready: false,
    restartCount: 9,
    state: { waiting: { reason: 'CrashLoopBackOff' } },
  };
  await admin.patch(pod, { status: { initContainerStatuses: [crashing] } }, { subresource: 'status' });
  await cluster.rollOut(OVN_NODE, { numberAvailable: 2, numberUnavailable: 1 });
  await eventually(async () => {
    clock.advance(MINUTE);
    return (await admin.get(NETWORK)).status.conditions.some(({ reason }) => reason === 'CrashLoopBackOff');
  });
  t.truthy(await cluster.condition(NETWORK, 'Progressing', 'False'));
  await admin.delete(pod);
  await cluster.rollOut(OVN_NODE);
  await cluster.condition(NETWORK, 'Degraded', 'False');
});

test('another controller’s fault shows on the ClusterOperator only', async (t) => {
  await running();
  const bundle = configMap('trusted-ca-bundle', await createNamespace(admin, 'openshift-config-managed'));
  await admin.create(
    object(
      configMap('wants-bundle', 'default'),
      {},
      { labels: { 'config.openshift.io/inject-trusted-cabundle': 'true' } },
    ),
  );
  await admin.create(object(bundle, { data: { 'ca-bundle.crt': 'no certificate' } }));
  const { reason } = await cluster.condition(CLUSTER_OPERATOR, 'Degraded', 'True', /trusted-ca-bundle/);
  t.is(reason, 'InvalidInjectorConfig');
  await cluster.condition(NETWORK, 'Degraded', 'False');
  await admin.delete(bundle);
  await cluster.condition(CLUSTER_OPERATOR, 'Degraded', 'False');
});

test('an upgrade keeps values, and pulls, then rolls the nodes, then the control plane', async (t) => {
  await pulling();
  t.like((await cluster.applied()).defaultNetwork.ovnKubernetesConfig, { genevePort: 6081, mtu: 8901, newPort: 9 });
  await cluster.condition(NETWORK, 'Progressing', 'True', /ovnkube-node" is waiting for its turn/);
  await cluster.condition(NETWORK, 'Degraded', 'False');
  t.deepEqual(await Promise.all([OVN_NODE, CONTROL_PLANE].map(versionOf)), ['1.0.0', '1.0.0']);

  await oneNodeUpgraded();
  t.is(await versionOf(CONTROL_PLANE), '1.0.0');
});

test('a rollout that stands still for ten minutes is hung, a restart notwithstanding', async (t) => {
  await oneNodeUpgraded();
  await cluster.stopOperator();
  clock.advance(9 * MINUTE);
  await upgrade();
  await cluster.condition(NETWORK, 'Degraded', 'False');
  clock.advance(2 * MINUTE);
  t.is((await cluster.condition(NETWORK, 'Degraded', 'True', /ovnkube-node/)).reason, 'RolloutHung');
  t.is((await admin.get(OVN_NODE)).metadata.annotations['networkoperator.openshift.io/rollout-hung'], '');
  t.is(await versionOf(CONTROL_PLANE), '1.0.0');
});

test('the new version is reported only after both have rolled out', async (t) => {
  await oneNodeUpgraded();
  await cluster.rollOutAll({ except: [CONTROL_PLANE.name] });
  await eventually(async () => (await versionOf(CONTROL_PLANE)) === '2.0.0');
  await cluster.condition(
    CLUSTER_OPERATOR,
    'Progressing',
    'True',
    /^Deployment .*ovnkube-control-plane" update is being processed$/,
  );
  t.is(await reported(), '1.0.0');
  await cluster.rollOut(CONTROL_PLANE);
  await eventually(async () => (await reported()) === '2.0.0');
  await cluster.condition(CLUSTER_OPERATOR, 'Degraded', 'False');
  for (const ref of SURVIVORS) t.truthy(await admin.get(ref), ref.name);
});

test('reinstalling the operator touches no operand', async (t) => {
  await upgraded();
  await cluster.stopOperator();
  const before = await admin.get(OVN_NODE);
  await cluster.kubectl(['delete', '-f', 'manifests/operator/deployment.yaml']);
  await cluster.kubectl(['apply', '--server-side', '-k', 'manifests/operator']);
  await upgrade();
  t.deepEqual(await admin.get(OVN_NODE), before);
});

test('a hung Deployment stays hung, although marking it raises its generation', async (t) => {
  await upgraded();
  await cluster.rollOut(CONTROL_PLANE, { updatedReplicas: 1 });
  await cluster.condition(NETWORK, 'Progressing', 'True', /control-plane" update is rolling out/);
  clock.advance(11 * MINUTE);
  await cluster.condition(NETWORK, 'Progressing', 'True', /control-plane" update is being processed/);
  await cluster.rollOut(CONTROL_PLANE, { updatedReplicas: 1 });
  await cluster.condition(NETWORK, 'Progressing', 'True', /control-plane" update is rolling out/);
  t.is((await cluster.condition(NETWORK, 'Degraded', 'True', /control-plane/)).reason, 'RolloutHung');
  await cluster.rollOut(CONTROL_PLANE);
  await cluster.condition(NETWORK, 'Degraded', 'False');
});

test('a controller that cannot start for want of a right is reported', async (t) => {
  await running();
  await cluster.stopOperator();
  const role = await admin.get({ apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole', name: 'netrule' });
  for (const rule of role.rules) rule.resources = rule.resources?.map((name) => name.replace(/^nodes$/, 'none'));
  await admin.replace(role);
  // It never finishes starting, so it is not waited for.
  void upgrade();
  for (const ref of [NETWORK, CLUSTER_OPERATOR]) {
    const degraded = await eventually(async () => {
      clock.advance(10_000);
      return (await admin.get(ref)).status.conditions.find(({ reason }) => reason === 'WatchFailed');
    });
    t.regex(degraded.message, /cannot watch Node/);
  }
});
