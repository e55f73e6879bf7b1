/** The one pipeline for each resource that netrule deploys: read, judge, record, apply, prune. */
import { type Judgement, restored, targetDecision } from '../../change/judge.js';
import { WAIVE_ANNOTATION } from '../../change/waivers.js';
import type { Rules } from '../../engine/rules.js';
import { isInterruption, messageOf } from '../../kube/errors.js';
import type { KubeObject } from '../../kube/objects.js';
import { versionOf } from '../../kube/shared-caches.js';
import { identify } from '../../render/manifest.js';
import { renderDeploys, RenderError } from '../../render/render-deploys.js';
import { equal } from '../../values/edits.js';
import { getPath } from '../../values/json.js';
import { FRESH_FOR_MS, Probe } from '../facts/host-mtu.js';
import { factsOf, type Observed, observerRules, watchObserved } from '../facts/observed.js';
import { Workloads } from '../facts/workload.js';
import { ROLLOUT_ANNOTATION } from '../rollout/progress.js';
import { type PassState, Rollout, STAGING_RULES } from '../rollout/rollout.js';
import { type Context, type Controller, DONE, type PassResult } from '../runtime/controller.js';
import type { AppliedStateStore } from './applied-state.js';
import { type CarryOutOptions, Executor, RESYNC_MS } from './carry-out.js';
import { isMarked, ownerReferenceTo } from './manifests.js';
import { PackKeeper } from './pack-keeper.js';
import { liftedRules } from './pack-use.js';
import { type Profile, PROFILES } from './profiles.js';
import { Records } from './records.js';
import { Reports } from './reports.js';
import { copyDown } from './sources.js';
import { judgeStored, readStored, singletonRef, sourcesOf, specIn, trustedObjects } from './stored.js';
import { type PassInputs, planPass, type Verdict } from './target.js';

const KEY = 'cluster';

export type ConfigOptions = CarryOutOptions;

export function configController(profile: Profile, states: AppliedStateStore, options: ConfigOptions = {}): Controller {
  const { builtIn } = states;
  const written = [builtIn.resource(profile.resource)!, ...sourcesOf(builtIn, profile.resource)];
  return {
    name: profile.name,
    urgent: true,
    source: profile.source,
    failureReason: profile.reasons.apply,
    rules: [
      ...observerRules(),
      ...STAGING_RULES,
      { apiGroups: [''], resources: ['configmaps'], verbs: ['get', 'list', 'watch', 'create', 'update'] },
      { apiGroups: [''], resources: ['namespaces'], verbs: ['list', 'watch'] },
      ...written.flatMap(({ group, plural }) => [
        {
          apiGroups: [group],
          resources: [plural],
          verbs: ['get', 'list', 'watch', ...(written.length > 1 ? ['create', 'update', 'patch'] : [])],
        },
        { apiGroups: [group], resources: [`${plural}/finalizers`], verbs: ['update'] },
      ]),
    ],
    setup(context) {
      const pipeline = new Pipeline(context, profile, states, options);
      return () => pipeline.pass();
    },
  };
}

class Pipeline {
  readonly #observe: ReturnType<typeof watchObserved>;
  readonly #workloads: Workloads;
  readonly #executor: Executor;
  readonly #rollout: Rollout;
  readonly #packs: PackKeeper;
  readonly #probe: Probe;
  readonly #reports: Reports;

  constructor(
    private readonly context: Context,
    private readonly profile: Profile,
    private readonly states: AppliedStateStore,
    options: ConfigOptions,
  ) {
    const { builtIn } = states;
    states.forget(profile.resource);
    for (const name of [profile.resource, ...profile.consults]) {
      for (const resource of [builtIn.resource(name)!, ...sourcesOf(builtIn, name)])
        context.watch({ ...singletonRef(resource), transform: whatMatters }, KEY);
    }
    for (const each of PROFILES.filter((other) => other === profile || profile.consults.includes(other.resource))) {
      for (const ref of Records.refs(builtIn.resource(each.resource)!, each, context))
        context.watch({ ...ref, metadataOnly: true, transform: versionOf }, KEY);
    }
    this.#observe = watchObserved(context, KEY);
    this.#workloads = new Workloads(context, KEY);
    this.#packs = new PackKeeper(states);
    this.#probe = new Probe(context.clock, context.namespace);
    this.#reports = new Reports(context, profile);
    this.#executor = new Executor(context, profile, { ...options, states, reports: this.#reports, key: KEY });
    const { name, resource, rolloutSource: source, facts } = profile;
    this.#rollout = new Rollout(context, { name, resource, source, sizeFact: facts.podMtu }, KEY);
    context.enqueue(KEY);
  }

