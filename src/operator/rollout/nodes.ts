/** Reads the nodes and their pods for a rollout, and does to them what it has decided. */
import sortBy from 'lodash/sortBy.js';
import { hasCode, messageOf } from '../../kube/errors.js';
import { keyOf, type KubeObject } from '../../kube/objects.js';
import type { WatchCache } from '../../kube/watch-cache.js';
import type { JsonObject } from '../../values/json.js';
import { nodesIn } from '../facts/nodes.js';
import type { Context, PolicyRule } from '../runtime/controller.js';
import type { DaemonSets } from './daemon-sets.js';
import { disruptionMarkIn, drainVerdict } from './drain.js';
import type { NodePod } from './node-change.js';
import { isReady, type Pod, POD } from './pods.js';
import { rankOf, type WalkNode } from './walk.js';

export const NODE_RULES: PolicyRule[] = [
  { apiGroups: [''], resources: ['pods'], verbs: ['list', 'delete'] },
  { apiGroups: [''], resources: ['pods/eviction'], verbs: ['create'] },
];

const labelsOf = ({ metadata: { labels = {}, annotations } }: KubeObject) => ({
  zone: labels['topology.kubernetes.io/zone'] ?? '',
  controlPlane: ['control-plane', 'master'].some((role) => `node-role.kubernetes.io/${role}` in labels),
  isWindows: labels['kubernetes.io/os'] === 'windows',
  mark: disruptionMarkIn(annotations),
});

export class Nodes {
  /** Open only while a rollout or a gate needs it. */
  #labels?: WatchCache<ReturnType<typeof labelsOf>>;
  /** By pod uid, why its last eviction was refused. */
  readonly #refusals = new Map<string, string>();

  constructor(private readonly context: Context) {}

  /** The facts without the Windows nodes, where neither a provider's pods nor a probe can run. */
  async linuxFacts(facts: JsonObject): Promise<JsonObject> {
    this.#labels ??= this.context.watch({ apiVersion: 'v1', kind: 'Node', metadataOnly: true, transform: labelsOf });
    await this.#labels.synced;
    return { ...facts, nodes: nodesIn(facts).filter(({ name }) => this.#labels!.get(name)?.isWindows === false) };
  }

  /** Takes what `linuxFacts` has returned. */
  ranked(facts: JsonObject): WalkNode[] {
    const nodes = nodesIn(facts).map(({ name, ready }) => {
      const { zone = '', controlPlane = false } = this.#labels?.get(name) ?? {};
      return { name, ready, zone, controlPlane, rank: rankOf({ name, zone, controlPlane }) };
    });
    return sortBy(nodes, 'rank');
  }

  forget(): void {
    if (this.#labels) this.context.unwatch(this.#labels);
    this.#labels = undefined;
    this.#refusals.clear();
  }

  /** `operands` are the namespaces that netrule deploys. */
  async podsOn(node: string, daemonSets: DaemonSets, operands: string[]): Promise<NodePod[]> {
    const pods = await this.context.client.list<Pod>({ ...POD, fieldSelector: `spec.nodeName=${node}` });
    return pods.map((pod) => {
      const { namespace = '', name, uid = '', creationTimestamp: created = '', deletionTimestamp } = pod.metadata;
      return {
        ...{ namespace, name, uid, created, deleting: deletionTimestamp !== undefined, ready: isReady(pod) },
        daemonSet: daemonSets.stateOf(pod),
        drain: drainVerdict(pod, operands.includes(namespace), this.#labels?.get(node)?.mark),
        refusal: this.#refusals.get(uid),
      };
    });
  }

  async delete({ namespace, name, uid }: NodePod): Promise<void> {
    await this.context.client.delete({ ...POD, namespace, name }, { uid });
  }

  async evict({ namespace, name, uid }: NodePod): Promise<void> {
    const metadata = { namespace, name };
    const eviction = { apiVersion: 'policy/v1', kind: 'Eviction', metadata, deleteOptions: { preconditions: { uid } } };
    try {
      await this.context.client.with({ attempts: 1 }).post({ ...POD, ...metadata }, 'eviction', eviction);
      this.#refusals.delete(uid);
    } catch (error) {
      if (hasCode(error, 404, 409)) return;
      if (!hasCode(error, 400, 403, 429, 500)) throw error;
      // An API server that is too busy answers 429 too, as can a webhook.
      const budget = error.status.details?.causes?.find(({ reason }) => reason === 'DisruptionBudget');
      const why = budget ? 'a disruption budget blocks the eviction of pod' : 'the API server refuses to evict pod';
      this.#refusals.set(
        uid,
        `${why} ${keyOf(metadata)}: ${budget?.message ?? error.status.message ?? messageOf(error)}`,
      );
    }
  }
}
