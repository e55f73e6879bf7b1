/** A DaemonSet, Deployment or StatefulSet, cut down to what tells how its rollout is going. */
import omit from 'lodash/omit.js';
import type { KubeClient } from '../../kube/client.js';
import { ConnectionError } from '../../kube/errors.js';
import { type KubeObject, type Ref, refOf } from '../../kube/objects.js';
import { identify, WORKLOADS } from '../../render/manifest.js';
import { getPath } from '../../values/json.js';
import type { Context } from '../runtime/controller.js';
import { selectionsOf, WatchSet } from '../runtime/watch-set.js';

export const HUNG = 'networkoperator.openshift.io/rollout-hung';
export const NON_CRITICAL = 'networkoperator.openshift.io/non-critical';

export interface Workload {
  id: string;
  ref: Ref;
  annotations: Record<string, string>;
  podSelector: string;
  /** Whether its own controller has seen its present spec. */
  observed: boolean;
  /** Whether its pods are replaced only when something deletes them, as a staged rollout does. */
  onDelete: boolean;
  desired: number;
  /** Pods of any version. */
  existing: number;
  updated: number;
  available: number;
  unavailable: number;
  /** Its counts as they stand in its status. A rollout is hung when they stop changing. */
  counts: Record<string, number>;
}

function summarizeWorkload(object: KubeObject): Workload {
  const counts = Object.fromEntries(
    Object.entries(object.status ?? {}).filter(([, value]) => typeof value === 'number'),
  ) as Record<string, number>;
  const count = (name: string) => counts[name] ?? 0;
  const replicas = (getPath(object, ['spec', 'replicas']) as number | undefined) ?? 1;
  const labels = (getPath(object, ['spec', 'selector', 'matchLabels']) ?? {}) as Record<string, string>;
  const available = count(object.kind === 'DaemonSet' ? 'numberAvailable' : 'availableReplicas');
  const pods =
    object.kind === 'DaemonSet'
      ? {
          desired: count('desiredNumberScheduled'),
          existing: count('currentNumberScheduled'),
          updated: count('updatedNumberScheduled'),
          unavailable: count('numberUnavailable'),
        }
      : {
          desired: replicas,
          existing: count('replicas'),
          updated: count('updatedReplicas'),
          unavailable: Math.max(count('unavailableReplicas'), replicas - available),
        };
  return {
    id: identify(object),
    ref: refOf(object),
    annotations: omit(object.metadata.annotations, ['kubectl.kubernetes.io/last-applied-configuration']),
    podSelector: Object.entries(labels)
      .map(([name, value]) => `${name}=${value}`)
      .join(),
    observed: count('observedGeneration') >= (object.metadata.generation ?? 0),
    onDelete: getPath(object, ['spec', 'updateStrategy', 'type']) === 'OnDelete',
    available,
    counts,
    ...pods,
  };
}

export function hasRolledOut({ observed, desired, existing, updated, available, unavailable }: Workload): boolean {
  return observed && updated >= Math.max(desired, existing) && unavailable === 0 && (available > 0 || desired === 0);
}

const isWorkload = ({ apiVersion, kind }: Ref) => apiVersion === 'apps/v1' && WORKLOADS.includes(kind);

/** Follows workloads by name. One that only has the right labels may be anyone's. */
export class Workloads {
  readonly #watches: WatchSet<Workload>;

  constructor(context: Context, key: string) {
    this.#watches = new WatchSet(context, { transform: summarizeWorkload }, key);
  }

  /** The live workloads among these objects. From then on, a change to one enqueues the key. */
  async among(refs: readonly Ref[]): Promise<Workload[]> {
    const failure = await this.#watches.follow(refs.filter(isWorkload));
    // Taking them for absent would roll out everything at once.
    if (failure) throw new ConnectionError(`the workloads cannot be listed: ${failure}`);
    return this.#watches.values();
  }
}

/** The same, for a command that looks once. */
export async function readWorkloads(client: KubeClient, refs: readonly Ref[]): Promise<Workload[]> {
  const lists = selectionsOf(refs.filter(isWorkload)).map((each) => client.snapshot(each, summarizeWorkload));
  return (await Promise.all(lists)).flatMap(({ items }) => items);
}
