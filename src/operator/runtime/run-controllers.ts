import { randomUUID } from 'node:crypto';
import { once, setMaxListeners } from 'node:events';
import { hostname } from 'node:os';
import partition from 'lodash/partition.js';
import type { Logger } from 'pino';
import { connect, type KubeClient } from '../../kube/client.js';
import { messageOf } from '../../kube/errors.js';
import { EventRecorder } from '../../kube/events.js';
import { Election, type LeaseOptions, type LeaseTerm } from '../../kube/lease.js';
import { SharedCaches } from '../../kube/shared-caches.js';
import { type Clock, pause, SECOND, systemClock } from '../../kube/time.js';
import type { Controller, PolicyRule, Services } from './controller.js';
import { HealthBoard } from './health.js';
import { OPERATOR_NAMESPACE } from './installation.js';
import { listen, type ListenAddress, type Listener, type Routes } from './listeners.js';
import { Metrics } from './metrics.js';
import { Worker } from './worker.js';

/** The Lease that the Cluster Network Operator holds, so that the two never write at the same time. */
export const LEASE_NAME = 'network-operator-lock';

/** What the runtime itself asks of the API server, beside each controller's `rules`. */
export const runtimeRules = (lease = LEASE_NAME): PolicyRule[] => [
  { apiGroups: ['coordination.k8s.io'], resources: ['leases'], verbs: ['create'] },
  {
    apiGroups: ['coordination.k8s.io'],
    resources: ['leases'],
    resourceNames: [lease],
    verbs: ['get', 'list', 'watch', 'update'],
  },
  { apiGroups: [''], resources: ['events'], verbs: ['get', 'create'] },
  { apiGroups: ['apiextensions.k8s.io'], resources: ['customresourcedefinitions'], verbs: ['list', 'watch'] },
];

/** How long passes that are under way get to finish, before their requests are cut off. */
const GRACE_MS = SECOND;

/** The longest that the other controllers wait for the urgent ones. */
const HEAD_START_MS = 2 * SECOND;

interface RunOptions {
  controllers: readonly Controller[];
  log: Logger;
  release: string;
  /** By default KUBECONFIG, else the pod's service account. */
  kubeconfig?: string;
  namespace?: string;
  env?: Services['env'];
  clock?: Clock;
  /** False runs the controllers without an election. */
  lease?: false | Partial<LeaseOptions>;
  /** Where to serve /healthz and /readyz; nowhere by default. */
  healthAddress?: ListenAddress;
  /** Where to serve /metrics; nowhere by default. */
  metricsAddress?: ListenAddress;
  /** Where to serve /metrics to Prometheus, behind a token; nowhere by default. */
  scrapeAddress?: Required<Pick<ListenAddress, 'tokenFile'>> & ListenAddress;
  /** Stops on SIGTERM and SIGINT. */
  handleSignals?: boolean;
  /** The deadline of one request, and the life of one watch. */
  timeouts?: { requestMs?: number; watchSeconds?: number };
}

interface Running {
  health: HealthBoard;
  metrics: Metrics;
  healthUrl?: string;
  metricsUrl?: string;
  scrapeUrl?: string;
  /** Resolves once this process has led and every controller has finished its first passes, or it has stopped. */
  started: Promise<void>;
  /** Resolves when it has stopped, and left nothing behind to keep the process alive. */
  stopped: Promise<void>;
  /** Lets the passes under way finish, releases the lease, and resolves with `stopped`. */
  stop(): Promise<void>;
}

