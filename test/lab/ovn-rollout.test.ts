/** OVN-Kubernetes under staged rollouts and a stream of packets, from images that you supply. See docs/lab.md. */
import { editNetwork, NETWORK, networkSettled, replaceOperator } from '../../tools/lab/netrule.js';
import { addressOf } from '../../tools/lab/pods.js';
import { probePods } from '../../tools/lab/probes.js';
import { IMAGES } from '../../tools/lab/set-up.js';
import { ACCOUNT } from '../../tools/local-cluster.js';
import { MULTUS_IMAGES, unlessGiven } from './operands.js';
import { isolateUplinks, OVN, ovnCluster, setHostMtu, SWITCHED_NODES } from './ovn-nodes.js';
import { assertRollsOut, ROLLOUT_MS, rolloutOf, says, stageRollouts } from './rollouts.js';
import { labTests, streamFor } from './support.js';
import { allReachable, assertNothingLost } from './traffic.js';

const { NEXT_OVN_IMAGE, NETRULE_LAB_IMAGES } = process.env;

const poolOf = (prefix) => ({ clusterNetwork: [{ cidr: `10.128.0.0/${prefix}`, hostPrefix: 23 }] });

const test = await labTests({
  ...SWITCHED_NODES,
  skip: unlessGiven('OVN_IMAGE', 'NEXT_OVN_IMAGE', ...MULTUS_IMAGES),
  async setUp(lab) {
    // The pool has room for two nodes.
    await ovnCluster(lab, poolOf(22));
    await stageRollouts(lab);
  },
});

const setMtu = (lab, mtu) => editNetwork(lab, { defaultNetwork: { ovnKubernetesConfig: { mtu } } });

async function restartOperator(lab, data) {
  const patch = `--patch=${JSON.stringify({ data })}`;
  await lab.kubectl(['patch', 'configmap', 'netrule-env', `--namespace=${ACCOUNT.namespace}`, patch]);
  await replaceOperator(lab);
}

const imagesOf = (pods) => [...new Set(pods.flatMap(({ spec }) => spec.containers.map(({ image }) => image)))];

test('an upgrade reaches the nodes, and then the control plane', async (t, lab) => {
  await assertRollsOut(t, lab, 1400, () =>
    restartOperator(lab, { OVN_IMAGE: NEXT_OVN_IMAGE, RELEASE_VERSION: '99.0.0' }),
  );
  const pods = await lab.pods(OVN);
  t.deepEqual(imagesOf(pods), [NEXT_OVN_IMAGE]);
  pods.sort((a, b) => a.metadata.creationTimestamp.localeCompare(b.metadata.creationTimestamp));
  t.deepEqual(
    pods.map(({ metadata, spec }) => `${metadata.labels.app} ${spec.nodeName}`),
    ['ovnkube-node node-2', 'ovnkube-node node-1', 'ovnkube-control-plane node-1'],
  );
});

test('one edit takes the MTU down', (t, lab) => assertRollsOut(t, lab, 1300, () => setMtu(lab, 1300)));

test('one edit takes the MTU up, once the hosts have room', async (t, lab) => {
  await assertRollsOut(t, lab, 1900, async () => {
    await setMtu(lab, 1900);
    await says(lab, 'Progressing', /step 1 of 2.*MTU of at least 2000; node-1 has 1500/);
    for (const node of lab.nodes) await setHostMtu(node, 2000);
  });
});

test('an image that has no OVN is taken back, and reaches one node only', async (t, lab) => {
  const spared = async () =>
    (await lab.pods(OVN, 'app=ovnkube-node')).find(({ spec }) => spec.nodeName === 'node-1').metadata.uid;
  const before = await spared();
  const stream = await streamFor(t, lab);
  const { state, failure } = await rolloutOf(lab, () => restartOperator(lab, { OVN_IMAGE: IMAGES.tools }), ROLLOUT_MS);
  t.is(state, 'rolled_back');
  t.regex(failure, /on node-2, the pod of DaemonSet openshift-ovn-kubernetes\/ovnkube-node is not ready/);
  t.deepEqual(imagesOf(await lab.pods(OVN)), [NEXT_OVN_IMAGE]);
  await restartOperator(lab, { OVN_IMAGE: NEXT_OVN_IMAGE });
  await networkSettled(lab);
  t.is(await spared(), before);
  await assertNothingLost(t, stream);
});

test('a widened pool has room for a third node, whose pods reach the older ones', async (t, lab) => {
  const { mtu = 1400 } = (await lab.admin.get(NETWORK)).spec.defaultNetwork.ovnKubernetesConfig ?? {};
  await assertRollsOut(t, lab, mtu, () => editNetwork(lab, poolOf(21)));
  const [third] = await lab.addNodes(1);
  await setHostMtu(third, mtu + 100);
  await isolateUplinks(lab, [third]);
  await lab.loadImages(NETRULE_LAB_IMAGES);
  t.regex(addressOf((await probePods(lab))[2], 4), /^10\.128\.[46]\./);
  await allReachable(lab);
});
