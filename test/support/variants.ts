/** The configs on which every operand is tested: each provider and addon, and each option that changes its objects. */
import { evaluate, loadRules, render, type Manifest } from '../../src/index.js';
import { parsePath, setPath, type Json, type JsonObject } from '../../src/values/json.js';
import { PROXY_ARGUMENTS } from './proxy-arguments.js';

export interface Variant {
  name: string;
  /** A whole resource, accepted as it is. */
  base: JsonObject;
  /**
   * Values by their path below `spec`, which are all set on `base`. Each must change the rendered objects: the tests
   * take it away, or put `otherwise`'s value in its place, and compare. Every field that is acted on needs an entry.
   */
  options?: Record<string, Json>;
  otherwise?: Record<string, Json>;
  facts?: JsonObject;
  /** Labels that the nodes need for its pods to be scheduled. */
  nodeLabels?: Record<string, string>;
}

export const rules = await loadRules();

export const OPENSHIFT = {
  openshift: true,
  apis: ['monitoring.coreos.com/v1', 'security.openshift.io/v1', 'machineconfiguration.openshift.io/v1'],
  controlPlane: { nodes: 3, label: 'node-role.kubernetes.io/master' },
};

/** OpenShift has no default images, so each variable names one. */
export const IMAGES = Object.fromEntries(
  rules.program.resources.flatMap(({ images }) =>
    images.map(({ name }) => [name, `registry.example/${name.toLowerCase()}:1`]),
  ),
);

export const network = (type: string, spec: JsonObject = {}): JsonObject => ({
  apiVersion: 'operator.openshift.io/v1',
  kind: 'Network',
  metadata: { name: 'cluster' },
  spec: {
    clusterNetwork: [{ cidr: '10.128.0.0/14', hostPrefix: 23 }],
    serviceNetwork: ['172.30.0.0/16'],
    defaultNetwork: { type },
    ...spec,
  },
});

export const addons = (spec: JsonObject = {}): JsonObject => ({
  apiVersion: 'networkaddonsoperator.network.kubevirt.io/v1',
  kind: 'NetworkAddonsConfig',
  metadata: { name: 'cluster' },
  spec,
});

/** The same entries, with their paths below `parent`. */
export const under = (parent: string, options: Record<string, Json>): Record<string, Json> =>
  Object.fromEntries(Object.entries(options).map(([path, value]) => [`${parent}.${path}`, value]));

export function configOf({ base, options = {} }: Pick<Variant, 'base' | 'options'>): JsonObject {
  const config = structuredClone(base);
  for (const [path, value] of Object.entries(options))
    setPath(config, parsePath(`spec.${path}`), structuredClone(value));
  return config;
}

export function decide(variant: Omit<Variant, 'name'>) {
  const decision = evaluate(rules, { config: configOf(variant), facts: { hostMTU: 1500, seed: 1, ...variant.facts } });
  const error = decision.findings.find(({ severity }) => severity === 'error');
  if (error) throw new Error(`${error.path}: ${error.message}`);
  return decision;
}

export const objectsOf = (variant: Omit<Variant, 'name'>): Manifest[] =>
  render(rules, decide(variant), variant.facts?.openshift ? IMAGES : {});

export const OVN = 'defaultNetwork.ovnKubernetesConfig';
export const SDN = 'defaultNetwork.openshiftSDNConfig';

export const DUAL_STACK = {
  clusterNetwork: [
    { cidr: '10.128.0.0/14', hostPrefix: 23 },
    { cidr: 'fd01::/48', hostPrefix: 64 },
  ],
  serviceNetwork: ['172.30.0.0/16', 'fd02::/112'],
};

const MIGRATION = { migration: { mtu: { network: { from: 1300, to: 1350 }, machine: { to: 9000 } } } };
const MIGRATION_OPTIONS = under('migration.mtu.network', { from: 1400, to: 8000 });

