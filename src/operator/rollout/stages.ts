/** Moves a rollout's present step on, through its gates and its nodes. This only computes, from what a pass has observed. */
import type { GateState } from '../../change/gates.js';
import { digestOf } from '../../kube/objects.js';
import { MINUTE, SECOND } from '../../kube/time.js';
import { listSome } from '../../report/summary.js';
import { formatDuration } from '../../values/duration.js';
import type { Traffic, TrafficState } from '../traffic/traffic.js';
import { describeFailures, excusesFor, isDown, unexcused } from './excuses.js';
import { type Action, type Change, NodeChange, type NodePod } from './node-change.js';
import { nextStep, type Planner, rollBack } from './plan.js';
import { CONFIRMED, newWalk, type NodeProgress, PAUSED, type Progress, type Walk } from './progress.js';
import { furthest, nodesAhead, nodesDone, takeNodes, type WalkNode } from './walk.js';

/** How long the rules may hold a DaemonSet back, as they do until its control plane has rolled out. */
const HELD_FOR_MS = 10 * MINUTE;
/** How many nodes are asked what fails before the change, and how long the slowest is waited for. */
const SAMPLED = 3;
const SAMPLE_WITHIN_MS = 20 * SECOND;
/** Traffic that fails for this long ends the rollout. It has recovered once it has passed for as long. */
const FAILING_FOR_MS = 8 * SECOND;
const SILENT_FOR_MS = 5 * MINUTE;
/** How long traffic is watched after the last node. */
const WATCH_MS = 20 * SECOND;

const GO_ON = 'To go on without proof, run netrule resume';

export interface Observation extends Pick<Change, 'listeningSince' | 'sizes'> {
  planner: Planner;
  /** The progress ConfigMap's. */
  annotations: Record<string, string>;
  /** The Linux nodes, by rank. */
  nodes: WalkNode[];
  traffic: Pick<Traffic, 'prove' | 'current'>;
  /** The first of the present stage's gates that is not open, and its place among them. */
  closedGate?: GateState & { index: number };
  /** The nodes' boot ids, if the step waits for a reboot. */
  boots?: string;
  daemonSets: {
    /** A digest of the pods that they want. */
    pods: string;
    /** One whose controller has not seen its spec, and one that the rules hold back. */
    behind?: string;
    held?: string;
    /** Whether most pods of one of them are unavailable. */
    areDown: boolean;
  };
  /** The pods on each node of the batch. */
  pods: Map<string, NodePod[]>;
}

/** The stage `apply` is the pipeline's. The actions are carried out once the progress is stored. */
export function advance(start: Progress, observed: Observation): { progress: Progress; actions: Action[] } {
  const stages = new Stages(observed);
  const progress = stages.advance(start);
  const isTurning = progress.failure !== start.failure;
  return { progress, actions: stages.actions.filter(({ kind }) => kind === 'warn' || !isTurning) };
}

class Stages {
  readonly actions: Action[] = [];
  readonly #now: number;
  readonly #traffic: TrafficState;

  constructor(private readonly observed: Observation) {
    this.#now = observed.planner.now;
    this.#traffic = observed.traffic.current();
  }

  advance(progress: Progress): Progress {
    const { stage, finished } = progress;
    if (stage === 'apply') return progress;
    if (stage === 'nodes') return this.#walk(this.#withConsent(progress));
    const waiting = this.#gates(progress);
    if (waiting) return waiting;
    if (stage === 'after') return nextStep(progress, this.observed.planner);
    return (
      this.#paused(progress) ?? (finished === 0 ? this.#sample(this.#withConsent(progress)) : this.#apply(progress))
    );
  }