  async pass(): Promise<PassResult> {
    const { context, profile, states } = this;
    const { client } = context;
    const stored = await readStored(client, states.builtIn, profile, context);
    const workloads = await this.#workloads.among(trustedObjects(states.builtIn, stored));
    const observed = { ...this.#observe(), workloads };
    const { rules, fault } = await this.#packs.choose(observed.packs, stored);
    const judgement = judgeStored(rules ?? states.builtIn, stored, factsOf(observed, context, client.server));
    this.#reports.packs(fault, stored.object);
    this.#reports.sources(stored.sources, judgement);

    const owner =
      rules && !stored.object?.metadata.deletionTimestamp
        ? await copyDown(context, rules, stored, judgement)
        : undefined;
    if (!rules || !owner || profile.isUnmanaged?.(specIn(owner))) {
      this.#reports.pending([], undefined);
      this.#reports.openChange(undefined);
      await this.#rollout.suspend();
      this.#executor.publishState({ stored }, owner && states.get(profile.resource)?.deployed);
      return DONE;
    }
    this.#reports.lifted(liftedRules(judgement.target.resource, stored.records.state.packs), owner);
    return this.#reconcile({ rules, installation: context, stored, judgement, owner }, observed);
  }

  async #reconcile(known: Omit<PassInputs, 'stale'>, observed: Observed): Promise<PassResult> {
    const { context, profile } = this;
    const { rules, stored, judgement, owner } = known;
    const { records } = stored;
    const state: PassState = {
      ...{ rules, judgement, owner, reference: ownerReferenceTo(owner) },
      restartsNodes: () => restartsNodes(rules, judgement, context),
      isEnforced: this.#executor.isEnforced(records.applied, observed.workloads),
    };
    // A record that cannot be read says nothing of where a rollout stands.
    const course = (records.stateFault ?? records.recordFault) ? undefined : await this.#rollout.choose(state);
    const change = `${owner.metadata.uid} ${course?.kind === 'step' ? JSON.stringify(course.step.spec) : owner.metadata.generation}`;
    const inputs = { ...known, course, stale: this.#probe.stale(change, observed.mtu) };
    const planned = planPass(inputs);
    const { verdict } = planned;
    this.#reports.findings(planned.findings, owner, judgement);
    // A refusal is told first, so that trouble in enforcing the last config cannot hide it.
    const verdictOutcome = this.#outcomeOf(verdict, change, inputs, observed);
    if (verdictOutcome?.kind === 'refused') this.#reports.refusal(verdictOutcome, KEY);
    else if (!verdictOutcome) this.#reports.noRefusal(KEY);
    this.#reports.stopRetrying();

    const probe =
      verdict.kind === 'held' ? this.#probe.job(rules, verdict.facts, observed.mtu, judgement.known) : undefined;
    const carryOut = async () => {
      const outcome = await this.#executor.carryOut(planned, inputs, observed.workloads, probe);
      const daemonSets = this.#executor.enforced?.objects
        .filter((object) => object.kind === 'DaemonSet' && !isMarked(object, 'createWait'))
        .map((object) => ({ object, held: isMarked(object, 'createOnly') }));
      const dueMs =
        course && (await this.#rollout.proceed(state, course, { applied: records.applied, daemonSets, verdict }));
      return dueMs && outcome.kind === 'requeue' ? { ...outcome, afterMs: Math.min(dueMs, outcome.afterMs) } : outcome;
    };
    if (!verdictOutcome) return carryOut();
    const outcome = await carryOut().catch((error: unknown): PassResult => {
      if (isInterruption(error, context.signal)) throw error;
      return { kind: 'failed', reason: profile.reasons.apply, message: messageOf(error) };
    });
    const againMs = verdictOutcome.kind === 'refused' && inputs.stale.length === 0 ? FRESH_FOR_MS : RESYNC_MS;
    this.#reports.enforcement(outcome, owner, againMs, KEY);
    return verdictOutcome;
  }

  #outcomeOf(verdict: Verdict, change: string, inputs: PassInputs, { mtu }: Observed): PassResult | undefined {
    if (verdict.kind !== 'held') return verdict.kind === 'refused' ? verdict : undefined;
    return this.#probe.wait(change, verdict.facts, mtu, () => {
      const earlier = planPass({ ...inputs, stale: [] }).verdict;
      return earlier.kind === 'refused' ? earlier : undefined;
    });
  }
}

/** Whether the accepted config gives a running DaemonSet other pods. If it cannot be rendered, the pass says why. */
function restartsNodes(rules: Rules, judgement: Judgement, { env }: Context): boolean {
  try {
    const [before, after] = [restored(rules, judgement)!, targetDecision(judgement)].map((decision) =>
      renderDeploys(rules, decision, env).flatMap(({ object }) => (object.kind === 'DaemonSet' ? [object] : [])),
    );
    const podsOf = (object: object) => getPath(object, ['spec', 'template']);
    return before!.some((old) =>
      after!.some((now) => identify(now) === identify(old) && !equal(podsOf(now), podsOf(old))),
    );
  } catch (error) {
    if (error instanceof RenderError) return false;
    throw error;
  }
}

/** Enough to tell when a pass is due. Conditions are left out, since the operator writes those itself. */
function whatMatters({ metadata: { uid, generation, labels, annotations, deletionTimestamp } }: KubeObject): object {
  return {
    uid,
    generation,
    labels,
    deletionTimestamp,
    asks: [ROLLOUT_ANNOTATION, WAIVE_ANNOTATION].map((key) => annotations?.[key]),
  };
}
