/** A small, valid cluster of guarded objects. Every place that can hold free text holds `marker`. */
import { stringify } from 'yaml';

export function guardedObjects(marker = 'none') {
  const object = (apiVersion, kind, namespace, name, content) => ({
    apiVersion,
    kind,
    metadata: { name, ...(namespace && { namespace }), annotations: { note: marker } },
    ...content,
  });
  const configMap = (namespace, name, data) =>
    object('v1', 'ConfigMap', namespace, name, { data: { ...data, other: marker } });
  const pool = (name, spec) =>
    object('crd.projectcalico.org/v1', 'IPPool', undefined, name, { spec: { ...spec, other: marker } });
  return {
    cilium: ({ ipam = 'kubernetes', mode = 'tunnel', id = '0' } = {}) =>
      configMap('kube-system', 'cilium-config', {
        ipam,
        'routing-mode': mode,
        'enable-ipv6': 'false',
        'enable-ipv4-masquerade': 'false',
        'cluster-name': 'east',
        'cluster-id': id,
      }),
    flannel: ({ Network = '10.244.0.0/16', Type = 'vxlan', VNI = 1 } = {}) =>
      configMap('default', 'kube-flannel-cfg', {
        'net-conf.json': JSON.stringify({ Network, Backend: { Type, VNI, PSK: marker }, Other: marker }, null, 2),
      }),
    kubeadm: ({ serviceSubnet = '10.96.0.0/12', podSubnet = '10.244.0.0/16', dnsDomain = 'cluster.local' } = {}) =>
      configMap('kube-system', 'kubeadm-config', {
        ClusterConfiguration: `# ${marker}\n${stringify({
          apiVersion: 'kubeadm.k8s.io/v1beta4',
          kind: 'ClusterConfiguration',
          networking: { serviceSubnet, podSubnet, dnsDomain },
          controllerManager: { extraArgs: [{ name: 'cloud-config', value: marker }] },
          etcd: { other: marker },
        })}`,
      }),
    pool: ({ name = 'pods', cidr = '10.244.0.0/17', blockSize = 26, vxlanMode = 'Never', disabled = false } = {}) =>
      pool(name, { cidr, blockSize, vxlanMode, disabled }),
    lan: ({ addresses = ['198.51.100.0/28'] } = {}) =>
      object('metallb.io/v1beta1', 'IPAddressPool', 'default', 'lan', { spec: { addresses, other: marker } }),
    attachment: ({ range = '192.0.2.0/24', text = undefined } = {}) =>
      object('k8s.cni.cncf.io/v1', 'NetworkAttachmentDefinition', 'default', 'storage', {
        spec: { config: text ?? cniConfig(marker, range) },
      }),
  };
}

export const cniConfig = (marker, range = '192.0.2.0/24') =>
  JSON.stringify({
    cniVersion: '0.3.1',
    plugins: [{ type: 'macvlan', other: marker, ipam: { type: 'whereabouts', range, etcd_pass: marker } }],
  });

/** By object, the values that an edit may give its fields: harmless, disruptive, unsafe and invalid ones. */
export const EDITS = {
  cilium: { ipam: ['kubernetes', 'crd', 'nonsense'], mode: ['tunnel', 'native'], id: ['0', '7', 'seven'] },
  flannel: { Network: ['10.244.0.0/16', '10.9.0.0/16', '10.244.0.0/15'], Type: ['vxlan', 'host-gw'], VNI: [1, 2] },
  kubeadm: {
    serviceSubnet: ['10.96.0.0/12', '10.112.0.0/12'],
    podSubnet: ['10.244.0.0/16', '10.240.0.0/12', '10.8.0.0/16'],
    dnsDomain: ['cluster.local', 'plant.example', 'No Name'],
  },
  pool: { cidr: ['10.244.0.0/17', '10.244.128.0/17'], blockSize: [26, 24, 5], vxlanMode: ['Never', 'Always'] },
  lan: {
    addresses: [['198.51.100.0/28'], ['198.51.100.0/27'], ['198.51.100.0/29'], ['198.51.100.0/28', '198.51.100.8/29']],
  },
  attachment: { range: ['192.0.2.0/24', '192.0.2.0/25', 'everything'] },
};
