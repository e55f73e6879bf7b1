/** A MultiNetworkPolicy on a macvlan network, from images that you supply. */
import { refOf } from '../../src/kube/objects.js';
import { attachedPod, MULTUS_IMAGES, runNetwork, unlessGiven } from './operands.js';
import { labTests } from './support.js';
import { cniConfig, THIRD_PARTY, THIRD_PARTY_SPEC } from './third-party.js';

const rawCNIConfig = cniConfig('second', { type: 'macvlan', ipam: { type: 'host-local', subnet: '192.0.2.0/24' } });

const test = await labTests({
  ...THIRD_PARTY,
  skip: unlessGiven(...MULTUS_IMAGES, 'MULTUS_NETWORKPOLICY_IMAGE'),
  nodes: 1,
  setUp: (lab) =>
    runNetwork(lab, {
      ...THIRD_PARTY_SPEC,
      useMultiNetworkPolicy: true,
      additionalNetworks: [{ name: 'second', type: 'Raw', rawCNIConfig }],
    }),
});

const named = (name) => ({ podSelector: { matchLabels: { name } } });
const POLICY = {
  apiVersion: 'k8s.cni.cncf.io/v1beta1',
  kind: 'MultiNetworkPolicy',
  metadata: { namespace: 'default', name: 'friends', annotations: { 'k8s.v1.cni.cncf.io/policy-for': 'second' } },
  spec: { ...named('server'), policyTypes: ['Ingress'], ingress: [{ from: [named('friend')] }] },
};

test('a policy lets one pod in and keeps another out, until it is deleted', async (t, lab) => {
  const [server, friend, stranger] = await Promise.all(
    ['server', 'friend', 'stranger'].map((name) => attachedPod(t, lab, name, 'second')),
  );
  t.is(await stranger.ask(server.address), 'node-1\n');
  await lab.apply(POLICY);
  const timesOut = (error) => /timed out/.test(error.message);
  await lab.until('the policy to hold', () => stranger.ask(server.address).then(() => false, timesOut));
  t.is(await friend.ask(server.address), 'node-1\n');
  await lab.admin.delete(refOf(POLICY));
  t.is(await lab.until('the policy to end', () => stranger.ask(server.address)), 'node-1\n');
});
