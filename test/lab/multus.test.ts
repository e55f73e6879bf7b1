/** Multus beside a provider that netrule does not run, from an image that you supply. */
import { editNetwork } from '../../tools/lab/netrule.js';
import { attachPod, runNetwork, unlessGiven } from './operands.js';
import { labTests } from './support.js';

const bridge = (name, subnet) => ({ type: 'bridge', bridge: name, ipam: { type: 'host-local', subnet } });
const config = (name, plugin) => JSON.stringify({ cniVersion: '0.4.0', name, plugins: [plugin] });

const test = await labTests({
  skip: unlessGiven('MULTUS_IMAGE'),
  nodes: 1,
  families: [4],
  async prepareNode(node) {
    await node.run('cp /usr/lib/cni/* /opt/cni/bin');
    const plugin = { ...bridge('cni0', '10.128.0.0/24'), isDefaultGateway: true };
    await node.writeFile('/etc/cni/net.d/10-other.conflist', config('other', plugin));
  },
  setUp: (lab) =>
    runNetwork(lab, {
      defaultNetwork: { type: 'Other' },
      disableNetworkDiagnostics: true,
      additionalNetworks: [
        { name: 'second', type: 'Raw', rawCNIConfig: config('second', bridge('cni1', '192.0.2.0/24')) },
      ],
    }),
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
