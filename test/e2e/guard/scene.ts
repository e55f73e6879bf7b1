/** `manifests/guard` on a real API server, under its own ServiceAccount. */
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import once from 'lodash/once.js';
import { admitted } from '../../../src/admission/policy.js';
import { apiVersionOf } from '../../../src/engine/rules.js';
import { loadRules } from '../../../src/index.js';
import { connect } from '../../../src/kube/client.js';
import { refOf } from '../../../src/kube/objects.js';
import { guardControllers } from '../../../src/operator/controllers.js';
import { OPERATOR_NAMESPACE } from '../../../src/operator/runtime/installation.js';
import { runControllers } from '../../../src/operator/runtime/run-controllers.js';
import { PACKAGE_ROOT } from '../../../src/rulebook/files.js';
import { startControlPlane } from '../../../tools/control-plane/index.js';
import { admissionOn } from '../../support/admission.js';
import { createAccount, installOpenCrd, testLog } from '../../support/cluster.js';

export const ACCOUNT = { namespace: 'netrule-guard', name: 'netrule' };
export const MANIFESTS = join(PACKAGE_ROOT, 'manifests/guard');
const REAL_CRDS = join(PACKAGE_ROOT, '../shared/guarded/crds');

export const rules = await loadRules();
export const plane = await startControlPlane({ audit: true, controllerManager: true });
export const { admin } = plane;
export const { denialOf, inForce, kubectl, policiesInForce } = admissionOn(plane);

await plane.kubectl(['apply', '--kustomize', MANIFESTS]);
export const kubeconfig = await plane.kubeconfigFor({ serviceAccount: ACCOUNT });

/** The guard lets the upstream operator's account write anything, which is how a test stores what would be denied. */
const everything = [{ apiGroups: ['*'], resources: ['*'], verbs: ['*'] }];
export const upstream = await connect({
  kubeconfig: await createAccount(plane, { namespace: OPERATOR_NAMESPACE, name: 'default' }, everything),
});

test.after.always(async () => {
  upstream.close();
  await plane.stop();
});

/** Runs a replica of the guard in this process, until the test ends. */
export async function startGuard(t, admission, options = {}) {
  const running = await runControllers({
    controllers: guardControllers(rules, { admission }),
    log: testLog,
    release: '1',
    kubeconfig,
    env: {},
    namespace: ACCOUNT.namespace,
    lease: { name: 'netrule-guard' },
    ...options,
  });
  t.teardown(() => running.stop());
  return running;
}

/** Installs a CRD for each kind that admission judges: the project's own where that is at hand. */
export const serveKinds = once(async () => {
  // Calico's newest CRD freezes a pool's range itself, and would speak first.
  const names = existsSync(REAL_CRDS) ? readdirSync(REAL_CRDS).filter((file) => !file.includes('ippools')) : [];
  const real = names.map((file) => join(REAL_CRDS, file));
  const files = [...real, join(PACKAGE_ROOT, 'manifests/crds')].flatMap((file) => ['-f', file]);
  await plane.kubectl(['apply', '--server-side', ...files]);
  for (const resource of admitted(rules).filter(({ guarded, group }) => guarded && group)) {
    const { group, kind, plural, namespaced } = resource;
    if (!real.some((file) => file.endsWith(`/${group}_${plural}.yaml`)))
      await installOpenCrd(admin, { apiVersion: apiVersionOf(resource), kind }, { namespaced, plural });
  }
  await plane.kubectl(['wait', '--for=condition=Established', 'crd', '--all']);
});

/** Stores objects past admission, until the test ends. */
export async function store(t, ...objects) {
  for (const object of objects) await upstream.apply(object, { fieldManager: 'test', force: true });
  t.teardown(() => Promise.all(objects.map((object) => upstream.delete(refOf(object)))));
}
