/** Multus as it is rendered for OpenShift, from images that you supply. The cluster only looks like OpenShift. */
import { addressOf, isReady } from '../../tools/lab/pods.js';
import { routeToServices } from '../../tools/lab/services.js';
import { installOpenCrd } from '../support/cluster.js';
import { issue, trust } from './issuer.js';
import { attachedPod, MULTUS_IMAGES, runNetwork, unlessGiven } from './operands.js';
import { labTests } from './support.js';
import { bridge, cniConfig, THIRD_PARTY, THIRD_PARTY_SPEC } from './third-party.js';

const NAMESPACE = 'openshift-multus';
const WEBHOOKS = { apiVersion: 'admissionregistration.k8s.io/v1', kind: 'ValidatingWebhookConfiguration' };

async function actAsServiceCa(lab) {
  const asks = ({ metadata }) => metadata.annotations?.['service.beta.openshift.io/inject-cabundle'] === 'true';
  const webhooks = await lab.until('the webhook', async () => (await lab.admin.list(WEBHOOKS)).find(asks));
  const services = await lab.until('the Services', async () => {
    const found = await lab.admin.list({ apiVersion: 'v1', kind: 'Service', namespace: NAMESPACE });
    return found.length === 3 && found;
  });
  const certificates = services.map(({ metadata: { name, annotations } }) => {
    const secret = { namespace: NAMESPACE, name: annotations['service.beta.openshift.io/serving-cert-secret-name'] };
    return issue(lab, secret, `${name}.${NAMESPACE}.svc`);
  });
  await trust(lab, webhooks, await Promise.all(certificates));
}

const test = await labTests({
  ...THIRD_PARTY,
  skip: unlessGiven(
    ...MULTUS_IMAGES,
    ...['MULTUS_ADMISSION_CONTROLLER_IMAGE', 'NETWORK_METRICS_DAEMON_IMAGE', 'KUBE_RBAC_PROXY_IMAGE'],
  ),
  nodes: 1,
  async setUp(lab) {
    // The runtime keeps its folders, and OpenShift's lead to them.
    await lab.node('node-1').run(`mkdir -p /run/multus/cni/net.d /etc/kubernetes/cni /var/lib/cni
      mv /etc/cni/net.d/* /run/multus/cni/net.d
      ln -s ../../cni/net.d /etc/kubernetes/cni/net.d
      ln -s ../../../opt/cni/bin /var/lib/cni/bin`);
    const version = { apiVersion: 'config.openshift.io/v1', kind: 'ClusterVersion' };
    await installOpenCrd(lab.admin, version, { namespaced: false });
    await lab.kubectl(['create', 'priorityclass', 'openshift-user-critical', '--value=1000000000']);
    await routeToServices(lab);
    const rawCNIConfig = cniConfig('second', bridge('cni1', '192.0.2.0/24'));
    const additionalNetworks = [{ name: 'second', type: 'Raw', rawCNIConfig }];
    await Promise.all([runNetwork(lab, { ...THIRD_PARTY_SPEC, additionalNetworks }), actAsServiceCa(lab)]);
  },
});

test('the webhook refuses a definition whose config names no plugin', async (t, lab) => {
  const definition = {
    apiVersion: 'k8s.cni.cncf.io/v1',
    kind: 'NetworkAttachmentDefinition',
    metadata: { namespace: 'default', name: 'broken' },
    spec: { config: '{"cniVersion": "0.4.0"}' },
  };
  await t.throwsAsync(lab.apply(definition), { message: /"multus-validating-config.k8s.io" denied the request/ });
});

test('two pods talk over a network, and both metrics servers tell an account that may ask', async (t, lab) => {
  const [from, to] = await Promise.all(['from', 'to'].map((name) => attachedPod(t, lab, name, 'second')));
  t.is(await from.ask(to.address), 'node-1\n');

  await lab.kubectl(['create', 'clusterrole', 'scrape', '--verb=get', '--non-resource-url=/metrics']);
  await lab.kubectl([
    'create',
    'clusterrolebinding',
    'scrape',
    '--clusterrole=scrape',
    '--serviceaccount=default:default',
  ]);
  const token = await lab.kubectl(['create', 'token', 'default']);
  for (const [app, sample] of Object.entries({
    'network-metrics-daemon': /^pod_network_name_info\{interface="net1".*"default\/second",pod="to"/m,
    'multus-admission-controller': /^network_attachment_definition_instances\{networks="bridge"\} 2/m,
  })) {
    const pod = await lab.until(app, async () => (await lab.pods(NAMESPACE, `app=${app}`)).find(isReady));
    const scrape = (...flags) =>
      lab.node('node-1').run(['curl', '--silent', '--insecure', ...flags, `https://${addressOf(pod, 4)}:8443/metrics`]);
    await lab.until(`a sample from ${app}`, async () => sample.test(await scrape('--oauth2-bearer', token.trim())));
    t.is(await scrape(), 'Unauthorized\n');
  }
});
