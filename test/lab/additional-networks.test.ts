/** Additional networks and an egress router on two nodes, through Multus, from images that you supply. */
import { refOf } from '../../src/kube/objects.js';
import { CONTROL_PLANE, hostAddresses } from '../../tools/lab/addresses.js';
import { editNetwork, networkSettled } from '../../tools/lab/netrule.js';
import { addressOf, isReady, POD } from '../../tools/lab/pods.js';
import { askCommand, PodNetwork } from '../../tools/lab/probes.js';
import { attachedPod, MULTUS_IMAGES, runNetwork, unlessGiven } from './operands.js';
import { labTests } from './support.js';
import { cniConfig, THIRD_PARTY, THIRD_PARTY_SPEC } from './third-party.js';

const lan = (host) => hostAddresses(host)[4];
/** A server outside the cluster answers here with its client's address. */
const MIRROR_PORT = 7000;

const macvlan = (name, ipamConfig?) => ({ name, type: 'SimpleMacvlan', simpleMacvlanConfig: { ipamConfig } });
const raw = (name, ...plugins) => ({ name, type: 'Raw', rawCNIConfig: cniConfig(name, ...plugins) });
const whereabouts = (name, ipam) => raw(name, { type: 'macvlan', ipam: { type: 'whereabouts', ...ipam } });

const additionalNetworks = [
  macvlan('fixed', {
    type: 'Static',
    staticIPAMConfig: {
      addresses: [{ address: `${lan(50)}/24` }],
      routes: [{ destination: '203.0.113.1/24', gateway: CONTROL_PLANE[4] }],
    },
  }),
  macvlan('chosen', { type: 'Static' }),
  macvlan('leased'),
  whereabouts('pooled', { range: '192.0.2.0/24' }),
  raw(
    'rerouted',
    { type: 'macvlan', ipam: { type: 'static', addresses: [{ address: `${lan(52)}/24` }] } },
    { type: 'route-override', addroutes: [{ dst: '203.0.113.0/24', gw: CONTROL_PLANE[4] }] },
  ),
];

const test = await labTests({
  ...THIRD_PARTY,
  skip: unlessGiven(...MULTUS_IMAGES),
  nodes: 2,
  async setUp(lab) {
    const outside = lab.controlPlane;
    await outside.run('ip address replace 203.0.113.9/32 dev lo');
    await outside.startService('mirror', ['socat', `TCP4-LISTEN:${MIRROR_PORT},fork`, 'SYSTEM:echo $SOCAT_PEERADDR']);
    await outside.startService(
      'dhcp',
      `dnsmasq --no-daemon --port=0 --no-ping --interface=lan --dhcp-range=${lan(100)},${lan(109)} --dhcp-option=3`,
    );
    await runNetwork(lab, { ...THIRD_PARTY_SPEC, additionalNetworks });
  },
});

const pairOn = (t, lab, network) =>
  Promise.all(lab.nodes.map(({ name }) => attachedPod(t, lab, `on-${name}`, network, { node: name })));

const pools = (lab) => lab.kubectl(['get', 'ippools', '--all-namespaces', '--output=json']);

test('no container had to restart', async (t, lab) => {
  const containers = (await lab.pods('openshift-multus')).flatMap(({ status }) => status.containerStatuses);
  t.deepEqual([...new Set(containers.map(({ restartCount }) => restartCount))], [0]);
});

test('a static address and its route lead out of the cluster', async (t, lab) => {
  const pod = await attachedPod(t, lab, 'fixed', 'fixed');
  t.is(await pod.ask('203.0.113.9', MIRROR_PORT), `${lan(50)}\n`);
});

test('a raw chain with route-override leads there too', async (t, lab) => {
  const pod = await attachedPod(t, lab, 'rerouted', 'rerouted');
  t.is(await pod.ask('203.0.113.9', MIRROR_PORT), `${lan(52)}\n`);
});

