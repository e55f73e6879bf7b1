/** Stands in for the kubelets and the traffic agents, so that a rollout can walk Nodes that exist only in the API server. */
import { setTimeout as delay } from 'node:timers/promises';
import { hasCode } from '../../src/kube/errors.js';
import { refOf } from '../../src/kube/objects.js';
import { WatchCache } from '../../src/kube/watch-cache.js';
import { POD } from '../../src/operator/rollout/pods.js';
import { testLog } from './cluster.js';

/** Agents that answer at once. A test changes `state` to have them report something else. */
export const standInTraffic = () => ({
  state: { state: 'passing', failures: [], causes: [], down: [], silent: [] },
  current() {
    return this.state;
  },
  prove() {
    if (this.state.state === 'unchecked') return { state: 'pending', agent: 'absent', why: 'there is no agent' };
    return { state: 'answered', failures: this.state.failures, peers: [] };
  },
});

export async function addNode(admin, name, labels = {}) {
  const node = await admin.create({
    ...{ apiVersion: 'v1', kind: 'Node' },
    metadata: { name, labels: { 'kubernetes.io/hostname': name, 'kubernetes.io/os': 'linux', ...labels } },
    status: {
      conditions: [{ type: 'Ready', status: 'True' }],
      allocatable: { cpu: '64', memory: '256Gi', pods: '250' },
    },
  });
  await admin.patch(refOf(node), { spec: { taints: null } });
}

function statusOf({ metadata, spec }) {
  if (!metadata.labels?.['netrule.io/probe'])
    return { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] };
  const [{ name, image }] = spec.containers;
  const state = { terminated: { exitCode: 0, message: '{"mtu":1500}' } };
  return {
    phase: 'Succeeded',
    containerStatuses: [{ name, image, imageID: '', ready: false, restartCount: 0, state }],
  };
}

/** Starts each pod that is bound to a node, and removes each that is being deleted. Returns what stops it. */
export function runKubelets(admin) {
  const pods = new WatchCache(admin, POD, { log: testLog });
  const run = (pod) =>
    pod.metadata.deletionTimestamp
      ? admin.delete(refOf(pod), { uid: pod.metadata.uid, gracePeriodSeconds: 0 })
      : admin.patch(refOf(pod), { status: statusOf(pod) }, { subresource: 'status' });
  let isStopped = false;
  const loop = (async () => {
    for (; !isStopped; await delay(50))
      for (const pod of pods.values())
        if (pod.spec.nodeName && (pod.metadata.deletionTimestamp || pod.status.phase === 'Pending'))
          await run(pod).catch((error) => hasCode(error, 404, 409) || Promise.reject(error));
  })();
  return () => {
    isStopped = true;
    pods.stop();
    return loop;
  };
}
