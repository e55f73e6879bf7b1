/** A resource's rollouts: it tells each pass which config to apply, and afterwards moves the rollout on. */
import isEqual from 'lodash/isEqual.js';
import { waitOf } from '../../change/gates.js';
import { type Judgement, targetDecision } from '../../change/judge.js';
import { writtenSpec } from '../../change/patches.js';
import { type Step, stepsTo } from '../../change/staging.js';
import { addedWaivers, waiversOf } from '../../change/waivers.js';
import type { Rules } from '../../engine/rules.js';
import { CONFIG_MAP, type KubeObject, type OwnerReference } from '../../kube/objects.js';
import { versionOf } from '../../kube/shared-caches.js';
import { SECOND } from '../../kube/time.js';
import { equal } from '../../values/edits.js';
import type { JsonObject } from '../../values/json.js';
import { nodesIn } from '../facts/nodes.js';
import type { Context, PolicyRule } from '../runtime/controller.js';
import { CORDON_RULES, uncordonAll } from './cordons.js';
import { begin, digestOf, redirect, rollBack, type Standing } from './course.js';
import { DAEMON_SET_RULES } from './daemon-sets.js';
import type { StoredDocument } from './document.js';
import { GateKeeper } from './gate-keeper.js';
import { NODE_CHANGE_RULES } from './node-change.js';
import { PROBE_RULES, ProbePods } from './probe-pods.js';
import { isActive, type Progress, progressName, readProgress, ROLLOUT_ANNOTATION } from './progress.js';
import { RolloutReports, type RolloutSubject } from './reports.js';
import { Stages, type Surroundings } from './stages.js';

export const STAGING_RULES: PolicyRule[] = [...CORDON_RULES, ...DAEMON_SET_RULES, ...NODE_CHANGE_RULES, ...PROBE_RULES];

const BUSY_MS = SECOND;
const WAITING_MS = 3 * SECOND;

export type Course =
  /** The config as it is written. */
  | { kind: 'direct' }
  /** The last applied config. While it is `staged`, the DaemonSets restart nothing by themselves. */
  | { kind: 'hold'; staged: boolean }
  | { kind: 'step'; staged: true; step: Step; waive: string[]; rollback: boolean };

export interface PassState {
  rules: Rules;
  judgement: Judgement;
  owner: KubeObject;
  reference: OwnerReference;
  /** Whether the config that is written would restart pods on the nodes. */
  restartsNodes: () => boolean;
  /** Whether the workloads among the facts are known to have the last applied config. */
  isEnforced: boolean;
}

/** What the pipeline did with the course. */
export interface Carried {
  applied: JsonObject | undefined;
  /** Undefined unless all objects were applied. */
  daemonSets?: Surroundings['daemonSets'];
  verdict: { kind: string; message?: string };
}

export class Rollout {
  readonly #keeper: GateKeeper;
  readonly #reports: RolloutReports;
  #document!: StoredDocument<Progress>;
  #pods!: ProbePods;
  /** Whether there may be probe pods or cordons. A new leader cannot know. */
  #mayHaveLeftovers = true;
  #held?: { change: string; since: number };

  constructor(
    private readonly context: Context,
    private readonly subject: RolloutSubject,
    key: string,
  ) {
    this.#keeper = new GateKeeper(context.clock);
    this.#reports = new RolloutReports(context, subject);
    const ref = { ...CONFIG_MAP, namespace: context.namespace, name: progressName(subject.name) };
    context.watch({ ...ref, metadataOnly: true, transform: versionOf }, key);
  }

  async choose(pass: PassState): Promise<Course> {
    const { rules, judgement, owner, reference } = pass;
    const { client, namespace } = this.context;
    this.#document = await readProgress(client, namespace, this.subject.name);
    this.#pods = new ProbePods(this.context, rules, judgement.known, reference);
    const stored = this.#document.content?.owner === owner.metadata.uid ? this.#document.content : undefined;
    const progress = this.#planned(stored, pass);
    await this.#store(progress, pass);
    const isFree = !progress || progress.state === 'done';
    const gate = isFree ? await this.#closedGate(pass) : (this.#held = undefined);
    this.#reports.gate(gate, owner);
    if (!isActive(progress))
      return gate || !isFree ? { kind: 'hold', staged: progress?.state === 'halted' } : { kind: 'direct' };
    if (progress.stage !== 'apply') return { kind: 'hold', staged: true };
    return {
      kind: 'step',
      staged: true,
      step: progress.steps[0]!,
      waive: progress.waive,
      rollback: progress.failure !== undefined,
    };
  }

  #planned(stored: Progress | undefined, pass: PassState): Progress | undefined {
    const { judgement, owner } = pass;
    const ended = stored && { ...stored, state: 'done' as const, steps: [], walk: undefined };
    // Deleting the record forces the config through, and so ends a rollout too.
    if (!judgement.applied || judgement.applied.forced) return ended;
    const spec = judgement.merged as JsonObject;
    const wanted = digestOf(spec);
    if (stored?.wanted === wanted && stored.state !== 'done') return stored;
    const standing = this.#standing(pass, judgement.applied.spec);
    if (isActive(stored))
      return stored.failure === undefined ? (redirect(stored, standing, spec, wanted) ?? stored) : stored;

