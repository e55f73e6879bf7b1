/** The admission policies and bindings that one installation has published. */
import isEqual from 'lodash/isEqual.js';
import { type Admission, type AdmissionObject, BINDING, POLICY, POLICY_LABEL } from '../../admission/policy.js';
import { type KubeObject, type OwnerReference, refOf } from '../../kube/objects.js';
import type { KubeClient } from '../../kube/client.js';
import type { WatchCache } from '../../kube/watch-cache.js';
import type { Context, PolicyRule } from '../runtime/controller.js';

const CLUSTER_ROLE = { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole' };

export const policyStoreRules = (installation: string): PolicyRule[] => [
  {
    apiGroups: ['admissionregistration.k8s.io'],
    resources: ['validatingadmissionpolicies', 'validatingadmissionpolicybindings'],
    verbs: ['get', 'list', 'watch', 'create', 'update', 'delete'],
  },
  {
    apiGroups: ['rbac.authorization.k8s.io'],
    resources: ['clusterroles'],
    resourceNames: [installation],
    verbs: ['get'],
  },
];

const contentOf = ({ metadata: { labels }, spec }: KubeObject | AdmissionObject) => ({
  mode: labels?.[POLICY_LABEL],
  spec,
});

const summaryOf = (object: KubeObject) => ({ ...contentOf(object), owners: object.metadata.ownerReferences });

export const publishedOf = (kind: typeof POLICY) => ({ ...kind, labelSelector: POLICY_LABEL, transform: summaryOf });

/** The ClusterRole owns what is published, so that none of it outlives an uninstall. Under OLM it has another name. */
export async function ownersOf(client: KubeClient, name: string): Promise<OwnerReference[]> {
  const role = await client.get({ ...CLUSTER_ROLE, name });
  return role ? [{ ...CLUSTER_ROLE, name, uid: role.metadata.uid! }] : [];
}

export class PolicyStore {
  readonly #caches: Map<string, WatchCache<ReturnType<typeof summaryOf>>>;
  #owners?: OwnerReference[];

  /** `name` is the installation's: that of its ClusterRole, and the start of each policy's name. */
  constructor(
    private readonly context: Context,
    private readonly name: string,
    key: string,
  ) {
    this.#caches = new Map([BINDING, POLICY].map((kind) => [kind.kind, context.watch(publishedOf(kind), key)]));
  }

  get served(): boolean {
    return [...this.#caches.values()].every(({ served }) => served);
  }

  async write({ policy, binding }: Admission): Promise<void> {
    for (const object of [policy, binding]) await this.#write(object);
  }

  /** Deletes this installation's policies, but for these. */
  async keepOnly(names: string[]): Promise<void> {
    for (const kind of [BINDING, POLICY]) {
      const own = this.#caches.get(kind.kind)!.keys();
      for (const name of own.filter((each) => each.startsWith(`${this.name}.`) && !names.includes(each)))
        await this.context.client.delete({ ...kind, name });
    }
  }

  async #write(wanted: AdmissionObject): Promise<void> {
    const { name, labels } = wanted.metadata;
    const cached = this.#caches.get(wanted.kind)!.get(name);
    // A policy that has gone may have gone with its owner.
    if (!cached) this.#owners = undefined;
    const ownerReferences = (this.#owners ??= await ownersOf(this.context.client, this.name));
    const isStored = (live: typeof cached) =>
      live && isEqual({ ...live, owners: live.owners ?? [] }, { ...contentOf(wanted), owners: ownerReferences });
    if (isStored(cached)) return;
    await this.context.client.update(
      refOf(wanted),
      (live) => {
        const metadata = { ...live?.metadata, name, labels: { ...live?.metadata.labels, ...labels }, ownerReferences };
        return isStored(live && summaryOf(live)) ? undefined : { ...wanted, metadata };
      },
      { fieldManager: 'netrule' },
    );
  }
}
