import chunk from 'lodash/chunk.js';
import omit from 'lodash/omit.js';
import { evaluate } from '../../../engine/evaluate.js';
import { supplied } from '../../../engine/outputs.js';
import type { Rules } from '../../../engine/rules.js';
import { applyObject } from '../../../kube/applier.js';
import { type Condition, mergeConditions } from '../../../kube/conditions.js';
import { keyOf, type KubeObject, refOf } from '../../../kube/objects.js';
import type { WatchCache } from '../../../kube/watch-cache.js';
import { renderDeploys } from '../../../render/render-deploys.js';
import { describeFindings } from '../../../report/summary.js';
import { type Context, type Controller, DONE } from '../../runtime/controller.js';
import { CHECK } from './check-api.js';
import { NAMESPACE, SOURCE, SURVEY_RULES, watchSurvey } from './survey.js';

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
    const survey = watchSurvey(context, KEY);
    const configs = context.watch<NetworkConfig>(NETWORK_CONFIG, KEY);
    const checks = context.watch(
      { ...CHECK, namespace: NAMESPACE, labelSelector: MANAGED_BY, transform: withoutResults },
      KEY,
    );
    const source = { apiVersion: 'apps/v1', kind: 'Deployment', namespace: NAMESPACE, name: SOURCE };
    const deployments = context.watch({ ...source, metadataOnly: true, transform: isStaying }, KEY);

    return async () => {
      if (!checks.served) return DONE;
      const current = rules();
      const deployed = deployments.get(keyOf(source)) ?? false;
      const decision = evaluate(current, { config: { ...survey(), ...(!deployed && { checkSources: [] }) } });
      if (decision.verdict === 'rejected') {
        const message = describeFindings(decision);
        return { kind: 'refused', reason: 'ConnectivityCheckError', message, debounced: true };
      }
      const { checksPaused, diagnosticsCondition } = supplied(current, decision);
      if (checksPaused) return DONE;

      const wanted = renderDeploys(current, decision, context.env).map(({ object }) => object);
      // Between one source pod and the next, the checks stay, and their history with them.
      if (wanted.length > 0 || !deployed) await converge(context, checks, wanted);
      const condition = { type: 'NetworkDiagnosticsAvailable', ...(diagnosticsCondition as object) } as Condition;
      await report(context, configs.get(NETWORK_CONFIG.name), condition);
      return DONE;
    };
  },
});

/** The checker writes every status every few minutes, and that is no reason for a pass. */
function withoutResults(check: KubeObject): KubeObject {
  const metadata = omit(check.metadata, 'resourceVersion', 'managedFields');
  return { ...omit(check, 'status'), ...CHECK, metadata };
}

const isStaying = ({ metadata }: KubeObject) => !metadata.deletionTimestamp;

/** One failure stops no other write, and the first is thrown at the end. */
async function converge({ client }: Context, checks: WatchCache, wanted: KubeObject[]): Promise<void> {
  const keys = new Set(wanted.map(({ metadata }) => keyOf(metadata)));
  const writes = [
    ...wanted.map(
      (check) => () =>
        applyObject(client, check, { live: checks.get(keyOf(check.metadata)), fieldManager: FIELD_MANAGER }),
    ),
    ...checks
      .values()
      .filter(({ metadata }) => !keys.has(keyOf(metadata)))
      .map((check) => () => client.delete(refOf(check), { uid: check.metadata.uid })),
  ];
  let failure: PromiseRejectedResult | undefined;
  for (const batch of chunk(writes, PARALLEL_WRITES)) {
    const results = await Promise.allSettled(batch.map((write) => write()));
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
