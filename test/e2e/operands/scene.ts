import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { parseAllDocuments } from 'yaml';
import { refOf } from '../../../src/kube/objects.js';
import { PACKAGE_ROOT } from '../../../src/rulebook/files.js';
import { startControlPlane } from '../../../tools/control-plane/index.js';
import { scratchFolder } from '../../../tools/control-plane/processes.js';
import { findProgram } from '../../../tools/control-plane/programs.js';
import { eventually } from '../../support/eventually.js';
import { objectsOf, VARIANTS } from '../../support/variants.js';

export const RENDERED = VARIANTS.map((variant) => ({ ...variant, objects: objectsOf(variant) }));

// As on a hardened cluster, a pod gets no privilege unless its namespace's labels grant it.
const admission = join(scratchFolder().path, 'admission.json');
const configuration = {
  apiVersion: 'pod-security.admission.config.k8s.io/v1',
  kind: 'PodSecurityConfiguration',
  defaults: { enforce: 'baseline' },
};
const plugins = [{ name: 'PodSecurity', configuration }];
writeFileSync(
  admission,
  JSON.stringify({ apiVersion: 'apiserver.config.k8s.io/v1', kind: 'AdmissionConfiguration', plugins }),
);

export const schedules = Boolean(
  (await findProgram('kube-controller-manager')) && (await findProgram('kube-scheduler')),
);

export const plane = await startControlPlane({
  controllerManager: schedules,
  scheduler: schedules,
  apiServerFlags: [`--admission-control-config-file=${admission}`],
});
export const { admin } = plane;
test.after.always(() => plane.stop());

/** The client asks for strict field validation. */
export const apply = (object, options = {}) => admin.apply(object, { fieldManager: 'test', force: true, ...options });

/** The CRDs in a folder below the project's, or none if it is not there. */
export function crdsIn(path) {
  const folder = join(PACKAGE_ROOT, path);
  return (existsSync(folder) ? readdirSync(folder) : [])
    .flatMap((name) => parseAllDocuments(readFileSync(join(folder, name), 'utf8')).map((document) => document.toJS()))
    .filter((object) => object?.kind === 'CustomResourceDefinition');
}

export const OUR_CRDS = crdsIn('manifests/crds');

/** Replaces any CRD of that name, so that no request is judged by the older schema. */
export async function installCrd(crd) {
  await admin.delete(refOf(crd));
  await eventually(async () => !(await admin.get(refOf(crd))));
  // No webhook runs here, and the API server must not go looking for one.
  await apply({ ...crd, spec: { ...crd.spec, conversion: undefined } });
  const { group, names, versions } = crd.spec;
  await eventually(() =>
    admin.list({ apiVersion: `${group}/${versions.find(({ served }) => served).name}`, kind: names.kind }),
  );
}
