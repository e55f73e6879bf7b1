/** Judges what a cluster has stored since its baselines were accepted, and says which baselines stay in force. */
import type { JsonObject } from '../values/json.js';
import type { Cluster, Proposal } from './cluster.js';
import { judgeGuarded } from './guarded.js';
import { identityOf, type KnownObject, metadataOf } from './identity.js';
import { errorsOf, type Judgement } from './judge.js';
import { listedWaivers, usedWaivers, WAIVE_ANNOTATION } from './waivers.js';

export interface Baseline {
  /** The last version that was accepted. An object that is new has none. */
  accepted?: KnownObject;
  /** When the object was found to be gone, if it is. */
  removedAt?: number;
}

export interface Settled {
  /** Those of the changed objects, and of the objects whose rules read them. With `all`, of every object. */
  judgements: Judgement[];
  /** By identity, those that stay in force: mostly of objects whose change is refused, or breaks another object. */
  baselines: Map<string, Baseline>;
}

export function settle(
  cluster: Cluster,
  facts: JsonObject,
  options: Pick<Proposal, 'waive' | 'force'> & { all?: boolean; also?: string[] } = {},
): Settled {
  const changes = [...cluster.baselines].flatMap(([identity, { accepted }]) => {
    const now = cluster.stored.get(identity);
    return now || accepted ? [{ now, was: accepted, baseline: accepted }] : [];
  });
  const judgements = judgeGuarded(cluster, {
    ...options,
    changes,
    isStored: true,
    facts: { before: facts, now: facts },
  });
  const blamed = judgements.flatMap(({ object, decision }) =>
    errorsOf(decision).flatMap(({ causes = [] }) => [object!, ...causes.map(({ now, was }) => (now ?? was)!)]),
  );
  // Otherwise deleting a provider's config and creating it again would get past every rule.
  const deleted = changes.flatMap(({ now, was }) => (!now && was!.resource.singleton ? [was!] : []));
  const held = new Set([...blamed, ...deleted].map(identityOf));
  const baselines = new Map([...cluster.baselines].filter(([identity]) => held.has(identity)));
  for (const judgement of judgements) {
    const identity = identityOf(judgement.object!);
    const accepted = cluster.baselines.has(identity) && !held.has(identity) && withUnusedWaivers(judgement);
    if (accepted) baselines.set(identity, { accepted });
  }
  return { judgements, baselines };
}

/** A baseline lists the waivers that are used up. Where one is not, the object as it is cannot be the baseline. */
function withUnusedWaivers({ object, applied, decision, removed }: Judgement): KnownObject | undefined {
  const metadata = metadataOf(object!);
  const used = listedWaivers({ annotations: usedWaivers(metadata, applied?.metadata, decision) });
  if (removed || used.length === listedWaivers(metadata).length) return undefined;
  return { resource: object!.resource, value: { ...object!.value, metadata: withWaivers(metadata, used) } };
}

export const withWaivers = (metadata: JsonObject, ids: string[]): JsonObject => ({
  ...metadata,
  annotations: { ...(metadata.annotations as JsonObject), [WAIVE_ANNOTATION]: ids.join(',') },
});
