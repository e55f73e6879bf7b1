/** OVN's IPsec pods, from images that you supply. A switch in user space encrypts nothing, so no packet is counted. */
import { X509Certificate } from 'node:crypto';
import { editNetwork } from '../../tools/lab/netrule.js';
import { isReady } from '../../tools/lab/pods.js';
import { MULTUS_IMAGES, unlessGiven } from './operands.js';
import { OVN, ovnCluster, SWITCHED_NODES } from './ovn-nodes.js';
import { assertSettled, ROLLOUT_MS, rolloutOf, stageRollouts } from './rollouts.js';
import { labTests } from './support.js';

const test = await labTests({
  ...SWITCHED_NODES,
  skip: unlessGiven('OVN_IMAGE', ...MULTUS_IMAGES),
  async setUp(lab) {
    await ovnCluster(lab);
    await stageRollouts(lab);
  },
});

async function setMode(t, lab, mode) {
  const edit = () => editNetwork(lab, { defaultNetwork: { ovnKubernetesConfig: { ipsecConfig: { mode } } } });
  t.like(await rolloutOf(lab, edit, ROLLOUT_MS), { state: 'done', failure: undefined });
  // The route makes room for ESP first, and turning IPsec off keeps that MTU.
  await assertSettled(t, lab, 1354);
}

const daemons = (lab) => lab.pods(OVN, 'app=ovn-ipsec');

test('each node’s request is signed, and the IKE daemons load their certificates and accept each other’s', async (t, lab) => {
  await setMode(t, lab, 'Full');
  const requests = await lab.admin.list({ apiVersion: 'certificates.k8s.io/v1', kind: 'CertificateSigningRequest' });
  const issued = requests.map(({ status }) => new X509Certificate(Buffer.from(status.certificate, 'base64')));
  t.deepEqual(issued.map(({ subjectAltName }) => subjectAltName).sort(), ['DNS:node-1', 'DNS:node-2']);

  const pods = (await daemons(lab)).filter(isReady);
  t.is(pods.length, 2);
  for (const pod of pods) {
    const certificates = () => lab.inPod(pod, ['ipsec', 'whack', '--listcerts']);
    const own = new RegExp(`CN=${pod.spec.nodeName}[^]*has private key`);
    await lab.until('the certificate to be loaded', async () => own.test(await certificates()));
    const log = () => lab.kubectl(['logs', `--namespace=${OVN}`, pod.metadata.name]);
    await lab.until('the peer to be accepted', async () => /authenticated peer certificate '@node-/.test(await log()));
    t.is(pod.status.containerStatuses[0].restartCount, 0);
  }
});

test('turning IPsec off removes its pods', async (t, lab) => {
  await setMode(t, lab, 'Disabled');
  await lab.until('the IPsec pods to go', async () => (await daemons(lab)).length === 0);
});
