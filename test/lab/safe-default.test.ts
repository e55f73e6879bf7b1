/** With no annotation, a change that breaks traffic reaches one node and is taken back. The last test uninstalls netrule. */
import { join } from 'node:path';
import { PACKAGE_ROOT } from '../../src/rulebook/files.js';
import { IMAGES } from '../../tools/lab/index.js';
import { editNetwork, loadPack, networkSettled, replaceOperator, runNetrule } from '../../tools/lab/netrule.js';
import { isReady } from '../../tools/lab/pods.js';
import { askCommand, PodNetwork, probePods, PROBES } from '../../tools/lab/probes.js';
import { ROUTED_PACK } from '../../tools/lab/set-up.js';
import { ACCOUNT } from '../../tools/local-cluster.js';
import {
  assertNothingLeft,
  edit,
  loadFaultyPack,
  podsIn,
  progress,
  reaches,
  rolloutOf,
  says,
  stageRollouts,
} from './rollouts.js';
import { labTests, routedCluster, streamFor } from './support.js';
import { allReachable, assertNothingLost } from './traffic.js';

const test = await labTests({ setUp: routedCluster });

const ROUTED = 'netrule-routed';
const PROXY = 'openshift-kube-proxy';
const START = 'follow_nodes &';
const FORWARD = 'add chain inet routed forward { type filter hook forward priority 0; }';
const dropping = (match) => `nft '${FORWARD}; add rule inet routed forward ${match} drop'`;

/** Makes a change that must be rolled back, and returns the cause and the nodes whose pod in `namespace` it replaced. */
async function rolledBack(t, lab, change, namespace = ROUTED) {
  const before = await podsIn(lab, namespace);
  const stream = await streamFor(t, lab);
  const started = performance.now();
  const { state, failure } = await rolloutOf(lab, change);
  const seconds = Math.round((performance.now() - started) / 1000);
  t.is(state, 'rolled_back');
  await allReachable(lab);
  const { sent, lost, losses, outageSeconds } = await stream.stop();
  t.log(`rolled back after ${seconds} s; ${lost} of ${sent} packets lost, over ${Math.round(outageSeconds)} s`);
  const after = await podsIn(lab, namespace);
  const reached = Object.keys(after).filter((node) => after[node] !== before[node]);
  t.deepEqual(
    losses.filter(({ from, to }) => !reached.includes(from) && !reached.includes(to)),
    [],
  );
  return { failure, reached: reached.sort(), lost };
}

test('a move to VXLAN whose port is dropped between two nodes reaches one node, and is rolled back', async (t, lab) => {
  t.teardown(await lab.dropPort(lab.node('node-2'), lab.node('node-3'), { protocol: 'udp', port: 4789 }));
  const { failure, reached, lost } = await rolledBack(t, lab, () => edit(lab, { mode: 'VXLAN' }));
  t.regex(failure, /pods on node-[23] do not reach pods on node-[23]/);
  t.deepEqual(reached, ['node-2']);
  t.true(lost > 0);

  // Neither a new leader nor the loss of the progress tries it again.
  await lab.kubectl(['delete', 'configmap', `--namespace=${ACCOUNT.namespace}`, 'netrule-rollout-network']);
  await replaceOperator(lab);
  await lab.kubectl(['delete', 'serviceaccount', `--namespace=${ROUTED}`, 'routed']);
  await lab.until('a pass', () => lab.kubectl(['get', 'serviceaccount', `--namespace=${ROUTED}`, 'routed']));
  t.is((await progress(lab)).state, 'rolled_back');
  t.regex(
    await runNetrule(lab, ['history']),
    /mode: "?Direct"? -> "?VXLAN"?\n[^]* rollback .*\n.*mode: "?VXLAN"? -> "?Direct"?\n/,
  );
  await says(lab, 'Degraded', /was rolled back/);
  t.regex(await runNetrule(lab, ['status']).catch(({ message }) => message), /Degraded \(RolledBack\)/);
  await edit(lab, { mode: null });
  await networkSettled(lab);
  // The agents' tokens were those of the account that was deleted.
  await lab.kubectl(['delete', 'pods', `--namespace=${ROUTED}`, '--all']);
  await lab.until('the agents to run', async () => (await lab.pods(ROUTED)).filter(isReady).length === 3);
});

const PACKS = [
  ['turns Ready and stops forwarding', ['echo 1 >"/proc', 'echo 0 >"/proc'], /do not reach/],
  ['crashes', [START, 'echo 0 >/proc/sys/net/ipv4/ip_forward; exit 1'], /do not reach|is not ready/],
  ['drops DNS', ['  touch /tmp/ready', `${dropping('th dport 53')}; touch /tmp/ready`], /DNS does not answer/],
];

for (const [what, fault, cause] of PACKS)
  test(`a pack that ${what} reaches one node, and the last good one is put back`, async (t, lab) => {
    const { failure, reached } = await rolledBack(t, lab, () => loadFaultyPack(t, lab, ...fault));
    t.regex(failure, cause);
    t.deepEqual(reached, ['node-2']);
    const client = await PodNetwork.of(lab, (await probePods(lab))[1]);
    t.regex(await lab.until('the name to resolve', () => lab.inPod(client.pod, askCommand(PROBES.name))), /^node-/);
  });

