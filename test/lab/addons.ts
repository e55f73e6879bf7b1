/** The NetworkAddonsConfig of a lab. */
import { findCondition } from '../../src/kube/conditions.js';

const KIND = { apiVersion: 'networkaddonsoperator.network.kubevirt.io/v1', kind: 'NetworkAddonsConfig' };
export const ADDONS = { ...KIND, name: 'cluster' };
export const ADDONS_NAMESPACE = 'cluster-network-addons';

export const createAddons = (lab, spec) => lab.apply({ ...KIND, metadata: { name: ADDONS.name }, spec });

/** Waits until these workloads are ready, no others are left, and the config says that all is well. */
export async function addonsSettled(lab, workloads: string[]) {
  await lab.until('the addons to roll out', async () => {
    const list = ['get', 'daemonsets,deployments', `--namespace=${ADDONS_NAMESPACE}`, '--output=json'];
    const { items } = JSON.parse(await lab.kubectl(list));
    const names = items.map(({ metadata }) => metadata.name).sort();
    if (names.join() !== [...workloads].sort().join()) throw new Error(`these run: ${names.join(', ')}`);
    const { conditions } = (await lab.admin.get(ADDONS)).status;
    const holds = (type) => findCondition(conditions, type)?.status === 'True';
    const ready = items.every(({ kind, status }) =>
      kind === 'DaemonSet' ? status.numberReady === status.desiredNumberScheduled : status.readyReplicas,
    );
    return ready && holds('Available') && !holds('Progressing') && !holds('Degraded');
  });
}
