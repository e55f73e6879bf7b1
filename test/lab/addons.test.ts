/** The addons that wire pods, on a node with no Network.operator, from images that you supply. */
import { CONFIG_MAP } from '../../src/kube/objects.js';
import { replaceOperator } from '../../tools/lab/netrule.js';
import { NODE } from '../../tools/lab/pods.js';
import { routeToServices } from '../../tools/lab/services.js';
import { ADDONS, ADDONS_NAMESPACE, addonsSettled, createAddons } from './addons.js';
import { attachedPod, installWithImages, unlessGiven } from './operands.js';
import { labTests } from './support.js';
import { bridge, cniConfig, THIRD_PARTY } from './third-party.js';

const SPEC = { multus: {}, linuxBridge: {}, kubeMacPool: {}, ovs: {}, macvtap: { devicePluginConfig: 'uplinks' } };
const WORKLOADS = [
  ...['multus', 'multus-config-keeper', 'kube-cni-linux-bridge-plugin', 'bridge-marker', 'ovs-cni-amd64'],
  ...['kubemacpool-mac-controller-manager', 'kubemacpool-cert-manager', 'macvtap-cni'],
];
const RESOURCES = {
  linux: 'bridge.network.kubevirt.io/br1',
  ovs: 'ovs-cni.network.kubevirt.io/br2',
  tap: 'macvtap.network.kubevirt.io/uplink',
};
const PLUGINS = {
  linux: { ...bridge('br1', '192.0.2.0/24'), type: 'cnv-bridge' },
  ovs: { ...bridge('br2', '198.51.100.0/24'), type: 'ovs' },
  tap: { type: 'macvtap' },
};

const definition = (name) => ({
  apiVersion: 'k8s.cni.cncf.io/v1',
  kind: 'NetworkAttachmentDefinition',
  metadata: { namespace: 'default', name, annotations: { 'k8s.v1.cni.cncf.io/resourceName': RESOURCES[name] } },
  spec: { config: cniConfig(name, PLUGINS[name]) },
});

const test = await labTests({
  ...THIRD_PARTY,
  skip: unlessGiven(
    ...['MULTUS', 'LINUX_BRIDGE', 'LINUX_BRIDGE_MARKER', 'KUBEMACPOOL', 'OVS_CNI', 'MACVTAP_CNI'].map(
      (name) => `${name}_IMAGE`,
    ),
  ),
  nodes: 1,
  async setUp(lab) {
    // A user namespace gets no device for a new macvtap link. The plugin needs one whose owner it may change.
    await lab.node('node-1').run(`
      for index in {1..300}; do ln -sf pts/ptmx /dev/tap$index; done
      ip link show br1 || ip link add br1 up type bridge
      /usr/share/openvswitch/scripts/ovs-ctl start --system-id=node-1 --no-ovs-vswitchd
      pgrep ovs-vswitchd || ovs-vswitchd --detach --pidfile --log-file
      ovs-vsctl --may-exist add-br br2 -- set bridge br2 datapath_type=netdev`);
    await routeToServices(lab);
    await installWithImages(lab);
    const data = { DP_MACVTAP_CONF: JSON.stringify([{ name: 'uplink', lowerDevice: 'eth0', capacity: 5 }]) };
    await lab.apply(
      { apiVersion: 'v1', kind: 'Namespace', metadata: { name: ADDONS_NAMESPACE } },
      { ...CONFIG_MAP, metadata: { namespace: ADDONS_NAMESPACE, name: 'uplinks' }, data },
    );
    await createAddons(lab, SPEC);
    await addonsSettled(lab, WORKLOADS);
    await lab.apply(...Object.keys(PLUGINS).map(definition));
  },
});

/** Two pods on a network. They are scheduled only once the node offers its resource. */
const pairOn = (t, lab, network) =>
  Promise.all(
    [1, 2].map((each) => attachedPod(t, lab, `${network}-${each}`, network, { resource: RESOURCES[network] })),
  );

test('linuxBridge: the marker reports a bridge, and two pods talk over it', async (t, lab) => {
  const [from, to] = await pairOn(t, lab, 'linux');
  t.is((await lab.admin.get({ ...NODE, name: 'node-1' })).status.capacity[RESOURCES.linux], '1k');
  t.regex(to.address, /^192\.0\.2\./);
  t.is(await from.ask(to.address), 'node-1\n');
});

