/** Keeps the admission policies current. Its failures to do so do not degrade the cluster. */
import once from 'lodash/once.js';
import { policiesFor } from '../../admission/cluster-floor.js';
import { type Admission, admitted, type Publication } from '../../admission/policy.js';
import { hasCode } from '../../kube/errors.js';
import { SECOND } from '../../kube/time.js';
import type { LiveCluster } from '../cluster/live-cluster.js';
import { exists } from '../manage/stored.js';
import { type Context, type Controller, DONE, type Reconcile } from '../runtime/controller.js';
import { PolicyStore, policyStoreRules } from './policy-store.js';
import { type AdmissionOptions, installationName, isSuspended, managedBy, publicationOf } from './publication.js';

const KEY = 'policies';

/** Most changes to a cluster change no policy. On a busy one, finding that out gets at most this share of the time. */
const SHARE = 1 / 20;

export function admissionController(
  live: LiveCluster,
  { admission = 'warn', guardOnly }: AdmissionOptions = {},
): Controller {
  const name = installationName(guardOnly);
  return {
    name: 'admission',
    rules: policyStoreRules(name),
    setup(context) {
      const store = new PolicyStore(context, name, KEY);
      context.enqueue(KEY);
      if (admission === 'off') return () => store.keepOnly([]).then(() => DONE);
      live.subscribe(() => context.enqueue(KEY), context.signal);
      return publish(context, live, store, publicationOf(admission, context, guardOnly));
    },
  };
}

function publish({ log, clock }: Context, live: LiveCluster, store: PolicyStore, publication: Publication): Reconcile {
  /** The policies that the API server has refused, which need not be offered again. */
  const refused = new Set<string>();
  const sayUnserved = once(() =>
    log.info('the cluster has no ValidatingAdmissionPolicy API, so edits are judged only after they are stored'),
  );
  let notBefore = 0;

  async function write(admission: Admission): Promise<boolean> {
    const text = JSON.stringify(admission.policy);
    if (refused.has(text)) return false;
    try {
      await store.write(admission);
      return true;
    } catch (error) {
      if (!hasCode(error, 413, 422)) throw error;
      const [cause] = (error.status.message ?? '').split('\n');
      const fields = { policy: admission.policy.metadata.name, cause: cause!.slice(-300) };
      log.warn(fields, 'the API server refused the admission policy, so its rules hold only while netrule runs');
      refused.add(text);
      return false;
    }
  }

  return async () => {
    const [cluster, start] = [live.current(), clock.now()];
    if (!store.served) sayUnserved();
    if (!store.served || !cluster) return DONE;
    if (start < notBefore) return { kind: 'requeue', afterMs: notBefore - start };
    const served = admitted(cluster.rules).filter((resource) => {
      const stored = managedBy(live, resource);
      return stored ? exists(stored) || stored.records.previous : live.served.includes(resource);
    });
    const wanted = policiesFor(cluster, {
      publication,
      served,
      judged: served.filter((each) => !isSuspended(live, each)),
    });
    notBefore = start + Math.min((clock.now() - start) / SHARE, 3 * SECOND);
    // A policy must not outlive its rules, so one whose next version is refused goes too.
    const stored: string[] = [];
    for (const admission of wanted) if (await write(admission)) stored.push(admission.policy.metadata.name);
    await store.keepOnly(stored);
    return DONE;
  };
}
