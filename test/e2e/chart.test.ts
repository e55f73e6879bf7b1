/** The Helm chart on a real API server. netrule runs outside a pod, with the rights that the chart gives it. */
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import anyTest from 'ava';
import { POLICY } from '../../src/admission/policy.js';
import { WEBHOOKS } from '../../src/admission/webhook.js';
import { GUARD_NAME, OPERATOR_NAMESPACE } from '../../src/operator/runtime/installation.js';
import { PACKAGE_ROOT } from '../../src/rulebook/files.js';
import { startControlPlane } from '../../tools/control-plane/index.js';
import { findProgram } from '../../tools/control-plane/programs.js';
import { spawnOperator } from '../../tools/local-cluster.js';
import { folderWith, runNetrule } from '../support/command.js';
import { eventually } from '../support/eventually.js';
import { daemonSet, NETWORK } from '../support/operator.js';
import { SUBNET_CRD } from '../support/subnets.js';

const program = await findProgram('helm');
const test = program ? anyTest.serial : anyTest.serial.skip;
const CHART = join(PACKAGE_ROOT, 'manifests/chart');

let plane;
anyTest.before(async () => void (plane = await startControlPlane({ controllerManager: true })));
anyTest.after.always(() => plane?.stop());

const helm = (...args) =>
  promisify(execFile)(program, args, { env: { KUBECONFIG: plane.kubeconfig, HOME: plane.folder } });
const deployment = (namespace, name) => plane.admin.get({ apiVersion: 'apps/v1', kind: 'Deployment', namespace, name });

test('the guard installs, takes new settings in an upgrade, and leaves no policy or webhook behind', async (t) => {
  const { admin } = plane;
  const release = ['netrule', CHART, '--namespace', GUARD_NAME];
  await t.throwsAsync(helm('install', 'netrule', CHART), { message: /with --namespace netrule-guard/ });
  await t.throwsAsync(helm('install', ...release, '--set', 'probe=true'), { message: /probe/ });
  await helm('install', ...release, '--create-namespace');
  t.is(await plane.kubectl(['get', 'crd', '-o', 'name']), '');
  t.falsy(await admin.get(daemonSet(GUARD_NAME, 'netrule-agent')));
  const before = await deployment(GUARD_NAME, GUARD_NAME);

  await helm('upgrade', ...release, '--set', 'probes=true,env.NETRULE_ADMISSION=deny');
  t.notDeepEqual((await deployment(GUARD_NAME, GUARD_NAME)).spec.template, before.spec.template);
  const settings = await admin.get({ apiVersion: 'v1', kind: 'ConfigMap', namespace: GUARD_NAME, name: 'netrule-env' });
  t.deepEqual(settings.data, { NETRULE_ADMISSION: 'deny' });
  await helm('upgrade', ...release, '--reuse-values', '--set', 'image=registry.example/netrule:2');
  for (const { spec } of [
    await deployment(GUARD_NAME, GUARD_NAME),
    await admin.get(daemonSet(GUARD_NAME, 'netrule-agent')),
  ])
    t.is(spec.template.spec.containers[0].image, 'registry.example/netrule:2');

  const counts = () => Promise.all([POLICY, WEBHOOKS].map(async (kind) => (await admin.list(kind)).length));
  const guard = spawnOperator(
    await plane.kubeconfigFor({ serviceAccount: { namespace: GUARD_NAME, name: 'netrule' } }),
    {
      args: ['--guard-only'],
      env: { ...settings.data, OPERATOR_NAMESPACE: GUARD_NAME },
    },
  );
  try {
    await eventually(async () => (await counts()).every((count) => count > 0));
    await helm('uninstall', 'netrule', '--namespace', GUARD_NAME);
  } finally {
    await guard.stop();
  }
  await eventually(async () => (await counts()).every((count) => count === 0));
  t.is(await plane.kubectl(['get', 'deployments,daemonsets,services', '-n', GUARD_NAME, '-o', 'name']), '');
});

test('uninstalling the operator keeps the Network, and a later install finds it', async (t) => {
  const release = ['netrule', CHART, '--namespace', OPERATOR_NAMESPACE, '--create-namespace', '--set', 'mode=operator'];
  await helm('install', ...release);
  await plane.kubectl(['wait', '--for=condition=Established', 'crd', '--all']);
  await plane.kubectl(['apply', '-f', join(PACKAGE_ROOT, 'manifests/samples/network.yaml')]);
  await helm('upgrade', ...release, '--set', 'image=registry.example/netrule:2');
  const [{ image, env }] = (await deployment(OPERATOR_NAMESPACE, 'netrule')).spec.template.spec.containers;
  t.deepEqual(
    [image, env.find(({ name }) => name === 'NETRULE_IMAGE').value],
    Array(2).fill('registry.example/netrule:2'),
  );

  const { uid } = (await plane.admin.get(NETWORK)).metadata;
  await helm('uninstall', 'netrule', '--namespace', OPERATOR_NAMESPACE);
  await eventually(async () => !(await deployment(OPERATOR_NAMESPACE, 'netrule')));
  await helm('install', ...release);
  t.like((await plane.admin.get(NETWORK)).metadata, { uid, deletionTimestamp: undefined });
});

anyTest.serial('netrule new takes a CRD from the cluster', async (t) => {
  await plane.admin.create(SUBNET_CRD);
  const cwd = folderWith(t, {});
  t.like(runNetrule(cwd, 'new pack --kind subnets', { KUBECONFIG: plane.kubeconfig }), { status: 0, stderr: '' });
  t.is(runNetrule(cwd, 'test pack --coverage').status, 0);
});
