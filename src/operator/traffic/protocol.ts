/**
 * What the operator and an agent tell each other. Both ways lead through the kubelet, so neither needs the pod network:
 * the plan is an annotation of the agent's pod, and a report is a line of its log. Its readiness says when to read one.
 */
import type { Probe } from './traffic.js';

export const PLAN = 'netrule.io/plan';

/** An agent always tries this many peers on each side of it in the ring of nodes. */
export const NEAR = 3;
/** The time between two probes of a peer that answers. */
export const ROUND_MS = 2000;
/** An agent prints a report at least this often. */
export const HEARTBEAT_MS = 30_000;
/** How long a new agent's probes may take to pass for the first time, while its node is being set up. */
export const SETTLING_MS = 60_000;
/** A kubelet can miss a changed annotation until its next sync, up to 90 s later. So an open request is written this often. */
export const RESEND_MS = 5000;

export interface Target {
  probe: Exclude<Probe, 'size'>;
  /** The agent finds DNS and the API server as any pod does. */
  host?: string;
  port?: number;
  /** It has never answered in this cluster, which may be on purpose. */
  optional?: boolean;
}

export interface Request {
  id: string;
  peers: string[];
  size?: number;
  replySize?: number;
  patienceMs: number;
  /** Changes each time that it is written again. The agent goes by the id alone. */
  resent: number;
}

export interface Plan {
  /** The agent's own entry in the roster, which lists every agent's addresses, one agent to a line. */
  self: string;
  peers: string[];
  /** What all agents share, and so try less often in a larger cluster. */
  targets: Target[];
  targetEveryMs: number;
  request?: Request;
}

/** A probe that has gone unanswered several times in a row. */
export interface Miss extends Omit<Target, 'probe' | 'port'> {
  probe: Probe;
  since: number;
  confirmed: boolean;
  /** Whether it has ever passed from this agent. */
  worked: boolean;
  /** Whether the peer's own probes still arrive. */
  heard?: boolean;
  largest?: number;
}

/** All times are by the agent's clock. */
export interface Report {
  at: number;
  /** When it got its first plan. */
  started: number;
  /** Since when it has run without a stall. */
  awake: number;
  /** Whether every probe has passed at least once, and none is failing. */
  ready: boolean;
  /** The addresses of the peers that it is trying. */
  tried: string[];
  /** The hosts of the optional targets that have answered. */
  proven: string[];
  misses: Miss[];
  answer?: { id: string; misses: Miss[] };
}
