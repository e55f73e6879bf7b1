/** What the rest of netrule can learn of the cluster's traffic, and ask of the agents. */

/** `size` fails when small packets pass between two pods and full-size ones do not. Later ones rest on earlier ones. */
export const PROBES = ['pod', 'size', 'service', 'nodePort', 'dns', 'api'] as const;
export type Probe = (typeof PROBES)[number];
export type Family = 4 | 6;

/** One probe that fails from one node. */
export interface Failure {
  node: string;
  probe: Probe;
  peer?: string;
  family?: Family;
  since: number;
  /** The largest packet that passes, in bytes. */
  largest?: number;
  /** Which way packets are lost, seen from the node, if they pass the other way. */
  lost?: 'out' | 'in';
}

/** The smallest fault that explains some failures. */
export interface Cause {
  probe: Probe;
  scope: 'cluster' | 'nodes' | 'pair' | 'direction';
  /** For a direction, the sender comes first. Empty for the whole cluster. */
  nodes: string[];
  since: number;
  text: string;
}

export interface TrafficState {
  /** It is `unchecked` without the agent, and `uncertain` while nothing is known to fail and some results are missing. */
  state: 'unchecked' | 'uncertain' | 'passing' | 'failing';
  /** Confirmed, and not explained by a node that is down or has just started. */
  failures: Failure[];
  causes: Cause[];
  down: string[];
  /** The nodes that are up and have no result yet. */
  silent: { node: string; why: string }[];
  /** What is not being checked, and why. */
  notes?: string[];
}

export interface ProofRequest {
  /** A new id asks for new packets. */
  id: string;
  node: string;
  /** By default all nodes, or 200 of them. Those that are down or have no agent are left out. */
  peers?: string[];
  /** By default the smaller MTU of the two agents. With a size, a packet that passes only in fragments fails. */
  size?: number;
  replySize?: number;
  /** Replaces the node's agent first, so that the proof is of a pod that the present config has set up. */
  newPod?: boolean;
  /** How long a probe is retried before it has failed. */
  patienceMs?: number;
}

/** Silence stays pending, however long it lasts. */
export type Proof =
  | { state: 'pending'; why: string; agent: 'absent' | 'starting' | 'asked' | 'unreachable' }
  | { state: 'answered'; failures: Failure[]; peers: string[] };

export interface Traffic {
  /** Call it until it is answered. A node has one request at a time, which is dropped if not repeated for a minute. */
  prove(request: ProofRequest): Proof;
  current(): TrafficState;
  /** The listener hears when a proof or the state changes. */
  subscribe(listener: () => void, signal: AbortSignal): void;
}

export const isBetweenPods = ({ probe }: { probe: Probe }): boolean => probe === 'pod' || probe === 'size';

/** The same before a change and after it, and from both ends of a pair. */
export const failureKey = ({ node, probe, peer, family }: Failure): string =>
  [probe, ...[node, peer].sort(), family].filter(Boolean).join(' ');

export const SUBJECTS = {
  service: 'Services do not answer',
  nodePort: 'NodePorts do not answer',
  dns: 'DNS does not answer',
  api: 'the API server does not answer pods',
};

export const oversized = (largest: number | undefined): string =>
  largest ? `packets above ${largest} bytes` : 'full-size packets';

export function describeFailure({ node, probe, peer, family, largest }: Failure): string {
  const over = family ? ` over IPv${family}` : '';
  if (probe === 'pod') return `pods on ${node} do not reach pods on ${peer}${over}`;
  if (probe === 'size') return `${oversized(largest)} do not pass between pods on ${node} and ${peer}${over}`;
  return `${SUBJECTS[probe]} on ${node}${over}`;
}
