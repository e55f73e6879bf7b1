/** Takes one node through a step: probe, restart its DaemonSets' pods, drain, and probe again. Each stage may be repeated. */
import { hasCode, messageOf } from '../../kube/errors.js';
import { keyOf, refOf } from '../../kube/objects.js';
import { MINUTE } from '../../kube/time.js';
import type { NodeFact } from '../facts/nodes.js';
import type { Context, PolicyRule } from '../runtime/controller.js';
import { cordon } from './cordons.js';
import type { DaemonSets } from './daemon-sets.js';
import { containersIn, controllerOf, hasEnded, isReady, type Pod, POD, troubleOf } from './pods.js';
import { PROBE_LABEL } from './probe-pods.js';
import type { NodeProgress } from './progress.js';
import type { Traffic } from './traffic.js';

const READY_WITHIN_MS = 10 * MINUTE;
const MOST_CRASHES = 3;

export const NODE_CHANGE_RULES: PolicyRule[] = [
  { apiGroups: [''], resources: ['pods'], verbs: ['list', 'delete'] },
  { apiGroups: [''], resources: ['pods/eviction'], verbs: ['create'] },
];

export interface Change {
  context: Context;
  /** Whose cordons these are. */
  by: string;
  daemonSets: DaemonSets;
  /** Whether the step recreates pods, and whether it does so even where no DaemonSet has changed. */
  drain: boolean;
  isOwed: (node: string) => boolean;
  /** Undefined on the way back, where a failure could only make things worse. */
  traffic?: Traffic;
}

/** A node that is `skipped` is down, and is left as it is. */
export type NodeOutcome = NodeProgress & { failure?: string; skipped?: boolean };

export class NodeChange {
  constructor(
    private readonly node: NodeProgress,
    private readonly fact: NodeFact | undefined,
    private readonly change: Change,
  ) {}

  async advance(): Promise<NodeOutcome> {
    const { stage } = this.node;
    if (stage === 'done') return this.node;
    // Once it has been touched, a node that is not ready may be our doing.
    const mayBeOurs = stage !== 'baseline' && this.change.traffic !== undefined;
    if (!this.fact || (!this.fact.ready && !mayBeOurs && stage !== 'restart')) return this.#skip();
    return {
      baseline: () => this.#baseline(),
      restart: () => this.#restart(),
      drain: () => this.#drain(),
      probe: () => this.#probe(),
    }[stage]();
  }

  async #baseline(): Promise<NodeOutcome> {
    const { daemonSets, traffic, isOwed } = this.change;
    const result = await traffic?.before(this.node);
    if (result?.kind === 'pending') return this.#waiting(result.why);
    if (result?.kind === 'silent') return this.#skip();
    const outdated = (await this.#pods()).filter((pod) => daemonSets.isOutdated(pod));
    if (outdated.length === 0 && !isOwed(this.node.name)) return this.#next('done');
    // On the way back, a pod that is not ready is what there is to repair.
    const awaited = outdated.filter((pod) => !traffic || isReady(pod)).map((pod) => daemonSets.of(pod)!);
    return this.#next('restart', { awaited, excused: result && Object.keys(result.failed) });
  }

  async #restart(): Promise<NodeOutcome> {
    const { context, daemonSets, drain, by, traffic } = this.change;
    if (drain && !this.fact!.unschedulable) await cordon(context.client, this.node.name, by);
    const pods = await this.#pods();
    for (const pod of pods.filter((each) => daemonSets.isOutdated(each) && !each.metadata.deletionTimestamp))
      await context.client.delete(refOf(pod), { uid: pod.metadata.uid });
    const current = (name: string) => pods.find((pod) => daemonSets.of(pod) === name && !daemonSets.isOutdated(pod));
    const late = this.node.awaited!.find((name) => !current(name) || !isReady(current(name)!));
    if (late === undefined) {
      const cutoff = pods
        .map(({ metadata }) => metadata.creationTimestamp!)
        .sort()
        .at(-1);
      return drain ? this.#next('drain', { cutoff }) : this.#next(traffic ? 'probe' : 'done');
    }
    const pod = current(late);
    const why = `the pod of DaemonSet ${late} is not ready${pod ? ` (${troubleOf(pod)})` : ''}`;
    const crashes = pod && containersIn(pod).some(({ restartCount }) => restartCount >= MOST_CRASHES);
    const isOverdue = crashes || context.clock.now() - this.node.since > READY_WITHIN_MS;
    return isOverdue ? { ...this.#waiting(why), failure: why } : this.#waiting(why);
  }

