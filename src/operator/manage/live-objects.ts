/** The objects that netrule has applied, as they are now: one labelled watch for each kind in use. */
import { matches } from '../../kube/applier.js';
import { keyOf, type Kind, type KubeObject } from '../../kube/objects.js';
import { Alarm, SECOND } from '../../kube/time.js';
import type { WatchCache } from '../../kube/watch-cache.js';
import { identify } from '../../render/manifest.js';
import type { Context } from '../runtime/controller.js';
import { MANAGED_LABEL } from './manifests.js';
import { OUR_MANAGERS } from './profiles.js';

/** The longest wait for a watch. After it, the worst that happens is a write that was not needed. */
const PATIENCE_MS = SECOND;

function withoutNoise(object: KubeObject): KubeObject {
  const { metadata } = object;
  metadata.managedFields = metadata.managedFields?.filter(
    ({ manager = '', subresource }) => !subresource && !OUR_MANAGERS.includes(manager),
  );
  object.status = undefined;
  return object;
}

const kindKey = ({ apiVersion, kind }: Kind) => `${apiVersion} ${kind}`;
const revisionOf = (object: KubeObject | undefined) => Number(object?.metadata.resourceVersion ?? 0);

export class LiveObjects {
  readonly #caches = new Map<string, WatchCache>();
  /** Pairs that are known to agree, although `matches` may not see it, as when the server respells a quantity. */
  readonly #agreed = new Map<string, { hash: string | undefined; version: number; generation: number }>();
  /** The newest version seen of each kind. */
  readonly #seen = new Map<string, number>();
  readonly #progress = new Alarm();
  #written = new Map<string, number>();

  constructor(
    private readonly context: Context,
    private readonly key: string,
    private readonly hashAnnotation: string,
  ) {}

  /** Watches exactly the kinds of these objects. */
  async follow(objects: Kind[]): Promise<void> {
    const wanted = new Map(objects.map((object) => [kindKey(object), object]));
    for (const [name, cache] of this.#caches) {
      if (wanted.has(name)) continue;
      this.context.unwatch(cache);
      this.#caches.delete(name);
    }
    const opened = [...wanted]
      .filter(([name]) => !this.#caches.has(name))
      .map(([name, kind]) => this.#open(name, kind));
    await Promise.all(opened.map((cache) => this.#firstList(cache)));
  }

  #open(name: string, { apiVersion, kind }: Kind): WatchCache {
    const cache = this.context.watch(
      { apiVersion, kind, labelSelector: MANAGED_LABEL, transform: withoutNoise },
      ({ current, previous }) => {
        this.#seen.set(name, Math.max(this.#seen.get(name) ?? 0, revisionOf(current)));
        this.#progress.ring();
        if (!current && previous) this.#agreed.delete(identify(previous));
        // What has just appeared with our label is our own doing.
        return previous ? [this.key] : [];
      },
    );
    this.#caches.set(name, cache);
    return cache;
  }

  /** A kind that cannot be listed must not hold up the others; the runtime reports it. */
  async #firstList(cache: WatchCache): Promise<void> {
    let cancel = () => {};
    const failed = new Promise<void>((resolve) =>
      cache.failure ? resolve() : (cancel = cache.onState(() => cache.failure && resolve())),
    );
    await Promise.race([cache.synced, failed]).finally(cancel);
  }

  get(object: KubeObject): KubeObject | undefined {
    return this.#caches.get(kindKey(object))?.get(keyOf(object.metadata));
  }

  isCurrent(desired: KubeObject): boolean {
    const live = this.get(desired);
    if (!live) return false;
    const agreed = this.#agreed.get(identify(desired));
    if (agreed?.version === revisionOf(live) && agreed.hash === desired.metadata.annotations?.[this.hashAnnotation])
      return true;
    // A `false` that someone has removed looks like one that the server left out, but it raises the generation.
    if (agreed && (live.metadata.generation ?? 0) > agreed.generation) return false;
    const current = matches(live, desired, live.metadata.managedFields);
    if (current) this.#agree(live);
    return current;
  }

  #agree(live: KubeObject): void {
    this.#agreed.set(identify(live), {
      hash: live.metadata.annotations?.[this.hashAnnotation],
      version: revisionOf(live),
      generation: live.metadata.generation ?? 0,
    });
  }

  wrote(stored: KubeObject): void {
    this.#agree(stored);
    this.#written.set(kindKey(stored), Math.max(this.#written.get(kindKey(stored)) ?? 0, revisionOf(stored)));
  }

  /** Waits until the watches have seen this pass's writes, so that the next pass does not repeat them. */
  async catchUp(): Promise<boolean> {
    const written = [...this.#written];
    this.#written = new Map();
    const deadline = performance.now() + PATIENCE_MS;
    while (written.some(([name, version]) => (this.#seen.get(name) ?? 0) < version)) {
      const left = deadline - performance.now();
      if (left <= 0) return false;
      await this.#progress.wait(left);
    }
    return true;
  }
}
