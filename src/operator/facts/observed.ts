/** What the operator observes of a cluster, and the facts that follow. The same table serves watches and single reads. */
import { randomUUID } from 'node:crypto';
import { parse } from 'yaml';
import { FACT_KINDS, joinFacts } from '../../change/object-facts.js';
import type { KubeClient } from '../../kube/client.js';
import { unlessUnserved } from '../../kube/errors.js';
import { CONFIG_MAP, type ConfigMap, type KubeObject } from '../../kube/objects.js';
import { isServerUrl } from '../../kube/real-address.js';
import type { Cancel } from '../../kube/time.js';
import type { WatchCache, WatchSpec } from '../../kube/watch-cache.js';
import { type Pack, PACK_LABEL } from '../../rulebook/rule-pack.js';
import { getPath, type Json, type JsonObject } from '../../values/json.js';
import type { Context, PolicyRule } from '../runtime/controller.js';
import { hasRolledOut, HUNG, type Workload } from './workload.js';
import { operandNamespace, type Installation } from '../runtime/installation.js';

const MS_FOR_EACH_NODE = 10;

const CONTROL_PLANE_LABELS = ['node-role.kubernetes.io/control-plane', 'node-role.kubernetes.io/master'];

/** The optional APIs that rules can ask about, each by one of its CRDs. */
const OPTIONAL_APIS = {
  'monitoring.coreos.com/v1': 'servicemonitors.monitoring.coreos.com',
  'security.openshift.io/v1': 'securitycontextconstraints.security.openshift.io',
  'machineconfiguration.openshift.io/v1': 'machineconfigs.machineconfiguration.openshift.io',
  'cert-manager.io/v1': 'certificates.cert-manager.io',
};

/** netrule installs neither of these, so they tell OpenShift from a cluster that merely has its network APIs. */
const OPENSHIFT_CRDS = [OPTIONAL_APIS['security.openshift.io/v1'], 'clusterversions.config.openshift.io'];

/** The ConfigMaps of its own namespace in which upstream's operator takes settings that the API has no field for. */
const SETTINGS = ['udp-aggregation-config'];

/** The packs aside, which take the right to list the ConfigMaps of the operator's own namespace. */
export const observerRules = (): PolicyRule[] => [
  { apiGroups: [''], resources: ['nodes'], verbs: ['get', 'list', 'watch'] },
  {
    apiGroups: [''],
    resources: ['configmaps'],
    resourceNames: Object.values(specsOf('', ''))
      .flat()
      .flatMap(({ kind, name }) => (kind === CONFIG_MAP.kind && name) || []),
    verbs: ['get', 'list', 'watch'],
  },
  { apiGroups: ['apps'], resources: ['daemonsets', 'deployments', 'statefulsets'], verbs: ['list', 'watch'] },
  { apiGroups: ['config.openshift.io'], resources: ['infrastructures', 'featuregates'], verbs: ['list', 'watch'] },
  { apiGroups: ['networking.k8s.io'], resources: ['servicecidrs'], verbs: ['list', 'watch'] },
];

export interface Measurement {
  text: string;
  /** Changes with every probe, even one that finds the same value. */
  version: string;
}

export interface Observed {
  objects: JsonObject[];
  infrastructure: { apiServer?: Json }[];
  featureGates: string[][];
  /** The API server's address as kubeadm publishes it. */
  clusterInfo: string[];
  controlPlaneNodes: string[];
  masterNodes: string[];
  crds: string[];
  mtu: Measurement[];
  packs: Pack[];
  settings: [name: string, data: Record<string, string>][];
  workloads: Workload[];
}

/** All but the workloads, whose names come from a resource's inventory. */
type ClusterWide = Omit<Observed, 'workloads'>;

const nameOf = ({ metadata }: KubeObject) => metadata.name;
const openshiftConfig = (kind: string) => ({ apiVersion: 'config.openshift.io/v1', kind, name: 'cluster' });
const nodes = (labelSelector?: string) => ({
  apiVersion: 'v1',
  kind: 'Node',
  labelSelector,
  metadataOnly: true,
  transform: nameOf,
});

export const ALL_CRDS = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadataOnly: true,
  transform: nameOf,
};

const internalServer = (object: KubeObject) => ({ apiServer: getPath(object, ['status', 'apiServerInternalURI']) });

/** During an upgrade there is a list for each version. A gate counts if either has it on. */
function gatesOf(object: KubeObject): string[] {
  const versions = (getPath(object, ['status', 'featureGates']) ?? []) as { enabled?: { name: string }[] }[];
  return versions.flatMap(({ enabled = [] }) => enabled.map(({ name }) => name));
}

function publishedServer({ data }: ConfigMap): string {
  try {
    const server = getPath(parse(data?.kubeconfig ?? ''), ['clusters', 0, 'cluster', 'server']);
    return typeof server === 'string' ? server : '';
  } catch {
    return '';
  }
}

const measurementOf = ({ data, metadata }: ConfigMap): Measurement => ({
  text: data?.mtu ?? '',
  version: metadata.resourceVersion!,
});
const settingsIn = ({ data = {}, metadata: { name } }: ConfigMap): Observed['settings'][number] => [name, data];
const packIn = ({ data = {}, metadata: { name } }: ConfigMap): Pack => ({ name, data });

export const packsIn = (namespace: string) => ({
  ...CONFIG_MAP,
  namespace,
  labelSelector: PACK_LABEL,
  transform: packIn,
});

