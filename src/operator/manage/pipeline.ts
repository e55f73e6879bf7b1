/** The one pipeline for each resource that netrule deploys: read, judge, record, apply, prune. */
import omit from 'lodash/omit.js';
import uniqBy from 'lodash/uniqBy.js';
import type { Judgement } from '../../change/judge.js';
import { idOf, unrendered } from '../../change/prune.js';
import { supplied } from '../../engine/outputs.js';
import type { Rules } from '../../engine/rules.js';
import { isInterruption, messageOf } from '../../kube/errors.js';
import { type KubeObject, refOf } from '../../kube/objects.js';
import { versionOf } from '../../kube/shared-caches.js';
import { MINUTE } from '../../kube/time.js';
import type { Manifest } from '../../render/manifest.js';
import { changedFields } from '../../report/changed-fields.js';
import { FRESH_FOR_MS, Probe } from '../facts/host-mtu.js';
import { factsOf, type Observed, OBSERVER_RULES, watchObserved } from '../facts/observed.js';
import { hasRolledOut, Workloads } from '../facts/workload.js';
import { type Context, type Controller, DONE, type PassResult } from '../runtime/controller.js';
import type { AppliedStateStore, Deployed } from './applied-state.js';
import type { Failure } from './attempts.js';
import { Deployer } from './deployer.js';
import { findLeftovers } from './leftovers.js';
import { manifestsOf, ownerReferenceTo, workloadsIn } from './manifests.js';
import { RETRY_OPTIONAL_MS } from './optional-objects.js';
import { PackKeeper } from './pack-keeper.js';
import { liftedRules } from './pack-use.js';
import { type Profile, PROFILES, RELEASE_ANNOTATION } from './profiles.js';
import { Records } from './records.js';
import { listFailures, Reports } from './reports.js';
import { copyDown, publishStatus } from './sources.js';
import { judgeStored, readStored, singletonRef, sourcesOf, specIn, type Stored, trustedObjects } from './stored.js';
import { type PassInputs, type PassPlan, planPass, type Verdict } from './target.js';

const KEY = 'cluster';

/** Watches tell of every change. This only bounds the harm of one that was missed. */
const RESYNC_MS = 3 * MINUTE;

export interface ConfigOptions {
  /** Told the log level that the config asks for, if it asks for one. */
  onLogLevel?: (level: string | undefined) => void;
}

