/** A running OVN cluster. The tests share it, so each brings about what it needs and reads the values that others move. */
import anyTest from 'ava';
import { LOG_NAME, readLog } from '../../src/operator/changes/change-log.js';
import { previewChanges } from '../../src/operator/manage/dry-run.js';
import { installationOf } from '../../src/operator/runtime/installation.js';
import { evaluate, loadRules, render } from '../../src/index.js';
import { READ_ONLY } from '../../src/kube/client.js';
import { refOf } from '../../src/kube/objects.js';
import { answerProbe } from '../../tools/local-cluster.js';
import { createNamespace } from '../support/cluster.js';
import { eventually } from '../support/eventually.js';
import { configMap, NETWORK, NETWORK_CONFIG, OVN_CONFIG, OVN_NODE, RECORD, startCluster } from '../support/operator.js';

const test = anyTest.serial;
const PROBER = { apiVersion: 'batch/v1', kind: 'Job', namespace: 'openshift-network-operator', name: 'mtu-prober' };
const POOLS = { clusterNetwork: [{ cidr: '10.128.0.0/14', hostPrefix: 23 }], serviceNetwork: ['172.30.0.0/16'] };

let cluster, admin, operator;
test.before(async () => {
  cluster = await startCluster({ hostMTU: 9000, audit: true });
  ({ admin } = cluster);
  await cluster.kubectl(['apply', '-f', 'manifests/samples/network.yaml']);
  operator = await cluster.startOperator();
  await healthy();
});
test.after.always(() => cluster?.stop());

const editOvn = (ovnKubernetesConfig, more = {}) =>
  cluster.edit(NETWORK, { defaultNetwork: { ovnKubernetesConfig }, ...more });
const appliedOvn = async () => (await cluster.applied()).defaultNetwork.ovnKubernetesConfig;
const conf = async () => (await admin.get(OVN_CONFIG)).data['ovnkube.conf'];
const confShows = (pattern) => eventually(async () => pattern.test(await conf()));
const healthy = () => cluster.condition(NETWORK, 'Degraded', 'False');

/** Has an edit of the port refused, until the test ends. */
async function refuseAnEdit(t, more = {}) {
  t.teardown(() => editOvn({ genevePort: null }));
  await editOvn({ genevePort: 7001, ...more });
  return cluster.condition(NETWORK, 'Degraded', 'True');
}

async function addNetworkConfig() {
  const { name, ...kind } = NETWORK_CONFIG;
  if (await admin.get(NETWORK_CONFIG)) return;
  await admin.create({ ...kind, metadata: { name }, spec: { ...POOLS, networkType: 'OVNKubernetes' } });
  await eventually(async () => (await admin.get(NETWORK_CONFIG)).status?.networkType);
}

async function passes() {
  const { values } = await operator.metrics.reconciles.get();
  return values.filter(({ labels }) => labels.controller === 'network').reduce((sum, { value }) => sum + value, 0);
}

/** Provokes passes that have nothing to do, and waits for them. */
async function idlePasses() {
  for (let round = 0; round < 3; round++) {
    const before = await passes();
    await cluster.kubectl(['annotate', '--overwrite', '-n', RECORD.namespace, 'configmap/mtu', `poke=${before}`]);
    await eventually(async () => (await passes()) > before);
  }
}

