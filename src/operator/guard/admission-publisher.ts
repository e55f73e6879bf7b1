/** Keeps the admission policies current. Its failures to do so do not degrade the cluster. */
import { policiesFor } from '../../admission/cluster-floor.js';
import {
  type Admission,
  admitted,
  LIFT_ANNOTATION,
  type Mode,
  type Publication,
  recordHolder,
} from '../../admission/policy.js';
import { Cluster } from '../../change/cluster.js';
import { hasCode } from '../../kube/errors.js';
import { keyOf, type Ref } from '../../kube/objects.js';
import type { WatchCache } from '../../kube/watch-cache.js';
import type { JsonObject } from '../../values/json.js';
import type { AppliedStateStore } from '../manage/applied-state.js';
import { OUR_MANAGERS, PROFILES } from '../manage/profiles.js';
import { FIELD_MANAGER } from '../manage/sources.js';
import { singletonRef } from '../manage/stored.js';
import { type Context, type Controller, DONE, type PassResult } from '../runtime/controller.js';
import { type Installation, OPERATOR_NAMESPACE } from '../runtime/installation.js';
import { GuardedWatches } from './guarded-objects.js';
import { PolicyStore, policyStoreRules } from './policy-store.js';

const KEY = 'policies';
const NAME = 'netrule';

/** The guard's policies and ClusterRole have their own name, so that it can run beside the operator. */
export const GUARD_NAME = 'netrule-guard';

/** The accounts under which the upstream operator has run. It writes its defaults back into the resource. */
const UPSTREAM_USERS = ['cluster-network-operator', 'default'].map(
  (name) => `system:serviceaccount:${OPERATOR_NAMESPACE}:${name}`,
);

export const publicationOf = (
  mode: Publication['mode'],
  { namespace }: Installation,
  guardOnly = false,
): Publication => ({
  mode,
  name: guardOnly ? GUARD_NAME : NAME,
  operator: guardOnly
    ? { users: UPSTREAM_USERS, fieldManagers: [] }
    : { users: [`system:serviceaccount:${namespace}:${NAME}`], fieldManagers: [FIELD_MANAGER, ...OUR_MANAGERS] },
  vital: guardOnly ? [] : PROFILES.filter(({ outlivesDeletion }) => outlivesDeletion).map(({ resource }) => resource),
});

export interface AdmissionOptions {
  admission?: Mode;
  guardOnly?: boolean;
}

export function admissionController(
  states: AppliedStateStore,
  { admission = 'warn', guardOnly }: AdmissionOptions = {},
): Controller {
  const name = guardOnly ? GUARD_NAME : NAME;
  return {
    name: 'admission',
    rules: policyStoreRules(name),
    setup(context) {
      const store = new PolicyStore(context, name, KEY);
      context.enqueue(KEY);
      if (admission === 'off') return () => store.keepOnly([]).then(() => DONE);
      const publisher = new Publisher(context, states, store, publicationOf(admission, context, guardOnly));
      states.subscribe(() => context.enqueue(KEY), context.signal);
      return () => publisher.pass();
    },
  };
}

class Publisher {
  readonly #guarded: GuardedWatches;
  readonly #watched = new Map<string, WatchCache>();
  /** The policies that the API server has refused, which need not be offered again. */
  readonly #refused = new Set<string>();
  #saidUnserved = false;

  constructor(
    private readonly context: Context,
    private readonly states: AppliedStateStore,
    private readonly store: PolicyStore,
    private readonly publication: Publication,
  ) {
    this.#guarded = new GuardedWatches(context, KEY);
  }

  async pass(): Promise<PassResult> {
    const { context, states, store, publication } = this;
    if (!store.served) {
      if (!this.#saidUnserved)
        context.log.info(
          'the cluster has no ValidatingAdmissionPolicy API, so edits are judged only after they are stored',
        );
      this.#saidUnserved = true;
      return DONE;
    }
    // Until then, the packs may not have been read.
    if (!states.facts || PROFILES.some(({ resource }) => !states.get(resource))) return DONE;
    const { cluster, served, judged } = await this.#read();
    const published: string[] = [];
    for (const admission of policiesFor(cluster, { publication, served, judged }))
      if (await this.#publish(admission)) published.push(admission.policy.metadata.name);
    await store.keepOnly(published);
    return DONE;
  }

  async #read() {
    const { rules, facts } = this.states;
    const [served, judged, objects, records] = [[], [], [], []] as [
      ReturnType<typeof admitted>,
      ReturnType<typeof admitted>,
      JsonObject[],
      Cluster['records'][number][],
    ];
    for (const resource of admitted(rules)) {
      const state = this.states.get(recordHolder(rules, resource)?.name ?? '');
      const cache = resource.guarded || !state ? undefined : await this.#cache(singletonRef(resource));
      if (!(resource.guarded ? await this.#guarded.serves(resource) : cache?.served)) continue;
      served.push(resource);
      objects.push(...((cache?.values() ?? (await this.#guarded.of([resource]))) as JsonObject[]));
      const record = state && (await this.#cache(state.record)).get(keyOf(state.record));
      if (state?.applied && resource.record)
        records.push({ resource, file: '', spec: state.applied, forced: state.forced });
      if (!state || (state.rules && record?.metadata.annotations?.[LIFT_ANNOTATION] === undefined))
        judged.push(resource);
    }
    const live = objects
      .map((value) => ({ resource: rules.resourceOf(value)!, value }))
      .filter(({ resource }) => resource);
    return { cluster: new Cluster(rules, { live, records, facts }), served, judged };
  }

  async #cache(ref: Ref): Promise<WatchCache> {
    const id = `${ref.apiVersion} ${keyOf(ref)}`;
    const cache = this.#watched.get(id) ?? this.context.watch({ ...ref }, KEY);
    this.#watched.set(id, cache);
    await cache.synced;
    return cache;
  }

  /** Says whether the policy is stored. The one before it must not outlive a refusal, since its rules may have gone. */
  async #publish(admission: Admission): Promise<boolean> {
    const text = JSON.stringify(admission.policy);
    if (this.#refused.has(text)) return false;
    try {
      await this.store.write(admission);
      return true;
    } catch (error) {
      if (!hasCode(error, 413, 422)) throw error;
      const [cause] = (error.status.message ?? '').split('\n');
      this.context.log.warn(
        { policy: admission.policy.metadata.name, cause: cause!.slice(-300) },
        'the API server refused the admission policy, so its rules hold only while netrule runs',
      );
      this.#refused.add(text);
      return false;
    }
  }
}
