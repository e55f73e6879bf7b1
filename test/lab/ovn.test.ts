/** OVN-Kubernetes and Multus on two nodes, from images that you supply. See docs/lab.md. */
import { CONFIG_MAP } from '../../src/kube/objects.js';
import { editNetwork, installNetrule, NETWORK, networkSettled, poolsOf } from '../../tools/lab/netrule.js';
import { PodNetwork, probePods, startProbes } from '../../tools/lab/probes.js';
import { labTests } from './support.js';

const OVN = 'openshift-ovn-kubernetes';
const IMAGES = Object.entries(process.env).filter(([name]) => /^(OVN|MULTUS|\w*CNI\w*)_IMAGE$/.test(name));
const NEEDED = ['NETRULE_LAB_IMAGES', 'OVN_IMAGE', 'MULTUS_IMAGE'];

/** The kernel may have no Open vSwitch, so it runs in user space, where checksums must be filled in before they reach it. */
const startSwitch = (node) =>
  node.run(`
    mkdir -p /dev/net /run/systemd && touch /dev/net/tun
    /usr/share/openvswitch/scripts/ovs-ctl start --system-id=${node.name} --no-ovs-vswitchd
    ovs-vswitchd --detach --pidfile --log-file
    ovs-vsctl set open . external_ids:ovn-bridge-datapath-type=netdev
    ovs-vsctl --may-exist add-br br-ex -- set bridge br-ex datapath_type=netdev external_ids:bridge-uplink=eth0 \\
      other-config:hwaddr="$(cat /sys/class/net/eth0/address)" -- --may-exist add-port br-ex eth0
    ethtool --offload eth0 tx off
    gateway=$(ip route show default | cut -d ' ' -f 3)
    ip address flush dev eth0
    ip address add ${node.addresses[4]}/24 dev br-ex && ip link set br-ex up && ip route add default via "$gateway"`);

const test = await labTests({
  skip: NEEDED.every((name) => process.env[name]) ? undefined : `it needs ${NEEDED.join(', ')}`,
  nodes: 2,
  families: [4],
  nodePackages: ['openvswitch-switch', 'ethtool'],
  async prepareNode(node) {
    await startSwitch(node);
    await node.startService('systemd-socket', ['socat', 'UNIX-LISTEN:/run/systemd/private,fork', '/dev/null']);
  },
  async setUp(lab) {
    await installNetrule(lab, { packs: [], env: Object.fromEntries(IMAGES) });
    const { name, ...kind } = NETWORK;
    await lab.apply(
      {
        ...CONFIG_MAP,
        metadata: { namespace: 'openshift-network-operator', name: 'udp-aggregation-config' },
        data: { 'disable-udp-aggregation': 'true' },
      },
      { ...kind, metadata: { name }, spec: { ...poolsOf([4]), defaultNetwork: { type: 'OVNKubernetes' } } },
    );
    await networkSettled(lab);
    await lab.nodesReady();
    for (const pod of await startProbes(lab))
      await (await PodNetwork.of(lab, pod)).run('ethtool --offload eth0 tx off');
  },
});

test('pods on two nodes reach each other at the full MTU, with UDP aggregation off', async (t, lab) => {
  const { data } = await lab.admin.get({ ...CONFIG_MAP, namespace: OVN, name: 'ovnkube-config' });
  t.regex(data['ovnkube.conf'], /enable-udp-aggregation=false/);
  const [from, to] = await probePods(lab);
  const network = await PodNetwork.of(lab, from);
  t.true(await lab.until('an answer', async () => network.reaches(to, 4, await network.interfaceMtu())));
});

test('each node keeps its own entry in an EgressQoS’s status', async (t, lab) => {
  const ref = { apiVersion: 'k8s.ovn.org/v1', kind: 'EgressQoS', namespace: 'default', name: 'default' };
  const { apiVersion, kind, ...metadata } = ref;
  await lab.apply({ apiVersion, kind, metadata, spec: { egress: [{ dscp: 46 }] } });
  const types = await lab.until('two entries', async () => {
    const { conditions = [] } = (await lab.admin.get(ref)).status ?? {};
    return conditions.length === 2 && conditions.map(({ type }) => type).sort();
  });
  t.deepEqual(types, ['Ready-In-Zone-node-1', 'Ready-In-Zone-node-2']);
});

test('Multus does not exit while ovnkube-node rolls', async (t, lab) => {
  const restarts = async () =>
    (await lab.pods('openshift-multus', 'app=multus')).map(({ status }) => status.containerStatuses[0].restartCount);
  const before = await restarts();
  await editNetwork(lab, { logLevel: 'Debug' });
  await networkSettled(lab);
  t.deepEqual(await restarts(), before);
});
