/** The facts that follow from a cluster's own objects, whether these come from watches or from files. */
import pick from 'lodash/pick.js';
import sortBy from 'lodash/sortBy.js';
import uniqBy from 'lodash/uniqBy.js';
import { parse } from 'yaml';
import { getPath, isObject, type Json, type JsonObject } from '../values/json.js';
import { TEXT_TYPES } from '../values/scalars.js';

export interface FactKind {
  apiVersion: string;
  kind: string;
  namespace?: string;
  name?: string;
  /** One object's share of the facts. It leaves out what changes often, so that a heartbeat changes nothing. */
  transform: (object: object) => JsonObject;
}

const at = (object: unknown, path: string) => getPath(object, path.split('.'));
const listAt = (object: unknown, path: string): Json[] => [at(object, path) ?? []].flat();

function textAt(object: unknown, path: string): string | undefined {
  const value = at(object, path);
  return typeof value === 'string' && value !== '' ? value : undefined;
}

/** A kubelet can report any text as an address, and one such node must not stop every verdict. */
const valid = (kind: 'ip' | 'cidr', values: (Json | undefined)[]): string[] => [
  ...new Set(values.flatMap((value) => (typeof value === 'string' && TEXT_TYPES[kind].canonical(value)) || [])),
];

function ofNode(node: object): JsonObject {
  const addresses = ['InternalIP', 'ExternalIP'].flatMap((type) =>
    listAt(node, 'status.addresses').map((each) => at(each, 'type') === type && at(each, 'address')),
  );
  const isReady = (condition: Json) => at(condition, 'type') === 'Ready' && at(condition, 'status') === 'True';
  const summary = {
    name: textAt(node, 'metadata.name') ?? '(unnamed)',
    addresses: valid('ip', addresses),
    podRanges: valid('cidr', [...listAt(node, 'spec.podCIDRs'), at(node, 'spec.podCIDR')]),
    ready: listAt(node, 'status.conditions').some(isReady),
    unschedulable: at(node, 'spec.unschedulable') === true,
    bootID: textAt(node, 'status.nodeInfo.bootID'),
    containerRuntimeVersion: textAt(node, 'status.nodeInfo.containerRuntimeVersion'),
    architecture: textAt(node, 'status.nodeInfo.architecture'),
    osImage: textAt(node, 'status.nodeInfo.osImage'),
  };
  return { nodes: [summary] };
}

const ofServiceCidr = (object: object): JsonObject => ({
  serviceCIDRs: [
    { name: textAt(object, 'metadata.name') ?? '(unnamed)', cidrs: valid('cidr', listAt(object, 'spec.cidrs')) },
  ],
});

/** On premises it also lists the machine networks, which can be added to after the installation. */
function ofInfrastructure(object: object): JsonObject {
  const platforms = ['spec.platformSpec', 'status.platformStatus'].flatMap((path) => {
    const byName = at(object, path);
    return isObject(byName) ? Object.values(byName) : [];
  });
  const networks = platforms.flatMap((each) => listAt(each, 'machineNetworks'));
  return {
    platform: textAt(object, 'status.platformStatus.type') ?? textAt(object, 'status.platform'),
    machineNetwork: valid('cidr', networks),
  };
}

/** The installer's copy of its config. Nothing else in it is kept, since it can hold passwords. */
function ofInstallerCopy(object: object): JsonObject {
  try {
    const networking = at(parse(textAt(object, 'data.install-config') ?? '', { logLevel: 'error' }), 'networking');
    const listed = listAt(networking, 'machineNetwork').map((each) => at(each, 'cidr'));
    return { machineNetwork: valid('cidr', listed.length > 0 ? listed : [at(networking, 'machineCIDR')]) };
  } catch {
    return {};
  }
}

export const FACT_KINDS: readonly FactKind[] = [
  { apiVersion: 'v1', kind: 'Node', transform: ofNode },
  { apiVersion: 'networking.k8s.io/v1', kind: 'ServiceCIDR', transform: ofServiceCidr },
  { apiVersion: 'config.openshift.io/v1', kind: 'Infrastructure', name: 'cluster', transform: ofInfrastructure },
  {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    namespace: 'kube-system',
    name: 'cluster-config-v1',
    transform: ofInstallerCopy,
  },
];

const groupIn = (apiVersion = '') => apiVersion.slice(0, apiVersion.indexOf('/') + 1);

const factKindOf = (object: JsonObject) =>
  FACT_KINDS.find(
    ({ apiVersion, kind, name }) =>
      object.kind === kind &&
      groupIn(textAt(object, 'apiVersion')) === groupIn(apiVersion) &&
      (name === undefined || at(object, 'metadata.name') === name),
  );

export const isFactObject = (object: JsonObject): boolean => factKindOf(object) !== undefined;

/** Lists are joined and sorted, so the order of a watch decides nothing. Of two items of one name, the later counts. */
export function joinFacts(shares: readonly JsonObject[]): JsonObject {
  const facts: JsonObject = {};
  const identity = (item: Json) => (isObject(item) ? item.name : item);
  for (const name of new Set(shares.flatMap((share) => Object.keys(share)))) {
    const values = shares.flatMap((share) => listAt(share, name)).reverse();
    if (values.length === 0) continue;
    const isList = shares.some((share) => Array.isArray(share[name]));
    facts[name] = isList ? sortBy(uniqBy(values, identity), identity) : values[0];
  }
  return facts;
}

export const factsOfObjects = (objects: readonly JsonObject[]): JsonObject =>
  joinFacts(objects.map((object) => factKindOf(object)?.transform(object) ?? {}));

/** Nodes from a file add to the cluster's own. */
export const withAdded = (facts: JsonObject, added: JsonObject = {}): JsonObject => ({
  ...facts,
  ...joinFacts([pick(facts, Object.keys(added)), added]),
});
