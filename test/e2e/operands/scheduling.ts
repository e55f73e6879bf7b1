/** The real controllers make every workload's pods, and the real scheduler finds them nodes. No image is started. */
import test from 'ava';
import partition from 'lodash/partition.js';
import { refOf } from '../../../src/kube/objects.js';
import { identify } from '../../../src/render/manifest.js';
import { eventually } from '../../support/eventually.js';
import { podOf, precedesNetwork, workloadsIn } from '../../support/operands.js';
import { admin, apply, plane, RENDERED, schedules } from './scene.js';

const NOT_READY = ['not-ready', 'network-unavailable'].map((name) => ({
  key: `node.kubernetes.io/${name}`,
  effect: 'NoSchedule',
}));
const USER_CRITICAL = {
  apiVersion: 'scheduling.k8s.io/v1',
  kind: 'PriorityClass',
  metadata: { name: 'openshift-user-critical' },
  value: 1_000_000_000,
};
const NODES = ['control-1', 'control-2', 'worker-1', 'worker-2'];

async function setNodes({ facts, nodeLabels }, { ready }) {
  const controlRole = facts?.controlPlane?.label ?? 'node-role.kubernetes.io/control-plane';
  const setNode = async (name) => {
    const role = name.startsWith('control') ? controlRole : 'node-role.kubernetes.io/worker';
    const labels = { 'kubernetes.io/hostname': name, 'kubernetes.io/os': 'linux', 'kubernetes.io/arch': 'amd64' };
    const taints = [
      ...(role === controlRole ? [{ key: role, effect: 'NoSchedule' }] : []),
      ...(ready ? [] : NOT_READY),
    ];
    const node = { apiVersion: 'v1', kind: 'Node', metadata: { name } };
    await apply({ ...node, metadata: { name, labels: { ...labels, ...nodeLabels, [role]: '' } }, spec: { taints } });
    const allocatable = { cpu: '64', memory: '256Gi', pods: '250' };
    await apply({ ...node, status: { allocatable } }, { subresource: 'status' });
  };
  await Promise.all(NODES.map(setNode));
}

/** The pods of the round. Any others are ended, as a kubelet would, since they hold on to their host ports. */
async function podsOf(round) {
  const all = await admin.list({ apiVersion: 'v1', kind: 'Pod' });
  const [current, old] = partition(all, ({ metadata }) => metadata.labels.round === round);
  const others = ['--all-namespaces', `--selector=round!=${round}`];
  if (old.length > 0) await plane.kubectl(['delete', 'pods', ...others, '--force', '--grace-period=0', '--wait=false']);
  return current;
}

/** A DaemonSet that precedes the network must reach every node that it selects, whatever the taints. */
async function wanted(workload) {
  if (workload.kind !== 'DaemonSet') return workload.spec.replicas ?? 1;
  if (!precedesNetwork(workload)) return (await admin.get(refOf(workload))).status.desiredNumberScheduled || 1;
  return Object.keys(podOf(workload).nodeSelector).some((label) => label.startsWith('node-role')) ? 2 : NODES.length;
}

async function schedule(t, round, workloads) {
  for (const workload of workloads) {
    const marked = structuredClone(workload);
    const { metadata } = marked.spec.template;
    metadata.labels = { ...metadata.labels, round };
    metadata.annotations = { ...metadata.annotations, workload: identify(workload) };
    await apply(marked);
    t.teardown(() => admin.delete(refOf(workload)));
  }
  await eventually(async () => {
    const pods = await podsOf(round);
    for (const workload of workloads) {
      const own = pods.filter(({ metadata }) => metadata.annotations.workload === identify(workload));
      const [bound, count] = [own.filter(({ spec }) => spec.nodeName).length, await wanted(workload)];
      const why = own.flatMap(({ status }) => status.conditions?.[0].message ?? []);
      if (bound < count)
        throw new Error(`${identify(workload)}: ${own.length} pods, ${bound} of ${count} bound. ${why}`);
    }
    return true;
  });
}

/** Variants that differ only in what the containers are told would be admitted and scheduled alike. */
const shapes = new Set();
const UNSEEN = ['annotations', 'command', 'args', 'env', 'image'];
const shapeOf = (workloads) => JSON.stringify(workloads, (key, value) => (UNSEEN.includes(key) ? undefined : value));

for (const variant of RENDERED) {
  const workloads = workloadsIn(variant.objects);
  if (workloads.length === 0 || shapes.has(shapeOf(workloads))) continue;
  const round = String(shapes.add(shapeOf(workloads)).size);

  (schedules ? test.serial : test.serial.skip)(`${variant.name}: the pods are created and scheduled`, async (t) => {
    const [early, late] = partition(workloads, precedesNetwork);
    const needed = variant.objects.filter(({ kind }) => ['Namespace', 'PriorityClass'].includes(kind));
    await Promise.all(needed.map((object) => apply(object)));
    await (variant.facts?.openshift ? apply(USER_CRITICAL) : admin.delete(refOf(USER_CRITICAL)));

    await setNodes(variant, { ready: false });
    await schedule(t, round, early);
    await setNodes(variant, { ready: true });
    await schedule(t, round, late);
    t.pass();
  });
}
