/** The addons that serve virtual machines, from images that you supply. KubeVirt's kinds are there, and it is not. */
import { refOf } from '../../src/kube/objects.js';
import { addressOf, POD } from '../../tools/lab/pods.js';
import { PROBE_POD } from '../../tools/lab/probes.js';
import { routeToServices } from '../../tools/lab/services.js';
import { installOpenCrd } from '../support/cluster.js';
import { ADDONS_NAMESPACE, addonsSettled, createAddons } from './addons.js';
import { issue, trust } from './issuer.js';
import { installWithImages, unlessGiven } from './operands.js';
import { labTests } from './support.js';
import { THIRD_PARTY } from './third-party.js';

const MACHINE = { apiVersion: 'kubevirt.io/v1', kind: 'VirtualMachine' };
const INSTANCE = { ...MACHINE, kind: 'VirtualMachineInstance' };
const CERTIFICATE = { apiVersion: 'cert-manager.io/v1', kind: 'Certificate' };
const DEFINITION = { apiVersion: 'k8s.cni.cncf.io/v1', kind: 'NetworkAttachmentDefinition' };
const CLAIM = { apiVersion: 'k8s.cni.cncf.io/v1alpha1', kind: 'IPAMClaim' };
const WEBHOOKS = { apiVersion: 'admissionregistration.k8s.io/v1', kind: 'MutatingWebhookConfiguration' };

const GUEST = {
  domain: { devices: { interfaces: [{ name: 'nic', bridge: {} }] } },
  networks: [{ name: 'nic', multus: { networkName: 'second' } }],
};
const named = (name) => ({ namespace: 'default', name });

async function actAsCertManager(lab) {
  const { metadata, spec } = await lab.until('a request', async () => (await lab.admin.list(CERTIFICATE))[0]);
  const certificate = await issue(lab, { namespace: metadata.namespace, name: spec.secretName }, spec.dnsNames[0]);
  const asks = (each) =>
    each.metadata.annotations?.['cert-manager.io/inject-ca-from'] === `${metadata.namespace}/${metadata.name}`;
  await trust(lab, await lab.until('its webhook', async () => (await lab.admin.list(WEBHOOKS)).find(asks)), [
    certificate,
  ]);
}

const test = await labTests({
  ...THIRD_PARTY,
  skip: unlessGiven(
    ...['KUBEMACPOOL', 'KUBE_SECONDARY_DNS', 'CORE_DNS', 'KUBEVIRT_IPAM_CONTROLLER'].map((name) => `${name}_IMAGE`),
  ),
  nodes: 1,
  async setUp(lab) {
    for (const kind of [MACHINE, INSTANCE, CERTIFICATE, { ...CERTIFICATE, kind: 'Issuer' }])
      await installOpenCrd(lab.admin, kind, { status: false });
    await installOpenCrd(lab.admin, DEFINITION, { plural: 'network-attachment-definitions' });
    const config = JSON.stringify({ name: 'second', type: 'ovn-k8s-cni-overlay', allowPersistentIPs: true });
    await lab.apply({ ...DEFINITION, metadata: named('second'), spec: { config } });
    await routeToServices(lab);
    await installWithImages(lab);
    await createAddons(lab, {
      kubeMacPool: { rangeStart: '06:00:00:00:00:00', rangeEnd: '06:00:00:00:00:ff' },
      kubeSecondaryDNS: { domain: 'lab.example', nameServerIP: '192.0.2.53' },
      kubevirtIpamController: {},
    });
    await actAsCertManager(lab);
    await addonsSettled(lab, [
      ...['kubemacpool-mac-controller-manager', 'kubemacpool-cert-manager'],
      ...['secondary-dns', 'kubevirt-ipam-controller-manager'],
    ]);
  },
});

/** A webhook refuses all until the node's proxy leads to it. */
const admitted = (lab, object) =>
  lab.until(`the ${object.kind}`, async () =>
    JSON.parse(await lab.kubectl(['create', '--filename=-', '--output=json'], JSON.stringify(object))),
  );

test('kubeMacPool: machines get their own addresses, and two that run with one are reported', async (t, lab) => {
  const addresses: string[] = [];
  for (const name of ['first', 'second']) {
    const { spec } = await admitted(lab, { ...MACHINE, metadata: named(name), spec: { template: { spec: GUEST } } });
    addresses.push(spec.template.spec.domain.devices.interfaces[0].macAddress);
    t.regex(addresses.at(-1)!, /^06:00:00:00:00:/);
  }
  t.not(addresses[0], addresses[1]);

  const status = { phase: 'Running', interfaces: [{ name: 'nic', mac: addresses[0] }] };
  await lab.apply(...['first', 'copy'].map((name) => ({ ...INSTANCE, metadata: named(name), spec: GUEST, status })));
  const events = () => lab.kubectl(['get', 'events', '--field-selector=reason=MACCollision']);
  t.regex(await lab.until('the collision to be reported', events), /default\/copy/);
});

test("kubeSecondaryDNS: an interface's name resolves to its address", async (t, lab) => {
  const interfaces = [{ name: 'nic', ipAddress: '192.0.2.7', ipAddresses: ['192.0.2.7'] }];
  await lab.apply({ ...INSTANCE, metadata: named('guest'), spec: GUEST, status: { interfaces } });
  const [server] = await lab.pods(ADDONS_NAMESPACE, 'k8s-app=secondary-dns');
  const script = `const resolver = new dns.promises.Resolver();
    resolver.setServers(['${addressOf(server, 4)}:5353']);
    resolver.resolve4('nic.guest.default.vm.lab.example').then(([address]) => console.log(address))`;
  const resolve = () =>
    lab.kubectl(['exec', '--namespace=openshift-network-operator', 'deployment/netrule', '--', 'node', '-e', script]);
  t.is(await lab.until('the zone to load', resolve), '192.0.2.7\n');
});

test('kubevirtIpamController: an instance has a claim while it lives, and its pod names that', async (t, lab) => {
  const instance = { ...INSTANCE, metadata: named('kept'), spec: GUEST };
  await lab.apply(instance);
  const claims = async () => (await lab.admin.list(CLAIM)).find(({ metadata }) => metadata.name.startsWith('kept'));
  const claim = await lab.until('the claim', claims);
  t.is(claim.spec.network, 'second');

  const networks = 'k8s.v1.cni.cncf.io/networks';
  const annotations = { 'kubevirt.io/domain': 'kept', [networks]: JSON.stringify([named('second')]) };
  const metadata = { ...named('launcher'), labels: { 'kubevirt.io': 'virt-launcher' }, annotations };
  const pod = await admitted(lab, { ...POD, metadata, spec: PROBE_POD.spec });
  t.is(JSON.parse(pod.metadata.annotations[networks])[0]['ipam-claim-reference'], claim.metadata.name);

  await lab.admin.delete(refOf(instance));
  await lab.until('the claim to go', async () => !(await claims()));
});
