import test from 'ava';
import { podOf, workloadsIn } from '../support/operands.js';
import { addons, network, objectsOf, OPENSHIFT } from '../support/variants.js';
import { finder } from './finder.js';

const rendered = (spec = {}, facts = {}, type = 'Calico') => objectsOf({ base: network(type, spec), facts });
const raw = (config) => ({ name: 'raw', type: 'Raw', rawCNIConfig: JSON.stringify(config) });
const macvlan = (simpleMacvlanConfig?) => ({ name: 'lan', type: 'SimpleMacvlan', simpleMacvlanConfig });
const definitionOf = (entry) => finder(rendered({ additionalNetworks: [entry] }))('NetworkAttachmentDefinition');
const workloads = (objects) =>
  workloadsIn(objects)
    .filter(({ metadata }) => metadata.namespace === 'openshift-multus')
    .map(({ metadata }) => metadata.name)
    .sort();
const ALWAYS = ['multus', 'multus-additional-cni-plugins', 'multus-config-keeper'];

test('on plain Kubernetes nothing waits for a service CA, and no webhook stands before definitions', (t) => {
  const objects = rendered();
  t.deepEqual(workloads(objects), ALWAYS);
  t.is(finder(objects)('ValidatingWebhookConfiguration'), undefined);
});

test('on OpenShift the webhook and the metrics daemon run too, and are not critical', (t) => {
  const find = finder(rendered({}, OPENSHIFT));
  for (const workload of [
    find('Deployment', 'multus-admission-controller'),
    find('DaemonSet', 'network-metrics-daemon'),
  ])
    t.is(workload.metadata.annotations['networkoperator.openshift.io/non-critical'], '');
  t.deepEqual(Object.keys(find('ValidatingWebhookConfiguration').webhooks[0].clientConfig), ['service']);
});

test('disableMultiNetwork leaves the whole namespace out', (t) => {
  const objects = rendered({ disableMultiNetwork: true, useMultiNetworkPolicy: true }, OPENSHIFT);
  t.false(objects.some(({ metadata }) => [metadata.name, metadata.namespace].includes('openshift-multus')));
});

for (const [type, facts, folder, file] of [
  ['OVNKubernetes', {}, '/var/run/multus/cni/net.d', '10-ovn-kubernetes.conf'],
  ['OpenShiftSDN', OPENSHIFT, '/var/run/multus/cni/net.d', '80-openshift-network.conf'],
  ['Calico', OPENSHIFT, '/var/run/multus/cni/net.d'],
  ['Calico', {}, '/etc/cni/net.d'],
]) {
  test(`the daemon looks for ${type} in ${folder}`, (t) => {
    const find = finder(rendered({}, facts, type));
    const config = JSON.parse(find('ConfigMap', 'multus-daemon-config').data['daemon-config.json']);
    const { containers, volumes } = podOf(find('DaemonSet', 'multus'));
    const mount = containers[0].volumeMounts.find(({ mountPath }) => mountPath === config.multusAutoconfigDir);
    t.is(volumes.find(({ name }) => name === mount.name).hostPath.path, folder);
    t.is(config.readinessindicatorfile, file && `${config.multusAutoconfigDir}/${file}`);
  });
}

const WHEREABOUTS = ['whereabouts-controller', 'whereabouts-reconciler'];
test('the daemons of whereabouts bring their config, since they exit on a host that has none yet', (t) => {
  const find = finder(
    rendered({ additionalNetworks: [raw({ ipam: { type: 'whereabouts', range: '192.0.2.0/24' } })] }),
  );
  for (const workload of [find('Deployment', WHEREABOUTS[0]), find('DaemonSet', WHEREABOUTS[1])]) {
    const { containers, volumes } = podOf(workload);
    const mount = containers[0].volumeMounts.find(({ mountPath }) => mountPath === '/host/etc/cni/net.d/whereabouts.d');
    const { configMap } = volumes.find(({ name }) => name === mount.name);
    t.truthy(find('ConfigMap', configMap.name).data['whereabouts.conf']);
  }
});

for (const [name, entry, daemons] of [
  ['a macvlan with no IPAM', macvlan(), ['dhcp-daemon']],
  ['a static macvlan', macvlan({ ipamConfig: { type: 'Static' } }), []],
  ['a raw network with DHCP', raw({ ipam: { type: 'dhcp' } }), ['dhcp-daemon']],
  ['a raw network with whereabouts', raw({ ipam: { type: 'whereabouts', range: '192.0.2.0/24' } }), WHEREABOUTS],
  [
    'a chain',
    raw({ plugins: [{}, { ipam: { type: 'whereabouts', range: '192.0.2.0/24' } }], ipam: { type: 'dhcp' } }),
    WHEREABOUTS,
  ],
  ['a network that only mentions DHCP', raw({ name: 'dhcp', type: 'dhcp' }), []],
]) {
  test(`${name} needs ${daemons.join(' and ') || 'no daemon'}`, (t) => {
    t.deepEqual(workloads(rendered({ additionalNetworks: [entry] })), [...ALWAYS, ...daemons].sort());
  });
}

test('a raw config of an odd shape is refused', (t) => {
  const odd = raw({ plugins: [3, 'dhcp', null], ipam: ['dhcp'] });
  t.throws(() => rendered({ additionalNetworks: [odd] }), { message: /plugins\[0\] must be an object/ });
});

test('a raw config is passed on exactly as it was written', (t) => {
  const rawCNIConfig = '{ "type": "bridge",\n\t"note": "${{ 1 }} $(HOME) \\"\\n---\\nkind: Secret" }';
  const { metadata, spec } = definitionOf({ name: 'raw', type: 'Raw', rawCNIConfig });
  t.deepEqual(metadata, { name: 'raw', namespace: 'default', annotations: { 'netrule.io/optional': '' } });
  t.is(spec.config, rawCNIConfig);
});

