/** Keeps the admission policies current. Its failures to do so do not degrade the cluster. */
import { setImmediate as nextTurn } from 'node:timers/promises';
import groupBy from 'lodash/groupBy.js';
import isEqual from 'lodash/isEqual.js';
import sortBy from 'lodash/sortBy.js';
import { deletionPolicies } from '../../admission/deletion.js';
import { isAboutLength } from '../../admission/long-lists.js';
import { admitted, type Mode, policiesOf, policyName, type Publication } from '../../admission/policy.js';
import { type CompiledPolicy, compileResource, SILENT } from '../../admission/validations.js';
import { hasCode } from '../../kube/errors.js';
import { SECOND } from '../../kube/time.js';
import type { Resource } from '../../language/program.js';
import type { AppliedStateStore } from '../manage/applied-state.js';
import { OUR_MANAGERS } from '../manage/profiles.js';
import { FIELD_MANAGER } from '../manage/sources.js';
import { type Context, type Controller, DONE, type PassResult } from '../runtime/controller.js';
import { type Installation, OPERATOR_NAMESPACE } from '../runtime/installation.js';
import { PolicyStore, policyStoreRules } from './policy-store.js';
import { type PolicyInput, Situations } from './situations.js';

const KEY = 'policies';
const NAME = 'netrule';

/** A policy costs the API server about a second, so it waits for a burst of changes to end, but not for ever. */
const SETTLE_MS = SECOND;
const LONGEST_WAIT_MS = 10 * SECOND;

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

/** Where one resource's policy stands. */
interface Progress {
  input: PolicyInput;
  /** When it is to be compiled, and the latest that further changes can put that off to. */
  due: number;
  deadline: number;
  compiled?: CompiledPolicy;
}

class Publisher {
  readonly #situations: Situations;
  readonly #progress = new Map<string, Progress>();
  #saidUnserved = false;

  constructor(
    private readonly context: Context,
    private readonly states: AppliedStateStore,
    private readonly store: PolicyStore,
    private readonly publication: Publication,
  ) {
    this.#situations = new Situations(context, states, publication.mode, KEY);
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
    if (!states.facts) return DONE;
    // Those that can take the whole network down come first.
    const resources = sortBy(admitted(states.rules), ({ guarded }) => guarded === true);
    const onDeletion = deletionPolicies(resources, publication);
    await store.write(onDeletion);
    const waiting: Progress[] = [];
    for (const resource of resources) {
      const progress = await this.#advance(resource);
      if (progress?.compiled) await this.#publish(resource, progress);
      else if (progress) waiting.push(progress);
    }
    const wanted = [...onDeletion, ...resources.flatMap((resource) => policiesOf(resource, SILENT, publication))];
    await store.keepOnly(wanted.map(({ policy }) => policy.metadata.name));
    if (waiting.length === 0) return DONE;
    return { kind: 'requeue', afterMs: Math.max(1, Math.min(...waiting.map(({ due }) => due)) - context.clock.now()) };
  }

  /** Compiles a resource's policy once what it is made from has stood still. */
  async #advance(resource: Resource): Promise<Progress | undefined> {
    const input = await this.#situations.of(resource);
    if (!input) return undefined;
    const { rules, situations } = input;
    const now = this.context.clock.now();
    let progress = this.#progress.get(resource.name);
    if (!progress || progress.input.rules !== rules || !isEqual(progress.input.situations, situations)) {
      const deadline = progress && !progress.compiled ? progress.deadline : now + LONGEST_WAIT_MS;
      progress = { input, due: Math.min(now + SETTLE_MS, deadline), deadline };
      this.#progress.set(resource.name, progress);
    }
    if (progress.compiled || now < progress.due) return progress;
    const current = rules?.resource(resource.name);
    progress.compiled = rules && current ? compileResource(rules, current, ({ name }) => situations[name]!) : SILENT;
    // Compiling holds the process, and the Lease must get its turn.
    await nextTurn();
    await this.#reportOmissions(resource, progress.compiled);
    return progress;
  }

  async #publish(resource: Resource, progress: Progress): Promise<void> {
    const { context, store, publication } = this;
    try {
      await store.write(policiesOf(resource, progress.compiled!, publication));
    } catch (error) {
      if (!hasCode(error, 413, 422) || progress.compiled === SILENT) throw error;
      const [cause] = (error.status.message ?? '').split('\n');
      context.log.warn(
        { policy: policyName(resource, publication), cause: cause!.slice(-300) },
        'the API server refused the admission policy, so edits are judged only after they are stored',
      );
      // The last policy must not outlive its rules, and this one need not be offered again.
      progress.compiled = SILENT;
      await store.write(policiesOf(resource, SILENT, publication));
    }
  }

  /** Most rules that are left out are so on every cluster. Those that this cluster's size leaves out are news. */
  async #reportOmissions(resource: Resource, { omissions }: CompiledPolicy): Promise<void> {
    const { events, log } = this.context;
    const policy = policyName(resource, this.publication);
    const whole = omissions.filter(({ partly }) => !partly);
    const forSize = whole.filter(({ reason }) => isAboutLength(reason) || reason.includes('too large'));
    for (const [reason, some] of Object.entries(groupBy(forSize, 'reason'))) {
      const message = `admission leaves these rules to the operator, because ${reason}: ${some.map(({ rule }) => rule).join(', ')}`;
      log.info({ policy }, message);
      const subject = await this.#situations.object(resource);
      if (subject) await events.warning(subject, 'RulesLeftOut', message);
    }
  }
}
