/** Takes one node through a step: restart its DaemonSets' pods, prove its traffic, and drain it. This only computes. */
import { MINUTE, SECOND } from '../../kube/time.js';
import type { ProofRequest, Traffic } from '../traffic/traffic.js';
import type { DrainVerdict } from './drain.js';
import { describeFailures, unexcused } from './excuses.js';
import type { NodeProgress } from './progress.js';
import type { WalkNode } from './walk.js';

const READY_WITHIN_MS = 10 * MINUTE;
/** In a hurry, a node that is not ready gets this long to show that its kubelet still runs. */
const BACK_WITHIN_MS = MINUTE;
/** A new agent must start first. */
const PROOF_WITHIN_MS = { probe: 40 * SECOND, 'probe-new': 2 * MINUTE };
const MOST_CRASHES = 3;

/** What a rollout needs to know of a pod. */
export interface NodePod {
  namespace: string;
  name: string;
  uid: string;
  created: string;
  deleting: boolean;
  ready: boolean;
  /** Set if it belongs to a DaemonSet that the rollout restarts. */
  daemonSet?: { name: string; outdated: boolean; crashes: number; trouble: string };
  drain: DrainVerdict;
  /** Why the API server refused its last eviction. */
  refusal?: string;
}

/** Each is repeated on every pass until its effect is seen, so none is lost when the operator stops. */
export type Action = { kind: 'delete' | 'evict'; pod: NodePod } | { kind: 'warn'; reason: string; message: string };

export interface Change {
  now: number;
  /** When this process began to listen to the agents. Their silence counts from then at the earliest. */
  listeningSince: number;
  traffic: Pick<Traffic, 'prove'>;
  /** By node, why its agent does not report. */
  silence: (node: string) => string | undefined;
  /** `optional` goes on without a silent agent. With `none`, the walk is in a hurry. */
  proof: 'required' | 'optional' | 'none';
  excused?: string[];
  /** Whether traffic is failing somewhere. If so, no further disruptive action is started. */
  isHeld: boolean;
  /** Whether the step recreates pods. */
  drain: boolean;
  sizes: () => Pick<ProofRequest, 'size' | 'replySize'>;
  act: (action: Action) => void;
}

export type NodeOutcome =
  | { kind: 'busy'; node: NodeProgress; isSilent?: boolean }
  | { kind: 'done'; proved: boolean }
  /** It is down, and is left as it is. */
  | { kind: 'skipped' }
  | { kind: 'failed'; cause: string };

export class NodeChange {
  constructor(
    private readonly progress: NodeProgress,
    private readonly node: WalkNode,
    private readonly pods: NodePod[],
    private readonly change: Change,
  ) {}

  advance(): NodeOutcome {
    const { stage } = this.progress;
    if (stage === 'check') return this.#check();
    if (stage === 'restart') return this.#restart();
    return stage === 'drain' ? this.#drain() : this.#probe(stage);
  }

  #check(): NodeOutcome {
    const { proof, silence, drain, isHeld } = this.change;
    const outdated = this.pods.filter(({ daemonSet }) => daemonSet?.outdated);
    // In a hurry, a node that is not ready may be so because of the pods that are to be replaced.
    if (!this.node.ready && (proof !== 'none' || outdated.length === 0)) return { kind: 'skipped' };
    const silent = silence(this.node.name);
    const runsAny = this.pods.some(({ daemonSet }) => daemonSet);
    // A node whose pods were replaced before its turn is proved like any other.
    if (outdated.length === 0 && !this.progress.drain && (proof === 'none' || !runsAny))
      return { kind: 'done', proved: false };
    if (isHeld) return this.#waiting('it is not changed while traffic fails');
    // No agent can start on a node whose provider does not run, and the change may be what repairs it.
    if (silent && proof === 'required' && outdated.every(({ ready }) => ready))
      return { ...this.#waiting(`its traffic cannot be proved: ${silent}`, true), isSilent: true };
    const awaited = outdated.filter(({ ready }) => ready || proof === 'none').map(({ daemonSet }) => daemonSet!.name);
    const exposed = outdated.length === 0;
    return this.#next('restart', { awaited, exposed, cordoned: drain, drain: this.progress.drain ?? drain });
  }

