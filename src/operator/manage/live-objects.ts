/** The objects that netrule has applied, as they are now. Nothing else is watched or kept, whatever its labels. */
import { type Drift, driftOf, matches, otherManagers } from '../../kube/applier.js';
import { type KubeObject, refOf } from '../../kube/objects.js';
import { Alarm, SECOND } from '../../kube/time.js';
import type { WatchChange } from '../../kube/watch-cache.js';
import { identify } from '../../render/manifest.js';
import type { Context } from '../runtime/controller.js';
import { WatchSet } from '../runtime/watch-set.js';
import { MANAGED_LABEL } from './manifests.js';
import { OUR_MANAGERS } from './profiles.js';

/** The longest wait for a watch. After it, the worst that happens is a write that was not needed. */
const CATCH_UP_MS = SECOND;

function withoutNoise(object: KubeObject): KubeObject {
  object.metadata.managedFields = otherManagers(object, OUR_MANAGERS);
  object.status = undefined;
  return object;
}

const revisionOf = (object: KubeObject | undefined) => Number(object?.metadata.resourceVersion ?? 0);

export class LiveObjects {
  readonly #watches: WatchSet;
  #wanted = new Map<string, KubeObject>();
  /** Pairs that are known to agree, although `matches` may not see it, as when the server respells a quantity. */
  readonly #agreed = new Map<string, { hash: string | undefined; version: number; generation: number }>();
  /** Those that have left their watch, because they were deleted or lost their label. */
  readonly #lost = new Set<string>();
  readonly #progress = new Alarm();
  #written: KubeObject[] = [];

  constructor(
    context: Context,
    key: string,
    private readonly hashAnnotation: string,
  ) {
    this.#watches = new WatchSet(context, { labelSelector: MANAGED_LABEL, transform: withoutNoise }, (change) => {
      this.#progress.ring();
      return this.#needsRepair(change) ? [key] : [];
    });
  }

  /** An edit of fields that are not ours is no reason for a pass, and what has just appeared is our own doing. */
  #needsRepair({ current, previous }: WatchChange<KubeObject>): boolean {
    const wanted = previous && this.#wanted.get(identify(previous));
    if (!wanted) return false;
    if (current) return !this.isCurrent(wanted, current);
    this.#agreed.delete(identify(wanted));
    this.#lost.add(identify(wanted));
    return true;
  }

  /** Watches exactly these objects. A kind that cannot be listed holds up no other; the runtime reports it. */
  async follow(objects: KubeObject[]): Promise<void> {
    this.#wanted = new Map(objects.map((object) => [identify(object), object]));
    for (const known of [this.#agreed, this.#lost])
      for (const id of known.keys()) if (!this.#wanted.has(id)) known.delete(id);
    await this.#watches.follow(objects.map(refOf));
  }

  get(object: KubeObject): KubeObject | undefined {
    return this.#watches.get(refOf(object));
  }

  wasLost(object: KubeObject): boolean {
    return this.#lost.has(identify(object));
  }

  isCurrent(desired: KubeObject, live = this.get(desired)): boolean {
    if (!live) return false;
    const agreed = this.#agreed.get(identify(desired));
    if (agreed?.version === revisionOf(live) && agreed.hash === this.#hashOf(desired)) return true;
    // A `false` that someone has removed looks like one that the server left out, but it raises the generation.
    if (agreed && (live.metadata.generation ?? 0) > agreed.generation) return false;
    const current = matches(live, desired, live.metadata.managedFields);
    if (current) this.#agree(live);
    return current;
  }

  /** Notes a write, and returns what it undid of someone else's doing. `before` is undefined if the object was absent. */
  wrote(before: KubeObject | undefined, sent: KubeObject, after: KubeObject): Drift | undefined {
    const id = identify(sent);
    const wasLost = this.#lost.delete(id);
    const lastHash = (before && this.#hashOf(before)) ?? this.#agreed.get(id)?.hash;
    this.#agree(after);
    this.#written.push(after);
    // A Job that has finished deletes itself.
    if (!before) return wasLost && sent.kind !== 'Job' ? { deleted: true, fields: [], editedBy: [] } : undefined;
    if (lastHash === undefined) return undefined;
    return driftOf({ before, sent, after, sameVersion: lastHash === this.#hashOf(sent) }, OUR_MANAGERS);
  }

  #hashOf({ metadata }: KubeObject): string | undefined {
    return metadata.annotations?.[this.hashAnnotation];
  }

  #agree(live: KubeObject): void {
    const generation = live.metadata.generation ?? 0;
    this.#agreed.set(identify(live), { hash: this.#hashOf(live), version: revisionOf(live), generation });
  }

  /** Waits until the watches have seen this pass's writes, so that the next pass does not repeat them. */
  async catchUp(): Promise<boolean> {
    const deadline = performance.now() + CATCH_UP_MS;
    for (const stored of this.#written.splice(0)) {
      while (revisionOf(this.get(stored)) < revisionOf(stored) && !this.wasLost(stored)) {
        const left = deadline - performance.now();
        if (left <= 0) return false;
        await this.#progress.wait(left);
      }
    }
    return true;
  }
}