test("a macvlan config has upstream's keys in upstream's order, with no host bits in a route", (t) => {
  const staticIPAMConfig = {
    dns: { search: ['example'], domain: 'lab.example', nameservers: ['192.0.2.53'] },
    addresses: [{ gateway: '192.0.2.1', address: '192.0.2.7/24' }, { address: '2001:db8::7/64' }],
    routes: [{ gateway: '192.0.2.1', destination: '203.0.113.9/24' }],
  };
  const entry = macvlan({ mtu: 9000, mode: 'VEPA', master: 'ens4', ipamConfig: { type: 'Static', staticIPAMConfig } });
  const ipam = {
    type: 'static',
    routes: [{ dst: '203.0.113.0/24', gw: '192.0.2.1' }],
    addresses: [{ address: '192.0.2.7/24', gateway: '192.0.2.1' }, { address: '2001:db8::7/64' }],
    dns: { nameservers: ['192.0.2.53'], domain: 'lab.example', search: ['example'] },
  };
  t.is(
    definitionOf(entry).spec.config,
    JSON.stringify({ cniVersion: '0.3.1', type: 'macvlan', master: 'ens4', mode: 'vepa', mtu: 9000, ipam }),
  );
});

test('a macvlan config leaves out what is empty or has no effect', (t) => {
  const configOf = (options) => JSON.parse(definitionOf(macvlan(options)).spec.config);
  const plain = { cniVersion: '0.3.1', type: 'macvlan', mode: 'bridge' };
  const staticIPAMConfig = { addresses: [{ address: '192.0.2.7/24' }] };
  t.deepEqual(configOf({ mtu: 0, ipamConfig: { type: 'DHCP', staticIPAMConfig } }), {
    ...plain,
    ipam: { type: 'dhcp' },
  });
  t.deepEqual(configOf({ ipamConfig: { type: 'Static' } }), {
    ...plain,
    ipam: { type: 'static', capabilities: ['ips'] },
  });
});

// The engine bounds the steps of one evaluation, so a template that grew with the square of this would be stopped.
test('thousands of networks each get a definition', (t) => {
  const additionalNetworks = Array.from({ length: 5000 }, (_, index) => ({
    ...(index % 2 ? raw({ ipam: { type: 'static' } }) : macvlan()),
    name: `net-${index}`,
  }));
  const definitions = rendered({ additionalNetworks }).filter(({ kind }) => kind === 'NetworkAttachmentDefinition');
  t.deepEqual(
    definitions.map(({ metadata }) => metadata.name),
    additionalNetworks.map(({ name }) => name),
  );
});

for (const [name, variant, kept] of [
  ['OVN', { base: network('OVNKubernetes') }, false],
  ['a third-party plugin on OpenShift', { base: network('Calico'), facts: OPENSHIFT }, false],
  ['a third-party plugin', { base: network('Calico') }, true],
  ['the addon', { base: addons({ multus: {} }) }, true],
]) {
  test(`with ${name}, the runtime gets Multus's config from ${kept ? 'the keeper' : 'the daemon'}`, (t) => {
    const find = finder(objectsOf(variant));
    const onHost = ({ containers: [{ volumeMounts }], volumes }, path) => {
      const mount = volumeMounts.find(({ mountPath }) => path.startsWith(mountPath));
      return path.replace(mount.mountPath, volumes.find((volume) => volume.name === mount.name).hostPath.path);
    };
    const daemon = podOf(find('DaemonSet', 'multus'));
    const { cniConfigDir, clusterNetwork } = JSON.parse(
      find('ConfigMap', 'multus-daemon-config').data['daemon-config.json'],
    );
    const written = `${cniConfigDir}/00-multus.conf`;
    t.is(daemon.containers[0].readinessProbe.exec.command.at(-1), written);
    // Given a file here, Multus would leak the address of each deleted pod.
    t.is(clusterNetwork, `${daemon.containers[0].command.at(-2)}/`);

    const keeper = find('DaemonSet', 'multus-config-keeper');
    t.is(keeper !== undefined, kept);
    if (!kept) return t.regex(onHost(daemon, written), /^\/etc\/(kubernetes\/)?cni\/net.d\//);
    const [source, folder] = podOf(keeper).containers[0].args;
    t.is(onHost(podOf(keeper), source), onHost(daemon, written));
    t.is(onHost(podOf(keeper), folder), '/etc/cni/net.d');
    t.notRegex(onHost(daemon, written), /^\/etc\//);
  });
}

for (const [place, facts, plugins, route] of [
  ['OpenShift', OPENSHIFT, ['egress-router'], { 'default-route': ['192.0.2.1'] }],
  ['plain Kubernetes', {}, ['netrule-return-path', 'egress-router'], {}],
] as const) {
  test(`on ${place}, Multus moves a router's default route only if no plugin must read the old one`, (t) => {
    const base = {
      apiVersion: 'network.operator.openshift.io/v1',
      kind: 'EgressRouter',
      metadata: { namespace: 'default', name: 'out' },
      spec: { addresses: [{ ip: '192.0.2.7/24', gateway: '192.0.2.1' }] },
    };
    const find = finder(objectsOf({ base, facts }));
    const config = JSON.parse(find('NetworkAttachmentDefinition').spec.config);
    t.deepEqual(
      (config.plugins ?? [config]).map(({ type }) => type),
      [...plugins],
    );
    const { annotations } = find('Deployment').spec.template.metadata;
    t.deepEqual(JSON.parse(annotations['k8s.v1.cni.cncf.io/networks']), [{ name: 'egress-router-cni-nad', ...route }]);
  });
}
