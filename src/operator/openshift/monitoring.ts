import { randomBytes } from 'node:crypto';
import { evaluate } from '../../engine/evaluate.js';
import type { Rules } from '../../engine/rules.js';
import { applyObject } from '../../kube/applier.js';
import { keyOf, type KubeObject, refOf, SECRET, type Secret } from '../../kube/objects.js';
import { versionOf } from '../../kube/shared-caches.js';
import { renderDeploys } from '../../render/render-deploys.js';
import { describeFindings } from '../../report/summary.js';
import { type Context, type Controller, DONE } from '../runtime/controller.js';
import { WatchSet } from '../runtime/watch-set.js';

const KEY = 'operator';
const SCC = { apiVersion: 'security.openshift.io/v1', kind: 'SecurityContextConstraints' };
/** The Deployment mounts this Secret, and the ServiceMonitor names it. */
const TOKEN = { ...SECRET, name: 'netrule-metrics' };
const APPLY = ['get', 'list', 'watch', 'create', 'patch'];

/** Has Prometheus scrape the operator and alert on it, where the Prometheus Operator's APIs are served. */
export const monitoringController = (rules: () => Rules): Controller => ({
  name: 'monitoring',
  source: 'monitoring',
  failureReason: 'MonitoringError',
  rules: [
    { apiGroups: ['monitoring.coreos.com'], resources: ['prometheusrules', 'servicemonitors'], verbs: APPLY },
    { apiGroups: ['rbac.authorization.k8s.io'], resources: ['roles', 'rolebindings'], verbs: APPLY },
    { apiGroups: [''], resources: ['services'], verbs: APPLY },
    { apiGroups: [''], resources: ['secrets'], verbs: ['get', 'list', 'watch', 'create', 'update'] },
    { apiGroups: ['apps'], resources: ['deployments'], verbs: ['get'] },
  ],
  setup(context) {
    const { client, namespace } = context;
    const versions = { namespace, metadataOnly: true, transform: versionOf };
    const apis = ['PrometheusRule', 'ServiceMonitor'].map((kind) => ({
      kind,
      cache: context.watch({ apiVersion: 'monitoring.coreos.com/v1', kind, ...versions }, KEY),
    }));
    const tokens = new WatchSet(context, { metadataOnly: true, transform: versionOf }, KEY);
    const outputs = new WatchSet(context, {}, KEY);

    return async () => {
      const kinds = apis.filter(({ cache }) => cache.served).map(({ kind }) => kind);
      if (kinds.length === 0) return DONE;
      const decision = evaluate(rules(), {
        config: { apiVersion: 'netrule.io/v1', kind: 'OperatorMonitoring', spec: { namespace, kinds } },
        facts: { openshift: Boolean(await client.discovery.find(SCC)) },
      });
      if (decision.verdict === 'rejected')
        return { kind: 'refused', reason: 'MonitoringError', message: describeFindings(decision) };
      const ownerReferences = await operatorAsOwner(context);
      const objects = renderDeploys(rules(), decision, context.env).map(({ object }): KubeObject => {
        return { ...object, metadata: { ...object.metadata, ownerReferences } };
      });
      await Promise.all([outputs.follow(objects.map(refOf)), tokens.follow([{ ...TOKEN, namespace }])]);
      await ensureToken(context, ownerReferences);
      for (const object of objects)
        await applyObject(context, object, { live: outputs.get(refOf(object)), fieldManager: 'netrule/monitoring' });
      return DONE;
    };
  },
});

/** So that removing the operator removes the alert that says it is down. */
async function operatorAsOwner({ client, namespace }: Context): Promise<Owners> {
  const ref = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'netrule' };
  const deployment = await client.get({ ...ref, namespace });
  return deployment && [{ ...ref, uid: deployment.metadata.uid! }];
}

type Owners = KubeObject['metadata']['ownerReferences'];

async function ensureToken({ client, namespace, log }: Context, ownerReferences: Owners): Promise<void> {
  const { name } = TOKEN;
  await client.update<Secret>({ ...TOKEN, namespace }, (live) => {
    if (live?.data?.token) return undefined;
    log.info({ secret: keyOf({ namespace, name }) }, 'creating a token for Prometheus');
    const token = Buffer.from(randomBytes(32).toString('hex')).toString('base64');
    return { ...SECRET, metadata: { namespace, name, ownerReferences }, ...live, data: { ...live?.data, token } };
  });
}
