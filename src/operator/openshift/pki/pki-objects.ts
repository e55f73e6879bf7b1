/** The Secrets and the ConfigMap of an OperatorPKI. They have no owner, so that deleting it by mistake keeps the CA. */
import type { X509Certificate } from 'node:crypto';
import isEqual from 'lodash/isEqual.js';
import merge from 'lodash/merge.js';
import type { KubeClient } from '../../../kube/client.js';
import { CONFIG_MAP, type ConfigMap, type KubeObject, SECRET, type Secret, timestamp } from '../../../kube/objects.js';
import { HOUR } from '../../../kube/time.js';
import { BUNDLE_KEY, commonNameOf, type KeyPair, OWNING_COMPONENT, toPem, validity } from './certificates.js';
import type { Schedule } from './rotation.js';

export const CERTIFICATE_TYPE = 'auth.openshift.io/managed-certificate-type';
const COMPONENT = { [OWNING_COMPONENT]: 'Networking / cluster-network-operator' };

interface Place {
  namespace?: string;
  name: string;
}

/** Either mark will do, so that one that was edited away can be put back. */
export function isManaged({ metadata }: KubeObject): boolean {
  return (
    Boolean(metadata.labels?.[CERTIFICATE_TYPE]) ||
    metadata.annotations?.[OWNING_COMPONENT] === COMPONENT[OWNING_COMPONENT]
  );
}

/**
 * The Secret of a CA, or of a leaf when `issuer` is given. A pair that is `kept` is only marked and not encoded again,
 * so that a takeover changes no key file under a running pod.
 */
export function keyPairSecret(
  place: Place,
  { certificate, key }: KeyPair,
  { issuer, schedule, kept }: { issuer?: X509Certificate; schedule: Schedule; kept: boolean },
): Secret {
  const { notBefore, notAfter } = validity(certificate);
  // The Cluster Network Operator replaces a pair that lacks these, so the way back to it depends on them.
  const annotations = {
    ...COMPONENT,
    'auth.openshift.io/certificate-not-before': timestamp(notBefore),
    'auth.openshift.io/certificate-not-after': timestamp(notAfter),
    'auth.openshift.io/certificate-issuer': commonNameOf(issuer ?? certificate),
    'certificates.openshift.io/refresh-period': `${schedule.refreshMs / HOUR}h0m0s`,
    ...(issuer && { 'auth.openshift.io/certificate-hostnames': commonNameOf(certificate) }),
  };
  const secret = {
    ...SECRET,
    metadata: { ...place, labels: { [CERTIFICATE_TYPE]: issuer ? 'target' : 'signer' }, annotations },
  };
  if (kept) return secret;
  const data = {
    'tls.crt': Buffer.from(toPem(issuer ? [certificate, issuer] : [certificate])).toString('base64'),
    'tls.key': Buffer.from(key.export({ type: 'pkcs1', format: 'pem' })).toString('base64'),
  };
  return { ...secret, data };
}

export function bundleMap(place: Place, bundle: X509Certificate[]): ConfigMap {
  const metadata = { ...place, labels: { [CERTIFICATE_TYPE]: 'ca-bundle' }, annotations: COMPONENT };
  return { ...CONFIG_MAP, metadata, data: { [BUNDLE_KEY]: toPem(bundle) } };
}

/** Writes only if something differs, and only over the very object that the decision was based on. */
export async function store(client: KubeClient, live: KubeObject | undefined, wanted: KubeObject): Promise<void> {
  if (!live) {
    await client.create({ ...wanted, ...(wanted.kind === SECRET.kind && { type: 'kubernetes.io/tls' }) });
    return;
  }
  const merged = merge({}, live, wanted);
  if (!isEqual(merged, live)) await client.replace(merged);
}
