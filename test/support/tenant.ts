import { connect } from '../../src/kube/client.js';
import { createNamespace } from './cluster.js';
import { eventually } from './eventually.js';

const RBAC = 'rbac.authorization.k8s.io';

/** A client for a user who has `edit` in one new namespace, and there also whatever `rules` allow. */
export async function createTenant(plane, namespace, rules = []) {
  const { admin } = plane;
  await createNamespace(admin, namespace);
  const object = (kind, name) => ({ apiVersion: `${RBAC}/v1`, kind, metadata: { namespace, name } });
  await admin.create({ ...object('Role', 'more'), rules });
  // `edit` is the sum of the first two, and no controller runs here to add them up.
  for (const [kind, name] of [
    ['Role', 'more'],
    ['ClusterRole', 'system:aggregate-to-edit'],
    ['ClusterRole', 'system:aggregate-to-view'],
  ]) {
    const subjects = [{ apiGroup: RBAC, kind: 'User', name: namespace }];
    await admin.create({ ...object('RoleBinding', name), roleRef: { apiGroup: RBAC, kind, name }, subjects });
  }
  const client = await connect({ kubeconfig: await plane.kubeconfigFor({ user: namespace }) });
  await eventually(() => client.list({ apiVersion: 'v1', kind: 'ConfigMap', namespace }));
  return client;
}

/** Every label by which netrule, or an upstream operator, marks what it makes. */
export const OUR_LABELS = {
  'netrule.io/managed': 'true',
  'networkoperator.openshift.io/generates-operator-status': 'stand-alone',
  'networkaddonsoperator.network.kubevirt.io/version': '1',
  'auth.openshift.io/managed-certificate-type': 'ca-bundle',
};

export const labelledDeployment = (namespace, name, annotations) => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { namespace, name, labels: OUR_LABELS, annotations },
  spec: {
    replicas: 0,
    selector: { matchLabels: { name } },
    template: { metadata: { labels: { name } }, spec: { containers: [{ name: 'app', image: 'app' }] } },
  },
});
