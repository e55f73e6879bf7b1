/** Moves a rollout's present step on, through its gates and its nodes. */
import type { Gate } from '../../change/gates.js';
import { suppliedBy } from '../../change/staging.js';
import { keyOf, type KubeObject } from '../../kube/objects.js';
import { MINUTE } from '../../kube/time.js';
import { listSome } from '../../report/summary.js';
import { formatDuration } from '../../values/duration.js';
import type { JsonObject } from '../../values/json.js';
import { type NodeFact, nodesIn } from '../facts/nodes.js';
import type { Context } from '../runtime/controller.js';
import { digestOf, nextStep, rollBack, type Standing } from './course.js';
import { DaemonSets } from './daemon-sets.js';
import { bootsOf, type GateKeeper, readsNodes } from './gate-keeper.js';
import type { NodeOutcome } from './node-change.js';
import type { ProbePods } from './probe-pods.js';
import { CONFIRMED, PAUSED, type Progress, type Walk } from './progress.js';
import { type Sizes, Traffic } from './traffic.js';
import { advanceBatch, newWalk, nextBatch, nodesDone } from './walk.js';

/** How long the rules may hold a DaemonSet back, as they do until its control plane has rolled out. */
const HELD_FOR_MS = 10 * MINUTE;

export interface Surroundings {
  context: Context;
  /** The controller's name. */
  by: string;
  standing: Standing;
  /** The progress ConfigMap's. */
  annotations: Record<string, string>;
  keeper: GateKeeper;
  pods: ProbePods;
  /** As they were applied in this pass. */
  daemonSets: { object: KubeObject; held: boolean }[];
  /** The fact that holds the largest packet that pods send. */
  sizeFact?: string;
  warn: (reason: string, message: string) => void;
}

/** For one pass. */
export class Stages {
  readonly #nodes: NodeFact[];
  #daemonSets?: Promise<DaemonSets | string>;
  #sizes?: Sizes;

  constructor(private readonly around: Surroundings) {
    this.#nodes = nodesIn(around.standing.facts);
  }

  /** The stage `apply` is the pipeline's. */
  async advance(progress: Progress): Promise<Progress> {
    const {
      stage,
      steps: [step],
    } = progress;
    const { standing } = this.around;
    if (stage === 'apply' || !step) return progress;
    if (stage === 'nodes') return this.#walk(progress, progress.walk ?? newWalk(standing.now));
    const waiting = await this.#gates(progress, step[stage]);
    if (waiting) return waiting;
    if (stage === 'after') return nextStep(progress, standing);
    const boots = step.after.some((gate) => readsNodes(standing, gate)) ? bootsOf(standing.facts) : undefined;
    return (
      this.#paused(progress) ??
      this.#say({ ...progress, stage: 'apply', boots, asks: undefined }, 'running', 'applying it')
    );
  }