function specsOf(
  namespace: string,
  packNamespace: string,
): {
  [K in keyof ClusterWide]: WatchSpec<KubeObject, Observed[K][number]>[];
} {
  return {
    objects: [...FACT_KINDS],
    infrastructure: [{ ...openshiftConfig('Infrastructure'), transform: internalServer }],
    featureGates: [{ ...openshiftConfig('FeatureGate'), transform: gatesOf }],
    clusterInfo: [{ ...CONFIG_MAP, namespace: 'kube-public', name: 'cluster-info', transform: publishedServer }],
    controlPlaneNodes: [nodes(CONTROL_PLANE_LABELS[0])],
    masterNodes: [nodes(CONTROL_PLANE_LABELS[1])],
    crds: [ALL_CRDS],
    mtu: [{ ...CONFIG_MAP, namespace, name: 'mtu', transform: measurementOf }],
    packs: [packsIn(packNamespace)],
    settings: SETTINGS.map((name) => ({ ...CONFIG_MAP, namespace, name, transform: settingsIn })),
  };
}

const specList = ({ namespace }: Installation, packNamespace = namespace) =>
  Object.entries(specsOf(namespace, packNamespace)) as [string, WatchSpec<KubeObject, unknown>[]][];

const isNodes = ({ kind, metadataOnly }: WatchSpec<KubeObject, unknown>) => kind === 'Node' && !metadataOnly;

/** A pass costs time for every node, so changes to nodes wait in proportion. An edit is judged with the latest anyway. */
function watchNodes(context: Context, spec: WatchSpec<KubeObject, unknown>, key: string) {
  let cancel: Cancel | undefined;
  context.signal.addEventListener('abort', () => cancel?.());
  const wake = () => {
    cancel = undefined;
    context.enqueue(key);
  };
  // A shared watch replays its nodes before `watch` has returned.
  let countNodes = () => 0;
  const cache: WatchCache<unknown> = context.watch(spec, () => {
    cancel ??= context.clock.after(countNodes() * MS_FOR_EACH_NODE, wake);
    return [];
  });
  countNodes = () => cache.keys().length;
  return cache;
}

/** Opens the watches, each of which enqueues `key`, and returns what reads them. */
export function watchObserved(context: Context, key: string, packNamespace?: string): () => ClusterWide {
  const caches = specList(context, packNamespace).map(
    ([name, specs]) =>
      [name, specs.map((spec) => (isNodes(spec) ? watchNodes(context, spec, key) : context.watch(spec, key)))] as const,
  );
  return () =>
    Object.fromEntries(
      caches.map(([name, each]) => [name, each.flatMap((cache) => cache.values())]),
    ) as unknown as ClusterWide;
}

/** `tolerate` may turn a failure to read something, which it is given the name of, into no result. */
export async function readObserved(
  client: KubeClient,
  installation: Installation,
  tolerate: <T>(reading: Promise<T>, what: string) => Promise<T | undefined> = (reading) => reading,
): Promise<ClusterWide> {
  const read = async ({ name, transform, ...selection }: WatchSpec<KubeObject, unknown>) => {
    const list = client.snapshot({ ...selection, fieldSelector: name && `metadata.name=${name}` }, transform!);
    const what = selection.namespace ? `${selection.kind} in ${selection.namespace}` : selection.kind;
    return (await tolerate(unlessUnserved(list), what))?.items ?? [];
  };
  const entries = specList(installation).map(async ([name, specs]) => [
    name,
    (await Promise.all(specs.map(read))).flat(),
  ]);
  return Object.fromEntries(await Promise.all(entries)) as ClusterWide;
}

export function hostMtuOf([measurement]: Measurement[]): number | undefined {
  const mtu = Number(/^\s*(\d+)\s*$/.exec(measurement?.text ?? '')?.[1]);
  return mtu >= 576 && mtu <= 65536 ? mtu : undefined;
}

/** `ownServer` is the address at which netrule itself reaches the API server. */
export function factsOf(observed: Observed, installation: Installation, ownServer: URL): JsonObject {
  const { crds, controlPlaneNodes, masterNodes, infrastructure, workloads } = observed;
  const addresses = [installation.env.NETRULE_API_SERVER, infrastructure[0]?.apiServer, ...observed.clusterInfo];
  const server = new URL(addresses.find(isServerUrl) ?? ownServer);
  const openshift = OPENSHIFT_CRDS.some((name) => crds.includes(name));
  const useMaster =
    masterNodes.length > controlPlaneNodes.length || (openshift && masterNodes.length === controlPlaneNodes.length);
  const count = Math.max(masterNodes.length, controlPlaneNodes.length);
  return {
    hostMTU: hostMtuOf(observed.mtu),
    ...joinFacts(observed.objects),
    openshift,
    featureGates: observed.featureGates.flat(),
    apis: Object.entries(OPTIONAL_APIS).flatMap(([api, crd]) => (crds.includes(crd) ? [api] : [])),
    apiServer: { host: server.hostname.replace(/^\[|\]$/g, ''), port: Number(server.port || 443) },
    controlPlane: count === 0 ? undefined : { nodes: count, label: CONTROL_PLANE_LABELS[Number(useMaster)] },
    settings: Object.fromEntries(observed.settings),
    release: installation.release,
    operandNamespace: operandNamespace(installation),
    operatorImage: installation.env.NETRULE_IMAGE,
    workloads: Object.fromEntries(
      workloads.map((workload) => {
        const { id, annotations, observed, desired, updated, available } = workload;
        return [
          id,
          {
            annotations,
            observed,
            desired,
            updated,
            available,
            rolledOut: hasRolledOut(workload),
            hung: workload.observed && HUNG in annotations,
          },
        ];
      }),
    ),
    seed: randomUUID(),
  };
}
