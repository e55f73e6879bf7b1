/** Sends real traffic from a batch's nodes to their peers, before the change and after it. */
import { MINUTE } from '../../kube/time.js';
import { isObject } from '../../values/json.js';
import type { NodeFact } from '../facts/nodes.js';
import { hasEnded, type Pod } from './pods.js';
import { answerOf, type ProbeOrder, type ProbePods } from './probe-pods.js';
import type { NodeProgress, Walk } from './progress.js';

/** Long enough to pull the image. */
const START_WITHIN_MS = 2 * MINUTE;

export type TrafficResult =
  | { kind: 'pending'; why: string }
  /** The node's kubelet has not even taken up the pod. */
  | { kind: 'silent' }
  /** By probe, why it failed. `*` is the pod itself. */
  | { kind: 'answered'; failed: Record<string, string> };

/** The largest packets that pods send, before the step and after it, if the rules say. */
export interface Sizes {
  before?: number;
  after?: number;
}

export class Traffic {
  #targets?: Promise<string[] | undefined>;

  constructor(
    private readonly pods: ProbePods,
    private readonly walk: Walk,
    private readonly nodes: Map<string, NodeFact>,
    private readonly sizes: Sizes,
    private readonly now: number,
  ) {}

  before(node: NodeProgress): Promise<TrafficResult> {
    return this.#probe(node, 'before');
  }

  after(node: NodeProgress): Promise<TrafficResult> {
    return this.#probe(node, 'after');
  }

  /** Keeps the echo pods running, and gives the flags that name them. Undefined while they are starting. */
  targets(): Promise<string[] | undefined> {
    return (this.#targets ??= this.#startEchoes());
  }

  async #startEchoes(): Promise<string[] | undefined> {
    const { peers, since } = this.walk;
    const orders = peers
      .filter((node) => this.nodes.get(node)?.ready)
      .map((node): ProbeOrder => ({ role: 'echo', node, run: String(since) }));
    const echoes: Pod[] = [];
    for (const order of orders) echoes.push(await this.pods.run(order));
    const running = echoes.filter(({ status }) => status.phase === 'Running' && status.podIPs);
    const isStarting = echoes.some((pod) => !running.includes(pod) && !hasEnded(pod));
    if (isStarting && this.now - since < START_WITHIN_MS) return undefined;
    return running.flatMap(({ spec, status }) => status.podIPs!.map(({ ip }) => `--peer=${spec.nodeName}=${ip}`));
  }

  async #probe(node: NodeProgress, when: keyof Sizes): Promise<TrafficResult> {
    const peers = await this.targets();
    if (!peers)
      return { kind: 'pending', why: `the pods that answer its probes are starting, on ${this.walk.peers.join(', ')}` };
    const { before, after } = this.sizes;
    const args = async () => [
      ...peers,
      ...(peers.length > 0 ? await this.pods.service() : []).map((address) => `--service=${address}`),
      // A peer may have either config, so it answers with what both carry.
      ...(before && after ? [`--size=${this.sizes[when]}`, `--reply-size=${Math.min(before, after)}`] : []),
    ];
    const pod = await this.pods.run({ role: 'traffic', node: node.name, run: `${this.walk.since} ${when}`, args });
    const { report, trouble } = answerOf(pod);
    if (isObject(report?.failed)) return { kind: 'answered', failed: report.failed as Record<string, string> };
    const age = this.now - Math.max(node.since, Date.parse(pod.metadata.creationTimestamp ?? '') || this.now);
    if (!hasEnded(pod) && age < START_WITHIN_MS)
      return { kind: 'pending', why: `its traffic is being probed, ${when} the change` };
    if (!hasEnded(pod) && !pod.status.startTime) return { kind: 'silent' };
    return { kind: 'answered', failed: { '*': `a new pod does not run (${trouble})` } };
  }
}
