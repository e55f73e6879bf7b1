/** The DaemonSets that a rollout restarts by itself, node by node. */
import maxBy from 'lodash/maxBy.js';
import type { KubeClient } from '../../kube/client.js';
import { keyOf, type KubeObject, refOf } from '../../kube/objects.js';
import { getPath } from '../../values/json.js';
import type { PolicyRule } from '../runtime/controller.js';
import type { NodePod } from './node-change.js';
import { containersIn, controllerOf, type Pod, troubleOf } from './pods.js';

const HASH = 'controller-revision-hash';

export const DAEMON_SET_RULES: PolicyRule[] = [
  { apiGroups: ['apps'], resources: ['controllerrevisions'], verbs: ['list'] },
];

export class DaemonSets {
  private constructor(
    /** By uid: its name, and the hash that its current pods have. */
    private readonly current: Map<string, { name: string; hash?: string }>,
  ) {}

  /** A text says which of them its controller has not caught up with. */
  static async read(client: KubeClient, objects: KubeObject[]): Promise<DaemonSets | string> {
    const current: DaemonSets['current'] = new Map();
    for (const object of objects) {
      const live = await client.get(refOf(object));
      const name = keyOf(object.metadata);
      if (!live || getPath(live, ['status', 'observedGeneration']) !== live.metadata.generation) return name;
      const labels = (getPath(live, ['spec', 'selector', 'matchLabels']) ?? {}) as Record<string, string>;
      const revisions = await client.list({
        apiVersion: 'apps/v1',
        kind: 'ControllerRevision',
        namespace: live.metadata.namespace,
        labelSelector: Object.entries(labels)
          .map((label) => label.join('='))
          .join(),
      });
      const own = revisions.filter(({ metadata }) => metadata.ownerReferences?.[0]?.uid === live.metadata.uid);
      current.set(live.metadata.uid!, { name, hash: maxBy(own, 'revision')?.metadata.labels?.[HASH] });
    }
    return new DaemonSets(current);
  }

  /** Undefined unless one of them runs this pod. */
  stateOf(pod: Pod): NodePod['daemonSet'] {
    const { name, hash } = this.current.get(controllerOf(pod)?.uid ?? '') ?? {};
    if (name === undefined) return undefined;
    const crashes = Math.max(0, ...containersIn(pod).map(({ restartCount }) => restartCount));
    return {
      name,
      outdated: hash !== undefined && pod.metadata.labels?.[HASH] !== hash,
      crashes,
      trouble: troubleOf(pod),
    };
  }
}
