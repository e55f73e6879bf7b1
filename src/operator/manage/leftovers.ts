/** At a takeover: what the upstream operator deployed and netrule does not render. It is listed, and never touched. */
import type { KubeClient } from '../../kube/client.js';
import { CONFIG_MAP, type Kind, type Ref } from '../../kube/objects.js';
import { identify, type Manifest, WORKLOADS } from '../../render/manifest.js';
import { getPath } from '../../values/json.js';
import { type Installation, operandNamespace } from '../runtime/installation.js';
import { CLUSTER_OPERATOR, type Profile, type RelatedObject } from './profiles.js';
import { idOf } from '../../change/prune.js';
import { hasCode, unlessUnserved } from '../../kube/errors.js';

const inGroup = (apiVersion: string, ...kinds: string[]): Kind[] => kinds.map((kind) => ({ apiVersion, kind }));

/** What the addons operator deploys. It keeps no list, so these are searched by its label. */
const SEARCHED = [
  CONFIG_MAP,
  ...inGroup('v1', 'Service', 'ServiceAccount'),
  ...inGroup('apps/v1', ...WORKLOADS),
  ...inGroup('rbac.authorization.k8s.io/v1', 'Role', 'RoleBinding', 'ClusterRole', 'ClusterRoleBinding'),
  ...inGroup('networking.k8s.io/v1', 'NetworkPolicy'),
  ...inGroup('admissionregistration.k8s.io/v1', 'MutatingWebhookConfiguration'),
  ...inGroup('monitoring.coreos.com/v1', 'ServiceMonitor', 'PrometheusRule'),
];

/** Only in its own namespace, since users can put that label on what they make in theirs. */
async function labelled(client: KubeClient, namespace: string, labelSelector: string): Promise<string[]> {
  const lists = SEARCHED.map((kind) =>
    unlessUnserved(client.list({ ...kind, namespace, labelSelector, metadataOnly: true })).catch((error) => {
      // A kind that netrule never renders is one that it has no right to list.
      if (hasCode(error, 403)) return [];
      throw error;
    }),
  );
  return (await Promise.all(lists)).flatMap((objects = []) => objects.map(identify));
}

async function related(client: KubeClient): Promise<string[]> {
  const operator = await unlessUnserved(client.get(CLUSTER_OPERATOR));
  const entries = (getPath(operator, ['status', 'relatedObjects']) ?? []) as unknown as RelatedObject[];
  const kinds = new Map<string, Promise<Kind | undefined>>();
  const ids = entries.map(async ({ group, resource, namespace, name }) => {
    if (!kinds.has(`${resource}.${group}`))
      kinds.set(`${resource}.${group}`, client.discovery.findByPlural(group, resource));
    const kind = await kinds.get(`${resource}.${group}`);
    return kind && name ? [idOf({ apiVersion: kind.apiVersion, kind: kind.kind, namespace, name })] : [];
  });
  return (await Promise.all(ids)).flat();
}

/** `own` are objects that netrule uses without rendering them. */
export async function findLeftovers(
  client: KubeClient,
  { upstreamLabel }: Profile,
  installation: Installation,
  rendered: Manifest[],
  own: Ref[],
): Promise<string[]> {
  const known = new Set([...rendered.map(identify), ...own.map(idOf)]);
  const deployed = await (upstreamLabel
    ? labelled(client, operandNamespace(installation), upstreamLabel)
    : related(client));
  return [...new Set(deployed)].filter((id) => !known.has(id)).sort();
}
