/** The judge by itself on a large cluster: all of it, one edited pool, and one node that loses a label. */
import { Cluster, judgeCluster } from '../../src/change/cluster.js';
import { loadRules } from '../../src/index.js';
import { nodeName, numbers, readyNode } from './cluster.js';
import { median, reportScale } from './measure.js';

const rules = await loadRules();
const known = (value) => ({ resource: rules.resourceOf(value) ?? rules.readAs(value)[0], value });
const address = (at, host) => `100.${64 + (at >> 8)}.${at & 255}.${host}`;
const object = (apiVersion, kind, name, more) =>
  known({ apiVersion, kind, metadata: { namespace: 'lb', name }, ...more });

const pool = (at, prefix = 24) =>
  object('metallb.io/v1beta1', 'IPAddressPool', `p${at}`, { spec: { addresses: [`${address(at, 0)}/${prefix}`] } });
const node = (at, labels) => known({ ...readyNode(at), metadata: { name: nodeName(at), labels } });

function clusterOf(pools) {
  const service = (at) => {
    const ingress = [{ ip: address(at % pools, 1 + Math.floor(at / pools)) }];
    return object('v1', 'Service', `s${at}`, { spec: { type: 'LoadBalancer' }, status: { loadBalancer: { ingress } } });
  };
  const peer = (at) =>
    object('crd.projectcalico.org/v1', 'BGPPeer', `b${at}`, { spec: { peerSelector: `rack == 'r${at}'` } });
  const live = [
    ...numbers(5 * pools).map((at) => node(at, { rack: `r${at}` })),
    ...numbers(10 * pools).map(service),
    ...numbers(pools).map((at) => pool(at)),
    ...numbers(pools / 10).map(peer),
    object('metallb.io/v1beta1', 'L2Advertisement', 'all', {}),
  ];
  return new Cluster(rules, { live, whole: true });
}

/** In processor time, which other programs do not change. */
function cost(action) {
  const started = process.cpuUsage();
  action();
  const { user, system } = process.cpuUsage(started);
  return (user + system) / 1000;
}

function measure(pools) {
  const cluster = clusterOf(pools);
  const proposing = (times, objectAt) =>
    median(numbers(times).map((at) => cost(() => judgeCluster(cluster, { objects: [objectAt(at)] }))));
  return {
    everything: cost(() => judgeCluster(cluster)),
    'one pool': proposing(21, (at) => pool(at, 25)),
    'one label': proposing(5, (at) => node(at, {})),
  };
}

export function run() {
  const [, small, large] = [100, 100, 1000].map(measure);
  for (const figure of Object.keys(small))
    reportScale(`1,000 pools, 5,000 nodes: ${figure}`, 'ms', [small[figure], large[figure]]);
}
