/** What the lab's tests of rollouts share. node-1 is the control plane, so the nodes go in the order 2, 3, 1. */
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readProgress } from '../../src/operator/rollout/progress.js';
import { editNetwork, loadPack, networkCondition, networkSettled } from '../../tools/lab/netrule.js';
import { NODE } from '../../tools/lab/pods.js';
import { PodNetwork, probePods } from '../../tools/lab/probes.js';
import { ROUTED_PACK } from '../../tools/lab/set-up.js';
import { ACCOUNT } from '../../tools/local-cluster.js';
import { folderWith } from '../support/command.js';
import { streamFor } from './support.js';
import { allReachable, assertNothingLost } from './traffic.js';

export const edit = (lab, routedConfig) => editNetwork(lab, { defaultNetwork: { routedConfig } });

export const progress = async (lab) => (await readProgress(lab.admin, ACCOUNT.namespace, 'network')).content;

export const reaches = (lab, what, isThere, timeoutMs?) =>
  lab.until(
    what,
    async () => {
      const now = await progress(lab);
      if (!now || !isThere(now)) throw new Error(`${now?.state}: ${now?.message} ${now?.failure ?? ''}`);
      return now;
    },
    timeoutMs,
  );

export const says = (lab, type, pattern) =>
  lab.until(`${type} to say ${pattern}`, async () => {
    const { message = '' } = (await networkCondition(lab, type)) ?? {};
    if (!pattern.test(message)) throw new Error(message);
    return message;
  });

/** Makes a change, and returns the progress of the rollout that follows, once that has ended. */
export async function rolloutOf(lab, change, timeoutMs?) {
  await change();
  await reaches(lab, 'the rollout to begin', ({ steps }) => steps.length > 0);
  return reaches(lab, 'the rollout to end', ({ steps }) => steps.length === 0, timeoutMs);
}

/** The uids of a namespace's pods, by node. */
export const podsIn = async (lab, namespace) =>
  Object.fromEntries((await lab.pods(namespace)).map(({ spec, metadata }) => [spec.nodeName, metadata.uid]));

/** Loads examples/routed with some text of its agent replaced. */
export async function loadFaultyPack(t, lab, from, to) {
  const folder = join(folderWith(t, {}), 'routed');
  cpSync(ROUTED_PACK, folder, { recursive: true });
  const script = join(folder, 'templates/routed/agent.sh');
  t.true(readFileSync(script, 'utf8').includes(from));
  writeFileSync(script, readFileSync(script, 'utf8').replace(from, to));
  await loadPack(lab, folder);
}

export async function assertNothingLeft(t, lab) {
  await lab.until('no cordon, probe pod or OnDelete DaemonSet to be left', async () => {
    const cordoned = (await lab.admin.list(NODE)).filter(({ spec }) => spec.unschedulable);
    const daemonSets = await lab.admin.list({ apiVersion: 'apps/v1', kind: 'DaemonSet' });
    const held = daemonSets.filter(({ spec }) => spec.updateStrategy.type === 'OnDelete');
    const left = [...cordoned, ...held, ...(await lab.pods(ACCOUNT.namespace, 'netrule.io/probe'))];
    if (left.length > 0) throw new Error(left.map(({ metadata }) => metadata.name).join());
    return true;
  });
  t.pass();
}

export async function assertPodMtu(t, lab, mtu) {
  const pods = await probePods(lab);
  const mtus = await Promise.all(pods.map(async (pod) => (await PodNetwork.of(lab, pod)).interfaceMtu()));
  t.deepEqual(mtus, Array(pods.length).fill(mtu));
  await allReachable(lab);
}

export async function assertSettled(t, lab, mtu) {
  await networkSettled(lab);
  await assertPodMtu(t, lab, mtu);
  await assertNothingLeft(t, lab);
}

export const stageRollouts = (lab) =>
  lab.kubectl(['annotate', '--overwrite', 'network.operator', 'cluster', 'netrule.io/rollout=staged']);

/** Enough for a route of several steps, where a provider takes a minute to start on each node. */
export const ROLLOUT_MS = 15 * 60_000;

/** Makes a change under a stream of packets. It must reach every node, and lose none. */
export async function assertRollsOut(t, lab, mtu, change) {
  const stream = await streamFor(t, lab);
  const { state, failure } = await rolloutOf(lab, change, ROLLOUT_MS);
  t.deepEqual({ state, failure }, { state: 'done', failure: undefined });
  await assertSettled(t, lab, mtu);
  await assertNothingLost(t, stream);
}
