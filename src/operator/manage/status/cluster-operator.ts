/** ClusterOperator `network`, which OpenShift's installer and upgrades wait on. */
import isEqual from 'lodash/isEqual.js';
import pickBy from 'lodash/pickBy.js';
import type { KubeClient } from '../../../kube/client.js';
import { type Condition, mergeConditions } from '../../../kube/conditions.js';
import { groupOf, type KubeObject, keyOf, type Ref } from '../../../kube/objects.js';
import { getKey, isObject } from '../../../values/json.js';
import { CLUSTER_OPERATOR, type RelatedObject } from '../profiles.js';
import type { WithStatus } from './health-conditions.js';
import { type Sighting, STATUS_MANAGER } from './workload-progress.js';

const LAST_SEEN = 'network.operator.openshift.io/last-seen-state';
const LISTS = {
  'DaemonSet.apps': 'DaemonsetStates',
  'Deployment.apps': 'DeploymentStates',
  'StatefulSet.apps': 'StatefulsetStates',
};

/** What survives a restart, in upstream's format. */
export interface LastSeen {
  installComplete?: boolean;
  sightings: Map<string, Sighting>;
}

export function readLastSeen(operator: KubeObject | undefined): LastSeen {
  let saved: unknown;
  try {
    saved = JSON.parse(operator?.metadata.annotations?.[LAST_SEEN] ?? '{}');
  } catch {
    saved = {};
  }
  const sightings = Object.entries(LISTS).flatMap(([kind, list]) =>
    ([getKey(saved, list)].flat().filter(isObject) as unknown as Sighting[]).map((sighting) => {
      const LastSeenStatus = pickBy(sighting.LastSeenStatus, (value) => typeof value === 'number');
      return [
        `${kind} ${keyOf({ namespace: sighting.Namespace, name: sighting.Name })}`,
        { ...sighting, LastSeenStatus },
      ] as const;
    }),
  );
  const complete = getKey(saved, 'InstallComplete');
  return { installComplete: typeof complete === 'boolean' ? complete : undefined, sightings: new Map(sightings) };
}

function formatLastSeen({ installComplete, sightings }: LastSeen): string {
  const lists = Object.entries(LISTS).map(([kind, list]) => [
    list,
    [...sightings].filter(([id]) => id.startsWith(kind)).map(([, sighting]) => sighting),
  ]);
  return JSON.stringify({ ...Object.fromEntries(lists), InstallComplete: Boolean(installComplete) });
}

export async function relatedObjectsOf(client: KubeClient, refs: Ref[]): Promise<RelatedObject[]> {
  const related: RelatedObject[] = [];
  const plurals = new Map<string, string | undefined>();
  for (const { apiVersion, kind, namespace, name } of refs) {
    const key = `${apiVersion} ${kind}`;
    if (!plurals.has(key)) plurals.set(key, (await client.discovery.find({ apiVersion, kind }))?.plural);
    const resource = plurals.get(key);
    if (resource) related.push({ group: groupOf(apiVersion), resource, ...(namespace && { namespace }), name });
  }
  return related;
}

export interface Wanted {
  conditions: Condition[];
  /** Each is left as it is found while undefined. */
  version?: string;
  relatedObjects?: RelatedObject[];
  lastSeen?: LastSeen;
}

export async function writeClusterOperator(
  client: KubeClient,
  found: WithStatus | undefined,
  wanted: Wanted,
  now: number,
): Promise<void> {
  const { name, ...kind } = CLUSTER_OPERATOR;
  const options = { fieldManager: STATUS_MANAGER };
  let live = found ?? (await client.create<WithStatus>({ ...kind, metadata: { name }, spec: {} }, options));
  const lastSeen = wanted.lastSeen && formatLastSeen(wanted.lastSeen);
  if (lastSeen && lastSeen !== live.metadata.annotations?.[LAST_SEEN]) {
    live = await client.patch(CLUSTER_OPERATOR, { metadata: { annotations: { [LAST_SEEN]: lastSeen } } }, options);
  }
  const status = {
    ...live.status,
    conditions: mergeConditions(live.status?.conditions, wanted.conditions, now).conditions,
    ...(wanted.version && { versions: [{ name: 'operator', version: wanted.version }] }),
    ...(wanted.relatedObjects && { relatedObjects: wanted.relatedObjects }),
  };
  if (!isEqual(status, live.status)) await client.replace({ ...live, status }, { ...options, subresource: 'status' });
}
