import { addons, OPENSHIFT, under, type Variant } from './configs.js';

const switchedOn = (...names: string[]) => Object.fromEntries(names.map((name) => [name, {}]));
const ANYWHERE = ['linuxBridge', 'ovs', 'kubeMacPool', 'nmstate', 'kubeSecondaryDNS', 'kubevirtIpamController'];
export const EVERY_ADDON = switchedOn(...ANYWHERE, 'multus', 'macvtap', 'multusDynamicNetworks');
const PLACEMENT = { nodeSelector: { 'kubernetes.io/os': 'linux' }, tolerations: [{ key: 'a' }], affinity: {} };

export const ADDONS: Variant[] = [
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
