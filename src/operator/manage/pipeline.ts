/** The one pipeline for each resource that netrule deploys: read, judge, record, apply, prune. */
import { PROTECT_ANNOTATION } from '../../admission/deletion.js';
import { ROLLOUT_ANNOTATION } from '../../change/staging.js';
import { WAIVE_ANNOTATION } from '../../change/waivers.js';
import { isInterruption, messageOf } from '../../kube/errors.js';
import type { KubeObject } from '../../kube/objects.js';
import { versionOf } from '../../kube/shared-caches.js';
import { FRESH_FOR_MS, Probe } from '../facts/host-mtu.js';
import { factsOf, type Observed, observerRules, watchObserved } from '../facts/observed.js';
import { Workloads } from '../facts/workload.js';
import type { PassState } from '../rollout/request.js';
import { Rollout, STAGING_RULES } from '../rollout/rollout.js';
import { type Context, type Controller, DONE, type PassResult } from '../runtime/controller.js';
import type { Traffic } from '../traffic/traffic.js';
import type { AppliedStateStore } from './applied-state.js';
import { type CarryOutOptions, Executor, RESYNC_MS } from './carry-out.js';
import { Keeper } from './keeper.js';
import { ownerReferenceTo } from './manifests.js';
import { PackKeeper } from './pack-keeper.js';
import { liftedRules } from './pack-use.js';
import { type Profile, PROFILES } from './profiles.js';
import { Records } from './records.js';
import { deployedIn, renderingsFor } from './renderings.js';
import { Reports } from './reports.js';
import { copyDown } from './sources.js';
import { judgeStored, readStored, singletonRef, sourcesOf, specIn, trustedObjects } from './stored.js';
import { type PassInputs, planPass, type Verdict } from './target.js';

const KEY = 'cluster';

export interface ConfigOptions extends CarryOutOptions {
  traffic: Traffic;
}

export function configController(profile: Profile, states: AppliedStateStore, options: ConfigOptions): Controller {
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
      { apiGroups: [''], resources: ['namespaces'], verbs: ['get', 'list', 'watch'] },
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
  readonly #keeper: Keeper;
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
    this.#keeper = new Keeper(context.client, profile);
    this.#probe = new Probe(context.clock, context.namespace);
    this.#reports = new Reports(context, profile);
    this.#executor = new Executor(context, profile, { ...options, states, reports: this.#reports, key: KEY });
    const { name, resource, rolloutSource: source, facts, stagesByDefault: byDefault } = profile;
    const subject = { name, resource, source, byDefault, sizeFact: facts.podMtu };
    this.#rollout = new Rollout(context, subject, options.traffic, KEY);
    context.onStop(
      async () => (await this.#rollout.needsLastPass()) && this.pass(),
      () => this.#rollout.stopMs,
    );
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
    const keeper = await this.#keeper.of(owner);
    return this.#reconcile({ rules, installation: context, stored, judgement, owner, keeper }, observed);
  }

  async #reconcile(known: Omit<PassInputs, 'stale'>, observed: Observed): Promise<PassResult> {
    const { context, profile } = this;
    const { rules, stored, judgement, owner } = known;
    const { records } = stored;
    const state: PassState = {
      ...{ rules, judgement, owner, reference: ownerReferenceTo(owner) },
      renderings: renderingsFor(context.client, known, observed.workloads),
      isEnforced: this.#executor.isEnforced(records.applied, observed.workloads),
    };
    // A record that cannot be read says nothing of where a rollout stands.
    const rollout = (records.stateFault ?? records.recordFault) ? undefined : await this.#rollout.choose(state);
    const change = `${owner.metadata.uid} ${rollout?.kind === 'step' ? JSON.stringify(rollout.step.spec) : owner.metadata.generation}`;
    const inputs = { ...known, rollout, lastGood: rollout?.lastGood, stale: this.#probe.stale(change, observed.mtu) };
    const planned = planPass(inputs);
    const { verdict } = planned;
    this.#reports.findings(planned.findings, owner, judgement);
    // A refusal is reported first, so that trouble in enforcing the last config cannot hide it.
    const verdictOutcome = this.#outcomeOf(verdict, change, inputs, observed);
    if (verdictOutcome?.kind === 'refused') this.#reports.refusal(verdictOutcome, KEY);
    else if (!verdictOutcome) this.#reports.noRefusal(KEY);
    this.#reports.stopRetrying();

    const probe =
      verdict.kind === 'held' ? this.#probe.job(rules, verdict.facts, observed.mtu, judgement.known) : undefined;
    const carryOut = async () => {
      const outcome = await this.#executor.carryOut(planned, inputs, observed.workloads, probe);
      const objects = this.#executor.enforced?.objects;
      const deployed = objects && deployedIn(objects, observed.workloads);
      const dueMs = rollout && (await this.#rollout.proceed(state, { applied: records.applied, deployed, verdict }));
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

/** Enough to tell when a pass is due. Conditions are left out, since the operator writes those itself. */
function whatMatters({ metadata: { uid, generation, labels, annotations, deletionTimestamp } }: KubeObject): object {
  return {
    uid,
    generation,
    labels,
    deletionTimestamp,
    asks: [PROTECT_ANNOTATION, ROLLOUT_ANNOTATION, WAIVE_ANNOTATION].map((key) => annotations?.[key]),
  };
}
