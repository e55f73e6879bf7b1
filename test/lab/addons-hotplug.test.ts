/** The addon multusDynamicNetworks, from images that you supply. */
import { networkOf, networkSettled } from '../../tools/lab/netrule.js';
import { POD } from '../../tools/lab/pods.js';
import { RUNTIME_SOCKET } from '../../tools/lab/runtime.js';
import { ADDONS_NAMESPACE, addonsSettled, createAddons } from './addons.js';
import { attachedPod, installWithImages, MULTUS_IMAGES, unlessGiven } from './operands.js';
import { labTests } from './support.js';
import { bridge, cniConfig, THIRD_PARTY, THIRD_PARTY_SPEC } from './third-party.js';

const test = await labTests({
  ...THIRD_PARTY,
  skip: unlessGiven(...MULTUS_IMAGES, 'MULTUS_DYNAMIC_NETWORKS_CONTROLLER_IMAGE'),
  nodes: 1,
  async setUp(lab) {
    await installWithImages(lab);
    await createAddons(lab, { multus: {}, multusDynamicNetworks: { hostCRISocketPath: RUNTIME_SOCKET } });
    await addonsSettled(lab, ['multus', 'multus-config-keeper', 'dynamic-networks-controller-ds']);
    await lab.apply({
      apiVersion: 'k8s.cni.cncf.io/v1',
      kind: 'NetworkAttachmentDefinition',
      metadata: { namespace: 'default', name: 'second' },
      spec: { config: cniConfig('second', bridge('cni1', '192.0.2.0/24')) },
    });
  },
});

async function plugAndUnplug(t, lab) {
  const peer = await attachedPod(t, lab, 'peer', 'second');
  const { network, ask } = await attachedPod(t, lab, 'running', undefined);
  const request = async (networks: object[]) => {
    const annotations = { 'k8s.v1.cni.cncf.io/networks': JSON.stringify(networks) };
    await lab.admin.patch({ ...POD, namespace: 'default', name: 'running' }, { metadata: { annotations } });
    const plugged = async () => (await network.run(['ip', 'address'])).includes('inet 192.0.2.');
    await lab.until('the interfaces to follow', async () => (await plugged()) === networks.length > 0);
  };
  await request([{ namespace: 'default', name: 'second', interface: 'net1' }]);
  t.is(await ask(peer.address), 'node-1\n');
  await request([]);
}

test('a running pod gains an interface, talks over it, and loses it', plugAndUnplug);

test("it does so again after Multus's pod is replaced", async (t, lab) => {
  const restarts = async () =>
    (await lab.pods(ADDONS_NAMESPACE, 'name=dynamic-networks-controller'))[0].status.containerStatuses[0].restartCount;
  const before = await restarts();
  await lab.kubectl(['delete', 'pods', `--namespace=${ADDONS_NAMESPACE}`, '--selector=name=kube-multus-ds-amd64']);
  await lab.until('the controller to take the new socket', async () => (await restarts()) > before);
  await plugAndUnplug(t, lab);
});

test('it does so too once a Network has taken Multus over, by the documented steps', async (t, lab) => {
  await lab.apply(networkOf([4], THIRD_PARTY_SPEC));
  await lab.until("the addon's Multus to go", async () =>
    (await lab.pods(ADDONS_NAMESPACE)).every(({ metadata }) => !metadata.name.startsWith('multus')),
  );
  const daemon = ['--namespace=openshift-multus', 'daemonset/multus'];
  await lab.until("the Network's Multus", () => lab.kubectl(['rollout', 'restart', ...daemon]));
  await lab.kubectl(['rollout', 'status', ...daemon]);
  await networkSettled(lab);
  await addonsSettled(lab, ['dynamic-networks-controller-ds']);
  await plugAndUnplug(t, lab);
});
