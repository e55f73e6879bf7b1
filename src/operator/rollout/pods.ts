/** What a rollout reads of pods. */
import type { KubeObject } from '../../kube/objects.js';

export const POD = { apiVersion: 'v1', kind: 'Pod' };

interface ContainerStatus {
  name: string;
  restartCount: number;
  state?: { waiting?: { reason?: string }; terminated?: { message?: string; exitCode: number } };
}

export interface Pod extends KubeObject {
  spec: { nodeName?: string; hostNetwork?: boolean; volumes?: { name: string; emptyDir?: object }[] };
  status: {
    phase?: string;
    reason?: string;
    conditions?: { type: string; status: string }[];
    initContainerStatuses?: ContainerStatus[];
    containerStatuses?: ContainerStatus[];
  };
}

export const isReady = ({ metadata, status }: Pod): boolean =>
  !metadata.deletionTimestamp &&
  (status.conditions ?? []).some((each) => each.type === 'Ready' && each.status === 'True');

export const hasEnded = ({ status }: Pod): boolean => status.phase === 'Succeeded' || status.phase === 'Failed';

export const controllerOf = ({ metadata }: Pod) => metadata.ownerReferences?.find(({ controller }) => controller);

export const containersIn = ({ status }: Pod): ContainerStatus[] => [
  ...(status.initContainerStatuses ?? []),
  ...(status.containerStatuses ?? []),
];

/** Why it is not running yet, in the kubelet's word. */
export function troubleOf(pod: Pod): string {
  const waiting = containersIn(pod).find(({ state }) => state?.waiting?.reason);
  return waiting
    ? `${waiting.name}: ${waiting.state!.waiting!.reason}`
    : (pod.status.reason ?? pod.status.phase ?? 'Pending');
}
