/** The parts of the trusted CA bundle. */
import { existsSync, readFileSync } from 'node:fs';
import { rootCertificates } from 'node:tls';
import { readCertificates, toPem } from '../pki/certificates.js';

/** Where Red Hat's and Debian's images keep their CAs. */
export const SYSTEM_BUNDLES = [
  '/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem',
  '/etc/ssl/certs/ca-certificates.crt',
];

/** `dropped` counts the blocks that are not certificates, such as a private key. */
export type BundlePart = { pem: string; dropped: number } | { problem: string };

/** Only the certificates of a PEM text, because the bundle is copied into every namespace that asks. */
export function certificatesIn(text: string): BundlePart {
  const { certificates, others } = readCertificates(text);
  const begun = text.split('-----BEGIN CERTIFICATE-----').length - 1;
  if (begun > certificates.length) return { problem: 'holds a certificate that does not parse' };
  return begun === 0 ? { problem: 'holds no certificate' } : { pem: toPem(certificates), dropped: others };
}

/** From the first of the files that exists, else Node's own CAs. */
export function systemBundle(files: readonly string[]): BundlePart {
  const file = files.find((each) => existsSync(each));
  const part = certificatesIn(file ? readFileSync(file, 'utf8') : rootCertificates.join('\n'));
  return 'problem' in part ? { problem: `${file} ${part.problem}` } : part;
}