test('a new cluster waits for the probe, then installs what render gives', async (t) => {
  const cluster = await startCluster({ hostMTU: false, audit: true });
  t.teardown(() => cluster.stop());
  const { admin } = cluster;
  await cluster.startOperator();
  await cluster.kubectl(['apply', '-f', 'manifests/samples/network.yaml']);
  const { reason } = await cluster.condition(NETWORK, 'Progressing', 'True', /mtu-prober/);
  t.is(reason, 'WaitingForMTUProbe');
  t.deepEqual((await cluster.exists(PROBER)).spec.template.spec.containers[0].args.slice(0, 1), ['probe-mtu']);
  t.is(await admin.get(RECORD), undefined);

  await answerProbe(cluster, 'many');
  t.is((await cluster.condition(NETWORK, 'Degraded', 'True', /576 to 65536/)).reason, 'MTUProbeFailed');
  await answerProbe(cluster, 9000);
  await cluster.gone(PROBER);
  await cluster.condition(NETWORK, 'Degraded', 'False');
  const config = await admin.get(NETWORK);
  const rules = await loadRules();
  for (const object of render(rules, evaluate(rules, { config, facts: { hostMTU: 9000 } }), {}))
    t.truthy(await cluster.exists(refOf(object)));
  t.is((await cluster.applied()).defaultNetwork.ovnKubernetesConfig.mtu, 8900);
  t.deepEqual(config.spec, { ...POOLS, defaultNetwork: { type: 'OVNKubernetes' } }, 'no default is written back');

  const written = cluster.writes().map(({ objectRef }) => objectRef.name);
  t.true(
    written.indexOf('applied-cluster') < written.indexOf('openshift-ovn-kubernetes'),
    'the record is written first',
  );
});

test('the MTU is carried when the hosts change', async (t) => {
  await answerProbe(cluster, 9100);
  await cluster.edit(NETWORK, { logLevel: 'Debug' });
  t.like(await cluster.applied(), { logLevel: 'Debug', defaultNetwork: { ovnKubernetesConfig: { mtu: 8900 } } });
});

test('a safe edit writes only what it changes', async (t) => {
  await idlePasses();
  const before = cluster.writes().length;
  await editOvn({ policyAuditConfig: { rateLimit: 77 } });
  t.regex(JSON.stringify(await admin.get(OVN_NODE)), /77/);
  // The change log is saved in its own time, and not in the pass.
  await eventually(async () => JSON.stringify((await readLog(admin, RECORD.namespace)).entries).includes('rateLimit'));
  const written = cluster
    .writes()
    .slice(before)
    .filter(({ requestURI }) => /fieldManager=(netrule$|netrule&|[^&]*operconfig)/.test(requestURI));
  t.deepEqual(
    written.map(({ objectRef }) => objectRef.name).filter((name) => name !== LOG_NAME),
    ['applied-cluster', 'netrule-state-network', 'ovnkube-node', 'netrule-history-network'],
  );
});

test('an idle pass and a restart write nothing', async (t) => {
  for (const name of ['ovn-cert', 'signer-cert']) await cluster.exists({ ...OVN_CONFIG, kind: 'Secret', name });
  await idlePasses();
  const before = cluster.writes().length;
  await idlePasses();
  operator = await cluster.startOperator();
  await idlePasses();
  t.deepEqual(
    cluster
      .writes()
      .slice(before)
      .map(({ requestURI }) => requestURI),
    [],
  );
});

test('an unsafe edit is refused whole, in the rule’s words', async (t) => {
  const before = await appliedOvn();
  const { reason, message } = await refuseAnEdit(t, { policyAuditConfig: { rateLimit: 78 } });
  t.is(reason, 'InvalidOperatorConfig');
  for (const part of ['ovn.overlay.genevePort', '6081', '7001', 'nodes on different ports cannot reach each other'])
    t.true(message.includes(part), part);
  t.deepEqual(await appliedOvn(), before);
  t.notRegex(await conf(), /7001/);
  await eventually(async () => (await cluster.kubectl(['get', 'events'])).includes('ovn.overlay.genevePort'));
  t.regex(await operator.metrics.registry.metrics(), /netrule_refusals_total\{rule="ovn.overlay.genevePort"\} 1\n/);
});

test('while Degraded, a deleted or edited object is repaired to the last applied config', async (t) => {
  const original = await conf();
  await refuseAnEdit(t);
  await admin.delete(OVN_CONFIG);
  await cluster.exists(OVN_CONFIG);
  t.is(await conf(), original);

  await admin.patch(OVN_CONFIG, { data: { 'ovnkube.conf': 'vandalized' } });
  await eventually(async () => (await conf()) === original);
  await admin.patch(OVN_NODE, { spec: { template: { spec: { nodeSelector: { nowhere: 'true' } } } } });
  await eventually(async () => !(await admin.get(OVN_NODE)).spec.template.spec.nodeSelector.nowhere);
  await admin.patch(OVN_NODE, { metadata: { labels: { 'netrule.io/managed': null } } });
  await eventually(async () => (await admin.get(OVN_NODE)).metadata.labels['netrule.io/managed']);
});

