/** A real control plane with netrule's manifests, and the operator running as its own ServiceAccount. */
import { allControllers } from '../../src/operator/controllers.js';
import { runControllers } from '../../src/operator/runtime/run-controllers.js';
import { OPERATOR_NAMESPACE } from '../../src/operator/runtime/installation.js';
import { loadRules } from '../../src/index.js';
import { findCondition } from '../../src/kube/conditions.js';
import { CONFIG_MAP, refOf } from '../../src/kube/objects.js';
import { startControlPlane } from '../../tools/control-plane/index.js';
import { ACCOUNT, answerProbe, install } from '../../tools/local-cluster.js';
import { testLog } from './cluster.js';
import { eventually } from './eventually.js';

export const NETWORK = { apiVersion: 'operator.openshift.io/v1', kind: 'Network', name: 'cluster' };
export const NETWORK_CONFIG = { apiVersion: 'config.openshift.io/v1', kind: 'Network', name: 'cluster' };
export const ADDONS = {
  apiVersion: 'networkaddonsoperator.network.kubevirt.io/v1',
  kind: 'NetworkAddonsConfig',
  name: 'cluster',
};
const OPERATOR_USER = `system:serviceaccount:${ACCOUNT.namespace}:${ACCOUNT.name}`;

export const configMap = (name, namespace = OPERATOR_NAMESPACE) => ({ ...CONFIG_MAP, namespace, name });
export const daemonSet = (namespace, name) => ({ apiVersion: 'apps/v1', kind: 'DaemonSet', namespace, name });
export const RECORD = configMap('applied-cluster');
export const ADDONS_RECORD = configMap('cluster-networks-addons-operator-applied-cluster');
export const OVN_NODE = daemonSet('openshift-ovn-kubernetes', 'ovnkube-node');
export const OVN_CONFIG = configMap('ovnkube-config', 'openshift-ovn-kubernetes');

/** `options` are those of `startControlPlane`, and `hostMTU`, which stands in for the probe unless it is false. */
export async function startCluster({ hostMTU = 1500, ...options } = {}) {
  const plane = await startControlPlane(options);
  const kubeconfig = await install(plane);
  if (hostMTU) await answerProbe(plane, hostMTU);
  const { admin } = plane;
  let running;

  const cluster = {
    ...plane,
    operatorKubeconfig: kubeconfig,

    /** Runs the operator in this process, in place of any that is running. `options` go to `allControllers`; admission is off unless they say otherwise. */
    async startOperator({ rules, options, ...run } = {}) {
      await cluster.stopOperator();
      const controllers = allControllers(rules ?? (await loadRules()), { admission: 'off', ...options });
      running = await runControllers({ controllers, log: testLog, release: '1.0.0', kubeconfig, env: {}, ...run });
      await running.started;
      return running;
    },
    stopOperator: async () => running?.stop(),
    async stop() {
      await cluster.stopOperator();
      await plane.stop();
    },

    /** Merge-patches a resource's spec, and waits until status speaks of that edit, if it says which it speaks of. */
    async edit(ref, spec) {
      const { metadata } = await admin.patch(ref, { spec });
      if (ref === NETWORK)
        await eventually(async () => (await admin.get(ref)).status?.observedGeneration >= metadata.generation);
    },
    /** Waits for a condition to have this status, and a message that matches, and returns it. */
    condition: (ref, type, status, message = /^/) =>
      eventually(async () => {
        const condition = findCondition((await admin.get(ref)).status?.conditions, type);
        if (condition?.status === status && message.test(condition.message ?? '')) return condition;
        throw new Error(`${type} is ${JSON.stringify(condition)}`);
      }),
    applied: async (ref = RECORD) => JSON.parse((await admin.get(ref)).data.applied),
    exists: (ref) => eventually(() => admin.get(ref)),
    gone: (ref) => eventually(async () => !(await admin.get(ref))),

    /** Stands in for the kubelets: reports that a workload's pods run. */
    async rollOut(workload, status = {}) {
      const { kind, metadata, spec } = await admin.get(workload);
      const pods = spec.replicas ?? 3;
      const names =
        kind === 'DaemonSet'
          ? [
              'desiredNumberScheduled',
              'currentNumberScheduled',
              'updatedNumberScheduled',
              'numberAvailable',
              'numberReady',
            ]
          : ['replicas', 'updatedReplicas', 'availableReplicas', 'readyReplicas'];
      const counts = {
        ...Object.fromEntries(names.map((name) => [name, pods])),
        ...(kind === 'DaemonSet' && { numberUnavailable: 0 }),
      };
      await admin.patch(
        workload,
        { status: { observedGeneration: metadata.generation, ...counts, ...status } },
        { subresource: 'status' },
      );
    },
    async rollOutAll({ except = [] } = {}) {
      for (const kind of ['DaemonSet', 'Deployment']) {
        const workloads = await admin.list({ apiVersion: 'apps/v1', kind, labelSelector: 'netrule.io/managed' });
        for (const each of workloads) if (!except.includes(each.metadata.name)) await cluster.rollOut(refOf(each));
      }
    },
    /** The operator's writes so far, its Lease aside. Needs the `audit` option. */
    writes: () =>
      plane
        .auditEvents()
        .filter(({ user, objectRef }) => user.username === OPERATOR_USER && objectRef?.resource !== 'leases'),
  };
  return cluster;
}
