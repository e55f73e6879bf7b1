import { PROXY_ARGUMENTS } from '../proxy-arguments.js';
import { configOf, DUAL_STACK, network, OPENSHIFT, OVN, SDN, under, type Variant } from './configs.js';

const MIGRATION = { migration: { mtu: { network: { from: 1300, to: 1350 }, machine: { to: 9000 } } } };
const MIGRATION_OPTIONS = under('migration.mtu.network', { from: 1400, to: 8000 });
const FRR = { additionalRoutingCapabilities: { providers: ['FRR'] } };
const NO_OVERLAY = {
  routeAdvertisements: 'Enabled',
  transport: 'NoOverlay',
  noOverlayConfig: { outboundSNAT: 'Enabled', routing: 'Unmanaged' },
  bgpManagedConfig: { bgpTopology: 'FullMesh' },
};

export const PROVIDERS: Variant[] = [
  { name: 'OVN', base: network('OVNKubernetes') },
  { name: 'OVN on OpenShift', base: network('OVNKubernetes'), facts: OPENSHIFT },
  {
    name: 'OVN with every option',
    base: network('OVNKubernetes', DUAL_STACK),
    options: {
      logLevel: 'Debug',
      useMultiNetworkPolicy: true,
      'clusterNetwork[0].cidr': '10.128.0.0/13',
      'clusterNetwork[0].hostPrefix': 24,
      'serviceNetwork[0]': '172.31.0.0/16',
      ...under('exportNetworkFlows', {
        'netFlow.collectors': ['192.0.2.1:2055', '192.0.2.2:2055'],
        'sFlow.collectors': ['192.0.2.3:6343'],
        'ipfix.collectors': ['192.0.2.4:4739'],
      }),
      ...under(OVN, {
        mtu: 1300,
        genevePort: 6082,
        'ipv4.internalJoinSubnet': '100.65.0.0/16',
        'ipv6.internalJoinSubnet': 'fd99::/64',
        'ipv4.internalTransitSwitchSubnet': '100.89.0.0/16',
        'ipv6.internalTransitSwitchSubnet': 'fd96::/64',
        'gatewayConfig.routingViaHost': true,
        'gatewayConfig.ipForwarding': 'Global',
        'gatewayConfig.ipv4.internalMasqueradeSubnet': '169.254.128.0/18',
        'gatewayConfig.ipv6.internalMasqueradeSubnet': 'fd70::/112',
        'egressIPConfig.reachabilityTotalTimeoutSeconds': 0,
        'policyAuditConfig.rateLimit': 30,
        'policyAuditConfig.maxFileSize': 10,
        'policyAuditConfig.maxLogFiles': 2,
        'policyAuditConfig.destination': 'udp:192.0.2.5:514',
        'policyAuditConfig.syslogFacility': 'local3',
      }),
    },
  },
  {
    name: 'OVN with a hybrid overlay',
    base: configOf({
      base: network('OVNKubernetes'),
      options: under(OVN, { 'hybridOverlayConfig.hybridClusterNetwork': [{ cidr: '10.200.0.0/16' }] }),
    }),
    options: under(`${OVN}.hybridOverlayConfig`, {
      'hybridClusterNetwork[0].cidr': '10.201.0.0/16',
      hybridOverlayVXLANPort: 9789,
    }),
  },
  {
    name: 'OVN with the older subnet names, on one node',
    base: network('OVNKubernetes', DUAL_STACK),
    options: under(OVN, { v4InternalSubnet: '100.66.0.0/16', v6InternalSubnet: 'fd9a::/64' }),
    facts: { controlPlane: { nodes: 1, label: 'node-role.kubernetes.io/control-plane' } },
  },
  {
    name: 'OVN without Multus or diagnostics',
    base: network('OVNKubernetes'),
    options: { disableMultiNetwork: true, disableNetworkDiagnostics: true },
  },
  { name: 'OVN in an MTU migration', base: network('OVNKubernetes', MIGRATION), options: MIGRATION_OPTIONS },
  {
    name: 'OVN with IPsec',
    base: network('OVNKubernetes', {
      defaultNetwork: { type: 'OVNKubernetes', ovnKubernetesConfig: { ipsecConfig: {} } },
    }),
    options: under(OVN, { 'ipsecConfig.full.encapsulation': 'Always' }),
  },
  ...['Full', 'External'].map((mode) => ({
    name: `OVN with ${mode} IPsec on OpenShift`,
    base: network('OVNKubernetes'),
    options: under(OVN, { 'ipsecConfig.mode': mode }),
    facts: OPENSHIFT,
  })),
  {
    name: 'OVN in an upgrade',
    base: network('OVNKubernetes'),
    facts: {
      workloads: {
        'DaemonSet.apps openshift-ovn-kubernetes/ovnkube-node': {
          annotations: { 'release.openshift.io/version': '0.0.0-old' },
          ...{ rolledOut: true, hung: false, desired: 3, updated: 3, available: 3 },
        },
      },
    },
  },
  {
    name: 'OVN with route advertisements, on OpenShift',
    base: network('OVNKubernetes', FRR),
    options: under(OVN, { routeAdvertisements: 'Enabled' }),
    facts: OPENSHIFT,
  },
  {
    name: 'OVN without an overlay',
    base: configOf({ base: network('OVNKubernetes', FRR), options: under(OVN, NO_OVERLAY) }),
    options: under(OVN, {
      'noOverlayConfig.outboundSNAT': 'Disabled',
      'noOverlayConfig.routing': 'Managed',
      'bgpManagedConfig.asNumber': 65000,
    }),
  },
  {
    name: 'FRR beside a third-party plugin',
    base: network('Calico'),
    options: { 'additionalRoutingCapabilities.providers': ['FRR'] },
  },
  { name: 'SDN', base: network('OpenShiftSDN') },
  {
    name: 'SDN with every option, on OpenShift',
    base: network('OpenShiftSDN'),
    options: {
      logLevel: 'Trace',
      'kubeProxyConfig.iptablesSyncPeriod': '1m',
      ...under(SDN, { mode: 'Multitenant', vxlanPort: 4790, mtu: 1400, enableUnidling: false }),
    },
    facts: OPENSHIFT,
  },
  { name: 'SDN in an MTU migration', base: network('OpenShiftSDN', MIGRATION), options: MIGRATION_OPTIONS },
  {
    name: 'SDN beside kube-proxy',
    base: network('OpenShiftSDN', {
      defaultNetwork: { type: 'OpenShiftSDN', openshiftSDNConfig: { enableUnidling: false } },
    }),
    options: { deployKubeProxy: true },
  },
  {
    name: 'a third-party plugin',
    base: network('OVNKubernetes'),
    options: {
      'defaultNetwork.type': 'Calico',
      logLevel: 'TraceAll',
      'kubeProxyConfig.bindAddress': '192.0.2.8',
      'kubeProxyConfig.iptablesSyncPeriod': '45s',
    },
    otherwise: { 'defaultNetwork.type': 'OpenShiftSDN' },
  },
  {
    name: 'kube-proxy with every argument, on OpenShift',
    base: network('Calico'),
    options: Object.fromEntries(
      Object.entries(PROXY_ARGUMENTS).map(([name, value]) => [`kubeProxyConfig.proxyArguments["${name}"]`, [value]]),
    ),
    facts: OPENSHIFT,
  },
];
