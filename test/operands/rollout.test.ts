import test from 'ava';
import { supplied } from '../../src/engine/outputs.js';
import { containerOf, liveWorkloads, named, workloadsIn } from '../support/operands.js';
import { decide, DUAL_STACK, network, objectsOf, OPENSHIFT, OVN, rules } from '../support/variants.js';

const [OLD, NOW, NEW] = ['4.9.0', '4.10.0', '4.10.1'];
const NODE = 'ovnkube-node';
const PLANE = 'ovnkube-control-plane';
const PULLER = 'ovnkube-upgrades-prepuller';
const PREFIX = 'networkoperator.openshift.io';

const idOf = (name) => `${name === PLANE ? 'Deployment' : 'DaemonSet'}.apps openshift-ovn-kubernetes/${name}`;
const isHeld = ({ metadata }) => `${PREFIX}/create-only` in (metadata.annotations ?? {});

/** A live workload. It has rolled out, unless `state` says otherwise. */
const at = (version, { mode = 'single-stack', ...state } = {}) => ({
  annotations: {
    ...(version && { 'release.openshift.io/version': version }),
    ...(mode && { [`${PREFIX}/ip-family-mode`]: mode }),
  },
  ...{ rolledOut: true, hung: false, desired: 3, updated: 3, available: 3 },
  ...state,
});
const rolling = (version, state = {}) => at(version, { rolledOut: false, updated: 1, ...state });
const hung = (desired, updated, available) => rolling(NOW, { hung: true, desired, updated, available });
const dual = { mode: 'dual-stack' };

// What is live: nodes, control plane, pre-puller. What follows: held workloads, `pull` for the pre-puller, `note`.
const SINGLE_STACK = [
  ['a new cluster', [], []],
  ['a settled cluster', [at(NOW), at(NOW)], []],
  ['no nodes yet', [undefined, at(OLD)], []],
  ['no control plane yet', [at(OLD)], [NODE, 'pull']],
  ['upgrade: pull first', [at(OLD), at(OLD)], [NODE, PLANE, 'pull']],
  ['upgrade: still pulling', [at(OLD), at(OLD), rolling(NOW)], [NODE, PLANE, 'pull']],
  ['upgrade: pulled another release', [at(OLD), at(OLD), at(OLD)], [NODE, PLANE, 'pull']],
  ['upgrade: pulled', [at(OLD), at(OLD), at(NOW)], [PLANE, 'pull']],
  ['upgrade: pulled on all but a broken node', [at(OLD), at(OLD), hung(3, 3, 2)], [PLANE, 'pull']],
  ['upgrade: nodes rolling', [rolling(NOW), at(OLD), at(NOW)], [PLANE]],
  ['upgrade: nodes done', [at(NOW), at(OLD)], []],
  ['hung: one node of three', [hung(3, 2, 2), at(OLD)], []],
  ['hung: a tenth', [hung(29, 27, 27), at(OLD)], []],
  ['hung: more than a tenth', [hung(29, 26, 29), at(OLD)], [PLANE]],
  ['hung: updated, but crashing', [hung(10, 10, 5), at(OLD)], [PLANE]],
  ['hung: the only node', [hung(1, 1, 0), at(OLD)], [PLANE]],
  ['slow is not hung', [rolling(NOW, { updated: 2, available: 2 }), at(OLD)], [PLANE]],
  ['downgrade: control plane first', [at(NEW), at(NEW)], [NODE]],
  ['downgrade: control plane rolling', [at(NEW), rolling(NOW)], [NODE]],
  ['downgrade: a hung control plane has no allowance', [at(NEW), hung(2, 1, 1)], [NODE]],
  ['downgrade: then pull', [at(NEW), at(NOW)], [NODE, 'pull']],
  ['downgrade: pulled', [at(NEW), at(NOW), at(NOW)], ['pull']],
  ['nodes older, control plane current', [at(OLD), at(NOW), at(NOW)], ['pull', 'note']],
  ['nodes older, control plane newer', [at(OLD), at(NEW), at(NOW)], ['pull', 'note']],
  ['nodes newer, control plane older', [at(NEW), at(OLD), at(NOW)], ['pull', 'note']],
  ['nodes current, control plane newer', [at(NOW), at(NEW)], ['note']],
  ['an unparsable version', [at(NOW), at('nightly')], ['note']],
  ['no version', [at(undefined), at(OLD)], [NODE, 'pull', 'note']],
  ['back to one family', [at(NOW, dual), at(NOW, dual)], [NODE]],
];

