/** Measures hosts' MTUs, each in a short-lived pod that answers in its termination message. */
import { evaluate } from '../../engine/evaluate.js';
import type { Rules } from '../../engine/rules.js';
import { hasCode } from '../../kube/errors.js';
import { digestOf, type OwnerReference, refOf } from '../../kube/objects.js';
import { renderDeploys } from '../../render/render-deploys.js';
import type { JsonObject } from '../../values/json.js';
import type { Context, PolicyRule } from '../runtime/controller.js';
import { hasEnded, type Pod, POD, troubleOf } from './pods.js';

const PROBE_LABEL = 'netrule.io/probe';

export const PROBE_RULES: PolicyRule[] = [
  { apiGroups: [''], resources: ['pods'], verbs: ['list', 'create', 'delete'] },
];

interface Measurement {
  ended: boolean;
  mtu?: number;
  /** Why there is no MTU. */
  trouble: string;
}

function measurementIn(pod: Pod): Measurement {
  const { message = '', exitCode } = pod.status.containerStatuses?.[0]?.state?.terminated ?? {};
  const mtu = /^\{"mtu":(\d+)\}$/.exec(message)?.[1];
  if (mtu) return { ended: true, mtu: Number(mtu), trouble: '' };
  return {
    ended: hasEnded(pod),
    trouble: exitCode === undefined ? troubleOf(pod) : `its probe exited with ${exitCode}`,
  };
}

/** For one pass. Whatever the pass has not asked for is deleted by `sweep`. */
export class ProbePods {
  #pods?: Promise<Pod[]>;
  readonly #wanted = new Set<string>();

  constructor(
    private readonly context: Context,
    private readonly rules: Rules,
    private readonly facts: JsonObject,
    private readonly owner: OwnerReference,
  ) {}

  /** Creates the pod unless it is there. `run` tells this measurement from earlier ones of the same node. */
  async measure(node: string, run: number): Promise<Measurement> {
    const name = `netrule-host-${digestOf([node, run])}`;
    this.#wanted.add(name);
    const pod = (await this.#list()).find(({ metadata }) => metadata.name === name);
    if (pod) return measurementIn(pod);
    try {
      await this.context.client.create(this.#render(name, node));
    } catch (error) {
      // A quota or an admission policy forbids the pod.
      if (hasCode(error, 403)) return { ended: true, trouble: error.status.message ?? error.message };
      if (!hasCode(error, 409)) throw error;
    }
    return { ended: false, trouble: 'Pending' };
  }

  /** Returns whether any pod is still wanted. */
  async sweep(): Promise<boolean> {
    // With no grace, since the node may be down.
    for (const pod of await this.#list())
      if (!this.#wanted.has(pod.metadata.name)) await this.context.client.delete(refOf(pod), { gracePeriodSeconds: 0 });
    return this.#wanted.size > 0;
  }

  #list(): Promise<Pod[]> {
    const { client, namespace } = this.context;
    const isOurs = ({ metadata }: Pod) => metadata.ownerReferences?.some(({ uid }) => uid === this.owner.uid);
    return (this.#pods ??= client
      .list<Pod>({ ...POD, namespace, labelSelector: PROBE_LABEL })
      .then((pods) => pods.filter(isOurs)));
  }

  #render(name: string, node: string) {
    const { namespace, env } = this.context;
    const config = { apiVersion: 'netrule.io/v1', kind: 'NodeProbe', spec: { namespace, name, node } };
    const decision = evaluate(this.rules, { config, facts: { ...this.facts, nodes: undefined } });
    const { object } = renderDeploys(this.rules, decision, env)[0]!;
    return { ...object, metadata: { ...object.metadata, ownerReferences: [this.owner] } };
  }
}