  #apply(progress: Progress): Progress {
    const { boots } = this.observed;
    return this.#say({ ...progress, stage: 'apply', boots, asks: undefined }, 'running', 'applying it');
  }

  /** Undefined when all are open. */
  #gates(progress: Progress): Progress | undefined {
    const { planner, closedGate, annotations } = this.observed;
    const { owner, wanted, finished, failure, steps } = progress;
    if (!closedGate) return undefined;
    const { text, until, index } = closedGate;
    if (!until) {
      const stage = progress.stage as 'before' | 'after';
      const gates = steps[0]![stage];
      const asks = digestOf([owner, wanted, finished, stage, gates.length, progress.since]);
      if (annotations[CONFIRMED] !== asks)
        return this.#say({ ...progress, asks }, 'waiting', `waiting for ${text}; then run netrule resume`);
      const step = { ...steps[0]!, [stage]: gates.toSpliced(index, 1) };
      return { ...progress, steps: steps.with(0, step), since: this.#now, asks: undefined };
    }
    if (failure === undefined && progress.state !== 'paused' && this.#now - progress.since > until.withinMs)
      return rollBack(
        progress,
        planner,
        `it waited ${formatDuration(BigInt(until.withinMs) * 1_000_000n)} for ${text}`,
      );
    return this.#paused(progress) ?? this.#say(progress, 'waiting', `waiting for ${text}`);
  }

  /** Before anything is changed, it learns what fails already, and that the agents answer. */
  #sample(progress: Progress): Progress {
    const { nodes, traffic, daemonSets, listeningSince } = this.observed;
    const up = nodes.filter(({ ready }) => ready);
    const heard = up.filter(({ name }) => !this.#silence(name));
    if (isDown(this.#traffic) || (heard.length === 0 && daemonSets.areDown)) {
      this.#warn('RolloutUnproved', 'the network is down already, so the change goes ahead without proof');
      return this.#apply({ ...progress, unproved: 'down' });
    }
    if (heard.length === 0 && up.length > 0 && !progress.unproved) {
      const why = `nothing is changed, since traffic cannot be proved: on ${up[0]!.name}, ${this.#silence(up[0]!.name)}`;
      return this.#say({ ...progress, asks: consentTo(progress) }, 'waiting', `${why}. ${GO_ON}`);
    }
    const proofs = heard.slice(0, SAMPLED).map(({ name }) => traffic.prove({ id: `${progress.since}`, node: name }));
    const samples = proofs.flatMap((proof) => (proof.state === 'answered' ? [proof.failures] : []));
    const pending = proofs.find((proof) => proof.state === 'pending');
    const isLate = this.#now - Math.max(progress.since, listeningSince) > SAMPLE_WITHIN_MS;
    if (pending && !progress.unproved && !(isLate && samples.length > 0)) {
      const why = `traffic is being probed before the change: ${pending.why}`;
      if (!isLate) return this.#say({ ...progress, asks: undefined }, 'running', why);
      return this.#say({ ...progress, asks: consentTo(progress) }, 'waiting', `${why}. ${GO_ON}`);
    }
    const failing = [...this.#traffic.failures, ...samples.flat()];
    if (failing.length > 0)
      this.#warn('ProbesExcused', `this failed before the change, and so proves nothing: ${describeFailures(failing)}`);
    return this.#apply({ ...progress, excused: excusesFor(this.#traffic, samples) });
  }

  #withConsent(progress: Progress): Progress {
    const isGiven = progress.asks !== undefined && this.observed.annotations[CONFIRMED] === progress.asks;
    if (!isGiven || progress.asks !== consentTo(progress)) return progress;
    this.#warn('RolloutUnproved', 'as netrule resume asked, nodes whose agent is silent are changed without proof');
    return { ...progress, unproved: 'confirmed', asks: undefined };
  }

  #walk(progress: Progress): Progress {
    const { planner, daemonSets } = this.observed;
    const { failure, unproved, steps } = progress;
    const hurry = failure !== undefined || steps[0]!.undoes === true || unproved === 'down';
    const walk = this.#walkOf(progress, hurry);
    const failures = hurry ? [] : unexcused(this.#traffic.failures, progress.excused);
    if (failures.length > 0) walk.failing = { since: walk.failing?.since ?? this.#now, last: this.#now };
    else if (walk.failing && this.#now - walk.failing.last >= FAILING_FOR_MS) walk.failing = undefined;
    if (walk.failing && walk.failing.last - walk.failing.since >= FAILING_FOR_MS) {
      const named = new Set(failures.flatMap(({ node, peer }) => [node, peer]));
      const suspects = this.#changed(walk).filter((name) => named.has(name));
      return rollBack({ ...progress, walk }, planner, describeFailures(failures), suspects);
    }
    const awaited = daemonSets.behind ?? (this.#now - progress.since < HELD_FOR_MS ? daemonSets.held : undefined);
    if (awaited)
      return this.#say({ ...progress, walk }, 'running', `waiting for DaemonSet ${awaited} to take its new spec`);

    const proof = hurry ? 'none' : unproved ? 'optional' : 'required';
    const moved = this.#moveBatch(progress, walk, proof);
    if ('cause' in moved) return rollBack({ ...progress, walk }, planner, moved.cause);
    const lost = proof === 'required' ? this.#lost(moved.walk) : undefined;
    const next = { ...moved.walk, silentSince: lost ? (walk.silentSince ?? this.#now) : undefined };
    if (lost && this.#now - Math.max(next.silentSince!, this.observed.listeningSince) > SILENT_FOR_MS)
      return rollBack({ ...progress, walk: next }, planner, lost);
    const asks = lost || moved.isSilent ? consentTo(progress) : undefined;
    const holds = lost ?? (next.failing && 'traffic is failing, or has only just recovered');
    if (holds) return this.#sayWalk({ ...progress, asks }, { ...next, endedAt: undefined }, holds);
    return this.#goOn({ ...progress, asks }, next, hurry);
  }

  /** A copy of the stored walk, or a new one if a pack or an image has changed under it. */
  #walkOf({ walk = newWalk() }: Progress, hurry: boolean): Walk {
    const { pods } = this.observed.daemonSets;
    if ((walk.pods ?? pods) === pods) return { ...walk, pods };
    return { ...newWalk(furthest(walk)), pods, failing: hurry ? undefined : walk.failing };
  }

  #moveBatch(
    { steps: [step], excused }: Progress,
    walk: Walk,
    proof: Change['proof'],
  ): { walk: Walk; isSilent: boolean } | { cause: string } {
    const { nodes, pods, traffic, listeningSince, sizes } = this.observed;
    const change: Change = {
      now: this.#now,
      listeningSince,
      traffic,
      proof,
      excused,
      sizes,
      drain: step!.drain,
      silence: (node) => this.#silence(node),
      isHeld: walk.failing !== undefined,
      act: (action) => void this.actions.push(action),
    };
    const next = { ...walk, batch: [] as NodeProgress[], skipped: [...walk.skipped], unheard: [...walk.unheard] };
    let isSilent = false;
    for (const each of walk.batch) {
      const { name } = each;
      const node = nodes.find((other) => other.name === name);
      // A node that has left the cluster needs nothing more.
      const outcome = node && new NodeChange(each, node, pods.get(name) ?? [], change).advance();
      if (outcome?.kind === 'busy') {
        next.batch.push(outcome.node);
        isSilent ||= outcome.isSilent === true;
      } else if (outcome?.kind === 'skipped') next.skipped.push(name);
      else if (outcome?.kind === 'failed') {
        if (proof !== 'none') return { cause: `on ${name}, ${outcome.cause}` };
        this.#warn('NodeNotRestored', `on ${name}, ${outcome.cause}`);
      } else if (outcome?.proved) next.proved++;
      else if (outcome && proof !== 'none' && this.#silence(name)) next.unheard.push(name);
    }
    return { walk: next, isSilent };
  }

  /** Takes more nodes. After the last, it watches the traffic for a while. */
  #goOn(progress: Progress, walk: Walk, hurry: boolean): Progress {
    const { nodes } = this.observed;
    const { drain, undoes } = progress.steps[0]!;
    if (nodesAhead(walk, nodes).length > 0) {
      const paused = this.#paused({ ...progress, walk });
      if (paused) return walk.batch.length > 0 ? this.#sayWalk(progress, walk) : paused;
      const drains = ({ rank }: WalkNode) => drain && (!undoes || rank <= walk.reached);
      const taken = takeNodes(walk, nodes, { now: this.#now, hurry, drains });
      return this.#sayWalk(progress, { ...taken, endedAt: undefined });
    }
    if (walk.batch.length > 0) return this.#sayWalk(progress, walk);
    const { endedAt = this.#now } = walk;
    const isWatched = !hurry && progress.steps.length === 1 && walk.proved > 0;
    if (isWatched && this.#now - Math.max(endedAt, this.observed.listeningSince) < WATCH_MS)
      return this.#sayWalk(progress, { ...walk, endedAt }, 'watching the traffic before it ends');
    if (walk.skipped.length > 0)
      this.#warn(
        'NodesSkipped',
        `these nodes were down, and take the change when they are back:\n${listSome(walk.skipped)}`,
      );
    return { ...progress, stage: 'after', since: this.#now, walk: undefined, asks: undefined };
  }

  /** The nodes that have the step's config, and are not being proved. */
  #changed(walk: Walk): string[] {
    const others = new Set([
      ...walk.skipped,
      ...walk.batch.flatMap(({ name, stage }) => (stage === 'drain' ? [] : name)),
    ]);
    return this.observed.nodes.flatMap(({ name, rank }) => (rank <= walk.cursor && !others.has(name) ? [name] : []));
  }

  /** Describes a changed node that is down or silent. The change may have caused that. */
  #lost(walk: Walk): string | undefined {
    const { down, silent } = this.#traffic;
    const notReady = this.observed.nodes.flatMap(({ name, ready }) => (ready ? [] : [name]));
    const quiet = new Set([...notReady, ...down, ...silent.map(({ node }) => node)]);
    const name = quiet.size > 0 && this.#changed(walk).find((each) => quiet.has(each) && !walk.unheard.includes(each));
    return name ? `${name} has the change, and ${this.#silence(name) ?? 'is not ready'}` : undefined;
  }

  #silence(name: string): string | undefined {
    const { state, silent, down } = this.#traffic;
    const why = silent.find(({ node }) => node === name)?.why;
    if (why || state !== 'unchecked') return why ?? (down.includes(name) ? 'its kubelet does not answer' : undefined);
    return 'the traffic agent is not deployed, as with disableNetworkDiagnostics';
  }

  /** A pause holds between nodes, so that it leaves none cordoned, and never on the way back. */
  #paused(progress: Progress): Progress | undefined {
    if (!this.observed.annotations[PAUSED] || progress.failure !== undefined) return undefined;
    return this.#say(progress, 'paused', 'paused; netrule resume goes on');
  }

  #sayWalk(progress: Progress, walk: Walk, note?: string): Progress {
    const { nodes } = this.observed;
    const lines = walk.batch.flatMap(({ name, why }) => (why ? [`${name}: ${why}`] : []));
    const count = `${nodesDone(walk, nodes)} of ${nodes.length} nodes are done`;
    const detail = [count, listSome(lines), note, progress.asks && GO_ON].filter(Boolean).join('\n');
    const isWaiting = progress.asks !== undefined || walk.batch.some(({ blocked }) => blocked);
    return this.#say({ ...progress, walk }, isWaiting ? 'waiting' : 'running', detail);
  }

  #say(progress: Progress, state: Progress['state'], detail: string): Progress {
    const { steps, finished, failure } = progress;
    const message = `step ${finished + 1} of ${finished + steps.length}, ${steps[0]!.title}: ${detail}`;
    // Time that is spent paused counts against no deadline.
    const since = progress.state === 'paused' && state !== 'paused' ? this.#now : progress.since;
    return { ...progress, state: failure === undefined ? state : 'rolling_back', message, since };
  }

  #warn(reason: string, message: string): void {
    this.actions.push({ kind: 'warn', reason, message });
  }
}

const consentTo = ({ owner, wanted, since }: Progress) => digestOf(['unproved', owner, wanted, since]);
