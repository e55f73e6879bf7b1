import { type Backoff, backoffDelay, type Cancel, type Clock, MINUTE } from './time.js';

/** What should happen to a key next. Any of them gives way to an earlier `add`. */
export type Next = { kind: 'done' } | { kind: 'requeue'; afterMs: number } | { kind: 'retry' };

interface QueueOptions {
  clock: Clock;
  concurrency?: number;
  backoff?: Backoff;
}

const RETRY: Backoff = { firstMs: 100, maxMs: MINUTE };

/** Runs a task for each key that is added. Adds are merged while a key waits, and a key never runs twice at once. */
export class WorkQueue {
  readonly #waiting = new Set<string>();
  readonly #running = new Set<string>();
  readonly #addedWhileRunning = new Set<string>();
  readonly #failures = new Map<string, number>();
  readonly #timers = new Map<string, Cancel>();
  #idleWaiters: (() => void)[] = [];
  #state: 'new' | 'started' | 'stopped' = 'new';

  /** A task that throws is retried. */
  constructor(
    private readonly task: (key: string) => Promise<Next>,
    private readonly options: QueueOptions,
  ) {}

  /** Keys that are due and not yet running. */
  get depth(): number {
    return this.#waiting.size + this.#addedWhileRunning.size;
  }

  add(key: string): void {
    if (this.#state === 'stopped') return;
    this.#timers.get(key)?.();
    this.#timers.delete(key);
    (this.#running.has(key) ? this.#addedWhileRunning : this.#waiting).add(key);
    // Deferred, so that a burst of changes is merged before the first of them runs.
    queueMicrotask(() => this.#dispatch());
  }

  /** Keys may be added earlier; none runs until now. */
  start(): void {
    if (this.#state === 'new') this.#state = 'started';
    this.#dispatch();
  }

  /** Resolves when nothing is due or running. Keys that wait for a timer do not count. */
  idle(): Promise<void> {
    return new Promise((resolve) => {
      this.#idleWaiters.push(resolve);
      this.#dispatch();
    });
  }

  /** Drops what waits, and resolves when what runs has finished. */
  stop(): Promise<void> {
    this.#state = 'stopped';
    for (const cancel of this.#timers.values()) cancel();
    this.#waiting.clear();
    this.#addedWhileRunning.clear();
    return this.idle();
  }

  #dispatch(): void {
    for (const key of this.#waiting) {
      if (this.#state !== 'started' || this.#running.size >= (this.options.concurrency ?? 1)) break;
      this.#waiting.delete(key);
      this.#running.add(key);
      void this.#run(key);
    }
    if (this.#running.size > 0 || this.#waiting.size > 0) return;
    for (const resolve of this.#idleWaiters.splice(0)) resolve();
  }

  async #run(key: string): Promise<void> {
    const next = await this.task(key).catch((): Next => ({ kind: 'retry' }));
    this.#running.delete(key);
    const delay = this.#delayAfter(key, next);
    if (this.#addedWhileRunning.delete(key)) this.#waiting.add(key);
    else if (delay !== undefined && this.#state !== 'stopped') {
      const cancel = this.options.clock.after(delay, () => this.add(key));
      this.#timers.set(key, cancel);
    }
    this.#dispatch();
  }

  #delayAfter(key: string, next: Next): number | undefined {
    if (next.kind !== 'retry') {
      this.#failures.delete(key);
      return next.kind === 'requeue' ? next.afterMs : undefined;
    }
    const failures = (this.#failures.get(key) ?? 0) + 1;
    this.#failures.set(key, failures);
    return backoffDelay(this.options.backoff ?? RETRY, failures);
  }
}
