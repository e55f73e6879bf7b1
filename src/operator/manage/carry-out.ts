/** The writes of one pass, in the order that is safe to be interrupted in: record, state, objects, status, pruning. */
import isEqual from 'lodash/isEqual.js';
import uniqBy from 'lodash/uniqBy.js';
import { idOf, unrendered } from '../../change/prune.js';
import { usedWaivers, waivedIn, waiversOf } from '../../change/waivers.js';
import type { Decision } from '../../engine/decision.js';
import { supplied } from '../../engine/outputs.js';
import { isInterruption, messageOf } from '../../kube/errors.js';
import { refOf } from '../../kube/objects.js';
import { MINUTE } from '../../kube/time.js';
import { identify, type Manifest, WORKLOADS } from '../../render/manifest.js';
import { changedFields } from '../../report/changed-fields.js';
import type { JsonObject, Path } from '../../values/json.js';
import { hasRolledOut, type Workload } from '../facts/workload.js';
import { History } from '../rollout/history.js';
import { type Context, DONE, type PassResult } from '../runtime/controller.js';
import type { AppliedStateStore, Deployed } from './applied-state.js';
import type { Failure } from './attempts.js';
import { Deployer } from './deployer.js';
import { findLeftovers } from './leftovers.js';
import {
  hashAnnotation,
  isMarked,
  ownerReferenceTo,
  renderingOf,
  withoutRollingUpdates,
  workloadsIn,
} from './manifests.js';
import { isConfigCopy, mayRunOldPods, podsHashOf } from './node-pods.js';
import { RETRY_OPTIONAL_MS } from './optional-objects.js';
import { type Profile, RELEASE_ANNOTATION } from './profiles.js';
import { listFailures, type Reports } from './reports.js';
import { editorOf, publishStatus } from './sources.js';
import type { PassInputs, PassPlan } from './target.js';

/** Watches tell of every change. This only bounds the harm of one that was missed. */
export const RESYNC_MS = 3 * MINUTE;

export interface CarryOutOptions {
  /** Told the log level that the config asks for, if it asks for one. */
  onLogLevel?: (level: string | undefined) => void;
}

export class Executor {
  readonly #deployer: Deployer;
  readonly #history: History;
  /** What the latest pass applied, if all of it was. */
  enforced?: { spec: JsonObject; objects: Manifest[] };

  constructor(
    private readonly context: Context,
    private readonly profile: Profile,
    private readonly parts: { states: AppliedStateStore; reports: Reports; key: string } & CarryOutOptions,
  ) {
    this.#deployer = new Deployer(context, profile, parts.key);
    this.#history = new History(context, profile.name);
  }

  /** Whether these workloads are those of the record, and not older ones that a watch or a crash has left. */
  isEnforced(applied: JsonObject | undefined, workloads: Workload[]): boolean {
    const key = hashAnnotation(this.profile);
    const isSeen = (object: Manifest) =>
      !WORKLOADS.includes(object.kind) ||
      (['createOnly', 'createWait', 'optional', 'ignoreErrors'] as const).some((flag) => isMarked(object, flag)) ||
      workloads.find(({ id }) => id === identify(object))?.annotations[key] === object.metadata.annotations![key];
    return this.enforced !== undefined && isEqual(this.enforced.spec, applied) && this.enforced.objects.every(isSeen);
  }

