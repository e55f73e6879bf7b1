/**
 * Each replica keeps a webhook of its own in one ValidatingWebhookConfiguration. The API server calls them all, so one
 * that is down leaves no gap, and each sees every write.
 */
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { connect } from 'node:tls';
import { urlToHttpOptions } from 'node:url';
import isEqual from 'lodash/isEqual.js';
import pickBy from 'lodash/pickBy.js';
import { POLICY_LABEL } from '../../admission/policy.js';
import { WEBHOOKS } from '../../admission/webhook.js';
import type { KubeObject } from '../../kube/objects.js';
import { SECOND } from '../../kube/time.js';
import type { WatchCache } from '../../kube/watch-cache.js';
import { ownersOf } from '../guard/policy-store.js';
import type { Context, PolicyRule } from '../runtime/controller.js';

/** Where a replica listens, and the CA of its certificate. An annotation of its webhook's name holds this. */
export interface Replica {
  url: string;
  ca: string;
}

export interface Entry extends Replica {
  mode: string;
  /** All of the webhook but its name and address. */
  webhook: object;
  /** The Service through which the API server is to call, in place of the URL. */
  service?: { namespace: string; name: string };
}

interface Configuration extends KubeObject {
  webhooks?: { name: string }[];
}

const DOMAIN = '.webhook.netrule.io';
export const CHECK_MS = 30 * SECOND;

export const registrationRules = (name: string): PolicyRule[] => {
  const target = { apiGroups: ['admissionregistration.k8s.io'], resources: ['validatingwebhookconfigurations'] };
  return [
    { ...target, verbs: ['create'] },
    { ...target, resourceNames: [name], verbs: ['get', 'list', 'watch', 'update', 'delete'] },
  ];
};

/** Whether that very replica still listens there. */
async function answers({ url, ca }: Replica): Promise<boolean> {
  const { hostname, port } = urlToHttpOptions(new URL(url));
  // The CA is that replica's alone, and its certificate may name a Service.
  const socket = connect({ host: hostname!, port: Number(port), ca, checkServerIdentity: () => undefined });
  try {
    await once(socket, 'secureConnect', { signal: AbortSignal.timeout(5 * SECOND) });
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}

function replicaIn(text: string | undefined): Replica | undefined {
  try {
    const { url, ca } = JSON.parse(text!) as Replica;
    return { url: new URL(url).href, ca };
  } catch {
    return undefined;
  }
}

export class Registration {
  readonly #own = `${randomBytes(3).toString('hex')}${DOMAIN}`;
  readonly #cache: WatchCache<Configuration>;
  /** When each other replica was last tried. One that the API server reaches and this one does not, comes back. */
  readonly #tried = new Map<string, number>();

  constructor(
    private readonly context: Context,
    private readonly name: string,
    key: string,
  ) {
    this.#cache = context.watch({ ...WEBHOOKS, name }, key);
  }

  /** By the name of its webhook. */
  others(): Map<string, Replica | undefined> {
    const { webhooks = [], metadata } = this.#cache.get(this.name) ?? {};
    const names = webhooks.map(({ name }) => name).filter((name) => name !== this.#own);
    return new Map(names.map((name) => [name, replicaIn(metadata!.annotations?.[name])]));
  }

  /** The webhooks of the replicas that were killed. Each would hold up a write until it times out. */
  async dead(): Promise<string[]> {
    const now = this.context.clock.now();
    const due = [...this.others()].filter(([name]) => now >= (this.#tried.get(name) ?? -Infinity) + CHECK_MS);
    for (const [name] of due) this.#tried.set(name, now);
    const alive = await Promise.all(due.map(async ([, replica]) => replica && answers(replica)));
    return due.filter((_, at) => !alive[at]).map(([name]) => name);
  }

  /** Without an entry, this replica's webhook is taken out. The configuration goes with its last webhook. */
  async write(entry: Entry | undefined, dead: string[] = []): Promise<void> {
    const { context, name } = this;
    const cached = this.#cache.get(name);
    if (!this.#changed(cached, entry, dead) && (entry || !cached)) return;
    const ownerReferences = await ownersOf(context.client, name);
    const stored = await context.client.update<Configuration>(
      { ...WEBHOOKS, name },
      (live) => {
        const next = this.#changed(live, entry, dead);
        return next && { ...next, metadata: { ...next.metadata, ownerReferences } };
      },
      { fieldManager: 'netrule' },
    );
    if (stored && !stored.webhooks?.length) await context.client.delete({ ...WEBHOOKS, name });
  }

  #changed(live: Configuration | undefined, entry: Entry | undefined, dead: string[]): Configuration | undefined {
    const { metadata = { name: this.name }, webhooks: before = [] } = live ?? {};
    const isKept = (name: string) => name !== this.#own && !dead.includes(name);
    const annotations = pickBy(metadata.annotations, (_, name) => isKept(name));
    const webhooks = before.filter(({ name }) => isKept(name));
    if (entry) {
      const { url, ca, service, webhook } = entry;
      annotations[this.#own] = JSON.stringify({ url, ca });
      // A Service may pick any replica.
      const shared = service ? webhooks.map(({ name }) => replicaIn(annotations[name])?.ca ?? '') : [];
      const caBundle = Buffer.from([ca, ...shared.sort()].join('')).toString('base64');
      const address = service ? { service: { ...service, path: new URL(url).pathname, port: 443 } } : { url };
      webhooks.push({ ...webhook, name: this.#own, clientConfig: { ...address, caBundle } } as { name: string });
    }
    webhooks.sort((a, b) => a.name.localeCompare(b.name));
    if (isEqual([webhooks, annotations], [before, metadata.annotations ?? {}])) return undefined;
    const labels = { ...metadata.labels, ...(entry && { [POLICY_LABEL]: entry.mode }) };
    return { ...WEBHOOKS, metadata: { ...metadata, labels, annotations }, webhooks };
  }
}
