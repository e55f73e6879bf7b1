/** The status of Network.operator and of the ClusterOperator, from the health board and the workloads' real state. */
import isEqual from 'lodash/isEqual.js';
import uniqBy from 'lodash/uniqBy.js';
import { type Condition, isTrue, mergeConditions } from '../../../kube/conditions.js';
import { versionOf } from '../../../kube/shared-caches.js';
import { getPath } from '../../../values/json.js';
import { idOf } from '../../../change/prune.js';
import { unlessUnserved } from '../../../kube/errors.js';
import { singletonRef } from '../stored.js';
import type { AppliedStateStore } from '../applied-state.js';
import { type Controller, DONE } from '../../runtime/controller.js';
import type { HealthEntry, HealthSource } from '../../runtime/health.js';
import { readLastSeen, relatedObjectsOf, writeClusterOperator } from './cluster-operator.js';
import { CLUSTER_OPERATOR, NETWORK } from '../profiles.js';
import {
  conditionFor,
  deploying,
  recheckAfter,
  reportWorkloadFaults,
  unheard,
  type WithStatus,
} from './health-conditions.js';
import { setStatusGauges } from './status-gauges.js';
import { ROLLOUT_RULES, Rollouts, STATUS_MANAGER } from './workload-progress.js';

const KEY = 'cluster';
const CONFIG_SOURCES: HealthSource[] = ['clusterConfig', 'operatorConfig'];
const OWN_SOURCES: HealthSource[] = [...CONFIG_SOURCES, 'rollout', 'workloads', 'traffic'];

const isOwn = ({ source, key }: HealthEntry) =>
  OWN_SOURCES.includes(source) || (source === 'runtime' && key.startsWith(NETWORK.name));
const isClusters = ({ source, key }: HealthEntry) =>
  source !== 'addons' && !(source === 'runtime' && key.startsWith('addons'));

/** An upgrade would restart the nodes in the middle of a rollout's route. */
const upgradeable = (rollout: HealthEntry | undefined): Condition =>
  rollout
    ? { type: 'Upgradeable', status: 'False', reason: rollout.reason, message: rollout.message }
    : { type: 'Upgradeable', status: 'True' };

export function networkStatusController(states: AppliedStateStore): Controller {
  const ref = singletonRef(states.builtIn.resource(NETWORK.resource)!);
  return {
    name: 'network-status',
    rules: [
      ...ROLLOUT_RULES,
      { apiGroups: ['operator.openshift.io'], resources: ['networks/status'], verbs: ['update'] },
      {
        apiGroups: ['config.openshift.io'],
        resources: ['clusteroperators'],
        verbs: ['get', 'list', 'watch', 'create', 'patch'],
      },
      { apiGroups: ['config.openshift.io'], resources: ['clusteroperators/status'], verbs: ['update'] },
    ],
    setup(context) {
      const { client, health, clock, release } = context;
      const wake = () => context.enqueue(KEY);
      wake();
      health.subscribe(wake);
      states.subscribe(wake, context.signal);
      context.watch({ ...ref, metadataOnly: true, transform: versionOf }, KEY);
      const operators = context.watch({ ...CLUSTER_OPERATOR, metadataOnly: true, transform: versionOf }, KEY);
      const rollouts = new Rollouts(context, KEY);
      let installComplete: boolean | undefined;
      let levelReached = false;

      return async () => {
        if (unheard(context).includes(NETWORK.name)) return DONE;
        const [network, operator] = await Promise.all([
          unlessUnserved(client.get<WithStatus>(ref)),
          operators.served ? unlessUnserved(client.get<WithStatus>(CLUSTER_OPERATOR)) : undefined,
        ]);
        if (!network) {
          setStatusGauges(context, NETWORK.resource, CONFIG_SOURCES, []);
          const missing = conditionFor(
            'Degraded',
            health.entries('Degraded').find(isOwn) ?? {
              reason: 'NoOperConfig',
              message: 'network.operator cluster does not exist',
            },
          );
          if (operator ?? health.entries('Degraded').some(isOwn))
            await unlessUnserved(writeClusterOperator(client, operator, { conditions: [missing] }, clock.now()));
          return DONE;
        }

        const wasAvailable = [network, operator].some((each) => isTrue(each?.status?.conditions, 'Available'));
        if (installComplete === undefined) {
          const saved = readLastSeen(operator);
          installComplete = saved.installComplete ?? wasAvailable;
          rollouts.sightings = saved.sightings;
        }
        const state = states.get(NETWORK.resource);
        const { deployed } = state ?? {};
        const reported = operator ? getPath(operator, ['status', 'versions', 0, 'version']) : network.status?.version;
        const assessed =
          deployed && (await rollouts.assess(deployed, installComplete && (levelReached || reported === release)));
        reportWorkloadFaults(context, 'workloads', network, assessed);
        const atLevel = Boolean(assessed?.atLevel);
        levelReached ||= atLevel;
        installComplete ||= atLevel && assessed?.progressing.length === 0;

        const lines = [...(assessed?.progressing ?? []), ...(deployed?.note ? [deployed.note] : [])];
        const available: Condition =
          wasAvailable || atLevel
            ? { type: 'Available', status: 'True' }
            : { type: 'Available', status: 'False', reason: 'Startup', message: 'the network is starting up' };
        const conditionsFrom = (counts: (entry: HealthEntry) => boolean): Condition[] => [
          available,
          conditionFor('Progressing', health.entries('Progressing').find(counts) ?? deploying(lines)),
          conditionFor('Degraded', health.entries('Degraded').find(counts)),
          upgradeable(health.entries('Progressing').find(({ source }) => source === 'rollout')),
        ];

        const { conditions } = mergeConditions(network.status?.conditions, conditionsFrom(isOwn), clock.now());
        setStatusGauges(context, NETWORK.resource, CONFIG_SOURCES, conditions);
        const status = {
          ...network.status,
          conditions,
          version: release,
          observedGeneration: state?.judged ?? network.status?.observedGeneration ?? 0,
        };
        if (!isEqual(status, network.status))
          await client.replace({ ...network, status }, { fieldManager: STATUS_MANAGER, subresource: 'status' });

        if (operators.served && unheard(context).every((name) => name === 'network-status')) {
          const namespaces = [context.namespace, 'openshift-cloud-network-config-controller'].map((name) => ({
            apiVersion: 'v1',
            kind: 'Namespace',
            name,
          }));
          const related = state && deployed && uniqBy([state.record, ...deployed.objects, ...namespaces, ref], idOf);
          const wanted = {
            conditions: conditionsFrom(isClusters),
            version: atLevel ? release : undefined,
            relatedObjects: related && (await relatedObjectsOf(client, related)),
            lastSeen: assessed && { installComplete, sightings: rollouts.sightings },
          };
          await writeClusterOperator(client, operator, wanted, clock.now());
        }
        return recheckAfter(assessed?.recheckMs);
      };
    },
  };
}