  /** `probe` is the decision whose objects measure what the verdict waits for. */
  async carryOut(plan: PassPlan, inputs: PassInputs, workloads: Workload[], probe?: Decision): Promise<PassResult> {
    const { context, profile } = this;
    const { reports, onLogLevel } = this.parts;
    const { rules, stored, owner, rollout } = inputs;
    const { records } = stored;
    const { target } = plan;
    const accepted = plan.verdict.kind === 'accepted';
    const isStaged = rollout !== undefined && rollout.kind !== 'direct' && rollout.staged;
    const prober = probe ? renderingOf(probe, { ...inputs, keeper: undefined }).objects : [];
    const own = isStaged ? withoutRollingUpdates(target?.objects ?? [], profile) : (target?.objects ?? []);
    const objects = [...own, ...prober];
    this.enforced = undefined;
    if (!accepted) await records.handTo(ownerReferenceTo(owner));
    if (!target && !probe) {
      this.publishState(inputs, undefined);
      return DONE;
    }

    const state = { ...(target?.state ?? records.state) };
    state.inventory = uniqBy([...state.inventory, ...prober.map(refOf)], idOf);
    if (records.inherited) state.leftovers = await this.#takeOver(objects, inputs);
    const { forced } = records;
    if (accepted) await this.#record(plan, inputs);
    if (target?.amendsRecord) await records.writeRecord(target.decision.expressed, ownerReferenceTo(owner));
    await records.writeState(state);

    const { failures, pending, repairs, again } = await this.#deployer.apply(objects);
    reports.repairs(repairs, owner);
    reports.pending(pending, owner);
    const supplies = target ? supplied(rules, target.decision) : {};
    const text = (fact = '') => supplies[fact] as string | undefined;
    onLogLevel?.(text(profile.facts.logLevel));
    reports.openChange(text(profile.facts.openChange));
    const deployed = target && {
      ...workloadsIn(target.objects),
      objects: target.objects.map(refOf),
      note: text(profile.facts.rolloutNote),
      generation: accepted && !isStaged && failures.length === 0 ? owner.metadata.generation : undefined,
    };
    this.publishState(inputs, deployed);
    const failed = (reason: string, all: Failure[]): PassResult => ({
      kind: 'failed',
      reason,
      message: listFailures(all),
    });
    if (failures.length === 0 && target) this.enforced = { spec: records.applied!, objects: own };
    if (records.applied) await this.#noteRevision(plan, inputs, forced);
    if (failures.length > 0) return failed(profile.reasons.apply, failures);
    if (!target) return DONE;

    await publishStatus(context.client, rules, stored, supplies);
    // Until the last node has a step, the others may still need what it removes.
    const unpruned =
      target.incomplete || isStaged ? [] : await this.#prune(objects, deployed!.workloads, inputs, workloads);
    return unpruned.length > 0
      ? failed(profile.reasons.prune, unpruned)
      : { kind: 'requeue', afterMs: again ? RETRY_OPTIONAL_MS : RESYNC_MS };
  }

  async #record({ target }: PassPlan, { stored: { records }, judgement, owner, rollout }: PassInputs): Promise<void> {
    const { forced, previous } = records;
    const asked = waiversOf([judgement.target, ...judgement.sources]);
    const { decision } = rollout?.kind === 'step' ? target! : judgement;
    const waivers = { annotations: usedWaivers(asked, records.metadata, decision) };
    if (await records.writeRecord(target!.decision.expressed, ownerReferenceTo(owner), waivers))
      this.parts.reports.accepted(
        owner,
        forced,
        previous && changedFields(judgement.target.resource, previous, records.applied),
      );
  }

  /** History is for people, so trouble with it stops nothing. */
  async #noteRevision(
    { findings }: PassPlan,
    { stored, judgement, owner, rollout }: PassInputs,
    forced: boolean,
  ): Promise<void> {
    const step = rollout?.kind === 'step' &&
      (!rollout.plain || rollout.step.undoes) && { step: rollout.step.title, rollback: rollout.rollback };
    const how = (changed: Path[]) => {
      // A step sets fields that nobody wrote, on behalf of whoever asked for its end.
      const manager = editorOf(owner, stored, step ? [['spec']] : changed);
      return { manager, forced, waived: waivedIn({ findings }), ...step };
    };
    await this.#history
      .note(judgement.target.resource, stored.records.applied!, how, ownerReferenceTo(owner))
      .catch((error: unknown) => {
        if (isInterruption(error, this.context.signal)) throw error;
        this.context.log.warn({ error: messageOf(error) }, 'could not write the history');
      });
  }

  async #takeOver(objects: Manifest[], { owner, stored }: PassInputs): Promise<string[]> {
    const kept = [stored.records.recordRef, refOf(owner)];
    const leftovers = await findLeftovers(this.context.client, this.profile, this.context, objects, kept);
    this.parts.reports.leftovers(leftovers, owner);
    return leftovers;
  }

  /** The inventory is trimmed only after the deletions, so a crash in between loses nothing. */
  async #prune(
    objects: Manifest[],
    wanted: string[],
    { owner, stored: { records } }: PassInputs,
    workloads: Workload[],
  ): Promise<Failure[]> {
    const { release } = this.context;
    const { state } = records;
    const arrived = new Set(
      workloads
        .filter((each) => each.annotations[RELEASE_ANNOTATION] === release && hasRolledOut(each))
        .map(({ id }) => id),
    );
    const upgrading = (state.release ?? release) !== release && !wanted.every((id) => arrived.has(id));
    const hasOldPods = objects.some((object) => podsHashOf(object) && mayRunOldPods(object, workloads));
    const unused = state.inventory.filter((ref) => !(hasOldPods && isConfigCopy(ref)));
    const { deleted, left } = unrendered(unused, objects, { upgrading });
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

  publishState({ stored: { records, object } }: Pick<PassInputs, 'stored'>, deployed: Deployed | undefined): void {
    const state = { record: records.recordRef, judged: object?.metadata.generation, deployed };
    this.parts.states.set(this.profile.resource, state);
  }
}
