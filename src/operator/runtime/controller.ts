import type { Logger } from 'pino';
import type { KubeClient } from '../../kube/client.js';
import type { EventRecorder } from '../../kube/events.js';
import type { KubeObject } from '../../kube/objects.js';
import type { Clock } from '../../kube/time.js';
import type { WatchChange, WatchCache, WatchSpec } from '../../kube/watch-cache.js';
import type { PolicyRule } from '../../values/rbac.js';
import type { HealthBoard, HealthSource } from './health.js';
import type { Metrics } from './metrics.js';

export type { PolicyRule };

export interface Controller {
  name: string;
  /** Everything that it asks of the API server. The operator's ClusterRole is generated from these. */
  rules: PolicyRule[];
  /** Where its outcomes go on the health board. Without a source they are only logged. */
  source?: HealthSource;
  /** The Degraded reason for an error that `reconcile` throws; by default `ReconcileError`. */
  failureReason?: string;
  /** How many keys may be reconciled at once; by default one. */
  concurrency?: number;
  /** Whether it starts ahead of the others. */
  urgent?: boolean;
  /**
   * Whether it runs on a standby too, for the life of the process. No Lease stops several replicas of it from writing
   * at once.
   */
  everyReplica?: boolean;
  /**
   * Declares the watches and returns the reconciler, which first runs when they have all synced. It is called again
   * each time this process becomes the leader, so state belongs in its closure.
   */
  setup(context: Context): Reconcile;
}

/** Brings one key to its wanted state, from whatever state it finds. */
export type Reconcile = (key: string) => Promise<PassResult> | PassResult;

/** How a pass ended. Each replaces what the key's last pass put on the health board, except `retry`. */
export type PassResult =
  /** All is well. Runs again on a change. */
  | { kind: 'done' }
  /** All is well. Runs again on a change, or after this long. */
  | { kind: 'requeue'; afterMs: number }
  /** Progressing: it waits for something that it watches, or for `afterMs` at most. */
  | { kind: 'waiting'; reason: string; message: string; afterMs?: number }
  /** Degraded, at once unless `debounced`. Only an edit can cure it, so it is not retried. */
  | { kind: 'refused'; reason: string; message: string; debounced?: boolean }
  /** Retried with backoff, and Degraded if it lasts. Throwing means the same. */
  | { kind: 'failed'; reason: string; message: string }
  /** Retried with backoff, and says nothing about health. */
  | { kind: 'retry' };

export const DONE: PassResult = { kind: 'done' };

/** Which keys a change to a watched object concerns: always the same one, or those that a function names. */
export type Trigger<Kept> = string | ((change: WatchChange<Kept>) => Iterable<string>);

/** The trigger for a controller's own resource. */
export function ownKey({ key }: { key: string }): string[] {
  return [key];
}

/** What all controllers share. */
export interface Services {
  /** Refuses to write once this process is no longer the leader, except for an `everyReplica` controller. */
  client: KubeClient;
  log: Logger;
  clock: Clock;
  /** The operator's own namespace. */
  namespace: string;
  release: string;
  env: Readonly<Record<string, string | undefined>>;
  events: EventRecorder;
  metrics: Metrics;
  health: HealthBoard;
  /** Aborts when the controllers stop. */
  signal: AbortSignal;
}

export interface Context extends Services {
  /**
   * A shared cache, whose changes enqueue keys. A fixed key is also enqueued when the kind appears or goes. A watch may
   * be opened during a pass too, which must then await `synced` itself.
   */
  watch<T extends KubeObject = KubeObject, Kept = T>(
    spec: WatchSpec<T, Kept>,
    trigger?: Trigger<Kept>,
  ): WatchCache<Kept>;
  /** Undoes this controller's `watch` calls that returned this cache. */
  unwatch(cache: object): void;
  enqueue(key: string): void;
  /** Runs `task` after the last pass, while the client still works. It gets about a second, or `needsMs`. */
  onStop(task: () => Promise<unknown>, needsMs?: () => number): void;
}