test('a node that breaks after its proof is not excused, and is the first to be repaired', async (t, lab) => {
  const trap = `(until [ -e /run/routed/break ]; do sleep 0.2; done; rm /run/routed/break; ${dropping('')}) &`;
  const { failure, reached, lost } = await rolledBack(t, lab, async () => {
    await loadFaultyPack(t, lab, START, `${trap}\n${START}`);
    await reaches(lab, 'the last node', ({ walk }) => walk?.endedAt);
    await lab.node('node-3').run('touch /run/routed/break');
    const { walk } = await reaches(lab, 'the way back', ({ failure }) => failure);
    t.true(walk.early.includes('node-3'));
  });
  t.regex(failure, /node-3/);
  t.is(reached.length, 3);
  t.true(lost > 0);
  await loadPack(lab, ROUTED_PACK);
  await reaches(lab, 'the good pack to be in force', ({ state }) => state === 'done');
});

const proxyArguments = (lab, value) => editNetwork(lab, { kubeProxyConfig: value && { proxyArguments: value } });

test('a typo in nodeport-addresses reaches one node, and is rolled back', async (t, lab) => {
  const change = () => proxyArguments(lab, { 'nodeport-addresses': ['10.132.78.0/24'] });
  const { failure, reached, lost } = await rolledBack(t, lab, change, PROXY);
  t.regex(failure, /NodePorts do not answer on node-2/);
  t.deepEqual([reached, lost], [['node-2'], 0]);
  await lab.until('the NodePort', () =>
    lab.controlPlane.run(askCommand(lab.node('node-2').addresses[4], PROBES.nodePort)),
  );
  await proxyArguments(lab, null);
  await networkSettled(lab);
});

test('a node whose agent cannot be pulled is not changed, and one that reboots meanwhile keeps its config', async (t, lab) => {
  const [, two, three] = lab.nodes;
  const images = (...args) => two.run(['ctr', '--namespace=k8s.io', 'images', ...args]);
  const deleteAgent = () =>
    lab.kubectl([
      'delete',
      'pod',
      '--all-namespaces',
      '-l',
      'app=network-check-target',
      '--field-selector=spec.nodeName=node-2',
    ]);
  await images('tag', IMAGES.netrule, 'localhost/kept:1');
  await images('remove', IMAGES.netrule);
  await deleteAgent();
  const before = await podsIn(lab, PROXY);
  await proxyArguments(lab, { 'iptables-min-sync-period': ['7s'] });
  await says(lab, 'Progressing', /node-2: its traffic cannot be proved: .*(ErrImage|ImagePull)[^]*netrule resume/);

  await three.restart();
  await lab.nodesReady();
  const config = await lab.until('kube-proxy to run again', async () => {
    const pod = (await lab.pods(PROXY)).find(({ spec }) => spec.nodeName === 'node-3');
    return lab.kubectl([
      'exec',
      '-n',
      PROXY,
      pod.metadata.name,
      '-c',
      'kube-proxy',
      '--',
      'cat',
      '/config/kube-proxy-config.yaml',
    ]);
  });
  t.notRegex(config, /7s/);
  t.deepEqual(await podsIn(lab, PROXY), before);

  await proxyArguments(lab, null);
  await images('tag', 'localhost/kept:1', IMAGES.netrule);
  await deleteAgent();
  await networkSettled(lab);
  t.deepEqual(await podsIn(lab, PROXY), before);
  await allReachable(lab);
});

test('uninstalling takes back a step that is under way, and the network survives kubectl delete -k', async (t, lab) => {
  const stream = await streamFor(t, lab);
  await stageRollouts(lab);
  await edit(lab, { mtu: 1300 });
  await reaches(lab, 'a cordon', ({ walk }) => walk?.batch[0]?.cordoned && walk.batch[0].stage !== 'restart');
  await lab.kubectl(['delete', 'deployment', `--namespace=${ACCOUNT.namespace}`, 'netrule', '--cascade=foreground']);
  await assertNothingLeft(t, lab);
  await lab.kubectl(['rollout', 'status', `--namespace=${ROUTED}`, 'daemonset/routed']);
  t.notRegex(JSON.stringify((await lab.pods(ROUTED)).map(({ spec }) => spec)), /"1300"/);

  const before = await podsIn(lab, ROUTED);
  await lab.kubectl(['delete', '--ignore-not-found', '--kustomize', join(PACKAGE_ROOT, 'manifests')]);
  await lab.until('the garbage collector to have seen that', async () => {
    const daemonSet = await lab.admin.get({
      apiVersion: 'apps/v1',
      kind: 'DaemonSet',
      namespace: ROUTED,
      name: 'routed',
    });
    return !daemonSet?.metadata.ownerReferences.some(({ kind }) => kind === 'Network');
  });
  await lab.kubectl(['delete', 'pod', (await probePods(lab))[1].metadata.name]);
  await allReachable(lab);
  await assertNothingLost(t, stream);
  t.deepEqual(await podsIn(lab, ROUTED), before);
});
