/** Builds configs, and judges and renders them with the built-in rules. */
import { evaluate, loadRules, render, type Manifest } from '../../../src/index.js';
import { parsePath, setPath, type Json, type JsonObject } from '../../../src/values/json.js';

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
