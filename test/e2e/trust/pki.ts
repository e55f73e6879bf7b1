import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import tls from 'node:tls';
import test from 'ava';
import { OPERATOR_PKI, pkiController } from '../../../src/operator/openshift/pki/pki.js';
import { CONFIG_MAP, refOf, SECRET } from '../../../src/kube/objects.js';
import { DAY, HOUR } from '../../../src/kube/time.js';
import { createNamespace, installOpenCrd } from '../../support/cluster.js';
import { eventually } from '../../support/eventually.js';
import {
  admin,
  decode,
  encode,
  eventsAbout,
  foreignAuthority,
  RELEASE,
  rules,
  run,
  tlsSecret,
  verifies,
} from './scene.js';

const controller = pkiController(
  () => rules,
  () => true,
);

const TYPE = 'auth.openshift.io/managed-certificate-type';
const count = (pem) => pem.split('BEGIN CERTIFICATE').length - 1;
const hoursValid = (pem) => {
  const { validFrom, validTo } = new X509Certificate(pem);
  return Math.round((Date.parse(validTo) - Date.parse(validFrom)) / HOUR);
};
let namespaces = 0;

async function pkiScene(t) {
  const namespace = await createNamespace(admin, `pki-${++namespaces}`);
  const refs = {
    pki: { ...OPERATOR_PKI, namespace, name: 'ovn' },
    ca: { ...SECRET, namespace, name: 'ovn-ca' },
    bundle: { ...CONFIG_MAP, namespace, name: 'ovn-ca' },
    leaf: { ...SECRET, namespace, name: 'ovn-cert' },
  };
  t.teardown(() => admin.delete(refs.pki));
  async function ask(commonName) {
    await installOpenCrd(admin, OPERATOR_PKI);
    const pki = { ...OPERATOR_PKI, metadata: { namespace, name: 'ovn' }, spec: { targetCert: { commonName } } };
    await admin.apply(pki, { fieldManager: 'test' });
  }
  /** Waits until the three outputs exist and meet the condition. They are read against the order of writing. */
  const outputs = (condition = () => true) =>
    eventually(async () => {
      const [leaf, map, ca] = [await admin.get(refs.leaf), await admin.get(refs.bundle), await admin.get(refs.ca)];
      const [cert, key, caCert] = [leaf.data['tls.crt'], leaf.data['tls.key'], ca.data['tls.crt']].map(decode);
      const found = { leaf, map, ca, cert, key, caCert, bundle: map.data['ca-bundle.crt'] };
      return condition(found) && found;
    });
  return { namespace, refs, ask, outputs };
}

test.serial('pki: waits for its CRD, then issues a chain that OpenSSL and TLS accept', async (t) => {
  const { namespace, ask, outputs } = await pkiScene(t);
  const { writesAfterRestart } = await run(t, controller);
  await ask('127.0.0.1');
  const { leaf, map, ca, cert, key, caCert, bundle } = await outputs();

  for (const purpose of ['sslserver', 'sslclient']) {
    t.true(verifies(cert, bundle, Date.now(), '-x509_strict', '-purpose', purpose, '-verify_ip', '127.0.0.1'));
  }
  t.false(verifies(cert, foreignAuthority().cert, Date.now()));
  t.deepEqual([hoursValid(caCert), hoursValid(cert), bundle, cert.endsWith(caCert)], [3650 * 24, 4380, caCert, true]);
  t.deepEqual(
    [ca, map, leaf].map(({ metadata }) => metadata.labels[TYPE]),
    ['signer', 'ca-bundle', 'target'],
  );
  t.like(leaf, { type: 'kubernetes.io/tls', metadata: { ownerReferences: undefined } });
  const { annotations } = leaf.metadata;
  t.regex(annotations['auth.openshift.io/certificate-issuer'], new RegExp(`^${namespace}_ovn-ca@\\d{10}$`));
  t.is(
    Date.parse(annotations['auth.openshift.io/certificate-not-after']),
    Date.parse(new X509Certificate(cert).validTo),
  );
  t.is(annotations['certificates.openshift.io/refresh-period'], '2190h0m0s');

  const server = tls.createServer({ cert, key, ca: bundle, requestCert: true });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const client = tls.connect({ host: '127.0.0.1', port: server.address().port, cert, key, ca: bundle });
  const [[accepted]] = await Promise.all([once(server, 'secureConnection'), once(client, 'secureConnect')]);
  t.true(client.authorized && accepted.authorized);
  for (const end of [client, accepted]) end.destroy();
  server.close();

  t.deepEqual(await writesAfterRestart(), []);
});

