import type { KubeClient } from './client.js';
import { groupOf, type KubeObject } from './objects.js';
import type { Cancel } from './time.js';
import { type CacheOptions, WatchCache, type WatchSpec } from './watch-cache.js';

interface Share {
  id: string;
  spec: WatchSpec<never, unknown>;
  cache: WatchCache<unknown>;
  users: number;
}

/** A transform for a watch that only has to say that something changed. */
export function versionOf(object: KubeObject): string {
  return object.metadata.resourceVersion!;
}

/** One cache for each distinct thing that is watched. Two specs are the same only if they share their transform. */
export class SharedCaches {
  readonly #shares = new Set<Share>();
  #definitions: WatchCache<string> | undefined;

  constructor(
    private readonly client: KubeClient,
    private readonly options: CacheOptions,
  ) {}

  /** The cache stops when its last user releases it. */
  acquire<T extends KubeObject = KubeObject, Kept = T>(
    spec: WatchSpec<T, Kept>,
  ): { cache: WatchCache<Kept>; release: Cancel } {
    const { apiVersion, kind, namespace, name, labelSelector, fieldSelector, keys, metadataOnly = false } = spec;
    const id = JSON.stringify([apiVersion, kind, namespace, name, labelSelector, fieldSelector, keys, metadataOnly]);
    const share =
      [...this.#shares].find((each) => each.id === id && each.spec.transform === spec.transform) ??
      this.#open(id, spec);
    share.users++;
    let released = false;
    const release = () => {
      if (released) return;
      released = true;
      if (--share.users > 0) return;
      share.cache.stop();
      this.#shares.delete(share);
    };
    return { cache: share.cache as WatchCache<Kept>, release };
  }

  stop(): void {
    for (const { cache } of this.#shares) cache.stop();
    this.#shares.clear();
    this.#definitions?.stop();
  }

  #open(id: string, spec: Share['spec']): Share {
    const share = { id, spec, cache: new WatchCache(this.client, spec, this.options), users: 0 };
    this.#shares.add(share);
    this.#definitions ??= this.#watchDefinitions();
    return share;
  }

  /** Wakes the caches that wait for a group when one of its CRDs changes. Without this they would poll each minute. */
  #watchDefinitions(): WatchCache<string> {
    const definitions = new WatchCache(
      this.client,
      {
        apiVersion: 'apiextensions.k8s.io/v1',
        kind: 'CustomResourceDefinition',
        metadataOnly: true,
        transform: versionOf,
      },
      this.options,
    );
    definitions.subscribe(({ key }) => {
      const group = key.slice(key.indexOf('.') + 1);
      for (const { spec, cache } of this.#shares) if (groupOf(spec.apiVersion) === group) cache.recheck();
    });
    return definitions;
  }
}
