/** A resource's status as metrics. They are set before status is written, so a failed write hides nothing. */
import { type Condition, findCondition } from '../../../kube/conditions.js';
import type { Context } from '../../runtime/controller.js';
import type { HealthSource } from '../../runtime/health.js';

const CONDITIONS = ['Available', 'Progressing', 'Degraded', 'Upgradeable'];

/** `sources` are those that judge its config. A resource that does not exist has no conditions, and so no series. */
export function setStatusGauges(
  { metrics, health }: Context,
  resource: string,
  sources: HealthSource[],
  conditions: Condition[],
): void {
  const gauge = metrics.gauge('netrule_condition', '1 while a condition is True.', ['resource', 'condition']);
  for (const condition of CONDITIONS) {
    const status = findCondition(conditions, condition)?.status;
    if (status) gauge.set({ resource, condition }, Number(status === 'True'));
    else gauge.remove({ resource, condition });
  }
  // A failure that may pass by itself is debounced, and a refusal is not.
  const isRefused = health
    .entries('Degraded')
    .some(({ source, key, debounced }) => sources.includes(source) && key === 'cluster' && !debounced);
  const refused = metrics.gauge('netrule_config_refused', '1 while the config is refused.', ['resource']);
  if (conditions.length > 0 || isRefused) refused.set({ resource }, Number(isRefused));
  else refused.remove({ resource });
}
