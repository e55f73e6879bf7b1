/** Reading certificates and keys, with what Node has built in. Making them is in issue.ts. */
import { createPrivateKey, type KeyObject, X509Certificate } from 'node:crypto';
import type { Secret } from '../../../kube/objects.js';

export const BUNDLE_KEY = 'ca-bundle.crt';
export const OWNING_COMPONENT = 'openshift.io/owning-component';

export interface KeyPair {
  certificate: X509Certificate;
  key: KeyObject;
}

/** The certificates of a PEM text, and how many of its blocks are anything else or do not parse. */
export function readCertificates(pem: string): { certificates: X509Certificate[]; others: number } {
  const blocks = pem.match(/-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----/g) ?? [];
  const certificates = blocks.flatMap((block) => attempt(() => new X509Certificate(block)) ?? []);
  return { certificates, others: pem.split('-----BEGIN ').length - 1 - certificates.length };
}

/** The first certificate and the key of a TLS Secret, or which of the two is at fault. */
export function readKeyPair(secret: Secret): KeyPair | { broken: 'certificate' | 'key' } {
  const decoded = (name: string) => Buffer.from(secret.data?.[name] ?? '', 'base64').toString();
  const [certificate] = readCertificates(decoded('tls.crt')).certificates;
  if (!certificate) return { broken: 'certificate' };
  const key = attempt(() => createPrivateKey(decoded('tls.key')));
  return key && certificate.checkPrivateKey(key) ? { certificate, key } : { broken: 'key' };
}

export function validity(certificate: X509Certificate): { notBefore: number; notAfter: number } {
  return { notBefore: Date.parse(certificate.validFrom), notAfter: Date.parse(certificate.validTo) };
}

export function isExpired(certificate: X509Certificate, now: number): boolean {
  return now >= validity(certificate).notAfter;
}

export function commonNameOf(certificate: X509Certificate): string {
  return String(certificate.toLegacyObject().subject?.CN ?? '');
}

export function toPem(certificates: readonly X509Certificate[]): string {
  return certificates.map((certificate) => certificate.toString()).join('');
}

function attempt<T>(parse: () => T): T | undefined {
  try {
    return parse();
  } catch {
    return undefined;
  }
}
