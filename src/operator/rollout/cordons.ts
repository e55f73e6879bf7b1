/** Cordons nodes. The mark goes on in the same write, so that netrule can always lift its own cordons, and no others. */
import difference from 'lodash/difference.js';
import type { KubeClient } from '../../kube/client.js';
import type { PolicyRule } from '../runtime/controller.js';

const NODE = { apiVersion: 'v1', kind: 'Node' };
const CORDONED = 'netrule.io/cordoned';

export const CORDON_RULES: PolicyRule[] = [{ apiGroups: [''], resources: ['nodes'], verbs: ['get', 'list', 'patch'] }];

/** Leaves exactly these nodes cordoned in the name of `by`. */
export async function setCordons(client: KubeClient, by: string, wanted: string[]): Promise<void> {
  const marked = await client.list({ ...NODE, labelSelector: `${CORDONED}=${by}`, metadataOnly: true });
  const cordoned = marked.map(({ metadata }) => metadata.name);
  for (const name of difference(cordoned, wanted))
    await client.patch(
      { ...NODE, name },
      { metadata: { labels: { [CORDONED]: null } }, spec: { unschedulable: null } },
    );
  for (const name of difference(wanted, cordoned)) {
    const node = await client.get({ ...NODE, name });
    if (!node || (node.spec as { unschedulable?: boolean }).unschedulable) continue;
    await client.patch({ ...NODE, name }, { metadata: { labels: { [CORDONED]: by } }, spec: { unschedulable: true } });
  }
}
