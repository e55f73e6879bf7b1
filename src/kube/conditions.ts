import isEqual from 'lodash/isEqual.js';
import omitBy from 'lodash/omitBy.js';
import { timestamp } from './objects.js';

export interface Condition {
  type: string;
  status: 'True' | 'False' | 'Unknown';
  reason?: string;
  message?: string;
  observedGeneration?: number;
  lastTransitionTime?: string;
}

export function findCondition(conditions: readonly Condition[] | undefined, type: string): Condition | undefined {
  return conditions?.find((condition) => condition.type === type);
}

export function isTrue(conditions: readonly Condition[] | undefined, type: string): boolean {
  return findCondition(conditions, type)?.status === 'True';
}

/**
 * Puts the wanted conditions among the live ones. Other types keep their place, and a transition time moves only with
 * its status. When `changed` is false there is nothing to write.
 */
export function mergeConditions(
  live: readonly Condition[] | undefined,
  wanted: readonly Condition[],
  now: number,
): { conditions: Condition[]; changed: boolean } {
  const conditions = [...(live ?? [])];
  let changed = false;
  for (const condition of wanted) {
    const old = findCondition(conditions, condition.type);
    const since = old?.status === condition.status ? old.lastTransitionTime : undefined;
    const next = { ...condition, lastTransitionTime: since ?? timestamp(now) };
    if (old && isEqual(meaning(old), meaning(next))) continue;
    conditions[old ? conditions.indexOf(old) : conditions.length] = next;
    changed = true;
  }
  return { conditions, changed };
}

/** Servers drop empty fields, and other writers add heartbeats; neither is a change. */
function meaning(condition: Condition): object {
  return omitBy(condition, (value, field) => !value || field === 'lastHeartbeatTime' || field === 'lastUpdateTime');
}
