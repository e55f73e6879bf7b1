/** Runs probes on nodes, each in a short-lived pod that answers in its termination message. */
import { createHash } from 'node:crypto';
import { evaluate } from '../../engine/evaluate.js';
import type { Rules } from '../../engine/rules.js';
import { hasCode } from '../../kube/errors.js';
import { type KubeObject, type OwnerReference, refOf } from '../../kube/objects.js';
import { renderDeploys } from '../../render/render-deploys.js';
import { isObject, type JsonObject } from '../../values/json.js';
import type { Context, PolicyRule } from '../runtime/controller.js';
import { type Pod, POD, troubleOf } from './pods.js';

export const PROBE_LABEL = 'netrule.io/probe';

const SHARED = [
  { apiVersion: 'v1', kind: 'Service' },
  { apiVersion: 'networking.k8s.io/v1', kind: 'NetworkPolicy' },
];

export const PROBE_RULES: PolicyRule[] = [
  { apiGroups: [''], resources: ['pods', 'services'], verbs: ['list', 'create', 'patch', 'delete'] },
  { apiGroups: ['networking.k8s.io'], resources: ['networkpolicies'], verbs: ['list', 'create', 'patch', 'delete'] },
];

export interface ProbeOrder {
  role: 'host' | 'echo' | 'traffic';
  node: string;
  /** Tells this run from earlier ones on the same node. */
  run: string;
  /** Asked for only when the pod is created. */
  args?: () => Promise<string[]>;
}

/** What a pod that has ended reported, or else why there is no report. */
export function answerOf(pod: Pod): { report?: JsonObject; trouble: string } {
  const { message = '', exitCode } = pod.status.containerStatuses?.[0]?.state?.terminated ?? {};
  if (exitCode === undefined) return { trouble: troubleOf(pod) };
  try {
    const report: unknown = JSON.parse(message);
    if (isObject(report)) return { report, trouble: '' };
  } catch {
    // It crashed, and the message is the end of its log.
  }
  return { trouble: `it exited with ${exitCode}` };
}

/** For one pass. Whatever the pass has not asked for is deleted by `sweep`. */
export class ProbePods {
  #pods?: Promise<Map<string, Pod>>;
  readonly #wanted = new Set<string>();
  #serviceAddresses?: string[];

  constructor(
    private readonly context: Context,
    private readonly rules: Rules,
    private readonly facts: JsonObject,
    private readonly owner: OwnerReference,
  ) {}

  /** Creates the pod unless it is there. */
  async run(order: ProbeOrder): Promise<Pod> {
    const name = this.#nameOf(order);
    this.#wanted.add(name);
    const pods = await this.#list();
    if (pods.has(name)) return pods.get(name)!;
    const [pod] = this.#render(order, await order.args?.()).filter(({ kind }) => kind === POD.kind);
    const created = await this.context.client.create(pod as Pod).catch((error: unknown) => {
      if (hasCode(error, 409)) return { ...pod, status: {} } as Pod;
      throw error;
    });
    return pods.set(name, created).get(name)!;
  }

  /** The addresses of the Service in front of the echo pods. */
  async service(): Promise<string[]> {
    const echo = { role: 'echo', node: 'any', run: '' } as const;
    for (const object of this.#serviceAddresses ? [] : this.#render(echo).filter(({ kind }) => kind !== POD.kind)) {
      const { spec } = await this.context.client.apply(object, { fieldManager: 'netrule', force: true });
      if (object.kind === 'Service') this.#serviceAddresses = (spec as { clusterIPs: string[] }).clusterIPs;
    }
    return this.#serviceAddresses ?? [];
  }

  /** Returns whether any pod is still wanted. */
  async sweep(): Promise<boolean> {
    const { client } = this.context;
    // With no grace, since the node may be down.
    for (const [name, pod] of await this.#list())
      if (!this.#wanted.has(name)) await client.delete(refOf(pod), { gracePeriodSeconds: 0 });
    if (this.#wanted.size > 0) return true;
    for (const kind of SHARED) for (const object of await this.#own(kind)) await client.delete(refOf(object));
    return false;
  }

  #list(): Promise<Map<string, Pod>> {
    return (this.#pods ??= this.#own<Pod>(POD).then((pods) => new Map(pods.map((pod) => [pod.metadata.name, pod]))));
  }

  async #own<T extends KubeObject>(kind: typeof POD): Promise<T[]> {
    const { client, namespace } = this.context;
    const objects = await client.list<T>({ ...kind, namespace, labelSelector: PROBE_LABEL });
    return objects.filter(({ metadata }) => metadata.ownerReferences?.some(({ uid }) => uid === this.owner.uid));
  }

  #nameOf({ role, node, run }: ProbeOrder): string {
    return `netrule-${role}-${createHash('sha256').update(`${node} ${run}`).digest('hex').slice(0, 12)}`;
  }

  #render(order: ProbeOrder, args: string[] = []): KubeObject[] {
    const { role, node } = order;
    const { namespace, env } = this.context;
    const spec = { namespace, name: this.#nameOf(order), node, role, args: ['probe-node', role, ...args] };
    const config = { apiVersion: 'netrule.io/v1', kind: 'NodeProbe', spec };
    const decision = evaluate(this.rules, { config, facts: { ...this.facts, nodes: undefined } });
    return renderDeploys(this.rules, decision, env).map(({ object }) => ({
      ...object,
      metadata: { ...object.metadata, ownerReferences: [this.owner] },
    }));
  }
}
