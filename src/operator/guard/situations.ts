/** What the engine will be told when it judges the next edit to a resource that has an applied record. */
import isEqual from 'lodash/isEqual.js';
import pick from 'lodash/pick.js';
import { overwrittenBy, recordHolder } from '../../admission/copies.js';
import type { Situation } from '../../admission/objections.js';
import { LIFT_ANNOTATION, type Mode } from '../../admission/policy.js';
import { evaluate } from '../../engine/evaluate.js';
import type { Rules } from '../../engine/rules.js';
import { type ConfigMap, keyOf, type KubeObject, type Ref } from '../../kube/objects.js';
import type { WatchCache } from '../../kube/watch-cache.js';
import type { Resource } from '../../language/program.js';
import { getPath } from '../../values/json.js';
import type { AppliedState, AppliedStateStore } from '../manage/applied-state.js';
import { singletonRef, sourcesOf } from '../manage/stored.js';
import type { Context } from '../runtime/controller.js';

/** These change by the second during a rollout, and the API server compiles a policy again at every change. */
export const VOLATILE_FACTS = ['seed', 'workloads', 'nodes'];

/** All that a resource's policy is compiled from. Without rules, it objects to nothing. */
export interface PolicyInput {
  rules?: Rules;
  /** By the name of the resource. */
  situations: Record<string, Situation>;
}

export class Situations {
  readonly #watched = new Map<string, WatchCache>();

  constructor(
    private readonly context: Context,
    private readonly states: AppliedStateStore,
    private readonly mode: Mode,
    private readonly key: string,
  ) {}

  /** Undefined until the resource's own controller has caught up. Until then, the last policy stays in force. */
  async of(resource: Resource): Promise<PolicyInput | undefined> {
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
    const settled = read.flatMap(({ reads }) => reads.facts).filter((fact) => !VOLATILE_FACTS.includes(fact));
    const common = { facts: pick(state.facts, settled), volatile: VOLATILE_FACTS };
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
    const staged = target?.metadata.annotations?.['netrule.io/rollout'] === 'staged';
    const own = { ...common, judged: judged(generation) };
    return { rules, situations: { [resource.name]: own, [holder.name]: { ...held, staged } } };
  }

  async object(resource: Resource): Promise<KubeObject | undefined> {
    return resource.singleton === undefined ? undefined : this.#live(singletonRef(resource));
  }

  async #overwritten(rules: Rules, target: Resource, { facts }: AppliedState) {
    const sources = await Promise.all(sourcesOf(rules, target.name).map((each) => this.object(each)));
    return sources.flatMap((config) =>
      config ? overwrittenBy(rules, evaluate(rules, { config, facts }), target) : [],
    );
  }

  /** An object, which is watched from this call on. */
  async #live<T extends KubeObject>(ref: Ref): Promise<T | undefined> {
    const id = `${ref.apiVersion} ${keyOf(ref)}`;
    const cache = this.#watched.get(id) ?? this.context.watch({ ...ref }, this.key);
    this.#watched.set(id, cache);
    await cache.synced;
    return cache.get(keyOf(ref)) as T | undefined;
  }
}

function appliedSpecIn({ data }: ConfigMap): unknown {
  try {
    return JSON.parse(data?.applied ?? '');
  } catch {
    return null;
  }
}
