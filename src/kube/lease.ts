import type { Logger } from 'pino';
import type { KubeClient, WriteGate } from './client.js';
import { messageOf } from './errors.js';
import { keyOf, type KubeObject, type Ref } from './objects.js';
import { Alarm, pause, SECOND } from './time.js';
import { retryDelay } from './transport.js';
import { WatchCache } from './watch-cache.js';

export interface LeaseOptions {
  namespace: string;
  name: string;
  /** Unique to this process. */
  identity: string;
  /** How long a standby waits for a silent leader. The leader stops writing after two thirds of it. */
  durationSeconds?: number;
}

/** One unbroken time as the leader. */
export interface LeaseTerm {
  gate: WriteGate;
  /** Aborts when the lease is lost or released. */
  ended: AbortSignal;
  /** Stops all writes, then frees the lease so that a standby need not wait. */
  release(): Promise<void>;
}

interface Lease extends KubeObject {
  spec?: {
    holderIdentity?: string;
    leaseDurationSeconds?: number;
    acquireTime?: string;
    renewTime?: string;
    leaseTransitions?: number;
  };
}

/**
 * Leader election on a Lease. Times in the Lease are for people: each process measures on its own monotonic clock, so
 * skew between hosts does not matter.
 */
export class Election {
  /** Whether the Lease has been read at least once. */
  connected = false;

  readonly #ref: Ref;
  readonly #durationMs: number;
  readonly #client: KubeClient;

  constructor(
    client: KubeClient,
    private readonly options: LeaseOptions,
    private readonly log: Logger,
  ) {
    this.#ref = {
      apiVersion: 'coordination.k8s.io/v1',
      kind: 'Lease',
      namespace: options.namespace,
      name: options.name,
    };
    this.#durationMs = (options.durationSeconds ?? 15) * SECOND;
    // Short single attempts, so that one stalled request cannot use up the time left to renew.
    this.#client = client.with({ attempts: 1, timeoutMs: this.#durationMs / 5 });
  }

  /** Waits to become the leader. Returns undefined if the signal aborts first. */
  async campaign(signal: AbortSignal): Promise<LeaseTerm | undefined> {
    const changed = new Alarm();
    const wake = () => changed.ring();
    // Short watches, so that a stalled one cannot hide the leader's end for long.
    const watchSeconds = this.#durationMs / SECOND / 2;
    const cache = new WatchCache<Lease>(this.#client, this.#ref, { log: this.log, watchSeconds });
    let freeAt = 0;
    cache.subscribe(({ current }) => {
      // Deleting the Lease does not free it: its holder may still be writing.
      if (current) freeAt = this.#isFree(current) ? 0 : performance.now() + this.#durationOf(current);
      wake();
    });
    cache.synced.then(() => (this.connected = true)).then(wake, wake);
    const stop = () => [cache.stop(), wake()];
    signal.addEventListener('abort', stop);
    try {
      if (!signal.aborted) await cache.synced.catch(() => {});
      for (let failures = 0; !signal.aborted;) {
        const started = performance.now();
        if (started < freeAt) {
          await changed.wait(freeAt - started);
          continue;
        }
        try {
          await this.#claim(cache.get(keyOf(this.#ref)));
          return this.#lead(started);
        } catch (error) {
          this.log[++failures === 3 ? 'warn' : 'debug']({ error: messageOf(error) }, 'could not take the lease');
          await changed.wait(retryDelay(error, failures));
        }
      }
      return undefined;
    } finally {
      signal.removeEventListener('abort', stop);
      cache.stop();
    }
  }

  #isFree(lease: Lease): boolean {
    return !lease.spec?.holderIdentity || this.#isOurs(lease);
  }

  #isOurs(lease: Lease | undefined): lease is Lease & { spec: object } {
    return lease?.spec?.holderIdentity === this.options.identity;
  }

  #durationOf(lease: Lease): number {
    return (lease.spec?.leaseDurationSeconds ?? 0) * SECOND || this.#durationMs;
  }

  /** Fails with a conflict unless the Lease is still as it was seen. */
  #claim(seen: Lease | undefined, client = this.#client): Promise<Lease> {
    const { apiVersion, kind, namespace, name } = this.#ref;
    // The server insists on six fraction digits here.
    const now = new Date().toISOString().replace('Z', '000Z');
    const handover = { acquireTime: now, leaseTransitions: seen ? (seen.spec?.leaseTransitions ?? 0) + 1 : 0 };
    const spec = {
      ...(this.#isOurs(seen) ? seen.spec : handover),
      holderIdentity: this.options.identity,
      leaseDurationSeconds: Math.ceil(this.#durationMs / SECOND),
      renewTime: now,
    };
    if (seen) return client.replace({ ...seen, spec });
    return client.create({ apiVersion, kind, metadata: { namespace, name }, spec });
  }

  #lead(claimedAt: number): LeaseTerm {
    const end = new AbortController();
    let writableUntil = 0;
    let expiry: NodeJS.Timeout | undefined;
    // Counted from before the request was sent, which is no later than any standby saw it.
    const extend = (sentAt: number) => {
      writableUntil = sentAt + (this.#durationMs * 2) / 3;
      clearTimeout(expiry);
      expiry = setTimeout(
        () => end.abort(new Error('the lease was not renewed in time')),
        writableUntil - performance.now(),
      );
    };
    extend(claimedAt);
    const renewing = this.#keepRenewing(end, extend).finally(() => clearTimeout(expiry));
    return {
      // The time is compared here too, because the timer is late in a process that was paused.
      gate: () =>
        end.signal.aborted || performance.now() >= writableUntil ? 'this process is not the leader' : undefined,
      ended: end.signal,
      release: async () => {
        end.abort(new Error('the lease was released'));
        await renewing;
        await this.#release();
      },
    };
  }

  async #keepRenewing(end: AbortController, extend: (sentAt: number) => void): Promise<void> {
    const client = this.#client.with({ signal: end.signal });
    const interval = this.#durationMs / 7.5;
    await pause(interval, end.signal);
    for (let failures = 0; !end.signal.aborted;) {
      try {
        const sentAt = performance.now();
        const live = await client.get<Lease>(this.#ref);
        if (live && !this.#isOurs(live)) return end.abort(new Error('another process holds the lease'));
        await this.#claim(live, client);
        extend(sentAt);
        failures = 0;
        await pause(interval, end.signal);
      } catch (error) {
        if (end.signal.aborted) return;
        this.log.warn({ error: messageOf(error) }, 'could not renew the lease');
        await pause(retryDelay(error, ++failures, { firstMs: interval / 8, maxMs: interval }), end.signal);
      }
    }
  }

  async #release(): Promise<void> {
    try {
      await this.#client.update<Lease>(this.#ref, (live) =>
        this.#isOurs(live) ? { ...live, spec: { ...live.spec, holderIdentity: '' } } : undefined,
      );
    } catch (error) {
      this.log.warn({ error: messageOf(error) }, 'could not release the lease; it will run out');
    }
  }
}