/** Runs the controllers whenever this process is the leader. After losing the lease it stands by again. */
export async function runControllers(options: RunOptions): Promise<Running> {
  const { log, release, namespace = OPERATOR_NAMESPACE, env = process.env, clock = systemClock } = options;
  const metrics = new Metrics();
  const health = new HealthBoard(clock);
  const client = await connect({
    kubeconfig: options.kubeconfig,
    timeoutMs: options.timeouts?.requestMs,
    onRequest: (record) => metrics.recordRequest(record),
  });
  const lease = { namespace, name: LEASE_NAME, identity: `${hostname()}_${randomUUID()}`, ...options.lease };
  const election = options.lease === false ? undefined : new Election(client, lease, log);

  const stopping = new AbortController();
  const requestStop = () => stopping.abort();
  // A standby is ready too; otherwise a rolling update would wait for ever on the replica that replaces the leader.
  const isReady = () => !stopping.signal.aborted && (election?.connected ?? true);
  const listeners = await openListeners(options, isReady, metrics);
  if (options.handleSignals) process.once('SIGTERM', requestStop).once('SIGINT', requestStop);

  let markStarted!: () => void;
  const started = new Promise<void>((resolve) => (markStarted = resolve));
  const caches = new SharedCaches(client, { log, watchSeconds: options.timeouts?.watchSeconds });
  const runtime = { shared: { log, release, namespace, env, clock, metrics, health }, client, caches };
  const [ofReplica, ofLeader] = partition(options.controllers, 'everyReplica');
  const replica = startWorkers(ofReplica, runtime, stopping.signal);

  async function run(): Promise<void> {
    while (!stopping.signal.aborted) {
      if (election) log.info({ lease: lease.name, identity: lease.identity }, 'standing by for the lease');
      const term = await election?.campaign(stopping.signal);
      if (election && !term) return;
      openBoards(runtime.shared);
      const leader = startWorkers(ofLeader, runtime, stopping.signal, term);
      void Promise.all([leader.started, replica.started]).then(() => term?.ended.aborted || markStarted());
      await leader.stopped;
      health.close();
      metrics.stepDown();
      if (term?.ended.aborted) log.warn({ cause: messageOf(term.ended.reason) }, 'lost the lease');
      // A lease that was lost is left to run out, which gives any write still on its way time to land first.
      else await term?.release();
    }
  }

  const stopped = run().finally(async () => {
    requestStop();
    await replica.stopped;
    process.off('SIGTERM', requestStop).off('SIGINT', requestStop);
    for (const listener of listeners) listener?.close();
    caches.stop();
    client.close();
    markStarted();
    log.info('stopped');
  });
  const [healthUrl, metricsUrl, scrapeUrl] = listeners.map((listener) => listener?.url);
  return {
    health,
    metrics,
    healthUrl,
    metricsUrl,
    scrapeUrl,
    started,
    stopped,
    stop() {
      requestStop();
      return stopped;
    },
  };
}

interface Runtime {
  shared: Omit<Services, 'client' | 'events' | 'signal'>;
  client: KubeClient;
  caches: SharedCaches;
}

/** Opens the health board and the gauges, which only a leader keeps. */
function openBoards({ metrics, health }: Runtime['shared']): void {
  health.open();
  metrics.leader.set(1);
  const help = 'Faults that controllers report, by source and reason.';
  metrics.gauge('netrule_controller_faults', help, ['source', 'reason'], function () {
    this.reset();
    for (const { source, reason } of health.entries('Degraded')) this.inc({ source, reason });
  });
}

/** Runs the controllers until the term ends or a stop is asked for. Nothing of theirs outlives `stopped`. */
function startWorkers(
  controllers: Controller[],
  { shared, client, caches }: Runtime,
  stopping: AbortSignal,
  term?: LeaseTerm,
): Pick<Running, 'started' | 'stopped'> {
  const { log, clock } = shared;
  const over = new AbortController();
  const { signal } = over;
  setMaxListeners(0, signal);
  term?.ended.addEventListener('abort', () => over.abort());

  const gated = client.with({ gate: term?.gate, signal });
  const services = { ...shared, client: gated, events: new EventRecorder(gated, clock, log), signal };
  const workers = controllers.map((controller) => new Worker(controller, services, caches));
  if (workers.length > 0) log.info({ controllers: controllers.map(({ name }) => name) }, 'starting the controllers');

  async function stopWhenAsked(): Promise<void> {
    if (!stopping.aborted) await once(stopping, 'abort', { signal }).catch(() => {});
    const graceMs = Math.max(GRACE_MS, ...workers.map(({ stopMs }) => stopMs));
    await Promise.race([Promise.all(workers.map((worker) => worker.drain())), pause(graceMs, signal)]);
    over.abort();
    for (const worker of workers) worker.close();
  }
  return { started: startInTurn(workers, signal, stopping), stopped: stopWhenAsked() };
}

/** Opening every controller's watches at once would slow the passes that give a new cluster its network. */
async function startInTurn(workers: Worker[], signal: AbortSignal, stopping: AbortSignal): Promise<void> {
  const [urgent, others] = partition(workers, ({ controller }) => controller.urgent);
  const firstPasses = Promise.all(urgent.map((worker) => worker.start()));
  await Promise.race([firstPasses, pause(HEAD_START_MS, signal)]);
  if (!signal.aborted && !stopping.aborted) await Promise.all([firstPasses, ...others.map((worker) => worker.start())]);
}

async function openListeners(
  { healthAddress, metricsAddress, scrapeAddress }: RunOptions,
  isReady: () => boolean,
  { registry }: Metrics,
): Promise<(Listener | undefined)[]> {
  const probes: Routes = {
    '/healthz': () => ({ status: 200, body: 'ok\n' }),
    '/readyz': () => (isReady() ? { status: 200, body: 'ok\n' } : { status: 503, body: 'not ready\n' }),
  };
  const scrape: Routes = {
    '/metrics': async () => ({ status: 200, body: await registry.metrics(), contentType: registry.contentType }),
  };
  const listeners: (Listener | undefined)[] = [];
  try {
    listeners.push(healthAddress && (await listen(healthAddress, probes)));
    for (const address of [metricsAddress, scrapeAddress]) listeners.push(address && (await listen(address, scrape)));
    return listeners;
  } catch (error) {
    for (const listener of listeners) listener?.close();
    throw error;
  }
}
