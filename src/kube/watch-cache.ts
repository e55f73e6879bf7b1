import isEqual from 'lodash/isEqual.js';
import type { Logger } from 'pino';
import type { KubeClient, Selection, WatchEvent } from './client.js';
import { hasCode, messageOf, NotServedError } from './errors.js';
import { keyOf, type KubeObject } from './objects.js';
import { Alarm, type Backoff, backoffDelay, type Cancel, MINUTE, pause, SECOND } from './time.js';
import { retryDelay } from './transport.js';

export interface WatchSpec<T extends KubeObject = KubeObject, Kept = T> extends Selection {
  /** Only the object of this name. */
  name?: string;
  /**
   * What to keep of each object; by default all but `managedFields`. Listeners hear of a change only when the result
   * changes. It must not return undefined.
   */
  transform?: (object: T) => Kept;
}

export interface WatchChange<Kept> {
  key: string;
  /** Undefined when the object has gone, or no longer matches the selectors. */
  current: Kept | undefined;
  previous: Kept | undefined;
}

export interface CacheOptions {
  log: Logger;
  /** The longest life of one watch request, and so about the longest that a stalled one goes unnoticed. */
  watchSeconds?: number;
}

const AFTER_FAULT: Backoff = { firstMs: 100, maxMs: 5 * SECOND };
const WHILE_NOT_SERVED: Backoff = { firstMs: 50, maxMs: MINUTE };

/**
 * A local copy of some objects, kept by list and watch until it is stopped. A fault leaves it stale, never empty.
 * What it hands out is shared, and must not be changed.
 */
export class WatchCache<Kept = KubeObject> {
  /** Resolves once the first list is in, or the kind is known not to be served. Rejects if stopped before that. */
  readonly synced: Promise<void>;
  /** Whether the cluster has this kind. Until it has, the cache is empty. */
  served = false;
  /** Why the latest list failed, if it did. */
  failure: string | undefined;

  #items = new Map<string, Kept>();
  #markSynced!: () => void;
  readonly #listeners = new Set<(change: WatchChange<Kept>) => void>();
  readonly #stateListeners = new Set<() => void>();
  readonly #stopped = new AbortController();
  readonly #recheck = new Alarm();
  readonly #client: KubeClient;
  readonly #selection: Selection;
  readonly #keep: (object: KubeObject) => Kept;

  constructor(
    client: KubeClient,
    { name, transform, ...selection }: WatchSpec<never, Kept>,
    private readonly options: CacheOptions,
  ) {
    const { signal } = this.#stopped;
    const fields = [selection.fieldSelector, name && `metadata.name=${name}`].filter(Boolean);
    this.#client = client.with({ signal, attempts: 1 });
    this.#selection = { ...selection, fieldSelector: fields.join(',') || undefined };
    this.#keep = (transform ?? withoutManagedFields) as (object: KubeObject) => Kept;
    this.synced = new Promise((resolve, reject) => {
      this.#markSynced = resolve;
      signal.addEventListener('abort', () => reject(new Error(`the watch on ${selection.kind} was stopped`)));
    });
    this.synced.catch(() => {});
    void this.#run();
  }

  get(key: string): Kept | undefined {
    return this.#items.get(key);
  }

