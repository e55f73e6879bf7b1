import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import test from 'ava';
import { SIGNER_NAME, signerController, SIGNING_REQUEST } from '../../../src/operator/openshift/signer/signer.js';
import { readRequest } from '../../../src/operator/openshift/signer/request.js';
import { connect } from '../../../src/kube/client.js';
import { refOf, SECRET } from '../../../src/kube/objects.js';
import { DAY } from '../../../src/kube/time.js';
import { createAccount } from '../../support/cluster.js';
import { eventually } from '../../support/eventually.js';
import { admin, decode, encode, file, foreignAuthority, openssl, plane, run, tlsSecret, verifies } from './scene.js';

const namespace = 'openshift-ovn-kubernetes';
const IPSEC_ACCOUNT = { namespace, name: 'ovn-kubernetes-node' };
const CA = { ...SECRET, namespace, name: 'signer-ca' };
const ID = '0b7e7d0c-3c1f-4a5e-9d41-5d6f6f1c2a10';
const SUBJECT = '/C=US/O=ovnkubernetes/OU=kind/CN=';
const MAY_ASK = [{ apiGroups: ['certificates.k8s.io'], resources: ['certificatesigningrequests'], verbs: ['create'] }];

const rsaKey = file(openssl('genrsa', '2048'));
let requests = 0;

function pemRequest({ key = rsaKey, subject = SUBJECT + ID, extensions = [`subjectAltName=DNS:${ID}`] } = {}) {
  return openssl(
    'req',
    '-new',
    '-text',
    '-key',
    key,
    '-subj',
    subject,
    ...extensions.flatMap((each) => ['-addext', each]),
  );
}

async function clientFor(t, account) {
  const client = await connect({ kubeconfig: await createAccount(plane, account, MAY_ASK) });
  t.teardown(() => client.close());
  return client;
}

async function submit(client, { pem = pemRequest(), usages = ['ipsec tunnel'], signerName = SIGNER_NAME } = {}) {
  const csr = { metadata: { name: `ipsec-csr-${++requests}` }, spec: { request: encode(pem), usages, signerName } };
  return refOf(await eventually(() => client.create({ ...SIGNING_REQUEST, ...csr }))); // RBAC takes a moment.
}

/** Waits for the answer, and returns the certificate if there is one, and the conditions as `Type:Reason`. */
async function answer(ref) {
  const { certificate, conditions } = await eventually(async () => {
    const { status } = await admin.get(ref);
    return (status.certificate || status.conditions.some(({ type }) => type === 'Failed')) && status;
  });
  return {
    cert: certificate && decode(certificate),
    conditions: conditions.map(({ type, reason }) => `${type}:${reason}`),
  };
}

const denied = (reason) => ({ cert: undefined, conditions: [`Denied:${reason}`, `Failed:${reason}`] });
const putAuthority = (pair) => admin.apply(tlsSecret(namespace, CA.name, pair), { fieldManager: 'test' });

test.serial('signer: holds a request while the CA is missing or broken, then signs it', async (t) => {
  const pod = await clientFor(t, IPSEC_ACCOUNT);
  const { debouncedFailure, health, healthy, writesAfterRestart } = await run(t, signerController);
  const abandoned = await submit(pod);
  t.is((await debouncedFailure()).reason, 'CAFailure');
  await admin.delete(abandoned);
  await healthy();

  const greedy = [`subjectAltName=DNS:${ID}`, 'basicConstraints=CA:TRUE', 'extendedKeyUsage=serverAuth'];
  const ref = await submit(pod, { pem: pemRequest({ extensions: greedy }) });
  const authority = foreignAuthority({ days: 3650 });
  await putAuthority({ ...authority, key: foreignAuthority().key });
  await eventually(() => health.pending()[0].reason === 'CorruptCAKey');
  await putAuthority(authority);

  const { cert, conditions } = await answer(ref);
  t.deepEqual(conditions, ['Approved:AutoApproved']);
  t.true(verifies(cert, authority.cert, Date.now() + DAY, '-verify_hostname', ID));
  const { subject, subjectAltName, ca, keyUsage, validFrom, validTo } = new X509Certificate(cert);
  t.deepEqual([subject, subjectAltName], [`C=US\nO=ovnkubernetes\nOU=kind\nCN=${ID}`, `DNS:${ID}`]);
  t.deepEqual(
    [ca, keyUsage, Math.round((Date.parse(validTo) - Date.parse(validFrom)) / DAY)],
    [false, undefined, 1825],
  );
  await healthy();
  t.deepEqual(await writesAfterRestart(), []);
});