  /** Undefined when all are open. */
  async #gates(progress: Progress, gates: Gate[]): Promise<Progress | undefined> {
    const { standing, keeper, pods, annotations } = this.around;
    const { owner, wanted, finished, stage, boots, failure } = progress;
    const closed = await keeper.firstClosed(gates, { ...standing, pods, boots });
    if (!closed) return undefined;
    const { text, until, index } = closed;
    if (!until) {
      const asks = digestOf([owner, wanted, finished, stage, gates.length, progress.since]);
      if (annotations[CONFIRMED] !== asks)
        return this.#say({ ...progress, asks }, 'waiting', `waiting for ${text}; then run netrule resume`);
      const steps = progress.steps.with(0, { ...progress.steps[0]!, [stage]: gates.toSpliced(index, 1) });
      return { ...progress, steps, since: standing.now, asks: undefined };
    }
    if (failure === undefined && progress.state !== 'paused' && standing.now - progress.since > until.withinMs)
      return rollBack(
        progress,
        standing,
        `it waited ${formatDuration(BigInt(until.withinMs) * 1_000_000n)} for ${text}`,
      );
    return this.#paused(progress) ?? this.#say(progress, 'waiting', `waiting for ${text}`);
  }

  async #walk(progress: Progress, walk: Walk): Promise<Progress> {
    const { context, standing, by, warn } = this.around;
    const { drain, undoes } = progress.steps[0]!;
    const daemonSets = await this.#readDaemonSets(progress);
    if (typeof daemonSets === 'string')
      return this.#say(progress, 'running', `waiting for DaemonSet ${daemonSets} to take its new spec`);
    if (walk.last === undefined) {
      const next = nextBatch(walk, this.#nodes, standing.now);
      if (next) return this.#paused({ ...progress, walk }) ?? this.#sayWalk(progress, next);
      if (walk.skipped.length > 0)
        warn(
          'NodesSkipped',
          `these nodes were down, and take the change when they are back: ${walk.skipped.join(', ')}`,
        );
      return { ...progress, stage: 'after', since: standing.now, walk: undefined };
    }
    const byName = new Map(this.#nodes.map((node) => [node.name, node]));
    const isProved = progress.failure === undefined && !undoes;
    const traffic = isProved
      ? new Traffic(this.around.pods, walk, byName, this.#sizesOf(progress), standing.now)
      : undefined;
    const isOwed = (node: string) => drain && (walk.reached === undefined || node <= walk.reached);
    const { walk: moved, outcomes } = await advanceBatch(walk, byName, {
      context,
      by,
      daemonSets,
      drain,
      isOwed,
      traffic,
    });
    for (const { name, stage, excused = [] } of outcomes)
      if (stage === 'restart' && excused.length > 0)
        warn(
          'ProbesExcused',
          `on ${name}, these probes failed before the change, and so prove nothing: ${excused.join('; ')}`,
        );
    const failed = outcomes.find(({ failure }) => failure);
    return failed ? this.#fail({ ...progress, walk: moved }, failed) : this.#sayWalk(progress, moved);
  }

  #fail(progress: Progress, { name, failure }: NodeOutcome): Progress {
    const cause = `on ${name}, ${failure}`;
    if (progress.failure === undefined && !progress.steps[0]!.undoes)
      return rollBack(progress, this.around.standing, cause);
    // One node that does not recover must not keep the others from going back.
    this.around.warn('NodeNotRestored', cause);
    const batch = progress.walk!.batch.map((node) =>
      node.name === name ? { name, stage: 'done' as const, since: node.since } : node,
    );
    return this.#sayWalk(progress, { ...progress.walk!, batch });
  }

  #readDaemonSets({ since }: Progress): Promise<DaemonSets | string> | string {
    const { context, daemonSets, standing } = this.around;
    const held = standing.now - since < HELD_FOR_MS && daemonSets.find((each) => each.held);
    if (held) return keyOf(held.object.metadata);
    return (this.#daemonSets ??= DaemonSets.read(
      context.client,
      daemonSets.map(({ object }) => object),
    ));
  }

  #sizesOf({ previous }: Progress): Sizes {
    const {
      sizeFact = '',
      standing: { rules, resource, facts, applied },
    } = this.around;
    const sizeIn = (spec: JsonObject) =>
      suppliedBy(rules, resource, spec, { ...facts, nodes: undefined }, sizeFact) as number | undefined;
    return (this.#sizes ??= { before: sizeIn(previous), after: sizeIn(applied) });
  }

  /** A pause holds between batches, so that it leaves no node cordoned, and never on the way back. */
  #paused(progress: Progress): Progress | undefined {
    if (!this.around.annotations[PAUSED] || progress.failure !== undefined) return undefined;
    return this.#say(progress, 'paused', 'paused; netrule resume goes on');
  }

  #sayWalk(progress: Progress, walk: Walk): Progress {
    const lines = walk.batch.flatMap(({ name, why }) => (why ? [`${name}: ${why}`] : []));
    const detail = [`${nodesDone(walk, this.#nodes)} of ${this.#nodes.length} nodes are done`, listSome(lines)]
      .filter(Boolean)
      .join('\n');
    return this.#say({ ...progress, walk }, walk.batch.some(({ blocked }) => blocked) ? 'waiting' : 'running', detail);
  }

  #say(progress: Progress, state: Progress['state'], detail: string): Progress {
    const { steps, finished, failure } = progress;
    const message = `step ${finished + 1} of ${finished + steps.length}, ${steps[0]!.title}: ${detail}`;
    // Time that is spent paused counts against no deadline.
    const since = progress.state === 'paused' && state !== 'paused' ? this.around.standing.now : progress.since;
    return { ...progress, state: failure === undefined ? state : 'rolling_back', message, since };
  }
}
