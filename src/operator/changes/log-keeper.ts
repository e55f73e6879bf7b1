/** Adds to the change log what the watches show, and saves it. */
import type { Cluster } from '../../change/cluster.js';
import { metadataOf } from '../../change/identity.js';
import { CONFIG_MAP } from '../../kube/objects.js';
import { MINUTE } from '../../kube/time.js';
import type { WatchChange } from '../../kube/watch-cache.js';
import { FIELD_MANAGER as COPY_MANAGER } from '../manage/sources.js';
import { type Context, DONE, type PassResult } from '../runtime/controller.js';
import { packedContent, packedSize } from '../runtime/packed.js';
import { bounded, type Entry, LOG_NAME, readLog, type StoredLog, subjectOf, withEntry } from './change-log.js';
import { Comparer, type Found } from './comparer.js';
import { managerOf } from './managers.js';
import { NODES, nodeSource } from './nodes.js';
import { objectSources } from './object-sources.js';
import {
  hasLostPods,
  type NetworkWorkload,
  subjectFor,
  toNetworkWorkload,
  usesOf,
  WORKLOADS,
  workloadSource,
} from './workloads.js';

/** So that someone who edits objects in a loop cannot make netrule write much. */
const BYTES_PER_MS = 50;

export class LogKeeper {
  entries: Entry[] = [];
  #savedAt = 0;
  #nextSave = 0;
  #comparer?: Comparer;
  #cluster?: Cluster;
  /** The subjects of the followed objects, by uid and by subject. */
  #subjects = new Map<string, string>();
  /** What is not yet in the log, because the API server has yet to say who did it. */
  readonly #found: (Found & { at: number })[] = [];
  readonly #nodes;
  readonly #workloads;

  /** The watches enqueue `key`. `onChange` is called when there is something to save. */
  constructor(
    private readonly context: Context,
    key: string,
    private readonly onChange: () => void,
  ) {
    this.#nodes = context.watch(NODES, key);
    this.#workloads = ['DaemonSet', 'Deployment'].map((kind) =>
      context.watch({ apiVersion: 'apps/v1', kind, transform: toNetworkWorkload }, (change) =>
        this.#noteWorkload(change) ? [key] : [],
      ),
    );
  }

  /** Returns whether it is the network's. Pods can go and come back between two passes, so that is noted here. */
  #noteWorkload({ key: name, current, previous }: WatchChange<NetworkWorkload | false>): boolean {
    const workload = current || previous;
    if (!workload || !this.#isFollowed(workload)) return false;
    if (current && previous && hasLostPods(current, previous)) {
      const [at, uses] = [this.context.clock.now(), usesOf(current, this.#subjects)];
      this.#found.push({ at, kind: current.ref.kind, name, action: 'restarted', uses, wasMissed: false });
    }
    return true;
  }

  /** One stays the network's when its ConfigMap is deleted. */
  #isFollowed(workload: NetworkWorkload): boolean {
    return Boolean(usesOf(workload, this.#subjects) ?? this.#comparer?.knows(WORKLOADS, subjectFor(workload)));
  }

  async load(): Promise<void> {
    if (this.#comparer) return;
    const { entries, savedAt, seen } = await readLog(this.context.client, this.context.namespace);
    [this.entries, this.#savedAt, this.#comparer] = [entries, savedAt, new Comparer(seen)];
  }

  async follow(cluster: Cluster): Promise<void> {
    const { client, clock } = this.context;
    this.#found.push(...this.#find(cluster).map((found) => ({ ...found, at: clock.now() })));
    if (this.#comparer!.isDirty) this.onChange();
    for (; this.#found[0]; this.#found.shift()) {
      const { ref, paths, wasMissed, ...entry } = this.#found[0];
      const since = (wasMissed ? this.#savedAt : entry.at) - MINUTE;
      const { manager, at = entry.at } = (ref && paths && (await managerOf(client, ref, paths, since))) ?? {};
      // What the operator copies from one resource to another is in the log as an edit of the first.
      if (manager !== COPY_MANAGER) this.add({ ...entry, manager, at: wasMissed ? at : entry.at });
    }
  }

  #find(cluster: Cluster): Found[] {
    const comparer = this.#comparer!;
    const sources = objectSources(cluster, this.#cluster ?? cluster);
    this.#cluster = cluster;
    this.#subjects = new Map();
    for (const [subject, object] of sources.flatMap(({ items }) => [...items]))
      this.#subjects.set(subject, subject).set(metadataOf(object).uid as string, subject);
    const all = this.#workloads.flatMap((cache) => cache.values());
    const workloads = all.filter((each) => each !== false).filter((each) => this.#isFollowed(each));
    const mounted = new Set(workloads.flatMap(({ configMaps }) => configMaps));
    const edits = sources.flatMap((source) => comparer.compare(source));
    return [
      ...edits.map((edit) => ({ ...edit, isMounted: mounted.has(subjectOf(edit)) || undefined })),
      ...comparer.compare(workloadSource(workloads, this.#subjects, this.context.clock.now())),
      ...comparer.compare(nodeSource(this.#nodes.values())),
    ];
  }

  add(entry: Entry): void {
    this.entries = withEntry(this.entries, entry);
    this.onChange();
  }

  async save(): Promise<PassResult> {
    const { client, clock, namespace } = this.context;
    const afterMs = this.#nextSave - performance.now();
    if (afterMs > 0) return { kind: 'requeue', afterMs };
    this.#comparer!.isDirty = false;
    const log: StoredLog = bounded({ savedAt: clock.now(), entries: this.entries, seen: this.#comparer!.seen });
    this.entries = log.entries;
    const wanted = { ...CONFIG_MAP, metadata: { namespace, name: LOG_NAME }, ...packedContent(log) };
    await client.update({ ...CONFIG_MAP, ...wanted.metadata }, () => wanted, { fieldManager: 'netrule' });
    this.#nextSave = performance.now() + packedSize(log) / BYTES_PER_MS;
    return DONE;
  }
}
