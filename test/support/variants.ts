/** The configs on which every operand is tested: each provider and addon, and each option that changes its objects. */
import { ADDONS } from './variants/addons.js';
import { OVN, type Variant } from './variants/configs.js';
import { MULTUS } from './variants/multus.js';
import { PROVIDERS } from './variants/providers.js';

export { EVERY_ADDON } from './variants/addons.js';
export * from './variants/configs.js';

export const VARIANTS: Variant[] = [...PROVIDERS, ...MULTUS, ...ADDONS];

/** Fields that change no rendered object, by their path below `spec`, each with the reason. */
export const NOT_RENDERED: Record<string, Record<string, string>> = {
  Network: {
    managementState: 'it decides whether the operator applies anything',
    operatorLogLevel: "it sets the operator's own log",
    [`${OVN}.hybridOverlayConfig.hybridClusterNetwork[].hostPrefix`]: 'it gets a warning that says so',
    [`${OVN}.transport`]: 'it is valid only with noOverlayConfig, and operands/ovnkube.test.ts sets both',
    [`${OVN}.bgpManagedConfig.bgpTopology`]: 'it has one value',
    'migration.mtu.machine': 'it is checked, and published for whatever configures the hosts',
  },
  NetworkAddonsConfig: Object.fromEntries(
    ['old', 'intermediate', 'modern'].map((name) => [
      `tlsSecurityProfile.${name}`,
      'it is empty, and the type decides',
    ]),
  ),
};
