/** Reads the cluster into the ConnectivitySurvey of rules/connectivity. */
import { createHash } from 'node:crypto';
import { isIP } from 'node:net';
import groupBy from 'lodash/groupBy.js';
import sortBy from 'lodash/sortBy.js';
import uniq from 'lodash/uniq.js';
import uniqBy from 'lodash/uniqBy.js';
import { keyOf, type KubeObject } from '../../../kube/objects.js';
import { getPath } from '../../../values/json.js';
import type { Context, PolicyRule } from '../../runtime/controller.js';

export const NAMESPACE = 'openshift-network-diagnostics';
export const SOURCE = 'network-check-source';

/** What the rules can choose their targets from. */
const SERVICES = [
  { namespace: 'default', name: 'kubernetes' },
  { namespace: 'openshift-kube-apiserver', name: 'apiserver' },
  { namespace: 'openshift-apiserver', name: 'api' },
  { namespace: NAMESPACE, name: 'network-check-target' },
];

const LONGEST_LABEL = 63;
const READ = ['list', 'watch'];

export const SURVEY_RULES: PolicyRule[] = [
  { apiGroups: [''], resources: ['pods', 'nodes', 'services'], verbs: READ },
  { apiGroups: ['discovery.k8s.io'], resources: ['endpointslices'], verbs: READ },
  { apiGroups: ['config.openshift.io'], resources: ['infrastructures', 'clusterversions'], verbs: READ },
  { apiGroups: ['operator.openshift.io'], resources: ['networks'], verbs: READ },
];

interface Pod extends KubeObject {
  spec: { nodeName?: string };
  status?: { phase?: string };
}

interface Service extends KubeObject {
  spec: { clusterIPs?: string[]; ports?: { port: number; targetPort?: number | string }[] };
}

interface EndpointSlice extends KubeObject {
  addressType: string;
  ports: { port?: number }[] | null;
  endpoints: { addresses: string[]; nodeName?: string; conditions?: { terminating?: boolean } }[] | null;
}

interface ClusterVersion extends KubeObject {
  status?: { desired?: { version?: string }; history?: object[] };
}

/** Opens the watches, which all trigger `key`, and returns what makes a survey from them. */
export function watchSurvey(context: Context, key: string): () => object {
  const [core, config] = [{ apiVersion: 'v1' }, { apiVersion: 'config.openshift.io/v1' }];
  const pods = context.watch(
    { ...core, kind: 'Pod', namespace: NAMESPACE, labelSelector: `app=${SOURCE}`, transform: toSource },
    key,
  );
  const nodes = context.watch({ ...core, kind: 'Node', metadataOnly: true, transform: uidOf }, key);
  const infrastructures = context.watch({ ...config, kind: 'Infrastructure', name: 'cluster' }, key);
  const versions = context.watch({ ...config, kind: 'ClusterVersion', name: 'version', transform: toProgress }, key);
  const operators = context.watch(
    { apiVersion: 'operator.openshift.io/v1', kind: 'Network', name: 'cluster', transform: managementOf },
    key,
  );
  const watched = SERVICES.map(({ namespace, name }) => {
    const slices = { apiVersion: 'discovery.k8s.io/v1', kind: 'EndpointSlice', namespace };
    const labelSelector = `kubernetes.io/service-name=${name}`;
    return {
      id: keyOf({ namespace, name }),
      service: context.watch({ ...core, kind: 'Service', namespace, name, transform: toService }, key),
      slices: context.watch({ ...slices, labelSelector, transform: toEndpoints }, key),
    };
  });

  return () => {
    const running = pods.values().filter(({ node, ended }) => !ended && nodes.get(node));
    const sources = uniqBy(sortBy(running, ['leaving', 'pod']), 'node');
    const found = watched
      .filter(({ id, service }) => service.get(id))
      .map(({ id, service, slices }) => {
        const all = sortBy(slices.values().flat(), ['leaving', 'address']);
        return { id, ...service.get(id), endpoints: uniqBy(all, ({ node, family }) => `${node} ${family}`) };
      });
    const labels = nodeLabels([
      ...nodes.keys(),
      ...found.flatMap(({ endpoints }) => endpoints.map(({ node }) => node)),
    ]);
    const services = found.map(({ id, endpoints, ...service }) => {
      const labelled = endpoints.map(({ node, address, port }) => ({ label: labels.get(node), address, port }));
      return [id, { ...service, endpoints: labelled }] as const;
    });
    return {
      checkSources: sources.map(({ pod, node }) => ({
        pod,
        node: { name: node, uid: nodes.get(node) },
        label: labels.get(node),
      })),
      services: Object.fromEntries(services),
      infrastructure: infrastructures.get('cluster')?.status,
      managementState: operators.get('cluster'),
      clusterVersion: versions.get('version'),
    };
  };
}

/** What stands for each node in a check's name. Nodes whose short names are the same get a digest of the whole. */
export function nodeLabels(names: string[]): Map<string, string> {
  const shorten = (name: string) =>
    isIP(name) ? name.replace(/[.:]/g, '-').replace(/-$/, '-0') : name.split('.')[0]!.slice(0, LONGEST_LABEL);
  const digest = (name: string) => createHash('sha256').update(name).digest('hex').slice(0, 8);
  return new Map(
    Object.entries(groupBy(uniq(names), shorten)).flatMap(([short, alike]) =>
      alike.map((name) => [name, alike.length > 1 ? `${short}-${digest(name)}` : short] as const),
    ),
  );
}

const uidOf = ({ metadata }: KubeObject) => metadata.uid!;

const managementOf = (network: KubeObject) => getPath(network, ['spec', 'managementState']) ?? null;

const toProgress = ({ status }: ClusterVersion) => ({
  desired: status?.desired?.version,
  latest: status?.history?.[0],
});

const toSource = ({ metadata, spec, status }: Pod) => ({
  pod: metadata.name,
  node: spec.nodeName ?? '',
  leaving: Boolean(metadata.deletionTimestamp),
  ended: status?.phase === 'Failed' || status?.phase === 'Succeeded',
});

const toService = ({ spec: { clusterIPs = [], ports = [] } }: Service) => ({
  clusterIPs: clusterIPs.filter((address) => isIP(address)),
  ports: ports.map(({ port, targetPort }) => ({ port, targetPort: Number(targetPort) || undefined })),
});

/** Readiness is passed over: a target that turns unready is the very one whose check matters. */
function toEndpoints({ addressType, ports, endpoints }: EndpointSlice) {
  const port = ports?.[0]?.port;
  if (port === undefined || addressType === 'FQDN') return [];
  return (endpoints ?? []).map(({ addresses: [address = ''], nodeName, conditions }) => ({
    node: nodeName ?? address,
    family: addressType,
    address,
    port,
    leaving: Boolean(conditions?.terminating),
  }));
}
