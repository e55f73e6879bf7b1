/** What admission adds to an edit of a Network with 1,000 additional networks. */
import { BINDING } from '../../src/admission/policy.js';
import { spawnOperator } from '../../tools/local-cluster.js';
import { eventually } from '../support/eventually.js';
import { NETWORK, RECORD, startCluster } from '../support/operator.js';
import { median, repeat, report, timed } from './measure.js';

const additionalNetworks = Array.from({ length: 1000 }, (_, at) => ({
  name: `net${at}`,
  namespace: 'missing',
  type: 'Raw',
  rawCNIConfig: JSON.stringify({ cniVersion: '1.0.0', type: 'bridge', bridge: `br${at}` }),
}));

export async function run() {
  const cluster = await startCluster();
  const { admin } = cluster;
  const operator = spawnOperator(cluster.operatorKubeconfig, { args: ['--admission=deny'] });
  const edit = (spec) => admin.patch(NETWORK, { spec }, { dryRun: true });
  const isDenied = () =>
    edit({ defaultNetwork: { ovnKubernetesConfig: { genevePort: 6082 } } }).then(
      () => false,
      ({ message }) => message.includes('genevePort cannot change'),
    );
  const editMs = async () => median(await repeat(15, () => timed(() => edit({ logLevel: 'Debug' }))));
  try {
    const { name, ...kind } = NETWORK;
    const spec = {
      clusterNetwork: [{ cidr: '10.128.0.0/14', hostPrefix: 23 }],
      serviceNetwork: ['172.30.0.0/16'],
      defaultNetwork: { type: 'OVNKubernetes' },
      additionalNetworks,
    };
    await admin.create({ ...kind, metadata: { name }, spec });
    await cluster.exists(RECORD);
    await eventually(isDenied, { intervalMs: 250, timeoutMs: 300_000 });
    console.log('at 1,000 networks, an unsafe edit is denied');
    await operator.stop();
    const on = await editMs();
    for (const { metadata } of await admin.list(BINDING)) await admin.delete({ ...BINDING, name: metadata.name });
    await eventually(async () => !(await isDenied()), { intervalMs: 250 });
    const off = await editMs();
    report('an edit at 1,000 networks', on, 'ms', { baseline: { name: 'admission off', value: off }, most: 3 * off });
  } finally {
    await operator.stop();
    await cluster.stop();
  }
}
