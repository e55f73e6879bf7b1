/** Stands in for cert-manager and for OpenShift's service CA. */
import { refOf } from '../../src/kube/objects.js';

/** Writes a Secret with a self-signed certificate, and returns the certificate. */
export async function issue(lab, secret: { namespace: string; name: string }, host: string): Promise<string> {
  const pem = await lab.controlPlane.run([
    ...['openssl', 'req', '-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-noenc', '-keyout', '-'],
    ...['-subj', '/CN=lab', '-addext', `subjectAltName=DNS:${host}`],
  ]);
  const [key, certificate] = pem.split(/(?=-----BEGIN CERTIFICATE)/);
  const stringData = { 'tls.key': key, 'tls.crt': certificate };
  await lab.apply({ apiVersion: 'v1', kind: 'Secret', metadata: secret, stringData });
  return certificate;
}

/** Has the API server trust these certificates when it calls a configuration's webhooks. */
export function trust(lab, configuration, certificates: string[]) {
  const clientConfig = { caBundle: btoa(certificates.join('')) };
  const patch = JSON.stringify({ webhooks: configuration.webhooks.map(({ name }) => ({ name, clientConfig })) });
  const { kind, name } = refOf(configuration);
  return lab.kubectl(['patch', kind, name, `--patch=${patch}`]);
}
