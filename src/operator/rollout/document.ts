/** JSON that is kept, compressed, in a ConfigMap of its own. */
import type { KubeClient } from '../../kube/client.js';
import { CONFIG_MAP, type ConfigMap, keyOf, type OwnerReference, type Ref } from '../../kube/objects.js';
import { contentIn, packedContent } from '../runtime/packed.js';

export class StoredDocument<T> {
  private constructor(
    private readonly client: KubeClient,
    readonly ref: Ref,
    private live: ConfigMap | undefined,
    public content: T | undefined,
  ) {}

  /** Throws if it cannot be read, since it must not be taken for absent. */
  static async read<T>(client: KubeClient, namespace: string, name: string): Promise<StoredDocument<T>> {
    const ref = { ...CONFIG_MAP, namespace, name };
    const live = await client.get<ConfigMap>(ref);
    try {
      return new StoredDocument(client, ref, live, contentIn<T>(live));
    } catch (cause) {
      throw new Error(`ConfigMap ${keyOf(ref)} cannot be read. Delete it, so that netrule recreates it`, { cause });
    }
  }

  get annotations(): Record<string, string> {
    return this.live?.metadata.annotations ?? {};
  }

  /** It fails if anyone has written since it was read. `data` is for people who look with kubectl. */
  async write(content: T, owner: OwnerReference, data: Record<string, string> = {}): Promise<void> {
    const { live, ref } = this;
    const object = {
      ...CONFIG_MAP,
      metadata: { ...live?.metadata, namespace: ref.namespace, name: ref.name, ownerReferences: [owner] },
      ...packedContent(content, data),
    };
    const options = { fieldManager: 'netrule' };
    this.live = await (live ? this.client.replace(object, options) : this.client.create(object, options));
    this.content = content;
  }

  /** Null removes one. */
  async annotate(annotations: Record<string, string | null>): Promise<void> {
    const { namespace, name } = this.ref;
    if (!this.live) await this.client.create({ ...CONFIG_MAP, metadata: { namespace, name } });
    this.live = await this.client.patch<ConfigMap>(this.ref, { metadata: { annotations } });
  }
}
