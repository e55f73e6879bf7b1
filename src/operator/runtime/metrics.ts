import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import type { RequestRecord } from '../../kube/transport.js';

const SECONDS = [0.005, 0.025, 0.1, 0.25, 1, 5, 30];

export class Metrics {
  readonly registry = new Registry();
  /** The queues of the controllers that are running, by name. They are read when scraped. */
  readonly queues = new Map<string, { depth: number }>();
  readonly #leaderGauges = new Map<string, Gauge>();

  readonly reconciles = new Counter({
    name: 'netrule_reconciles_total',
    help: 'Reconcile passes, by how they ended.',
    labelNames: ['controller', 'outcome'],
    registers: [this.registry],
  });

  readonly reconcileSeconds = new Histogram({
    name: 'netrule_reconcile_duration_seconds',
    help: 'How long a reconcile pass took.',
    labelNames: ['controller'],
    buckets: SECONDS,
    registers: [this.registry],
  });

  readonly refusals = new Counter({
    name: 'netrule_refusals_total',
    help: 'Configurations refused, by the rule that refused them.',
    labelNames: ['rule'],
    registers: [this.registry],
  });

  readonly repairs = new Counter({
    name: 'netrule_repairs_total',
    help: 'Objects that someone edited or deleted, and that were put back.',
    labelNames: ['resource'],
    registers: [this.registry],
  });

  readonly leader = new Gauge({
    name: 'netrule_leader',
    help: '1 while this process runs the controllers.',
    registers: [this.registry],
  });

  readonly requests = new Counter({
    name: 'netrule_api_requests_total',
    help: 'Requests to the API server. Code 0 means that no answer came.',
    labelNames: ['verb', 'resource', 'code'],
    registers: [this.registry],
  });

  readonly requestSeconds = new Histogram({
    name: 'netrule_api_request_duration_seconds',
    help: 'How long a request to the API server took, watches aside.',
    labelNames: ['verb'],
    buckets: SECONDS,
    registers: [this.registry],
  });

  constructor() {
    const { queues } = this;
    new Gauge({
      name: 'netrule_queue_depth',
      help: 'Keys that are due and not yet being reconciled.',
      labelNames: ['controller'],
      registers: [this.registry],
      collect() {
        this.reset();
        for (const [controller, { depth }] of queues) this.set({ controller }, depth);
      },
    });
    new Gauge({
      name: 'process_resident_memory_bytes',
      help: 'Resident memory of this process.',
      registers: [this.registry],
      collect() {
        this.set(process.memoryUsage.rss());
      },
    });
  }

  /** A gauge of the cluster's state, which only the leader knows. The same name gives the same gauge. */
  gauge(name: string, help: string, labelNames: string[], collect?: (this: Gauge) => void): Gauge {
    const gauge = this.#leaderGauges.get(name) ?? new Gauge({ name, help, labelNames, collect, registers: [] });
    this.#leaderGauges.set(name, gauge);
    this.registry.registerMetric(gauge);
    return gauge;
  }

  /** What a former leader last saw must not be scraped beside what the new one sees. */
  stepDown(): void {
    this.leader.set(0);
    for (const name of this.#leaderGauges.keys()) this.registry.removeSingleMetric(name);
    this.#leaderGauges.clear();
  }

  recordRequest({ verb, resource, code, seconds }: RequestRecord): void {
    this.requests.inc({ verb, resource, code });
    if (verb !== 'watch') this.requestSeconds.observe({ verb }, seconds);
  }
}
