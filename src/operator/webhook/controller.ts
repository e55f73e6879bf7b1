/** Serves admission from this replica, and keeps it registered. */
import type { Answer } from '../../admission/answer.js';
import { POLICY, type Publication, rulesHeldIn } from '../../admission/policy.js';
import { webhookFor } from '../../admission/webhook.js';
import { prepare } from '../../change/cluster.js';
import { HOUR } from '../../kube/time.js';
import type { LiveCluster } from '../cluster/live-cluster.js';
import { type AdmissionOptions, installationName, publicationOf } from '../guard/publication.js';
import { publishedOf } from '../guard/policy-store.js';
import { type Context, type Controller, DONE } from '../runtime/controller.js';
import type { ListenAddress } from '../runtime/listeners.js';
import { CHECK_MS, type Entry, Registration, registrationRules } from './registration.js';
import { type Request, Reviewer, unjudged } from './reviewer.js';
import { WebhookServer } from './server.js';

const KEY = 'webhook';
const LOOPBACK = '127.0.0.1';

export function webhookController(live: LiveCluster, options: AdmissionOptions = {}): Controller {
  const { admission = 'warn', guardOnly, webhookService } = options;
  return {
    name: 'webhook',
    everyReplica: true,
    rules: registrationRules(installationName(guardOnly)),
    setup(context) {
      const registration = new Registration(context, installationName(guardOnly), KEY);
      const isLocal = context.client.server.hostname === LOOPBACK;
      const address = options.webhookAddress ?? (isLocal ? { host: LOOPBACK, port: 0 } : undefined);
      const isOn = admission !== 'off';
      if (isOn && !address) context.log.warn('without --webhook-url, admission holds only the rules of its policies');
      const publication = isOn && publicationOf(admission, context, guardOnly);
      const entryOf =
        publication && address && serve(context, live, registration, { publication, address, webhookService });
      context.onStop(() => registration.write(undefined));
      context.enqueue(KEY);
      return async () => {
        if (entryOf && !live.current()) return DONE;
        const entry = entryOf ? await entryOf() : undefined;
        await registration.write(entry);
        const dead = await registration.dead();
        if (dead.length > 0) await registration.write(entry, dead);
        return { kind: 'requeue', afterMs: registration.others().size > 0 ? CHECK_MS : HOUR };
      };
    },
  };
}

interface Serving extends Pick<AdmissionOptions, 'webhookService'> {
  publication: Publication;
  address: ListenAddress;
}

/** Returns a function that keeps the server running, and gives what is to be registered. */
function serve(context: Context, live: LiveCluster, registration: Registration, serving: Serving) {
  const { publication, address, webhookService } = serving;
  const { log, namespace, signal } = context;
  const policies = context.watch(publishedOf(POLICY), KEY);
  const reviewer = new Reviewer(context, live, publication, (name) => rulesHeldIn(policies.get(name)?.spec));
  const review = (request: Request) =>
    reviewer.review(request).catch((error: unknown): Answer => {
      log.error({ err: error }, 'could not judge a write');
      return unjudged('see its log');
    });
  const otherPaths = () =>
    [...registration.others().values()].flatMap((each) => (each ? new URL(each.url).pathname : []));
  const server = new WebhookServer(context.clock, review, otherPaths);
  signal.addEventListener('abort', () => server.close());
  let rules = live.current()?.rules;
  live.subscribe(() => rules !== (rules = live.current()!.rules) && context.enqueue(KEY), signal);
  const service = webhookService === undefined ? undefined : { namespace, name: webhookService };

  return async (): Promise<Entry | undefined> => {
    // An API server without the policies is too old for match conditions, and would send every ConfigMap.
    if (!policies.served) return undefined;
    prepare(live.current()!);
    const replica = await server.serve(address, service ? `${service.name}.${namespace}.svc` : address.host!);
    if (signal.aborted) server.close();
    return { ...replica, service, mode: publication.mode, webhook: webhookFor(live.current()!.rules, publication) };
  };
}
