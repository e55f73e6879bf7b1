/** Nodes with Open vSwitch in user space, since the kernel may have none, and OVN-Kubernetes on them. */
import { createReadStream } from 'node:fs';
import { CONFIG_MAP } from '../../src/kube/objects.js';
import { startProbes } from '../../tools/lab/probes.js';
import { ACCOUNT } from '../../tools/local-cluster.js';
import { runNetwork } from './operands.js';

export const OVN = 'openshift-ovn-kubernetes';

/** A node in a user namespace cannot turn it on. */
export const NO_UDP_AGGREGATION = {
  ...CONFIG_MAP,
  metadata: { namespace: ACCOUNT.namespace, name: 'udp-aggregation-config' },
  data: { 'disable-udp-aggregation': 'true' },
};

/** In user space, checksums must be filled in before a packet reaches the switch. This has every new pod do that. */
const RUNC = `#!/bin/sh
case " $* " in *" create "*)
  for pod in /run/netns/*; do nsenter --net="$pod" ethtool --offload eth0 tx off; done >/dev/null 2>&1
esac
exec /usr/sbin/runc "$@"`;

/** ovnkube waits until it has subscribed to systemd over D-Bus. This greets it, and gives both of its calls an empty reply. */
const SYSTEMD = String.raw`#!/bin/sh
printf 'REJECTED EXTERNAL\r\nOK 0\r\nAGREE_UNIX_FD\r\n'
for call in '\01' '\02'; do
  grep --quiet --null-data -e AddMatch -e Subscribe
  printf 'l\2\1\1\0\0\0\0%b\0\0\0\10\0\0\0\5\1u\0%b\0\0\0' "$call" "$call"
done
cat >/dev/null`;

async function prepareNode(node) {
  // In user space, the connection tracker of Debian 12's Open vSwitch aborts under the traffic agents' probes.
  const { OVS_ARCHIVE } = process.env;
  if (OVS_ARCHIVE) await node.run('tar --extract --directory=/', { stdin: createReadStream(OVS_ARCHIVE) });
  await node.run(`
    /usr/share/openvswitch/scripts/ovs-ctl start --system-id=${node.name} --no-ovs-vswitchd
    ovs-vswitchd --detach --pidfile --log-file
    ovs-vsctl set open . external_ids:ovn-bridge-datapath-type=netdev
    ovs-vsctl --may-exist add-br br-ex -- set bridge br-ex datapath_type=netdev external_ids:bridge-uplink=eth0 \\
      other-config:hwaddr="$(cat /sys/class/net/eth0/address)" -- --may-exist add-port br-ex eth0
    ethtool --offload eth0 tx off
    gateway=$(ip route show default | cut -d ' ' -f 3)
    ip address flush dev eth0
    ip address add ${node.addresses[4]}/24 dev br-ex && ip link set br-ex up && ip route add default via "$gateway"
    mkdir -p /run/systemd`);
  // It rereads its routes whenever a pod's link comes or goes. A cached flow that is checked meanwhile would drop packets.
  await node.run(['ovs-vsctl', 'set', 'open', '.', 'other_config:flow-limit=0']);
  // The switch reads the uplink through a socket that holds 90 packets. A burst from the API server must not fill it.
  await node.run(['sysctl', '--write', 'net.ipv4.tcp_rmem=4096 16384 16384']);
  await node.writeFile('/usr/local/sbin/runc', RUNC, '755');
  await node.writeFile('/usr/local/bin/systemd', SYSTEMD, '755');
  await node.startService('systemd', ['socat', 'UNIX-LISTEN:/run/systemd/private,fork', 'EXEC:systemd']);
}

/** The options of a lab with two such nodes. Call `isolateUplinks` once they run. */
export const SWITCHED_NODES = {
  nodes: 2,
  families: [4] as const,
  nodePackages: ['openvswitch-switch', 'ethtool'],
  prepareNode,
};

/** The switch reads only a copy of each packet. The node's kernel would answer the original, and reset pods' connections. */
export async function isolateUplinks(lab, nodes = lab.nodes) {
  await lab.controlPlane.run(['ethtool', '--offload', 'lan', 'tx', 'off']);
  const rules = `table inet uplink {
    chain copied { type filter hook prerouting priority -400; iifname eth0 drop; }
  }\n`;
  for (const node of nodes) {
    // In a lab that was kept, Debian 12's nft fails on the tables that OVN has made since.
    if (/NOARP/.test(await node.run('ip link show eth0'))) continue;
    await node.run('ip link set eth0 arp off');
    await node.run(['nft', '--file', '-'], { stdin: rules });
  }
}

/** A `setUp`: netrule, OVN-Kubernetes with more of `spec`, and a probe pod on each node. */
export async function ovnCluster(lab, spec = {}) {
  await isolateUplinks(lab);
  await runNetwork(lab, { defaultNetwork: { type: 'OVNKubernetes' }, ...spec }, NO_UDP_AGGREGATION);
  await startProbes(lab);
}

export async function setHostMtu(node, mtu) {
  await node.setMtu(mtu);
  await node.run(['ovs-vsctl', 'set', 'interface', 'br-ex', `mtu_request=${mtu}`]);
}