    const { needs, expressed, verdict } = targetDecision(judgement);
    const isAsked = owner.metadata.annotations?.[ROLLOUT_ANNOTATION] === 'staged';
    if (!isAsked || needs.length > 0 || (verdict === 'accepted' && equal(expressed, standing.applied))) return ended;
    const begun = begin(standing, spec, { owner: owner.metadata.uid!, wanted });
    const isPlain = ({ drain, before, after }: Step) => !drain && before.length + after.length === 0;
    return !begun || (verdict === 'accepted' && begun.steps.every(isPlain) && !pass.restartsNodes()) ? ended : begun;
  }

  /** What an edit that is made by hand must wait for. Only a gate can hold it: nobody confirms a wait in prose. */
  async #closedGate(pass: PassState): Promise<{ text: string; overdue: boolean } | undefined> {
    const { rules, judgement, isEnforced } = pass;
    const { verdict, expressed } = targetDecision(judgement);
    const {
      applied,
      target: { resource },
    } = judgement;
    const isChange = applied && !applied.forced && verdict === 'accepted' && !equal(expressed, applied.spec);
    const standing = isChange && resource.routes.length > 0 && this.#standing(pass, applied.spec);
    const [step] = (standing && stepsTo(rules, resource, writtenSpec(judgement), standing)) || [];
    const gates = step?.before.filter((gate) => waitOf(resource, gate)?.until) ?? [];
    if (!standing || gates.length === 0) {
      this.#keeper.forget();
      return (this.#held = undefined);
    }
    const change = digestOf(expressed);
    if (this.#held?.change !== change) this.#held = { change, since: standing.now };
    this.#mayHaveLeftovers = true;
    if (!isEnforced) return { text: 'the last applied config to be in force', overdue: false };
    const closed = await this.#keeper.firstClosed(gates, { ...standing, pods: this.#pods });
    return closed && { text: closed.text, overdue: standing.now - this.#held.since > closed.until!.withinMs };
  }

  /** Returns how soon the next pass is due. */
  async proceed(pass: PassState, course: Course, carried: Carried): Promise<number | undefined> {
    let progress = this.#document.content;
    if (course.kind !== 'direct' && isActive(progress) && carried.applied) {
      this.#mayHaveLeftovers = true;
      progress = await this.#advance(progress, pass, course, carried);
      // Nothing was asked of the probes in a pass that could not look at them.
      if (isActive(progress) && !carried.daemonSets) return BUSY_MS;
    }
    if (this.#mayHaveLeftovers) {
      const probing = await this.#pods.sweep();
      if (!isActive(progress) || progress.walk?.last === undefined)
        await uncordonAll(this.context.client, this.subject.name);
      this.#mayHaveLeftovers = probing || isActive(progress);
    }
    if (!isActive(progress)) return this.#held ? WAITING_MS : undefined;
    return progress.state === 'waiting' || progress.state === 'paused' ? WAITING_MS : BUSY_MS;
  }

  /** While its resource is gone or unmanaged, nothing moves, and no node stays cordoned. */
  async suspend(): Promise<void> {
    this.#reports.clear();
    if (this.#mayHaveLeftovers) await uncordonAll(this.context.client, this.subject.name);
  }

  async #advance(
    start: Progress,
    pass: PassState,
    course: Course,
    { applied, daemonSets, verdict }: Carried,
  ): Promise<Progress> {
    const standing = this.#standing(pass, applied!);
    if (course.kind === 'step') {
      const refused = `its step "${course.step.title}" is refused: ${verdict.message}`;
      if (verdict.kind === 'refused')
        return this.#store(
          start.failure === undefined ? rollBack(start, standing, refused) : { ...start, state: 'halted', steps: [] },
          pass,
        );
      return verdict.kind === 'accepted' && daemonSets
        ? this.#store({ ...start, stage: 'nodes', since: standing.now }, pass)
        : start;
    }
    if (!daemonSets || !pass.isEnforced) return start;
    const { context, subject } = this;
    const stages = new Stages({
      ...{ context, standing, daemonSets, by: subject.name, sizeFact: subject.sizeFact },
      ...{ annotations: this.#document.annotations, keeper: this.#keeper, pods: this.#pods },
      warn: (reason, message) => void context.events.warning(pass.owner, reason, message),
    });
    // A write of the progress brings on the next pass.
    return this.#store(await stages.advance(start), pass);
  }

  async #store<P extends Progress | undefined>(progress: P, { owner, reference, judgement }: PassState): Promise<P> {
    const before = this.#document.content;
    const plain = progress && (JSON.parse(JSON.stringify(progress)) as Progress);
    if (plain && !isEqual(plain, before)) {
      await this.#document.write(plain, reference, {
        state: plain.state,
        message: isActive(plain) ? plain.message : '',
      });
      this.#reports.transition(before, plain, owner);
    }
    this.#reports.progress(plain, nodesIn(judgement.known), digestOf(judgement.merged));
    return progress;
  }

  #standing({ rules, judgement }: PassState, applied: JsonObject): Standing {
    const { target, sources, known } = judgement;
    const waive = addedWaivers(waiversOf([target, ...sources]), judgement.applied?.metadata);
    return { rules, resource: target.resource, applied, facts: known, waive, now: this.context.clock.now() };
  }
}
