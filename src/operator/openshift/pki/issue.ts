/** Making certificates. Import this lazily: the X.509 library is large, and a settled cluster never needs it. */
import { generateKeyPair, type KeyObject, randomBytes, webcrypto, X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import { promisify } from 'node:util';
import type { Extension, Name, PublicKey } from '@peculiar/x509';
import { SECOND } from '../../../kube/time.js';
import { type KeyPair, validity } from './certificates.js';
import { x509 } from './x509.js';

interface Period {
  now: number;
  lifetimeMs: number;
}

interface Content {
  subject: Name;
  publicKey: PublicKey;
  extensions: Extension[];
}

const { digitalSignature, keyEncipherment, keyCertSign } = x509.KeyUsageFlags;

const CURVES: Record<string, { namedCurve: string; hash: string } | undefined> = {
  prime256v1: { namedCurve: 'P-256', hash: 'SHA-256' },
  secp384r1: { namedCurve: 'P-384', hash: 'SHA-384' },
  secp521r1: { namedCurve: 'P-521', hash: 'SHA-512' },
};

export async function createAuthority(commonName: string, period: Period): Promise<KeyPair> {
  const { key, publicKey } = await newKey();
  const extensions = [
    new x509.BasicConstraintsExtension(true, undefined, true),
    new x509.KeyUsagesExtension(digitalSignature | keyEncipherment | keyCertSign, true),
  ];
  return { key, certificate: await sign({ subject: named(commonName), publicKey, extensions }, { key }, period) };
}

/** A certificate that serves both ends of a TLS connection. */
export async function createLeaf(hostname: string, authority: KeyPair, period: Period): Promise<KeyPair> {
  const { key, publicKey } = await newKey();
  const types = isIP(hostname) ? (['dns', 'ip'] as const) : (['dns'] as const);
  const extensions = [
    new x509.BasicConstraintsExtension(false, undefined, true),
    new x509.KeyUsagesExtension(digitalSignature | keyEncipherment, true),
    new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.clientAuth, x509.ExtendedKeyUsage.serverAuth]),
    new x509.SubjectAlternativeNameExtension(types.map((type) => ({ type, value: hostname }))),
  ];
  return { key, certificate: await sign({ subject: named(hostname), publicKey, extensions }, authority, period) };
}

/** A certificate for someone else's key. It has a subject and one DNS name, and no usages. */
export function certify(
  { subject, publicKey, dnsName }: { subject: Name; publicKey: PublicKey; dnsName: string },
  authority: KeyPair,
  period: Period,
): Promise<X509Certificate> {
  const extensions = [
    new x509.BasicConstraintsExtension(false, undefined, true),
    new x509.SubjectAlternativeNameExtension([{ type: 'dns', value: dnsName }]),
  ];
  return sign({ subject, publicKey, extensions }, authority, period);
}

/** Self-signed when the issuer has no certificate; otherwise it never outlasts the issuer's. */
async function sign(
  { subject, publicKey, extensions }: Content,
  issuer: { key: KeyObject; certificate?: X509Certificate },
  { now, lifetimeMs }: Period,
): Promise<X509Certificate> {
  const parent = issuer.certificate && new x509.X509Certificate(issuer.certificate.toString());
  const parentKeyId = parent?.getExtension(x509.SubjectKeyIdentifierExtension)?.keyId;
  const algorithm = algorithmOf(issuer.key);
  const pkcs8 = issuer.key.export({ type: 'pkcs8', format: 'der' });
  const certificate = await x509.X509CertificateGenerator.create({
    serialNumber: `01${randomBytes(16).toString('hex')}`,
    subject,
    issuer: parent?.subjectName ?? subject,
    notBefore: new Date(now - SECOND),
    notAfter: new Date(
      Math.min(now + lifetimeMs, issuer.certificate ? validity(issuer.certificate).notAfter : Infinity),
    ),
    publicKey,
    signingKey: await webcrypto.subtle.importKey('pkcs8', pkcs8, algorithm, false, ['sign']),
    signingAlgorithm: algorithm,
    extensions: [
      ...extensions,
      await x509.SubjectKeyIdentifierExtension.create(publicKey),
      ...(parentKeyId ? [new x509.AuthorityKeyIdentifierExtension(parentKeyId)] : []),
    ],
  });
  return new X509Certificate(Buffer.from(certificate.rawData));
}

/** Our own keys are RSA, but a CA that we take over may have an elliptic one. */
function algorithmOf(key: KeyObject): { name: string; hash: string; namedCurve?: string } {
  if (key.asymmetricKeyType === 'rsa') return { name: 'RSASSA-PKCS1-v1_5', hash: 'SHA-256' };
  const curve = CURVES[key.asymmetricKeyDetails?.namedCurve ?? ''];
  if (!curve) throw new Error(`the CA's ${key.asymmetricKeyType} key is neither RSA nor on a NIST curve`);
  return { name: 'ECDSA', ...curve };
}

async function newKey(): Promise<{ key: KeyObject; publicKey: PublicKey }> {
  const { privateKey, publicKey } = await promisify(generateKeyPair)('rsa', { modulusLength: 2048 });
  return { key: privateKey, publicKey: new x509.PublicKey(publicKey.export({ type: 'spki', format: 'pem' })) };
}

function named(commonName: string): Name {
  return new x509.Name([{ CN: [commonName] }]);
}