test.serial('signer: takes CA keys in each encoding, and never outlasts the CA', async (t) => {
  const pod = await clientFor(t, IPSEC_ACCOUNT);
  await run(t, signerController);
  const keygens = [['genrsa', '-traditional'], ['genrsa'], ['ecparam', '-genkey', '-noout', '-name', 'secp384r1']];
  for (const keygen of keygens) {
    const authority = foreignAuthority({ keygen });
    await putAuthority(authority);
    const { cert } = await answer(await submit(pod));
    t.true(verifies(cert, authority.cert, Date.now()));
    t.is(new X509Certificate(cert).validTo, new X509Certificate(authority.cert).validTo);
  }
});

test.serial('signer: denies any other identity, usage, key or subject, without degrading', async (t) => {
  const pod = await clientFor(t, IPSEC_ACCOUNT);
  const preApproved = await submit(admin);
  await plane.kubectl(['certificate', 'approve', preApproved.name]);
  const notOurs = await submit(pod, { signerName: 'example.test/other' });
  const { health } = await run(t, signerController);

  t.deepEqual(await answer(preApproved), {
    cert: undefined,
    conditions: ['Approved:KubectlApprove', 'Failed:CSRInvalidUser'],
  });
  t.deepEqual(
    await answer(await submit(await clientFor(t, { namespace, name: 'neighbour' }))),
    denied('CSRInvalidUser'),
  );
  const cases = [
    ['CSRInvalidUsage', { usages: ['client auth'] }],
    ['CSRInvalidUsage', { usages: ['ipsec tunnel', 'server auth'] }],
    ['CSRInvalidKey', { pem: pemRequest({ key: file(openssl('genrsa', '1024')) }) }],
    ['CSRInvalidSubject', { pem: pemRequest({ subject: `/O=other/CN=${ID}` }) }],
    ['CSRInvalidSubject', { pem: pemRequest({ extensions: [] }) }],
    ['CSRInvalidSubject', { pem: pemRequest({ extensions: ['subjectAltName=DNS:another'] }) }],
    ['CSRInvalidSubject', { pem: pemRequest({ extensions: [`subjectAltName=DNS:${ID},IP:192.0.2.1`] }) }],
  ];
  for (const [reason, request] of cases) t.deepEqual(await answer(await submit(pod, request)), denied(reason));
  t.deepEqual((await admin.get(notOurs)).status, {});
  t.deepEqual([...health.pending(), ...health.entries('Degraded')], []);
});

test.serial("signer: a pod's token gets the system ID of its own node only", async (t) => {
  await clientFor(t, IPSEC_ACCOUNT);
  await putAuthority(foreignAuthority());
  await run(t, signerController);
  const annotations = { 'k8s.ovn.org/node-chassis-id': ID };
  await admin.create({ apiVersion: 'v1', kind: 'Node', metadata: { name: 'worker', annotations } });
  const spec = {
    nodeName: 'worker',
    serviceAccountName: IPSEC_ACCOUNT.name,
    containers: [{ name: 'c', image: 'none' }],
  };
  await admin.create({ apiVersion: 'v1', kind: 'Pod', metadata: { namespace, name: 'ipsec' }, spec });
  const bound = ['--bound-object-kind=Pod', '--bound-object-name=ipsec'];
  const token = (await plane.kubectl(['create', 'token', '-n', namespace, IPSEC_ACCOUNT.name, ...bound])).trim();
  const config = {
    ...JSON.parse(readFileSync(plane.kubeconfig, 'utf8')),
    users: [{ name: 'netrule', user: { token } }],
  };
  const pod = await connect({ kubeconfig: file(JSON.stringify(config)) });

  t.truthy((await answer(await submit(pod))).cert);
  const pem = pemRequest({ subject: `${SUBJECT}other`, extensions: ['subjectAltName=DNS:other'] });
  t.deepEqual(await answer(await submit(pod, { pem })), denied('CSRInvalidSubject'));
});

// The API server refuses these itself, so they cannot be sent through it.
test.serial('signer: a request that is damaged, or is no request, is denied', async (t) => {
  const der = Buffer.from(/REQUEST-----([^-]+)/.exec(pemRequest())[1], 'base64');
  der[der.length - 1] ^= 1;
  const wrap = (body) => `-----BEGIN CERTIFICATE REQUEST-----\n${body}\n-----END CERTIFICATE REQUEST-----\n`;
  t.like(await readRequest(wrap(der.toString('base64'))), { reason: 'CSRInvalidSignature' });
  for (const pem of ['', wrap('AAAA'), foreignAuthority().cert])
    t.like(await readRequest(pem), { reason: 'CSRDecodeFailure' });
});