test('ovs: the marker reports a bridge, and two pods talk over it', async (t, lab) => {
  const [from, to] = await pairOn(t, lab, 'ovs');
  // In user space, Open vSwitch does not fill in checksums.
  for (const { network } of [from, to]) await network.run(['ethtool', '--offload', 'net1', 'tx', 'off']);
  t.regex(to.address, /^198\.51\.100\./);
  t.is(await from.ask(to.address), 'node-1\n');
});

test('macvtap: two pods get a link each on the uplink, and talk over them', async (t, lab) => {
  const pods = await pairOn(t, lab, 'tap');
  for (const [index, { network }] of pods.entries()) {
    t.regex(await network.run(['ip', '-details', 'link', 'show', 'net1']), /macvtap mode bridge/);
    await network.run(['ip', 'address', 'add', `203.0.113.${index + 1}/24`, 'dev', 'net1']);
  }
  t.is(await pods[0].ask('203.0.113.2'), 'node-1\n');
});

/** KubeMacPool reads the annotation in JSON only. Its webhook refuses pods until the node's proxy leads to the manager. */
function pooledPod(t, lab, name) {
  const networks = JSON.stringify([{ namespace: 'default', name: 'linux' }]);
  return lab.until(name, () => attachedPod(t, lab, name, networks, { namespace: 'pooled' }));
}

test('kubeMacPool: pods get addresses from the drawn range, also after it and the operator restart', async (t, lab) => {
  const labels = { 'mutatepods.kubemacpool.io': 'allocate' };
  await lab.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'pooled', labels } });
  const range = async () =>
    (await lab.admin.get({ ...CONFIG_MAP, namespace: ADDONS_NAMESPACE, name: 'kubemacpool-mac-range-config' })).data;
  const drawn = await range();
  const before = await pooledPod(t, lab, 'before');

  await replaceOperator(lab);
  await lab.kubectl(['delete', 'configmap', `--namespace=${ADDONS_NAMESPACE}`, 'kubemacpool-mac-range-config']);
  t.deepEqual(await lab.until('the range to be written again', range), drawn);
  await lab.kubectl(['delete', 'pods', `--namespace=${ADDONS_NAMESPACE}`, '--selector=app=kubemacpool']);
  const after = await pooledPod(t, lab, 'after');

  for (const { mac } of [before, after]) t.is(mac.slice(0, 8), drawn.RANGE_START.slice(0, 8).toLowerCase());
  t.not(after.mac, before.mac);
  t.is(await after.ask(before.address), 'node-1\n');
});

test('removing the addons leaves no pod, webhook or Multus config, and pods still start', async (t, lab) => {
  const node = lab.node('node-1');
  await lab.admin.patch(ADDONS, { spec: Object.fromEntries(Object.keys(SPEC).map((addon) => [addon, null])) });
  await addonsSettled(lab, []);
  await lab.until('their pods to go', async () => (await lab.pods(ADDONS_NAMESPACE)).length === 0);
  t.is(await lab.kubectl(['get', 'mutatingwebhookconfigurations', '--output=name']), '');
  t.notRegex(await lab.kubectl(['get', 'clusterroles,clusterrolebindings', '--output=name']), /multus|marker|macpool/);
  t.is(await node.run('ls --almost-all /etc/cni/net.d | grep -v multus.d'), '10-other.conflist\n');
  const { network } = await attachedPod(t, lab, 'plain', undefined, { namespace: 'pooled' });
  t.is(await network.interfaceMtu(), 1500);
});

test('kubeMacPool can be added again with another range, beside the certificates that it left', async (t, lab) => {
  const kubeMacPool = { rangeStart: '06:00:00:00:00:00', rangeEnd: '06:00:00:00:00:ff' };
  await lab.admin.patch(ADDONS, { spec: { ...SPEC, kubeMacPool } });
  await addonsSettled(lab, WORKLOADS);
  t.regex((await pooledPod(t, lab, 'again')).mac, /^06:00:00:00:00:/);
});
