/** What runs in the source pod: it probes the checks that name it, and keeps their status. */
import { setMaxListeners } from 'node:events';
import isEqual from 'lodash/isEqual.js';
import type { Logger } from 'pino';
import { Counter, Registry } from 'prom-client';
import { evaluate } from '../../engine/evaluate.js';
import type { Rules } from '../../engine/rules.js';
import type { KubeClient } from '../../kube/client.js';
import { findCondition, mergeConditions } from '../../kube/conditions.js';
import { hasCode, messageOf } from '../../kube/errors.js';
import { EventRecorder } from '../../kube/events.js';
import { type KubeObject, refOf, SECRET, type Secret } from '../../kube/objects.js';
import { WorkQueue } from '../../kube/queue.js';
import { type Clock, MINUTE, SECOND } from '../../kube/time.js';
import { WatchCache } from '../../kube/watch-cache.js';
import { describeFindings } from '../../report/summary.js';
import { CHECK, type ConnectivityCheck, type CheckStatus } from '../../operator/openshift/connectivity/check-api.js';
import { EventBrake } from './event-brake.js';
import { record, type Transition } from './check-history.js';
import { probe, type ProbeOptions, type Target } from './endpoint-probe.js';

/** How long results wait to be written while reachability stays as it is. */
const ROUTINE_WRITE_MS = 5 * MINUTE;
const PARALLEL_PROBES = 256;
const MOST_UNSENT_EVENTS = 40;

interface CheckerOptions extends Pick<ProbeOptions, 'resolve' | 'timeoutMs'> {
  client: KubeClient;
  rules: Rules;
  pod: { namespace: string; name: string };
  clock: Clock;
  log: Logger;
  intervalMs?: number;
}

/** This process is the only writer of a check's status, so its own copy is the true one. */
interface Ledger {
  status: CheckStatus;
  /** What the API server last accepted, and when. */
  written: CheckStatus;
  writtenAt: number;
  unsent: Transition[];
}