const PROVIDERS: Variant[] = [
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

const MACVLAN = {
  name: 'storage',
  type: 'SimpleMacvlan',
  simpleMacvlanConfig: { ipamConfig: { staticIPAMConfig: { addresses: [{}], routes: [{}] } } },
};

const MULTUS: Variant[] = [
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

const switchedOn = (...names: string[]) => Object.fromEntries(names.map((name) => [name, {}]));
const ANYWHERE = ['linuxBridge', 'ovs', 'kubeMacPool', 'nmstate', 'kubeSecondaryDNS', 'kubevirtIpamController'];
export const EVERY_ADDON = switchedOn(...ANYWHERE, 'multus', 'macvtap', 'multusDynamicNetworks');
const PLACEMENT = { nodeSelector: { 'kubernetes.io/os': 'linux' }, tolerations: [{ key: 'a' }], affinity: {} };

const ADDONS: Variant[] = [
  { name: 'Multus and macvtap', base: addons(), options: switchedOn('multus', 'macvtap') },
  { name: 'the addons on OpenShift', base: addons(), options: switchedOn(...ANYWHERE), facts: OPENSHIFT },
  {
    name: 'every addon with every option',
    base: addons(EVERY_ADDON),
    options: {
      imagePullPolicy: 'Always',
      'macvtap.devicePluginConfig': 'macvtap-deviceplugin-config',
      ...under('kubeMacPool', { rangeStart: '02:10:00:00:00:00', rangeEnd: '02:10:00:ff:ff:ff' }),
      ...under('kubeSecondaryDNS', { domain: 'lab.example', nameServerIP: '192.0.2.53' }),
      'kubevirtIpamController.defaultNetworkNADNamespace': 'openshift-ovn-kubernetes',
      'multusDynamicNetworks.hostCRISocketPath': '/run/containerd/containerd.sock',
      ...under('placementConfiguration.infra', PLACEMENT),
      ...under('placementConfiguration.workloads', PLACEMENT),
      ...under('selfSignConfiguration', { caRotateInterval: '100h', caOverlapInterval: '20h' }),
      ...under('selfSignConfiguration', { certRotateInterval: '30h', certOverlapInterval: '10h' }),
      ...under('tlsSecurityProfile.custom', { minTLSVersion: 'VersionTLS12', ciphers: ['AES128-SHA'] }),
    },
    otherwise: {
      ...under('kubeMacPool', { rangeStart: '02:00:00:00:00:00', rangeEnd: '02:20:00:00:00:00' }),
      ...under('selfSignConfiguration', { caRotateInterval: '101h', caOverlapInterval: '21h' }),
      ...under('selfSignConfiguration', { certRotateInterval: '31h', certOverlapInterval: '11h' }),
      'tlsSecurityProfile.custom.minTLSVersion': 'VersionTLS11',
      'macvtap.devicePluginConfig': 'lab-links',
    },
  },
  {
    name: 'the IPAM controller with cert-manager',
    base: addons({ kubevirtIpamController: {} }),
    options: { 'tlsSecurityProfile.type': 'Old' },
    facts: { apis: ['cert-manager.io/v1'] },
  },
];

export const VARIANTS: Variant[] = [...PROVIDERS, ...MULTUS, ...ADDONS];

/** Fields that change no rendered object, by their path below `spec`, each with the reason. */
export const NOT_RENDERED: Record<string, Record<string, string>> = {
  Network: {
    managementState: 'it decides whether the operator applies anything',
    operatorLogLevel: "it sets the operator's own log",
    [`${OVN}.hybridOverlayConfig.hybridClusterNetwork[].hostPrefix`]: 'it gets a warning that says so',
    'migration.mtu.machine': 'it is checked, and published for whatever configures the hosts',
  },
  NetworkAddonsConfig: Object.fromEntries(
    ['old', 'intermediate', 'modern'].map((name) => [
      `tlsSecurityProfile.${name}`,
      'it is empty, and the type decides',
    ]),
  ),
};