const TO_DUAL_STACK = [
  ['control plane first', [at(NOW), at(NOW)], [NODE]],
  ['control plane rolling', [at(NOW), rolling(NOW, dual)], [NODE]],
  ['control plane done', [at(NOW), at(NOW, dual)], []],
  ['both have it', [rolling(NOW, dual), rolling(NOW, dual)], []],
  ['a mode is not recorded', [at(NOW, { mode: '' }), at(NOW)], []],
  ['it goes before an upgrade', [at(OLD), at(OLD)], [NODE]],
  ['the upgrade follows', [at(OLD), at(NOW, dual)], [NODE, 'pull', 'note']],
];

function verdict(spec, live) {
  const entries = [NODE, PLANE, PULLER].flatMap((name, index) => (live[index] ? [[idOf(name), live[index]]] : []));
  const variant = {
    base: network('OVNKubernetes', spec),
    facts: { release: NOW, workloads: Object.fromEntries(entries) },
  };
  const workloads = workloadsIn(objectsOf(variant));
  return [
    ...[NODE, PLANE].filter((name) => isHeld(workloads.find(({ metadata }) => metadata.name === name))),
    ...(named(workloads, 'DaemonSet', PULLER) ? ['pull'] : []),
    ...(supplied(rules, decide(variant)).rolloutNote ? ['note'] : []),
  ];
}

for (const [name, live, expected] of SINGLE_STACK) test(name, (t) => t.deepEqual(verdict({}, live), expected));
for (const [name, live, expected] of TO_DUAL_STACK) {
  test(`dual stack: ${name}`, (t) => t.deepEqual(verdict(DUAL_STACK, live), expected));
}

test('the nodes are held while upstream’s node identity webhook runs', (t) => {
  const workloads = {
    [idOf(NODE)]: at(NOW),
    'DaemonSet.apps openshift-network-node-identity/network-node-identity': at(NOW),
  };
  const variant = { base: network('OVNKubernetes'), facts: { release: NOW, workloads } };
  t.true(isHeld(named(objectsOf(variant), 'DaemonSet', NODE)));
  t.regex(supplied(rules, decide(variant)).rolloutNote, /delete the ValidatingWebhookConfiguration/);
});

test('an old cluster keeps the built-in masquerade subnets, pass after pass', (t) => {
  const variant = (workloads) => ({ base: network('OVNKubernetes'), facts: { release: NOW, workloads } });
  const first = objectsOf(variant({ [idOf(NODE)]: at(NOW) }));
  const node = named(first, 'DaemonSet', NODE);
  t.is(node.metadata.annotations[`${PREFIX}/default-masquerade-network-cidrs`], '169.254.169.0/29,fd69::/125');
  t.true(containerOf(node, 'ovnkube-controller').args.includes('--gateway-v4-masquerade-subnet=169.254.169.0/29'));
  t.deepEqual(objectsOf(variant(liveWorkloads(first, NOW))), first);
});

for (const [where, facts, parts] of [
  ['plain Kubernetes', {}, ['ovn-ipsec-containerized']],
  [
    'OpenShift',
    OPENSHIFT,
    ['80-ipsec-master-extensions', '80-ipsec-worker-extensions', 'ovn-ipsec-containerized', 'ovn-ipsec-host'],
  ],
]) {
  test(`${where}: the IPsec daemons stay until every node has the switch off`, (t) => {
    const pass = (mode, workloads) => {
      const options = { [`${OVN}.ipsecConfig.mode`]: mode };
      const objects = objectsOf({
        base: network('OVNKubernetes'),
        options,
        facts: { ...facts, release: NOW, workloads },
      });
      const on = containerOf(named(objects, 'DaemonSet', NODE), 'nbdb').args.includes('ipsec=true');
      const names = objects.map(({ metadata }) => metadata.name).filter((name) => name.includes('ipsec'));
      return { state: [on, names.sort()], live: liveWorkloads(objects, NOW) };
    };
    const midway = (live) => ({ ...live, [idOf(NODE)]: { ...live[idOf(NODE)], rolledOut: false } });

    const enabled = pass('Full', {});
    t.deepEqual(enabled.state, [true, parts]);
    const switched = pass('Disabled', enabled.live);
    t.deepEqual(switched.state, [false, parts]);
    t.deepEqual(pass('Disabled', midway(switched.live)).state, [false, parts]);
    const removed = pass('Disabled', switched.live);
    t.deepEqual(removed.state, [false, []]);
    t.deepEqual(pass('Disabled', midway(removed.live)).state, [false, []], 'a later rollout does not bring them back');
  });
}
