/** Keeps an admission policy and its binding current for each guarded resource. Its failures to do so do not degrade the cluster. */
import isEqual from 'lodash/isEqual.js';
import pick from 'lodash/pick.js';
import { type CompiledPolicy, compileResource } from '../../admission/validations.js';
import { overwrittenBy } from '../../admission/copies.js';
import type { Situation } from '../../admission/objections.js';
import {
  type AdmissionObject,
  admissionOf,
  BINDING,
  guarded,
  type Mode,
  POLICY,
  POLICY_LABEL,
  type Publication,
  SILENT,
} from '../../admission/policy.js';
import { evaluate } from '../../engine/evaluate.js';
import type { Rules } from '../../engine/rules.js';
import { hasCode } from '../../kube/errors.js';
import { type ConfigMap, groupOf, keyOf, type Kind, type KubeObject, type Ref, refOf } from '../../kube/objects.js';
import type { WatchCache } from '../../kube/watch-cache.js';
import type { Resource } from '../../language/program.js';
import { singletonRef, sourcesOf } from '../manage/stored.js';
import { FIELD_MANAGER } from '../manage/sources.js';
import type { AppliedState, AppliedStateStore } from '../manage/applied-state.js';
import { SECOND } from '../../kube/time.js';
import { type Context, type Controller, DONE, type PassResult } from '../runtime/controller.js';

const KEY = 'policies';

/** A policy costs the API server about a second, so it waits for a rollout's writes and for a burst of edits to end. */
const SETTLE_MS = SECOND;

/** These change by the second during a rollout, and the API server compiles a policy anew at every change. */
export const VOLATILE_FACTS = ['seed', 'workloads'];

export const operatorIn = (namespace: string): Publication['operator'] => ({
  user: `system:serviceaccount:${namespace}:netrule`,
  fieldManager: FIELD_MANAGER,
});

export interface AdmissionOptions {
  admission?: Mode;
}

export function admissionController(
  states: AppliedStateStore,
  { admission = 'warn' }: AdmissionOptions = {},
): Controller {
  return {
    name: 'admission',
    rules: [
      {
        apiGroups: [groupOf(POLICY.apiVersion)],
        resources: ['validatingadmissionpolicies', 'validatingadmissionpolicybindings'],
        verbs: ['get', 'list', 'watch', 'create', 'update', 'delete'],
      },
      // Whoever publishes a policy must be able to read its parameters.
      { apiGroups: [''], resources: ['configmaps'], verbs: ['get', 'list', 'watch'] },
    ],
    setup(context) {
      const publisher = new Publisher(context, states, admission);
      states.subscribe(() => context.enqueue(KEY), context.signal);
      context.enqueue(KEY);
      return () => publisher.pass();
    },
  };
}

class Publisher {
  readonly #published: Map<Kind, WatchCache>;
  readonly #watched = new Map<string, WatchCache>();
  readonly #compiled = new Map<string, { rules: Rules; situation: Situation; compiled: CompiledPolicy }>();
  #saidUnserved = false;
  #latest?: { applied: unknown; since: number };

  constructor(
    private readonly context: Context,
    private readonly states: AppliedStateStore,
    private readonly mode: Mode,
  ) {
    const watch = (kind: Kind) => context.watch({ ...kind, labelSelector: POLICY_LABEL }, KEY);
    this.#published = new Map([BINDING, POLICY].map((kind) => [kind, watch(kind)]));
  }