test.serial('pki: renews the certificate, and rotates the CA with an overlap', async (t) => {
  const { ask, outputs } = await pkiScene(t);
  await ask('ovn');
  const { clock, metrics } = await run(t, controller);
  const first = await outputs();
  const began = clock.now();
  const passes = async () => (await metrics.reconciles.get()).values.reduce((sum, { value }) => sum + value, 0);
  /** Moves to this long after the start, and waits for a whole pass that began there. */
  async function jumpTo(age) {
    clock.advance(began + age - clock.now());
    const before = await passes();
    await eventually(async () => (clock.advance(5 * 60_000), (await passes()) >= before + 2), { intervalMs: 100 });
    return outputs();
  }

  t.is((await jumpTo(2100 * HOUR)).cert, first.cert);
  const renewed = await jumpTo(2191 * HOUR);
  t.not(renewed.key, first.key);
  t.true(verifies(renewed.cert, first.bundle, clock.now()));

  // The CA turns over on day 2920. This certificate is due just after that, on day 2922.
  const last = await jumpTo(2831 * DAY);
  t.is(last.caCert, first.caCert);
  const overlap = await jumpTo(2921 * DAY);
  t.not(overlap.caCert, first.caCert);
  t.is(count(overlap.bundle), 2);
  t.is((await jumpTo(2926 * DAY)).cert, last.cert, 'the new CA is too young to have spread');
  t.true(verifies(last.cert, overlap.bundle, clock.now()));

  const moved = await jumpTo(2932 * DAY);
  t.true(verifies(moved.cert, overlap.bundle, clock.now()));
  t.false(verifies(moved.cert, first.bundle, clock.now()));
  t.is((await jumpTo(3651 * DAY)).bundle, overlap.caCert);
});

test.serial('pki: repairs its outputs, and leaves them when the OperatorPKI goes', async (t) => {
  const { refs, ask, outputs } = await pkiScene(t);
  await ask('ovn');
  const { writesAfterRestart } = await run(t, controller);
  const first = await outputs();

  await admin.delete(refs.bundle);
  await admin.patch(refs.leaf, { metadata: { labels: null } });
  await admin.patch(refs.ca, { metadata: { annotations: null } });
  const marked = await outputs(({ leaf, ca }) => leaf.metadata.labels && ca.metadata.annotations);
  t.like(marked, { cert: first.cert, caCert: first.caCert, bundle: first.bundle });

  const wrongKey = foreignAuthority().key;
  await admin.patch(refs.leaf, { data: { 'tls.key': encode(wrongKey) } });
  t.not((await outputs(({ key }) => key !== wrongKey)).cert, first.cert);

  await ask('renamed.example');
  const renamed = await outputs(({ cert }) => new X509Certificate(cert).checkHost('renamed.example'));
  await admin.delete(refs.ca);
  const replaced = await outputs(({ bundle }) => count(bundle) === 2);
  t.true(verifies(renamed.cert, replaced.bundle, Date.now()));

  await admin.delete(refs.pki);
  t.deepEqual(await writesAfterRestart(), []);
  t.is((await outputs()).caCert, replaced.caCert);
});

test.serial('pki: uses someone else’s elliptic CA without writing to it, and never outlasts it', async (t) => {
  const { namespace, ask, outputs } = await pkiScene(t);
  const authority = foreignAuthority({ days: 30 });
  const theirs = await admin.create(tlsSecret(namespace, 'ovn-ca', authority));
  await ask('::1');
  await run(t, controller);
  const { ca, cert } = await outputs();
  t.deepEqual(ca, theirs);
  t.true(verifies(cert, authority.cert, Date.now(), '-verify_ip', '::1'));
  t.is(hoursValid(cert), 30 * 24);
});

test.serial('pki: reports a bad name, and a Secret that is not its own', async (t) => {
  const { namespace, refs, ask } = await pkiScene(t);
  await ask('no, not=this');
  const { debouncedFailure, healthy } = await run(t, controller);
  const message = `OperatorPKI ${namespace}/ovn: [pki.commonName] spec.targetCert.commonName ("no, not=this"): commonName must be a host name or an IP address`;
  t.like(await debouncedFailure(), { reason: 'PKIError', message });
  await admin.delete(refs.pki);
  await healthy();

  const foreign = await admin.create(tlsSecret(namespace, 'ovn-cert', foreignAuthority()));
  await ask('ovn');
  t.regex((await debouncedFailure()).message, /ovn-cert belongs to something else/);
  t.deepEqual(await admin.get(refs.leaf), foreign);
  await eventually(async () => (await eventsAbout(namespace, 'ovn')).length === 2);
  await admin.delete(refs.leaf);
  await healthy();
});

test.serial('pki: follows the ShortCertRotation feature gate', async (t) => {
  const { ask, outputs } = await pkiScene(t);
  const kind = { apiVersion: 'config.openshift.io/v1', kind: 'FeatureGate' };
  await installOpenCrd(admin, kind, { namespaced: false, status: false });
  const status = { featureGates: [{ version: RELEASE, enabled: [{ name: 'ShortCertRotation' }] }] };
  const gate = await admin.create({ ...kind, metadata: { name: 'cluster' }, status });
  t.teardown(() => admin.delete(refOf(gate)));
  await ask('ovn');
  await run(t, controller);
  t.is(hoursValid((await outputs()).cert), 2);
});
