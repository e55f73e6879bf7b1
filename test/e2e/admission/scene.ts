import test from 'ava';
import once from 'lodash/once.js';
import { admissionOf } from '../../../src/admission/policy.js';
import { loadRules } from '../../../src/index.js';
import { CONFIG_MAP, refOf } from '../../../src/kube/objects.js';
import { FIELD_MANAGER } from '../../../src/operator/manage/sources.js';
import { findControlPlane } from '../../../tools/control-plane/programs.js';
import { installOpenCrd } from '../../support/cluster.js';
import { eventually } from '../../support/eventually.js';
import { startCluster } from '../../support/operator.js';

export const programs = await findControlPlane();
export const rules = await loadRules();
export const cluster = await startCluster({ audit: true });
export const { admin } = cluster;
test.after.always(() => cluster.stop());

/** Admission lets the operator's field manager write anything, which is how a test stores what would be denied. */
export const STORE = { fieldManager: FIELD_MANAGER, force: true };

const POOL = { apiVersion: 'crd.projectcalico.org/v1', kind: 'IPPool' };
export const pool = (name, spec) => ({ ...POOL, metadata: { name }, spec });
export const servePools = once(() => installOpenCrd(admin, POOL, { namespaced: false }));
export const cilium = (data) => ({
  ...CONFIG_MAP,
  metadata: { namespace: 'kube-system', name: 'cilium-config' },
  data,
});

/** Why the API server would not store this object, or nothing if it would. */
export async function denialOf(object) {
  const live = object.metadata.resourceVersion ? object : await admin.get(refOf(object));
  const sent = { ...object, metadata: { ...object.metadata, resourceVersion: live?.metadata.resourceVersion } };
  return (live ? admin.replace(sent, { dryRun: true }) : admin.create(sent, { dryRun: true })).then(
    () => '',
    ({ message }) => message,
  );
}

let markers = 0;

/** The API server loads policies in batches, so once a new one is in force, those stored before it are too. */
export async function policiesInForce() {
  const name = `marker-${markers++}`;
  const { policy, binding } = admissionOf({
    name,
    mode: 'deny',
    operations: ['CREATE'],
    resourceRules: [{ apiGroups: [''], apiVersions: ['v1'], resources: ['configmaps'], resourceNames: [name] }],
    matchConditions: [],
    validations: [{ expression: 'false' }],
  });
  for (const object of [policy, binding]) await admin.create(object);
  await eventually(() => denialOf({ ...CONFIG_MAP, metadata: { namespace: 'default', name } }));
  for (const object of [binding, policy]) await admin.delete(refOf(object));
}
