/** A rollout over simulated nodes. This stands in for their kubelets and agents, and for the DaemonSet controller. */
import sumBy from 'lodash/sumBy.js';
import { refOf } from '../../src/kube/objects.js';
import { POD } from '../../src/operator/rollout/pods.js';
import { readProgress } from '../../src/operator/rollout/progress.js';
import { ACCOUNT } from '../../tools/local-cluster.js';
import { runNetrule } from '../support/command.js';
import { eventually } from '../support/eventually.js';
import { network } from '../support/judging.js';
import { standInTraffic } from '../support/kubelets.js';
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
  const bare = numbers(FOLLOWED + 150)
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

const rollingOut = (size) =>
  onNewCluster(async (cluster) => {
    const { admin } = cluster;
    await eightAtOnce(numbers(size), (at) => admin.create(readyNode(at)));
    await cluster.kubectl(['apply', '-f', '-'], runNetrule('.', 'pack examples/routed').stdout);
    await admin.create(network({ defaultNetwork: { type: 'Routed' }, disableNetworkDiagnostics: true }));
    const { metrics } = await cluster.startOperator({ options: { traffic: standInTraffic() } });
    const requests = async () =>
      sumBy((await metrics.registry.getSingleMetric('netrule_api_requests_total').get()).values, 'value');
    await cluster.exists(AGENTS);
    await runAgents(cluster);

    const before = await requests();
    await admin.patch(NETWORK, { spec: { defaultNetwork: { routedConfig: { mode: 'VXLAN' } } } });
    let largest = 0;
    const done = await eventually(
      async () => {
        await runAgents(cluster);
        const { content } = await readProgress(admin, ACCOUNT.namespace, 'network');
        largest = Math.max(largest, JSON.stringify(content).length);
        if (content.walk.proved < FOLLOWED) throw new Error(content.message);
        return content.walk.proved;
      },
      { timeoutMs: 300_000 },
    );
    return { 'a node (requests)': ((await requests()) - before) / done, 'progress (kB)': largest / 1000 };
  });

export const run = () => compare('nodes, staged', [500, 5000], rollingOut);
