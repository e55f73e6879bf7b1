import { evaluate } from '../../engine/evaluate.js';
import { supplied } from '../../engine/outputs.js';
import type { Rules } from '../../engine/rules.js';
import { hasCode } from '../../kube/errors.js';
import { keyOf, type KubeObject } from '../../kube/objects.js';
import { MINUTE } from '../../kube/time.js';
import { getPath, isObject, type JsonObject } from '../../values/json.js';
import { describeFindings } from '../../report/summary.js';
import { type Controller, DONE, type PassResult } from '../runtime/controller.js';

export const DEFAULT_INGRESS = {
  apiVersion: 'operator.openshift.io/v1',
  kind: 'IngressController',
  namespace: 'openshift-ingress-operator',
  name: 'default',
};
export const HOST_NETWORK = { apiVersion: 'v1', kind: 'Namespace', name: 'openshift-host-network' };

const CHECK_AGAIN: PassResult = { kind: 'requeue', afterMs: 3 * MINUTE };

interface Labels {
  set?: Record<string, string>;
  unset?: string[];
}

/** Labels the host-network namespace as the routers' own while they run on the hosts' network. Failing to does not degrade the cluster. */
export const ingressController = (rules: () => Rules): Controller => ({
  name: 'ingress-config',
  rules: [
    { apiGroups: ['operator.openshift.io'], resources: ['ingresscontrollers'], verbs: ['list', 'watch'] },
    {
      apiGroups: [''],
      resources: ['namespaces'],
      resourceNames: [HOST_NETWORK.name],
      verbs: ['list', 'watch', 'patch'],
    },
  ],
  setup(context) {
    const statuses = context.watch({ ...DEFAULT_INGRESS, transform: statusOf }, HOST_NETWORK.name);
    const namespaces = context.watch({ ...HOST_NETWORK, metadataOnly: true }, HOST_NETWORK.name);

    return async () => {
      const namespace = namespaces.get(HOST_NETWORK.name);
      if (!statuses.served || !namespace) return DONE;
      const config = { endpointPublishingStrategy: {}, ...statuses.get(keyOf(DEFAULT_INGRESS)) };
      const decision = evaluate(rules(), { config });
      if (decision.verdict === 'rejected') {
        return { kind: 'refused', reason: 'InvalidIngressConfig', message: describeFindings(decision) };
      }
      const labels = labelPatch(namespace, (supplied(rules(), decision).hostNetworkLabels ?? {}) as Labels);
      if (!labels) return CHECK_AGAIN;
      try {
        const fieldManager = 'cluster-network-operator/ingress_controller';
        await context.client.patch(HOST_NETWORK, { metadata: { labels } }, { fieldManager });
        context.log.info({ id: `Namespace ${HOST_NETWORK.name}`, labels }, 'applied');
      } catch (error) {
        if (!hasCode(error, 404)) throw error;
      }
      return CHECK_AGAIN;
    };
  },
});

function statusOf(ingress: KubeObject): JsonObject {
  const status = getPath(ingress, ['status']);
  return isObject(status) ? status : {};
}

function labelPatch({ metadata: { labels = {} } }: KubeObject, { set = {}, unset = [] }: Labels): object | undefined {
  const changes = [
    ...Object.entries(set).filter(([key, value]) => labels[key] !== value),
    ...unset.filter((key) => Object.hasOwn(labels, key)).map((key) => [key, null] as const),
  ];
  return changes.length > 0 ? Object.fromEntries<string | null>(changes) : undefined;
}