  #restart(): NodeOutcome {
    const { now, proof, act, traffic } = this.change;
    const { name, since, awaited = [] } = this.progress;
    const outdated = this.pods.filter(({ daemonSet }) => daemonSet?.outdated);
    for (const pod of outdated) if (!pod.deleting) act({ kind: 'delete', pod });
    const podOf = (name: string) => this.pods.find(({ daemonSet }) => daemonSet?.name === name && !daemonSet.outdated);
    const late = outdated[0]?.daemonSet!.name ?? awaited.find((each) => !podOf(each)?.ready);
    if (late === undefined) {
      const cutoff = this.pods.reduce((latest, { created }) => (created > latest ? created : latest), '');
      if (proof !== 'none') return this.#next('probe', { cutoff });
      // Nobody waits for this proof. It replaces an agent that a faulty config may have set up.
      if (awaited.length > 0) traffic.prove({ id: `${since} back`, node: name, newPod: true });
      return this.#afterProof(false, cutoff);
    }
    if (proof === 'none' && !this.node.ready && now - since > BACK_WITHIN_MS) return { kind: 'skipped' };
    const { trouble, crashes = 0 } = podOf(late)?.daemonSet ?? {};
    const why = `the pod of DaemonSet ${late} is not ready${trouble ? ` (${trouble})` : ''}`;
    const isOverdue = crashes >= MOST_CRASHES || now - since > READY_WITHIN_MS;
    return isOverdue ? { kind: 'failed', cause: why } : this.#waiting(why);
  }

  #probe(stage: keyof typeof PROOF_WITHIN_MS): NodeOutcome {
    const { now, listeningSince, traffic, proof, excused, silence, sizes, isHeld } = this.change;
    const { name, since, awaited = [] } = this.progress;
    if (proof === 'none' || (proof === 'optional' && silence(name))) return this.#afterProof(false);
    const newPod = stage === 'probe-new';
    // A node whose provider was not running had no agent, and needs the time to start one.
    const withinMs = PROOF_WITHIN_MS[awaited.length > 0 ? stage : 'probe-new'];
    const result = traffic.prove({ id: `${since} ${stage}`, node: name, ...(newPod && { newPod, ...sizes() }) });
    if (result.state === 'pending')
      return now - Math.max(since, listeningSince) > withinMs
        ? { kind: 'failed', cause: `its traffic could not be proved after the change: ${result.why}` }
        : this.#waiting(`its traffic is being proved: ${result.why}`);
    const failures = unexcused(result.failures, excused);
    if (failures.length > 0) return { kind: 'failed', cause: describeFailures(failures) };
    if (isHeld) return this.#waiting('it waits while traffic fails');
    return newPod ? this.#afterProof(true) : this.#next('probe-new');
  }

  /**
   * The node is uncordoned before it is drained. Its new pods get the new config, so an evicted pod may as well come
   * back, and a replica that can run nowhere else never holds a disruption budget shut.
   */
  #afterProof(proved: boolean, cutoff = this.progress.cutoff): NodeOutcome {
    if (!this.progress.drain) return { kind: 'done', proved };
    return this.#next('drain', { cutoff, cordoned: undefined, exposed: true });
  }

  #drain(): NodeOutcome {
    const { act, isHeld, proof } = this.change;
    if (!this.node.ready) return proof === 'required' ? this.#waiting('it is not ready') : { kind: 'skipped' };
    const stale = this.pods.filter(({ created, drain }) => drain.kind !== 'ignore' && created <= this.progress.cutoff!);
    const movable = stale.filter(({ drain }) => drain.kind !== 'static');
    if (movable.length === 0) {
      const message = `on ${this.node.name}, these static pods keep their old network settings until you restart them`;
      if (stale.length > 0)
        act({ kind: 'warn', reason: 'StaticPodsKept', message: `${message}: ${stale.map(podKey).join(', ')}` });
      return { kind: 'done', proved: proof !== 'none' };
    }
    if (isHeld) return this.#waiting('it is not drained while traffic fails');
    const staying = movable.filter(({ deleting }) => !deleting);
    for (const pod of staying) if (pod.drain.kind === 'evict') act({ kind: 'evict', pod });
    const obstacles = staying.flatMap(({ drain, refusal }) => (drain.kind === 'wait' ? drain.why : refusal) ?? []);
    if (obstacles.length === 0) return this.#waiting(`pod ${podKey(movable[0]!)} has not gone yet`);
    return this.#waiting(obstacles.slice(0, 3).join(`\n${this.node.name}: `), true);
  }

  #next(stage: NodeProgress['stage'], more: Partial<NodeProgress> = {}): NodeOutcome {
    const node = { ...this.progress, stage, since: this.change.now, why: undefined, blocked: undefined, ...more };
    return { kind: 'busy', node };
  }

  #waiting(why: string, blocked = false): NodeOutcome & { kind: 'busy' } {
    return { kind: 'busy', node: { ...this.progress, why, blocked } };
  }
}

const podKey = ({ namespace, name }: NodePod) => `${namespace}/${name}`;
