/** What a drain may do with a pod. It evicts none that `kubectl drain` or a node autoscaler would leave. */
import { keyOf } from '../../kube/objects.js';
import { controllerOf, hasEnded, type Pod } from './pods.js';

const CONSENT = 'netrule.io/safe-to-evict';
const SAFE_TO_EVICT = 'cluster-autoscaler.kubernetes.io/safe-to-evict';
const DO_NOT_DISRUPT = ['karpenter.sh/do-not-disrupt', 'karpenter.sh/do-not-evict'];

export type DrainVerdict =
  /** It has no network of its own. */
  | { kind: 'ignore' }
  /** Only its kubelet can recreate it. */
  | { kind: 'static' }
  | { kind: 'evict' }
  | { kind: 'wait'; why: string };

/** The annotation, of a pod or of a node, that asks for no disruption. */
export const disruptionMarkIn = (annotations: Record<string, string> = {}): string | undefined =>
  annotations[SAFE_TO_EVICT] === 'false'
    ? SAFE_TO_EVICT
    : DO_NOT_DISRUPT.find((key) => (annotations[key] ?? 'false') !== 'false');

/** These have no owner, and the operator of each control-plane component makes them again. */
const isOpenShiftGuard = ({ metadata }: Pod) =>
  metadata.labels?.app === 'guard' && metadata.namespace!.startsWith('openshift-');

/** What an eviction would cost the pod's owner, if anything. */
function harmOf(pod: Pod, nodeMark: string | undefined): string | undefined {
  const { annotations = {} } = pod.metadata;
  const mark = disruptionMarkIn(annotations);
  if (mark) return `is marked with ${mark}`;
  if (nodeMark && controllerOf(pod)?.kind !== 'DaemonSet') return `is on a node that is marked with ${nodeMark}`;
  if (annotations[SAFE_TO_EVICT] === 'true' || isOpenShiftGuard(pod)) return undefined;
  if (!controllerOf(pod)) return 'has no controller to recreate it';
  if (controllerOf(pod)!.kind === 'Job') return 'belongs to a Job that has not finished';
  const disposable = (annotations[`${SAFE_TO_EVICT}-local-volumes`] ?? '').split(',').map((name) => name.trim());
  const volume = pod.spec.volumes?.find(({ name, emptyDir }) => emptyDir && !disposable.includes(name));
  return volume && `would lose the data in its emptyDir volume "${volume.name}"`;
}

/** `isOperand` says that netrule itself deploys the pod. `nodeMark` is the node's own mark against disruption. */
export function drainVerdict(pod: Pod, isOperand = false, nodeMark?: string): DrainVerdict {
  const { name, namespace, annotations } = pod.metadata;
  if (pod.spec.hostNetwork || hasEnded(pod)) return { kind: 'ignore' };
  if (controllerOf(pod)?.kind === 'Node') return { kind: 'static' };
  const harm = isOperand || annotations?.[CONSENT] === 'true' ? undefined : harmOf(pod, nodeMark);
  if (!harm) return { kind: 'evict' };
  const consent = `kubectl annotate pod -n ${namespace} ${name} ${CONSENT}=true`;
  return { kind: 'wait', why: `pod ${keyOf(pod.metadata)} ${harm}; to let it be evicted: ${consent}` };
}
