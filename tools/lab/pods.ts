import type { KubeObject } from '../../src/kube/objects.js';
import type { Family } from './addresses.js';

export const POD = { apiVersion: 'v1', kind: 'Pod' };
export const NODE = { apiVersion: 'v1', kind: 'Node' };

interface Conditions {
  conditions?: { type: string; status: string }[];
}

export interface Pod extends KubeObject {
  spec: { nodeName?: string; hostNetwork?: boolean };
  status: Conditions & {
    phase?: string;
    podIPs?: { ip: string }[];
    containerStatuses?: { restartCount: number; containerID?: string }[];
  };
}

export interface Node extends KubeObject {
  spec: { podCIDRs?: string[]; unschedulable?: boolean };
  status: Conditions & { nodeInfo: { bootID: string } };
}

/** Of a pod or a node. One that is being deleted is not ready. */
export function isReady({ metadata, status }: Pod | Node): boolean {
  return !metadata.deletionTimestamp && !!status.conditions?.some((c) => c.type === 'Ready' && c.status === 'True');
}

export function addressOf(pod: Pod, family: Family): string | undefined {
  return pod.status.podIPs?.map(({ ip }) => ip).find((ip) => ip.includes(':') === (family === 6));
}