export function configController(profile: Profile, states: AppliedStateStore, options: ConfigOptions = {}): Controller {
  const { builtIn } = states;
  const written = [builtIn.resource(profile.resource)!, ...sourcesOf(builtIn, profile.resource)];
  return {
    name: profile.name,
    urgent: true,
    source: profile.source,
    failureReason: profile.reasons.apply,
    rules: [
      ...OBSERVER_RULES,
      { apiGroups: [''], resources: ['configmaps'], verbs: ['create', 'update'] },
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
  readonly #deployer: Deployer;
  readonly #packs: PackKeeper;
  readonly #probe: Probe;
  readonly #reports: Reports;

  constructor(
    private readonly context: Context,
    private readonly profile: Profile,
    private readonly states: AppliedStateStore,
    private readonly options: ConfigOptions,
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
    this.#deployer = new Deployer(context, profile, KEY);
    this.#packs = new PackKeeper(states);
    this.#probe = new Probe(context.clock, context.namespace);
    this.#reports = new Reports(context, profile);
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
      this.#publishState(rules, stored, judgement, owner && states.get(profile.resource)?.deployed);
      return DONE;
    }

    this.#reports.lifted(liftedRules(judgement.target.resource, stored.records.state.packs), owner);
    const change = `${owner.metadata.uid} ${owner.metadata.generation}`;
    const stale = this.#probe.stale(change, observed.mtu);
    const inputs = { rules, installation: context, stored, judgement, owner, stale };
    const planned = planPass(inputs);
    this.#reports.findings(planned.findings, owner, judgement);
    // A refusal is told first, so that trouble in enforcing the last config cannot hide it.
    const verdictOutcome = this.#outcomeOf(planned.verdict, change, inputs, observed);
    if (verdictOutcome?.kind === 'refused') this.#reports.refusal(verdictOutcome, KEY);
    else if (!verdictOutcome) this.#reports.noRefusal(KEY);
    this.#reports.stopRetrying();
    const carriedOut = this.#carryOut(planned, inputs, observed);
    if (!verdictOutcome) return carriedOut;
    const outcome = await carriedOut.catch((error: unknown): PassResult => {
      if (isInterruption(error, context.signal)) throw error;
      return { kind: 'failed', reason: profile.reasons.apply, message: messageOf(error) };
    });
    const againMs = verdictOutcome.kind === 'refused' && stale.length === 0 ? FRESH_FOR_MS : RESYNC_MS;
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

  async #carryOut({ verdict, target }: PassPlan, inputs: PassInputs, observed: Observed): Promise<PassResult> {
    const { context, profile } = this;
    const { rules, stored, judgement, owner } = inputs;
    const { records } = stored;
    const accepted = verdict.kind === 'accepted';
    const probing = verdict.kind === 'held' && this.#probe.job(rules, verdict.facts, observed.mtu, judgement.known);
    const prober = probing ? manifestsOf(rules, probing, owner, profile, context) : [];
    const objects = [...(target?.objects ?? []), ...prober];
    if (!accepted) await records.handTo(ownerReferenceTo(owner));
    if (!target && !probing) {
      this.#publishState(rules, stored, judgement, undefined);
      return DONE;
    }

    const state = { ...(target?.state ?? records.state) };
    state.inventory = uniqBy([...state.inventory, ...prober.map(refOf)], idOf);
    if (records.inherited) state.leftovers = await this.#takeOver(objects, inputs);
    const { forced, previous } = records;
    if (accepted && (await records.writeRecord(target!.decision.expressed, ownerReferenceTo(owner))))
      this.#reports.accepted(
        owner,
        forced,
        previous && changedFields(judgement.target.resource, previous, records.applied),
      );
    if (target?.amendsRecord) await records.writeRecord(target.decision.expressed, ownerReferenceTo(owner));
    await records.writeState(state);

    const { failures, pending, repairs, again } = await this.#deployer.apply(objects);
    this.#reports.repairs(repairs, owner);
    this.#reports.pending(pending, owner);
    const supplies = target ? supplied(rules, target.decision) : {};
    const text = (fact = '') => supplies[fact] as string | undefined;
    this.options.onLogLevel?.(text(profile.facts.logLevel));
    const deployed = target && {
      ...workloadsIn(target.objects),
      objects: target.objects.map(refOf),
      note: text(profile.facts.rolloutNote),
    };
    const failed = (reason: string, all: Failure[]): PassResult => ({
      kind: 'failed',
      reason,
      message: listFailures(all),
    });
    this.#publishState(
      rules,
      stored,
      judgement,
      deployed && {
        ...deployed,
        generation: accepted && failures.length === 0 ? owner.metadata.generation : undefined,
      },
    );
    if (failures.length > 0) return failed(profile.reasons.apply, failures);
    if (!target) return DONE;

    await publishStatus(context.client, rules, stored, supplies);
    const unpruned = target.incomplete ? [] : await this.#prune(objects, deployed!.workloads, inputs, observed);
    return unpruned.length > 0
      ? failed(profile.reasons.prune, unpruned)
      : { kind: 'requeue', afterMs: again ? RETRY_OPTIONAL_MS : RESYNC_MS };
  }

  async #takeOver(objects: Manifest[], { owner, stored }: PassInputs): Promise<string[]> {
    const leftovers = await findLeftovers(this.context.client, this.profile, this.context, objects, [
      stored.records.recordRef,
      refOf(owner),
    ]);
    this.#reports.leftovers(leftovers, owner);
    return leftovers;
  }

  /** The inventory is trimmed only after the deletions, so a crash in between loses nothing. */
  async #prune(
    objects: Manifest[],
    workloads: string[],
    { owner, stored: { records } }: PassInputs,
    observed: Observed,
  ): Promise<Failure[]> {
    const { release } = this.context;
    const { state } = records;
    const arrived = new Set(
      observed.workloads
        .filter((each) => each.annotations[RELEASE_ANNOTATION] === release && hasRolledOut(each))
        .map(({ id }) => id),
    );
    const upgrading = (state.release ?? release) !== release && !workloads.every((id) => arrived.has(id));
    const { deleted, left } = unrendered(state.inventory, objects, { upgrading });
    const failures = await this.#deployer.prune(deleted, owner);
    const gone = new Set([...deleted, ...left].map(idOf));
    for (const { id } of failures) gone.delete(id);
    await records.writeState({
      ...state,
      inventory: state.inventory.filter((ref) => !gone.has(idOf(ref))),
      release: upgrading ? state.release : release,
    });
    return failures;
  }

  #publishState(
    rules: Rules | undefined,
    { records, object }: Stored,
    { known }: Judgement,
    deployed: Deployed | undefined,
  ): void {
    const { previous: applied, recordRef: record, forced } = records;
    this.states.set(this.profile.resource, {
      rules,
      applied,
      record,
      forced,
      facts: omit(known, 'seed'),
      judged: object?.metadata.generation,
      deployed,
    });
  }
}

/** Enough to tell when a pass is due. Conditions are left out, since the operator writes those itself. */
function whatMatters({ metadata: { uid, generation, labels, deletionTimestamp } }: KubeObject): object {
  return { uid, generation, labels, deletionTimestamp };
}
