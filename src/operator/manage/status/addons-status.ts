/** The status of NetworkAddonsConfig. Every condition follows from what is true now, never from its own last value. */
import isEqual from 'lodash/isEqual.js';
import { type Condition, mergeConditions } from '../../../kube/conditions.js';
import { versionOf } from '../../../kube/shared-caches.js';
import { unlessUnserved } from '../../../kube/errors.js';
import { ADDONS, addonsVersion } from '../profiles.js';
import { singletonRef } from '../stored.js';
import type { AppliedStateStore } from '../applied-state.js';
import { type Controller, DONE } from '../../runtime/controller.js';
import type { HealthEntry } from '../../runtime/health.js';
import {
  conditionFor,
  deploying,
  recheckAfter,
  reportWorkloadFaults,
  unheard,
  type WithStatus,
} from './health-conditions.js';
import { setStatusGauges } from './status-gauges.js';
import { ROLLOUT_RULES, Rollouts } from './workload-progress.js';

const KEY = 'cluster';

const isOwn = ({ source, key }: HealthEntry) =>
  source === 'addons' || (source === 'runtime' && key.startsWith(ADDONS.name));

export function addonsStatusController(states: AppliedStateStore): Controller {
  const resource = states.builtIn.resource(ADDONS.resource)!;
  const ref = singletonRef(resource);
  return {
    name: 'addons-status',
    rules: [
      ...ROLLOUT_RULES,
      { apiGroups: [resource.group], resources: [`${resource.plural}/status`], verbs: ['update'] },
    ],
    setup(context) {
      const { client, health, clock, events } = context;
      const wake = () => context.enqueue(KEY);
      health.subscribe(wake);
      states.subscribe(wake, context.signal);
      const configs = context.watch({ ...ref, metadataOnly: true, transform: versionOf }, KEY);
      const rollouts = new Rollouts(context, KEY);

      return async () => {
        if (unheard(context).includes(ADDONS.name)) return DONE;
        const live = configs.get(ref.name) && (await unlessUnserved(client.get<WithStatus>(ref)));
        if (!live) {
          setStatusGauges(context, ADDONS.resource, [], []);
          return DONE;
        }
        const { deployed } = states.get(ADDONS.resource) ?? {};
        const assessed = deployed && (await rollouts.assess(deployed, false));
        reportWorkloadFaults(context, 'addons', live, assessed);

        const fault = health.entries('Degraded').find(isOwn);
        const invalid = fault !== undefined && !fault.key.startsWith('workloads');
        const applied = deployed?.generation === live.metadata.generation;
        const progress = deploying([
          ...(applied ? [] : ['the config is being applied']),
          ...(assessed?.progressing ?? []),
        ]);
        const unavailable = fault
          ? { reason: 'Failing', message: fault.message }
          : progress && { reason: 'Startup', message: 'the addons are being deployed' };
        const wanted: Condition[] = [
          { type: 'Available', status: unavailable ? 'False' : 'True', ...unavailable },
          invalid
            ? { type: 'Progressing', status: 'False', reason: 'InvalidConfiguration' }
            : conditionFor('Progressing', progress),
          conditionFor('Degraded', fault),
        ];
        setStatusGauges(context, ADDONS.resource, ['addons'], wanted);

        const version = addonsVersion(context);
        const kept = live.status?.conditions?.filter(({ type }) => type !== 'Failing');
        const status = {
          ...live.status,
          conditions: mergeConditions(kept, wanted, clock.now()).conditions,
          operatorVersion: version,
          targetVersion: version,
          ...(!unavailable && { observedVersion: version }),
          ...(deployed && { containers: deployed.containers }),
        };
        if (!isEqual(status, live.status)) {
          await client.replace({ ...live, status }, { fieldManager: 'netrule/addons-status', subresource: 'status' });
          if (fault) void events.warning(live, `Failed: ${fault.reason}`, fault.message);
          else
            void events.normal(
              live,
              progress ? 'Progressing' : 'Available',
              progress ? 'the addons are being deployed' : 'the addons are running',
            );
        }
        return recheckAfter(assessed?.recheckMs);
      };
    },
  };
}
