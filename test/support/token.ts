import { readFileSync, writeFileSync } from 'node:fs';
import { parse, stringify } from 'yaml';
import { connect } from '../../src/kube/client.js';

/** Patches an object's metadata through its status, as a node's agent does. kubectl would first need the right to read it. */
export async function patchStatusWith(token, { kubeconfig }, ref, metadata) {
  const config = parse(readFileSync(kubeconfig, 'utf8'));
  config.users[0].user = { token };
  writeFileSync(`${kubeconfig}.token`, stringify(config), { mode: 0o600 });
  const client = await connect({ kubeconfig: `${kubeconfig}.token` });
  return client
    .patch({ apiVersion: 'v1', ...ref }, { metadata }, { subresource: 'status' })
    .finally(() => client.close());
}
