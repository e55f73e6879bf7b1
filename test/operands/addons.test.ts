import test from 'ava';
import { supplied } from '../../src/engine/outputs.js';
import { identify } from '../../src/render/manifest.js';
import { containersOf, podOf, workloadsIn } from '../support/operands.js';
import { addons, decide, EVERY_ADDON, network, objectsOf, OPENSHIFT, OVN, rules } from '../support/variants.js';
import { finder } from './finder.js';

const rendered = (spec, facts = {}) => objectsOf({ base: addons(spec), facts });
const warnings = (spec, facts = {}) => decide({ base: addons(spec), facts }).findings.map(({ rule }) => rule);
const CERT_MANAGER = { apis: ['cert-manager.io/v1'] };

test('a config with no addon renders nothing, not even the namespace', (t) => {
  t.deepEqual(rendered({}), []);
});

for (const addon of Object.keys(EVERY_ADDON)) {
  test(`${addon} brings its namespace, its accounts and a workload`, (t) => {
    const spec = { [addon]: {}, ...(addon === 'multusDynamicNetworks' && { multus: {} }) };
    const objects = rendered(spec, { operandNamespace: 'elsewhere', ...(addon !== 'multus' && { network: {} }) });
    const find = finder(objects);
    t.truthy(find('Namespace', 'elsewhere'));
    t.not(workloadsIn(objects).length, 0);
    for (const workload of workloadsIn(objects)) t.truthy(find('ServiceAccount', podOf(workload).serviceAccountName));
    t.notRegex(JSON.stringify(objects), /"cluster-network-addons/);
  });
}

test('every container follows imagePullPolicy', (t) => {
  const containers = workloadsIn(rendered({ ...EVERY_ADDON, imagePullPolicy: 'Never' })).flatMap(containersOf);
  t.deepEqual(new Set(containers.map(({ imagePullPolicy }) => imagePullPolicy)), new Set(['Never']));
});

test('node agents are placed as workloads, and controllers as infra', (t) => {
  const placementConfiguration = {
    infra: { nodeSelector: { role: 'infra' } },
    workloads: { nodeSelector: { role: 'vm' } },
  };
  for (const workload of workloadsIn(rendered({ ...EVERY_ADDON, placementConfiguration }))) {
    const { nodeSelector, affinity, tolerations } = podOf(workload);
    t.deepEqual(nodeSelector, { role: workload.kind === 'DaemonSet' ? 'vm' : 'infra' }, identify(workload));
    t.deepEqual([affinity, tolerations], [undefined, undefined]);
  }
});

test('no workload or Service selects the pods of two workloads', (t) => {
  const objects = rendered(EVERY_ADDON);
  for (const object of objects.filter(({ spec }) => spec?.selector)) {
    const wanted = Object.entries(object.spec.selector.matchLabels ?? object.spec.selector);
    const selected = workloadsIn(objects).filter(({ spec }) =>
      wanted.every(([key, value]) => spec.template.metadata.labels[key] === value),
    );
    t.is(selected.length, 1, identify(object));
  }
});

test('each webhook calls a rendered Service, and leaves its caBundle to the issuer', (t) => {
  const objects = rendered(EVERY_ADDON, CERT_MANAGER);
  const hooks = objects.flatMap(({ webhooks = [] }) => webhooks);
  t.is(hooks.length, 6);
  for (const { clientConfig } of hooks) {
    t.deepEqual(Object.keys(clientConfig), ['service']);
    t.truthy(finder(objects)('Service', clientConfig.service.name));
  }
});

test('with SCCs, each node agent may use one that allows just what it asks of the host', (t) => {
  const objects = rendered(EVERY_ADDON, { apis: ['security.openshift.io/v1'] });
  const find = finder(objects);
  for (const workload of workloadsIn(objects)) {
    const pod = podOf(workload);
    const name = workload.spec.template.metadata.annotations['openshift.io/required-scc'];
    if (workload.kind === 'Deployment') {
      t.deepEqual([name, pod.securityContext.runAsUser], ['restricted-v2', undefined]);
      continue;
    }
    const scc = find('SecurityContextConstraints', name);
    t.like(scc, {
      allowHostNetwork: pod.hostNetwork ?? false,
      allowHostPID: pod.hostPID ?? false,
      allowHostDirVolumePlugin: pod.volumes.some(({ hostPath }) => hostPath),
      allowPrivilegedContainer: containersOf(workload).some(({ securityContext }) => securityContext.privileged),
    });
    const { subjects, roleRef } = find('RoleBinding', `${name}-scc-use`);
    t.is(subjects[0].name, pod.serviceAccountName);
    t.deepEqual(find(roleRef.kind, roleRef.name).rules[0].resourceNames, [name]);
  }
  t.notRegex(JSON.stringify(rendered(EVERY_ADDON)), /security\.openshift\.io|required-scc/);
});

test('the TLS profile becomes flags, with cipher suites by their names in Go', (t) => {
  const flags = (tlsSecurityProfile) =>
    podOf(
      finder(rendered({ kubeMacPool: {}, tlsSecurityProfile }))('Deployment', 'kubemacpool-mac-controller-manager'),
    ).containers[0].args.filter((arg) => arg.startsWith('--tls'));
  const ciphers = ['TLS_AES_128_GCM_SHA256', 'AES128-SHA', 'DHE-RSA-AES128-GCM-SHA256', 'AES128-SHA'];
  const custom = { type: 'Custom', custom: { minTLSVersion: 'VersionTLS11', ciphers } };

  t.deepEqual(flags(undefined), ['--tls-min-version=VersionTLS13']);
  t.deepEqual(flags(custom), ['--tls-min-version=VersionTLS11', '--tls-cipher-suites=TLS_RSA_WITH_AES_128_CBC_SHA']);
  t.deepEqual(warnings({ tlsSecurityProfile: custom }), ['addons.tls.unknownCiphers']);
  for (const [type, version, suites] of [
    ['Old', 10, 18],
    ['Intermediate', 12, 6],
  ]) {
    const [minimum, list] = flags({ type });
    t.deepEqual([minimum, list.split(',').length], [`--tls-min-version=VersionTLS${version}`, suites]);
  }
});

test('settings that cannot work are refused, or warned of', (t) => {
  t.throws(() => rendered({ tlsSecurityProfile: { type: 'Custom' } }), { message: /needs custom.minTLSVersion/ });
  t.throws(() => rendered({ macvtap: { devicePluginConfig: 'My links' } }), { message: /name of a ConfigMap/ });
  t.throws(() => rendered({ kubevirtIpamController: { defaultNetworkNADNamespace: '$(X)' } }), {
    message: /name of a namespace/,
  });
  t.deepEqual(warnings({ tlsSecurityProfile: { old: {} } }), ['addons.tls.untyped']);
  t.deepEqual(warnings({ tlsSecurityProfile: { type: 'Old', custom: { minTLSVersion: 'VersionTLS12' } } }), [
    'addons.tls.customWins',
  ]);
  t.deepEqual(warnings({ kubeSecondaryDNS: { domain: 'a b', nameServerIP: 'ns1' } }).sort(), [
    'addons.kubeSecondaryDNS.domain',
    'addons.kubeSecondaryDNS.nameServerIP',
  ]);
});

test('kubeMacPool gets its range, and sees pods only in namespaces that opt in', (t) => {
  const find = finder(rendered({ kubeMacPool: { rangeStart: '02:10:00:00:00:00', rangeEnd: '02:10:00:00:00:ff' } }));
  t.deepEqual(find('ConfigMap', 'kubemacpool-mac-range-config').data, {
    RANGE_START: '02:10:00:00:00:00',
    RANGE_END: '02:10:00:00:00:ff',
  });
  const pods = find('MutatingWebhookConfiguration', 'kubemacpool-mutator').webhooks.find(({ rules }) =>
    rules[0].resources.includes('pods'),
  );
  t.deepEqual(pods.namespaceSelector.matchExpressions.at(-1), { key: pods.name, operator: 'In', values: ['allocate'] });
});

test('the IPAM controller always has a certificate, and a webhook only where its CA gets filled in', (t) => {
  const spec = { kubevirtIpamController: {} };
  const [bare, managed, openshift] = [{}, CERT_MANAGER, OPENSHIFT].map((facts) => finder(rendered(spec, facts)));
  const secret = (find) => podOf(find('Deployment')).volumes[0].secret.secretName;
  const injection = (find) => find('MutatingWebhookConfiguration')?.metadata.annotations;

  t.is(secret(bare), `${bare('OperatorPKI').metadata.name}-cert`);
  t.is(bare('MutatingWebhookConfiguration'), undefined);
  t.deepEqual(warnings(spec), ['addons.kubevirtIpamController.needsCertManager']);

  const { metadata, spec: certificate } = managed('Certificate');
  t.is(secret(managed), certificate.secretName);
  t.deepEqual(injection(managed), { 'cert-manager.io/inject-ca-from': `${metadata.namespace}/${metadata.name}` });
  t.deepEqual(warnings(spec, CERT_MANAGER), []);

  t.is(
    secret(openshift),
    openshift('Service').metadata.annotations['service.beta.openshift.io/serving-cert-secret-name'],
  );
  t.deepEqual(injection(openshift), { 'service.beta.openshift.io/inject-cabundle': 'true' });
});

test("the IPAM controller is told OVN's namespace, unless the config names another", (t) => {
  const flag = (options, facts) =>
    podOf(finder(rendered({ kubevirtIpamController: options }, facts))('Deployment'))
      .containers[0].args.find((arg) => arg.startsWith('--default-network-nad-namespace='))
      ?.split('=')[1];
  const besideOvn = supplied(rules, decide({ base: network('OVNKubernetes') }));
  t.is(flag({}, besideOvn), 'openshift-ovn-kubernetes');
  t.is(flag({ defaultNetworkNADNamespace: 'mine' }, besideOvn), 'mine');
  t.is(flag({}, supplied(rules, decide({ base: network('Calico') }))), undefined);
});

test("linuxBridge warns of OVN's forwarding only while that is Restricted", (t) => {
  const beside = (options) => supplied(rules, decide({ base: network('OVNKubernetes'), options }));
  t.deepEqual(warnings({ linuxBridge: {} }, beside({})), ['addons.linuxBridge.forwarding']);
  t.deepEqual(warnings({ linuxBridge: {} }, beside({ [`${OVN}.gatewayConfig.ipForwarding`]: 'Global' })), []);
});

test('beside Network.operator the Multus addon renders nothing', (t) => {
  t.deepEqual(rendered({ multus: {} }, { network: { disableMultiNetwork: false } }), []);
});

test('the dynamic networks controller uses the socket of whichever Multus runs', (t) => {
  const spec = { multus: {}, multusDynamicNetworks: {} };
  const alone = rendered(spec);
  const beside = [...objectsOf({ base: network('Calico') }), ...rendered(spec, { network: {} })];
  for (const find of [alone, beside].map(finder)) {
    const setting = (name) => JSON.parse(Object.values(find('ConfigMap', name).data)[0]);
    const folder = setting('multus-daemon-config').socketDir.replace(/\/$/, '');
    t.is(setting('dynamic-networks-controller-config').multusSocketPath, `${folder}/multus.sock`);
  }
});

test('the two resources share only CRDs, and agree on everything that both can render', (t) => {
  const { macvtap, multusDynamicNetworks, ...anywhere } = EVERY_ADDON;
  const sharedWith = (facts, spec, addonFacts) => {
    const theirs = objectsOf({ base: network('OVNKubernetes', { useMultiNetworkPolicy: true }), facts });
    const byIdentity = new Map(theirs.map((object) => [identify(object), object]));
    const shared = rendered(spec, { ...facts, ...addonFacts }).filter((object) => byIdentity.has(identify(object)));
    for (const object of shared) t.deepEqual(object, byIdentity.get(identify(object)));
    return shared;
  };
  const together = [
    ...sharedWith({}, { ...anywhere, macvtap, multusDynamicNetworks }, { network: {} }),
    ...sharedWith(OPENSHIFT, anywhere, { network: {} }),
  ];
  t.deepEqual(
    together.filter(({ kind }) => kind !== 'CustomResourceDefinition'),
    [],
  );
  // Until the addons hear of a new Network.operator, both render Multus.
  t.true(sharedWith({}, anywhere, {}).some(({ kind }) => kind === 'ClusterRole'));
});
