/** Where a staged rollout stands. It is stored before it is acted on, so another process can go on from it. */
import type { Step } from '../../change/staging.js';
import type { KubeClient } from '../../kube/client.js';
import type { JsonObject } from '../../values/json.js';
import { StoredDocument } from './document.js';

/** On the resource: `staged` asks for it. */
export const ROLLOUT_ANNOTATION = 'netrule.io/rollout';
/** On the progress ConfigMap, where `netrule pause` and `netrule resume` write. */
export const PAUSED = 'netrule.io/paused';
export const CONFIRMED = 'netrule.io/confirmed';

export const STATES = ['running', 'waiting', 'paused', 'rolling_back', 'rolled_back', 'halted', 'done'] as const;

export interface NodeProgress {
  name: string;
  stage: 'baseline' | 'restart' | 'drain' | 'probe' | 'done';
  since: number;
  /** The probes that failed before the change. `*` stands for all. */
  excused?: string[];
  /** The DaemonSets whose pods must be ready again. */
  awaited?: string[];
  /** Pods that were created by this time, on the API server's clock, are evicted. */
  cutoff?: string;
  /** What it waits for, and whether a person must act. */
  why?: string;
  blocked?: boolean;
}

/** The nodes are taken in the order of their names, so a cursor says which are done, however many there are. */
export interface Walk {
  cursor: string;
  batch: NodeProgress[];
  /** While there is a batch: where the cursor goes after it. */
  last?: string;
  batches: number;
  /** The nodes that the batch's probes are sent to. */
  peers: string[];
  /** When the batch began. It names the batch's probe pods. */
  since: number;
  /** In an undo, the last node that the step had reached. */
  reached?: string;
  /** The first of the nodes that were down. */
  skipped: string[];
}

export interface Progress {
  /** The resource's uid. */
  owner: string;
  /** A digest of the spec that it was last planned for. */
  wanted: string;
  state: (typeof STATES)[number];
  message: string;
  goal: JsonObject;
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
  /** Digests of the nodes' boot ids when the step began. */
  boots?: string;
  /** The wait that `netrule resume` would confirm. */
  asks?: string;
  /** Why it is going back. */
  failure?: string;
}

type Ended = 'done' | 'rolled_back' | 'halted';

export const isActive = (progress?: Progress): progress is Progress & { state: Exclude<Progress['state'], Ended> } =>
  progress !== undefined && !['done', 'rolled_back', 'halted'].includes(progress.state);

export const progressName = (profile: string): string => `netrule-rollout-${profile}`;

export const readProgress = (client: KubeClient, namespace: string, profile: string) =>
  StoredDocument.read<Progress>(client, namespace, progressName(profile));
