/** Asks for the host MTU when a verdict waits for it, and knows whether the answer is newer than the question. */
import type { Decision } from '../../engine/decision.js';
import { evaluate } from '../../engine/evaluate.js';
import type { Rules } from '../../engine/rules.js';
import { type Clock, MINUTE, SECOND } from '../../kube/time.js';
import type { JsonObject } from '../../values/json.js';
import type { Measurement } from './observed.js';

export const PROBED_FACT = 'hostMTU';

/** After this a refusal is tried again with a new probe, since the hosts may have been changed meanwhile. */
export const FRESH_FOR_MS = MINUTE;
export const PROBE_TIMEOUT_MS = 100 * SECOND;

/** A decision whose objects are the probe's Job and its account. */
export function probeDecision(rules: Rules, namespace: string, facts: JsonObject): Decision {
  return evaluate(rules, { config: { apiVersion: 'netrule.io/v1', kind: 'MtuProbe', spec: { namespace } }, facts });
}

/** It lives in memory only: a new leader asks again, which is always safe. */
export class Probe {
  #question?: { change: string; version: string | undefined; askedAt: number; answeredAt?: number };
  #answered?: string;

  constructor(private readonly clock: Clock) {}

  /** Whether the measurement was made after this change first asked for one, and not long ago. */
  isFresh(change: string, measurement: Measurement | undefined): boolean {
    const question = this.#question;
    if (question?.change !== change || !measurement || measurement.version === question.version) return false;
    question.answeredAt ??= this.clock.now();
    this.#answered = change;
    if (this.clock.now() - question.answeredAt < FRESH_FOR_MS) return true;
    this.#question = undefined;
    return false;
  }

  /** Whether this change has had a fresh answer before. */
  wasAnswered(change: string): boolean {
    return this.#answered === change;
  }

  /** Notes that the change waits, and returns for how long it has. */
  ask(change: string, measurement: Measurement | undefined): number {
    if (this.#question?.change !== change)
      this.#question = { change, version: measurement?.version, askedAt: this.clock.now() };
    return this.clock.now() - this.#question.askedAt;
  }
}