test('so is a removed `false`, and a repair that fails is told beside the refusal', async (t) => {
  await refuseAnEdit(t);
  const checker = {
    apiVersion: 'apps/v1',
    kind: 'DaemonSet',
    namespace: 'openshift-network-diagnostics',
    name: 'network-check-target',
  };
  const path = '/spec/template/spec/containers/0/securityContext/allowPrivilegeEscalation';
  const patch = JSON.stringify([{ op: 'remove', path }]);
  await cluster.kubectl(['patch', '-n', checker.namespace, `daemonset/${checker.name}`, '--type=json', '-p', patch]);
  const contextOf = async () => (await admin.get(checker)).spec.template.spec.containers[0].securityContext;
  await eventually(async () => (await contextOf()).allowPrivilegeEscalation === false);

  await admin.patch(OVN_CONFIG, { data: { 'ovnkube.conf': 'stuck' }, immutable: true });
  await eventually(async () => /NotEnforced.*ovnkube-config/.test(await cluster.kubectl(['get', 'events'])));
  t.is((await cluster.condition(NETWORK, 'Degraded', 'True')).reason, 'InvalidOperatorConfig');
  await admin.delete(OVN_CONFIG);
  await eventually(async () => (await admin.get(OVN_CONFIG))?.data['ovnkube.conf'].includes('6081'));
});

test('undoing the edit clears Degraded, and lets the rest through', async (t) => {
  await refuseAnEdit(t, { policyAuditConfig: { rateLimit: 79 } });
  await editOvn({ genevePort: null });
  await healthy();
  t.like(await appliedOvn(), { genevePort: 6081, policyAuditConfig: { rateLimit: 79 } });
});