export class EndpointChecker {
  readonly registry = new Registry();
  readonly #results = new Counter({
    name: 'pod_network_connectivity_check_count',
    help: 'Results of connectivity checks.',
    labelNames: ['checkName', 'targetEndpoint', 'reason'],
    registers: [this.registry],
  });
  readonly #stopping = new AbortController();
  /** By uid, so that a check that is recreated starts with no history. */
  readonly #ledgers = new Map<string, Ledger>();
  readonly #client: KubeClient;
  readonly #checks: WatchCache<ConnectivityCheck>;
  readonly #queue: WorkQueue;
  readonly #events: EventRecorder;
  readonly #brake: EventBrake;

  constructor(private readonly options: CheckerOptions) {
    const { client, clock, log, pod, intervalMs = MINUTE } = options;
    setMaxListeners(0, this.#stopping.signal);
    // The API server may be among the things that cannot be reached, and must not hold up the probes.
    this.#client = client.with({ attempts: 1, timeoutMs: 10 * SECOND });
    this.#events = new EventRecorder(this.#client, clock, log);
    this.#brake = new EventBrake(clock, (held) => {
      const message = `${held} events were held back until ${new Date(clock.now()).toISOString()}; see the checks' status`;
      void this.#events.warning({ apiVersion: 'v1', kind: 'Pod', metadata: pod }, 'EventsPaused', message);
    });
    this.#queue = new WorkQueue(
      async (key) => {
        const check = this.#checks.get(key);
        if (check?.spec?.sourcePod !== pod.name) return { kind: 'done' };
        const started = clock.now();
        await this.#run(check).catch((error) => log.error({ check: key, err: error }, 'check not run'));
        return { kind: 'requeue', afterMs: started + intervalMs - clock.now() };
      },
      { clock, concurrency: PARALLEL_PROBES },
    );
    this.#checks = new WatchCache<ConnectivityCheck>(client, { ...CHECK, namespace: pod.namespace }, { log });
    this.#checks.subscribe(({ key, current, previous }) => {
      const same = previous?.metadata.uid === current?.metadata.uid;
      if (previous && (!same || current?.spec?.sourcePod !== pod.name)) this.#forget(previous);
      if (!same || !isEqual(previous?.spec, current?.spec)) this.#queue.add(key);
    });
    this.#queue.start();
  }

  /** Ends the probes, and writes what has not been written. */
  async stop(): Promise<void> {
    this.#stopping.abort();
    this.#checks.stop();
    await this.#queue.stop();
    await Promise.all(
      this.#checks.values().map(async (check) => {
        const ledger = this.#ledgers.get(check.metadata.uid!);
        if (ledger && ledger.status !== ledger.written) await this.#write(check, ledger);
      }),
    );
    this.#brake.stop();
  }

  async #run(check: ConnectivityCheck): Promise<void> {
    const { clock, rules } = this.options;
    const { signal } = this.#stopping;
    const ledger = this.#ledgerOf(check);
    const decision = evaluate(rules, { config: check });
    if (decision.verdict === 'rejected') {
      const message = describeFindings(decision);
      const unknown = { type: 'Reachable', status: 'Unknown', reason: 'InvalidCheck', message } as const;
      const { conditions, changed } = mergeConditions(ledger.status.conditions, [unknown], clock.now());
      if (changed) ledger.status = { ...ledger.status, conditions };
    } else {
      const target = await this.#targetOf(check);
      const entries = await probe(target, { ...this.options, signal });
      if (signal.aborted) return; // A probe that was cut short says nothing about its target.
      if (!this.#ledgers.has(check.metadata.uid!)) return; // The check went meanwhile, and its series with it.
      const { status, transition } = record(ledger.status, entries);
      ledger.status = status;
      if (transition) ledger.unsent = [...ledger.unsent, transition].slice(-MOST_UNSENT_EVENTS);
      for (const { reason } of entries) {
        this.#results.inc({ checkName: check.metadata.name, targetEndpoint: target.endpoint, reason });
      }
    }
    const isNews = ledger.unsent.length > 0 || verdictOf(ledger.status) !== verdictOf(check.status);
    const isDue = ledger.status !== ledger.written && clock.now() - ledger.writtenAt >= ROUTINE_WRITE_MS;
    if (isNews || isDue) await this.#write(check, ledger);
  }

  #ledgerOf({ metadata, status = {} }: ConnectivityCheck): Ledger {
    const ledger = this.#ledgers.get(metadata.uid!) ?? { status, written: status, writtenAt: 0, unsent: [] };
    this.#ledgers.set(metadata.uid!, ledger);
    return ledger;
  }

  #forget({ metadata, spec }: ConnectivityCheck): void {
    this.#ledgers.delete(metadata.uid!);
    for (const reason of ['DNSResolve', 'DNSError', 'TCPConnect', 'TCPConnectError']) {
      this.#results.remove({ checkName: metadata.name, targetEndpoint: spec?.targetEndpoint, reason });
    }
  }

  async #targetOf({ metadata, spec }: ConnectivityCheck): Promise<Target> {
    const target = { name: metadata.name.replace(/^.*?-to-/, ''), endpoint: spec!.targetEndpoint! };
    const name = spec?.tlsClientCert?.name;
    if (!name) return target;
    try {
      const secret = await this.#client.get<Secret>({ ...SECRET, namespace: metadata.namespace, name });
      const part = (key: string) => Buffer.from(secret?.data?.[key] ?? '', 'base64');
      return secret ? { ...target, clientCertificate: { cert: part('tls.crt'), key: part('tls.key') } } : target;
    } catch (error) {
      this.options.log.warn({ check: metadata.name, error: messageOf(error) }, 'client certificate not read');
      return target;
    }
  }

  /** On failure the ledger stays as it is, and the next round tries again. */
  async #write(check: KubeObject, ledger: Ledger): Promise<void> {
    const { clock, log } = this.options;
    const { status } = ledger;
    try {
      const patch = { metadata: { uid: check.metadata.uid }, status };
      await this.#client.patch(refOf(check), patch, { subresource: 'status', fieldManager: 'check-endpoints' });
    } catch (error) {
      if (!hasCode(error, 404)) log.warn({ check: check.metadata.name, error: messageOf(error) }, 'status not written');
      return;
    }
    [ledger.written, ledger.writtenAt] = [status, clock.now()];
    for (const { reason, message } of ledger.unsent.splice(0)) {
      log.info({ check: check.metadata.name, reason, detail: message }, 'reachability changed');
      if (!this.#brake.allows()) continue;
      await this.#events[reason === 'ConnectivityRestored' ? 'normal' : 'warning'](check, reason, message);
    }
  }
}

function verdictOf(status: CheckStatus | undefined): string {
  const reachable = findCondition(status?.conditions, 'Reachable');
  return `${reachable?.status} ${reachable?.reason}`;
}
