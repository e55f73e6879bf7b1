/** Reads the cluster into the ConnectivitySurvey of rules/connectivity. */
import { isIP } from 'node:net';
import mapValues from 'lodash/mapValues.js';
import sortBy from 'lodash/sortBy.js';
import uniqBy from 'lodash/uniqBy.js';
import { keyOf, type KubeObject } from '../../../kube/objects.js';
import { getPath } from '../../../values/json.js';
import type { Context, PolicyRule } from '../../runtime/controller.js';
import { type Endpoint, NodeIndex } from './node-index.js';

export const NAMESPACE = 'openshift-network-diagnostics';
export const SOURCE = 'network-check-source';

/** What the rules can choose their targets from. */
const SERVICES = [
  { namespace: 'default', name: 'kubernetes' },
  { namespace: 'openshift-kube-apiserver', name: 'apiserver' },
  { namespace: 'openshift-apiserver', name: 'api' },
  { namespace: NAMESPACE, name: 'network-check-target' },
];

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

/** What the rules judge, but for the Services' endpoints. */
export interface Survey {
  checkSources: object[];
  services: Record<string, object | undefined>;
}

export interface Surveyor {
  index: NodeIndex;
  survey(): Survey;
}

/** The survey with the endpoints of one group of nodes for each Service. */
export const withEndpoints = (
  survey: Survey,
  index: NodeIndex,
  groupFor: (service: string) => string | undefined,
): Survey => ({
  ...survey,
  services: mapValues(survey.services, (service, id) => ({ ...service, endpoints: index.endpoints(id, groupFor(id)) })),
});

/** Opens the watches, which all trigger `key`. */
export function watchSurvey(context: Context, key: string): Surveyor {
  const [core, config] = [{ apiVersion: 'v1' }, { apiVersion: 'config.openshift.io/v1' }];
  const index = new NodeIndex(SERVICES.map(keyOf));
  const pods = context.watch(
    { ...core, kind: 'Pod', namespace: NAMESPACE, labelSelector: `app=${SOURCE}`, transform: toSource },
    key,
  );
  const nodes = context.watch({ ...core, kind: 'Node', metadataOnly: true, transform: uidOf }, (change) => {
    index.setNode(change.key, change.current !== undefined);
    return [key];
  });
  const infrastructures = context.watch({ ...config, kind: 'Infrastructure', name: 'cluster' }, key);
  const versions = context.watch({ ...config, kind: 'ClusterVersion', name: 'version', transform: toProgress }, key);
  const operators = context.watch(
    { apiVersion: 'operator.openshift.io/v1', kind: 'Network', name: 'cluster', transform: managementOf },
    key,
  );
  const services = SERVICES.map(({ namespace, name }) => {
    const id = keyOf({ namespace, name });
    const slices = { apiVersion: 'discovery.k8s.io/v1', kind: 'EndpointSlice', namespace };
    const labelSelector = `kubernetes.io/service-name=${name}`;
    context.watch({ ...slices, labelSelector, transform: toEndpoints }, (change) => {
      index.setSlice(id, change.key, change.previous, change.current);
      return [key];
    });
    return { id, cache: context.watch({ ...core, kind: 'Service', namespace, name, transform: toService }, key) };
  });

  function survey() {
    const running = pods.values().filter(({ node, ended }) => !ended && nodes.get(node));
    return {
      checkSources: uniqBy(sortBy(running, ['leaving', 'pod']), 'node').map(({ pod, node }) => ({
        pod,
        node: { name: node, uid: nodes.get(node) },
        label: index.labelOf(node),
      })),
      services: Object.fromEntries(
        services.filter(({ id, cache }) => cache.get(id)).map(({ id, cache }) => [id, cache.get(id)]),
      ),
      infrastructure: infrastructures.get('cluster')?.status,
      managementState: operators.get('cluster'),
      clusterVersion: versions.get('version'),
    };
  }
  return { index, survey };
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
function toEndpoints({ addressType, ports, endpoints }: EndpointSlice): Endpoint[] {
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
