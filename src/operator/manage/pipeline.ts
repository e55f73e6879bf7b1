/** The one pipeline that guards both Network and NetworkAddonsConfig: read, judge, record, apply, prune. */
import omit from 'lodash/omit.js';
import uniqBy from 'lodash/uniqBy.js';
import { supplied } from '../../engine/outputs.js';
import type { Rules } from '../../engine/rules.js';
import { isInterruption, messageOf } from '../../kube/errors.js';
import { CONFIG_MAP, type KubeObject, refOf } from '../../kube/objects.js';
import { versionOf } from '../../kube/shared-caches.js';
import { MINUTE } from '../../kube/time.js';
import { identify, type Manifest } from '../../render/manifest.js';
import { FRESH_FOR_MS, Probe, probeDecision, PROBE_TIMEOUT_MS, PROBED_FACT } from '../facts/host-mtu.js';
import { type Context, type Controller, DONE, type PassResult } from '../runtime/controller.js';
import { hasRolledOut } from '../facts/workload.js';
import { Deployer, type Failure, RETRY_OPTIONAL_MS } from './deployer.js';
import { findLeftovers } from './leftovers.js';
import { idOf, manifestsOf, ownerReferenceTo, workloadsIn } from './manifests.js';
import { factsOf, hostMtuOf, type Observed, OBSERVER_RULES, watchObserved } from '../facts/observed.js';
import { PackKeeper } from './pack-keeper.js';
import { planPass, type PassPlan, type PassInputs, type Verdict } from './target.js';
import { type Profile, RELEASE_ANNOTATION } from './profiles.js';
import { listFailures, Reports } from './reports.js';
import { readStored, singletonRef, type Snapshot, snapshotOf, sourcesOf, specIn } from './stored.js';
import { copyDown, publishStatus } from './sources.js';
import type { Deployed, AppliedStateStore } from './applied-state.js';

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
  readonly #observe: () => Observed;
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
    for (const namespace of profile.recordNamespaces(context))
      context.watch({ ...CONFIG_MAP, namespace, metadataOnly: true, transform: versionOf }, KEY);
    this.#observe = watchObserved(context, profile, KEY);
    this.#deployer = new Deployer(context, profile, KEY);
    this.#packs = new PackKeeper(states);
    this.#probe = new Probe(context.clock);
    this.#reports = new Reports(context, profile);
    context.enqueue(KEY);
  }

  async pass(): Promise<PassResult> {
    const { context, profile, states } = this;
    const { client } = context;
    const stored = await readStored(client, states.builtIn, profile, context);
    const observed = this.#observe();
    const { rules, fault } = await this.#packs.choose(observed.packs, stored);
    const snapshot = snapshotOf(rules ?? states.builtIn, profile, stored, factsOf(observed, context, client.server));
    this.#reports.packs(fault, stored.object);
    this.#reports.sources(snapshot.sources);

    const owner =
      rules && !stored.object?.metadata.deletionTimestamp ? await copyDown(client, rules, snapshot) : undefined;
    if (!rules || !owner || specIn(owner).managementState === 'Unmanaged') {
      this.#reports.pending([], undefined);
      this.#publishState(rules, snapshot, owner && states.get(profile.resource)?.deployed);
      return DONE;
    }

    const change = `${owner.metadata.uid} ${owner.metadata.generation}`;
    const situation = {
      rules,
      profile,
      installation: context,
      snapshot,
      owner,
      measuredSince: this.#probe.isFresh(change, observed.mtu[0]),
    };
    const planned = planPass(situation);
    this.#reports.findings(planned.findings, owner, snapshot);
    // A refusal is told first, so that trouble in enforcing the last config cannot hide it.
    const verdictOutcome = this.#outcomeOf(planned.verdict, change, situation, observed);
    if (verdictOutcome?.kind === 'refused') this.#reports.refusal(verdictOutcome, KEY);
    else if (!verdictOutcome) this.#reports.noRefusal(KEY);
    this.#reports.stopRetrying();
    const carriedOut = this.#carryOut(planned, situation, observed);
    if (!verdictOutcome) return carriedOut;
    const outcome = await carriedOut.catch((error: unknown): PassResult => {
      if (isInterruption(error, context.signal)) throw error;
      return { kind: 'failed', reason: profile.reasons.apply, message: messageOf(error) };
    });
    const againMs = verdictOutcome.kind === 'refused' && situation.measuredSince ? FRESH_FOR_MS : RESYNC_MS;
    this.#reports.enforcement(outcome, owner, againMs, KEY);
    return verdictOutcome;
  }

  #outcomeOf(verdict: Verdict, change: string, situation: PassInputs, { mtu }: Observed): PassResult | undefined {
    if (verdict.kind !== 'held') return verdict.kind === 'refused' ? verdict : undefined;
    const where = `ConfigMap ${this.context.namespace}/mtu`;
    const unknown = verdict.facts.filter((fact) => fact !== PROBED_FACT);
    if (unknown.length > 0)
      return {
        kind: 'refused',
        reason: 'FactUnavailable',
        message: `a rule needs the fact ${unknown.join(', ')}, which the operator cannot measure`,
      };
    if (mtu[0] && hostMtuOf(mtu) === undefined) {
      return {
        kind: 'refused',
        reason: 'MTUProbeFailed',
        message: `${where} must hold an mtu from 576 to 65536; mend it, or delete it to have the hosts probed`,
      };
    }
    const waited = this.#probe.ask(change, mtu[0]);
    // While a probe is repeated, the refusal that the last one led to still stands.
    const earlier = this.#probe.wasAnswered(change)
      ? planPass({ ...situation, measuredSince: true }).verdict
      : undefined;
    if (earlier?.kind === 'refused') return earlier;
    const message = `the config is held until the Job mtu-prober has measured the hosts' MTU${mtu[0] ? ' anew' : ''}, and written ${where}`;
    if (waited < PROBE_TIMEOUT_MS)
      return { kind: 'waiting', reason: 'WaitingForMTUProbe', message, afterMs: PROBE_TIMEOUT_MS - waited };
    return { kind: 'refused', reason: 'MTUProbeFailed', message, debounced: true };
  }

  async #carryOut({ verdict, target }: PassPlan, situation: PassInputs, observed: Observed): Promise<PassResult> {
    const { context, profile } = this;
    const { rules, snapshot, owner } = situation;
    const { records, facts } = snapshot;
    const accepted = verdict.kind === 'accepted';
    const probing =
      verdict.kind === 'held' &&
      verdict.facts.includes(PROBED_FACT) &&
      (!observed.mtu[0] || hostMtuOf(observed.mtu) !== undefined);
    const prober = probing
      ? manifestsOf(rules, probeDecision(rules, context.namespace, facts), owner, profile, context)
      : [];
    const objects = [...(target?.objects ?? []), ...prober];
    if (!accepted) await records.handTo(ownerReferenceTo(owner));
    if (!target && !probing) {
      this.#publishState(rules, snapshot, undefined);
      return DONE;
    }

    const state = { ...(target?.state ?? records.state) };
    state.inventory = uniqBy([...state.inventory, ...prober.map(refOf)], idOf);
    if (records.inherited) state.leftovers = await this.#takeOver(objects, situation);
    const forced = records.forced;
    if (accepted && (await records.writeRecord(target!.decision.expressed, ownerReferenceTo(owner))))
      this.#reports.accepted(owner, forced);
    if (target?.amendsRecord) await records.writeRecord(target.decision.expressed, ownerReferenceTo(owner));
    await records.writeState(state);

    const { failures, pending, again } = await this.#deployer.apply(objects);
    this.#reports.pending(pending, owner);
    const supplies = target ? supplied(rules, target.decision) : {};
    this.options.onLogLevel?.(supplies.operatorLog as string | undefined);
    const deployed = target && {
      ...workloadsIn(target.objects),
      objects: target.objects.map(refOf),
      note: supplies.rolloutNote as string | undefined,
    };
    const failed = (reason: string, all: Failure[]): PassResult => ({
      kind: 'failed',
      reason,
      message: listFailures(all),
    });
    this.#publishState(
      rules,
      snapshot,
      deployed && {
        ...deployed,
        generation: accepted && failures.length === 0 ? owner.metadata.generation : undefined,
      },
    );
    if (failures.length > 0) return failed(profile.reasons.apply, failures);
    if (!target) return DONE;

    for (const source of snapshot.sources) await publishStatus(context.client, rules, source, supplies.networkStatus);
    const unpruned = target.incomplete ? [] : await this.#prune(objects, deployed!.workloads, situation, observed);
    return unpruned.length > 0
      ? failed(profile.reasons.prune, unpruned)
      : { kind: 'requeue', afterMs: again ? RETRY_OPTIONAL_MS : RESYNC_MS };
  }

  async #takeOver(objects: Manifest[], { owner, snapshot }: PassInputs): Promise<string[]> {
    const leftovers = await findLeftovers(this.context.client, this.profile, objects, [
      snapshot.records.recordRef,
      refOf(owner),
    ]);
    this.#reports.leftovers(leftovers, owner);
    return leftovers;
  }

  /** The inventory is trimmed only after the deletions, so a crash in between loses nothing. */
  async #prune(
    objects: Manifest[],
    workloads: string[],
    { owner, snapshot: { records } }: PassInputs,
    observed: Observed,
  ): Promise<Failure[]> {
    const { release } = this.context;
    const { state } = records;
    const arrived = new Set(
      observed.workloads
        .filter((each) => each.annotations[RELEASE_ANNOTATION] === release && hasRolledOut(each))
        .map(({ id }) => id),
    );
    // Until an upgrade has rolled out, old pods still need their old rights.
    const upgrading = (state.release ?? release) !== release && !workloads.every((id) => arrived.has(id));
    const isRight = ({ apiVersion, kind }: { apiVersion: string; kind: string }) =>
      apiVersion.startsWith('rbac.') || kind === 'ServiceAccount';
    const wanted = new Set(objects.map(identify));
    const unwanted = state.inventory.filter((ref) => !wanted.has(idOf(ref)) && !(upgrading && isRight(ref)));
    const failures = await this.#deployer.prune(unwanted, owner);
    const gone = new Set(unwanted.map(idOf));
    for (const { id } of failures) gone.delete(id);
    await records.writeState({
      ...state,
      inventory: state.inventory.filter((ref) => !gone.has(idOf(ref))),
      release: upgrading ? state.release : release,
    });
    return failures;
  }

  #publishState(rules: Rules | undefined, { records, facts, object }: Snapshot, deployed: Deployed | undefined): void {
    const { previous: applied, recordRef: record, forced } = records;
    this.states.set(this.profile.resource, {
      rules,
      applied,
      record,
      forced,
      facts: omit(facts, 'seed'),
      judged: object?.metadata.generation,
      deployed,
    });
  }
}

/** Enough to tell when a pass is due. Conditions are left out, since the operator writes those itself. */
function whatMatters({ metadata: { uid, generation, labels, deletionTimestamp } }: KubeObject): object {
  return { uid, generation, labels, deletionTimestamp };
}
