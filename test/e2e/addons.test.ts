/** Addons and rule packs. The tests share a cluster, so each brings about what it needs. */
import { execFileSync } from 'node:child_process';
import anyTest from 'ava';
import omit from 'lodash/omit.js';
import { startFaultProxy } from '../support/fault-proxy.js';
import { ACCOUNT, NETRULE, spawnOperator } from '../../tools/local-cluster.js';
import { eventually } from '../support/eventually.js';
import {
  ADDONS,
  ADDONS_RECORD,
  configMap,
  daemonSet,
  NETWORK,
  NETWORK_CONFIG,
  startCluster,
} from '../support/operator.js';

const test = anyTest.serial;
const NAMESPACE = 'cluster-network-addons';
const MULTUS = daemonSet(NAMESPACE, 'multus');
const MULTUS_ROLE = { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole', name: 'multus' };
const LLDP = daemonSet('kube-system', 'lldp');
const TINY = daemonSet('kube-system', 'tiny');

let cluster, admin;
test.before(async () => {
  cluster = await startCluster({ audit: true });
  ({ admin } = cluster);
  await cluster.startOperator({ env: { OVS_CNI_IMAGE: 'registry.example/ovs:7' } });
  await cluster.kubectl(['apply', '-f', 'manifests/samples/addons.yaml']);
  await cluster.condition(ADDONS, 'Progressing', 'True', /bridge-marker/);
  await cluster.exists(daemonSet(NAMESPACE, 'ovs-cni-amd64'));
});
test.after.always(() => cluster?.stop());

const load = (folder) =>
  cluster.kubectl(
    ['apply', '--server-side', '--force-conflicts', '-f', '-'],
    execFileSync(process.execPath, [NETRULE, 'pack', folder]).toString(),
  );
const argsOf = async (ref) => (await cluster.exists(ref)).spec.template.spec.containers[0].args;
const range = async () => (await cluster.exists(configMap('kubemacpool-mac-range-config', NAMESPACE))).data;
const healthy = (ref = ADDONS) => cluster.condition(ref, 'Degraded', 'False');
const pullPolicy = async () => (await cluster.applied(ADDONS_RECORD)).imagePullPolicy;

async function runLldp(settings = {}) {
  await load('examples/lldp');
  await cluster.edit(ADDONS, { lldp: { vlan: 7, ...settings } });
  return cluster.exists(LLDP);
}

const TINY_SPEC = {
  networkType: 'Tiny',
  clusterNetwork: [{ cidr: '10.244.0.0/16' }],
  serviceNetwork: ['10.96.0.0/12'],
};

async function runTiny(status = {}) {
  await load('test/data/tiny-provider');
  const { name, ...kind } = NETWORK_CONFIG;
  if (!(await admin.get(NETWORK_CONFIG))) await admin.create({ ...kind, metadata: { name }, spec: TINY_SPEC, status });
  await cluster.exists(TINY);
  await cluster.gone(MULTUS);
  await eventually(async () => (await admin.get(NETWORK_CONFIG)).status.networkType);
  await Promise.all([healthy(NETWORK), healthy()]);
}

test('the addons install without Network, and become Available once their pods run', async (t) => {
  await cluster.condition(ADDONS, 'Progressing', 'True', /bridge-marker/);
  t.is((await cluster.condition(ADDONS, 'Available', 'False')).reason, 'Startup');
  t.is((await admin.get(ADDONS)).status.observedVersion, undefined);
  await cluster.rollOutAll();
  await cluster.kubectl(['wait', 'networkaddonsconfig', 'cluster', '--for', 'condition=Available', '--timeout=60s']);

  const { status } = await admin.get({ ...ADDONS, apiVersion: ADDONS.apiVersion.replace('v1', 'v1alpha1') });
  t.like(status, { operatorVersion: '1.0.0', targetVersion: '1.0.0', observedVersion: '1.0.0' });
  t.true(
    status.containers.some(
      ({ parentName, image }) => parentName === 'ovs-cni-amd64' && image === 'registry.example/ovs:7',
    ),
  );
  t.is((await admin.get(MULTUS)).spec.template.metadata.labels['app.kubernetes.io/managed-by'], 'cnao-operator');
});

test('the MAC range is drawn once, and survives a restart and a forced change', async (t) => {
  const drawn = await range();
  t.regex(drawn.RANGE_START, /^02:..:..:00:00:00$/);
  t.is(drawn.RANGE_END, drawn.RANGE_START.replace(/00:00:00$/, 'ff:ff:ff'));
  await cluster.startOperator();
  await cluster.edit(ADDONS, { imagePullPolicy: 'Always' });
  t.is(
    (await cluster.condition(ADDONS, 'Degraded', 'True', /imagePullPolicy/)).reason,
    'FailedToGetPreviousConfigSpec',
  );
  t.is((await cluster.condition(ADDONS, 'Available', 'False')).reason, 'Failing');
  await admin.delete(ADDONS_RECORD);
  await eventually(async () => (await admin.get(MULTUS)).spec.template.spec.containers[0].imagePullPolicy === 'Always');
  await healthy();
  t.deepEqual(await range(), drawn);
});

test('a value that is drawn while the config is refused is recorded, and so drawn only once', async (t) => {
  const imagePullPolicy = await pullPolicy();
  await cluster.stopOperator();
  const applied = JSON.stringify({ ...(await cluster.applied(ADDONS_RECORD)), kubeMacPool: {} });
  await admin.patch(ADDONS_RECORD, { data: { applied } });
  await cluster.edit(ADDONS, { imagePullPolicy: 'Never' });
  await cluster.startOperator();
  const drawn = await range();
  t.like(await cluster.applied(ADDONS_RECORD), {
    kubeMacPool: { rangeStart: drawn.RANGE_START },
    imagePullPolicy,
  });
  await cluster.edit(ADDONS, { imagePullPolicy });
  await healthy();
  t.deepEqual(await range(), drawn);
});

test('a removed addon goes, even if the operator dies halfway', async (t) => {
  await cluster.stopOperator();
  const proxy = await startFaultProxy(cluster);
  t.teardown(() => proxy.stop());
  let deletions = 0;
  proxy.intercept(({ method }) => (method === 'DELETE' && ++deletions > 1 ? { kind: 'stall' } : undefined));
  const doomed = spawnOperator(await cluster.kubeconfigFor({ serviceAccount: ACCOUNT, server: proxy.url }), {
    args: ['--lease-seconds=30'],
  });
  await cluster.edit(ADDONS, { linuxBridge: null });
  await eventually(() => deletions > 1);
  await doomed.stop('SIGKILL');
  const role = { ...MULTUS_ROLE, name: 'bridge-marker-cr' };
  t.truthy(await admin.get(role));
  t.is((await cluster.applied(ADDONS_RECORD)).linuxBridge, undefined);

  await cluster.kubectl(['delete', 'lease', '-n', ACCOUNT.namespace, '--all']);
  await cluster.startOperator();
  for (const ref of [role, daemonSet(NAMESPACE, 'bridge-marker'), daemonSet(NAMESPACE, 'kube-cni-linux-bridge-plugin')])
    await cluster.gone(ref);
});

test('a pack adds an addon to the running operator, and guards it', async (t) => {
  await runLldp({ description: 'a: "b"\n{c} ${{ d }}' });
  t.deepEqual(await argsOf(LLDP), ['--interval=30s', '--vlan=7']);
  t.is((await admin.get(LLDP)).spec.template.spec.containers[0].env[0].value, 'a: "b"\n{c} ${{ d }}');
  await cluster.edit(ADDONS, { lldp: { vlan: 8 } });
  await cluster.condition(ADDONS, 'Degraded', 'True', /addons.lldp.vlan.*the switches listen on one VLAN/);
  await cluster.edit(ADDONS, { lldp: { vlan: 7 } });
  await healthy();
});

test('a broken pack is reported with its line, and loses nothing', async (t) => {
  const pack = configMap('rules-lldp');
  const { uid } = (await runLldp()).metadata;
  const text = (await admin.get(pack)).data['rules--lldp.rule'];
  await admin.patch(pack, { data: { 'rules--lldp.rule': text.replace('freeze .vlan', 'freeze .vlna') } });
  await cluster.condition(ADDONS, 'Degraded', 'True', /rules-lldp:rules\/lldp.rule:27:.*vlna[^]*last good rules/);
  await eventually(async () => (await cluster.kubectl(['get', 'events'])).includes('lldp.rule:27'));
  await cluster.edit(ADDONS, { lldp: { vlan: 9 } });
  await cluster.condition(ADDONS, 'Degraded', 'True', /one VLAN/);
  await cluster.edit(ADDONS, { lldp: { vlan: 7, interval: '45s' } });
  await eventually(async () => (await argsOf(LLDP))[0] === '--interval=45s');

  await cluster.stopOperator();
  await cluster.edit(ADDONS, { lldp: { vlan: 9 }, ovs: null });
  await cluster.startOperator();
  await cluster.condition(ADDONS, 'Degraded', 'True', /changes are paused/);
  await admin.delete(pack);
  await cluster.condition(ADDONS, 'Degraded', 'True', /rules-lldp is missing[^]*changes are paused/);
  t.like(await admin.get(LLDP), { metadata: { uid } });
  t.like(await cluster.applied(ADDONS_RECORD), { lldp: { vlan: 7 }, ovs: {} });

  await load('examples/lldp');
  await cluster.condition(ADDONS, 'Degraded', 'True', /one VLAN/);
  await cluster.edit(ADDONS, { lldp: null });
  await cluster.gone(LLDP);
  await admin.delete(pack);
  await healthy();
});

test('deleting a pack that only guards says which rules are lifted', async (t) => {
  const pack = configMap('rules-site');
  const rule = 'ruleset site for NetworkAddonsConfig\nfreeze spec.linuxBridge because "our VMs use it"';
  const metadata = { name: pack.name, namespace: pack.namespace, labels: { 'netrule.io/rule-pack': 'true' } };
  await cluster.edit(ADDONS, { linuxBridge: {} });
  await cluster.exists(daemonSet(NAMESPACE, 'bridge-marker'));
  // A restart reads the pack before it judges anything.
  await admin.create({ apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { 'rules--site.rule': rule } });
  await cluster.startOperator();
  await cluster.edit(ADDONS, { linuxBridge: null });
  await cluster.condition(ADDONS, 'Degraded', 'True', /our VMs use it/);
  await cluster.edit(ADDONS, { linuxBridge: {} });
  await healthy();
  await admin.delete(pack);
  const lifted = async () =>
    (await admin.list({ apiVersion: 'v1', kind: 'Event' })).find(
      ({ reason, message }) => reason === 'RulesLifted' && message.includes('rules-site'),
    );
  t.regex((await eventually(lifted)).message, /rules-site was removed[^]*site\.linuxBridge/);
});

test('a refused edit prunes nothing, even if it drops an addon whose pack has gone', async (t) => {
  const imagePullPolicy = await pullPolicy();
  const { uid } = (await runLldp()).metadata;
  await cluster.stopOperator();
  await cluster.edit(ADDONS, { lldp: null, imagePullPolicy: 'Never' });
  await admin.delete(configMap('rules-lldp'));
  await cluster.startOperator();
  await cluster.condition(ADDONS, 'Degraded', 'True', /imagePullPolicy/);
  t.like(await admin.get(LLDP), { metadata: { uid } });
  await cluster.edit(ADDONS, { imagePullPolicy });
  await cluster.gone(LLDP);
});

test('a Network that is refused does not take Multus away', async (t) => {
  const { uid } = (await admin.get(MULTUS)).metadata;
  const { name, ...kind } = NETWORK;
  await admin.create({ ...kind, metadata: { name }, spec: { defaultNetwork: { type: 'OVNKubernetes' } } });
  await cluster.startOperator();
  await cluster.condition(NETWORK, 'Degraded', 'True', /clusterNetwork/);
  t.like(await admin.get(MULTUS), { metadata: { uid } });
  await admin.delete(NETWORK);
});

test('a pack adds a whole provider, and Network then takes Multus over', async (t) => {
  const published = { clusterNetwork: [{ cidr: '10.244.0.0/17' }], clusterNetworkMTU: 1440 };
  await runTiny(published);
  t.deepEqual(await argsOf(TINY), ['--port=8472', '--pool=10.244.0.0/16']);
  await cluster.exists(daemonSet('openshift-multus', 'multus'));
  await eventually(async () => (await admin.get(MULTUS_ROLE)).metadata.ownerReferences[0].kind === 'Network');
  t.deepEqual(omit((await admin.get(NETWORK_CONFIG)).status, 'conditions'), {
    ...published,
    networkType: 'Tiny',
    serviceNetwork: TINY_SPEC.serviceNetwork,
  });

  await cluster.edit(NETWORK, { defaultNetwork: { tinyConfig: { port: 1 } } });
  await cluster.condition(NETWORK, 'Degraded', 'True', /tiny.port/);
  await cluster.edit(NETWORK, { defaultNetwork: { tinyConfig: null } });
  await healthy(NETWORK);
});

test('the two resources do not fight: a restart writes none of their objects', async (t) => {
  await cluster.startOperator();
  await runTiny();
  const before = cluster.writes().length;
  await cluster.startOperator();
  t.deepEqual(
    cluster
      .writes()
      .slice(before)
      .map(({ requestURI }) => requestURI)
      .filter((uri) => uri.includes('force=true')),
    [],
  );
});

test('a provider whose pack is broken or missing is never pruned', async (t) => {
  await runTiny();
  const pack = configMap('rules-tiny-provider');
  const { uid } = (await admin.get(TINY)).metadata;
  await admin.patch(pack, { data: { 'templates--tiny--daemonset.yaml': 'kind: [' } });
  await cluster.condition(NETWORK, 'Degraded', 'True', /daemonset.yaml:1/);
  await admin.delete(pack);
  await cluster.condition(NETWORK, 'Degraded', 'True', /rules-tiny-provider is missing[^]*last good rules/);
  await cluster.startOperator();
  await cluster.condition(NETWORK, 'Degraded', 'True', /changes are paused/);
  t.is((await admin.get(TINY)).metadata.uid, uid);

  await cluster.stopOperator();
  await admin.delete(NETWORK);
  await cluster.startOperator();
  t.is(await admin.get(NETWORK), undefined, 'nor is Network recreated without it');
  t.is((await cluster.applied()).defaultNetwork.tinyConfig.port, 8472);

  // A provider can only be removed by force.
  await load('test/data/tiny-provider');
  await cluster.edit(NETWORK_CONFIG, { networkType: 'Other' });
  await cluster.condition(NETWORK, 'Degraded', 'True', /network.config cluster: .*networkType/);
  await admin.delete(configMap('applied-cluster'));
  await cluster.gone(TINY);
});
