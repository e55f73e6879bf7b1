/** Where a rollout stands. It is stored before it is acted on, so another process can go on from it. */
import type { Step } from '../../change/staging.js';
import type { KubeClient } from '../../kube/client.js';
import type { JsonObject } from '../../values/json.js';
import { StoredDocument } from './document.js';

/** On the progress ConfigMap, where `netrule pause` and `netrule resume` write. */
export const PAUSED = 'netrule.io/paused';
export const CONFIRMED = 'netrule.io/confirmed';

export const STATES = ['running', 'waiting', 'paused', 'rolling_back', 'rolled_back', 'halted', 'done'] as const;

export interface NodeProgress {
  name: string;
  /** `probe` sends traffic from a pod that was already running, and `probe-new` from one that the new config set up. */
  stage: 'check' | 'restart' | 'probe' | 'probe-new' | 'drain';
  since: number;
  /** Whether its pods must be recreated. Undefined leaves that to whether a DaemonSet's pod on it is outdated. */
  drain?: boolean;
  /** No new pod may start on it, since its config is changing or not yet proved. */
  cordoned?: boolean;
  /** Whether any of its other pods can have started with the step's config. */
  exposed?: boolean;
  /** The DaemonSets whose pods must be ready again. */
  awaited?: string[];
  /** Pods that were created by this time, on the API server's clock, are evicted. */
  cutoff?: string;
  /** What it waits for, and whether a person must act. */
  why?: string;
  blocked?: boolean;
}

/** The nodes are taken in the order of their ranks, so a cursor says which have been begun, however many there are. */
export interface Walk {
  cursor: string;
  batch: NodeProgress[];
  /** How many nodes have passed their probes. The batch grows with it. */
  proved: number;
  /** A digest of the pods that the DaemonSets want. If it changes, the walk starts again. */
  pods?: string;
  /** The furthest cursor of an earlier walk of this step, or of the step that this one takes back. */
  reached: string;
  /** Nodes that were taken before their turn. */
  early: string[];
  /** Nodes that were down when their turn came. */
  skipped: string[];
  /** Nodes that were passed while their agent was silent, and so are not expected to report. */
  unheard: string[];
  /** When failing traffic was first and last seen. */
  failing?: { since: number; last: number };
  /** Since when a changed node has been down or silent. */
  silentSince?: number;
  /** Since when all nodes have been done, and heard from. */
  endedAt?: number;
}

export interface Progress {
  /** The resource's uid. */
  owner: string;
  /** A digest of the spec that it was last planned for. */
  wanted: string;
  state: (typeof STATES)[number];
  message: string;
  goal: JsonObject;
  /** It follows no route: its one step only restarts pods. */
  plain?: boolean;
  /** It began with two configs on the nodes, so there is none to go back to. */
  mixed?: boolean;
  /** What was applied before the rollout, and before its present step. */
  lastGood: JsonObject;
  previous: JsonObject;
  waive: string[];
  /** The present step, and those that follow. */
  steps: Step[];
  finished: number;
  stage: 'before' | 'apply' | 'nodes' | 'after';
  since: number;
  walk?: Walk;
  /** The traffic that failed before the rollout changed anything. Undefined until that is known. */
  excused?: string[];
  /** Why it needs no proof: the network was down already, or an administrator let it pass silent agents. */
  unproved?: 'down' | 'confirmed';
  /** Digests of the nodes' boot ids when the step began. */
  boots?: string;
  /** What `netrule resume` would confirm. */
  asks?: string;
  /** Why it is going back. */
  failure?: string;
  /** The change that failed, and a digest of its pods. While they would be the same, it is not tried again. */
  tried?: { spec: JsonObject; pods: string };
  /** Why the spec was rolled back before this rollout. It stays rolled back. */
  earlierFailure?: string;
}

type Ended = 'done' | 'rolled_back' | 'halted';

export const isActive = (progress?: Progress): progress is Progress & { state: Exclude<Progress['state'], Ended> } =>
  progress !== undefined && !['done', 'rolled_back', 'halted'].includes(progress.state);

/** No rank comes after it. */
export const EVERY_NODE = '~';

export const newWalk = (reached = ''): Walk => ({
  cursor: '',
  batch: [],
  proved: 0,
  reached,
  early: [],
  skipped: [],
  unheard: [],
});

/** Whether more has changed than how far the walk has come, and what it waits for. */
export const isMilestone = (before: Progress | undefined, now: Progress): boolean =>
  !before ||
  (['wanted', 'finished', 'stage', 'failure', 'asks'] as const).some((key) => before[key] !== now[key]) ||
  before.steps.length !== now.steps.length ||
  (before.state === 'done') !== (now.state === 'done');

/** Goes on from the last milestone, when the progress has been deleted. Any node may have the step by now. */
export const resumedFrom = (milestone: Progress): Progress =>
  milestone.steps[0] && !milestone.steps[0].undoes && ['apply', 'nodes'].includes(milestone.stage)
    ? { ...milestone, walk: newWalk(EVERY_NODE) }
    : milestone;

export const progressName = (profile: string): string => `netrule-rollout-${profile}`;

export async function readProgress(client: KubeClient, namespace: string, profile: string) {
  const document = await StoredDocument.read<Progress>(client, namespace, progressName(profile));
  const { content } = document;
  // Release 0.1.0 took the nodes in another order, so its step is walked again.
  if (content?.walk && 'peers' in content.walk) content.walk = newWalk(EVERY_NODE);
  return document;
}
