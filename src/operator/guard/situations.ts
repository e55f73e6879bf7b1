/** What the engine will be told when it judges the next edit to a resource. */
import isEqual from 'lodash/isEqual.js';
import pick from 'lodash/pick.js';
import uniq from 'lodash/uniq.js';
import { MOST_NEIGHBOURS } from '../../admission/cel-objects.js';
import { overwrittenBy, recordHolder } from '../../admission/copies.js';
import type { Situation } from '../../admission/objections.js';
import { LIFT_ANNOTATION, type Mode } from '../../admission/policy.js';
import { evaluate } from '../../engine/evaluate.js';
import type { Rules } from '../../engine/rules.js';
import { type ConfigMap, keyOf, type KubeObject, type Ref } from '../../kube/objects.js';
import type { WatchCache } from '../../kube/watch-cache.js';
import type { Resource, Rule } from '../../language/program.js';
import { getPath, type JsonObject } from '../../values/json.js';
import type { AppliedState, AppliedStateStore } from '../manage/applied-state.js';
import { singletonRef, sourcesOf } from '../manage/stored.js';
import { ROLLOUT_ANNOTATION } from '../rollout/progress.js';
import type { Context } from '../runtime/controller.js';
import { GuardedWatches } from './guarded-objects.js';

/** These change by the second during a rollout, and the API server compiles a policy again at every change. */
export const VOLATILE_FACTS = ['seed', 'workloads'];

/** A policy spells out every item of a fact, so a longer one is left to the operator. */
const LONGEST_FACT = 50;

/** All that a resource's policy is compiled from. Without rules, it objects to nothing. */
export interface PolicyInput {
  rules?: Rules;
  /** By the name of the resource. */
  situations: Record<string, Situation>;
}

export class Situations {
  readonly #watched = new Map<string, WatchCache>();
  readonly #guarded: GuardedWatches;

  constructor(
    private readonly context: Context,
    private readonly states: AppliedStateStore,
    private readonly mode: Mode,
    private readonly key: string,
  ) {
    this.#guarded = new GuardedWatches(context, key);
  }

  /** Undefined until the resource's own controller has caught up. Until then, the last policy stays in force. */
  async of(resource: Resource): Promise<PolicyInput | undefined> {
    if (resource.guarded) return this.#ofGuarded(resource);
    if (resource.singleton !== undefined && !(await this.#cache(singletonRef(resource))).served) return undefined;
    const holder = recordHolder(this.states.rules, resource)!;
    const state = this.states.get(holder.name);
    if (!state) return undefined;
    const record = await this.#live<ConfigMap>(state.record);
    const { rules, applied, forced } = state;
    if (!rules || record?.metadata.annotations?.[LIFT_ANNOTATION] !== undefined) return { situations: {} };
    if (record ? !isEqual(appliedSpecIn(record), applied) : applied && !forced) return undefined;

    const read = [resource, holder].flatMap(({ name }) => {
      const { fills, checks, policies } = rules.resource(name)!;
      return [...fills, ...checks, ...policies];
    });
    const common = factsFor(read, state.facts);
    const held = { ...common, applied, force: forced };
    // Only in `deny` mode can a stored edit be taken for one that will be applied.
    const judged = (generation: number | undefined) => (this.mode === 'deny' ? generation : undefined);
    const overwritten = await this.#overwritten(rules, holder, state);
    if (resource.name === holder.name)
      return { rules, situations: { [holder.name]: { ...held, overwritten, judged: judged(state.judged) } } };

    const [source, target] = await Promise.all([this.object(resource), this.object(holder)]);
    const hasArrived =
      target?.metadata.generation === state.judged &&
      overwritten.every(({ path, value }) => isEqual(getPath(target?.spec, path), value));
    const generation = source && source.metadata.generation! - (hasArrived ? 0 : 1);
    const staged = target?.metadata.annotations?.[ROLLOUT_ANNOTATION] === 'staged';
    const own = { ...common, judged: judged(generation) };
    return { rules, situations: { [resource.name]: own, [holder.name]: { ...held, staged } } };
  }

  async #ofGuarded(resource: Resource): Promise<PolicyInput> {
    // The API server would compile and keep a policy that nothing can match.
    if (!(await this.#guarded.serves(resource))) return { situations: {} };
    const { rules, facts = {} } = this.states;
    const read = [...resource.checks, ...resource.policies];
    const kinds = uniq(read.flatMap(({ reads }) => reads.objects ?? []));
    const objects = await this.#guarded.of(kinds.map((name) => rules.resource(name)!));
    const neighbours = objects.length <= MOST_NEIGHBOURS ? objects : undefined;
    return { rules, situations: { [resource.name]: { ...factsFor(read, facts), neighbours } } };
  }

  async object(resource: Resource): Promise<KubeObject | undefined> {
    return resource.singleton === undefined || resource.guarded ? undefined : this.#live(singletonRef(resource));
  }

  async #overwritten(rules: Rules, target: Resource, { facts }: AppliedState) {
    const sources = await Promise.all(sourcesOf(rules, target.name).map((each) => this.object(each)));
    return sources.flatMap((config) =>
      config ? overwrittenBy(rules, evaluate(rules, { config, facts }), target) : [],
    );
  }

  async #live<T extends KubeObject>(ref: Ref): Promise<T | undefined> {
    return (await this.#cache(ref)).get(keyOf(ref)) as T | undefined;
  }

  /** An object is watched from the first call on. */
  async #cache(ref: Ref): Promise<WatchCache> {
    const id = `${ref.apiVersion} ${keyOf(ref)}`;
    const cache = this.#watched.get(id) ?? this.context.watch({ ...ref }, this.key);
    this.#watched.set(id, cache);
    await cache.synced;
    return cache;
  }
}

/** The facts that these rules read, as far as a policy can hold them. */
export function factsFor(read: Rule[], facts: JsonObject): Pick<Situation, 'facts' | 'volatile'> {
  const long = Object.keys(facts).filter((name) => Array.isArray(facts[name]) && facts[name].length > LONGEST_FACT);
  const volatile = [...VOLATILE_FACTS, ...long];
  const settled = read.flatMap(({ reads }) => reads.facts).filter((fact) => !volatile.includes(fact));
  return { facts: pick(facts, settled), volatile };
}

function appliedSpecIn({ data }: ConfigMap): unknown {
  try {
    return JSON.parse(data?.applied ?? '');
  } catch {
    return null;
  }
}
