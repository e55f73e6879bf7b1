/** Judges what a cluster has stored since its baselines were accepted, and says which baselines stay in force. */
import type { JsonObject } from '../values/json.js';
import type { Cluster, Proposal } from './cluster.js';
import { judgeGuarded } from './guarded.js';
import { identityOf, type KnownObject } from './identity.js';
import { errorsOf, type Judgement } from './judge.js';

export interface Baseline {
  /** The last version that was accepted. An object that is new has none. */
  accepted?: KnownObject;
}

export interface Settled {
  /** Those of the changed objects, and of the objects whose rules read them. With `all`, of every object. */
  judgements: Judgement[];
  /** By identity, the baselines of the objects whose change is refused, or breaks a rule of another object. */
  held: Map<string, Baseline>;
}

export function settle(
  cluster: Cluster,
  facts: JsonObject,
  options: Pick<Proposal, 'waive' | 'force'> & { all?: boolean } = {},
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
  return { judgements, held: new Map([...cluster.baselines].filter(([identity]) => held.has(identity))) };
}
