/** FRR on a node, from images that you supply, with BIRD as the router outside the cluster. */
import { CONTROL_PLANE } from '../../tools/lab/addresses.js';
import { editNetwork, networkSettled } from '../../tools/lab/netrule.js';
import { addressOf } from '../../tools/lab/pods.js';
import { askCommand, probePods, startProbes } from '../../tools/lab/probes.js';
import { runNetwork, unlessGiven } from './operands.js';
import { labTests } from './support.js';
import { podRange, THIRD_PARTY, THIRD_PARTY_SPEC } from './third-party.js';

const NAMESPACE = 'openshift-frr-k8s';
const [CLUSTER_AS, ROUTER_AS] = [64512, 64513];
/** The router announces this. */
const OUTSIDE = '203.0.113.0/24';

const router = (node) => `
  router id ${CONTROL_PLANE[4]};
  protocol device {}
  protocol static { ipv4; route ${OUTSIDE} blackhole; }
  protocol kernel { ipv4 { export where source = RTS_BGP; }; }
  protocol bgp node {
    local as ${ROUTER_AS};
    neighbor ${node.addresses[4]} as ${CLUSTER_AS};
    passive;
    # Or it would keep the node's routes for two minutes after FRR has gone.
    graceful restart off;
    ipv4 { import all; export all; };
  }`;

const all = { allowed: { mode: 'all' } };
const neighbor = { address: CONTROL_PLANE[4], asn: ROUTER_AS, connectTime: '2s', toAdvertise: all, toReceive: all };
const PEERING = {
  apiVersion: 'frrk8s.metallb.io/v1beta1',
  kind: 'FRRConfiguration',
  metadata: { namespace: NAMESPACE, name: 'router' },
  spec: { bgp: { routers: [{ asn: CLUSTER_AS, prefixes: [podRange(1)], neighbors: [neighbor] }] } },
};

const test = await labTests({
  ...THIRD_PARTY,
  skip: unlessGiven('FRR_K8S_IMAGE', 'FRR_IMAGE'),
  nodes: 1,
  async setUp(lab) {
    await lab.controlPlane.writeFile('/etc/bird.conf', router(lab.node('node-1')));
    await lab.controlPlane.startService('bird', 'mkdir -p /run/bird; exec bird -f -c /etc/bird.conf');
    const additionalRoutingCapabilities = { providers: ['FRR'] };
    await runNetwork(lab, { ...THIRD_PARTY_SPEC, disableMultiNetwork: true, additionalRoutingCapabilities });
    await startProbes(lab);
  },
});

const routeTo = (machine, range) => machine.run(['ip', 'route', 'show', range]);
const listed = async (lab, kind) => JSON.parse(await lab.kubectl(['get', kind, '--all-namespaces', '-ojson'])).items;

test('the router learns the pod range and reaches a pod, and the node learns its route', async (t, lab) => {
  const [pod] = await probePods(lab);
  t.is(await routeTo(lab.controlPlane, podRange(1)), '');
  await lab.apply(PEERING);
  await lab.until('the pod range to be announced', () => routeTo(lab.controlPlane, podRange(1)));
  t.is(await lab.controlPlane.run(askCommand(addressOf(pod, 4))), 'node-1\n');
  t.regex(await lab.until("the router's route", () => routeTo(lab.node('node-1'), OUTSIDE)), /proto bgp/);
});

test("the node's state and its session are reported", async (t, lab) => {
  const session = await lab.until('the session to be reported', async () =>
    (await listed(lab, 'bgpsessionstates')).find(({ status }) => status?.bgpStatus === 'Established'),
  );
  t.like(session.status, { node: 'node-1', peer: CONTROL_PLANE[4] });
  t.like(await listed(lab, 'frrnodestates'), [
    { status: { lastConversionResult: 'success', lastReloadResult: 'success' } },
  ]);
});

test('removing FRR withdraws the pod range', async (t, lab) => {
  await editNetwork(lab, { additionalRoutingCapabilities: null });
  await networkSettled(lab);
  await lab.until('the route to go', async () => !(await routeTo(lab.controlPlane, podRange(1))));
  t.deepEqual(await lab.pods(NAMESPACE), []);
});
