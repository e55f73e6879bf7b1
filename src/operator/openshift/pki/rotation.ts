/** When a key pair is due for replacement. Everything is read from the certificates, never from annotations. */
import type { X509Certificate } from 'node:crypto';
import uniqBy from 'lodash/uniqBy.js';
import type { KubeObject } from '../../../kube/objects.js';
import { DAY, HOUR } from '../../../kube/time.js';
import type { Context, PolicyRule } from '../../runtime/controller.js';
import { commonNameOf, isExpired, validity } from './certificates.js';

export interface Schedule {
  lifetimeMs: number;
  refreshMs: number;
}

export const AUTHORITY: Schedule = { lifetimeMs: 3650 * DAY, refreshMs: 78_840 * HOUR };
export const LEAF: Schedule = { lifetimeMs: 4380 * HOUR, refreshMs: 2190 * HOUR };
export const SHORT_LEAF: Schedule = { lifetimeMs: 2 * HOUR, refreshMs: HOUR };

/** Whatever its schedule, anything is renewed when four fifths of its life have passed. */
export function isWornOut(certificate: X509Certificate, now: number): boolean {
  const { notBefore, notAfter } = validity(certificate);
  return now >= notBefore + 0.8 * (notAfter - notBefore);
}

/** The current CA and all earlier ones that have not expired, in an order that does not depend on history. */
export function bundleOf(current: X509Certificate, earlier: X509Certificate[], now: number): X509Certificate[] {
  const alive = [current, ...earlier].filter((certificate) => !isExpired(certificate, now));
  return uniqBy(alive, 'fingerprint256').sort((a, b) => Buffer.compare(a.raw, b.raw));
}

export function issuerIn(bundle: X509Certificate[], leaf: X509Certificate): X509Certificate | undefined {
  return bundle.find((authority) => leaf.checkIssued(authority) && leaf.verify(authority.publicKey));
}

export function isLeafDue(
  leaf: X509Certificate,
  wanted: { hostname: string; authority: X509Certificate; schedule: Schedule },
  now: number,
): boolean {
  const { hostname, authority, schedule } = wanted;
  const namesHost = commonNameOf(leaf) === hostname && leaf.subjectAltName?.split(', ').includes(`DNS:${hostname}`);
  if (!namesHost || isWornOut(leaf, now)) return true;
  const age = (certificate: X509Certificate) => now - validity(certificate).notBefore;
  // A routine renewal waits until peers have had time to load the bundle that holds a new CA.
  return age(leaf) >= schedule.refreshMs && age(authority) >= schedule.refreshMs / 10;
}

interface FeatureGate extends KubeObject {
  status?: { featureGates?: { version: string; enabled?: { name: string }[] }[] };
}

export const FEATURE_GATE_RULE: PolicyRule = {
  apiGroups: ['config.openshift.io'],
  resources: ['featuregates'],
  verbs: ['list', 'watch'],
};

/** Follows OpenShift's ShortCertRotation feature gate, which its test clusters use to exercise rotation. */
export function watchShortRotation(context: Context): () => boolean {
  const gates = context.watch<FeatureGate>({
    apiVersion: 'config.openshift.io/v1',
    kind: 'FeatureGate',
    name: 'cluster',
  });
  return () => {
    const forRelease = gates.get('cluster')?.status?.featureGates?.find(({ version }) => version === context.release);
    return forRelease?.enabled?.some(({ name }) => name === 'ShortCertRotation') ?? false;
  };
}
