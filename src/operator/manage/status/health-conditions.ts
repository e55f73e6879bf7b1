import type { Condition } from '../../../kube/conditions.js';
import type { KubeObject } from '../../../kube/objects.js';
import type { Context, PassResult } from '../../runtime/controller.js';
import type { HealthSource } from '../../runtime/health.js';
import type { Assessment } from './workload-progress.js';

export interface WithStatus extends KubeObject {
  status?: { conditions?: Condition[]; [field: string]: unknown };
}

/** True for a cause, and otherwise False, which carries no reason. */
export function conditionFor(type: string, cause: { reason: string; message: string } | undefined): Condition {
  return cause ? { type, status: 'True', reason: cause.reason, message: cause.message } : { type, status: 'False' };
}

/** Controllers that have not reported yet, and may be unhealthy. One that has reported a failure to start is not awaited. */
export function unheard({ health }: Context): string[] {
  const faults = health.entries('Degraded').filter(({ source }) => source === 'runtime');
  return health.starting().filter((name) => !faults.some(({ key }) => key.startsWith(`${name} `)));
}

export function deploying(lines: string[]): { reason: string; message: string } | undefined {
  return lines.length > 0 ? { reason: 'Deploying', message: lines.join('\n') } : undefined;
}

/** A crash is an Event at once, and degrades only if it lasts. */
export function reportWorkloadFaults(
  { health, events }: Context,
  source: HealthSource,
  owner: KubeObject,
  assessed: Assessment | undefined,
): void {
  const { hung = [], crashing = [], crashingNonCritical = [] } = assessed ?? {};
  for (const line of hung) void events.warning(owner, 'RolloutHung', line);
  for (const line of [...crashing, ...crashingNonCritical]) void events.warning(owner, 'CrashLoopBackOff', line);
  for (const [reason, lines, debounced] of [
    ['RolloutHung', hung, false],
    ['CrashLoopBackOff', crashing, true],
  ] as const) {
    const key = `workloads ${reason}`;
    if (lines.length > 0)
      health.report(source, key, { condition: 'Degraded', reason, message: lines.join('\n'), debounced });
    else health.clear(source, key);
  }
}

export const recheckAfter = (afterMs: number | undefined): PassResult =>
  afterMs === undefined ? { kind: 'done' } : { kind: 'requeue', afterMs };
