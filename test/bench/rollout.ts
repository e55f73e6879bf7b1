/** A staged change over simulated nodes. This stands in for their kubelets and for the DaemonSet controller. */
import { refOf } from '../../src/kube/objects.js';
import { POD } from '../../src/operator/rollout/pods.js';
import { readProgress } from '../../src/operator/rollout/progress.js';
import { ACCOUNT } from '../../tools/local-cluster.js';
import { runNetrule } from '../support/command.js';
import { eventually } from '../support/eventually.js';
import { network } from '../support/judging.js';
import { daemonSet, NETWORK } from '../support/operator.js';
import { compare, eightAtOnce, nodeName, numbers, onNewCluster, readyNode } from './cluster.js';

/** The rollout is followed until it has passed this many nodes. */
const FOLLOWED = 300;
const AGENTS = daemonSet('netrule-routed', 'routed');

async function runAgents({ admin, rollOut }) {
  for (const each of await admin.list({ apiVersion: 'apps/v1', kind: 'DaemonSet' })) {
    if (each.status.observedGeneration === each.metadata.generation) continue;
    if (each.metadata.name === AGENTS.name) {
      const metadata = { ...ownedBy(each), name: `r${each.metadata.generation}` };
      await admin.create({
        apiVersion: 'apps/v1',
        kind: 'ControllerRevision',
        metadata,
        revision: each.metadata.generation,
        data: {},
      });
    }
    await rollOut(refOf(each));
  }
  const agents = await admin.get(AGENTS);
  const running = new Set((await admin.list({ ...POD, namespace: AGENTS.namespace })).map(({ spec }) => spec.nodeName));
  const bare = numbers(FOLLOWED + 100)
    .map(nodeName)
    .filter((name) => !running.has(name));
  await eightAtOnce(bare, async (name) => {
    const spec = { nodeName: name, terminationGracePeriodSeconds: 0, containers: [{ name: 'a', image: 'a' }] };
    const pod = await admin.create({ ...POD, metadata: { ...ownedBy(agents), name }, spec });
    await admin.patch(
      refOf(pod),
      { status: { conditions: [{ type: 'Ready', status: 'True' }] } },
      { subresource: 'status' },
    );
  });
}

const ownedBy = ({ apiVersion, kind, metadata: { name, namespace, uid, generation }, spec }) => ({
  namespace,
  labels: { ...spec.selector.matchLabels, 'controller-revision-hash': `g${generation}` },
  ownerReferences: [{ apiVersion, kind, name, uid, controller: true }],
});

/** Returns how many it has answered. */
async function answerProbes({ admin }) {
  const pending = await admin.list({ ...POD, namespace: ACCOUNT.namespace, fieldSelector: 'status.phase=Pending' });
  await eightAtOnce(pending, (pod) => {
    const [{ name, image }] = pod.spec.containers;
    const state = { terminated: { exitCode: 0, message: '{"failed":{}}' } };
    const status = pod.metadata.name.includes('echo')
      ? { phase: 'Running', podIP: '10.128.0.2', podIPs: [{ ip: '10.128.0.2' }] }
      : { phase: 'Succeeded', containerStatuses: [{ name, image, imageID: '', ready: false, restartCount: 0, state }] };
    return admin.patch(refOf(pod), { status }, { subresource: 'status' });
  });
  return pending.length;
}

const rollingOut = (size) =>
  onNewCluster(async (cluster, start) => {
    const { admin } = cluster;
    await eightAtOnce(numbers(size), (at) => admin.create(readyNode(at)));
    await cluster.kubectl(['apply', '-f', '-'], runNetrule('.', 'pack examples/routed').stdout);
    const config = network({ defaultNetwork: { type: 'Routed' }, disableNetworkDiagnostics: true });
    await admin.create({ ...config, metadata: { name: 'cluster', annotations: { 'netrule.io/rollout': 'staged' } } });
    const operator = start(['--admission=off']);
    await cluster.exists(AGENTS);
    await runAgents(cluster);

    const before = await operator.metric('netrule_api_requests_total');
    await admin.patch(NETWORK, { spec: { defaultNetwork: { routedConfig: { mode: 'VXLAN' } } } });
    let [probes, largest] = [0, 0];
    const done = await eventually(
      async () => {
        await runAgents(cluster);
        probes += await answerProbes(cluster);
        const { content } = await readProgress(admin, ACCOUNT.namespace, 'network');
        largest = Math.max(largest, JSON.stringify(content).length);
        const passed = Number(content.walk.cursor.slice('node-'.length)) + 1;
        if (passed < FOLLOWED) throw new Error(content.message);
        return passed;
      },
      { timeoutMs: 300_000 },
    );
    const requests = (await operator.metric('netrule_api_requests_total')) - before;
    return { 'a node (requests)': requests / done, 'a node (probes)': probes / done, 'progress (kB)': largest / 1000 };
  });

export const run = () => compare('nodes, staged', [500, 5000], rollingOut);
