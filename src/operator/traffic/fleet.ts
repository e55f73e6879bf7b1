/** The agents' pods and their nodes, cut down to what planning and diagnosis read. */
import maxBy from 'lodash/maxBy.js';
import type { KubeClient, Selection } from '../../kube/client.js';
import { digestOf, type KubeObject } from '../../kube/objects.js';
import { getPath } from '../../values/json.js';
import { PLAN } from './protocol.js';
import type { Family } from './traffic.js';

export const AGENT = 'netrule-agent';
/** Where the operator runs the agent. The guard has it in its own namespace. */
export const AGENT_NAMESPACE = 'openshift-network-diagnostics';
/** On the agents that stand behind the Service. */
export const SERVING = 'netrule.io/serving';
export const POD = { apiVersion: 'v1', kind: 'Pod' };

export interface Agent {
  name: string;
  uid: string;
  node: string;
  /** Its place in the ring. A digest mixes the zones, where names would keep them apart. */
  order: string;
  addresses: string[];
  nodeAddresses: string[];
  ready: boolean;
  leaving: boolean;
  /** Why it is not running. */
  trouble?: string;
  plan?: string;
  serving: boolean;
}

export interface FleetNode {
  name: string;
  ready: boolean;
  linux: boolean;
}

export interface Fleet {
  namespace: string;
  /** Undefined where the agent is not deployed. */
  daemonSet?: { name: string; uid: string; desired: number };
  nodes: FleetNode[];
  /** By node. */
  agents: Map<string, Agent>;
  /** Why the API server last refused to create a pod, if some are missing. */
  refusal?: string;
}

interface Pod extends KubeObject {
  spec: { nodeName?: string };
  status: {
    phase?: string;
    podIPs?: { ip: string }[];
    hostIPs?: { ip: string }[];
    conditions?: { type: string; status: string; reason?: string }[];
    containerStatuses?: { state?: Record<string, { reason?: string }> }[];
  };
}

const hasReady = (object: KubeObject) =>
  ((object as Pod).status?.conditions ?? []).some(({ type, status }) => type === 'Ready' && status === 'True');

/** Until it is scheduled, a DaemonSet's pod names its node only here. */
const AFFINITY = ['spec', 'affinity', 'nodeAffinity', 'requiredDuringSchedulingIgnoredDuringExecution'];
const WANTED_NODE = [...AFFINITY, 'nodeSelectorTerms', 0, 'matchFields', 0, 'values', 0];

function toAgent(object: KubeObject): Agent {
  const { metadata, spec, status } = object as Pod;
  const node = spec.nodeName ?? (getPath(object, WANTED_NODE) as string | undefined) ?? '';
  const { running, waiting, terminated } = status.containerStatuses?.[0]?.state ?? {};
  const unscheduled = status.conditions?.find(({ type }) => type === 'PodScheduled')?.reason;
  const trouble = (waiting ?? terminated)?.reason ?? unscheduled ?? status.phase ?? 'Pending';
  return {
    name: metadata.name,
    uid: metadata.uid!,
    node,
    order: digestOf(node),
    addresses: status.podIPs?.map(({ ip }) => ip) ?? [],
    nodeAddresses: status.hostIPs?.map(({ ip }) => ip) ?? [],
    ready: hasReady(object),
    leaving: Boolean(metadata.deletionTimestamp),
    trouble: metadata.deletionTimestamp ? 'Terminating' : running && status.podIPs ? undefined : trouble,
    plan: metadata.annotations?.[PLAN],
    serving: metadata.labels?.[SERVING] !== undefined,
  };
}

const toNode = (node: KubeObject): FleetNode => ({
  name: node.metadata.name,
  ready: hasReady(node),
  linux: (node.metadata.labels?.['kubernetes.io/os'] ?? 'linux') === 'linux',
});

const toDaemonSet = (object: KubeObject): NonNullable<Fleet['daemonSet']> => ({
  name: object.metadata.name,
  uid: object.metadata.uid!,
  desired: Number(getPath(object, ['status', 'desiredNumberScheduled']) ?? 0),
});

/** What to watch or list. Only those who may create pods in the namespace can add to it. */
export function sourcesIn(namespace: string) {
  const ours: Partial<Selection> = { namespace, labelSelector: `app.kubernetes.io/name=${AGENT}` };
  return {
    daemonSets: { apiVersion: 'apps/v1', kind: 'DaemonSet', ...ours, transform: toDaemonSet },
    pods: { ...POD, ...ours, transform: toAgent },
    nodes: { apiVersion: 'v1', kind: 'Node', transform: toNode },
  };
}

/** Of two pods on one node, the one that stays counts. */
export const byNode = (pods: Agent[]): Fleet['agents'] =>
  new Map(pods.toSorted((a, b) => Number(b.leaving) - Number(a.leaving)).map((pod) => [pod.node, pod]));

/** A quota or an admission policy that forbids the pods shows only in the DaemonSet's Events. */
export async function withRefusal(client: KubeClient, fleet: Fleet): Promise<Fleet> {
  const { namespace, daemonSet, agents } = fleet;
  if (!daemonSet || daemonSet.desired <= agents.size) return fleet;
  const fieldSelector = `involvedObject.uid=${daemonSet.uid},reason=FailedCreate`;
  const events = await client.list({ apiVersion: 'v1', kind: 'Event', namespace, fieldSelector }).catch(() => []);
  // The pod's random name would make each refusal look like a new one.
  const message = maxBy(events, 'lastTimestamp')?.message as string | undefined;
  return { ...fleet, refusal: message?.replace(/^.*? is forbidden: /, '') };
}

export const whyNoPod = ({ refusal }: Fleet): string => `it has no agent pod${refusal ? ` (${refusal})` : ''}`;

/** The agents that run on nodes that are ready, in the order of the ring. */
export function ringOf({ nodes, agents }: Fleet): Agent[] {
  const running = nodes.flatMap(({ name, ready }) => (ready ? (agents.get(name) ?? []) : []));
  return running.filter(({ trouble }) => !trouble).sort((a, b) => (a.order < b.order ? -1 : 1));
}

export const nodesByAddress = (ring: Agent[]): Map<string, string> =>
  new Map(ring.flatMap(({ node, addresses }) => addresses.map((address) => [address, node])));

export const familyOf = (address: string): Family => (address.includes(':') ? 6 : 4);
