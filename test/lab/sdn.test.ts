/** OpenShiftSDN on two nodes, from images that you supply. See docs/lab.md. */
import { refOf } from '../../src/kube/objects.js';
import { editNetwork, networkSettled } from '../../tools/lab/netrule.js';
import { isReady } from '../../tools/lab/pods.js';
import { askCommand, PodNetwork, probePods, PROBES, startProbes } from '../../tools/lab/probes.js';
import { RUNTIME_SOCKET } from '../../tools/lab/runtime.js';
import { RECORD } from '../support/operator.js';
import { attachedPod, runNetwork, unlessGiven } from './operands.js';
import { isolateUplinks, SWITCHED_NODES } from './ovn-nodes.js';
import { labTests } from './support.js';
import { allReachable } from './traffic.js';

const SDN = 'openshift-sdn';

const test = await labTests({
  ...SWITCHED_NODES,
  skip: unlessGiven('SDN_IMAGE'),
  async setUp(lab) {
    await isolateUplinks(lab);
    // It is written for CRI-O: it knows no other socket, and brings no loopback plugin, which containerd needs.
    const likeCrio = `mkdir -p /run/crio; ln -f ${RUNTIME_SOCKET} /run/crio/crio.sock; cp /usr/lib/cni/loopback /opt/cni/bin`;
    for (const node of lab.nodes) await node.run(likeCrio);
    // Unidling raises the limit on open files, which a user namespace may not do.
    const defaultNetwork = { type: 'OpenShiftSDN', openshiftSDNConfig: { enableUnidling: false } };
    // SDN expects the switch to share the kernel's connection table. In user space it has its own, so a Service's answer
    // must be led back through the host, and is dropped for a pod under a NetworkPolicy, such as the traffic agent.
    const kubeProxyConfig = { proxyArguments: { 'masquerade-all': ['true'] } };
    await runNetwork(lab, {
      defaultNetwork,
      kubeProxyConfig,
      disableMultiNetwork: true,
      disableNetworkDiagnostics: true,
    });
    await startProbes(lab);
  },
});

/** The network of a pod on node-1, in a new namespace. */
async function strangerIn(t, lab, namespace) {
  await lab.apply(
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } },
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { namespace, name: 'default' } },
  );
  return (await attachedPod(t, lab, 'stranger', undefined, { namespace, node: 'node-1' })).network;
}

/** The mode is frozen, so this forces it, and starts every pod anew. */
async function reinstall(lab, mode) {
  await editNetwork(lab, { defaultNetwork: { openshiftSDNConfig: { mode } } });
  await lab.admin.delete(RECORD);
  const plugin = `--for=jsonpath={.pluginName}=redhat/openshift-ovs-${mode.toLowerCase()}`;
  await lab.kubectl(['wait', plugin, '--timeout=200s', 'clusternetwork/default']);
  await lab.kubectl(['delete', 'pods', '--all', `--namespace=${SDN}`]);
  await lab.until('new pods', async () => (await lab.pods(SDN)).filter(isReady).length === 3);
  await networkSettled(lab);
  await allReachable(lab);
}

const DENY_ALL = {
  apiVersion: 'networking.k8s.io/v1',
  kind: 'NetworkPolicy',
  metadata: { namespace: PROBES.namespace, name: 'deny' },
  spec: { podSelector: {} },
};

test('pods on two nodes reach each other at the full MTU, and through a Service', async (t, lab) => {
  await allReachable(lab);
  const { spec } = await lab.admin.get({ apiVersion: 'v1', kind: 'Service', ...PROBES });
  const network = await PodNetwork.of(lab, (await probePods(lab))[0]);
  t.is(await network.interfaceMtu(), 1450);
  await lab.until('node-2 to answer', async () => /node-2/.test(await network.run(askCommand(spec.clusterIP))));
});

test('in NetworkPolicy mode, another namespace is let in until a policy forbids it', async (t, lab) => {
  const [stranger, [, to]] = [await strangerIn(t, lab, 'policed'), await probePods(lab)];
  await lab.until('an answer', () => stranger.reaches(to, 4, 100));
  await lab.apply(DENY_ALL);
  await lab.until('the policy to be enforced', async () => !(await stranger.reaches(to, 4, 100)));
  await lab.admin.delete(refOf(DENY_ALL));
  t.true(await lab.until('an answer again', () => stranger.reaches(to, 4, 100)));
});

test('in Multitenant mode, another namespace is kept out, and kube-system is not', async (t, lab) => {
  await reinstall(lab, 'Multitenant');
  // The namespace default is open to all, so the target is in one of its own.
  const [{ pod: to }, stranger] = [await strangerIn(t, lab, 'tenant-a'), await strangerIn(t, lab, 'tenant-b')];
  const system = await strangerIn(t, lab, 'kube-system');
  await lab.until('an answer', () => system.reaches(to, 4, 100));
  t.false(await stranger.reaches(to, 4, 100));
});

test('in Subnet mode, every pod is let in, whatever a policy says', async (t, lab) => {
  await lab.apply(DENY_ALL);
  await reinstall(lab, 'Subnet');
  const [stranger, [, to]] = [await strangerIn(t, lab, 'open'), await probePods(lab)];
  t.true(await lab.until('an answer', () => stranger.reaches(to, 4, 100)));
});
