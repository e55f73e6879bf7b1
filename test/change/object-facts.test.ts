import test from 'ava';
import { FACT_KINDS, factsOfObjects } from '../../src/change/object-facts.js';

const node = (name, addresses, more = {}) => ({
  apiVersion: 'v1',
  kind: 'Node',
  metadata: { name },
  spec: { podCIDR: '10.128.0.0/23', podCIDRs: ['10.128.0.0/23', 'FD01::/64'] },
  status: { addresses: Object.entries(addresses).map(([type, address]) => ({ type, address })), ...more },
});

test('nodes are sorted, keep only real addresses, and a later copy replaces an earlier one', (t) => {
  const { nodes } = factsOfObjects([
    node('b', { InternalIP: '192.0.2.1' }),
    node('a', { InternalIP: 'none' }),
    node('b', { ExternalIP: '203.0.113.2', Hostname: 'b', InternalIP: '192.0.2.2' }, { nodeInfo: { bootID: 'x' } }),
  ]);
  t.like(nodes, [
    { name: 'a', ready: false },
    { name: 'b', addresses: ['192.0.2.2', '203.0.113.2'], podRanges: ['10.128.0.0/23', 'fd01::/64'], bootID: 'x' },
  ]);
  t.deepEqual([nodes.length, nodes[0].addresses], [2, []]);
});

test('a heartbeat changes nothing that a watch keeps, and going down does', (t) => {
  const { transform } = FACT_KINDS.find(({ kind }) => kind === 'Node');
  const at = (lastHeartbeatTime, status) =>
    transform(
      node('a', {}, { conditions: [{ type: 'Ready', status, lastHeartbeatTime }], images: [lastHeartbeatTime] }),
    );
  t.deepEqual(at('10:00', 'True'), at('10:05', 'True'));
  t.notDeepEqual(at('10:00', 'True'), at('10:00', 'Unknown'));
});

test('the machine network comes from the installer and from Infrastructure, and nothing else of them is kept', (t) => {
  const config = 'pullSecret: hidden\nnetworking:\n  machineNetwork: [{cidr: 192.0.2.0/24}]';
  const facts = factsOfObjects([
    {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name: 'cluster-config-v1' },
      data: { 'install-config': config },
    },
    {
      apiVersion: 'config.openshift.io/v1',
      kind: 'Infrastructure',
      metadata: { name: 'cluster' },
      status: { platformStatus: { type: 'BareMetal', baremetal: { machineNetworks: ['198.51.100.0/24'] } } },
    },
    {
      apiVersion: 'networking.k8s.io/v1beta1',
      kind: 'ServiceCIDR',
      metadata: { name: 'k' },
      spec: { cidrs: ['::/112'] },
    },
    { apiVersion: 'longhorn.io/v1', kind: 'Node', metadata: { name: 'other' } },
  ]);
  t.deepEqual(facts, {
    machineNetwork: ['192.0.2.0/24', '198.51.100.0/24'],
    platform: 'BareMetal',
    serviceCIDRs: [{ name: 'k', cidrs: ['::/112'] }],
  });
});
