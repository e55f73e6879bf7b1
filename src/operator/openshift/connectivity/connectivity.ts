import chunk from 'lodash/chunk.js';
import omit from 'lodash/omit.js';
import type { Decision } from '../../../engine/decision.js';
import { evaluate } from '../../../engine/evaluate.js';
import { supplied } from '../../../engine/outputs.js';
import type { Rules } from '../../../engine/rules.js';
import { applyObject } from '../../../kube/applier.js';
import { type Condition, mergeConditions } from '../../../kube/conditions.js';
import { keyOf, type KubeObject, refOf } from '../../../kube/objects.js';
import { giveWay } from '../../../kube/time.js';
import type { WatchCache } from '../../../kube/watch-cache.js';
import { describeFindings } from '../../../report/summary.js';
import { type Context, type Controller, DONE, type PassResult } from '../../runtime/controller.js';
import { CHECK } from './check-api.js';
import { NAMESPACE, SOURCE, SURVEY_RULES, watchSurvey, withEndpoints } from './survey.js';
import { WantedChecks } from './wanted-checks.js';

export const MANAGED_BY = 'networking.openshift.io/managedBy=oc-connectivity-check-controller';

const KEY = 'checks';
const FIELD_MANAGER = 'cluster-network-operator/connectivity-check-controller';
const NETWORK_CONFIG = { apiVersion: 'config.openshift.io/v1', kind: 'Network', name: 'cluster' };
const PARALLEL_WRITES = 8;

interface NetworkConfig extends KubeObject {
  status?: { conditions?: Condition[] };
}

/**
 * Keeps a check from each source pod to each target. Whether diagnostics are on is the Network rules' decision, which
 * this controller reads from the presence of the source's Deployment.
 */
export const connectivityController = (rules: () => Rules): Controller => ({
  name: 'connectivity-checks',
  source: 'connectivity',
  failureReason: 'ConnectivityCheckError',
  rules: [
    ...SURVEY_RULES,
    { apiGroups: ['apps'], resources: ['deployments'], verbs: ['list', 'watch'] },
    { apiGroups: ['config.openshift.io'], resources: ['networks'], verbs: ['list', 'watch', 'patch'] },
    {
      apiGroups: ['controlplane.operator.openshift.io'],
      resources: ['podnetworkconnectivitychecks'],
      verbs: ['get', 'list', 'watch', 'create', 'patch', 'delete'],
    },
  ],
  setup(context) {
    const surveyor = watchSurvey(context, KEY);
    const wanted = new WantedChecks(surveyor.index, context.env);
    const configs = context.watch<NetworkConfig>(NETWORK_CONFIG, KEY);
    const checks = context.watch(
      { ...CHECK, namespace: NAMESPACE, labelSelector: MANAGED_BY, transform: withoutResults },
      ({ key }) => {
        wanted.unsettled.add(key);
        return [KEY];
      },
    );
    checks.onState(() => context.enqueue(KEY));
    const source = { apiVersion: 'apps/v1', kind: 'Deployment', namespace: NAMESPACE, name: SOURCE };
    const deployments = context.watch({ ...source, metadataOnly: true, transform: isStaying }, KEY);

    return async () => {
      if (!checks.served) return DONE;
      const current = rules();
      const deployed = deployments.get(keyOf(source)) ?? false;
      const survey = { ...surveyor.survey(), ...(!deployed && { checkSources: [] }) };
      const { index } = surveyor;
      const decision = evaluate(current, { config: withEndpoints(survey, index, (id) => index.anyGroup(id)) });
      if (decision.verdict === 'rejected') return refusal(decision);
      const { checksPaused, diagnosticsCondition } = supplied(current, decision);
      if (checksPaused) return DONE;

      // Between one source pod and the next, the checks stay, and their history with them.
      if (survey.checkSources.length > 0 || !deployed) {
        const rejected = await wanted.update(current, survey);
        if (rejected) return refusal(rejected);
        await converge(context, checks, wanted);
      }
      const condition = { type: 'NetworkDiagnosticsAvailable', ...(diagnosticsCondition as object) } as Condition;
      await report(context, configs.get(NETWORK_CONFIG.name), condition);
      return DONE;
    };
  },
});

function refusal(decision: Decision): PassResult {
  return { kind: 'refused', reason: 'ConnectivityCheckError', message: describeFindings(decision), debounced: true };
}

/** The checker writes every status every few minutes, and that is no reason for a pass. */
function withoutResults(check: KubeObject): KubeObject {
  const metadata = omit(check.metadata, 'resourceVersion', 'managedFields');
  return { ...omit(check, 'status'), ...CHECK, metadata };
}

const isStaying = ({ metadata }: KubeObject) => !metadata.deletionTimestamp;

/** One failure stops no other write, and the first is thrown at the end. */
async function converge(context: Context, checks: WatchCache, wanted: WantedChecks): Promise<void> {
  const settle = async (key: string) => {
    wanted.unsettled.delete(key);
    const [check, live] = [wanted.get(key), checks.get(key)];
    try {
      if (check) await applyObject(context, check, { live, fieldManager: FIELD_MANAGER });
      else if (live) await context.client.delete(refOf(live), { uid: live.metadata.uid });
    } catch (error) {
      wanted.unsettled.add(key);
      throw error;
    }
  };
  let failure: PromiseRejectedResult | undefined;
  for (const batch of chunk([...wanted.unsettled], PARALLEL_WRITES)) {
    await giveWay();
    const results = await Promise.allSettled(batch.map(settle));
    failure ??= results.find((result) => result.status === 'rejected');
  }
  if (failure) throw failure.reason;
}

/** Network.config has no status subresource. */
async function report({ client, clock }: Context, config: NetworkConfig | undefined, wanted: Condition): Promise<void> {
  if (!config) return;
  const { conditions, changed } = mergeConditions(config.status?.conditions, [wanted], clock.now());
  if (!changed) return;
  const patch = { metadata: { resourceVersion: config.metadata.resourceVersion }, status: { conditions } };
  await client.patch(NETWORK_CONFIG, patch, { fieldManager: FIELD_MANAGER });
}
