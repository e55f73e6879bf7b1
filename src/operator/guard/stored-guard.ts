/** Judges objects once they are stored, for what admission did not or could not stop. It never writes to one. */
import countBy from 'lodash/countBy.js';
import pick from 'lodash/pick.js';
import type { Cluster } from '../../change/cluster.js';
import { identityOf } from '../../change/identity.js';
import { errorsOf, type Judgement } from '../../change/judge.js';
import { settle } from '../../change/settle.js';
import { faultsIn } from '../../change/standing.js';
import { type KubeObject, type Ref, refOf } from '../../kube/objects.js';
import { MINUTE } from '../../kube/time.js';
import { describeFinding, MOST_LISTED } from '../../report/summary.js';
import { equal } from '../../values/edits.js';
import type { JsonObject } from '../../values/json.js';
import type { LiveCluster } from '../cluster/live-cluster.js';
import { guardedIn } from '../cluster/objects.js';
import { type Context, type Controller, DONE, type PassResult } from '../runtime/controller.js';
import { BaselineKeeper } from './baseline-keeper.js';
import { GuardEvents } from './guard-events.js';

const KEY = 'objects';

/** `deploys` says which objects netrule renders. Without it, netrule is only the guard, and reports on managed kinds too. */
export function guardController(live: LiveCluster, deploys?: (ref: Ref) => boolean): Controller {
  return {
    name: 'guard',
    // It stores the baselines in its own namespace.
    rules: [],
    setup(context) {
      const guard = new Guard(context, live, deploys);
      live.subscribe(() => context.enqueue(KEY), context.signal);
      context.enqueue(KEY);
      return () => guard.pass();
    },
  };
}

class Guard {
  readonly #baselines: BaselineKeeper;
  readonly #events: GuardEvents;
  /** By identity, the resource of each object that is invalid or has been changed unsafely. */
  readonly #refused = new Map<string, string>();
  #last?: { cluster: Cluster; facts: JsonObject };

  constructor(
    private readonly context: Context,
    private readonly live: LiveCluster,
    private readonly deploys?: (ref: Ref) => boolean,
  ) {
    this.#baselines = new BaselineKeeper(context, KEY);
    this.#events = new GuardEvents(context);
  }

  async pass(): Promise<PassResult> {
    const current = this.live.current();
    if (!current) return DONE;
    const cluster = this.#baselines.compare(current);
    const read = guardedIn(cluster.rules).flatMap(({ checks }) => checks.flatMap(({ reads }) => reads.facts));
    // No baseline follows the facts and the managed configs, so a change to those has everything judged again.
    const facts = {
      ...pick(cluster.guardedFacts, read),
      configs: cluster.managed.judgements.map(({ merged }) => merged),
    };
    const last = this.#last;
    const all =
      last?.cluster.rules !== cluster.rules ||
      last.cluster.listed.size !== cluster.listed.size ||
      !equal(last.facts, facts);
    // An object whose baseline has been forgotten changes its verdict without changing itself.
    const { judgements, baselines } = settle(cluster, cluster.guardedFacts, { all, also: [...this.#refused.keys()] });
    this.#last = { cluster, facts };
    this.#baselines.keep(cluster, baselines);
    this.#report(cluster, judgements);
    if (!this.deploys) this.#reportManaged(cluster);

    const [hasMore] = await Promise.all([this.#events.flush(), this.#baselines.save()]);
    if (hasMore) return { kind: 'requeue', afterMs: 100 };
    return [...baselines.values()].some(({ removedAt }) => removedAt)
      ? { kind: 'requeue', afterMs: 10 * MINUTE }
      : DONE;
  }

  #report({ rules }: Cluster, judgements: Judgement[]): void {
    this.#refused.clear();
    for (const judgement of judgements) {
      const { object, target, decision } = judgement;
      // What netrule deploys was judged as a part of its own resource.
      if (decision.findings.length > 0 && this.deploys?.(refOf(object!.value as unknown as KubeObject))) continue;
      this.#events.add(judgement);
      if (faultsIn(judgement).length > 0) this.#refused.set(identityOf(object!), target.resource.name);
    }
    const counts = countBy([...this.#refused.values()]);
    const gauge = this.context.metrics.gauge('netrule_guarded_refused', 'Stored objects that the rules refuse.', [
      'resource',
    ]);
    for (const { name: resource } of guardedIn(rules)) gauge.set({ resource }, counts[resource] ?? 0);
  }

  /** Another operator deploys these, so they are judged against its records. */
  #reportManaged({ managed }: Cluster): void {
    const { events, metrics } = this.context;
    const gauge = metrics.gauge('netrule_config_refused', '1 while the config is refused.', ['resource']);
    for (const { profile, object } of this.live.managed) {
      const judgement = object && managed.judgements.find(({ target }) => target.resource.name === profile.resource);
      const errors = judgement ? errorsOf(judgement.decision) : [];
      for (const finding of errors.slice(0, MOST_LISTED))
        void events.warning(object!, 'GuardRefused', describeFinding(judgement!, finding));
      gauge.set({ resource: profile.resource }, Number(errors.length > 0));
    }
  }
}
