/** What an IPsec pod's certificate request must look like. Import this lazily, as it loads the X.509 library. */
import { createPublicKey } from 'node:crypto';
import type { Name, Pkcs10CertificateRequest, PublicKey } from '@peculiar/x509';
import isEqual from 'lodash/isEqual.js';
import { x509 } from '../pki/x509.js';

export interface IpsecRequest {
  subject: Name;
  publicKey: PublicKey;
  /** The host's Open vSwitch system ID, which is also the common name. */
  dnsName: string;
}

export interface Denial {
  reason: string;
  message: string;
}

const PEM = /-----BEGIN CERTIFICATE REQUEST-----([^-]+)-----END CERTIFICATE REQUEST-----/;
const SUBJECT = [{ C: ['US'] }, { O: ['ovnkubernetes'] }, { OU: ['kind'] }];
const SYSTEM_ID = /^\w[\w.-]{0,63}$/;
const SUBJECT_ALT_NAME = '2.5.29.17';

export async function readRequest(pem: string): Promise<IpsecRequest | Denial> {
  try {
    return await inspect(new x509.Pkcs10CertificateRequest(PEM.exec(pem)?.[1]?.replace(/\s/g, '') ?? ''));
  } catch {
    return { reason: 'CSRDecodeFailure', message: 'spec.request is not a PEM certificate request' };
  }
}

async function inspect(request: Pkcs10CertificateRequest): Promise<IpsecRequest | Denial> {
  const { subjectName: subject, publicKey } = request;
  const key = createPublicKey({ key: Buffer.from(publicKey.rawData), format: 'der', type: 'spki' });
  if (key.asymmetricKeyType !== 'rsa' || (key.asymmetricKeyDetails?.modulusLength ?? 0) < 2048) {
    return { reason: 'CSRInvalidKey', message: 'the key must be RSA, of at least 2048 bits' };
  }
  if (!(await request.verify())) {
    return { reason: 'CSRInvalidSignature', message: 'the request is not signed by the key that it holds' };
  }
  const [id = ''] = subject.getField('CN');
  if (!SYSTEM_ID.test(id) || !isEqual(subject.toJSON(), [...SUBJECT, { CN: [id] }])) {
    const message = 'the subject must be C=US, O=ovnkubernetes, OU=kind, CN=<Open vSwitch system ID>';
    return { reason: 'CSRInvalidSubject', message };
  }
  const names = request.getExtensions(SUBJECT_ALT_NAME).flatMap(({ rawData }) => {
    return new x509.SubjectAlternativeNameExtension(rawData).names.toJSON();
  });
  if (!isEqual(names, [{ type: 'dns', value: id }])) {
    return {
      reason: 'CSRInvalidSubject',
      message: `the only alternative name must be DNS:${id}, as the common name is`,
    };
  }
  return { subject, publicKey, dnsName: id };
}
