import { pino } from 'pino';
import type { PolicyRule } from '../../src/operator/runtime/controller.js';
import type { KubeClient } from '../../src/kube/client.js';
import { groupOf, type Kind } from '../../src/kube/objects.js';
import type { ControlPlane } from '../../tools/control-plane/index.js';
import { eventually } from './eventually.js';

/** Silent, unless NETRULE_TEST_LOG names a level. */
export const testLog = pino({ level: process.env.NETRULE_TEST_LOG ?? 'silent' });

const APPLY = { fieldManager: 'test', force: true };

export async function createNamespace(admin: KubeClient, name: string) {
  await admin.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } }, APPLY);
  return name;
}

/** Installs a CRD that accepts any content, waits until it is served, and returns a reference to it. */
export async function installOpenCrd(
  admin: KubeClient,
  { apiVersion, kind }: Kind,
  { namespaced = true, status = true, plural = `${kind.toLowerCase()}s` } = {},
) {
  const group = groupOf(apiVersion);
  const ref = { apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition', name: `${plural}.${group}` };
  const version = {
    name: apiVersion.slice(group.length + 1),
    served: true,
    storage: true,
    schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
    ...(status && { subresources: { status: {} } }),
  };
  const spec = { group, scope: namespaced ? 'Namespaced' : 'Cluster', names: { kind, plural }, versions: [version] };
  await admin.apply({ apiVersion: ref.apiVersion, kind: ref.kind, metadata: { name: ref.name }, spec }, APPLY);
  await eventually(() => admin.list({ apiVersion, kind }));
  return ref;
}

/** Makes a ServiceAccount that may do just what `rules` allow, and returns a kubeconfig for it. */
export async function createAccount(
  plane: ControlPlane,
  account: { namespace: string; name: string },
  rules: PolicyRule[],
) {
  const { admin } = plane;
  const apiVersion = 'rbac.authorization.k8s.io/v1';
  const metadata = { name: `test-${account.name}` };
  const roleRef = { apiGroup: groupOf(apiVersion), kind: 'ClusterRole', ...metadata };
  const subjects = [{ kind: 'ServiceAccount', ...account }];
  await createNamespace(admin, account.namespace);
  await admin.apply({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: account }, APPLY);
  await admin.apply({ apiVersion, kind: 'ClusterRole', metadata, rules }, APPLY);
  await admin.apply({ apiVersion, kind: 'ClusterRoleBinding', metadata, roleRef, subjects }, APPLY);
  return plane.kubeconfigFor({ serviceAccount: account });
}
