/** The Secrets and the ConfigMap of an OperatorPKI. They have no owner, so that deleting it by mistake keeps the CA. */
import type { X509Certificate } from 'node:crypto';
import isEqual from 'lodash/isEqual.js';
import merge from 'lodash/merge.js';
import {
  CONFIG_MAP,
  type ConfigMap,
  keyOf,
  type KubeObject,
  lastManagers,
  SECRET,
  type Secret,
  timestamp,
} from '../../../kube/objects.js';
import { HOUR } from '../../../kube/time.js';
import type { Context } from '../../runtime/controller.js';
import { BUNDLE_KEY, commonNameOf, type KeyPair, OWNING_COMPONENT, toPem, validity } from './certificates.js';
import type { Schedule } from './rotation.js';

const CERTIFICATE_TYPE = 'auth.openshift.io/managed-certificate-type';
const COMPONENT = { [OWNING_COMPONENT]: 'Networking / cluster-network-operator' };

interface Place {
  namespace?: string;
  name: string;
}

/**
 * Whether netrule or the Cluster Network Operator made it. Either mark will do, so that one that was edited away can
 * be put back; but other OpenShift operators use the same label, beside a component of their own.
 */
function isManaged({ metadata }: KubeObject): boolean {
  const component = metadata.annotations?.[OWNING_COMPONENT];
  return component ? component === COMPONENT[OWNING_COMPONENT] : Boolean(metadata.labels?.[CERTIFICATE_TYPE]);
}

export class ForeignObjectError extends Error {
  constructor({ kind, metadata }: KubeObject) {
    super(`${kind} ${keyOf(metadata)} belongs to something else; delete it or rename the OperatorPKI`);
  }
}

export function assertWritable(live: KubeObject | undefined): void {
  if (live && !isManaged(live)) throw new ForeignObjectError(live);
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

/** Writes only if something differs, only over the very object that the decision was based on, and never over another's. */
export async function store({ client, log }: Context, live: KubeObject | undefined, wanted: KubeObject): Promise<void> {
  const id = `${wanted.kind} ${keyOf(wanted.metadata)}`;
  if (!live) {
    await client.create({ ...wanted, ...(wanted.kind === SECRET.kind && { type: 'kubernetes.io/tls' }) });
    return log.info({ id }, 'applied');
  }
  if (!isManaged(live)) return;
  const merged = merge({}, live, wanted);
  if (isEqual(merged, live)) return;
  await client.replace(merged);
  log.info({ id, lastEditedBy: lastManagers(live, [['data'], ['metadata']]) }, 'applied');
}
