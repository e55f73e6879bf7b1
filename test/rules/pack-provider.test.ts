// A provider that a pack declares gets from the shared rules all that a built-in one gets.
import test from 'ava';
import { supplied } from '../../src/engine/outputs.js';
import { evaluate, loadRules } from '../../src/index.js';

const declare = (args) => `ruleset flannel.provider\ninclude provider.declare(type: "Flannel", ${args})`;
const tunnel = `ruleset flannel for Network at spec.defaultNetwork.flannelConfig when spec.defaultNetwork.type == "Flannel"
include mtu.tunnel(overhead: 50)`;
const load = (...texts) => loadRules({ files: texts.map((text, at) => ({ name: `${at}.rule`, text })) });
const WORKLOAD = 'DaemonSet.apps kube-flannel/flannel';
const [rules, undeclared] = await Promise.all([
  load(
    declare(
      `needsHostPrefix: true, serviceProxy: "Own", widensPools: true, changesFamilies: true, workloads: ["${WORKLOAD}"]`,
    ),
    tunnel,
  ),
  load(tunnel),
]);

const single = {
  clusterNetwork: [{ cidr: '10.128.0.0/14', hostPrefix: 23 }],
  serviceNetwork: ['172.30.0.0/16'],
  defaultNetwork: { type: 'Flannel' },
};
const dual = {
  ...single,
  clusterNetwork: [...single.clusterNetwork, { cidr: 'fd01::/48', hostPrefix: 64 }],
  serviceNetwork: [...single.serviceNetwork, 'fd02::/112'],
};
const judge = (spec, { applied, facts, using = rules, group = 'operator' } = {}) =>
  evaluate(using, {
    config: { apiVersion: `${group}.openshift.io/v1`, kind: 'Network', metadata: { name: 'cluster' }, spec },
    applied,
    facts: { hostMTU: 1500, ...facts },
  });
const fired = ({ findings }) => findings.filter(({ severity }) => severity !== 'note').map(({ rule }) => rule);

test('its type is read in any case, in both resources and in the record', (t) => {
  const lower = { ...single, defaultNetwork: { type: 'flannel' } };
  t.deepEqual(judge(lower).expressed.defaultNetwork, { type: 'Flannel', flannelConfig: { mtu: 1450 } });
  t.deepEqual(fired(judge(single, { applied: lower })), []);
  const { clusterNetwork, serviceNetwork } = single;
  const cluster = judge({ clusterNetwork, serviceNetwork, networkType: 'FLANNEL' }, { group: 'config' });
  t.is(cluster.expressed.networkType, 'Flannel');
  t.deepEqual(fired(judge({ ...single, defaultNetwork: { type: 'Flanel' } })), ['provider.nearMiss']);
});

test('its MTU is published, and new pools once its workload runs with them', (t) => {
  const status = (pools, rolledOut) => {
    const annotations = { 'networkoperator.openshift.io/cluster-network-cidr': pools };
    const workloads = { [WORKLOAD]: { annotations, rolledOut, hung: false, desired: 3, updated: 3, available: 3 } };
    const networkStatus = { clusterNetwork: single.clusterNetwork, serviceNetwork: single.serviceNetwork };
    return supplied(rules, judge(dual, { applied: single, facts: { workloads, networkStatus } })).networkStatus;
  };
  t.like(status('10.128.0.0/14', true), { serviceNetwork: single.serviceNetwork, clusterNetworkMTU: 1450 });
  t.deepEqual(status('10.128.0.0/14,fd01::/48', false).serviceNetwork, single.serviceNetwork);
  t.like(status('10.128.0.0/14,fd01::/48', true), {
    clusterNetwork: dual.clusterNetwork,
    serviceNetwork: dual.serviceNetwork,
  });
});

test('a migration through mtu.tunnel draws no warning, even if the pack declares nothing else', (t) => {
  const migration = { mtu: { network: { from: 1450, to: 1350 }, machine: { to: 1500 } } };
  for (const using of [rules, undeclared])
    t.deepEqual(fired(judge({ ...single, migration }, { applied: single, using })), []);
});

test('kube-proxy is deployed unless it brings a Service proxy', (t) => {
  t.false(judge(single).expressed.deployKubeProxy);
  t.true(judge(single, { using: undeclared }).expressed.deployKubeProxy);
});

test('its pools need a hostPrefix, and can widen, only if it says so', (t) => {
  const bare = { ...single, clusterNetwork: [{ cidr: '10.128.0.0/14' }] };
  const wider = { ...single, clusterNetwork: [{ cidr: '10.128.0.0/13', hostPrefix: 23 }] };
  t.deepEqual(fired(judge(bare)), ['pools.hostPrefixGiven']);
  t.deepEqual(fired(judge(bare, { using: undeclared })), []);
  t.deepEqual(fired(judge(wider, { applied: single })), []);
  t.deepEqual(fired(judge(wider, { applied: single, using: undeclared })), ['pools.change.widenOnOvn']);
});

test('a declaration that depends on the config, or repeats a type, is refused where it stands', async (t) => {
  const conditional = `${tunnel}\ninclude provider.declare(type: "Flannel")`;
  const repeated = 'ruleset mine\ninclude provider.declare(type: "ovnkubernetes")';
  const faultsOf = async (text) => (await t.throwsAsync(load(text))).diagnostics.map(({ code }) => code);
  t.deepEqual(await faultsOf(conditional), ['misplaced']);
  t.deepEqual(await faultsOf(repeated), ['duplicate']);
});
