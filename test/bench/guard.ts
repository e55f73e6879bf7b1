/** The guard, from its start until it has judged every stored pool and attachment. */
import { createNamespace, installOpenCrd } from '../support/cluster.js';
import { eventually } from '../support/eventually.js';
import { compare, eightAtOnce, numbers, onNewCluster } from './cluster.js';
import { timed } from './measure.js';

const POOL = { apiVersion: 'crd.projectcalico.org/v1', kind: 'IPPool' };
const ATTACHMENT = { apiVersion: 'k8s.cni.cncf.io/v1', kind: 'NetworkAttachmentDefinition' };
const ACCOUNT = { namespace: 'netrule-guard', name: 'netrule' };

const guarding = (pools) =>
  onNewCluster(async (cluster, start) => {
    const { admin } = cluster;
    await cluster.kubectl(['apply', '-k', 'manifests/guard']);
    await installOpenCrd(admin, POOL, { namespaced: false });
    await installOpenCrd(admin, ATTACHMENT, { plural: 'network-attachment-definitions' });
    const namespace = await createNamespace(admin, 'networks');
    const subnet = (at) => `10.${at >> 8}.${at & 255}.0/24`;
    const attachment = (name, config) =>
      admin.create({ ...ATTACHMENT, metadata: { namespace, name }, spec: { config } });
    await eightAtOnce(numbers(pools), (at) =>
      admin.create({ ...POOL, metadata: { name: `p${at}` }, spec: { cidr: subnet(at) } }),
    );
    await eightAtOnce(numbers(5 * pools), (at) =>
      attachment(`a${at}`, JSON.stringify({ type: 'bridge', ipam: { type: 'host-local', subnet: subnet(at) } })),
    );
    // These are judged last, so their refusals tell when all have been.
    await attachment('z', '{');
    await admin.create({ ...POOL, metadata: { name: 'z' }, spec: { cidr: '172.16.0.1/16' } });

    const kubeconfig = await cluster.kubeconfigFor({ serviceAccount: ACCOUNT });
    const guard = start(['--guard-only'], { kubeconfig });
    const time = await timed(() => eventually(async () => (await guard.metric('netrule_guarded_refused')) === 2));
    await cluster.exists({
      apiVersion: 'admissionregistration.k8s.io/v1',
      kind: 'ValidatingAdmissionPolicyBinding',
      name: 'netrule-guard.metal-lb-pool',
    });
    return { 'judged (ms)': time, 'memory (MiB)': guard.residentMiB() };
  });

export const run = () => compare('pools, 5 attachments each', [100, 1000], guarding);
