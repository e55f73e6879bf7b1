/** What the collector writes to the agents' pods. No kubelet runs, so no request is ever answered. */
import test from 'ava';
import { refOf } from '../../src/kube/objects.js';
import { runControllers } from '../../src/operator/runtime/run-controllers.js';
import { TrafficBoard } from '../../src/operator/traffic/board.js';
import { trafficController } from '../../src/operator/traffic/collector.js';
import { PLAN } from '../../src/operator/traffic/protocol.js';
import { startControlPlane } from '../../tools/control-plane/index.js';
import { testLog } from '../support/cluster.js';
import { eventually } from '../support/eventually.js';
import { addNode } from '../support/kubelets.js';

const namespace = 'netrule-guard';
const plane = await startControlPlane();
const { admin, kubeconfig } = plane;
for (const folder of ['guard', 'probes']) await plane.kubectl(['apply', '--kustomize', `manifests/${folder}`]);
const board = new TrafficBoard();
const controllers = [trafficController(board)];
const running = await runControllers({ controllers, log: testLog, release: '1', kubeconfig, env: {}, namespace });
test.after.always(() => running.stop().then(() => plane.stop()));

/** Returns what reads its plan. */
async function addAgent(name, ip) {
  await addNode(admin, name);
  const [daemonSet] = await admin.list({ apiVersion: 'apps/v1', kind: 'DaemonSet', namespace });
  const { metadata, spec } = daemonSet.spec.template;
  const pod = { metadata: { ...metadata, namespace, name }, spec: { ...spec, nodeName: name } };
  const ref = refOf(await admin.create({ apiVersion: 'v1', kind: 'Pod', ...pod }));
  const containerStatuses = [{ name: spec.containers[0].name, state: { running: {} } }];
  await admin.patch(ref, { status: { podIP: ip, podIPs: [{ ip }], containerStatuses } }, { subresource: 'status' });
  const plan = async () => (await admin.get(ref)).metadata.annotations?.[PLAN];
  await eventually(plan);
  return plan;
}

test('a request that gets no answer is written again as the same request, and to no other agent', async (t) => {
  const [asked, other] = [await addAgent('a', '127.8.0.1'), await addAgent('b', '127.8.0.2')];
  board.prove({ id: 'after', node: 'a' });
  const first = await eventually(async () => JSON.parse(await asked()).request);
  const untouched = await other();
  const second = await eventually(async () => {
    const { request } = JSON.parse(await asked());
    return JSON.stringify(request) !== JSON.stringify(first) && request;
  });
  t.like(second, { id: first.id, peers: ['127.8.0.2'] });
  t.is(await other(), untouched);
});
