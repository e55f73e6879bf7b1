/** Asks for the host MTU when a verdict waits for it, and knows whether the answer is newer than the question. */
import type { Decision } from '../../engine/decision.js';
import { evaluate } from '../../engine/evaluate.js';
import type { Rules } from '../../engine/rules.js';
import { type Clock, MINUTE, SECOND } from '../../kube/time.js';
import type { JsonObject } from '../../values/json.js';
import type { PassResult } from '../runtime/controller.js';
import { hostMtuOf, type Measurement } from './observed.js';

const PROBED_FACT = 'hostMTU';

/** The facts that a probe measures. Until it has, they are stale. */
export const MEASURED_FACTS = [PROBED_FACT];

/** After this a refusal is tried again with a new probe, since the hosts may have been changed meanwhile. */
export const FRESH_FOR_MS = MINUTE;
const PROBE_TIMEOUT_MS = 100 * SECOND;

/** A decision whose objects are the probe's Job and its account. */
export function probeDecision(rules: Rules, namespace: string, facts: JsonObject): Decision {
  return evaluate(rules, { config: { apiVersion: 'netrule.io/v1', kind: 'MtuProbe', spec: { namespace } }, facts });
}

/** It lives in memory only: a new leader asks again, which is always safe. */
export class Probe {
  #question?: { change: string; version: string | undefined; askedAt: number; answeredAt?: number };
  #answered?: string;

  constructor(
    private readonly clock: Clock,
    private readonly namespace: string,
  ) {}

  /** The facts that have not been measured since this change first asked for them, or too long ago. */
  stale(change: string, [measurement]: Measurement[]): string[] {
    return this.#isFresh(change, measurement) ? [] : MEASURED_FACTS;
  }

  #isFresh(change: string, measurement: Measurement | undefined): boolean {
    const question = this.#question;
    if (question?.change !== change || !measurement || measurement.version === question.version) return false;
    question.answeredAt ??= this.clock.now();
    this.#answered = change;
    if (this.clock.now() - question.answeredAt < FRESH_FOR_MS) return true;
    this.#question = undefined;
    return false;
  }

  /** The probe's decision, if it can supply one of the `needed` facts. */
  job(rules: Rules, needed: string[], measured: Measurement[], facts: JsonObject): Decision | undefined {
    if (!needed.includes(PROBED_FACT) || isInvalid(measured)) return undefined;
    return probeDecision(rules, this.namespace, facts);
  }

  /** Notes that the change waits for the `needed` facts. `lastRefusal` is its refusal on the last answer, if any. */
  wait(
    change: string,
    needed: string[],
    measured: Measurement[],
    lastRefusal: () => PassResult | undefined,
  ): PassResult {
    const where = `ConfigMap ${this.namespace}/mtu`;
    const unknown = needed.filter((fact) => fact !== PROBED_FACT);
    if (unknown.length > 0) {
      const message = `a rule needs the fact ${unknown.join(', ')}, which the operator cannot measure`;
      return { kind: 'refused', reason: 'FactUnavailable', message };
    }
    if (isInvalid(measured)) {
      const message = `${where} must hold an mtu from 576 to 65536; fix it, or delete it to have the hosts probed`;
      return { kind: 'refused', reason: 'MTUProbeFailed', message };
    }
    if (this.#question?.change !== change)
      this.#question = { change, version: measured[0]?.version, askedAt: this.clock.now() };
    // While a probe is repeated, the refusal that the last one led to still holds.
    const refusal = this.#answered === change && lastRefusal();
    if (refusal) return refusal;
    const message = `the config is held until the Job mtu-prober has measured the hosts' MTU${measured[0] ? ' again' : ''}, and written ${where}`;
    const afterMs = this.#question.askedAt + PROBE_TIMEOUT_MS - this.clock.now();
    return afterMs > 0
      ? { kind: 'waiting', reason: 'WaitingForMTUProbe', message, afterMs }
      : { kind: 'refused', reason: 'MTUProbeFailed', message, debounced: true };
  }
}

const isInvalid = (measured: Measurement[]) => measured.length > 0 && hostMtuOf(measured) === undefined;
