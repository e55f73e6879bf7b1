/** The objects of the guarded kinds, cut down to what their rules read. They are only ever read. */
import omit from 'lodash/omit.js';
import pick from 'lodash/pick.js';
import { apiVersionOf, type Rules } from '../../engine/rules.js';
import type { KubeClient } from '../../kube/client.js';
import { hasCode, unlessUnserved } from '../../kube/errors.js';
import type { KubeObject } from '../../kube/objects.js';
import type { WatchCache } from '../../kube/watch-cache.js';
import type { Resource } from '../../language/program.js';
import type { JsonObject } from '../../values/json.js';
import type { Context } from '../runtime/controller.js';

export type Guarded = KubeObject & JsonObject;

export const guardedIn = ({ program }: Rules): Resource[] => program.resources.filter(({ guarded }) => guarded);

function trimmed({ metadata, ...rest }: KubeObject): Guarded {
  const annotations = omit(metadata.annotations, ['kubectl.kubernetes.io/last-applied-configuration']);
  return {
    ...omit(rest, 'status'),
    metadata: { ...pick(metadata, 'name', 'namespace', 'uid', 'labels'), annotations },
  } as Guarded;
}

const selectionOf = (resource: Resource) => ({
  apiVersion: apiVersionOf(resource),
  kind: resource.kind,
  namespace: resource.namespace,
  // The API server then sends no other object of the kind.
  fieldSelector: resource.singleton && `metadata.name=${resource.singleton}`,
});

/** Watches a kind from the first time that it is asked for. One whose CRD appears later is picked up. */
export class GuardedWatches {
  readonly #caches = new Map<string, WatchCache<Guarded>>();

  constructor(
    private readonly context: Context,
    /** Is queued when an object changes, or a kind appears. */
    private readonly key: string,
  ) {}

  /** Whether the cluster has the kind at all. */
  async serves(resource: Resource): Promise<boolean> {
    const cache = this.#cacheOf(resource);
    return (await cache.firstAnswer()) !== undefined || cache.served;
  }

  async of(resources: Resource[]): Promise<Guarded[]> {
    const caches = resources.map((resource) => this.#cacheOf(resource));
    // A kind that may not be listed holds up no other. The runtime reports it.
    await Promise.all(caches.map((cache) => cache.firstAnswer()));
    return [...new Set(caches)].flatMap((cache) => cache.values());
  }

  #cacheOf(resource: Resource): WatchCache<Guarded> {
    const selection = selectionOf(resource);
    const id = JSON.stringify(selection);
    if (!this.#caches.has(id)) this.#caches.set(id, this.context.watch({ ...selection, transform: trimmed }, this.key));
    return this.#caches.get(id)!;
  }
}

/** For a command that looks once. `forbidden` are the kinds that its user may not list. */
export async function readGuarded(
  client: KubeClient,
  rules: Rules,
): Promise<{ objects: Guarded[]; forbidden: Resource[] }> {
  const forbidden: Resource[] = [];
  const lists = guardedIn(rules).map(async (resource) => {
    try {
      const { items = [] } = (await unlessUnserved(client.snapshot(selectionOf(resource), trimmed))) ?? {};
      return items.filter((object) => rules.resourceOf(object) === resource);
    } catch (error) {
      if (!hasCode(error, 403)) throw error;
      forbidden.push(resource);
      return [];
    }
  });
  return { objects: (await Promise.all(lists)).flat(), forbidden };
}
