/** That ovnkube is told what each of its releases understands. */
import test from 'ava';
import { containerOf, containersOf, named, podOf, workloadsIn } from '../support/operands.js';
import { DUAL_STACK, network, objectsOf, OVN, under, VARIANTS } from '../support/variants.js';

const FRR = { 'additionalRoutingCapabilities.providers': ['FRR'] };
const ovn = (options = {}, facts = {}) => objectsOf({ base: network('OVNKubernetes'), options, facts });
const onNode = (objects, name) => containerOf(named(objects, 'DaemonSet', 'ovnkube-node'), name);
const flagsIn = (objects) =>
  workloadsIn(objects)
    .flatMap(containersOf)
    .filter(({ name }) => ['ovnkube-controller', 'ovnkube-cluster-manager'].includes(name))
    .flatMap(({ args }) => args);

/** ovnkube.conf, by section and key. */
function configIn(objects) {
  const sections = named(objects, 'ConfigMap', 'ovnkube-config').data['ovnkube.conf'].trim().split('\n\n');
  return Object.fromEntries(
    sections.map((section) => {
      const [title, ...lines] = section.split('\n');
      const entries = lines.map((line) => /^(.*?)=(.*)$/.exec(line)).map(([, key, value]) => [key, JSON.parse(value)]);
      return [title.slice(1, -1), Object.fromEntries(entries)];
    }),
  );
}

/** Each of these is in go-controller/pkg/config/config.go of releases 1.1, 1.2 and 1.3. Look there before you add one. */
const FLAGS_OF_EVERY_RELEASE = `
  acl-logging-rate-limit config-file disable-forwarding disable-snat-multiple-gws egressip-reachability-total-timeout
  enable-multicast export-ovs-metrics gateway-mode gateway-v4-join-subnet gateway-v4-masquerade-subnet
  gateway-v6-join-subnet gateway-v6-masquerade-subnet inactivity-probe init-cluster-manager init-node
  init-ovnkube-controller ipfix-targets metrics-bind-address netflow-targets ovn-empty-lb-events
  ovn-metrics-bind-address sflow-targets`.split(/\s+/);

test('ovnkube exits on an unknown flag, so only NoOverlay passes one that an older release lacks', (t) => {
  const flags = new Set(VARIANTS.flatMap((variant) => flagsIn(objectsOf(variant))));
  t.deepEqual(
    [...flags].filter((flag) => !FLAGS_OF_EVERY_RELEASE.includes(/^--([^=]+)/.exec(flag)[1])),
    ['--transport=no-overlay'],
  );
  t.false(flagsIn(ovn({ [`${OVN}.transport`]: 'Geneve' })).some((flag) => flag.startsWith('--transport')));
});

test('a transit subnet is left out at its default, and otherwise has its old and its new name', (t) => {
  t.notRegex(JSON.stringify(ovn(DUAL_STACK)), /transit/);
  const options = { ...DUAL_STACK, [`${OVN}.ipv6.internalTransitSwitchSubnet`]: 'fd96::/64' };
  t.deepEqual(configIn(ovn(options)).clustermanager, {
    'v6-transit-subnet': 'fd96::/64',
    'v6-transit-switch-subnet': 'fd96::/64',
  });
});

test('the ConfigMap udp-aggregation-config turns UDP aggregation off, with the word true only', (t) => {
  const aggregates = (word) =>
    configIn(ovn({}, { settings: { 'udp-aggregation-config': { 'disable-udp-aggregation': word } } })).default[
      'enable-udp-aggregation'
    ];
  t.deepEqual(['true', 'false', 'yes'].map(aggregates), [false, true, true]);
  t.true(configIn(ovn()).default['enable-udp-aggregation']);
});

test('a pod may ask for its address on a primary user-defined network', (t) => {
  t.true(configIn(ovn()).ovnkubernetesfeature['enable-preconfigured-udn-addresses']);
});

test("ovnkube finds the kubelet's pod-resources socket where it looks", (t) => {
  const objects = ovn();
  const folder = '/var/lib/kubelet/pod-resources';
  const mount = onNode(objects, 'ovnkube-controller').volumeMounts.find(({ mountPath }) => mountPath === folder);
  const { volumes } = podOf(named(objects, 'DaemonSet', 'ovnkube-node'));
  t.is(volumes.find(({ name }) => name === mount.name).hostPath.path, folder);
});

test('route advertisements bring their CRD, and stop OVN dropping replies that come through the host', (t) => {
  const advertising = { ...FRR, [`${OVN}.routeAdvertisements`]: 'Enabled' };
  const summary = (objects) => [
    configIn(objects).ovnkubernetesfeature['enable-route-advertisements'] ?? false,
    named(objects, 'CustomResourceDefinition', 'routeadvertisements.k8s.ovn.org') !== undefined,
    onNode(objects, 'nbdb').args.includes('options:use_ct_inv_match=false'),
  ];
  t.deepEqual(summary(ovn(FRR)), [false, false, false]);
  t.deepEqual(summary(ovn(advertising)), [true, true, false]);
  t.deepEqual(summary(ovn({ ...advertising, [`${OVN}.gatewayConfig.routingViaHost`]: true })), [true, true, true]);
});

test('with managed routing and no overlay, pods get the whole MTU and FRR takes connections', (t) => {
  const objects = ovn({
    ...FRR,
    ...under(OVN, {
      routeAdvertisements: 'Enabled',
      transport: 'NoOverlay',
      noOverlayConfig: { outboundSNAT: 'Disabled', routing: 'Managed' },
      bgpManagedConfig: { bgpTopology: 'FullMesh' },
    }),
  });
  t.like(configIn(objects), {
    default: { mtu: 1500 },
    'no-overlay': { 'outbound-snat': 'disabled', routing: 'managed' },
    'bgp-managed': { 'as-number': 64512, topology: 'full-mesh', 'frr-namespace': 'openshift-frr-k8s' },
  });
  const bgpPort = (each) => /bgpd_options=.* -p (\d+)/.exec(named(each, 'ConfigMap', 'frr-startup').data.daemons)[1];
  t.deepEqual([objects, ovn(FRR)].map(bgpPort), ['179', '0']);
});
