/** Containers that keep crashing, as a pod's status tells of them. */
import type { KubeObject } from '../../../kube/objects.js';
import { getPath } from '../../../values/json.js';

interface ContainerStatus {
  name: string;
  state?: { waiting?: { reason?: string } };
  lastState?: { terminated?: { exitCode?: number; reason?: string } };
}

/** One line for each. A container's last message is left out, since it can quote its log. */
export function describeCrashes(pod: KubeObject): string[] {
  const node = getPath(pod, ['spec', 'nodeName']) as string | undefined;
  const containers = ['initContainerStatuses', 'containerStatuses'].flatMap(
    (list) => (getPath(pod, ['status', list]) ?? []) as unknown as ContainerStatus[],
  );
  return containers
    .filter(({ state }) => state?.waiting?.reason === 'CrashLoopBackOff')
    .map(({ name, lastState }) => {
      const { exitCode, reason } = lastState?.terminated ?? {};
      const exit = exitCode === undefined ? '' : ` (exit code ${exitCode}${reason ? `, ${reason}` : ''})`;
      return `pod ${pod.metadata.name} is in CrashLoopBackOff: container ${name}${node ? ` on node ${node}` : ''}${exit}`;
    });
}
