/** A cluster that remembers what each object asked gives the verdicts of one that judges everything again. */
import test from 'ava';
import fc from 'fast-check';
import { Cluster, judgeCluster, prepare } from '../../src/change/cluster.js';
import { identityOf } from '../../src/change/identity.js';
import { rules } from '../support/judging.js';

const known = (apiVersion, kind, metadata, rest) => {
  const value = { apiVersion, kind, metadata, ...rest };
  return { resource: rules.resourceOf(value) ?? rules.readAs(value)[0], value };
};
const calico = (kind, name, spec) => known('crd.projectcalico.org/v1', kind, { name }, { spec });
const metalLB = (kind, name, spec) => known('metallb.io/v1beta1', kind, { namespace: 'lb', name }, { spec });
const node = (name, labels, address) =>
  known('v1', 'Node', { name, labels }, { status: { addresses: [{ type: 'InternalIP', address }] } });
const service = (name, ip) =>
  known(
    'v1',
    'Service',
    { namespace: 'lb', name },
    { spec: { type: 'LoadBalancer' }, status: { loadBalancer: { ingress: [{ ip }] } } },
  );

const oneOf = fc.constantFrom;
const made = (make, ...parts) => fc.tuple(...parts).map((values) => make(...values));
const names = oneOf('a', 'b', 'c');
const ranges = oneOf('10.0.0.0/24', '10.0.0.0/25', '10.0.1.0/26', '10.0.2.0/25');
const addresses = oneOf('10.0.0.1', '10.0.1.1', '192.0.2.1');
const selectors = oneOf('all()', 'rack == "1"', 'has(reflector)');
const racks = oneOf({}, { rack: '1' }, { rack: '2', reflector: '' });
const objects = fc.oneof(
  made(
    (name, cidr, nodeSelector, disabled) => calico('IPPool', name, { cidr, nodeSelector, disabled }),
    ...[names, ranges, selectors, fc.boolean()],
  ),
  made((name, peerSelector) => calico('BGPPeer', name, { peerSelector }), names, selectors),
  made((mesh) => calico('BGPConfiguration', 'default', { nodeToNodeMeshEnabled: mesh }), fc.boolean()),
  made((name, range) => metalLB('IPAddressPool', name, { addresses: [range] }), names, ranges),
  made(
    (pool, matchLabels) =>
      metalLB('L2Advertisement', 'l2', { ipAddressPools: [pool], nodeSelectors: [{ matchLabels }] }),
    ...[names, racks],
  ),
  made(node, names, racks, addresses),
  made(service, names, addresses),
);

const listed = new Set(rules.program.resources.map(({ name }) => name));
const clusterOf = (live, previous?, baselines?) =>
  new Cluster(rules, { live, whole: true, listed, baselines }, previous);
const newsOf = (judgements) =>
  judgements
    .flatMap(({ object, decision }) =>
      decision.findings
        .filter(({ severity, standing }) => severity !== 'note' && !standing)
        .map(({ rule, message }) => `${identityOf(object)} ${rule} ${message}`),
    )
    .sort();

test('what is remembered changes no verdict, on a proposal or on a stored change', (t) => {
  const steps = fc.array(fc.record({ object: objects, removes: oneOf(false, false, false, true) }), {
    minLength: 25,
    maxLength: 25,
  });
  let onOthers = 0;
  const agrees = (writes) => {
    let cluster = clusterOf([]);
    for (const { object, removes } of writes) {
      prepare(cluster);
      const identity = identityOf(object);
      const was = cluster.stored.get(identity);
      if (removes && !was) continue;
      const proposal = removes ? { removed: [was] } : { objects: [object] };
      const expected = newsOf(judgeCluster(clusterOf(cluster.live), proposal));
      t.deepEqual(newsOf(judgeCluster(cluster, proposal)), expected);
      onOthers += expected.filter((line) => !line.startsWith(identity)).length;

      const live = was
        ? cluster.live.flatMap((each) => (each !== was ? each : removes ? [] : object))
        : [...cluster.live, object];
      const baselines = new Map([[identity, { accepted: was }]]);
      cluster = clusterOf(live, cluster, baselines);
      const forgetful = clusterOf(live, undefined, baselines);
      t.deepEqual(newsOf(cluster.settled.judgements), newsOf(forgetful.settled.judgements));
      cluster = clusterOf(live, cluster);
    }
  };
  fc.assert(fc.property(steps, agrees), { seed: 27, numRuns: 30 });
  t.true(onOthers > 20);
});

test('an edit has only the objects judged again whose answers it can alter', (t) => {
  const pools = Array.from({ length: 50 }, (_, at) => calico('IPPool', `p${at}`, { cidr: `10.${at}.0.0/16` }));
  const nodes = ['a', 'b'].map((name, at) => node(name, {}, `192.0.2.${at}`));
  const before = clusterOf([...pools, ...nodes]);
  prepare(before);
  const judgedAfter = (was, now) => {
    const live = before.live.map((each) => (each === was ? now : each));
    const { settled } = clusterOf(live, before, new Map([[identityOf(was), { accepted: was }]]));
    return settled.judgements.map(({ object }) => object.value.metadata.name);
  };
  t.deepEqual(judgedAfter(pools[7], calico('IPPool', 'p7', { cidr: '10.7.0.0/16', disabled: true })), ['p7']);
  t.deepEqual(judgedAfter(pools[7], calico('IPPool', 'p7', { cidr: '10.8.0.0/15' })), ['p7', 'p8', 'p9']);
  t.deepEqual(judgedAfter(nodes[1], node('b', {}, '10.3.0.1')), ['p3']);
});