  keys(): string[] {
    return [...this.#items.keys()];
  }

  values(): Kept[] {
    return [...this.#items.values()];
  }

  /** The listener hears at once of what is already here, and then of each change. */
  subscribe(listener: (change: WatchChange<Kept>) => void): Cancel {
    this.#listeners.add(listener);
    for (const [key, current] of this.#items) this.#guarded(() => listener({ key, current, previous: undefined }));
    return () => this.#listeners.delete(listener);
  }

  /** Hears when `served` or `failure` changes. */
  onState(listener: () => void): Cancel {
    this.#stateListeners.add(listener);
    return () => this.#stateListeners.delete(listener);
  }

  /** Waits for the first list, or for a failure to list, which it returns. */
  async firstAnswer(): Promise<string | undefined> {
    let cancel = () => {};
    const failed = new Promise<string>((resolve) => {
      const check = () => this.failure && resolve(this.failure);
      cancel = this.onState(check);
      check();
    });
    return (await Promise.race([this.synced, failed]).finally(cancel)) ?? undefined;
  }

  /** Hints that a kind that was not served may be now. */
  recheck(): void {
    this.#recheck.ring();
  }

  stop(): void {
    this.#stopped.abort();
    this.#recheck.ring();
  }

  /** Every fault ends in a fresh list: a restored server can be behind our version, and would not say so. */
  async #run(): Promise<void> {
    const { signal } = this.#stopped;
    let faults = 0;
    let absences = 0;
    while (!signal.aborted) {
      const started = performance.now();
      try {
        await this.#follow(await this.#list());
      } catch (error) {
        if (signal.aborted) return;
        if (error instanceof NotServedError) {
          this.#replace(new Map(), false);
          // Discovery lags a little behind a new CRD, so a hint starts the quick rechecks over.
          if (await this.#recheck.wait(backoffDelay(WHILE_NOT_SERVED, ++absences))) absences = 0;
          continue;
        }
        faults = performance.now() - started > 10 * SECOND ? 1 : faults + 1;
        const level = faults === 3 && !hasCode(error, 410) ? 'warn' : 'debug';
        this.options.log[level]({ kind: this.#selection.kind, error: messageOf(error) }, 'watch failed; listing again');
        await pause(retryDelay(error, faults, AFTER_FAULT), signal);
      }
    }
  }

  async #list(): Promise<string> {
    try {
      const entry = (object: KubeObject) => [keyOf(object.metadata), this.#keep(object)] as const;
      const { items, resourceVersion } = await this.#client.snapshot(this.#selection, entry);
      this.#replace(new Map(items), true);
      return resourceVersion;
    } catch (error) {
      if (!(error instanceof NotServedError)) this.#setState(this.served, messageOf(error));
      throw error;
    }
  }

  async #follow(resourceVersion: string): Promise<never> {
    const onEvent = ({ type, object }: WatchEvent<KubeObject>) => {
      resourceVersion = object.metadata.resourceVersion!;
      if (type === 'BOOKMARK') return;
      const key = keyOf(object.metadata);
      const previous = this.#items.get(key);
      const current = type === 'DELETED' ? undefined : this.#keep(object);
      if (current === undefined) this.#items.delete(key);
      else this.#items.set(key, current);
      this.#announce({ key, current, previous });
    };
    for (let earlyEnds = 0; ;) {
      const started = performance.now();
      const seconds = Math.ceil((this.options.watchSeconds ?? 50) * (1 - Math.random() / 4));
      await this.#client.watch(this.#selection, { resourceVersion, seconds }, onEvent);
      earlyEnds = performance.now() - started < SECOND ? earlyEnds + 1 : 0;
      if (earlyEnds > 0) await pause(backoffDelay(AFTER_FAULT, earlyEnds), this.#stopped.signal);
    }
  }

  #replace(items: Map<string, Kept>, served: boolean): void {
    const before = this.#items;
    this.#items = items;
    this.#setState(served, undefined);
    for (const [key, previous] of before) if (!items.has(key)) this.#announce({ key, current: undefined, previous });
    for (const [key, current] of items) this.#announce({ key, current, previous: before.get(key) });
    this.#markSynced();
  }

  #setState(served: boolean, failure: string | undefined): void {
    if (served === this.served && failure === this.failure) return;
    [this.served, this.failure] = [served, failure];
    for (const listener of this.#stateListeners) this.#guarded(listener);
  }

  #announce(change: WatchChange<Kept>): void {
    if (isEqual(change.current, change.previous)) return;
    for (const listener of this.#listeners) this.#guarded(() => listener(change));
  }

  /** Caches are shared, so one listener's bug must not reach the others. */
  #guarded(notify: () => void): void {
    try {
      notify();
    } catch (error) {
      this.options.log.error({ kind: this.#selection.kind, err: error }, 'watch listener failed');
    }
  }
}

function withoutManagedFields(object: KubeObject): KubeObject {
  object.metadata.managedFields = undefined;
  return object;
}