  async #drain(): Promise<NodeOutcome> {
    const { context, by, traffic } = this.change;
    if (!this.fact!.ready) return this.#skip();
    if (!this.fact!.unschedulable) await cordon(context.client, this.node.name, by);
    const stale = (await this.#pods()).filter(
      (pod) =>
        !pod.spec.hostNetwork &&
        !hasEnded(pod) &&
        pod.metadata.creationTimestamp! <= this.node.cutoff! &&
        pod.metadata.labels?.[PROBE_LABEL] === undefined &&
        // A static pod cannot be evicted.
        controllerOf(pod)?.kind !== 'Node',
    );
    if (stale.length === 0) return this.#next(traffic ? 'probe' : 'done');
    const obstacles = [];
    for (const pod of stale.filter(({ metadata }) => !metadata.deletionTimestamp))
      obstacles.push(await this.#evict(pod));
    const obstacle = obstacles.find(Boolean);
    return this.#waiting(obstacle ?? `pod ${keyOf(stale[0]!.metadata)} has not gone yet`, obstacle !== undefined);
  }

  /** Returns why it could not. */
  async #evict(pod: Pod): Promise<string | undefined> {
    const { namespace, name, uid } = pod.metadata;
    if (!controllerOf(pod)) return `nothing would recreate pod ${keyOf(pod.metadata)}, so it is left for you to delete`;
    const eviction = {
      apiVersion: 'policy/v1',
      kind: 'Eviction',
      metadata: { namespace, name },
      deleteOptions: { preconditions: { uid } },
    };
    try {
      await this.change.context.client.with({ attempts: 1 }).post(refOf(pod), 'eviction', eviction);
    } catch (error) {
      if (hasCode(error, 429)) return `a disruption budget blocks the eviction of pod ${keyOf(pod.metadata)}`;
      if (hasCode(error, 400, 403, 500)) return `pod ${keyOf(pod.metadata)} cannot be evicted: ${messageOf(error)}`;
      if (!hasCode(error, 404, 409)) throw error;
    }
    return undefined;
  }

  async #probe(): Promise<NodeOutcome> {
    const { excused = [] } = this.node;
    const result = excused.includes('*') ? undefined : await this.change.traffic?.after(this.node);
    if (result?.kind === 'pending') return this.#waiting(result.why);
    const failed =
      result?.kind === 'silent' ? { '*': 'the node has not started its probe pod' } : (result?.failed ?? {});
    const causes = Object.entries(failed).flatMap(([probe, cause]) =>
      excused.includes(probe) ? [] : [probe === '*' ? cause : `the probe "${probe}" failed: ${cause}`],
    );
    const more = causes.length > 1 ? `, and ${causes.length - 1} more` : '';
    return causes.length > 0 ? { ...this.node, failure: `${causes[0]}${more}` } : this.#next('done', { excused });
  }

  #pods(): Promise<Pod[]> {
    return this.change.context.client.list<Pod>({ ...POD, fieldSelector: `spec.nodeName=${this.node.name}` });
  }

  #next(stage: NodeProgress['stage'], more: Partial<NodeProgress> = {}): NodeOutcome {
    const { name, excused } = this.node;
    return { name, excused, stage, since: this.change.context.clock.now(), ...more };
  }

  #waiting(why: string, blocked = false): NodeOutcome {
    return { ...this.node, why, blocked };
  }

  #skip(): NodeOutcome {
    return { ...this.#next('done'), skipped: true };
  }
}