  async pass(): Promise<PassResult> {
    const { context, states, mode } = this;
    const caches = [...this.#published.values()];
    if (mode === 'off') {
      for (const object of caches.flatMap((cache) => cache.values())) await context.client.delete(refOf(object));
    } else if (caches.every(({ served }) => served)) {
      const afterMs = this.#unsettledFor();
      if (afterMs > 0) return { kind: 'requeue', afterMs };
      for (const { resource, holder } of guarded(states.builtIn)) await this.#publish(resource, holder, mode);
    } else if (!this.#saidUnserved) {
      this.#saidUnserved = true;
      context.log.info(
        'the cluster has no ValidatingAdmissionPolicy API, so edits are judged only after they are stored',
      );
    }
    return DONE;
  }

  #unsettledFor(): number {
    const { context, states } = this;
    const now = context.clock.now();
    const applied = guarded(states.builtIn).map(({ holder }) => states.get(holder.name)?.applied);
    if (!this.#latest || !isEqual(applied, this.#latest.applied)) this.#latest = { applied, since: now };
    return this.#latest.since + SETTLE_MS - now;
  }

  async #publish(resource: Resource, holder: Resource, mode: Publication['mode']): Promise<void> {
    const state = this.states.get(holder.name);
    if (!state) return;
    const record = await this.#live<ConfigMap>(state.record);
    // The pipeline has yet to see this record. Until it has, the policy names an older version and objects to nothing.
    const isCurrent = record ? isEqual(appliedSpecIn(record), state.applied) : state.forced || !state.applied;
    if (!isCurrent) return;

    const { rules } = state;
    const compiled = rules ? await this.#compile(rules, resource.name, holder.name, state) : SILENT;
    const { namespace = '', name, resourceVersion } = record?.metadata ?? {};
    const publication = {
      mode,
      operator: operatorIn(this.context.namespace),
      record: name === undefined ? undefined : { namespace, name, resourceVersion },
    };
    const { policy, binding } = admissionOf(resource, compiled, publication);
    try {
      await this.#store(POLICY, policy);
    } catch (error) {
      if (!hasCode(error, 413, 422) || compiled === SILENT) throw error;
      const [cause] = (error.status.message ?? '').split('\n');
      this.context.log.warn(
        { policy: policy.metadata.name, cause: cause!.slice(-300) },
        'the API server refused the admission policy, so edits are judged only after they are stored',
      );
      // The last policy must not outlive its rules, and this one need not be offered again.
      this.#compiled.get(resource.name)!.compiled = SILENT;
      await this.#store(POLICY, admissionOf(resource, SILENT, publication).policy);
    }
    await this.#store(BINDING, binding);
  }

  async #compile(rules: Rules, name: string, holderName: string, state: AppliedState): Promise<CompiledPolicy> {
    const [resource, holder] = [rules.resource(name)!, rules.resource(holderName)!];
    const read = [resource, holder].flatMap(({ fills, checks, policies }) => [...fills, ...checks, ...policies]);
    const settled = read.flatMap(({ reads }) => reads.facts).filter((fact) => !VOLATILE_FACTS.includes(fact));
    const common = { facts: pick(state.facts, settled), volatile: VOLATILE_FACTS };
    const overwritten = resource === holder ? await this.#overwritten(rules, holder, state) : [];
    const held = { ...common, applied: state.applied, force: state.forced, overwritten };

    const last = this.#compiled.get(name);
    if (last?.rules === rules && isEqual(last.situation, held)) return last.compiled;
    const compiled = compileResource(rules, resource, (each) => (each === holder ? held : common));
    this.#compiled.set(name, { rules, situation: held, compiled });
    return compiled;
  }

  async #overwritten(rules: Rules, target: Resource, { facts }: AppliedState): Promise<Situation['overwritten']> {
    const sources = await Promise.all(sourcesOf(rules, target.name).map((each) => this.#live(singletonRef(each))));
    return sources.flatMap((config) =>
      config ? overwrittenBy(rules, evaluate(rules, { config, facts }), target) : [],
    );
  }

  /** An object, which is watched from now on. */
  async #live<T extends KubeObject>(ref: Ref): Promise<T | undefined> {
    const id = `${ref.apiVersion} ${keyOf(ref)}`;
    const cache = this.#watched.get(id) ?? this.context.watch({ ...ref }, KEY);
    this.#watched.set(id, cache);
    await cache.synced;
    return cache.get(keyOf(ref)) as T | undefined;
  }

  async #store(kind: Kind, wanted: AdmissionObject): Promise<void> {
    const { name, labels } = wanted.metadata;
    const isStored = (live: KubeObject | undefined) =>
      isEqual(live?.spec, wanted.spec) && live?.metadata.labels?.[POLICY_LABEL] === labels[POLICY_LABEL];
    if (isStored(this.#published.get(kind)!.get(name))) return;
    await this.context.client.update(
      refOf(wanted),
      (live) => {
        const metadata = { ...live?.metadata, name, labels: { ...live?.metadata.labels, ...labels } };
        return isStored(live) ? undefined : { ...wanted, metadata };
      },
      { fieldManager: 'netrule' },
    );
  }
}

function appliedSpecIn({ data }: ConfigMap): unknown {
  try {
    return JSON.parse(data?.applied ?? '');
  } catch {
    return null;
  }
}
