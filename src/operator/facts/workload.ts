/** A DaemonSet, Deployment or StatefulSet, cut down to what tells how its rollout is going. */
import omit from 'lodash/omit.js';
import { type KubeObject, type Ref, refOf } from '../../kube/objects.js';
import { identify } from '../../render/manifest.js';
import { getPath } from '../../values/json.js';

export const HUNG = 'networkoperator.openshift.io/rollout-hung';
export const NON_CRITICAL = 'networkoperator.openshift.io/non-critical';

export interface Workload {
  id: string;
  ref: Ref;
  annotations: Record<string, string>;
  podSelector: string;
  /** Whether its own controller has seen its present spec. */
  observed: boolean;
  desired: number;
  /** Pods of any version. */
  existing: number;
  updated: number;
  available: number;
  unavailable: number;
  /** Its counts as they stand in its status. A rollout is hung when they stop changing. */
  counts: Record<string, number>;
}

export function summarizeWorkload(object: KubeObject): Workload {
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
    available,
    counts,
    ...pods,
  };
}

export function hasRolledOut({ observed, desired, existing, updated, available, unavailable }: Workload): boolean {
  return observed && updated >= Math.max(desired, existing) && unavailable === 0 && (available > 0 || desired === 0);
}
