/** A resource's rollouts: it tells each pass what to apply, and afterwards observes, decides and acts. */
import once from 'lodash/once.js';
import type { Gate } from '../../change/gates.js';
import { targetDecision } from '../../change/judge.js';
import { gatesBefore, suppliedBy } from '../../change/staging.js';
import { CONFIG_MAP, digestOf, keyOf, type KubeObject } from '../../kube/objects.js';
import { versionOf } from '../../kube/shared-caches.js';
import { SECOND } from '../../kube/time.js';
import type { JsonObject } from '../../values/json.js';
import type { Context, PolicyRule } from '../runtime/controller.js';
import type { Traffic } from '../traffic/traffic.js';
import { CORDON_RULES, setCordons } from './cordons.js';
import { DAEMON_SET_RULES, DaemonSets } from './daemon-sets.js';
import { bootsOf, GateKeeper, readsNodes } from './gate-keeper.js';
import type { Action, NodePod } from './node-change.js';
import { NODE_RULES, Nodes } from './nodes.js';
import { afterApply, ended, isUnbegun, planOf, replan, type RolloutPlan, withdraw } from './plan.js';
import { PROBE_RULES, ProbePods } from './probe-pods.js';
import { CONFIRMED, isActive, type Progress, progressName } from './progress.js';
import { RolloutReports, type RolloutSubject } from './reports.js';
import { type PassState, plannerOf, requestOf } from './request.js';
import { advance, type Observation } from './stages.js';
import { RolloutStore } from './store.js';
import type { WalkNode } from './walk.js';

export const STAGING_RULES: PolicyRule[] = [
  ...[...CORDON_RULES, ...DAEMON_SET_RULES, ...NODE_RULES, ...PROBE_RULES],
  { apiGroups: ['apps'], resources: ['deployments'], verbs: ['get'] },
];

const BUSY_MS = SECOND;
const WAITING_MS = 3 * SECOND;
const LAST_PASS_MS = 15 * SECOND;
const OPERATOR = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'netrule' };

/** What the pipeline did with the plan. */
export interface Carried {
  applied: JsonObject | undefined;
  verdict: { kind: string; message?: string };
  /** Undefined unless all objects were applied. */
  deployed?: {
    daemonSets: { object: KubeObject; pods: string; held: boolean; isDown: boolean }[];
    namespaces: string[];
  };
}

export class Rollout {
  readonly #keeper: GateKeeper;
  readonly #reports: RolloutReports;
  readonly #nodes: Nodes;
  readonly #listeningSince: number;
  #store!: RolloutStore;
  #pods!: ProbePods;
  #ranked: WalkNode[] = [];
  /** Whether there may be probe pods or cordons. A new leader cannot know. */
  #mayHaveLeftovers = true;
  #held?: { change: string; since: number };
  /** Whether the operator had a Deployment when it first met a rollout. */
  #wasDeployed?: boolean;
  #isUninstalled = false;

  constructor(
    private readonly context: Context,
    private readonly subject: RolloutSubject,
    private readonly traffic: Traffic,
    key: string,
  ) {
    this.#keeper = new GateKeeper(context.clock);
    this.#reports = new RolloutReports(context, subject);
    this.#nodes = new Nodes(context);
    this.#listeningSince = context.clock.now();
    const ref = { ...CONFIG_MAP, namespace: context.namespace, name: progressName(subject.name) };
    context.watch({ ...ref, metadataOnly: true, transform: versionOf }, key);
  }

