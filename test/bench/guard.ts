/** The guard on a whole cluster: how soon it has judged everything, and what one change costs it. */
import { createNamespace, installOpenCrd } from '../support/cluster.js';
import { eventually } from '../support/eventually.js';
import { runNetrule } from '../support/command.js';
import { compare, eightAtOnce, nodeName, numbers, onNewCluster, readyNode } from './cluster.js';
import { report, timed } from './measure.js';

const POOL = { apiVersion: 'metallb.io/v1beta1', kind: 'IPAddressPool' };
const PEER = { apiVersion: 'crd.projectcalico.org/v1', kind: 'BGPPeer' };
const ACCOUNT = { namespace: 'netrule-guard', name: 'netrule' };
const node = (at) => ({ apiVersion: 'v1', kind: 'Node', name: nodeName(at) });

async function fill(admin, pools) {
  await installOpenCrd(admin, POOL);
  // With the mesh off and a pool that only BGP routes, losing the one peer is an error.
  const routed = [
    { ...PEER, metadata: { name: 'reflectors' }, spec: { peerSelector: 'has(reflector)' } },
    { ...PEER, kind: 'BGPConfiguration', metadata: { name: 'default' }, spec: { nodeToNodeMeshEnabled: false } },
    { ...PEER, kind: 'IPPool', metadata: { name: 'pods' }, spec: { cidr: '10.192.0.0/12' } },
  ];
  for (const each of routed) await installOpenCrd(admin, each, { namespaced: false });
  const namespace = await createNamespace(admin, 'shop');
  const address = (pool, host) => `100.${64 + (pool >> 8)}.${pool & 255}.${host}`;
  await eightAtOnce(numbers(5 * pools), (at) => admin.create(readyNode(at)));
  await eightAtOnce(numbers(pools), (at) =>
    admin.create({ ...POOL, metadata: { namespace, name: `p${at}` }, spec: { addresses: [`${address(at, 0)}/24`] } }),
  );
  // Headless, since the control plane's Service range is small.
  await eightAtOnce(numbers(10 * pools), (at) => {
    const spec = {
      clusterIP: 'None',
      ports: [{ port: 80 }],
      externalIPs: [address(at % pools, 1 + Math.floor(at / pools))],
    };
    return admin.create({ apiVersion: 'v1', kind: 'Service', metadata: { namespace, name: `s${at}` }, spec });
  });
  await admin.patch(node(7), { metadata: { labels: { reflector: 'true' } } });
  for (const each of routed) await admin.create(each);
  // It is judged with the others, so its refusal tells when all have been.
  await admin.create({ ...POOL, metadata: { namespace, name: 'z' }, spec: { addresses: ['nowhere'] } });
}

const guarding = (pools) =>
  onNewCluster(async (cluster, start) => {
    const { admin } = cluster;
    await cluster.kubectl(['apply', '-k', 'manifests/guard']);
    await fill(admin, pools);
    const kubeconfig = await cluster.kubeconfigFor({ serviceAccount: ACCOUNT });
    const guard = start(['--guard-only'], { kubeconfig });
    const refused = (count) => eventually(async () => (await guard.metric('netrule_guarded_refused')) === count);
    const passes = () => guard.metric('netrule_reconciles_total', 'controller="guard"');
    const judged = await timed(() => refused(1));

    const label = (value) => admin.patch(node(7), { metadata: { labels: { reflector: value } } });
    const noticed = await timed(() => label(null).then(() => refused(2)));
    const beat = () => {
      const status = { conditions: [{ type: 'Ready', status: 'True', lastHeartbeatTime: new Date().toISOString() }] };
      return eightAtOnce(numbers(500), (at) => admin.patch({ ...node(at), subresource: 'status' }, { status }));
    };
    // The first round outlasts the passes that store and report the lost label.
    await beat();
    const before = await passes();
    await beat();
    const during = (await passes()) - before;
    await label('true').then(() => refused(1));
    report(`${5 * pools} nodes: passes during 500 heartbeats`, during, 'passes');

    const status = await timed(() => runNetrule('.', 'status', { KUBECONFIG: cluster.kubeconfig }));
    return {
      'judged (ms)': judged,
      'lost label (ms)': noticed,
      'status (ms)': status,
      'memory (MiB)': guard.residentMiB(),
    };
  });

export const run = () => compare('pools, 5 nodes and 10 Services each', [100, 1000], guarding);
