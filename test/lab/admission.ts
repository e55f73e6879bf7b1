/** Admission served from pods: the operator's on the host network, and the guard's behind its Service. */
import { join } from 'node:path';
import { CONFIG_MAP } from '../../src/kube/objects.js';
import { PACKAGE_ROOT } from '../../src/rulebook/files.js';
import { routeToServices } from '../../tools/lab/services.js';
import { cilium } from '../support/admission.js';

const GUARD = join(PACKAGE_ROOT, 'manifests/guard');
const NAMESPACE = 'netrule-guard';

/** No policy holds this rule, so only a webhook can object. */
const objection = (lab, ...flags) =>
  lab
    .kubectl(
      ['create', '--dry-run=server', '--filename=-', ...flags],
      JSON.stringify(cilium({ ipam: 'kubernetes', 'cluster-name': 'Not Valid' })),
    )
    .then(() => '', String);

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

  const kinds =
    'namespaces,clusterroles,clusterrolebindings,validatingwebhookconfigurations,validatingadmissionpolicies,validatingadmissionpolicybindings';
  const traces = async () =>
    (await lab.kubectl(['get', kinds, '--output=name'])).split('\n').filter((name) => name.includes(NAMESPACE));
  await lab.until('its policies', async () => (await traces()).some((name) => name.endsWith('.protection')));
  await lab.kubectl(['delete', '--kustomize', GUARD]);
  await lab.until('the guard to leave no trace', async () => (await traces()).length === 0);
  t.is(await objection(lab), '');
}