test('deleting the record forces one change through, and keeps carried values', async (t) => {
  await answerProbe(cluster, 9100);
  await editOvn({ genevePort: 6082 });
  await cluster.condition(NETWORK, 'Degraded', 'True');
  await admin.delete(RECORD);
  await confShows(/encap-port="?6082/);
  await healthy();
  t.like(await appliedOvn(), { genevePort: 6082, mtu: 8900 });

  await editOvn({ genevePort: 6083 });
  await cluster.condition(NETWORK, 'Degraded', 'True', /genevePort/);
  await editOvn({ genevePort: 6082 });
  await healthy();
});

test('a corrupt record is reported, and forces nothing', async (t) => {
  const { data } = await admin.get(RECORD);
  const { genevePort } = await appliedOvn();
  for (const applied of ['{"clusterNetwork":', '[]', null, '{}', data.applied.replace('8900', '"big"')]) {
    await admin.patch(RECORD, { data: { applied } });
    t.is((await cluster.condition(NETWORK, 'Degraded', 'True', /record/)).reason, 'InvalidAppliedRecord');
    await editOvn({ genevePort: 7000 });
    await admin.delete(OVN_CONFIG);
    await confShows(new RegExp(`encap-port="?${genevePort}`));
    t.is((await admin.get(RECORD)).data?.applied ?? null, applied);
    await editOvn({ genevePort });
    await admin.patch(RECORD, { data });
    await healthy();
  }
});

test('state in a format from the future stops all change', async (t) => {
  const state = configMap('netrule-state-network');
  const { logLevel } = await cluster.applied();
  await admin.patch(state, { data: { format: '99' } });
  await cluster.edit(NETWORK, { logLevel: 'Trace' });
  await cluster.condition(NETWORK, 'Degraded', 'True', /format is "99"/);
  t.is((await cluster.applied()).logLevel, logLevel);
  await admin.patch(state, { data: { format: '1' } });
  await healthy();
});

test('a migration ends only after a fresh probe shows room', async (t) => {
  await answerProbe(cluster, 9100);
  await cluster.edit(NETWORK, { migration: { mtu: { network: { from: 8900, to: 9000 }, machine: { to: 9100 } } } });
  await confShows(/routable-mtu="?8900/);

  t.like(await cluster.condition(NETWORK, 'Upgradeable', 'False'), { reason: 'MigrationOpen' });

  await admin.patch(NETWORK, { spec: { migration: null } });
  await cluster.condition(NETWORK, 'Progressing', 'True', /is held, and waits for the provider to have rolled out/);
  await cluster.rollOutAll();
  await cluster.condition(NETWORK, 'Progressing', 'True', /again/);
  await cluster.exists(PROBER);
  t.truthy((await cluster.applied()).migration, 'the old measurement of 9100 is not enough');

  await answerProbe(cluster, 9000);
  await cluster.condition(NETWORK, 'Degraded', 'True', /cannot end yet/);
  t.regex(await conf(), /routable-mtu/);
  await answerProbe(cluster, 9100);
  await eventually(async () => !/routable-mtu/.test(await conf()));
  await cluster.gone(PROBER);
  t.is((await appliedOvn()).mtu, 9000);
});

test('an additional network without its namespace holds nothing up, and arrives with it', async (t) => {
  const definition = (namespace, name) => ({
    apiVersion: 'k8s.cni.cncf.io/v1',
    kind: 'NetworkAttachmentDefinition',
    namespace,
    name,
  });
  const additionalNetworks = [
    { name: 'early', namespace: 'later', type: 'SimpleMacvlan' },
    { name: 'fine', type: 'SimpleMacvlan' },
  ];
  await cluster.edit(NETWORK, { additionalNetworks });
  await cluster.exists(definition('default', 'fine'));
  await cluster.condition(NETWORK, 'Degraded', 'True', /later\/early/);
  await createNamespace(admin, 'later');
  await cluster.exists(definition('later', 'early'));
  await healthy();

  // Someone takes one of them for their own, so only the other is pruned.
  await cluster.stopOperator();
  await admin.patch(definition('default', 'fine'), { metadata: { ownerReferences: null } });
  await admin.patch(NETWORK, { spec: { additionalNetworks: null } });
  operator = await cluster.startOperator();
  await cluster.gone(definition('later', 'early'));
  t.truthy(await admin.get(definition('default', 'fine')));
});

test('a hand-made definition is not taken over by an additional network of the same name', async (t) => {
  const [apiVersion, kind] = ['k8s.cni.cncf.io/v1', 'NetworkAttachmentDefinition'];
  const mine = await admin.create({
    apiVersion,
    kind,
    metadata: { namespace: 'default', name: 'mine' },
    spec: { config: '{}' },
  });
  await cluster.edit(NETWORK, { additionalNetworks: [{ name: 'mine', type: 'SimpleMacvlan' }] });
  await cluster.condition(NETWORK, 'Degraded', 'True', /default\/mine: it already exists/);
  await cluster.edit(NETWORK, { additionalNetworks: null });
  await healthy();
  await idlePasses();
  t.deepEqual(await admin.get(refOf(mine)), mine);
});

test('a config too large to record is refused before anything is applied', async (t) => {
  const rawCNIConfig = JSON.stringify({ type: 'bridge', padding: 'x'.repeat(110_000) });
  await cluster.edit(NETWORK, {
    additionalNetworks: Array.from({ length: 10 }, (_, at) => ({ name: `n${at}`, type: 'Raw', rawCNIConfig })),
  });
  await cluster.condition(NETWORK, 'Degraded', 'True', /too large to record/);
  t.is((await cluster.applied()).additionalNetworks, undefined);
  await cluster.edit(NETWORK, { additionalNetworks: null });
  await healthy();
});

test('Network.config overwrites the pools, gets status, and is named in a refusal', async (t) => {
  await addNetworkConfig();
  const status = async () => (await admin.get(NETWORK_CONFIG)).status;
  t.like(await status(), { ...POOLS, networkType: 'OVNKubernetes', clusterNetworkMTU: (await appliedOvn()).mtu });

  const wider = [{ cidr: '10.128.0.0/13', hostPrefix: 23 }];
  await admin.patch(NETWORK, { spec: { clusterNetwork: wider } });
  await eventually(async () => (await admin.get(NETWORK)).spec.clusterNetwork[0].cidr === '10.128.0.0/14');
  t.deepEqual(
    (await cluster.applied()).clusterNetwork,
    POOLS.clusterNetwork,
    'a direct edit is undone, and never applied',
  );

  await cluster.edit(NETWORK_CONFIG, { serviceNetwork: ['172.31.0.0/16'] });
  await cluster.condition(NETWORK, 'Degraded', 'True', /^network.config cluster: .*serviceNetwork/);
  await cluster.edit(NETWORK_CONFIG, { serviceNetwork: ['10.128.0.0/16'] });
  t.is((await cluster.condition(NETWORK, 'Degraded', 'True', /overlap/)).reason, 'InvalidClusterConfig');
  const preview = await previewChanges(admin.with({ gate: READ_ONLY }), installationOf({}));
  t.false(preview.ok);
  t.regex(preview.text, /error +network.config cluster: .*overlap/);

  await cluster.rollOutAll();
  await cluster.edit(NETWORK_CONFIG, { ...POOLS, clusterNetwork: wider });
  await confShows(/10.128.0.0\/13/);
  await healthy();
  await idlePasses();
  t.deepEqual((await status()).clusterNetwork, POOLS.clusterNetwork, 'not announced before it has rolled out');
  await cluster.rollOutAll();
  await eventually(async () => (await status()).clusterNetwork[0].cidr === wider[0].cidr);
});

test('Unmanaged is respected, and never reset', async (t) => {
  await addNetworkConfig();
  await cluster.edit(NETWORK, { managementState: 'Unmanaged', serviceNetwork: ['172.29.0.0/16'] });
  await admin.delete(OVN_CONFIG);
  await idlePasses();
  t.is(await admin.get(OVN_CONFIG), undefined);
  t.like((await admin.get(NETWORK)).spec, { managementState: 'Unmanaged', serviceNetwork: POOLS.serviceNetwork });
  await cluster.edit(NETWORK, { managementState: 'Managed' });
  await cluster.exists(OVN_CONFIG);
});

test('Network.operator is made again from Network.config, and is judged against the old record', async (t) => {
  await addNetworkConfig();
  const { genevePort, mtu } = await appliedOvn();
  const { uid } = (await admin.get(NETWORK)).metadata;
  await admin.delete(NETWORK);
  const made = await eventually(async () => {
    const network = await admin.get(NETWORK);
    return network?.metadata.uid !== uid && network;
  });
  await eventually(async () => (await admin.get(RECORD)).metadata.ownerReferences[0].uid === made.metadata.uid);
  t.like(await appliedOvn(), { genevePort, mtu });
});

test('a record that is collected with its Network forces nothing, and can still be deleted to force', async (t) => {
  const { apiVersion, kind, spec } = await admin.get(NETWORK);
  const { genevePort, mtu } = await appliedOvn();
  await answerProbe(cluster, 9216);
  await cluster.stopOperator();
  // No garbage collector runs here, so the test does its part.
  for (const ref of [NETWORK, RECORD]) await admin.delete(ref);
  spec.defaultNetwork.ovnKubernetesConfig = { genevePort: 6090 };
  await admin.create({ apiVersion, kind, metadata: { name: 'cluster' }, spec });
  operator = await cluster.startOperator();
  await cluster.condition(NETWORK, 'Degraded', 'True', /genevePort/);
  t.like(await appliedOvn(), { genevePort, mtu });

  await admin.delete(RECORD);
  await confShows(/encap-port="?6090/);
  t.is((await appliedOvn()).mtu, mtu);
});
