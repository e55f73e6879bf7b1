/** Admission served from pods: the operator's on the host network, and the guard's behind its Service. */
import { join } from 'node:path';
import { CONFIG_MAP } from '../../src/kube/objects.js';
import { PACKAGE_ROOT } from '../../src/rulebook/files.js';
import { runToEnd } from '../../tools/control-plane/processes.js';
import { routeToServices } from '../../tools/lab/services.js';
import { cilium } from '../support/admission.js';
import { HELM } from '../support/chart.js';

const GUARD = join(PACKAGE_ROOT, 'manifests/guard');
const CHART = join(PACKAGE_ROOT, 'manifests/chart');
const NAMESPACE = 'netrule-guard';

/** No policy holds this rule, so only a webhook can object. */
const objection = (lab, ...flags) =>
  lab
    .kubectl(
      ['create', '--dry-run=server', '--filename=-', ...flags],
      JSON.stringify(cilium({ ipam: 'kubernetes', 'cluster-name': 'Not Valid' })),
    )
    .then(() => '', String);

const CLUSTER_KINDS =
  'namespaces,priorityclasses,clusterroles,clusterrolebindings,validatingwebhookconfigurations,validatingadmissionpolicies,validatingadmissionpolicybindings';

/** The guard's objects that are in no namespace. */
const traces = async (lab) =>
  (await lab.kubectl(['get', CLUSTER_KINDS, '--output=name'])).split('\n').filter((name) => name.includes(NAMESPACE));

const policiesPublished = (lab) =>
  lab.until('the guard’s policies', async () => (await traces(lab)).some((name) => name.endsWith('.protection')));

/** For a lab that has netrule and no network yet. Throws unless the operator's webhook warns. */
export const webhookWarns = (lab): Promise<unknown> =>
  lab.until('the webhook to warn', async () =>
    /guarded\.cilium\.mesh\.name/.test(await objection(lab, '--warnings-as-errors')),
  );

/** Needs a pod network, and an operator that does not deny. */
export async function guardAsPod(t, lab) {
  t.teardown(await routeToServices(lab));
  await lab.kubectl(['apply', '--filename', join(GUARD, 'namespace.yaml')]);
  const metadata = { namespace: NAMESPACE, name: 'netrule-env' };
  await lab.apply({ ...CONFIG_MAP, metadata, data: { NETRULE_ADMISSION: 'deny' } });
  await lab.kubectl(['apply', '--kustomize', GUARD]);
  t.regex(
    await lab.until('the guard to deny', () => objection(lab)),
    /denied the request: guarded\.cilium\.mesh\.name/,
  );

  await policiesPublished(lab);
  await lab.kubectl(['delete', '--kustomize', GUARD]);
  await lab.until('the guard to leave no trace', async () => (await traces(lab)).length === 0);
  t.is(await objection(lab), '');
}

/** Needs what `guardAsPod` needs. */
export async function guardFromChart(t, lab) {
  t.teardown(await routeToServices(lab));
  const helm = (verb, ...args) =>
    runToEnd(HELM, [verb, 'netrule', ...args, `--namespace=${NAMESPACE}`], { env: { ...lab.env, HOME: lab.folder } });

  await helm('install', CHART, '--create-namespace');
  await policiesPublished(lab);
  t.is(await objection(lab), '');

  await helm('upgrade', CHART, '--set=probes=true,env.NETRULE_ADMISSION=deny');
  t.regex(
    await lab.until('the upgraded guard to deny', () => objection(lab)),
    /denied the request: guarded\.cilium\.mesh\.name/,
  );
  await lab.kubectl(['rollout', 'status', 'daemonset/netrule-agent', `--namespace=${NAMESPACE}`, '--timeout=120s']);

  await helm('uninstall');
  const left = async () => [
    ...(await traces(lab)),
    ...(await lab.pods(NAMESPACE)).map(({ metadata }) => metadata.name),
  ];
  await lab.until('only the namespace to be left', async () => (await left()).join() === `namespace/${NAMESPACE}`);
  t.is(await objection(lab), '');
}
