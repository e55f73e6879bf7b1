import { network, under, type Variant } from './configs.js';

const MACVLAN = {
  name: 'storage',
  type: 'SimpleMacvlan',
  simpleMacvlanConfig: { ipamConfig: { staticIPAMConfig: { addresses: [{}], routes: [{}] } } },
};

export const MULTUS: Variant[] = [
  {
    name: 'a static macvlan network',
    base: network('OVNKubernetes', { additionalNetworks: [MACVLAN] }),
    options: under('additionalNetworks[0].simpleMacvlanConfig', {
      master: 'ens4',
      mode: 'VEPA',
      mtu: 9000,
      'ipamConfig.type': 'Static',
      ...under('ipamConfig.staticIPAMConfig', {
        ...under('addresses[0]', { address: '192.0.2.7/24', gateway: '192.0.2.1' }),
        ...under('routes[0]', { destination: '203.0.113.0/24', gateway: '192.0.2.2' }),
        ...under('dns', { nameservers: ['192.0.2.53'], domain: 'lab.example', search: ['example'] }),
      }),
    }),
    otherwise: under('additionalNetworks[0].simpleMacvlanConfig.ipamConfig', {
      type: 'DHCP',
      'staticIPAMConfig.addresses[0].address': '192.0.2.8/24',
      'staticIPAMConfig.routes[0].destination': '0.0.0.0/0',
    }),
  },
  {
    name: 'networks with whereabouts and DHCP',
    base: network('OVNKubernetes', { additionalNetworks: [{}, { name: 'leased', type: 'SimpleMacvlan' }] }),
    options: under('additionalNetworks[0]', {
      name: 'pooled',
      namespace: 'kube-public',
      type: 'Raw',
      rawCNIConfig: '{"type": "ipvlan", "ipam": {"type": "whereabouts", "range": "192.0.2.0/24"}}',
    }),
    otherwise: under('additionalNetworks[0]', { name: 'other', type: 'SimpleMacvlan', rawCNIConfig: '{}' }),
  },
];
