/**
 * netrule takes over OVN-Kubernetes and Multus from upstream's objects, which you supply. See docs/lab.md.
 * With netrule's own release in their annotations, the takeover goes node by node.
 */
import { CONFIG_MAP } from '../../src/kube/objects.js';
import { PACKAGE_ROOT } from '../../src/rulebook/files.js';
import { networkOf, networkSettled, poolsOf } from '../../tools/lab/netrule.js';
import { isReady } from '../../tools/lab/pods.js';
import { askCommand, PodNetwork, probePods, PROBES, startProbes } from '../../tools/lab/probes.js';
import { ACCOUNT } from '../../tools/local-cluster.js';
import { MULTUS_IMAGES, runNetwork, unlessGiven } from './operands.js';
import { isolateUplinks, NO_UDP_AGGREGATION, OVN, SWITCHED_NODES } from './ovn-nodes.js';
import { labTests, streamFor } from './support.js';
import { allReachable, assertNothingLost } from './traffic.js';

const defaultNetwork = { type: 'OVNKubernetes' };
const RECORD = {
  ...poolsOf([4]),
  defaultNetwork: { ...defaultNetwork, ovnKubernetesConfig: { mtu: 1400, genevePort: 6081 } },
  disableMultiNetwork: false,
  deployKubeProxy: false,
};

const test = await labTests({
  ...SWITCHED_NODES,
  skip: unlessGiven('OVN_IMAGE', ...MULTUS_IMAGES, 'UPSTREAM_OBJECTS'),
  async setUp(lab) {
    await isolateUplinks(lab);
    // Upstream expects these of OpenShift's nodes.
    await lab.kubectl(['label', '--overwrite', 'node', 'node-1', 'node-role.kubernetes.io/master=']);
    for (const node of lab.nodes) await node.run('mkdir -p /run/multus/cni/net.d');

    const applyAsUpstream = ['apply', '--server-side', '--field-manager=cluster-network-operator/operconfig'];
    await lab.kubectl([...applyAsUpstream, `--filename=${process.env.UPSTREAM_OBJECTS}`]);
    await lab.kubectl([
      'apply',
      '--server-side',
      ...['operator/namespace.yaml', 'crds/networks.operator.openshift.io.yaml'].map(
        (file) => `--filename=${PACKAGE_ROOT}/manifests/${file}`,
      ),
    ]);
    await lab.kubectl(['wait', '--for=condition=Established', '--timeout=120s', 'crd', '--all']);
    await lab.apply(networkOf([4], { defaultNetwork }), NO_UDP_AGGREGATION);
    const metadata = { namespace: ACCOUNT.namespace, name: 'applied-cluster' };
    const record = { ...CONFIG_MAP, metadata, data: { applied: JSON.stringify(RECORD) } };
    await lab.kubectl([...applyAsUpstream, '--filename=-'], JSON.stringify(record));
    await lab.nodesReady();
    await startProbes(lab);
    await allReachable(lab);
  },
});

const uidsOf = (pods) => pods.map(({ metadata }) => metadata.uid);

test('pods that were wired under upstream’s objects lose no packet, and new pods join them', async (t, lab) => {
  const operands = async () => [...(await lab.pods(OVN)), ...(await lab.pods('openshift-multus'))];
  await lab.until('upstream’s pods to be ready', async () => (await operands()).every(isReady));
  const [theirs, wired] = [uidsOf(await operands()), await probePods(lab)];
  const stream = await streamFor(t, lab);
  await runNetwork(lab, { defaultNetwork });
  await lab.until('upstream’s pods to go', async () => !uidsOf(await operands()).some((uid) => theirs.includes(uid)));
  await networkSettled(lab);
  await assertNothingLost(t, stream);
  t.deepEqual(uidsOf(await probePods(lab)), uidsOf(wired));

  await lab.kubectl(['delete', 'pod', wired[1].metadata.name]);
  await allReachable(lab);
  const { spec } = await lab.admin.get({ apiVersion: 'v1', kind: 'Service', ...PROBES });
  const old = await PodNetwork.of(lab, wired[0]);
  await lab.until('the new pod to answer', async () => /node-2/.test(await old.run(askCommand(spec.clusterIP))));
});
