/** Follows each object's last accepted version from one pass to the next, and stores it. */
import { Cluster } from '../../change/cluster.js';
import { identityOf, type KnownObject } from '../../change/identity.js';
import type { Baseline } from '../../change/settle.js';
import { CONFIG_MAP_BYTES, keyOf, refOf } from '../../kube/objects.js';
import { MINUTE } from '../../kube/time.js';
import type { WatchCache } from '../../kube/watch-cache.js';
import type { Resource } from '../../language/program.js';
import { equal } from '../../values/edits.js';
import { baselineObject, baselinesIn, type Entry, entryOf, type StoredBaselines } from '../cluster/baselines.js';
import type { Context } from '../runtime/controller.js';
import { packedSize } from '../runtime/packed.js';

/** For this long, an object that is created again is compared with the one that was deleted. */
export const REMEMBERED_MS = 24 * 60 * MINUTE;

const judgesChanges = ({ checks, policies }: Resource) =>
  policies.length > 0 || checks.some(({ reads }) => reads.history);

export class BaselineKeeper {
  readonly #stored: WatchCache<StoredBaselines>;
  /** The cluster of the last pass, and the baselines that stayed in force after it. */
  #last?: Cluster;
  #kept = new Map<string, Baseline>();
  /** By name, the resources whose ConfigMap may be out of date, and those whose ConfigMap was deleted. */
  readonly #unsaved = new Set<string>();
  readonly #forgotten = new Set<string>();

  constructor(
    private readonly context: Context,
    key: string,
  ) {
    this.#stored = context.watch(baselinesIn(context.namespace), ({ current, previous }) => {
      if (current || !previous) return [];
      this.#forgotten.add(previous.resource);
      return [key];
    });
  }

  /** The cluster with a baseline for each object that has changed since the last pass, or was refused in it. */
  compare(cluster: Cluster): Cluster {
    const last = this.#last?.rules === cluster.rules ? this.#last : undefined;
    // A kind that has just become readable was there all along.
    const isFollowed = ({ resource: { name } }: KnownObject) => last?.listed.has(name) && cluster.listed.has(name);
    const now = this.context.clock.now();
    const baselines = new Map<string, Baseline>();
    const add = (identity: string, baseline: Baseline) => {
      const current = cluster.stored.get(identity);
      const { name } = (current ?? baseline.accepted)?.resource ?? {};
      if (name === undefined) return;
      const removedAt = current ? undefined : (baseline.removedAt ?? now);
      this.#unsaved.add(name);
      if (this.#forgotten.has(name) || now - (removedAt ?? now) >= REMEMBERED_MS) baselines.delete(identity);
      else baselines.set(identity, { ...baseline, removedAt });
    };

    for (const [identity, object] of last?.stored ?? [])
      if (isFollowed(object) && !equal(object.value, cluster.stored.get(identity)?.value))
        add(identity, { accepted: object });
    for (const [identity, object] of cluster.stored)
      if (isFollowed(object) && !last!.stored.has(identity)) add(identity, {});
    for (const [identity, baseline] of last ? this.#kept : []) add(identity, baseline);
    for (const [identity, baseline] of cluster.baselines)
      if (!isFollowed((cluster.stored.get(identity) ?? baseline.accepted)!)) add(identity, baseline);
    for (const name of [...cluster.listed].filter((each) => !last?.listed.has(each))) this.#unsaved.add(name);
    for (const name of this.#forgotten) this.#unsaved.add(name);
    this.#forgotten.clear();
    return new Cluster(cluster.rules, { ...cluster, baselines }, cluster);
  }

  /** `kept` are the baselines that stay in force. Every other object is accepted as it is. */
  keep(cluster: Cluster, kept: Map<string, Baseline>): void {
    [this.#last, this.#kept] = [cluster, kept];
  }

  async save(): Promise<void> {
    const { client, namespace } = this.context;
    for (const name of [...this.#unsaved]) {
      const resource = this.#last!.rules.resource(name);
      const entries = resource && this.#last!.listed.has(name) ? this.#entriesOf(resource) : undefined;
      const wanted = entries && baselineObject(namespace, resource!, entries);
      if (wanted && !equal(entries, this.#stored.get(keyOf(wanted.metadata))?.entries ?? []))
        await client.update(refOf(wanted), (live) => ({
          ...wanted,
          metadata: { ...live?.metadata, ...wanted.metadata },
        }));
      this.#unsaved.delete(name);
    }
  }

  /** Only a rule on changes needs to know what an accepted object was, should it change while netrule is down. */
  #entriesOf(resource: Resource): Entry[] {
    const { stored, byResource } = this.#last!;
    const kept = [...this.#kept].flatMap(([identity, baseline]) => {
      const object = (stored.get(identity) ?? baseline.accepted)!;
      return object.resource === resource ? [entryOf(object, baseline)] : [];
    });
    const objects = judgesChanges(resource) ? (byResource.get(resource) ?? []) : [];
    const accepted = objects
      .filter((each) => !this.#kept.has(identityOf(each)))
      .map((each) => entryOf(each, { accepted: each }));
    const entries = [...kept, ...accepted];
    const whole = entries.length;
    while (packedSize(entries) > 0.9 * CONFIG_MAP_BYTES) entries.length = Math.floor(entries.length * 0.75);
    if (entries.length < whole)
      this.context.log.warn(
        { resource: resource.name, left: whole - entries.length },
        'some baselines do not fit, and are kept in memory only',
      );
    return entries;
  }
}