test('where a static network lists no address, a pod names its own', async (t, lab) => {
  const pod = await attachedPod(t, lab, 'chosen', JSON.stringify([{ name: 'chosen', ips: [`${lan(51)}/24`] }]));
  t.is(await pod.ask(CONTROL_PLANE[4], MIRROR_PORT), `${lan(51)}\n`);
});

test('pods on two nodes lease addresses by DHCP, and talk', async (t, lab) => {
  const [from, to] = await pairOn(t, lab, 'leased');
  t.regex(to.address, /\.77\.10\d$/);
  t.is(await from.ask(to.address), 'node-2\n');
});

test('pods on two nodes get addresses from whereabouts, talk, and give them back', async (t, lab) => {
  const [from, to] = await pairOn(t, lab, 'pooled');
  t.deepEqual([from.address, to.address].sort(), ['192.0.2.1', '192.0.2.2']);
  t.is(await from.ask(to.address), 'node-2\n');
  await to.remove();
  t.is((await attachedPod(t, lab, 'next', 'pooled')).address, to.address);
});

test('the reconciler takes back an address that the plugin did not', async (t, lab) => {
  const { network, remove } = await attachedPod(t, lab, 'lost', 'pooled');
  t.regex(await pools(lab), /default\/lost/);
  await network.node.run('mv /opt/cni/bin/whereabouts /root');
  t.teardown(() => network.node.run('mv /root/whereabouts /opt/cni/bin'));
  await remove();
  await lab.until('the address to be free', async () => !(await pools(lab)).includes('default/lost'));
});

test('an egress router passes on what pods of both nodes send, from its own address', async (t, lab) => {
  const router = {
    apiVersion: 'network.operator.openshift.io/v1',
    kind: 'EgressRouter',
    metadata: { namespace: 'default', name: 'router' },
    spec: {
      addresses: [{ ip: `${lan(60)}/24`, gateway: CONTROL_PLANE[4] }],
      redirect: {
        redirectRules: [{ destinationIP: '203.0.113.9', port: 80, protocol: 'TCP', targetPort: MIRROR_PORT }],
      },
    },
  };
  await lab.apply(router);
  t.teardown(() => lab.admin.delete(refOf(router)));
  const pod = await lab.until('the router', async () =>
    (await lab.pods('default', 'app=egress-router-cni')).find(isReady),
  );
  for (const { name } of lab.nodes) {
    const client = await attachedPod(t, lab, `client-${name}`, undefined, { node: name });
    t.is(await client.ask(addressOf(pod, 4), 80), `${lan(60)}\n`);
  }
});

test('after a reboot, pods have their networks again, and whereabouts holds no more addresses', async (t, lab) => {
  const networks = ['pooled', 'leased'];
  const place = (network, node) => attachedPod(t, lab, `${network}-${node}`, network, { node });
  const [peers, rebooted] = await Promise.all(
    lab.nodes.map(({ name }) => Promise.all(networks.map((network) => place(network, name)))),
  );
  await lab.node('node-2').restart();
  for (const [index, { network }] of rebooted.entries()) {
    const answer = await lab.until('the pod to talk again', async () => {
      const pod = await PodNetwork.of(lab, await lab.admin.get(refOf({ ...POD, ...network.pod })));
      return pod.run(askCommand(peers[index].address));
    });
    t.is(answer, 'node-1\n');
  }
  t.is((await pools(lab)).match(/default\/pooled-node-2/g).length, 1);
});

// Its controller gives up if any definition has other IPAM, and a pool can only be owned from its own namespace.
test('whereabouts gives each node a slice of a range', async (t, lab) => {
  const sliced = whereabouts('sliced', { range: '198.51.100.0/24', node_slice_size: '/26', network_name: 'sliced' });
  await editNetwork(lab, { additionalNetworks: [{ ...sliced, namespace: 'openshift-multus' }] });
  await networkSettled(lab);
  const [from, to] = await pairOn(t, lab, 'openshift-multus/sliced');
  t.deepEqual([from.address, to.address].sort(), ['198.51.100.1', '198.51.100.65']);
  t.is(await from.ask(to.address), 'node-2\n');
});
