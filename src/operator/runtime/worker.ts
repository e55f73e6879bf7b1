import { ApiError, ConnectionError, isInterruption, messageOf } from '../../kube/errors.js';
import type { KubeObject } from '../../kube/objects.js';
import { type Next, WorkQueue } from '../../kube/queue.js';
import type { SharedCaches } from '../../kube/shared-caches.js';
import { type Cancel, giveWay } from '../../kube/time.js';
import type { WatchCache, WatchSpec } from '../../kube/watch-cache.js';
import type { Context, Controller, PassResult, Reconcile, Services, Trigger } from './controller.js';
import type { Report } from './health.js';

/**
 * One running controller: its watches, its queue, and the error handling that keeps its failures from affecting the
 * others.
 */
export class Worker {
  readonly #context: Context;
  readonly #queue: WorkQueue;
  readonly #watches = new Set<{ cache: { synced: Promise<void> }; close: Cancel }>();
  readonly #lastTasks: { task: () => Promise<unknown>; needsMs?: () => number }[] = [];
  #reconcile!: Reconcile;
  #watchCount = 0;

  constructor(
    readonly controller: Controller,
    services: Services,
    private readonly caches: SharedCaches,
  ) {
    this.#queue = new WorkQueue((key) => this.#pass(key), {
      clock: services.clock,
      concurrency: controller.concurrency,
    });
    this.#context = {
      ...services,
      log: services.log.child({ controller: controller.name }),
      watch: (spec, trigger) => this.#watch(spec, trigger),
      unwatch: (cache) => this.#closeWatches((each) => each === cache),
      enqueue: (key) => this.#queue.add(key),
      onStop: (task, needsMs) => void this.#lastTasks.push({ task, needsMs }),
    };
    services.metrics.queues.set(controller.name, this.#queue);
    services.health.setStarting(controller.name, true);
  }

  /** Resolves when the first passes are over, or the controller has failed to start. Never rejects. */
  async start(): Promise<void> {
    const { health, log, signal } = this.#context;
    const { name } = this.controller;
    try {
      this.#reconcile = this.controller.setup(this.#context);
      await Promise.all([...this.#watches].map(({ cache }) => cache.synced));
      this.#queue.start();
      await this.#queue.idle();
    } catch (error) {
      if (signal.aborted) return;
      log.error({ err: error }, 'controller did not start');
      const message = `${name} did not start: ${messageOf(error)}`;
      health.report('runtime', name, { condition: 'Degraded', reason: 'ReconcileError', message });
    }
    if (!signal.aborted) health.setStarting(name, false);
  }

  /** How long its last tasks would need, if it were stopped now. */
  get stopMs(): number {
    return Math.max(0, ...this.#lastTasks.map(({ needsMs }) => needsMs?.() ?? 0));
  }

  /** Starts no more passes, and resolves when those under way have ended. */
  async drain(): Promise<void> {
    const { metrics, log } = this.#context;
    metrics.queues.delete(this.controller.name);
    await this.#queue.stop();
    for (const { task } of this.#lastTasks)
      await task().catch((error) => log.warn({ error: messageOf(error) }, 'could not clean up'));
  }

  close(): void {
    this.#closeWatches(() => true);
  }

  #watch<T extends KubeObject, Kept>(spec: WatchSpec<T, Kept>, trigger: Trigger<Kept> | undefined): WatchCache<Kept> {
    const { health, signal } = this.#context;
    signal.throwIfAborted();
    const { cache, release } = this.caches.acquire(spec);
    const healthKey = `${this.controller.name} watch ${this.#watchCount++}`;
    let { served } = cache;
    const onState = () => {
      if (served !== cache.served && typeof trigger === 'string') this.#queue.add(trigger);
      served = cache.served;
      if (!cache.failure) return health.clear('runtime', healthKey);
      const message = `${this.controller.name} cannot watch ${spec.kind}: ${cache.failure}`;
      health.report('runtime', healthKey, { condition: 'Degraded', reason: 'WatchFailed', message, debounced: true });
    };
    onState();
    const undo = [
      cache.onState(onState),
      cache.subscribe((change) => {
        for (const key of typeof trigger === 'string' ? [trigger] : (trigger?.(change) ?? [])) this.#queue.add(key);
      }),
      () => health.clear('runtime', healthKey),
      release,
    ];
    this.#watches.add({ cache, close: () => undo.forEach((step) => step()) });
    return cache;
  }

  #closeWatches(matches: (cache: object) => boolean): void {
    for (const watch of this.#watches) {
      if (!matches(watch.cache)) continue;
      watch.close();
      this.#watches.delete(watch);
    }
  }

  async #pass(key: string): Promise<Next> {
    const { metrics, signal } = this.#context;
    const controller = this.controller.name;
    await giveWay();
    const stopTimer = metrics.reconcileSeconds.startTimer({ controller });
    let outcome: PassResult;
    try {
      outcome = await this.#reconcile(key);
    } catch (error) {
      outcome = this.#outcomeOf(key, error);
    }
    if (signal.aborted) return { kind: 'done' };
    stopTimer();
    metrics.reconciles.inc({ controller, outcome: outcome.kind });
    return this.#settle(key, outcome);
  }

  #outcomeOf(key: string, error: unknown): PassResult {
    const { log, signal } = this.#context;
    if (isInterruption(error, signal)) {
      log.debug({ key, error: messageOf(error) }, 'pass interrupted');
      return { kind: 'retry' };
    }
    // Anything but the server's doing may be a bug, and then the stack is worth having.
    if (!(error instanceof ApiError || error instanceof ConnectionError)) log.error({ key, err: error }, 'pass threw');
    return { kind: 'failed', reason: this.controller.failureReason ?? 'ReconcileError', message: messageOf(error) };
  }

  #settle(key: string, outcome: PassResult): Next {
    switch (outcome.kind) {
      case 'retry':
        return outcome;
      case 'done':
      case 'requeue':
        if (this.controller.source) this.#context.health.clear(this.controller.source, key);
        return outcome;
      case 'waiting':
        this.#report(key, { condition: 'Progressing', reason: outcome.reason, message: outcome.message });
        return outcome.afterMs === undefined ? { kind: 'done' } : { kind: 'requeue', afterMs: outcome.afterMs };
      case 'refused':
      case 'failed': {
        const { reason, message } = outcome;
        const debounced = outcome.kind === 'failed' || outcome.debounced;
        this.#report(key, { condition: 'Degraded', reason, message, debounced });
        return { kind: outcome.kind === 'failed' ? 'retry' : 'done' };
      }
    }
  }

  #report(key: string, report: Report): void {
    const { log, health } = this.#context;
    const fields = { key, reason: report.reason, detail: report.message };
    if (report.condition === 'Degraded') log.warn(fields, 'not reconciled');
    else log.info(fields, 'waiting');
    if (this.controller.source) health.report(this.controller.source, key, report);
  }
}