  async choose(pass: PassState): Promise<RolloutPlan & { lastGood?: RolloutStore['lastGood'] }> {
    const { rules, judgement, owner, reference } = pass;
    const store = (this.#store = await RolloutStore.read(this.context, this.subject.name, reference));
    this.#pods = new ProbePods(this.context, rules, judgement.known, reference);
    const stored = store.progress;
    const wasFree = !stored || stored.state === 'done';
    const gate = await this.#closedGate(pass, wasFree && !judgement.steps ? gatesBefore(rules, judgement) : []);
    this.#reports.gate(gate, owner);
    // Deleting the record forces the config through, and so ends a rollout too.
    if (!judgement.applied || judgement.applied.forced) {
      await this.#write(stored && ended(stored), pass);
      return { kind: 'direct' };
    }
    const applied = judgement.applied.spec;
    const confirmed = store.annotations[CONFIRMED];
    const request = requestOf(pass, { byDefault: this.subject.byDefault, confirmed, gatesAreOpen: wasFree && !gate });
    let progress = replan(stored, request, this.#planner(pass, applied));
    if (this.#isUninstalled && isActive(progress)) progress = withdraw(progress, this.#planner(pass, applied));
    const before = planOf(stored, applied);
    if (progress?.mixed) store.lastGood = undefined;
    else if (isUnbegun(progress) && !(store.lastGood && before.kind !== 'direct' && before.restores))
      store.lastGood = await pass.renderings.running();
    await this.#write(progress, pass);

    const plan = planOf(progress, applied);
    if (plan.kind !== 'direct') {
      const staged = plan.staged && !(this.#isUninstalled && isActive(progress) && !progress.mixed);
      return { ...plan, staged, lastGood: plan.restores ? store.lastGood : undefined };
    }
    const isHeld = wasFree ? gate : gatesBefore(rules, judgement).length > 0;
    return isHeld ? { kind: 'hold', staged: false, restores: false } : plan;
  }

  /** What an edit that is made by hand must wait for. */
  async #closedGate(pass: PassState, gates: Gate[]): Promise<{ text: string; overdue: boolean } | undefined> {
    if (gates.length === 0) {
      if (this.#held) this.#keeper.forget();
      return (this.#held = undefined);
    }
    const now = this.context.clock.now();
    const change = digestOf(targetDecision(pass.judgement).expressed);
    if (this.#held?.change !== change) this.#held = { change, since: now };
    this.#mayHaveLeftovers = true;
    if (!pass.isEnforced) return { text: 'the last applied config to be in force', overdue: false };
    const closed = await this.#keeper.firstClosed(gates, await this.#checking(pass));
    return closed && { text: closed.text, overdue: now - this.#held.since > closed.until!.withinMs };
  }

  /** Returns how soon the next pass is due. */
  async proceed(pass: PassState, { applied, verdict, deployed }: Carried): Promise<number | undefined> {
    const { client } = this.context;
    let { progress } = this.#store;
    let actions: Action[] = [];
    let hasLooked = true;
    if (isActive(progress) && applied && !this.#isUninstalled) {
      this.#mayHaveLeftovers = true;
      this.#wasDeployed ??= await this.#isDeployed();
      hasLooked = deployed !== undefined && pass.isEnforced;
      if (progress.stage === 'apply')
        progress = afterApply(progress, this.#planner(pass, applied), verdict, deployed !== undefined);
      else if (hasLooked)
        ({ progress, actions } = advance(progress, await this.#observe(progress, pass, applied, deployed!)));
      // A write of the progress brings on the next pass.
      await this.#write(progress, pass);
    }
    if (this.#mayHaveLeftovers) {
      const batch = this.#isUninstalled ? [] : (progress?.walk?.batch ?? []);
      await setCordons(
        client,
        this.subject.name,
        batch.flatMap(({ name, cordoned }) => (cordoned ? name : [])),
      );
      for (const action of actions) await this.#act(action, pass.owner);
      // Nothing was asked of the probes in a pass that could not look at them.
      this.#mayHaveLeftovers = !hasLooked || (await this.#pods.sweep()) || isActive(progress);
    }
    if (isActive(progress)) return progress.state === 'waiting' || progress.state === 'paused' ? WAITING_MS : BUSY_MS;
    if (this.#held) return WAITING_MS;
    this.#keeper.forget();
    this.#nodes.forget();
    return undefined;
  }

  /** While its resource is gone or unmanaged, nothing moves, and no node stays cordoned. */
  async suspend(): Promise<void> {
    this.#reports.clear();
    if (this.#mayHaveLeftovers) await setCordons(this.context.client, this.subject.name, []);
  }

  /** How long a last pass may delay the operator's stop. */
  get stopMs(): number {
    return this.#wasDeployed && isActive(this.#store.progress) ? LAST_PASS_MS : 0;
  }

  /** Asked when the operator stops. If it is being uninstalled in mid-rollout, one more pass withdraws the step. */
  async needsLastPass(): Promise<boolean> {
    this.#isUninstalled = this.stopMs > 0 && !(await this.#isDeployed());
    return this.#isUninstalled;
  }

  async #isDeployed(): Promise<boolean> {
    const { client, namespace } = this.context;
    const deployment = await client.get({ ...OPERATOR, namespace });
    return deployment !== undefined && !deployment.metadata.deletionTimestamp;
  }

  async #observe(
    { stage, steps, walk, boots, previous }: Progress,
    pass: PassState,
    applied: JsonObject,
    { daemonSets, namespaces }: NonNullable<Carried['deployed']>,
  ): Promise<Observation> {
    const checking = await this.#checking(pass);
    const { rules, resource, facts } = checking;
    const step = steps[0]!;
    const gates = stage === 'before' || stage === 'after' ? step[stage] : [];
    const objects = daemonSets.map(({ object }) => object);
    const live = stage === 'nodes' ? await DaemonSets.read(this.context.client, objects) : undefined;
    const pods = new Map<string, NodePod[]>();
    if (typeof live === 'object')
      for (const { name } of walk?.batch ?? []) pods.set(name, await this.#nodes.podsOn(name, live, namespaces));
    const held = daemonSets.find((each) => each.held);
    const sizeIn = (spec: JsonObject) =>
      suppliedBy(rules, resource, spec, { ...facts, nodes: undefined }, this.subject.sizeFact ?? '') as number;
    return {
      ...{ planner: this.#planner(pass, applied), annotations: this.#store.annotations, pods },
      ...{ traffic: this.traffic, listeningSince: this.#listeningSince },
      nodes: (this.#ranked = this.#nodes.ranked(facts)),
      closedGate: await this.#keeper.firstClosed(gates, { ...checking, boots }),
      boots: stage === 'before' && step.after.some((gate) => readsNodes(checking, gate)) ? bootsOf(facts) : undefined,
      daemonSets: {
        pods: digestOf(daemonSets.map(({ pods, held }) => [pods, held])),
        behind: typeof live === 'string' ? live : undefined,
        held: held && keyOf(held.object.metadata),
        areDown: daemonSets.some(({ isDown }) => isDown),
      },
      // A peer may have either config, so it answers with what both carry.
      sizes: once(() => {
        const [before, size] = [sizeIn(previous), sizeIn(applied)];
        return before && size ? { size, replySize: Math.min(before, size) } : {};
      }),
    };
  }

  #act(action: Action, owner: KubeObject): Promise<void> | void {
    if (action.kind !== 'warn') return this.#nodes[action.kind](action.pod);
    void this.context.events.warning(owner, action.reason, action.message);
  }

  async #write(progress: Progress | undefined, { owner, judgement }: PassState): Promise<void> {
    const before = this.#store.progress;
    if (progress) await this.#store.write(progress);
    if (progress) this.#reports.transition(before, progress, owner);
    this.#reports.progress(progress, this.#ranked, digestOf(judgement.merged));
  }

  async #checking({ rules, judgement }: PassState) {
    const facts = await this.#nodes.linuxFacts(judgement.known);
    return { rules, resource: judgement.target.resource, facts, pods: this.#pods };
  }

  #planner(pass: PassState, applied: JsonObject) {
    return plannerOf(pass, { applied, now: this.context.clock.now(), hasLastGood: this.#store.lastGood !== undefined });
  }
}
