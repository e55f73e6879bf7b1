import test from 'ava';
import { parseAllDocuments } from 'yaml';
import { diffOf, drawDiff } from '../../src/report/object-diff.js';
import { toManifestYaml } from '../../src/report/manifest-yaml.js';
import { painter } from '../../src/report/snippet.js';
import { addons, FACTS, fragment, judgeOne, network, ovn, recordOf, rules } from '../support/judging.js';

const diff = (config, before?) => diffOf(rules, judgeOne(config, { applied: before ? recordOf(before) : [] }), {});
const NODE = 'DaemonSet.apps openshift-ovn-kubernetes/ovnkube-node';

test('an unchanged config changes no object', (t) => {
  t.deepEqual(diff(network(), network()), {
    config: [],
    added: [],
    changed: [],
    removed: [],
    left: [],
    restarts: [],
    reboots: [],
  });
});

test('a change names the fields and lines that differ, and the workloads that restart', (t) => {
  const { changed, restarts } = diff(fragment(ovn({ gatewayConfig: { routingViaHost: true } })), network());
  const fields = changed.flatMap((each) => each.fields).filter(({ to }) => /local/.test(to));
  t.true(fields.some(({ path, from }) => path.endsWith(' line') && /shared/.test(from)));
  t.true(restarts.includes(NODE));
  t.false(restarts.some((id) => id.includes('multus')));
});

test('an additional network adds an object and restarts nothing, and its removal removes it', (t) => {
  const more = network({ additionalNetworks: [{ name: 'lab', type: 'Raw', rawCNIConfig: '{"type":"bridge"}' }] });
  const ids = ['NetworkAttachmentDefinition.k8s.cni.cncf.io default/lab'];
  t.like(diff(more, network()), { added: ids, restarts: { length: 0 } });
  t.deepEqual(diff(network(), more).removed, ids);
});

test('a namespace that is no longer rendered is left in place, as the operator leaves it', (t) => {
  const { removed, left } = diff(network({ disableNetworkDiagnostics: true }), network());
  t.true(removed.includes('DaemonSet.apps openshift-network-diagnostics/network-check-target'));
  t.false(removed.some((id) => id.startsWith('Namespace')));
  t.true(left.includes('Namespace openshift-network-diagnostics'));
});

const OPENSHIFT = { ...FACTS, openshift: true, apis: ['machineconfiguration.openshift.io/v1'] };
const ANY_IMAGE = new Proxy({}, { get: () => 'image', getOwnPropertyDescriptor: () => ({ configurable: true }) });
const ipsec = (mode) => network(ovn({ mtu: 1300, ipsecConfig: { mode } }));

test('an object that its template marks names the nodes that reboot, when it comes and when it goes', (t) => {
  const between = (from, to, more = {}) =>
    diffOf(rules, judgeOne(ipsec(to), { applied: recordOf(ipsec(from)), facts: { ...OPENSHIFT, ...more } }), ANY_IMAGE);
  const nodes = ({ reboots }) => reboots.map((each) => each.nodes);
  const all = ['every master node', 'every worker node'];
  t.deepEqual(nodes(between('Disabled', 'External')), all);
  t.regex(
    drawDiff(between('Disabled', 'External'), painter()),
    /^(?![^]*no workload)[^]*nodes will reboot.*\n {2}every master/,
  );
  t.deepEqual(nodes(between('External', 'Full')), []);
  t.deepEqual(nodes(between('Disabled', 'External', { openshift: false })), []);

  // While IPsec's pods run, the rules still render the MachineConfigs.
  const running = { annotations: {}, rolledOut: true, hung: false, desired: 1, updated: 1, available: 1 };
  const workloads = { [NODE.replace('ovnkube-node', 'ovn-ipsec-host')]: running };
  t.deepEqual(nodes(between('Full', 'Disabled', { workloads })), all);
});

test('every image variable that is missing is named at once', (t) => {
  const judgement = judgeOne(network(), { facts: OPENSHIFT });
  t.throws(() => diffOf(rules, judgement, {}), { message: /variables \w+_IMAGE(, \w+_IMAGE)+ are not set/ });
});

test('an empty object is a change only where it turns something on', (t) => {
  const empty = network(ovn({ ipv6: {}, gatewayConfig: { ipv4: {}, ipv6: {} } }));
  t.deepEqual([diff(empty, network()).config, diff(network(), empty).config], [[], []]);
  t.like(diff(addons({ macvtap: {} }), addons({})).config, [{ path: 'spec.macvtap' }]);
});

test('on a new cluster everything is added', (t) => {
  const { added, restarts } = diff(addons({ macvtap: {} }));
  t.true(added.some((id) => id.startsWith('DaemonSet')));
  t.deepEqual(restarts, []);
});

test('a fragment alone cannot be rendered', (t) => {
  t.throws(() => diff(fragment({})), { message: /network.yaml: a fragment cannot be rendered/ });
});

test('rendered YAML keeps text as text, for readers of either version', (t) => {
  const texts = [
    'yes',
    'on',
    'N',
    '010',
    '0o17',
    '1e3',
    '1_000',
    '12:30',
    '2024-05-02',
    '<<',
    '~',
    '',
    'a\x1b\u009b\n\tb\n',
  ];
  const objects = [{ texts, data: { on: 'x' } }, { texts }];
  const yaml = toManifestYaml(objects);
  t.notRegex(yaml, /[&*\u009b]/);
  for (const version of ['1.1', '1.2'])
    t.deepEqual(
      parseAllDocuments(yaml, { version }).map((document) => document.toJS()),
      objects,
    );
});
