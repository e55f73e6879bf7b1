/** Multus beside a provider that netrule does not run, from an image that you supply. */
import { editNetwork } from '../../tools/lab/netrule.js';
import { addressOf } from '../../tools/lab/pods.js';
import { attachedPod, attachPod, MULTUS_IMAGES, runNetwork, unlessGiven } from './operands.js';
import { labTests } from './support.js';
import { bridge, cniConfig, THIRD_PARTY, THIRD_PARTY_SPEC } from './third-party.js';

const test = await labTests({
  skip: unlessGiven(...MULTUS_IMAGES),
  ...THIRD_PARTY,
  nodes: 1,
  setUp: (lab) =>
    runNetwork(lab, {
      ...THIRD_PARTY_SPEC,
      additionalNetworks: [
        { name: 'second', type: 'Raw', rawCNIConfig: cniConfig('second', bridge('cni1', '192.0.2.0/24')) },
      ],
    }),
});

test("a deleted pod's address on the default network is released", async (t, lab) => {
  const { network, remove } = await attachedPod(t, lab, 'brief', 'second');
  const held = async () => (await network.node.run(['ls', '/var/lib/cni/networks/other'])).split('\n');
  t.true((await held()).includes(addressOf(network.pod, 4)));
  await remove();
  t.false((await held()).includes(addressOf(network.pod, 4)));
});

test('a pod that starts while Multus is down waits for it, and gets its secondary network', async (t, lab) => {
  await editNetwork(lab, { managementState: 'Unmanaged' });
  await lab.kubectl(['delete', 'daemonset', '--namespace=openshift-multus', 'multus', '--cascade=foreground']);
  t.deepEqual(await lab.pods('openshift-multus', 'app=multus'), []);

  const interfaces = await attachPod(lab, 'early', 'second');
  await lab.until('the runtime to call Multus', () => lab.node('node-1').run(['pgrep', 'multus-shim']));
  await editNetwork(lab, { managementState: 'Managed' });
  t.deepEqual(await interfaces(), ['lo', 'eth0', 'net1']);
});
