/** A pod network that netrule does not run: a bridge on each of up to two nodes, host routes, and kube-proxy. */
import { hostAddresses } from '../../tools/lab/addresses.js';

export const cniConfig = (name, ...plugins) => JSON.stringify({ cniVersion: '0.4.0', name, plugins });
export const bridge = (name, subnet) => ({ type: 'bridge', bridge: name, ipam: { type: 'host-local', subnet } });

/** The addresses of the pods on node N. */
export const podRange = (number) => `10.128.${2 * number}.0/23`;

/** Options for `labTests`. */
export const THIRD_PARTY = {
  families: [4] as const,
  nodePackages: ['openvswitch-switch', 'ethtool', 'dnsmasq-base', 'bird2', 'network-manager', 'dbus'],
  async prepareNode(node) {
    const [own, other] = node.name === 'node-1' ? [1, 2] : [2, 1];
    await node.run(`cp /usr/lib/cni/{bridge,host-local,loopback} /opt/cni/bin
      ip route replace ${podRange(other)} via ${hostAddresses(10 + other)[4]}
      iptables -t nat -A POSTROUTING -s ${podRange(own)} ! -d ${podRange(other)} -o eth0 -j MASQUERADE`);
    const plugin = { ...bridge('cni0', podRange(own)), isDefaultGateway: true };
    await node.writeFile('/etc/cni/net.d/10-other.conflist', cniConfig('other', plugin));
    const kubeProxy = ['kube-proxy', '--kubeconfig=/lab/admin.kubeconfig', '--conntrack-max-per-core=0'];
    await node.startService('kube-proxy', kubeProxy);
  },
};

/** The Network.operator that goes with it. */
export const THIRD_PARTY_SPEC = {
  defaultNetwork: { type: 'Other' },
  deployKubeProxy: false,
  disableNetworkDiagnostics: true,
};
