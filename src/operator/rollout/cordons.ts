/** Cordons nodes. The mark goes on in the same write, so that netrule can always lift its own cordons, and no others. */
import type { KubeClient } from '../../kube/client.js';
import type { PolicyRule } from '../runtime/controller.js';

const NODE = { apiVersion: 'v1', kind: 'Node' };
const CORDONED = 'netrule.io/cordoned';

export const CORDON_RULES: PolicyRule[] = [{ apiGroups: [''], resources: ['nodes'], verbs: ['get', 'list', 'patch'] }];

export async function cordon(client: KubeClient, name: string, by: string): Promise<void> {
  const node = await client.get({ ...NODE, name });
  if (!node || (node.spec as { unschedulable?: boolean }).unschedulable) return;
  await client.patch({ ...NODE, name }, { metadata: { labels: { [CORDONED]: by } }, spec: { unschedulable: true } });
}

export async function uncordonAll(client: KubeClient, by: string): Promise<void> {
  for (const { metadata } of await client.list({ ...NODE, labelSelector: `${CORDONED}=${by}`, metadataOnly: true })) {
    const patch = { metadata: { labels: { [CORDONED]: null } }, spec: { unschedulable: null } };
    await client.patch({ ...NODE, name: metadata.name }, patch);
  }
}
