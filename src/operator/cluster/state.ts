/** The loader for an API server: turns what watches or single reads gave into a cluster's state. */
import type { ClusterState } from '../../change/cluster.js';
import { identityOf } from '../../change/identity.js';
import type { Rules } from '../../engine/rules.js';
import type { JsonObject } from '../../values/json.js';
import { exists, type Stored, stateOf } from '../manage/stored.js';
import { restoreBaselines, type StoredBaselines } from './baselines.js';
import type { Listing } from './objects.js';

/** A resource that netrule or an upstream operator deploys, and the facts that were observed for it. */
export interface ManagedResource {
  stored: Stored;
  facts: JsonObject;
}

export function managedState(
  rules: Rules,
  resources: ManagedResource[],
): Required<Pick<ClusterState, 'live' | 'records' | 'facts' | 'ownFacts'>> {
  const { live } = stateOf(
    rules,
    resources.filter(({ stored }) => exists(stored)),
  );
  return { ...stateOf(rules, resources), live, facts: resources[0]?.facts ?? {} };
}

export function objectState(rules: Rules, listings: Listing[], stored: readonly StoredBaselines[]) {
  const live = listings.flatMap(({ objects }) => objects);
  const listed = new Set(listings.flatMap(({ resource, failure }) => (failure ? [] : resource.name)));
  const unlisted = listings.flatMap(({ resource, failure }) => (failure ? resource.name : []));
  const objects = new Map(live.map((object) => [identityOf(object), object]));
  return {
    live,
    whole: true,
    listed,
    unlisted,
    baselines: restoreBaselines(rules, stored, objects, listed),
  } satisfies ClusterState;
}
